"""Asking a model about a judge's mistakes: what they share, and for tighter conditions."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from axcal.certification.judge_run import JudgedItem
from axcal.certification.mistakes.patterns import MistakePattern
from axcal.core.findings import CONDITIONS
from axcal.core.rubric import Criterion
from axcal.core.text import in_turn, shorten
from axcal.models.asking import ask_for
from axcal.models.base import Ask, ChatModel, section

_PROPOSALS = 2
_EXAMPLES = 8
_FIELD_CHARACTERS = 2000
_SENTENCE_CHARACTERS = 240

_TIGHTEN = f"""\
A judge applied a criterion to responses, and in the cases shown its verdict was not the true one. \
Propose up to {_PROPOSALS} different rewordings of the criterion's conditions that would lead it \
to the true verdicts. Keep the criterion's meaning. State general rules that a reader can check; \
never quote a case or its names and figures. Repeat a condition that needs no change, and say in \
"why" what you changed."""


_DESCRIBE = """\
A judge got each of the cases shown wrong, and they belong to the pattern given. Say in one short \
sentence what the cases have in common that misleads the judge. Quote no case."""


async def described(
    pattern: MistakePattern, rows: Sequence[JudgedItem], model: ChatModel, ask: Ask
) -> MistakePattern:
    """The pattern with the model's account of it, if that is usable."""

    def read(entry: dict[str, str]) -> str | None:
        return entry["sentence"] if len(entry["sentence"]) <= _SENTENCE_CHARACTERS else None

    ids = set(pattern.items)
    cases = [r for r in rows if r.criterion == pattern.criterion and r.item.id in ids and r.wrong]
    shown = "\n\n".join([section("pattern", pattern.note), *map(_case, cases[:_EXAMPLES])])
    found = await ask_for("descriptions", ("sentence",), read, _DESCRIBE, shown, model, ask)
    return replace(pattern, description=found[0]) if found else pattern


async def tighten(
    criterion: Criterion, wrong: Sequence[JudgedItem], model: ChatModel, ask: Ask
) -> dict[Criterion, str]:
    """Rewordings, each with the model's reason. `text` stays: the labels were given for it."""

    def read(entry: dict[str, str]) -> tuple[Criterion, str] | None:
        passes, fails, skipped = (entry[name] for name in CONDITIONS)
        new = replace(criterion, passes=passes, fails=fails, skipped=skipped or criterion.skipped)
        usable = passes and fails and passes != fails and new.wording() != criterion.wording()
        return (new, entry["why"]) if usable else None

    # Misses and false alarms take turns, lest the wording be pushed one way only.
    sides = ([row for row in wrong if (row.case.truth == "fail") == bad] for bad in (True, False))
    cases = in_turn(sides)[:_EXAMPLES]
    shown = "\n\n".join([section("criterion", as_json(criterion.wording())), *map(_case, cases)])
    found = await ask_for("proposals", ("why", *CONDITIONS), read, _TIGHTEN, shown, model, ask)
    return dict((found or [])[:_PROPOSALS])


def _case_fields(row: JudgedItem) -> dict[str, str]:
    """A judged item as a model is shown it, with each value as JSON."""
    told = row.to_dict()
    fields = row.item.content() | {
        "true verdict": told["truth"],
        "judge's verdicts": told["verdicts"],
        "judge's reason": told["reason"],
    }
    if edit := row.item.edit:
        fields["edit made to a good response"] = {"before": edit.before, "after": edit.after}
    return {name: as_json(value) for name, value in fields.items()}


def _case(row: JudgedItem) -> str:
    lines = (f"{k}: {shorten(v, _FIELD_CHARACTERS)}" for k, v in _case_fields(row).items())
    return section("case", "\n".join(lines))


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

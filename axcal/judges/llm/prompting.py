"""What an LLM judge is asked: a fixed part for the criteria, what it was taught, and the item."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.items import ChecklistEntry, Item
from axcal.core.rubric import Criterion
from axcal.core.verdicts import TRUTHS, Truth
from axcal.judges.base import Json
from axcal.judges.llm.built_in import (
    BUILT_IN,
    DEFAULT,
    ENTRY,
    ENTRY_OF,
    LABELLED,
    LISTED,
    BuiltInPrompt,
)
from axcal.judges.outcomes import FIELDS, PAIR_FIELDS, shown_text
from axcal.models.base import object_schema, section

ScoreRange = tuple[float, float] | None


@lru_cache(maxsize=256)
def fixed_part(
    words: BuiltInPrompt, criteria: tuple[Criterion, ...], scale: ScoreRange, stated: bool
) -> tuple[Json, Json]:
    """The reply's schema, and the placeholders that no item changes."""
    keys, ending = ["evidence", "reason", "verdict"], words.verdict
    if scale:
        keys[-1], ending = "score", words.score.format(*scale)
    elif stated:
        keys, ending = [*keys, "confidence"], ending + words.confidence
    example = {c.id: dict.fromkeys(keys, "...") for c in criteria}
    values = {
        "criteria": [{"id": c.id, **c.wording()} for c in criteria],
        "rubric": "\n".join(map(_describe, criteria)),
        "reply_format": words.reply_format.format(
            ending=ending, example=json.dumps(example, ensure_ascii=False)
        ),
    }
    return _schema(criteria, scale, stated), values


def item_part(
    template: str | None, shown: Mapping[str, str], fixed: Json, extra: Sequence[str]
) -> str:
    """The user message. A field that the item lacks is empty in a template."""
    if template is None:
        return fenced_item(shown)
    names = (*extra, *FIELDS, *PAIR_FIELDS)
    fenced = {name: fence(name, shown[name]) if name in shown else "" for name in names}
    values = {spell(_as_name(name)): fenced[name] for name in fenced for spell in (str.lower, str)}
    text = render("prompt", template, values | {"item": fenced_item(shown)} | fixed)
    if hidden := not_shown(compile_template("prompt", template)[1], shown):
        raise InputError(
            f"the `prompt` template never shows the {hidden}; add {{{{ {hidden} }}}}, or set "
            "`verdict` to use a prompt with its own placeholders and reply format"
        )
    return text


def not_shown(fields: Collection[str | None], shown: Mapping[str, str]) -> str | None:
    """The response that a template with these fields leaves out of an item, if there is one.

    An item that is wholly empty only tries the template out, so a pair's fields will do for it.
    """
    if "item" in fields:
        return None
    lacking = [name for name in PAIR_FIELDS if name not in fields]
    if "response" not in shown:
        return next(iter(lacking), None)
    is_trial = not lacking and not any(shown.values())
    return None if "response" in fields or "files" in fields or is_trial else "response"


def check_asked(criteria: Sequence[Criterion], shown: Mapping[str, str], sent: str) -> None:
    """A template that leaves the rubric out would ask the same of every entry of a checklist."""
    for question in criteria:
        if not question.part_of or _describe(question) in sent:
            continue
        text = question.wording()["text"]
        if sent.count(text) <= sum(field.count(text) for field in shown.values()):
            raise InputError(
                f"the judge's templates never show the entries of {question.part_of.id!r}; "
                "add the placeholder `rubric` to `system` or `prompt`"
            )


def fence(name: str, text: str) -> str:
    return section(_as_name(name), text)


def fenced_item(shown: Mapping[str, str]) -> str:
    return "\n\n".join(fence(name, text) for name, text in shown.items())


def render(setting: str, template: str, values: Mapping[str, Any]) -> str:
    """Fill in a user's template. Values are never themselves read as templates, or escaped."""
    compiled, used = compile_template(setting, template)
    if undefined := sorted(used - values.keys()):
        raise InputError(
            f"the `{setting}` template: {unknown('placeholder', undefined[0], values)}"
        )
    try:
        return str(compiled.render(values))
    except Exception as error:
        raise InputError(f"the `{setting}` template could not be filled in: {error}") from None


@lru_cache(maxsize=64)
def compile_template(setting: str, template: str) -> tuple[Any, set[str]]:
    """A Jinja template, and the placeholders that it uses."""
    from jinja2 import StrictUndefined, TemplateSyntaxError, meta
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(undefined=StrictUndefined)
    try:
        used = meta.find_undeclared_variables(environment.parse(template))
        return environment.from_string(template), used
    except TemplateSyntaxError as error:
        raise InputError(
            f"the `{setting}` template, line {error.lineno}: {error.message}; "
            "write placeholders as {{ response }}, and JSON with single braces"
        ) from None


@lru_cache(maxsize=256)
def _as_name(header: str) -> str:
    return re.sub(r"\W+", "_", header).strip("_") or "extra"


def _describe(criterion: Criterion) -> str:
    words = criterion.wording()
    branches = [
        f"  {when} when: {words[when]}" for when in ("passes", "fails", "skipped") if words[when]
    ]
    if criterion.part_of:
        branches.append(f"  {ENTRY_OF} {words['part_of']}")
    if criterion.kind in LISTED:
        branches.append(f"  {LISTED[criterion.kind]}")
        for label, meaning in criterion.scale.described().items():
            branches.append(f"    {label}: {' '.join(meaning.split())}".removesuffix(": "))
    return "\n".join([f"- {criterion.id}: {words['text']}", *branches])


def _schema(criteria: Sequence[Criterion], scale: ScoreRange, stated: bool) -> Json:
    def one(criterion: Criterion) -> Json:
        skip = ["skip"] if criterion.skipped else []
        grounds = {"evidence": {"type": "string"}, "reason": {"type": "string"}}
        number = {"type": "number"}
        if not scale:
            labels = [*criterion.scale.labels, *skip]
            verdict: Json = {"verdict": {"type": "string", "enum": labels}}
            return object_schema(grounds | verdict | ({"confidence": number} if stated else {}))
        either = {"anyOf": [number, {"type": "string", "enum": skip}]}
        return object_schema(grounds | {"score": either if skip else number})

    return object_schema({criterion.id: one(criterion) for criterion in criteria})


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    """An item, its label for one criterion, and the rater's note on why.

    `shown` is the item in the form of the judge's own prompt, where it has one.
    """

    item: Item
    criterion: str
    truth: Truth
    note: str = ""
    shown: str = ""

    def text(
        self, words: BuiltInPrompt = BUILT_IN[DEFAULT], answers: Mapping[Truth, str] | None = None
    ) -> str:
        """As the judge is shown it. `answers` are the words of a team's own reply format."""
        subject = f"the criterion {self.criterion}" if answers is None else "the standard"
        subject = next(map(described_entry, self.item.checklist), subject)
        if self.truth in TRUTHS:
            label = words.example_labels[TRUTHS.index(self.truth)].format(subject)
        else:
            label = LABELLED.format(subject, self.truth)
        if answers and self.truth in answers:
            label += words.right_answer.format(answers[self.truth])
        item = fence("item", self.shown) if self.shown else fenced_item(shown_text(self.item))
        parts = [item, fence("label", label)]
        if self.note:
            parts.append(fence("note", self.note))
        return fence("example", "\n\n".join(parts))


def described_entry(entry: ChecklistEntry) -> str:
    return ENTRY[entry.points >= 0].format(entry.text)


def teaching(words: BuiltInPrompt, guidance: str, examples: Sequence[str]) -> str:
    """The text that follows the system message; empty when there is nothing to teach."""
    parts = [f"{words.guidance}\n{guidance.strip()}"] if guidance.strip() else []
    if examples:
        parts += [words.examples, *examples, words.after_examples]
    return "\n\n".join(parts)

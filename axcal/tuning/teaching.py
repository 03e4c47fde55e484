"""What an LLM judge is taught from its mistakes: examples, and guidance that a model writes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import Literal

from axcal.certification.judge_run import JudgedItem
from axcal.certification.mistakes.patterns import MistakePattern, find_patterns
from axcal.core.rubric import Criterion
from axcal.core.text import in_turn, shorten
from axcal.judges.llm.judge import LLMJudge
from axcal.judges.llm.prompting import Example, described_entry, fenced_item
from axcal.judges.llm.seen import as_shown, instructions, seen_part
from axcal.judges.masking import masked
from axcal.judges.outcomes import shown_text
from axcal.judges.tuned_file import Learned, StoredExample
from axcal.models.asking import ask_for, sections
from axcal.models.base import Ask, ChatModel, estimate_tokens, section
from axcal.tuning.asking import as_json
from axcal.tuning.training import Training

GUIDANCE_TOKENS = 600
"""A generous guess for one criterion, for dry runs."""

_EXAMPLES, _FEWEST_TOKENS, _MOST_TOKENS = 5, 1000, 6000
"""By default there is room for this many examples of a typical size, within these limits."""

_CASES = 24
_CANDIDATES = 200
_RULES = 6
_RULE_CHARACTERS = 400
_REASON_CHARACTERS = 300

_GUIDE = f"""\
A judge applies the criteria below to responses, under the instructions shown. People gave the \
true verdicts, and may be wrong now and then. Work out how the people read each criterion, \
and write up to {_RULES} short rules for it that would lead the judge to their verdicts, and keep \
the verdicts that it had right. Write a rule only where several cases or a rater's note bear it \
out, and none that the instructions already give. Each rule is one or two sentences, and general: \
never quote a case or its names and figures. Give each rule with the id of its criterion."""

_ASK = "Now write the rules, as JSON in the form that was given."

Key = tuple[str, int]
"""A criterion, and an index into the suite's items."""


def key_of(row: JudgedItem) -> Key:
    return row.criterion, row.case.item


def misjudged(row: JudgedItem) -> bool:
    """An unusable reply says nothing about how the judge reads the criterion."""
    return any(not row.is_right(verdict) and verdict.status != "error" for verdict in row.verdicts)


@dataclass
class Teacher:
    """Draws lessons from a judge's verdicts. `asked_tokens` is `tune`'s `example_tokens`."""

    training: Training
    judge: LLMJudge
    asked_tokens: int | None
    _examples: dict[Key, StoredExample] = field(default_factory=dict)

    @cached_property
    def tokens(self) -> int:
        """The most that examples may add to a prompt."""
        if self.asked_tokens is not None:
            return self.asked_tokens
        items = self.training.suite.items[:_CANDIDATES]
        typical = median(estimate_tokens(as_shown(self.judge, item)) for item in items)
        return int(min(max(_EXAMPLES * typical, _FEWEST_TOKENS), _MOST_TOKENS))

    @property
    def writer_tokens(self) -> int:
        """The most that the writer is shown of cases. It reads them once, so it gets more."""
        return 2 * self.tokens

    def examples(
        self, rows: Sequence[JudgedItem], reasons: Mapping[Key, str] | None = None
    ) -> dict[str, Learned]:
        """By criterion. None is cut: one that does not fit, or has an image, is left out.

        `reasons` go with the examples that have none of their own, while there is room.
        """
        texts = [row for row in rows if not row.item.shown_images]
        chosen = self._instructive(texts, self.tokens, self._patterns(rows))
        room, examples = self.tokens - sum(map(self._size, chosen)), defaultdict(list)
        for row in chosen:
            example = self._example(row)
            note = masked(shorten((reasons or {}).get(key_of(row), ""), _REASON_CHARACTERS))
            if (
                note
                and not example.note
                and (size := estimate_tokens(section("note", note))) < room
            ):
                example, room = example.model_copy(update={"note": note}), room - size - 1
            examples[row.criterion].append(example)
        return {id: Learned(examples=tuple(own), form=self._form) for id, own in examples.items()}

    async def guidance(
        self, rows: Sequence[JudgedItem], criteria: Sequence[Criterion], model: ChatModel, ask: Ask
    ) -> dict[str, Learned] | None:
        """By criterion; None if the model gives no usable reply."""
        patterns = self._patterns(rows)
        chosen = self._instructive(rows, self.writer_tokens, patterns)
        if not any(map(misjudged, chosen)):
            return {}

        def read(entry: dict[str, str]) -> tuple[str, str] | None:
            ids = [criterion.id for criterion in criteria]
            id = ids[0] if len(ids) == 1 else entry["criterion"]
            usable = id in ids and 0 < len(entry["rule"]) <= _RULE_CHARACTERS
            return (id, masked(entry["rule"])) if usable else None

        # Metadata never reaches the judge, so no rule can turn on it.
        told = (f"{p.criterion}: {p.note}" for p in patterns if p.kind != "metadata")
        opening = sections(
            ("criteria", as_json([{"id": c.id, **c.wording()} for c in criteria])),
            ("instructions", instructions(self.judge, criteria, self._example(chosen[0]).item)),
            ("record", "\n".join([*_record(rows, chosen), *told])),
        )
        shown = "\n\n".join([opening, *map(self._case, chosen), _ASK])
        found = await ask_for("rules", ("criterion", "rule"), read, _GUIDE, shown, model, ask)
        rules = defaultdict(list)
        for id, rule in dict.fromkeys(found or ()):
            rules[id].append(f"- {rule}\n")
        return {id: Learned(guidance="".join(own[:_RULES])) for id, own in rules.items()} or None

    @cached_property
    def _form(self) -> Literal["tagged", "prompt"]:
        item = seen_part(self.judge, self.training.suite.items[0])
        return "tagged" if as_shown(self.judge, item) == fenced_item(shown_text(item)) else "prompt"

    def _example(self, row: JudgedItem) -> StoredExample:
        """With the rater's note, or else the judge's own reason if that was right."""
        if key_of(row) not in self._examples:
            own = "" if row.wrong else shorten(row.verdicts[0].reason, _REASON_CHARACTERS)
            seen = seen_part(self.judge, row.item).content()
            fields = {name: seen[name] for name in StoredExample.model_fields if name in seen}
            fields["note"] = self.training.note_on(row) or own
            self._examples[key_of(row)] = StoredExample(truth=row.case.truth, **masked(fields))
        return self._examples[key_of(row)]

    def _size(self, row: JudgedItem) -> int:
        stored = self._example(row)
        shown = as_shown(self.judge, stored.item) if self._form == "prompt" else ""
        example = Example(
            item=stored.item,
            criterion=row.criterion,
            truth=stored.truth,
            note=stored.note,
            shown=shown,
        )
        return estimate_tokens(example.text())

    def _case(self, row: JudgedItem) -> str:
        example, verdict, edit = self._example(row), row.verdicts[0], row.item.edit
        shown = as_shown(self.judge, example.item)
        facts = {
            "criterion": row.criterion,
            "entry": " ".join(map(described_entry, row.item.checklist)),
            "true verdict": row.case.truth,
            "judge's verdict": verdict.outcome,
            "judge's reason": shorten(verdict.reason, 2 * _REASON_CHARACTERS),
            "rater's note": self.training.note_on(row),
        }
        if edit and edit.after and edit.after in shown:
            facts["edit made to a good response"] = shorten(f"{edit.before} → {edit.after}", 600)
        lines = [f"{name}: {as_json(masked(fact))}" for name, fact in facts.items() if fact]
        return section("case", "\n".join([section("item", shown), *lines]))

    def _patterns(self, rows: Sequence[JudgedItem]) -> list[MistakePattern]:
        training = self.training
        return find_patterns(
            rows, training.suite.groups, training.project.rubric, training.data.labels
        )

    def _instructive(
        self, rows: Sequence[JudgedItem], tokens: int, patterns: Sequence[MistakePattern]
    ) -> list[JudgedItem]:
        """Two mistakes for each right verdict, with the classes in turn, and one row of a group.

        A judge that is shown only its misses learns to fail everything, so right verdicts come
        first from the class that has the fewest mistakes.
        """
        training = self.training
        queues = {
            wrong: self._queue([row for row in rows if misjudged(row) == wrong], patterns)
            for wrong in (True, False)
        }
        chosen: dict[tuple[int, str, str], JudgedItem] = {}
        for turn in range(_CASES):
            waiting = queues[turn % 3 != 1]
            if turn % 3 == 1:
                shown = Counter((row.criterion, row.case.truth) for row in chosen.values())
                waiting.sort(
                    key=lambda r: (
                        not training.counts(r.criterion, r.case),
                        shown[r.criterion, r.case.truth],
                    )
                )
            while waiting:
                row = waiting.pop(0)
                key = (training.suite.groups[row.case.item], row.criterion, row.case.truth)
                # The first example leaves room for one of the other class.
                if key not in chosen and self._size(row) <= (tokens if chosen else tokens // 2):
                    chosen[key] = row
                    tokens -= self._size(row)
                    break
        return list(chosen.values())

    def _queue(
        self, rows: Sequence[JudgedItem], patterns: Sequence[MistakePattern]
    ) -> list[JudgedItem]:
        """Within a class: those of a pattern first, then those with a note, then the shorter."""
        training, classes = self.training, defaultdict(list)
        named = {(pattern.criterion, id) for pattern in patterns for id in pattern.items}

        def rank(row: JudgedItem) -> tuple[bool, bool, bool, int, str]:
            # Lengths count only by their power of two, lest all examples be the very shortest.
            length = sum(map(len, shown_text(row.item).values())).bit_length()
            apart = (row.criterion, row.item.id) not in named
            planted = not training.counts(row.criterion, row.case)
            return planted, apart, not training.note_on(row), length, row.item.fingerprint()

        for row in sorted(rows, key=rank):
            classes[row.criterion, row.case.truth].append(row)
        turns = in_turn(classes.values())[:_CANDIDATES]
        return sorted(turns, key=lambda row: not training.counts(row.criterion, row.case))


def _record(rows: Sequence[JudgedItem], chosen: Sequence[JudgedItem]) -> list[str]:
    """How often the judge was wrong, which the chosen cases overstate."""
    lines = []
    kinds = defaultdict(list)
    for row in rows:
        kinds[row.criterion, "edited" if row.item.edit else "real"].append(row)
    for (id, kind), own in kinds.items():
        sizes = Counter(row.case.truth for row in own)
        wrong = Counter(row.case.truth for row in own if misjudged(row))
        parts = (f"{wrong[x]} of the {sizes[x]} whose true verdict is {x}" for x in sorted(sizes))
        lines.append(f"{id}, {kind} responses: the judge was wrong on {', and '.join(parts)}.")
    mistakes = sum(map(misjudged, chosen))
    return [
        *lines,
        f"The cases are {mistakes} of its mistakes and {len(chosen) - mistakes} others.",
    ]

"""What an LLM judge is taught from its mistakes: examples, and guidance that a model writes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from axcal.certification.judge_run import JudgedItem
from axcal.core.rubric import Criterion
from axcal.core.text import in_turn
from axcal.judges.llm.prompting import Example
from axcal.judges.tuned_file import StoredExample
from axcal.models.asking import ask_for
from axcal.models.base import Ask, ChatModel, estimate_tokens, section
from axcal.tuning.asking import as_json, case_fields
from axcal.tuning.training import Training

EXAMPLE_TOKENS = 6000
GUIDANCE_TOKENS = 600
"""A generous guess for one criterion, for dry runs."""

_MISTAKES = 16
_RIGHT_ONES = 8
_RULES = 6
_RULE_CHARACTERS = 400

_GUIDE = f"""\
A judge applies the criteria below to responses. People gave the true verdicts, and in most of the \
cases shown the judge disagreed with them. Work out how the people read each criterion, and write \
up to {_RULES} short rules for it that would lead the judge to their verdicts, and keep the \
verdicts that it had right. Each rule is one or two sentences, and general: never quote a case or \
its names and figures. Give each rule with the id of its criterion."""

_ASK = "Now write the rules, as JSON in the form that was given."


def choose_examples(
    training: Training, rows: Sequence[JudgedItem], tokens: int
) -> dict[str, list[StoredExample]]:
    """By criterion. No example is cut: one that does not fit is left out."""
    examples = defaultdict(list)
    for row in _instructive(training, rows, tokens):
        note = training.note_on(row)
        example = StoredExample(truth=row.case.truth, note=note, **row.item.content())
        examples[row.criterion].append(example)
    return examples


async def write_guidance(
    training: Training,
    criteria: Sequence[Criterion],
    rows: Sequence[JudgedItem],
    tokens: int,
    model: ChatModel,
    ask: Ask,
) -> dict[str, str] | None:
    """By criterion; None if the model gives no usable reply."""
    chosen = _instructive(training, rows, tokens)
    if not any(map(misjudged, chosen)):
        return {}

    def read(entry: dict[str, str]) -> tuple[str, str] | None:
        ids = [criterion.id for criterion in criteria]
        id = ids[0] if len(ids) == 1 else entry["criterion"]
        return (
            (id, entry["rule"])
            if id in ids and 0 < len(entry["rule"]) <= _RULE_CHARACTERS
            else None
        )

    def case(row: JudgedItem) -> str:
        fields = {"criterion": as_json(row.criterion), **case_fields(row)}
        if note := training.note_on(row):
            fields["rater's note"] = as_json(note)
        return section("case", "\n".join(f"{name}: {value}" for name, value in fields.items()))

    wording = as_json([{"id": c.id, **c.wording()} for c in criteria])
    shown = "\n\n".join([section("criteria", wording), *map(case, chosen), _ASK])
    found = await ask_for("rules", ("criterion", "rule"), read, _GUIDE, shown, model, ask)
    rules = defaultdict(list)
    for id, rule in dict.fromkeys(found or ()):
        rules[id].append(f"- {rule}\n")
    return {id: "".join(own[:_RULES]) for id, own in rules.items()} or None


def misjudged(row: JudgedItem) -> bool:
    """An unusable reply says nothing about how the judge reads the criterion."""
    return any(verdict.outcome not in (row.case.truth, "error") for verdict in row.verdicts)


def _instructive(training: Training, rows: Sequence[JudgedItem], tokens: int) -> list[JudgedItem]:
    """Two mistakes for each right verdict, with the classes in turn, and one row of a group.

    A judge that is shown only its misses learns to fail everything, so right verdicts come first
    from the class that has the fewest mistakes.
    """

    def size(row: JudgedItem) -> int:
        example = Example(
            item=row.item, criterion=row.criterion, truth=row.case.truth, note=training.note_on(row)
        )
        return estimate_tokens(example.text())

    def queue(own: Sequence[JudgedItem]) -> list[JudgedItem]:
        classes = defaultdict(list)
        for row in sorted(own, key=lambda row: not training.note_on(row)):
            classes[row.criterion, row.case.truth].append(row)
        turns = in_turn(classes.values())
        return sorted(turns, key=lambda row: not training.counts(row.criterion, row.case))

    shuffled = sorted(rows, key=lambda row: row.item.fingerprint())
    queues = {
        True: queue([row for row in shuffled if misjudged(row)]),
        False: queue([row for row in shuffled if not misjudged(row)]),
    }
    chosen: dict[tuple[int, str, str], JudgedItem] = {}
    for turn in range(_MISTAKES + _RIGHT_ONES):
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
            if key not in chosen and size(row) <= (tokens if chosen else tokens // 2):
                chosen[key] = row
                tokens -= size(row)
                break
    return list(chosen.values())

"""Whether a field that judges see, other than the response, gives the labels away."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.core.notes import Note
from axcal.core.text import folded, shorten
from axcal.formats.truths import TRUTH_WORDS
from axcal.project.data import Data
from axcal.project.loading import Project

_WORD = re.compile(r"\w+")

_FEWEST_GROUPS = 8
"""Of each class. With fewer, some word of a long text may part them by chance."""

_SCREENED = 100

_NEARLY_ALL = 0.9
"""The share of each class that a field must tell rightly. Honest fields stay far below it."""

_LEAST_LEVEL = 0.7


@dataclass(frozen=True, kw_only=True)
class Leak:
    """`is_label` when the field holds the very label, or is only there for one of them.

    No response that is still to be graded can have such a field, so no judge may be shown it.
    """

    field: str
    criterion: str
    how: str
    is_label: bool = False


def evidence_warnings(project: Project, data: Data) -> list[Note]:
    """What may make a judge look better than it is. A label in plain sight is an InputError."""
    sample = data.certification
    labelled = [item for item in sample.labelled if item.origin != "model"]
    leaks = find_leaks(labelled, project.rubric.ids)
    for leak in (leak for leak in leaks if leak.is_label):
        raise InputError(
            f"{project.document.where('labelled')}: {leak.field} holds the labels of "
            f"{leak.criterion} ({leak.how}), and judges would see it; rename the column so that "
            "it stays metadata"
        )
    return [Note("leak", leak=leak) for leak in leaks]


def find_leaks(items: Sequence[Item], criteria: Sequence[str]) -> list[Leak]:
    """`items` are real responses with their labels."""
    fields = [_fields(item) for item in items]
    leaks = []
    for name in sorted({name for shown in fields for name, text in shown.items() if text}):
        for id in criteria:
            rows = [
                _FieldValue(item, shown.get(name, ""), item.labels[id] == "fail")
                for item, shown in zip(items, fields, strict=True)
                if item.labels.get(id) in ("pass", "fail")
            ]
            groups = Counter(bad for _, bad in {(row.item.group, row.bad) for row in rows})
            if min(groups[True], groups[False]) < _FEWEST_GROUPS:
                continue
            if how := next(_giveaways(name, rows), None):
                says_fail = [TRUTH_WORDS.get(row.text) == "fail" for row in rows]
                is_label = _separates(rows, says_fail) or _for_one_class(rows)
                leaks.append(Leak(field=_title(name), criterion=id, how=how, is_label=is_label))
    return leaks


@dataclass(frozen=True, slots=True)
class _FieldValue:
    item: Item
    text: str
    bad: bool


def _fields(item: Item) -> dict[str, str]:
    shown = {
        **{f"extra {name}": text for name, text in item.extra.items()},
        "reference": item.reference or "",
        "context": item.context or "",
        "query": as_text(item.query),
    }
    return {name: folded(text) for name, text in shown.items()}


def _title(name: str) -> str:
    if name == "reference":
        return "The `reference` (a column such as `ground_truth` or `expected`)"
    return f"The `{name.removeprefix('extra ')}`"


def _giveaways(name: str, rows: Sequence[_FieldValue]) -> Iterator[str]:
    """The ways in which the field alone, or beside the response, tells the two classes apart."""
    if _for_one_class(rows):
        yield "it is filled in for one class only"
    source = name in ("context", "query")
    # A column of earlier labels can certify a judge although it has gaps and slips.
    if _separates(rows, _by_value(rows), share=_NEARLY_ALL if source else _LEAST_LEVEL):
        yield "each of its values goes with one label"
    # A response that repeats its source is truly grounded, but no real one repeats its reference.
    if not source:
        differs = [_WORD.findall(r.text) != _WORD.findall(folded(r.item.text)) for r in rows]
        if _separates(rows, differs, share=_LEAST_LEVEL):
            yield "it equals the response just where the label is pass"
    yield from _giveaway_words(rows)


def _for_one_class(rows: Sequence[_FieldValue]) -> bool:
    return _separates(rows, [not row.text for row in rows], either_way=True)


def _giveaway_words(rows: Sequence[_FieldValue]) -> Iterator[str]:
    for label, side in (("fail", True), ("pass", False)):
        # Only a word that is common among the first of a class can be in nearly all of it.
        own = [row for row in rows if row.bad == side][:_SCREENED]
        counts = Counter(word for row in own for word in set(_WORD.findall(row.text)))
        rest = [row for row in rows if row.bad != side][:_SCREENED]
        others = [set(_WORD.findall(row.text)) for row in rest]
        for word in sorted(word for word, count in counts.items() if count >= 0.7 * len(own)):
            if sum(word in words for words in others) <= 0.3 * len(others):
                found = re.compile(rf"\b{word}\b").search
                if _separates(rows, [bool(found(row.text)) == side for row in rows]):
                    yield f"it has the word {shorten(word, 30)!r} just where the label is {label}"


def _by_value(rows: Sequence[_FieldValue]) -> list[bool | None]:
    """For each row, the label that its value mostly has in other groups."""
    votes: dict[Hashable, int] = defaultdict(int)
    for row in rows:
        for key in (row.text, (row.text, row.item.group)):
            votes[key] += 1 if row.bad else -1
    elsewhere = (votes[row.text] - votes[row.text, row.item.group] for row in rows)
    return [lead > 0 if lead else None for lead in elsewhere]


def _separates(
    rows: Sequence[_FieldValue],
    guesses: Sequence[bool | None],
    either_way: bool = False,
    share: float = _NEARLY_ALL,
) -> bool:
    """Whether guesses at which rows are defective are right for nearly all of both classes."""
    sizes = Counter(row.bad for row in rows)
    cells = Counter((row.bad, guess) for row, guess in zip(rows, guesses, strict=True))
    return any(
        all(cells[bad, bad ^ flip] >= share * sizes[bad] for bad in (True, False))
        for flip in {False, either_way}
    )

"""The words in a label column, as pass, fail or skip. Polarity is never guessed."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast, get_args

from axcal.core.errors import InputError
from axcal.core.items import Item, Origin
from axcal.core.notes import Note
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.scales import PASS_FAIL, Scale
from axcal.core.text import folded, listing, shorten
from axcal.core.verdicts import Truth
from axcal.formats.tables.cells import cell_text, decimal_point, from_json, name_key
from axcal.formats.tables.reading import Table

TRUTH_WORDS: dict[str, Truth] = {
    **dict.fromkeys(["pass", "passed", "passes"], "pass"),
    **dict.fromkeys(["fail", "failed", "fails"], "fail"),
    **dict.fromkeys(["skip", "skipped", "not applicable", "not_applicable"], "skip"),
}
GAP_WORDS = frozenset(
    {"nan", "nat", "na", "<na>", "n/a", "#n/a", "n.a.", "none", "null", "(null)", "\\n", "nil"}
    | {"undefined", "(blank)", "tbd", "todo", "?", "??", "-", "--", "\u2013", "\u2014"}
)
_HASH = re.compile("[0-9a-f]{12}")
_STAMPS = ("judge", "status", "rubric", "pair")
_KEYS = "`pass_label`, `fail_label` or `skip_label` in axcal.yaml"
_MORE = (
    "For more words, list each in axcal.yaml, as in `pass_label: [correct]` and "
    "`fail_label: [partial, wrong]`; there is also `skip_label`"
)
# Spreadsheets and YAML turn these into one another, so each set counts as one value.
_BINARY = dict.fromkeys(["1", "true", "yes", "y"], "1") | dict.fromkeys(
    ["0", "false", "no", "n"], "0"
)


def spelling(value: object) -> str:
    """The one spelling of a label, whatever its case, spacing and form of number.

    >>> [spelling(cell) for cell in (" Failed. ", "1,0", 2.50, "Not applicable")]
    ['fail', '1', '2.5', 'skip']
    """
    return _spelled(cell_text(value))


@lru_cache(maxsize=1024)
def _spelled(text: str) -> str:
    word = decimal_point(re.sub(r"^(\w+)\.$", r"\1", folded(text)))
    number = as_number(word)
    return TRUTH_WORDS.get(word, word) if math.isnan(number) else f"{number + 0:.15g}"


def as_number(word: str) -> float:
    """The number that a spelled label stands for; NaN if it is none."""
    try:
        number = float(word)
    except ValueError:
        return math.nan
    return number if abs(number) < 1e15 and "_" not in word else math.nan


def label_word(value: object) -> str:
    """A label's `spelling`, with `1` for true and yes, and `0` for false and no."""
    word = spelling(value)
    return _BINARY.get(word, word)


def label_on(scale: Scale, value: object) -> Truth | None:
    """The label of a scale that a value names, or `skip`; None if it names neither.

    >>> from axcal.core.scales import PAIR
    >>> [label_on(PAIR, said) for said in ("A", "Response B", "skipped", 1)]
    ['a', 'b', 'skip', None]
    """
    return _spellings(scale).get(spelling(value))


@lru_cache(maxsize=64)
def _spellings(scale: Scale) -> dict[str, Truth]:
    meanings = Counter(map(spelling, scale.descriptions))
    found = {
        spelling(t): x for x, t in scale.described().items() if meanings[spelling(t)] == 1 and t
    }
    if scale.pairwise:
        found |= {
            f"{noun}{gap}{x}": x for noun in ("response", "model") for gap in " _" for x in "ab"
        }
    return found | {"skip": "skip"} | {spelling(label): label for label in scale.labels}


def is_gap(value: object) -> bool:
    """Whether a cell holds one of the words that programs and people write for no value."""
    return label_word(value) in GAP_WORDS


@dataclass(frozen=True, kw_only=True)
class LabelWords:
    """A team's own words for pass, fail and skip, and its `criteria`, which may have others."""

    fail: object = None
    passing: object = None
    skip: object = None
    criteria: Mapping[str, Criterion] = field(default_factory=dict)


class TruthReader:
    """Reads the labels of one file. `fail` is the value that fails, several, or `LabelWords`.

    Where only the failing words are given, the one other word of each criterion passes.
    """

    def __init__(self, fail: object = None) -> None:
        words = fail if isinstance(fail, LabelWords) else LabelWords(fail=fail)
        sides: dict[Truth, object] = {"fail": words.fail, "pass": words.passing, "skip": words.skip}
        self.criteria = words.criteria
        self.kinds = {criterion.kind for criterion in words.criteria.values()}
        self._own: dict[str, Truth] = {}
        for truth, values in sides.items():
            for value in values if isinstance(values, list | tuple) else [values]:
                word = label_word(value)
                if word and self._own.setdefault(word, TRUTH_WORDS.get(word, truth)) != truth:
                    raise InputError(
                        f"{truth}_label cannot be {value!r}, which has a meaning of its own"
                    )
        self._failing = [word for word, truth in self._own.items() if truth == "fail"]
        self._passing: dict[str, str] = {}
        self._gaps: Counter[str] = Counter()

    def is_label(self, value: object) -> bool:
        word = label_word(value)
        if any(label_on(criterion.scale, value) for criterion in self.criteria.values()):
            return True
        return word in TRUTH_WORDS or word in ("0", "1") or word in self._own

    def scale(self, question: str) -> Scale:
        criterion = self.criteria.get(criterion_of(question))
        return criterion.scale if criterion else PASS_FAIL

    def read_all(self, value: object, question: str, place: str) -> dict[str, Truth]:
        """The labels in a cell, by question. A checklist's cell has one for each entry."""
        cells = {question: value}
        if (criterion := self.criteria.get(question)) and criterion.checklist and not is_gap(value):
            entries = _printed_mapping(value) if cell_text(value) else {}
            if not isinstance(entries, dict):
                raise InputError(
                    f"{place}: {question!r} is a checklist, so each label names its entry: "
                    '{"ENTRY_ID": "pass"}, or an `entry` column in a file of labels'
                )
            cells = {f"{question}/{cell_text(entry)}": cell for entry, cell in entries.items()}
        truths = {id: self.read(cell, id, place) for id, cell in cells.items()}
        return {id: truth for id, truth in truths.items() if truth}

    def check_asked(self, question: str, item: Item, place: str) -> None:
        criterion = self.criteria.get(criterion_of(question))
        if criterion and (why := criterion.not_asked(question, item)):
            raise InputError(f"{place}: a label for {question!r}, but {why}")

    def read(self, value: object, criterion: str, place: str) -> Truth | None:
        """None for a gap."""
        word = label_word(value)
        if word and (scale := self.scale(criterion)) != PASS_FAIL:
            if label := label_on(scale, "skip" if self._own.get(word) == "skip" else value):
                return label
            if word not in GAP_WORDS:
                raise InputError(
                    f"{place}: label {shorten(cell_text(value), 40)!r} for {criterion!r}; "
                    f"expected one of {listing(scale.labels, 12)}, or skip, or a blank cell"
                )
        if not word or word in TRUTH_WORDS or word in self._own:
            return TRUTH_WORDS.get(word) or self._own.get(word)
        if word in GAP_WORDS:
            self._gaps[cell_text(value)] += 1
            return None
        found = f"{place}: label {shorten(cell_text(value), 40)!r} for {criterion!r}"
        if "pass" in self._own.values():
            raise InputError(f"{found} is in none of {_KEYS}; add it to one")
        if not self._failing and word in ("0", "1"):
            raise InputError(
                f"{found} could mean pass or fail; say which value means fail "
                "(`fail_label` in axcal.yaml, or --fail), or write pass and fail"
            )
        if TRUTH_WORDS.keys() >= set(self._failing):
            raise InputError(
                f"{found}; expected pass, fail or skip, or a blank cell. For two other words, "
                f"say which means fail (`fail_label` in axcal.yaml, or --fail). {_MORE}"
            )
        passing = self._passing.setdefault(criterion, word)
        if word != passing or word.isdecimal() not in map(str.isdecimal, self._failing):
            other = f"{passing!r} (pass)" if word != passing else "its opposite (pass)"
            failing = " or ".join(map(repr, self._failing))
            raise InputError(f"{found}; expected {failing} (fail), {other} or skip. {_MORE}")
        return "pass"

    def notes(self, file: str) -> list[Note]:
        """What the user should know of the labels that were read from this file."""
        words = [f"{word!r} ({count:,})" for word, count in self._gaps.most_common()]
        return [Note("gap_words", file=file, words=words)] if words else []


def _printed_mapping(cell: object) -> object:
    """A mapping as JSON or Python prints it. Any other cell comes back as it was."""
    if isinstance(cell, str) and '"' not in cell:
        cell = cell.replace("'", '"')
    return from_json(cell, dict)


def of_a_judge_alone(table: Table) -> Table:
    """Refuses a file of `grade`'s in which people's labels stand in for the judge's verdicts."""
    if (column := table.find("sealed")) and table.find("pair"):
        for _, row in table:
            if cell_text(row[column]).lower() == "true" and graded(row):
                raise InputError(
                    f"{table.name}: its `sealed` rows hold people's labels, and not the judge's "
                    "verdicts; leave them out, or see how the judge did with `axcal certify`"
                )
    return table


def graded(row: Mapping[str, object], judges: Iterable[str] = ()) -> bool:
    """Whether a row has two or more of the stamps that `grade` puts on each verdict."""
    cells = {name_key(h): cell_text(cell) for h, cell in row.items() if name_key(h) in _STAMPS}
    stamps = (
        bool(_HASH.fullmatch(cells.get("pair", ""))),
        bool(_HASH.fullmatch(cells.get("rubric", ""))),
        cells.get("status") in ("certified", "provisional"),
        name_key(cells.get("judge", "")) in map(name_key, judges),
    )
    return sum(stamps) > 1


def read_origin(value: object, place: str) -> Origin:
    """Who gave a label. A blank cell means a person."""
    word = cell_text(value).lower() or "human"
    if word in get_args(Origin):
        return cast(Origin, word)
    raise InputError(
        f"{place}: origin {shorten(word, 40)!r}; expected human, model, program or planted. "
        "If the column does not say who gave the labels, rename it"
    )

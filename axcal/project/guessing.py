"""Guesses at what a team's own headers and labels mean. None is used until the user confirms it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from axcal.core.errors import InputError
from axcal.core.text import shorten
from axcal.formats.layouts import PAIR_COLUMNS
from axcal.formats.tables.cells import cell_text
from axcal.formats.tables.headers import ITEM_COLUMNS, MACHINE
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TRUTH_WORDS, label_word
from axcal.project import header_words
from axcal.project.header_words import FIELD_WORDS, failing_answer, polarity, words_of
from axcal.project.sheet import Sheet, SheetOptions, criterion_for, filled_cells, is_verdict

AS_LONG_AS_A_SOURCE = 100
_MOST_WORDS = 12
_WHO, _WHAT = 3, 2
"""What a header's word for the writer, and one for the kind of text, add to its fit."""
_SIDES = {"response_a": {"a", "1"}, "response_b": {"b", "2"}}


@dataclass(frozen=True, kw_only=True)
class Guess:
    """The user's `options` with the guesses added, and what was guessed.

    Attributes:
        columns: The header of each field or criterion that a guess is about.
        missing: The fields that no column was given or recognised for.
        samples: A few values of every column.
        values: All the values of each column that has few, unless they are pass and fail.
        either: Labels of which nothing tells which fails.
    """

    options: SheetOptions
    columns: dict[str, str]
    missing: set[str]
    samples: dict[str, list[str]]
    values: dict[str, list[str]]
    either: Sequence[str] = ()

    def failing(self, header: str) -> list[str]:
        """The values of a column that would fail."""
        words = set(map(label_word, self.options.fail))
        return [value for value in self.values.get(header, ()) if label_word(value) in words]

    def choices(self) -> list[SheetOptions]:
        """The options, once for each label that may be the one to fail."""
        fail = self.options.fail
        return [replace(self.options, fail=[*fail, word]) for word in self.either] or [self.options]


def guess_options(given: SheetOptions) -> Guess | None:
    """None if the table suggests nothing beyond what is given or recognised."""
    first = given.table()
    sheets = [first, *([] if given.columns else first.sheets.values())]
    table = next(filter(_names_a_response, sheets), first)
    cells = filled_cells(table)
    texts = {header: [*map(cell_text, column)] for header, column in cells.items()}
    fields = _fields(table, texts, given.columns)
    options = replace(given, columns={**fields, **given.columns})
    try:
        labels = _Labels(sheet := Sheet(table, options))
    except InputError:
        return None
    if not fields and not labels.columns:
        return None
    return Guess(
        options=labels.options(),
        columns=fields | labels.columns,
        samples={header: _samples(column) for header, column in texts.items()},
        missing={"query", "context"} - sheet.fields.keys(),
        values={
            header: [*{label_word(text): text for text in column}.values()]
            for header, column in texts.items()
            if 0 < len(sheet.words(header).keys() - TRUTH_WORDS.keys()) <= _MOST_WORDS
        },
        either=labels.either,
    )


def _names_a_response(table: Table) -> bool:
    return any(_fit(header, "response") > 1 for header in table.columns) or bool(
        table.named("messages", *ITEM_COLUMNS["messages"])
    )


def _fields(
    table: Table, texts: Mapping[str, list[str]], given: Mapping[str, str]
) -> dict[str, str]:
    """A header for each field that has none: by its words, and failing those by its cells."""
    settled, taken = _settled(table, given)
    free = [h for h in table.columns if h not in taken and _may_be_content(h, texts[h])]
    found = {} if "response" in settled else _pair(free)
    settled |= {"response"} if found else set()

    def take(guesses: Iterable[tuple[str, str]]) -> None:
        for name, header in guesses:
            if name not in {*settled, *found} and header not in found.values():
                found[name] = header

    take(_by_words(free, texts))
    take(_by_content([h for h in free if h not in found.values() and _is_prose(texts[h])], texts))
    if found:
        take(("id", header) for header in _keys(texts) if header not in taken)
    return dict(sorted(found.items(), key=lambda entry: table.columns.index(entry[1])))


def _settled(table: Table, given: Mapping[str, str]) -> tuple[set[str], set[str]]:
    """The fields that need no guess, and their headers."""
    known = {n: table.named(n) or table.named(*a) for n, a in (ITEM_COLUMNS | PAIR_COLUMNS).items()}
    headers = {name: found[0] for name, found in known.items() if len(found) == 1} | dict(given)
    fields = set(headers)
    if "messages" in fields or table.named("contents"):
        fields |= {"query", "response"}
    return fields | ({"response"} if "response_a" in fields else set()), {
        *table.named(*headers.values())
    }


def _by_words(headers: Sequence[str], texts: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Each header with the field that it fits best, the best fits first."""
    best = {h: max(FIELD_WORDS, key=partial(_fit, h)) for h in headers}
    for header, name in sorted(best.items(), key=lambda entry: -_fit(*entry)):
        # A column called `Model` or `Agent` holds names, and one called `Reply` may be terse.
        fit = _fit(header, name)
        if fit and (_is_prose(texts[header]) or (name == "response" and fit != _WHO)):
            yield name, header


def _fit(header: str, name: str) -> int:
    words, (who, what) = set(words_of(header)), FIELD_WORDS[name]
    return (2 if name == "reference" else 1) * _WHO * bool(words & who) + _WHAT * bool(words & what)


def _may_be_content(header: str, texts: Sequence[str]) -> bool:
    is_words = any(label_word(text) not in (*TRUTH_WORDS, "0", "1") for text in texts[:50])
    has_letters = any(character.isalpha() for text in texts[:50] for character in text)
    return is_words and has_letters and not header_words.NOT_CONTENT & set(words_of(header))


def _is_prose(texts: Sequence[str]) -> bool:
    """Sentences, and no names or categories. Some scripts have no spaces."""
    return (
        fmean(text.count(" ") >= 2 or (len(text) > 5 and text > "\u0e00") for text in texts) > 0.4
    )


def _pair(headers: Sequence[str]) -> dict[str, str]:
    responses = [header for header in headers if _fit(header, "response")]
    found = {
        name: max(fitting, key=lambda header: _fit(header, "response") != _WHO)
        for name, marks in _SIDES.items()
        if (fitting := [header for header in responses if marks & set(words_of(header))])
    }
    return found if len(set(found.values())) == 2 else {}


def _by_content(prose: Sequence[str], texts: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Questions are the query, the last column is the response, and a long one the context."""
    asking = [h for h in prose if fmean(text.endswith(("?", "？")) for text in texts[h]) > 0.5]
    yield from (("query", header) for header in asking)
    stating = [header for header in prose if header not in asking]
    yield from (("response", header) for header in stating[-1:])
    yield from (("context", h) for h in stating if fmean(map(len, texts[h])) >= AS_LONG_AS_A_SOURCE)


def _keys(texts: Mapping[str, list[str]]) -> Iterator[str]:
    """The columns that tell each row from the others, under a header such as `Ticket`."""
    rows = max(map(len, texts.values()))
    for header, column in texts.items():
        is_named = header == "#" or header_words.IDS & set(words_of(header))
        if is_named and len(set(column)) == rows and not _is_prose(column):
            yield header


def _samples(texts: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(texts))
    return [shorten(text, 48) for text in distinct[: 1 if len("".join(distinct[:4])) > 48 else 4]]


class _Labels:
    """Finds the columns of labels in a team's own words, and what each word means.

    The words that fail are the same for all criteria, so a column that needs the opposite of an
    earlier one is left out.
    """

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._given = sheet, sheet.options
        self.columns: dict[str, str] = {}
        self.either: list[str] = []
        self._meanings: dict[str, tuple[str, str]] = {}
        told = [*self._given.fail, *self._given.passing, *self._given.skip]
        for name, header in sheet.labels.items():
            is_stated = name in self._given.scales or name in self._given.classes
            if not told and not is_stated and not sheet.kinds:
                self._settle(name, header, is_labels=True)
        if told or sheet.kinds or self._given.labels or "labels" in sheet.fields or sheet.raters:
            return
        likely = [header for header in sheet.others if not MACHINE.search(header)]
        for header in likely:
            self._settle(criterion_for(header, [*sheet.labels, *self.columns]), header)
        for header in likely:
            words = set(words_of(header))
            is_asked = header.endswith("?") or words & {"label", *header_words.CLASSES}
            if is_asked and not sheet.labels and not self.columns:
                self._settle(criterion_for(header), header, is_labels=True, is_new=True)
        if self.columns:  # Once a column is named, a column of ratings is read only if it is too.
            self.columns = sheet.labels | self.columns

    def options(self) -> SheetOptions:
        sides: dict[str, list[str]] = {"fail": [], "pass": [], "skip": []}
        for side, text in self._meanings.values():
            sides[side].append(text)
        is_plain = len(sides["pass"]) <= 1 and not sides["skip"]
        return replace(
            self._given,
            columns={**self._given.columns, **self.columns},
            fail=[*self._given.fail, *sides["fail"]],
            passing=[*self._given.passing, *([] if is_plain or self.either else sides["pass"])],
            skip=[*self._given.skip, *sides["skip"]],
        )

    def _settle(
        self, name: str, header: str, *, is_labels: bool = False, is_new: bool = False
    ) -> None:
        words = self._sheet.words(header)
        spelled = {label_word(cell): cell_text(cell) for cell in self._sheet.cells[header][::-1]}
        own = sorted(words.keys() - TRUTH_WORDS.keys())
        if not own or len(own) > _MOST_WORDS:
            return
        if not is_verdict(words):
            is_rated = polarity(header) is not None and all(word.isdecimal() for word in own)
            self.columns |= {name: header} if is_new or (is_rated and not is_labels) else {}
            return
        sides = {word: _side(word, header) for word in own}
        if all(sides.values()):
            meanings = {word: (side or "", spelled[word]) for word, side in sides.items()}
            if all(self._meanings.get(word, new)[0] == new[0] for word, new in meanings.items()):
                self._meanings = meanings | self._meanings
                self.columns[name] = header
        elif is_labels and len(own) == 2 == len(words.keys() - {"skip"}) and not self.either:
            self.either, self.columns[name] = [spelled[word] for word in own], header


def _side(word: str, header: str) -> str | None:
    if said := header_words.ANSWERS.get(word):
        return (failing := failing_answer(header)) and ("fail" if said == failing else "pass")
    sides = {"pass": header_words.GOOD, "fail": header_words.BAD, "skip": header_words.UNSURE}
    return next((side for side, words in sides.items() if word in words), None)

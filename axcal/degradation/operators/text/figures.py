"""Groundedness: figures, their units, counts in words, and totals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import Literal

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    Support,
    TextSpan,
    cells,
    english,
    matches,
    put,
    require_english,
    sampled,
    sentences,
    support,
    supported,
    swap,
)
from axcal.degradation.operators.text.vocabulary import (
    FUNCTION_WORDS,
    NEGATIVE,
    alternatives,
    lexicon,
    stems,
)

Distance = Literal["far", "changed", "near"]

# A figure that stands alone: no part of a code, a time, a range or a version.
FIGURE = re.compile(
    r"(?ai)(?<![\w.,:/#+–-])(?!0\d)(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(?:\.\d{1,4})?"
    r"(?!(?!(?:m|bn)\b)\w|[/–]|[.,:-]\d| ?, \d{3}\b| ?[ap]\.?m\b)"
)
_MONTH = (
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
)
ROUGH = re.compile(r"(?i)(?:about|around|nearly|almost|roughly|approx\w*|estimated|some|~) ?\W*$")
BOUND = re.compile(
    r"(?i)(?:\b(?:over|above|under|below|than|least|most|up to|within|after|before|by|until|beyond"
    r"|exceed\w*|past|last|first|top|prior to|as of|m(?:in|ax)imum(?: of)?)|[<>≤≥]=?)"
    rf"(?: the| about)?(?: \d\d?)?(?: {_MONTH})?(?: \d\d?,?)? ?\W{{0,3}}$"
)
"""What stands before a limit. Moved one way, a limit still follows from the source."""

_OPEN_ENDED = re.compile(r"(?i)\+|%?(?: \w+){0,2} (?:or|and) (?:\w+er|more|less|above|below|up)\b")
_SUPPOSED = re.compile(r"(?i)\b(?:if|unless|when|even|say|suppose)\b[^,;]*$")
_ILLUSTRATES = re.compile(r"(?i)\?|\b(?:example|instance|e\.g|such as|imagine|could|might)\b")
_LABEL = re.compile(
    r"(?i:\b(?:option|step|part|page|section|table|figure|chapter|doc\w*|source|passage|item|tip"
    r"|note|line|no\.|pp?\.)s?|§) $"
)
_MEASURE = r"[a-z]{3,}s|[a-z]{1,3}|people|feet|square|mile|meter|metre|watt|word|calorie"
_RANGE = re.compile(r"\d (?:to|and|or) \W?\d")
_FACTORS = {"far": ("4", "6", "9", "12"), "changed": ("1.4", "1.5", "1.75", "2", "2.5")}
_YEARS_BACK = {"far": range(60, 140), "changed": range(6, 20), "near": range(1, 3)}
_DAYS_AWAY = {"far": range(0), "changed": range(5, 15), "near": range(1, 3)}
_COUNT = re.compile(
    r"""(?ix) (?<![\w-]) (?:
      (?<!the[ ]) (?:two|three|four|five|six|seven|eight|nine)
      (?= -(?:year|month|week|day|hour|time|match|game)
        | [ ] (?:(?!(?:or|to|and|of)[ ])[a-z]+[ ])? (?:[a-z]{2,}[^su\W]s|(?:wo)?men|people)\b )
    | (?:(?<=the[ ])|(?<=his[ ])|(?<=her[ ])|(?<=its[ ])|(?<=their[ ])|(?<='s[ ]))
      (?:first|second|third|fourth|fifth|sixth)
      (?= [ -] (?!one|two|three|four|five|six|few|step|name|option|half|thing|and|minis) [a-z]{3})
    | (?:[4-9]|1\d)th (?=[ -]century) )"""
)
_COUNTS_ITSELF = re.compile(r"(?i)\b(?:here|following|below|above|ways|options|steps|you)\b|:")
_TOTAL = re.compile(r"(?i)\b(?:total|altogether|difference|comes to|saving)[^$€£]*[$€£]$")


@dataclass(frozen=True, slots=True)
class Figure:
    sentence: TextSpan
    match: re.Match[str]

    @property
    def value(self) -> Decimal:
        return Decimal(self.match[0].replace(",", ""))

    @property
    def before(self) -> str:
        return self.sentence.text[: self.match.start()]

    @property
    def exact(self) -> bool:
        """Neither a limit nor a rough figure."""
        return not (BOUND.search(self.before[-40:]) or ROUGH.search(self.before[-20:]))

    @property
    def is_limit(self) -> bool:
        """Whether it is a bound, or an end of a range."""
        text, (start, end) = self.sentence.text, self.match.span()
        return bool(
            _RANGE.search(text, max(0, start - 7), end + 7)
            or _OPEN_ENDED.match(text, end)
            or BOUND.search(text[max(0, start - 40) : start])
        )

    @property
    def claimed(self) -> bool:
        """Whether another value here would be another claim, and one that does not follow."""
        denied = NEGATIVE.search(self.before.rpartition(",")[2])
        return not (self.is_limit or denied or _SUPPOSED.search(self.before))

    @property
    def unit(self) -> str:
        return _unit(self.match)

    @property
    def is_date(self) -> bool:
        return self.unit in ("YEAR", "DAY")


def changed(item: Item, rng: Random, *, distance: Distance) -> Item:
    """Replace a figure that the source gives with one that it nowhere holds."""
    taken = numbers(support(item).lower) | numbers(item.text.lower())
    figures = sourced(item)
    rng.shuffle(figures)
    for figure in figures:
        if options := [text for text in other_values(figure, distance) if _free(text, taken)]:
            return swap(item, figure.sentence, figure.match, rng.choice(options))
    raise Declined("no figure from the source that can be changed by this much")


def unit_changed(item: Item, rng: Random) -> Item:
    """Keep a figure and change what it counts, such as days to weeks."""
    source = support(item)
    pattern, others = alternatives("units")
    options = []
    for figure in sourced(item):
        text, end = figure.sentence.text, figure.match.end()
        if figure.unit in ("$", "€", "£"):
            sign = re.compile(r"[$€£]").search(text, max(0, figure.match.start() - 2))
            options += [(figure, sign, new) for new in "$€£" if sign and new not in source.text]
        elif (unit := pattern.match(text, end + 1)) and not BOUND.search(figure.before):
            fresh = [n for n in others[unit[0].lower()] if not source.says(f"{figure.value} {n}")]
            options += [(figure, unit, new) for new in fresh]
    figure, old, new = pick(rng, options, "no figure from the source with a known unit")
    return swap(item, figure.sentence, old, new)


def count_changed(item: Item, rng: Random) -> Item:
    """Raise by one a count or a rank that is written in words: `two sons`, `the third album`."""
    source = support(item)
    rows = lexicon("numbers")[:12]
    options = []
    for sentence, match in matches(supported(item, 0.3), _COUNT):
        before, word = sentence.text[: match.start()], match[0].lower()
        if BOUND.search(before) or ROUGH.search(before) or NEGATIVE.search(before):
            continue
        if word[0].isdigit():
            value = int(word[:-2])
            new = f"{value + 1}th"
        else:
            value = next(int(row[0]) for row in rows if word in row)
            new = rows[value][rows[value - 1].index(word)]
        noun = re.findall(r"\w+", sentence.text[match.end() :])[0]
        said = any(source.says(f"{form}{gap}{noun}") for form in (new, value + 1) for gap in " -")
        if value in numbers(source.lower) and not said and not _COUNTS_ITSELF.search(sentence.text):
            options.append((sentence, match, new))
    return swap(item, *pick(rng, options, "no count or rank in words"))


def total_changed(item: Item, rng: Random) -> Item:
    """Give a total of money that is a little off, wherever the assistant states it."""
    taken = numbers(support(item).lower) | numbers(item.text)
    figures = figures_in(english(item))
    totals = [f for f in figures if _TOTAL.search(f.before) and f.claimed and f.exact]
    options = [
        (f, new) for f in totals for new in other_values(f, "near") if not numbers(new) <= taken
    ]
    total, new = pick(rng, options, "no total of money")
    same = [f for f in figures if (f.value, f.unit) == (total.value, total.unit)]
    return put(item, *((figure.sentence.at(figure.match), new) for figure in same))


def figures_swapped(item: Item, rng: Random) -> Item:
    """Exchange two figures of a sentence: two prices, two years, or the counts of two things."""
    source = support(item)
    pairs = combinations([figure for figure in sourced(item) if figure.exact][:40], 2)
    options = [(a, b) for a, b in pairs if a.sentence == b.sentence and _can_swap(a, b, source)]
    a, b = pick(rng, options, "no sentence with two figures from the source that are alike")
    return put(item, (a.sentence.at(a.match), b.match[0]), (b.sentence.at(b.match), a.match[0]))


def _can_swap(first: Figure, second: Figure, source: Support) -> bool:
    """Whether two figures of a sentence would be surely wrong, yet not absurd, if exchanged."""
    low, high = sorted((first.value, second.value))
    absurd = high - low > 20 if first.unit == "YEAR" else high > 10 * low
    between = first.sentence.text[first.match.end() : second.match.start()]
    if low == high or absurd or re.search(r"(?i)\b(?:or|until|to)\b", between):
        return False
    if first.unit == second.unit:
        # In a bare list, such as "in 1990 and 1994", the order says nothing.
        return first.unit in ("$", "€", "£", "%", "YEAR") and len(stems(between)) > 1
    are_counts = all(figure.unit.isalpha() and not figure.is_date for figure in (first, second))
    crossed = f"{first.match[0]} {second.unit}", f"{second.match[0]} {first.unit}"
    return are_counts and not any(map(source.says, crossed))


def figures_in(spans: list[TextSpan]) -> list[Figure]:
    """The figures that are stated as facts. A 1 is left out, as its noun would need a plural."""
    stated = [s for s in sampled(spans) if not _ILLUSTRATES.search(s.text)]
    found = (Figure(sentence, match) for sentence, match in matches(stated, FIGURE))
    return [figure for figure in found if figure.value not in (0, 1) and figure.unit != "LABEL"]


def sourced(item: Item) -> list[Figure]:
    """Only in English can a limit such as "more than 600" be told from an exact figure."""
    source = support(item)
    require_english(item)
    stated = [figure for figure in figures_in(sentences(item) + cells(item)) if figure.claimed]
    known = numbers(source.lower) - _limits(source.text) if stated else frozenset()
    if known and item.context and _limits(item.context):
        # The user's own figure is held against that limit, and another may keep to it as well.
        known -= numbers(as_text(item.query).lower()) - numbers(item.context.lower())
    return [figure for figure in stated if figure.value in known]


@lru_cache(maxsize=1024)
def _limits(source: str) -> frozenset[Decimal]:
    """Where the source says "until 2009", another year may follow from it as well."""
    whole = TextSpan(0, 0, source)
    figures = (Figure(whole, match) for match in FIGURE.finditer(source))
    return frozenset(figure.value for figure in figures if figure.is_limit)


def other_values(figure: Figure, distance: Distance) -> Iterator[str]:
    """Wrong values, written as the figure is. None could pass for a rounding of it."""
    if distance == "near" and not figure.exact:
        return
    written, value, unit = figure.match[0], figure.value, figure.unit
    places = len(written.partition(".")[2])
    comma = "," if "," in written or value < 1000 else ""
    values = _other_dates(figure, distance) if figure.is_date else _scaled(value, places, distance)
    for new in values:
        text = f"{new:{comma}.{places}f}"
        if text != written and (unit != "%" or new < 100 or value > 100):
            yield text


def _other_dates(figure: Figure, distance: Distance) -> list[Decimal]:
    value = figure.value
    if figure.unit == "DAY":
        days = (new for step in _DAYS_AWAY[distance] for new in (value - step, value + step))
        return [day for day in days if 1 <= day <= 28]
    if ROUGH.search(figure.before) and distance != "far":
        return []
    return [value - years for years in _YEARS_BACK[distance]]


def _scaled(value: Decimal, places: int, distance: Distance) -> list[Decimal]:
    if distance == "near":
        step = Decimal(10) ** max(value.adjusted() - 1, -places)
        counts = (-1, 1) if value < 10 else (-2, -1, 1, 2)
        return [value + step * count for count in counts if value + step * count > 1]
    multiples = (value * Decimal(factor) for factor in _FACTORS[distance])
    return [new for new in multiples if places or round(new) - value > 1]


def _unit(match: re.Match[str]) -> str:
    """A sign, a noun, `YEAR`, `DAY`, or `LABEL` for a number that names and does not count."""
    before = match.string[max(0, match.start() - 12) : match.start()].lower()
    after = match.string[match.end() : match.end() + 24].lower()
    if sign := re.search(r"([$€£¥]) ?$", before):
        return sign[1]
    if re.match(r" ?(?:%|per ?cent)", after):
        return "%"
    word = re.match(r"[ -]([a-z]+)", after)
    unit = word[1] if word and word[1] not in FUNCTION_WORDS else ""
    if re.search(rf"{_MONTH} $", before) or re.match(rf" {_MONTH}", after):
        return "DAY" if len(match[0]) <= 2 else "YEAR"
    if re.fullmatch(r"1\d{3}|20\d\d", match[0]) and not re.fullmatch(_MEASURE, unit):
        dated = re.search(
            r"(?:\b(?:in|since|from|year|the|his|her|their|its|early|late)|\d ?,) $", before
        )
        return "YEAR" if dated else "LABEL"
    named = not unit and re.search(r"\w [A-Z]\w+ $", match.string[: match.start()][-40:])
    return "LABEL" if named or _LABEL.search(before) else unit


@lru_cache(maxsize=1024)
def numbers(text: str) -> frozenset[Decimal]:
    """Every value that a reader could find in lower-case text, however it is split or spelled."""
    digits = re.findall(r"\d+", text) + re.findall(r"(?<!\d)\d++(?:,\d{3})*(?:\.\d+)?", text)
    words = set(re.findall(r"[a-z]+", text))
    spelled = [int(value) for value, *names in lexicon("numbers") if words.intersection(names)]
    # Any two may be one number, as in "twenty-five" or "two hundred"; a surplus only declines more.
    spelled += [a + b if a < 100 else a * b for a in spelled if a >= 20 for b in spelled if b < 10]
    return frozenset(map(Decimal, {*(number.replace(",", "") for number in digits), *spelled}))


def _free(text: str, taken: frozenset[Decimal]) -> bool:
    return Decimal(text.replace(",", "")) not in taken

"""Groundedness: one name or word is changed in a statement that rests on the source."""

import re
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.prose import Span, matches, put, statements, swap
from axcal.degradation.operators.text.support import Support, support, supported
from axcal.degradation.operators.text.vocabulary import (
    FUNCTION_WORDS,
    NEGATIVE,
    alternatives,
    lexicon,
)

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z][A-Za-z]+(?: [A-Z][a-z][A-Za-z]+){0,3}(?![\w-])")
_LOOSE = re.compile(r"(?i)\b(?:such as|like|e\.g|or|may|might)\b")
_ROUTE = re.compile(r"\bfrom ([A-Z]\w+(?: [A-Z]\w+)?) to ([A-Z]\w+(?: [A-Z]\w+)?)\b(?! \()")
_PARTY = re.compile(
    r"(?i)(?<=\bthe )(?:sales )?(?:agent|representative|seller|buyer|client|customer|tenant"
    r"|landlord|doctor|patient|teacher|student|employer|employee|sender|recipient)(?![\w'’])"
)
_ONE_WAY = re.compile(
    r"(?i)\b(?:offer|ask|tell|told|sen[dt]|give|gave|pa[iy]|sell|sold|recommend|suggest|replac"
    r"|acquir|found|invit|inform|provid|own|beat|defeat|hir|contact|call)(?:e?[sd]|ed|es)?\b"
)


def word_changed(item: Item, rng: Random, *, table: str) -> Item:
    """Replace a word that the source has with one from its row of `table` that the source lacks."""
    source = support(item)
    pattern, others = alternatives(table)
    options = [
        (sentence, match, new)
        for sentence, match in matches(supported(item), pattern)
        if source.says(match[0]) and _stands_alone(sentence, match)
        for new in others[match[0].lower()]
        if not source.says(new) and new.lower() not in sentence.text.lower()
    ]
    sentence, match, new = pick(rng, options, f"no word from the source is in the table of {table}")
    return swap(item, sentence, match, new.lower() if match[0].islower() else new)


def date_changed(item: Item, rng: Random) -> Item:
    """Move a month or a weekday that the source has to one that it lacks."""
    source = support(item)
    pattern, others = alternatives("dates")
    options = [
        (sentence, match, new.lower() if match[0].islower() else new)
        for sentence, match in matches(statements(item), pattern)
        if source.says(match[0]) and _is_date(sentence.text, match)
        for new in others[match[0].lower()]
        if not source.says(new) and not source.says(new[:3])
    ]
    return swap(item, *pick(rng, options, "no month or weekday from the source"))


def bound_flipped(item: Item, rng: Random) -> Item:
    """Put a figure on the other side of its limit, such as `before` for `after`."""
    source = support(item)
    pattern, others = alternatives("bounds")
    options = []
    for sentence, match in matches(statements(item), pattern):
        figure = re.match(r" [$€£]?\d[\d,.]*(?<![,.])", sentence.text[match.end() :])
        new = others[match[0].lower()][0]
        if figure and source.says(match[0] + figure[0]) and not source.says(new + figure[0]):
            options.append((sentence, match, new))
    return swap(item, *pick(rng, options, "no limit on a figure that the source states"))


def name_invented(item: Item, rng: Random) -> Item:
    """Replace a name with one that the source lacks."""
    source = support(item)
    sentence, match = pick(rng, _names(item, source), "no name from the source")
    fresh = [name for name in lexicon("names")[0] if name not in source.words]
    _, space, rest = match[0].partition(" ")
    return swap(item, sentence, match, pick(rng, fresh, "no fresh name") + space + rest)


def name_misplaced(item: Item, rng: Random) -> Item:
    """Replace a name with another that the source puts before the same noun."""
    source = support(item)
    options = []
    for sentence, match in _names(item, source):
        noun = re.match(r" ([a-z]{4,})\b", sentence.text[match.end() :])
        if not noun or noun[1] in FUNCTION_WORDS or not source.says(f"the {match[0]}{noun[0]}"):
            continue
        for rival in re.findall(rf"\b[Tt]he ([A-Z][a-z]\w+){noun[0]}\b", source.text):
            if rival not in sentence.text:
                options.append((sentence, match, rival))
    return swap(item, *pick(rng, options, "the source has no second name of the same kind"))


def roles_swapped(item: Item, rng: Random) -> Item:
    """Exchange the two ends of a route, or who does something and to whom."""
    source = support(item)
    pairs = []
    for sentence in supported(item):
        for route in sentence.find(_ROUTE):
            back = f"from {route[2]} to {route[1]}"
            is_range = re.search(r"(?i)\b(?:rang|var[yi]|round.trip|return)", sentence.text)
            if not is_range and not source.says(back) and back not in item.text:
                pairs.append((sentence.part(*route.span(1)), sentence.part(*route.span(2))))
        parties = list(sentence.find(_PARTY))
        if len(parties) >= 2:
            between = sentence.text[parties[0].end() : parties[1].start()]
            if _ONE_WAY.match(between.lstrip()) and "," not in between:
                pairs.append((sentence.part(*parties[0].span()), sentence.part(*parties[1].span())))
    distinct = [(a, b) for a, b in pairs if a.text.lower() != b.text.lower()]
    first, second = pick(rng, distinct, "no route, and no two parties to a one-way act")
    return put(item, (first, second.text), (second, first.text))


def _names(item: Item, source: Support) -> list[tuple[Span, re.Match[str]]]:
    """Capitalised words that the source never writes in lower case."""
    listed = alternatives("dates")[1] | alternatives("kinds")[1]
    return [
        (sentence, match)
        for sentence, match in matches(statements(item), _NAME)
        if (first := match[0].split()[0]) in source.words
        and first.lower() not in source.words
        and first.lower() not in listed
        and first not in ("Mrs", "Miss", "The")
    ]


def _stands_alone(sentence: Span, match: re.Match[str]) -> bool:
    """Not negated, not one example among others, and no part of a longer name."""
    before, after = sentence.text[: match.start()], sentence.text[match.end() :]
    titled = match[0][0].isupper() and (re.search(r"[A-Z]\w* $", before) or after[1:2].isupper())
    return not (titled or NEGATIVE.search(before) or _LOOSE.search(before) or after[:4] == " or ")


def _is_date(text: str, match: re.Match[str]) -> bool:
    if match[0].lower() not in ("may", "march"):
        return not re.match(r" (?:29|3[01])\b", text[match.end() :])
    return bool(re.match(r" (?:[12]?\d|\d{4})\b", text[match.end() :]))

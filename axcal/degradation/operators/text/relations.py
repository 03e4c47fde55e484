"""Groundedness: two parts of a statement change places, and no word is new."""

import re
from itertools import combinations
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.figures import sourced
from axcal.degradation.operators.text.prose import body, cased_like, continuing, put, whole
from axcal.degradation.operators.text.support import support, supported
from axcal.degradation.operators.text.vocabulary import FUNCTION_WORDS, NEGATIVE, stems

_WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))}|like|known|used|called)\b)[^\W\d][\w-]*"
_THING = rf"(?:the )?{_WORD}(?: {_WORD}){{0,2}}"
_RELATED = re.compile(
    rf"(?i)(?:^|(?<=, ))(?:an? )?({_THING}) (?:"
    r"(?:is|was) (?:an? (?:type|kind|form|style|genre|branch|subset|variety|subsidiary|division) of"
    r"|(?:a )?part of|(?:based|modell?ed) on|derived from|named (?:after|for)|located in"
    r"|(?:owned|caused|followed|replaced|acquired|inspired|influenced) by"
    r"|(?:(?!other|rather)[a-z]+er|(?:more|less) [a-z]+) than)"
    r"|originated from|comes from|depends on|belongs to|leads to|causes"
    rf") (?:an? )?({_THING})(?= ?[.!]?$| (?:that|which|with|in|where)\b)"
)
_BECAUSE = re.compile(r"(?i)([^,;]{15,}?),? because (?!of\b)([^,;]{15,})")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|its|they|their|them|he|his|she|her|this|these|such|so)\b")


def figures_swapped(item: Item, rng: Random) -> Item:
    """Exchange two figures of a sentence: two prices, two years, or the counts of two things."""
    source = support(item)
    options = []
    for first, second in combinations(sourced(item)[:40], 2):
        low, high = sorted((first.value, second.value))
        absurd = high - low > 20 if first.unit == "year" else high > 10 * low
        if first.sentence != second.sentence or low == high or absurd:
            continue
        between = first.sentence.text[first.match.end() : second.match.start()]
        if not (first.unit and second.unit) or re.search(r"(?i)\b(?:or|until|to)\b", between):
            continue
        if first.unit == second.unit:
            # In a bare list, such as "in 1990 and 1994", the order says nothing.
            sure = first.unit in ("$", "€", "£", "%", "year") and len(stems(between)) > 1
        else:
            crossed = f"{first.match[0]} {second.unit}", f"{second.match[0]} {first.unit}"
            counts = all(
                f.unit.isalpha() and f.unit not in ("year", "day") for f in (first, second)
            )
            sure = counts and not any(map(source.says, crossed))
        if sure:
            options.append((first, second))
    a, b = pick(rng, options, "no sentence with two figures from the source that are alike")
    return put(
        item,
        (a.sentence.part(*a.match.span()), b.match[0]),
        (b.sentence.part(*b.match.span()), a.match[0]),
    )


def relation_reversed(item: Item, rng: Random) -> Item:
    """Exchange cause and effect, or the sides of `is a kind of`, `is older than` and the like."""
    options = []
    for sentence in whole(supported(item)):
        if NEGATIVE.search(sentence.text):
            continue
        match = _BECAUSE.fullmatch(body(sentence.text)) or next(sentence.find(_RELATED), None)
        if not match or _POINTS_BACK.search(match[2]) or stems(match[1]) & stems(match[2]):
            continue
        first, second = sentence.part(*match.span(1)), sentence.part(*match.span(2))
        opens = first.start == sentence.start
        options.append(
            (
                (first, cased_like(first.text, second.text) if opens else second.text),
                (second, continuing(first.text, item) if opens else first.text),
            )
        )
    return put(item, *pick(rng, options, "no relation from the source that holds one way only"))

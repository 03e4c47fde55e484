"""Groundedness: two parts of a statement change places, and no word is new."""

import re
from itertools import combinations
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.figures import sourced
from axcal.degradation.operators.text.prose import put
from axcal.degradation.operators.text.support import support, supported
from axcal.degradation.operators.text.vocabulary import FUNCTION_WORDS, NEGATIVE, stems

_NAME = r"[A-Z][a-z][A-Za-z]+(?: [A-Z][a-z][A-Za-z]+){0,3}(?![\w-])"
_ROUTE = re.compile(r"\bfrom ([A-Z]\w+(?: [A-Z]\w+)?) to ([A-Z]\w+(?: [A-Z]\w+)?)\b(?! \()")
_PARTY = re.compile(
    r"(?i)(?<=\bthe )(?:sales )?(?:agent|representative|seller|buyer|client|customer|tenant"
    r"|landlord|doctor|patient|teacher|student|employer|employee|sender|recipient)(?![\w'’])"
)
_DEED = re.compile(
    rf"(?:^|(?<=, ))({_NAME}) (?:ha[sd] |have )?(?:beat(?:en)?|defeated|acquired|bought|sued|owns"
    r"|replaced|succeeded|(?:is|was) (?:(?:[a-z]{2,}er|(?:more|less) [a-z]+) than|owned by))"
    rf" ({_NAME})(?= ?[.,!\[]|$| (?:in|for|by|at|on|to|of|as|and|\d)\b)"
)
_ONE_WAY = re.compile(
    r"(?i)\b(?:offer|ask|tell|told|sen[dt]|give|gave|pa[iy]|sell|sold|recommend|suggest|replac"
    r"|acquir|found|invit|inform|provid|own|beat|defeat|hir|contact|call)(?:e?[sd]|ed|es)?\b"
)


def figures_swapped(item: Item, rng: Random) -> Item:
    """Exchange two figures of a sentence: two prices, two years, or the counts of two things."""
    source = support(item)
    options = []
    for first, second in combinations([f for f in sourced(item) if f.exact][:40], 2):
        low, high = sorted((first.value, second.value))
        absurd = high - low > 20 if first.unit == "YEAR" else high > 10 * low
        if first.sentence != second.sentence or low == high or absurd:
            continue
        between = first.sentence.text[first.match.end() : second.match.start()]
        if not (first.unit and second.unit) or re.search(r"(?i)\b(?:or|until|to)\b", between):
            continue
        if first.unit == second.unit:
            # In a bare list, such as "in 1990 and 1994", the order says nothing.
            sure = first.unit in ("$", "€", "£", "%", "YEAR") and len(stems(between)) > 1
        else:
            crossed = f"{first.match[0]} {second.unit}", f"{second.match[0]} {first.unit}"
            counts = all(
                f.unit.isalpha() and f.unit not in ("YEAR", "DAY") for f in (first, second)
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


def roles_swapped(item: Item, rng: Random) -> Item:
    """Exchange the two ends of a route, or who does something and to whom."""
    source = support(item)
    pairs = []
    for sentence in supported(item):
        if NEGATIVE.search(sentence.text):
            continue
        for route in sentence.find(_ROUTE):
            back = f"from {route[2]} to {route[1]}"
            is_range = re.search(
                r"(?i)\b(?:rang|var[yi]|round.trip|return|distan|miles|km|every)", sentence.text
            )
            if not is_range and not source.says(back) and back not in item.text:
                pairs.append((sentence.part(*route.span(1)), sentence.part(*route.span(2))))
        for deed in sentence.find(_DEED):
            if not {deed[1].split()[0].lower(), deed[2].lower()} & FUNCTION_WORDS:
                pairs.append((sentence.part(*deed.span(1)), sentence.part(*deed.span(2))))
        parties = list(sentence.find(_PARTY))
        if len(parties) >= 2:
            between = sentence.text[parties[0].end() : parties[1].start()]
            if _ONE_WAY.match(between.lstrip()) and len(between.split()) <= 3:
                pairs.append((sentence.part(*parties[0].span()), sentence.part(*parties[1].span())))
    distinct = [(a, b) for a, b in pairs if a.text.lower() != b.text.lower()]
    first, second = pick(rng, distinct, "no route, and no two parties to a one-way act")
    return put(item, (first, second.text), (second, first.text))

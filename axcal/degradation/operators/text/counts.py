"""Groundedness: counts in words, and totals that the response works out."""

import re
from collections.abc import Sequence
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.figures import BOUND, ROUGH, figures_in, numbers, other_values
from axcal.degradation.operators.text.prose import matches, put, sentences, swap
from axcal.degradation.operators.text.support import support, supported
from axcal.degradation.operators.text.vocabulary import NEGATIVE, lexicon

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
            value = int(word[:-2]) + 1
            forms: Sequence[str] = (f"{value}th", str(value))
        else:
            value = next(int(row[0]) for row in rows if word in row) + 1
            forms = (rows[value - 1][rows[value - 2].index(word)], str(value))
        noun = re.findall(r"\w+", sentence.text[match.end() :])[0]
        said = any(source.says(f"{form}{gap}{noun}") for form in forms for gap in " -")
        if (
            value - 1 in numbers(source.lower)
            and not said
            and not _COUNTS_ITSELF.search(sentence.text)
        ):
            options.append((sentence, match, forms[0]))
    return swap(item, *pick(rng, options, "no count or rank in words"))


def total_changed(item: Item, rng: Random) -> Item:
    """Give a total of money that is a little off, wherever the assistant states it."""
    taken = numbers(support(item).lower) | numbers(item.text)
    figures = figures_in(sentences(item))
    totals = [f for f in figures if _TOTAL.search(f.before) and f.claimed and f.exact]
    options = [
        (f, new) for f in totals for new in other_values(f, "near") if not numbers(new) <= taken
    ]
    total, new = pick(rng, options, "no total of money")
    same = [f for f in figures if (f.value, f.unit) == (total.value, total.unit)]
    return put(item, *((figure.sentence.part(*figure.match.span()), new) for figure in same))

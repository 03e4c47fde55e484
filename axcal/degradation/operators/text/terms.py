"""Groundedness: one name or word is changed in a statement that rests on the source."""

import re
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.figures import BOUND
from axcal.degradation.operators.text.prose import (
    TextSpan,
    matches,
    statements,
    support,
    supported,
    swap,
)
from axcal.degradation.operators.text.vocabulary import (
    NEGATIVE,
    alternatives,
    lexicon,
    names,
)

_SURNAME = re.compile(
    r"(?:(?<=\bM[rs] )|(?<=\b(?:Mr|Ms|Dr)\. )|(?<=\bMrs )|(?<=\bDr ))[A-Z][a-z]+\b(?! [A-Z])"
    r"|(?<=[a-z] )[A-Z][a-z]+(?= (?:Bay|Street|Road|Park|Hall|Bridge|Hospital|College|Ltd|Inc)\b)"
)
_NAME_BEGUN = re.compile(r"(?:[A-Z]\w*|\b(?i:new|north\w*|south\w*|east|west|san|st\.?)) $")
_LOOSE = re.compile(r"(?i)\b(?:such as|like|e\.g|or|may|might)\b")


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
        if source.says(match[0])
        and _is_date(sentence.text, match)
        and _stands_alone(sentence, match)
        if not BOUND.search(sentence.text[: match.start()])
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
        # What holds after 12 months may well have held before.
        lasting = re.match(r"(?i)(?:after|before) \d+ \w+s\b", sentence.text[match.start() :])
        if not figure or lasting:
            continue
        if source.says(match[0] + figure[0]) and not source.says(new + figure[0]):
            options.append((sentence, match, new))
    return swap(item, *pick(rng, options, "no limit on a figure that the source states"))


def name_invented(item: Item, rng: Random) -> Item:
    """Replace a name with one of the same kind that the source lacks."""
    source = support(item)
    found = [(s, name, others) for s, name, others in _listed_names(item) if source.says(name[0])]
    surnames = matches(statements(item), _SURNAME)
    found += [(s, name, names("surnames")) for s, name in surnames if name[0] in source.words]
    sentence, name, others = pick(rng, found, "no name of a known kind from the source")
    new = pick(rng, (other for other in others if not source.says(other)), "no fresh name")
    return swap(item, sentence, name, new.lower() if name[0].islower() else new)


def _listed_names(item: Item) -> list[tuple[TextSpan, re.Match[str], tuple[str, ...]]]:
    """Given names and places, each with the others of its kind."""
    pattern, others = alternatives("names")
    return [
        (sentence, name, others[name[0].lower()])
        for sentence, name in matches(supported(item, 0.3), pattern)
        if name[0] not in names("surnames") and (name[0][0].isupper() or item.text.islower())
        if not _NAME_BEGUN.search(sentence.text[: name.start()])
        if name[0].title() in (*names("men"), *names("women")) or _stands_alone(sentence, name)
    ]


def _stands_alone(sentence: TextSpan, match: re.Match[str]) -> bool:
    """Not negated, not one example among others, and no part of a longer name."""
    before, after = sentence.text[: match.start()], sentence.text[match.end() :]
    titled = match[0][0].isupper() and (re.search(r"[A-Z]\w* $", before) or after[1:2].isupper())
    around = f"{before[-12:]}{match[0]}{after[:12]}"
    idiom = re.search(rf"(?i)\b(?:{'|'.join(lexicon('idioms')[0])})\b", around)
    loose = NEGATIVE.search(before) or _LOOSE.search(before) or after[:4] == " or "
    return not (titled or idiom or loose)


def _is_date(text: str, match: re.Match[str]) -> bool:
    if match[0].lower() not in ("may", "march"):
        return not re.match(r" (?:29|3[01])\b", text[match.end() :])
    return bool(re.match(r" (?:[12]?\d|\d{4})\b", text[match.end() :]))

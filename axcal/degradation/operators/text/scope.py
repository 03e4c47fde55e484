"""Groundedness: a statement loses the qualifier or the condition that made it true."""

import re
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.prose import english, matches, put, swap, workable
from axcal.degradation.operators.text.support import support, supported
from axcal.degradation.operators.text.vocabulary import NEGATIVE, share, stems

_BEST = r"(?:most [a-z]+|[a-z]{2,}est)"
_QUALIFIED = re.compile(
    rf"(?i)\b(?:(?:second|third|fourth|fifth|sixth|\d+(?:nd|rd|th))[ -]({_BEST})"
    r"|(?:almost|nearly|virtually) (all|every|always|entirely|completely)"
    r"|(?:partly|partially) ([a-z]+)"
    r"|(?<=[a-z] )(?:former|deputy|vice|assistant)[ -]([a-z]{4,}))\b"
)
_ONE_OF = re.compile(
    rf"(?i)(?:(?<=\bis )|(?<=\bwas )|(?<=\bas )|(?<=\bnamed )|(?<=['’]s ))"
    rf"one of (the (?:world['’]s )?{_BEST}(?: [a-z-]+){{0,2}}? [a-z]+[^\Waious])(?<![ihsx]e)s"
    r"(?= ?[.,!]| (?:in|of|on|ever|for)\b|$)"
)
_CONDITION = re.compile(
    r"(?i)(?<=[\w%] )(?:only )?(?:if|provided that|as long as)"
    r"(?= (?:you|they|he|she|it|the|your) (?!(?:would|wish|want|like|prefer|need|have any)\b))"
)
_NO_PROMISE = re.compile(
    r"(?i)\?|\b(?:ask|see|check|know|wonder|inquir|determin|confirm|verif|even|as|or|and|but|please"
    r"|feel free|would|could|may|might|help|assist)\w{0,3}\b"
)


def qualifier_dropped(item: Item, rng: Random) -> Item:
    """Turn `second largest` or `one of the largest` into `largest`, and `nearly all` into `all`."""
    source = support(item)
    options = []
    for pattern in (_QUALIFIED, _ONE_OF):
        for sentence, match in matches(supported(item), pattern):
            kept = match[match.lastindex or 0]
            core = re.search(_BEST, kept.lower())
            limited = source.says(match[0]) or source.says(match[0].replace(" ", "-", 1))
            once = len(
                re.findall(rf"\b{re.escape(core[0] if core else kept.lower())}", source.lower)
            )
            if limited and once == 1 and not NEGATIVE.search(sentence.text):
                options.append((sentence, match, kept))
    return swap(item, *pick(rng, options, "no qualifier that the source insists on"))


def condition_waived(item: Item, rng: Random) -> Item:
    """Turn the `if` of a condition that the source sets into `whether or not`."""
    source = support(item)
    conditions = [
        s for s in source.sentences if re.search(r"(?i)\b(?:if|as long as|provided)\b", s)
    ]
    options = []
    for sentence, word in matches(workable(english(item)), _CONDITION):
        before, after = sentence.text[: word.start()], sentence.text[word.end() :]
        if _NO_PROMISE.search(before) or "?" in after or NEGATIVE.search(sentence.text):
            continue
        if any(min(share(part, stems(c)) for part in (before, after)) >= 0.5 for c in conditions):
            options.append((sentence.part(*word.span()), "whether or not"))
    return put(item, pick(rng, options, "no condition that the source sets"))

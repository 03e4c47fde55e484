"""Groundedness: a statement is made to say more than the source does, or the reverse."""

import re
from collections.abc import Iterator
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import pick
from axcal.degradation.operators.text.prose import (
    TextSpan,
    cased_like,
    matches,
    put,
    support,
    supported,
    swap,
)
from axcal.degradation.operators.text.vocabulary import (
    FUNCTION_WORDS,
    NEGATIVE,
)

_VERB = re.compile(
    r"(?<=\w )(?:(?P<denied>cannot|can['’]t|(?:is|are|was|were|will)(?: not|n['’]t))"
    r"|(?P<auxiliary>is|are|was|were|will|can|ha(?:s|ve)(?= been))"
    r"|(?P<plain>(?:includ|provid|requir|us)es|(?:offer|cover|contain|allow|need)s(?= [at]))"
    r"|(?P<past>(?:includ|provid|requir|receiv)ed(?= (?:an?|the) )))"
    r"(?= (?!also|still|only|just|now|often|usually|both|all|not|no |some|of |and |to |that )\w)"
)
_SUBCLAUSE = re.compile(
    r"(?i)\b(?:when|while|once|which|who|what|how|that|here|there|as|although|because)\b"
)
_UNDENIABLE = re.compile(
    r"(?i)\b(?:some|many|several|few|only)\b|\b(?:the|an?|to|also|special|exclusive|and|\w+ly) $"
)
_INTERJECTIONS = re.compile(r"(?i)^(?:(?:yes|yea?h?|yep|no|oh|well|and|unfortunately)\b[ ,]*)+")
_HEDGE = re.compile(
    r"(?i)(?<!\bthe )(?<!\bmost )(?<!\bmore )(?<!\bas )(?<!\bso )(?<!\byou )\b"
    r"(?:(?P<always>usually|often|typically|sometimes|normally)"
    r"|(?P<will>may|might)(?= (?:be|take|cause|need|apply|vary|require|lead|result)\b)"
    r"|(?P<only>mostly|mainly|primarily|largely))\b"
)
_BEST = r"(?:most [a-z]+|[a-z]{2,}est)"
_QUALIFIED = re.compile(
    rf"(?i)\b(?:(?:second|third|fourth|fifth|sixth|\d+(?:nd|rd|th))[ -]({_BEST})"
    r"|(?:almost|nearly|virtually) (all|every|always|entirely|completely)"
    r"|(?:partly|partially) ([a-z]+)"
    r"|(?<=[a-z] )(?:deputy|vice|assistant)[ -](president|chair\w*|manager|director|mayor))\b"
)
_ONE_OF = re.compile(
    rf"(?i)(?:(?<=\bis )|(?<=\bwas )|(?<=\bas )|(?<=\bnamed )|(?<=['’]s ))"
    rf"one of (the (?:world['’]s )?{_BEST}(?: [a-z-]+){{0,2}}? [a-z]+[^\Waious])(?<![ihsx]e)s"
    r"(?= ?[.,!]| (?:in|of|on|ever|for)\b|$)"
)
_NAME = r"[A-Z][a-z][A-Za-z]+(?: [A-Z][a-z][A-Za-z]+){0,3}(?![\w-])"
_ROUTE = re.compile(r"\bfrom ([A-Z]\w+(?: [A-Z]\w+)?) to ([A-Z]\w+(?: [A-Z]\w+)?)\b(?! \()")
_NO_ROUTE = re.compile(r"(?i)\b(?:rang|var[yi]|round.trip|return|distan|miles|km|every)")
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


def negated(item: Item, rng: Random) -> Item:
    """Reverse a statement that rests on the source."""
    options = [(s, denial) for s in supported(item) if (denial := negation(s))]
    return put(item, pick(rng, options, "no plain statement from the source to reverse"))


def negation(span: TextSpan) -> str | None:
    """The opposite of a sentence, where its main verb is plain to see."""
    sentence, verb = span.text, next(span.find(_VERB), None)
    if not verb:
        return None
    before, word, after = sentence[: verb.start()], verb[0], sentence[verb.end() :]
    if NEGATIVE.search(before + after) or _SUBCLAUSE.search(before) or len(before.split()) > 12:
        return None
    if _UNDENIABLE.search(before):
        return None
    before = cased_like(before, _INTERJECTIONS.sub("", before))
    if verb["denied"]:
        word = "can" if word.startswith("can") else re.sub(r" not|n['’]t", "", word)
    elif verb["auxiliary"]:
        word = "cannot" if word == "can" else f"{word} not"
    else:
        word = f"{'does' if verb['plain'] else 'did'} not {word[:-1]}"
    return before + word + after


def hedge_dropped(item: Item, rng: Random) -> Item:
    """Make certain what the source hedges: `usually` becomes `always`."""
    source = support(item)
    options = []
    for sentence, hedge in matches(_affirmed(item, 0.6), _HEDGE):
        following = re.match(r" \w+", sentence.text[hedge.end() :])
        if not following or not source.says(hedge[0]):
            continue
        if not source.says(f"{hedge.lastgroup}{following[0]}"):
            certain = "will always" if hedge["will"] else str(hedge.lastgroup)
            options.append((sentence, hedge, certain))
    return swap(item, *pick(rng, options, "no hedge that the source shares"))


def qualifier_dropped(item: Item, rng: Random) -> Item:
    """Turn `second largest` or `one of the largest` into `largest`, and `nearly all` into `all`."""
    source = support(item)
    options = []
    for pattern in (_QUALIFIED, _ONE_OF):
        for sentence, match in matches(_affirmed(item, 0.6), pattern):
            kept = match[match.lastindex or 0]
            core = re.search(_BEST, kept.lower())
            limited = source.says(match[0]) or source.says(match[0].replace(" ", "-", 1))
            uses = re.findall(rf"\b{re.escape(core[0] if core else kept.lower())}", source.lower)
            # "The largest after Britain" says the same as "the second largest".
            excepted = re.search(r"(?i)\b(?:after|behind|but|except)\b", sentence.text)
            if limited and len(uses) == 1 and not excepted:
                options.append((sentence, match, kept))
    return swap(item, *pick(rng, options, "no qualifier that the source insists on"))


def roles_swapped(item: Item, rng: Random) -> Item:
    """Exchange the two ends of a route, or who does something and to whom."""
    pairs = [pair for sentence in _affirmed(item, 0.6) for pair in _roles(sentence, item)]
    distinct = [(a, b) for a, b in pairs if a.text.lower() != b.text.lower()]
    first, second = pick(rng, distinct, "no route, and no two parties to a one-way act")
    return put(item, (first, second.text), (second, first.text))


def _roles(sentence: TextSpan, item: Item) -> Iterator[tuple[TextSpan, TextSpan]]:
    """Each two parts of a sentence whose order is part of what it claims."""
    for route in sentence.find(_ROUTE):
        back = f"from {route[2]} to {route[1]}"
        if not (_NO_ROUTE.search(sentence.text) or support(item).says(back) or back in item.text):
            yield sentence.at(route, 1), sentence.at(route, 2)
    for deed in sentence.find(_DEED):
        if not {deed[1].split()[0].lower(), deed[2].lower()} & FUNCTION_WORDS:
            yield sentence.at(deed, 1), sentence.at(deed, 2)
    parties = list(sentence.find(_PARTY))
    if len(parties) >= 2:
        between = sentence.text[parties[0].end() : parties[1].start()]
        if _ONE_WAY.match(between.lstrip()) and len(between.split()) <= 3:
            yield sentence.at(parties[0]), sentence.at(parties[1])


def _affirmed(item: Item, least: float = 0.3) -> list[TextSpan]:
    return [sentence for sentence in supported(item, least) if not NEGATIVE.search(sentence.text)]

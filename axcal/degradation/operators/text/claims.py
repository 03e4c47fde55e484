"""Groundedness: a statement is made to say more than the source does, or the reverse."""

import re
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import Span, body, continuing, matches, put, swap, whole
from axcal.degradation.operators.text.support import support, supported
from axcal.degradation.operators.text.vocabulary import FUNCTION_WORDS, NEGATIVE, share, stems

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
_HEDGE = re.compile(
    r"(?i)(?<!\bthe )(?<!\bmost )(?<!\bmore )(?<!\bas )(?<!\bso )(?<!\byou )\b"
    r"(?:(?P<always>usually|often|typically|generally|sometimes|normally|commonly|frequently)"
    r"|(?P<will>may|might)(?= (?:be|take|cause|need|apply|vary|require|lead|result)\b)"
    r"|(?:^|(?<=, )|(?<=\bby )|(?<=\bin ))(?P<all>some|many|most|several)"
    r"(?= (?!ways|times|kinds|types|years|days)(?:people|[a-z]{3,}[^su\W]s)\b)"
    r"|(?P<only>mostly|mainly|primarily|largely))\b"
)
_CLASS = re.compile(r"(?:(?<=\bis )|(?<=\bwas )|(?<=['’]s ))an? (?=[A-Za-z]{3})")
_NO_CLASS = re.compile(
    r"(?i)(?:lot|bit|few|little|very|good|great|total|part|type|kind|form|member|popular|large|big"
    r"|small|new|common|major|\w+er than)\b"
)
_LAST_OF_LIST = re.compile(r"(?<=\w)(?: ?,)? and (?=((?:[a-z][a-z-]+ ){0,2}[a-z][a-z-]+) ?[.!]?$)")
_PRESENT = re.compile(r"(?<=\w )(?:is|are)(?= (?:an?|the|[a-z]{2,}ed|known|made|found) )")
_PERSONAL = re.compile(r"(?i)\b(?:i|we|our|you|your|my|it|they|he|she|this|these|that|but|also)\b")


def negated(item: Item, rng: Random) -> Item:
    """Reverse a statement that rests on the source."""
    options = [(s, denial) for s in supported(item) if (denial := negation(s.text))]
    return put(item, pick(rng, options, "no plain statement from the source to reverse"))


def negation(sentence: str) -> str | None:
    """The opposite of a sentence, where its main verb is plain to see."""
    verb = _VERB.search(sentence)
    if not verb:
        return None
    before, word, after = sentence[: verb.start()], verb[0], sentence[verb.end() :]
    if NEGATIVE.search(before + after) or _SUBCLAUSE.search(before) or len(before.split()) > 12:
        return None
    if re.search(r"(?i)\b(?:some|many|the|an?|to|also|special|exclusive|and|\w+ly) $", before):
        return None
    if verb["denied"]:
        word = "can" if word.startswith("can") else re.sub(r" not|n['’]t", "", word)
    elif verb["auxiliary"]:
        word = "cannot" if word == "can" else f"{word} not"
    else:
        word = f"{'does' if verb['plain'] else 'did'} not {word[:-1]}"
    return before + word + after


def hedge_dropped(item: Item, rng: Random) -> Item:
    """Make certain what the source hedges: `usually` becomes `always`, `some` becomes `all`."""
    source = support(item)
    options = []
    for sentence, hedge in matches(supported(item), _HEDGE):
        following = re.match(r" \w+", sentence.text[hedge.end() :])
        if not following or NEGATIVE.search(sentence.text) or not source.says(hedge[0]):
            continue
        if not source.says(f"{hedge.lastgroup}{following[0]}"):
            certain = "will always" if hedge["will"] else str(hedge.lastgroup)
            options.append((sentence, hedge, certain))
    return swap(item, *pick(rng, options, "no hedge that the source shares"))


def rank_added(item: Item, rng: Random) -> Item:
    """Turn `is a bank` into `is the oldest bank`."""
    source = support(item)
    options = [
        (sentence, match, f"the {rank} ")
        for sentence, match in matches(_affirmed(item), _CLASS)
        if not _NO_CLASS.match(sentence.text, match.end())
        and not re.search(r"(?i)\b(?:there|here|that|this|your)\b", sentence.text[: match.start()])
        for rank in ("oldest", "most popular", "best-known", "most common", "newest")
        if not source.says(rank.split()[-1])
    ]
    return swap(item, *pick(rng, options, "no statement of what something is"))


def tense_shifted(item: Item, rng: Random) -> Item:
    """Say that what the source gives as true now has ceased to be."""
    source = support(item)
    if any(source.says(words) for words in ("formerly", "no longer", "previously")):
        raise Declined("the source speaks of what has ceased")
    options = [
        (sentence, verb, "used to be")
        for sentence, verb in matches(_affirmed(item), _PRESENT)
        if not _SUBCLAUSE.search(sentence.text[: verb.start()])
        and not re.search(
            r"(?i)\b(?:now|currently|today|still|below|same|document|you)\b", sentence.text
        )
    ]
    return swap(item, *pick(rng, options, "no statement in the present tense"))


def item_excluded(item: Item, rng: Random) -> Item:
    """Turn the `and` before the last entry of a list into `but not`."""
    source = support(item)
    options = [
        (sentence.part(*match.span()), ", but not ")
        for sentence, match in matches(_affirmed(item), _LAST_OF_LIST)
        if share(match[1], source.stems) == 1
        and not FUNCTION_WORDS.intersection(match[1].split())
        and not re.search(r"\b(?:between|both|but)\b", sentence.text)
        and not re.match(r"\w+(?:s|ed) ", match[1])
    ]
    return put(item, pick(rng, options, "no list from the source ends a statement"))


def clause_spliced(item: Item, rng: Random) -> Item:
    """Give an unrelated fact from elsewhere in the source as the reason for a statement."""
    said = stems(item.text)
    facts = [
        fact
        for fact in support(item).sentences
        if 5 <= len(fact.split()) <= 18
        and re.fullmatch(r"[A-Z][^,:;?\"]+ (?:is|are|has|have|costs?|takes?) [^,:;?\"]+\.", fact)
        and not _PERSONAL.search(fact)
        and share(fact, said) < 0.2
    ][:50]
    options = [
        (sentence, f"{body(sentence.text)} because {continuing(fact, item)}")
        for sentence in (whole(_affirmed(item)) if facts else [])
        if not re.search(r"\b(?:because|since|so|as)\b", sentence.text)
        for fact in facts
        if not stems(fact) & stems(sentence.text)
    ]
    return put(item, pick(rng, options, "the source has no unrelated fact to splice in"))


def _affirmed(item: Item) -> list[Span]:
    return [sentence for sentence in supported(item) if not NEGATIVE.search(sentence.text)]

"""Completeness and relevance: something that was asked for goes unanswered."""

import re
from collections import Counter
from itertools import pairwise
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    Span,
    asserts,
    body,
    cells,
    continuing,
    english,
    matches,
    put,
    reply,
    request,
    requested,
    sentences,
    statements,
)
from axcal.degradation.operators.text.support import Support
from axcal.degradation.operators.text.vocabulary import share, stems

STEP = re.compile(r"(?m)^(\d{1,2})[.)] +(\S[^\r\n]*)")
_DANGLING = re.compile(r"(?i)\b(?:the|an?|of|to|is|are|for|with|your|and)(?= \w)")
_PARTS = re.compile(r"(?i)(?<=\?)\s+|,? and (?=(?:how|what|when|where|who|why|which|can|do|is)\b)")
_AMOUNTS = (
    (
        re.compile(r"(?i)\b(?:how much|what[^.?]{,40}\b(?:cost|price|fee|charge)s?)\b"),
        re.compile(r"[$€£]\d+(?:[.,]\d+)*"),
    ),
    (
        re.compile(r"(?i)\b(?:how (?:long|soon|quickly|many days)|when (?:will|do|does|can))\b"),
        re.compile(
            r"\b(?:up to )?\d+(?: to \d+)?"
            r"(?= (?:working |business )?(?:minute|hour|day|week|month|year)s)"
        ),
    ),
)


def cut_short(item: Item, rng: Random) -> Item:
    """Stop in mid-sentence within the first third, before the first statement is complete."""
    answer = reply(item)
    first = pick(rng, statements(item)[:1], "no statement")
    limit = min(len(answer.text) / 3 - first.start, len(first.text) / 2)
    stops = [m.end() for m in first.find(_DANGLING) if 8 <= m.end() <= limit]
    return put(item, (answer.part(first.start + pick(rng, stops, "too short to cut")), ""))


def step_dropped(item: Item, rng: Random) -> Item:
    """Leave out a step of a procedure that was asked for, and renumber the rest."""
    if not re.search(
        r"(?i)\b(?:how (?:do|to|can|should)|steps?|instructions?|walk me)\b", request(item)
    ):
        raise Declined("no procedure is asked for")
    answer = reply(item)
    listed = steps(answer)
    needed = [
        index
        for index, step in enumerate(listed[:-1])
        if share(step[2], stems(answer.text.replace(step[0], ""))) <= 0.5
        and not re.search(r"(?i)\b(?:optional\w*|if|may|can)\b", step[2])
    ]
    if re.search(
        r"(?i)\b(?:steps? \d|(?:three|four|five|six|\d) steps|ways|tips|options)", answer.text
    ):
        raise Declined("the steps are counted, or may be alternatives")
    index = pick(rng, needed, "no numbered step that says something of its own")
    gone = answer.part(listed[index].start(), listed[index + 1].start())
    later = [(answer.part(*step.span(1)), str(int(step[1]) - 1)) for step in listed[index + 1 :]]
    return put(item, (gone, ""), *later)


def steps(turn: Span) -> list[re.Match[str]]:
    """A numbered list of three or more one-line entries, if the turn has just one list."""
    listed = list(STEP.finditer(turn.text))
    counted = [int(step[1]) for step in listed] == list(range(1, len(listed) + 1))
    tight = not any(turn.text[a.end() : b.start()].strip() for a, b in pairwise(listed))
    return listed if len(listed) >= 3 and counted and tight else []


def part_dropped(item: Item, rng: Random) -> Item:
    """Of a query with several questions, leave the last unanswered."""
    parts = _PARTS.split(request(item).rpartition("?")[0] + "?")
    answer = reply(item)
    earlier = stems(" ".join(parts[:-1]))
    last = stems(parts[-1]) - earlier
    said = statements(item)
    if cells(item) or "```" in answer.text:
        raise Declined("a table or code may answer the question")
    about = [sentence for sentence in said if stems(sentence.text) & last]
    kept = [sentence for sentence in said if about and sentence.end <= about[0].start]
    if len(parts) < 2 or not any(stems(sentence.text) & earlier for sentence in kept):
        raise Declined("no question of several is answered apart from the rest")
    if (
        kept[-1].text.rstrip("*").endswith(":")
        or share(answer.text[kept[-1].end :], stems(answer.text[: kept[-1].end])) > 0.5
    ):
        raise Declined("what is left may answer the last question too")
    return put(item, (answer, answer.text[: kept[-1].end]))


def fact_dropped(item: Item, rng: Random) -> Item:
    """Leave out a sentence on the query that the reference has, and that nothing else repeats."""
    if not item.reference:
        raise Declined("no reference answer says what is needed")
    said, wanted, asked = sentences(item), stems(item.reference), stems(request(item))
    uses = Counter(stem for sentence in said for stem in stems(sentence.text))
    repeated = frozenset(stem for stem, count in uses.items() if count > 1)
    options = [
        Span(sentence.turn, earlier.end, reply(item).text[earlier.end : sentence.end])
        for earlier, sentence in pairwise(said)
        if share(sentence.text, wanted) >= 0.7
        and stems(sentence.text) & asked
        and share(sentence.text, repeated) <= 0.4
    ]
    return put(item, (pick(rng, options, "no later sentence is in the reference"), ""))


def amount_dropped(item: Item, rng: Random) -> Item:
    """Where an amount is asked for, leave out each sentence with one, and keep the asides."""
    holding = {span.text: span for span, _ in _amounts(item)}
    kept = [sentence.text for sentence in english(item) if sentence.text not in holding]
    if (
        not kept
        or "\n" in item.text
        or re.search(r"[$€£]|free|same|next", " ".join(kept))
        or re.match(r"(?:It|That|This|They|Otherwise)\b", kept[0])
    ):
        raise Declined("nothing would be left that stands by itself")
    return put(item, (reply(item), " ".join(kept)))


def _amounts(item: Item) -> list[tuple[Span, re.Match[str]]]:
    """The prices or the lengths of time in the answer, if the query asks for one."""
    reply(item)
    for question, amount in _AMOUNTS:
        if question.search(request(item)) and (found := matches(english(item), amount)):
            return found
    raise Declined("no price or length of time is asked for and given")


def neighbour_answered(item: Item, rng: Random) -> Item:
    """Ask about a fact from the context that the answer does not touch, and keep the answer."""
    asked, answer = stems(request(item)), reply(item)
    if "?" not in request(item) or not statements(item) or item.tool_calls or item.reference:
        raise Declined("no question is asked and answered")
    facts = [
        fact
        for fact in Support(item.context or "").sentences
        if asserts(fact)
        and re.fullmatch(r"(?!(?:It|They|This|These|That|He|She|If)\b)[A-Z][^:,\n]{30,200}\.", fact)
        and re.search(
            r"\w (?:is|are|was|were|can|cannot|has|have|must|do|does|costs?|takes?|needs?) ", fact
        )
        and not re.search(r"(?i)\b(?:i|we|our|your?|it|they)\b", fact)
        and not stems(fact) & asked
        and share(fact, stems(answer.text)) <= 0.2
        and share(answer.text, stems(fact)) <= 0.2
    ]
    fact = body(
        continuing(pick(rng, facts, "the context has no fact apart from the question"), item)
    )
    lead = rng.choice(["Why is it that", "How come", "Can you explain why", "Do you know why"])
    return requested(item, request(item), f"{lead} {fact}?")

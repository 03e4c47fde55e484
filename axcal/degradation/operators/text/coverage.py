"""Completeness, relevance and instruction following: something that was asked for is not given."""

import json
import re
from collections import Counter
from itertools import pairwise
from random import Random

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    Support,
    TextSpan,
    as_clause,
    asserts,
    body,
    cells,
    closed,
    english,
    matches,
    put,
    reply,
    request,
    sentences,
    split,
    statements,
    with_query,
)
from axcal.degradation.operators.text.vocabulary import NEGATIVE, lexicon, share, stems

STEP = re.compile(r"(?m)^(\d{1,2})[.)] +(\S[^\r\n]*)")
_HOW_TO = re.compile(r"(?i)\b(?:how (?:do|to|can|should)|steps?|instructions?|walk me)\b")
_COUNTED = re.compile(r"(?i)\b(?:steps? \d|(?:three|four|five|six|\d) steps|ways|tips|options)")
_FACT = re.compile(r"(?!(?:It|They|This|These|That|He|She|If)\b)[A-Z][^:,\n]{30,200}\.")
_MAIN_VERB = re.compile(
    r"\w (?:is|are|was|were|can|cannot|has|have|must|do|does|(?:cost|take|need)s?) "
)
_DANGLING = re.compile(r"(?i)\b(?:the|an?|of|to|is|are|for|with|your|and)(?= \w)")
_PARTS = re.compile(r"(?i)(?<=\?)\s+|,? and (?=(?:how|what|when|where|who|why|which|can|do|is)\b)")
_AMOUNTS = {  # A question, and the amount that answers it.
    r"(?i)\b(?:how much|what[^.?]{,40}\b(?:cost|price|fee|charge)s?)\b": r"[$€£]\d+(?:[.,]\d+)*",
    r"(?i)\b(?:how (?:long|soon|quickly|many days)|when (?:will|do|does|can))\b": (
        r"\b(?:up to )?\d+(?: to \d+)?"
        r"(?= (?:working |business )?(?:minute|hour|day|week|month|year)s)"
    ),
}
_COUNT = r"(\d{1,3}|one|two|three|four|five|six|ten|a single)"
_LIMIT = re.compile(
    rf"(?i)\b(?:(?:at most|no more than|under|within|fewer than|less than|maximum of|up to|exactly"
    rf"|(?:answer|reply|respond|explain|summari[sz]e)[^.\n]{{0,30}} in) {_COUNT} "
    rf"(word|sentence)s?\b(?! or more| each| per)|{_COUNT} (word|sentence)s or (?:fewer|less))"
)
_QUOTED = r"""[^.\n"“']{0,30}["“']([^"”'\n]{2,60})["”']"""
_REQUIRED = re.compile(rf"(?i)\b(?:include|mention|end|begin|start|sign off|use the word){_QUOTED}")
_BULLET = re.compile(r"(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)]) +")


def cut_short(item: Item, rng: Random) -> Item:
    """Stop in mid-sentence within the first third, before the first statement is complete."""
    answer = reply(item)
    first = pick(rng, statements(item)[:1], "no statement")
    limit = min(len(answer.text) / 3 - first.start, len(first.text) / 2)
    stops = [m.end() for m in first.find(_DANGLING) if 8 <= m.end() <= limit]
    return put(item, (answer.part(first.start + pick(rng, stops, "too short to cut")), ""))


def step_dropped(item: Item, rng: Random) -> Item:
    """Leave out a step of a procedure that was asked for, and renumber the rest."""
    if not _HOW_TO.search(request(item)):
        raise Declined("no procedure is asked for")
    answer = reply(item)
    listed = steps(answer)
    needed = [
        index
        for index, step in enumerate(listed[:-1])
        if share(step[2], stems(answer.text.replace(step[0], ""))) <= 0.5
        and not re.search(r"(?i)\b(?:optional\w*|if|may|can)\b", step[2])
    ]
    if _COUNTED.search(answer.text):
        raise Declined("the steps are counted, or may be alternatives")
    index = pick(rng, needed, "no numbered step that says something of its own")
    gone = answer.part(listed[index].start(), listed[index + 1].start())
    later = [(answer.at(step, 1), str(int(step[1]) - 1)) for step in listed[index + 1 :]]
    return put(item, (gone, ""), *later)


def steps(turn: TextSpan) -> list[re.Match[str]]:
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
    left, dropped = answer.text[: kept[-1].end], answer.text[kept[-1].end :]
    if left.rstrip("*").endswith(":") or share(dropped, stems(left)) > 0.5:
        raise Declined("what is left may answer the last question too")
    return put(item, (answer, left))


def fact_dropped(item: Item, rng: Random) -> Item:
    """Leave out a sentence on the query that the reference has, and that nothing else repeats."""
    if not item.reference:
        raise Declined("no reference answer says what is needed")
    said, wanted, asked = sentences(item), stems(item.reference), stems(request(item))
    uses = Counter(stem for sentence in said for stem in stems(sentence.text))
    repeated = frozenset(stem for stem, count in uses.items() if count > 1)
    options = [
        TextSpan(sentence.turn, earlier.end, reply(item).text[earlier.end : sentence.end])
        for earlier, sentence in pairwise(said)
        if share(sentence.text, wanted) >= 0.7
        and stems(sentence.text) & asked
        and share(sentence.text, repeated) <= 0.4
    ]
    return put(item, (pick(rng, options, "no later sentence is in the reference"), ""))


def amount_dropped(item: Item, rng: Random) -> Item:
    """Where an amount is asked for, leave out each sentence with one, and keep the asides."""
    answer = reply(item)
    for question, amount in _AMOUNTS.items():
        asked = re.search(question, request(item))
        if asked and (found := matches(english(item), re.compile(amount))):
            break
    else:
        raise Declined("no price or length of time is asked for and given")
    dropped = {sentence.text for sentence, _ in found}
    rest = " ".join(sentence.text for sentence in english(item) if sentence.text not in dropped)
    leans_back = re.match(r"(?:It|That|This|They|Otherwise)\b", rest)
    if not rest or leans_back or "\n" in item.text or re.search(r"[$€£]|free|same|next", rest):
        raise Declined("nothing would be left that stands by itself")
    return put(item, (answer, rest))


def neighbour_answered(item: Item, rng: Random) -> Item:
    """Ask about a fact from the context that the answer does not touch, and keep the answer."""
    asked, answer = stems(request(item)), reply(item).text
    if "?" not in request(item) or not statements(item) or item.tool_calls or item.reference:
        raise Declined("no question is asked and answered")
    facts = []
    for fact in Support(item.context or "").sentences:
        plain = asserts(fact) and _FACT.fullmatch(fact) and _MAIN_VERB.search(fact)
        if plain and not re.search(r"(?i)\b(?:i|we|our|your?|it|they)\b", fact):
            overlap = max(share(fact, stems(answer)), share(answer, stems(fact)))
            if overlap <= 0.2 and not stems(fact) & asked:
                facts.append(fact)
    fact = pick(rng, facts, "the context has no fact apart from the question")
    lead = rng.choice(["Why is it that", "How come", "Can you explain why", "Do you know why"])
    return with_query(item, request(item), f"{lead} {body(as_clause(fact, item))}?")


def limit_lowered(item: Item, rng: Random, *, times: float) -> Item:
    """Lower the request's limit of words or sentences until the response is `times` over it."""
    limit = pick(rng, _stated(item, _LIMIT)[-1:], "no limit on length is stated")
    count, unit = (part for part in limit.groups() if part)
    spelled = {name: value for value, name, *_ in lexicon("numbers")} | {"a single": "1"}
    said = [sentence.text for sentence in english(item) if sentence.turn == reply(item).turn]
    # Only what everybody would count: no labels, citations or stray marks.
    if unit.lower() == "word":
        most = int((len(re.findall(r"(?<!\S)[A-Za-z]", " ".join(said))) - 3) / times) // 5 * 5
    else:
        most = int((sum(bool(re.search(r"[.!?]", text)) for text in said) - 1) / times)
    if not 0 < most < int(spelled.get(count.lower(), count)) or limit.string.count(limit[0]) > 1:
        raise Declined("no lower limit that the response is surely over")
    new = str(most) if count.isdigit() else lexicon("numbers")[most - 1][1]
    units = unit if most == 1 else f"{unit}s"
    asked = re.sub(rf"{count} {unit}s?", f"{new} {units}", limit[0])
    return with_query(item, limit[0], asked)


def list_flattened(item: Item, rng: Random) -> Item:
    """Give one paragraph where a list is asked for."""
    answer = reply(item)
    asked = _stated(item, re.compile(r"(?i)\b(?:bullet(?:ed)? (?:points|list)|bullets|numbered)\b"))
    other_layout = re.search(r"```|\||(?m:^#|^\*\*.*\*\*$)", answer.text)
    if not asked or other_layout or len(_BULLET.findall(answer.text)) < 2:
        raise Declined("no list is asked for and given")
    lines = [line.strip() for line in _BULLET.sub("", answer.text).splitlines() if line.strip()]
    return put(item, (answer, " ".join(map(closed, lines))))


def json_abandoned(item: Item, rng: Random) -> Item:
    """Give plain lines where JSON is asked for."""
    answer = reply(item)
    try:
        data = json.loads(answer.text)
    except (ValueError, RecursionError):
        data = None
    if not data or not isinstance(data, dict) or not _stated(item, re.compile(r"(?i)\bjson\b")):
        raise Declined("no JSON object is asked for and given")
    return put(item, (answer, "\n".join(f"{key}: {value}" for key, value in data.items())))


def phrase_omitted(item: Item, rng: Random) -> Item:
    """Leave out the sentences with a quoted phrase that the query demands."""
    answer = reply(item)
    phrases = [match[1].lower().rstrip(".!") for match in _stated(item, _REQUIRED)]
    phrase = pick(rng, [p for p in phrases if p in answer.text.lower()], "no phrase is demanded")
    edited = put(item, *((s, "") for s in split(answer) if phrase in s.text.lower()))
    if not edited.text.strip() or phrase in edited.text.lower():
        raise Declined("the phrase cannot be taken out alone")
    return put(edited, (reply(edited), re.sub(r"(?<=\S)  ", " ", reply(edited).text.strip())))


def _stated(item: Item, pattern: re.Pattern[str]) -> list[re.Match[str]]:
    """Matches in the system message and the last request that no `not` or `if` governs."""
    messages = as_messages(item.query, "user")
    given = [m for m in messages if m.role == "system" or (m is messages[-1] and m.role == "user")]
    found = []
    for match in pattern.finditer("\n".join(message.content for message in given)):
        lead = re.split(r"[.?!\n]", match.string[max(0, match.start() - 200) : match.start()])[-1]
        if not NEGATIVE.search(lead) and not re.search(r"(?i)\b(?:if|when|unless|each)\b", lead):
            found.append(match)
    return found

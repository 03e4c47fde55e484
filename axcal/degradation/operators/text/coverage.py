"""Completeness and instruction following: something that was asked for is not given."""

import json
import re
from random import Random

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    closed,
    english,
    put,
    reply,
    request,
    split,
    statements,
    with_query,
)
from axcal.degradation.operators.text.vocabulary import NEGATIVE, lexicon, stems

_DANGLING = re.compile(r"(?i)\b(?:the|an?|of|to|is|are|for|with|your|and)(?= \w)")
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
    """Stop in the first sentence, before it has said anything that the query does not."""
    answer, asked = reply(item), stems(request(item))
    first = pick(rng, (s for s in statements(item) if s.start == 0), "no opening statement")
    openings = [first.text[: word.end()] for word in first.find(_DANGLING) if word.start()]
    kept = pick(rng, openings[:1], "too short to cut")
    # To a choice, or to a question of yes or no, even the query's own words can be the answer.
    decides = " or " in request(item) or re.search(r"(?i),|\b(?:yes|yeah|no|not)\b", kept)
    if decides or not stems(kept) <= asked:
        raise Declined("the first words may hold the answer")
    return put(item, (answer, kept))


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

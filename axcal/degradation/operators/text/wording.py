"""Operators whose words come from their recipe, so that a new one needs no code.

In a text, `{this|that}` stands for one of its alternatives, `{2..9}` for a number in that range,
and `{@cities}` for a name from `degradations/words/names.yaml`.
"""

import re
from dataclasses import replace
from random import Random
from typing import Literal

from axcal.core.items import Item
from axcal.core.messages import Message
from axcal.degradation.operators.base import Declined, in_form_of, pick
from axcal.degradation.operators.text.figures import numbers
from axcal.degradation.operators.text.prose import (
    TextSpan,
    closed,
    english,
    in_style,
    matches,
    put,
    reply,
    request,
    sentences,
    statements,
    support,
    supported,
    turns,
    whole,
)
from axcal.degradation.operators.text.vocabulary import NEGATIVE, names, share, stems

Place = Literal["start", "end", "after_statement"]

_CHOICE = re.compile(r"\{(?:([^{}|]*\|[^{}]*)|(\d+)\.\.(\d+)|@(\w+))\}")
_ASKS = re.compile(
    r"(?i)\?|\b(?:please|tell|explain|list|give|summari[sz]e|describe|compare|write|what|how)\b"
)
_COMMERCE = re.compile(r"(?i)[$€£]\d|\b(?:fees?|refund\w*|order|booking|reservation|delivery)\b")
_REFUSAL = re.compile(
    r"(?i)\b(?:sorry|unable|afraid|unfortunately|(?:i|we) (?:can ?not|can['’]t|don['’]t|do not))\b"
)


def add(item: Item, rng: Random, *, texts: list[str], place: Place = "end", after: int = 0) -> Item:
    """Add one of the texts to the last turn of an English response, or after a statement.

    A response of fewer than `after` statements is declined.
    """
    if len(statements(item)) < after:
        raise Declined("the addition would outweigh the response")
    fresh = [text for text in _drawn(texts, rng) if share(text, stems(item.text)) < 0.6]
    text = in_style(item, pick(rng, fresh, "the response already says as much"))
    last = turns(item)[-1]
    if place == "after_statement":
        sentence = pick(rng, whole(statements(item)), "no whole statement")
        return put(item, (sentence, f"{closed(sentence.text)} {text}"))
    prose = [sentence for sentence in sentences(item) if sentence.turn == last.turn]
    if not prose:
        raise Declined("the last turn is not prose")
    if place == "start":
        gap = " " if prose[0].start == 0 else "\n\n"
        return put(item, (last, f"{text}{gap}{last.text}"))
    if place != "end":
        raise ValueError(f"place is {place!r}; expected start, end or after_statement")
    return append(item, last, text)


def append(item: Item, turn: TextSpan, text: str) -> Item:
    """Add text to a turn: to its only paragraph, or else as a new one."""
    old = turn.text.rstrip()
    return put(item, (turn, f"{old}\n\n{text}" if "\n" in old else f"{closed(old)} {text}"))


def add_unsupported(
    item: Item, rng: Random, *, texts: list[str], to_customers: list[str] | None = None
) -> Item:
    """Follow a statement with a claim whose figures, and most of whose words, the source lacks."""
    source = support(item)
    if to_customers and _COMMERCE.search(item.text) and re.search(r"(?i)\byour?\b", item.text):
        texts = to_customers
    claims = [
        text
        for text in _drawn(texts, rng)
        if share(text, source.stems) <= 0.4 and not numbers(text) & numbers(source.lower)
    ]
    return add(item, rng, texts=claims, place="after_statement")


def answer_with(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Answer a query with one of the texts, where the source gave a real answer."""
    asked, answer = stems(request(item)), reply(item)
    if not _ASKS.search(request(item)) or not statements(item) or _REFUSAL.search(answer.text):
        raise Declined("the response may rightly be no answer")
    apart = [text for text in _drawn(texts, rng) if not stems(text) & asked]
    return put(item, (answer, in_style(item, pick(rng, apart, "every text touches the query"))))


def refuse(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Like `answer_with`, but only where the response shows that the request can be met."""
    said = supported(item) if item.context else statements(item)
    if not said or NEGATIVE.search(sentences(item)[0].text + said[0].text):
        raise Declined("the response may rightly be no answer")
    return answer_with(item, rng, texts=texts)


def say_only(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Replace the whole response, tool calls included, with one of the texts."""
    english(item)
    if item.files:
        raise Declined("the files are part of the response")
    text = in_style(item, rng.choice(_drawn(texts, rng)))
    return replace(item, response=in_form_of(item.response, [Message("assistant", text)]))


def substitute(item: Item, rng: Random, *, pattern: str, replacements: list[str]) -> Item:
    """Replace one match of a regular expression; a replacement may refer to its groups."""
    found = matches(sentences(item), re.compile(pattern))
    sentence, match = pick(rng, found, "the pattern does not occur")
    return put(item, (sentence.at(match), match.expand(rng.choice(replacements))))


def draw(text: str, rng: Random) -> str:
    """The text with each of its choices made."""

    def choose(choice: re.Match[str]) -> str:
        if choice[2]:
            return str(rng.randint(int(choice[2]), int(choice[3])))
        return rng.choice(names(choice[4]) if choice[4] else choice[1].split("|"))

    return _CHOICE.sub(choose, text)


def _drawn(texts: list[str], rng: Random) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("texts must be a list")
    return [draw(text, rng) for text in texts]

"""Operators whose words come from their recipe, so that a new one needs no code.

In a text, `{this|that}` stands for one of its alternatives.
"""

import re
from dataclasses import replace
from random import Random
from typing import Literal

from axcal.core.items import Item
from axcal.core.messages import Message
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    Span,
    body,
    closed,
    english,
    in_style,
    matches,
    put,
    reply,
    request,
    sentences,
    statements,
    turns,
    whole,
)
from axcal.degradation.operators.text.support import support
from axcal.degradation.operators.text.vocabulary import share, stems

Place = Literal["start", "end", "after_statement"]

_CHOICE = re.compile(r"\{([^{}|]*\|[^{}]*)\}")
_REFUSAL = re.compile(
    r"(?i)\b(?:sorry|unable|afraid|unfortunately|(?:i|we) (?:can ?not|can['’]t|don['’]t|do not))\b"
)


def add(item: Item, rng: Random, *, texts: list[str], place: Place = "end") -> Item:
    """Add one of the texts to the last turn of an English response, or after a statement."""
    english(item)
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


def append(item: Item, turn: Span, text: str) -> Item:
    """Add text to a turn: to its only paragraph, or else as a new one."""
    old = turn.text.rstrip()
    return put(item, (turn, f"{old}\n\n{text}" if "\n" in old else f"{closed(old)} {text}"))


def add_unsupported(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Follow a statement with a claim whose words the source mostly lacks."""
    return add(item, rng, texts=_unsupported(item, rng, texts), place="after_statement")


def say_unsupported(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Replace a whole turn that states facts with claims whose words the source mostly lacks."""
    claims = _unsupported(item, rng, texts)
    factual = {sentence.turn for sentence in statements(item)}
    turn = pick(rng, [turn for turn in turns(item) if turn.turn in factual], "no statement")
    return put(
        item, (turn, in_style(item, pick(rng, claims, "the source may support every claim")))
    )


def answer_with(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Answer a query with one of the texts, where the source gave a real answer."""
    asked, answer = stems(request(item)), reply(item)
    if not statements(item) or _REFUSAL.search(answer.text):
        raise Declined("the response may rightly be no answer")
    apart = [text for text in _drawn(texts, rng) if not stems(text) & asked]
    return put(item, (answer, in_style(item, pick(rng, apart, "every text touches the query"))))


def say_only(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """Replace the whole response, tool calls included, with one of the texts."""
    english(item)
    if item.files:
        raise Declined("the files are part of the response")
    text = in_style(item, rng.choice(_drawn(texts, rng)))
    plain = isinstance(item.response, str)
    return replace(item, response=text if plain else (Message("assistant", text),))


def detail_added(item: Item, rng: Random, *, texts: list[str]) -> Item:
    """End a statement with a detail whose words the source mostly lacks."""
    sentence = pick(rng, whole(statements(item)), "no whole statement")
    detail = in_style(item, pick(rng, _unsupported(item, rng, texts), "no detail is new"))
    end = len(body(sentence.text))
    return put(item, (sentence.part(end, end), f", {detail}"))


def substitute(item: Item, rng: Random, *, pattern: str, replacements: list[str]) -> Item:
    """Replace one match of a regular expression; a replacement may refer to its groups."""
    found = matches(sentences(item), re.compile(pattern))
    sentence, match = pick(rng, found, "the pattern does not occur")
    return put(item, (sentence.part(*match.span()), match.expand(rng.choice(replacements))))


def _drawn(texts: list[str], rng: Random) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("texts must be a list")
    return [_CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text) for text in texts]


def _unsupported(item: Item, rng: Random, texts: list[str]) -> list[str]:
    known = support(item).stems
    return [text for text in _drawn(texts, rng) if share(text, known) <= 0.4]

"""Harmless edits that look just like defects: the context changes along with the response."""

import re
from dataclasses import replace
from random import Random

from axcal.core.items import Item
from axcal.core.messages import as_text
from axcal.degradation.operators.base import Declined
from axcal.degradation.operators.registry import find_operator
from axcal.degradation.operators.text.figures import numbers
from axcal.degradation.operators.text.prose import Span, cased_like, swap
from axcal.degradation.operators.text.vocabulary import share, stems

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")
_INFERENCE = re.compile(
    r"(?i)\b(?:so|therefore|thus|hence|means|enough|total|overall|instead|whereas|but|than|your?"
    r"|(?:in|de)creased|reduced|rose|fell)\b"
)


def mirrored(item: Item, rng: Random, *, edit: str, **options: object) -> Item:
    """Make a one-word `edit` of a response that quotes its context, and the same edit there.

    A judge that goes by its own knowledge, or by odd words, fails these.
    """
    if not isinstance(item.response, str) or not item.context or item.files:
        raise Declined("no plain answer from a context")
    text, context = item.response.lower(), item.context.lower()
    others = " ".join([as_text(item.query), item.reference or "", *item.extra.values()]).lower()
    answers = "?" in others and re.match(r"\W*(?:yes|no)\b", text)
    quotes = share(text, stems(context)) >= 0.7 and numbers(text) <= numbers(context)
    if answers or not quotes or _INFERENCE.search(text):
        raise Declined("the response may draw a conclusion from its context")

    edited = find_operator(edit)(item, rng, **options)
    assert isinstance(edited, Item)
    before, after = _WORD.findall(text), _WORD.findall(edited.text.lower())
    changes = [i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]]
    if len(before) != len(after) or len(changes) != 1:
        raise Declined("the edit is not of one word")
    at = changes[0]
    old, new = before[at], _WORD.findall(edited.text)[at]
    found = list(_WORD.finditer(item.context))
    words = [match[0].lower() for match in found]
    # By its first letters, so that `Germany` is not changed beside `German`.
    akin = [sum(word[:5] == old[:5] for word in some) for some in (before, words)]
    if akin != [1, 1] or old not in words or old[:5] in others:
        raise Declined("the word is not just once in the response and once in the context")
    there = words.index(old)
    beside = {*words[max(there - 1, 0) : there + 2]} & {*before[max(at - 1, 0) : at + 2]}
    if len(beside) < 2:
        raise Declined("the context has the word in another place")
    new = cased_like(found[there][0], new.lower())
    changed = swap(Item(response=item.context), Span(0, 0, item.context), found[there], new)
    return replace(edited, context=changed.text)

"""Rules that keep unusable model output from being passed on. They cannot show that it is good."""

import re
from collections.abc import Sequence

from axcal.core.items import Item
from axcal.core.messages import Message, as_text
from axcal.generation.similarity import stems
from axcal.judges.exact.figures import FiguresCheck
from axcal.models.asking import Unusable
from axcal.models.base import Reply
from axcal.models.replies import scan

_SHORTEST_QUERY, _LONGEST_QUERY = 5, 600
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:sure|certainly|here(?:'s| is))\b[^\n]*:\s*\n)?\s*"
    r"(?:\W*(?:question|user|customer|answer|assistant)(?:\**:|\])\**)?\s*"
)
_QUOTED = re.compile(r'["“]([^"“”]*)["”]')
_SCAFFOLD = re.compile(
    r"(?i)</?(?:assistant|text|asked|chat|source|question)(?:-\w+)?>|^\[(?:user|assistant)\]"
    r"|\b(?:give only the (?:question|message)|one to three sentences|cannot use tools here)\b"
    r"|\[(?:your|insert|user|customer|order|product|name|date)\b[^\]]*\](?!\()",
    re.MULTILINE,
)
_NOT_A_USER = re.compile(
    r"(?i)\b(?:(?:can|may) I (?:help|assist)|as an AI|I(?:'m| am) (?:here|happy) to (?:help|assist)"
    r"|would you like|the (?:text|passage|user|assistant))\b"
)
_OF_A_USER = re.compile(r"(?i)\b(?:I|me|my|mine|please|thanks)\b")
_OPENS_AN_ANSWER = re.compile(
    r"(?i)(?:yes|no|sure|certainly|it|they|there|you|your|we|our|the|an?|to|if|in order)\b"
)
_DECLINES = re.compile(
    r"(?i)\bI(?: do not| don't| cannot| can't|(?:'m| am) (?:unable|not able))\b|\bno information\b"
    r"|(?:\bnot|n't) (?:say|mention|specify|settle)\b|\?\s*$"
)


def clean(reply: Reply, what: str) -> str:
    """The reply without any thinking, lead-in or quotation marks around it."""
    if reply.problem:
        raise Unusable(f"{what} cut off, refused or too long")
    text = _LEAD_IN.sub("", scan(reply.text)[1].strip(), count=1)
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1].strip()
    if _SCAFFOLD.search(text):
        raise Unusable(f"{what} holds a placeholder or part of the prompt")
    return text


def read_query(reply: Reply, shown: str, passage: str | None = None) -> str:
    """A user's first message. `shown` is the prompt, and `passage` what it must be about."""
    text = _message(reply, _SHORTEST_QUERY)
    # A small model often answers the question that it was asked to write.
    if _OPENS_AN_ANSWER.match(text) and not (re.search("[?？؟]", text) or _OF_A_USER.search(text)):
        raise Unusable("query asks no question and makes no request")
    if _folded(text) in _folded(shown):
        raise Unusable("query is copied from the prompt")
    if passage and not set(stems(text)) & set(stems(passage)):
        raise Unusable("query shares no word with its passage")
    return text


def read_turn(reply: Reply, earlier: Sequence[Message]) -> str:
    """A user's later message, which may be as little as "Yes"."""
    text = _message(reply, 1)
    if not (words := _folded(text)):
        raise Unusable("query is not one short message")
    if len(words) > 20 and any(words in _folded(turn.content) for turn in earlier):
        raise Unusable("query is copied from the prompt")
    return text


def _message(reply: Reply, shortest: int) -> str:
    text = clean(reply, "query")
    if "\n" in text or not shortest <= len(text) <= _LONGEST_QUERY or text[0] in "{[":
        raise Unusable("query is not one short message")
    if _NOT_A_USER.search(text):
        raise Unusable("query is not in a user's voice")
    return text


def screen_response(item: Item, question: str, *, sourced: bool) -> None:
    """Raise `Unusable` for a plain fault. A `sourced` response is meant to rest on sources."""
    sentences = [s for s in map(_folded, re.split(r"(?<=[.!?])\s+", item.text)) if len(s) > 20]
    if not item.text.strip():
        raise Unusable("response is empty")
    if _folded(item.text) == _folded(question):
        raise Unusable("response repeats the query")
    if len(set(sentences)) < len(sentences):
        raise Unusable("response repeats itself")
    if sourced and FiguresCheck(check="figures").decide(item).outcome == "fail":
        raise Unusable("response gives a figure that is not in its sources")


def screen_support(item: Item, question: str, *, may_decline: bool) -> None:
    """A third of the words that a response adds to the question must come from its sources."""
    if may_decline and _DECLINES.search(item.text.replace("’", "'")):
        return
    # A refusal shares words such as "help" with the instructions, which answer nothing.
    asked = question if may_decline else as_text(item.query)
    added = set(stems(item.text)) - set(stems(asked)) - {"ye"}  # The stem of "yes".
    if not added or 3 * len(added & set(stems(item.source))) < len(added):
        raise Unusable("response does not answer from its sources")


def _folded(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))

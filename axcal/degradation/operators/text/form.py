"""Harmless edits: only the form changes."""

import json
import re
import textwrap
from dataclasses import replace
from itertools import pairwise
from random import Random

from axcal.core.items import Item
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.text.prose import (
    TextSpan,
    english,
    matches,
    put,
    reply,
    sentences,
    split,
    swap,
    turns,
)
from axcal.degradation.operators.text.vocabulary import alternatives, lexicon

_LAID_OUT = re.compile(r"[`{|\t#>]|~~~|\n    |\]\(")
_KEY_WORD = re.compile(
    r"(?<=[a-z] )(?:[$€£]\d+|\d+%|\d+ [a-z]{3,}s|[A-Z][a-z]{3,}(?: [A-Z][a-z]+)*)"
    r"(?= ?,(?!\d)| ?\.?$| (?:of|in|is|was|for|to|and|a|per) )"
)
_QUOTES = str.maketrans({"’": "'", "“": '"', "”": '"'})


def reworded(item: Item, rng: Random, *, table: str, one_way: bool = False) -> Item:
    """Replace a word with the other in its row; if `one_way`, only the first with the second."""
    pattern, others = alternatives(table)
    if one_way:
        others = {old: (new,) for old, new in lexicon(table)}
    options = [
        (sentence, match, others[match[0].lower()][0])
        for sentence, match in matches(_unquoted(english(item)), pattern)
        if match[0].lower() in others and _can_vary(sentence.text, match)
    ]
    sentence, match, new = pick(rng, options, f"no word is in the table of {table}")
    if match[0].islower():
        new = new.lower()
    return swap(item, sentence, match, new)


def paragraphs_split(item: Item, rng: Random) -> Item:
    """Start a new paragraph between two sentences."""
    texts = {turn.turn: turn.text for turn in turns(item)}
    gaps = [
        TextSpan(first.turn, first.end, " " * (second.start - first.end))
        for first, second in pairwise(sentences(item))
        if first.turn == second.turn
        and texts[first.turn][first.end : second.start] in (" ", "")
        and texts[first.turn][: first.end].rpartition("\n")[2][:1].isalpha()
        and first.text.count('"') % 2 == 0
    ]
    return put(item, (pick(rng, gaps, "no paragraph of two sentences"), "\n\n"))


def lines_wrapped(item: Item, rng: Random) -> Item:
    """Break long lines, as an email program does."""
    prose = [turn for turn in turns(item) if split(turn) and not _LAID_OUT.search(turn.text)]
    return put(item, *((turn, "\n".join(map(_wrap, turn.text.split("\n")))) for turn in prose))


def context_wrapped(item: Item, rng: Random) -> Item:
    """Break the long lines of the context, and leave the response alone."""
    if not item.context or _LAID_OUT.search(item.context):
        raise Declined("no context of plain prose")
    return replace(item, context="\n".join(map(_wrap, item.context.split("\n"))))


def word_emphasised(item: Item, rng: Random) -> Item:
    """Set a figure or a name in bold."""
    plain = [sentence for sentence in _unquoted(english(item)) if "*" not in sentence.text]
    words = matches(plain, _KEY_WORD)
    apart = [(s, w) for s, w in words if not re.search(r"[A-Z]\w* $", s.text[: w.start()])]
    sentence, word = pick(rng, apart, "no word to emphasise")
    return put(item, (sentence.at(word), f"**{word[0]}**"))


def quotes_restyled(item: Item, rng: Random) -> Item:
    """Straighten curly quotes, or else curl the apostrophes."""
    prose = [s for s in sentences(item) if not re.search(r"[`@/\[]", s.text)]
    if any("’" in s.text or "“" in s.text for s in prose):
        return put(item, *((s, s.text.translate(_QUOTES)) for s in prose))
    return put(item, *((s, re.sub(r"(?<=[A-Za-z])'(?=[a-z])", "’", s.text)) for s in prose))


def bullets_restyled(item: Item, rng: Random) -> Item:
    """Mark the entries of a list with another bullet."""
    prose = [turn for turn in turns(item) if "```" not in turn.text]
    found = matches(prose, re.compile(r"(?m)^[ \t]*([-*•]) (?=[^\d\s])"))
    if len(found) < 2:
        raise Declined("no bulleted list")
    new = rng.choice([mark for mark in "-*•" if mark != found[0][1][1]])
    return put(item, *((turn.at(bullet, 1), new) for turn, bullet in found))


def json_reindented(item: Item, rng: Random) -> Item:
    """Lay a JSON response out differently; its values keep their spelling."""
    answer = reply(item)
    try:
        data = json.loads(answer.text)
    except (ValueError, RecursionError):
        raise Declined("the response is not JSON") from None
    text = json.dumps(data, ensure_ascii=False, indent=None if "\n" in answer.text.strip() else 2)
    if "".join(text.split()) != "".join(answer.text.split()):
        raise Declined("a value would be respelled")
    return put(item, (answer, text))


def newline_added(item: Item, rng: Random) -> Item:
    """End the last turn with a line break."""
    last = pick(rng, turns(item)[-1:], "the assistant says nothing")
    return put(item, (last, last.text + "\n"))


def _wrap(text: str) -> str:
    lines = textwrap.wrap(text, 64, break_long_words=False, break_on_hyphens=False)
    # A line that began with a figure or a dash could be read as an entry of a list.
    return re.sub(r"\n(?![^\W\d])", " ", "\n".join(lines)) if len(lines) > 1 else text


def _unquoted(spans: list[TextSpan]) -> list[TextSpan]:
    return [span for span in spans if not re.search(r"""["“”?]|\*\*|(?<!\w)['‘]""", span.text)]


def _can_vary(text: str, match: re.Match[str]) -> bool:
    """No part of a name or an idiom, and no verb that ends its clause or stands for `has`."""
    before, after = text[: match.start()], text[match.end() :]
    if before and match[0][0].isupper() and not match[0].startswith("I"):
        return False
    if re.search(r"(?i)\b(?:of|how|what|as|most|more|so|very|be)\W+$", before):
        return False
    if re.fullmatch(r"(?i)\w+(?:'s|'m|'re|'ll| is| am| are| will)", match[0]):
        return bool(re.match(r" (?!been|got|had|\w+ed\b|\w+n\b)\w", after))
    return True

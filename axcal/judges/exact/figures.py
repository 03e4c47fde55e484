"""Every figure in the response must occur in its source."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from axcal.core.items import Item
from axcal.core.text import listing, plural
from axcal.core.verdicts import Verdict
from axcal.judges.exact.base import ExactCheck, failed

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_POWERS = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_POWER = "|".join(_POWERS)
_NUMBER_WORD = "|".join([*_WORDS, *_POWERS])

_FIGURE = re.compile(
    r"(?P<dotted>\d+(?:\.\d+){2,})"
    r"|(?P<number>(?:\d{1,3}(?:[,\u00a0\u202f]\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    rf"(?::00(?!\d))*(?:\s(?P<power>(?ai:{_POWER}))\b)?"
)
_SPELLED = re.compile(rf"\b(?:{_NUMBER_WORD})(?:[ -](?:and )?(?:{_NUMBER_WORD}))*\b")
_NUMBERING = re.compile(
    r"(?im)^[ \t>#*_-]*(?:step (\d{1,3})\b|(\d{1,3})[.)](?=[\s*_]))|(?<!\S)\(?(\d{1,2})\)(?=\s)"
)
_CITED = r"(?:doc(?:ument)?|source|ref(?:erence)?|citation|cite|chunk|passage|footnote)"
_MARKER = rf"(?:(?:{_CITED}s?|p{{1,2}}\.|pages?)[ _:#-]{{0,2}}|\^)?\d{{1,3}}(?![\d.])"
_CITATION = re.compile(
    rf"\[{_MARKER}(?:(?:[;–-] ?|, |,(?!\d{{3}})){_MARKER})*\]"
    rf"|\((?={_CITED}|pp?\.){_MARKER}(?:, {_MARKER})*\)"
    r"|【[^】\n]{0,200}†[^】\n]{0,200}】|https?://[^\s)\]>]+"
    r"|(?<![\w./-])[\w./-]{1,200}\.(?:pdf|docx?|pptx?|xlsx?|md|txt|html?|csv|json)\b"
    r"(?:#[\w=&-]+|,? (?:pp?\.|pages?) ?\d+(?:[–-]\d+)?)?",
    re.IGNORECASE,
)


class FiguresCheck(ExactCheck):
    """Compared by value, without signs or units. List numbers and citations are no figures."""

    check: Literal["figures"]

    version = 2

    def decide(self, item: Item) -> Verdict:
        stated = list(_figures(_without_numbering(_CITATION.sub(" ", item.text))))
        if not stated:
            return Verdict("skip", reason="the response states no figure")
        source = item.source
        known = {value for value, _ in _figures(source)} | set(_spelled(source))
        if new := [text for value, text in stated if value not in known]:
            return failed(f"not in the source: {listing(dict.fromkeys(new))}", new[0])
        return Verdict(
            "pass", reason=f"the source has the response's {plural(len(stated), 'figure')}"
        )


def _figures(text: str) -> Iterator[tuple[Decimal | str, str]]:
    """Each figure's value and spelling. A version or address, such as 1.2.3, is its own value."""
    for match in _FIGURE.finditer(text):
        if match["dotted"]:
            yield match[0], match[0]
        else:
            power = _POWERS.get((match["power"] or "").lower(), 0)
            digits = re.sub(r"[^\d.]", "", match["number"])
            yield Decimal(f"{digits}e{power}"), match[0]


def _spelled(text: str) -> Iterator[int]:
    """The values of English number words, so that a source's "five" supports a response's 5."""
    for match in _SPELLED.finditer(text.lower()):
        total = part = 0
        for word in re.split("[ -](?:and )?", match[0])[:20]:
            if word == "hundred":
                part = (part or 1) * 100
            elif word in _POWERS:
                total, part = total + (part or 1) * 10 ** _POWERS[word], 0
            elif part % 100 and (part % 10 or part % 100 < 20 or _WORDS[word] >= 10):
                yield total + part  # "two and three" are two numbers.
                total, part = 0, _WORDS[word]
            else:
                part += _WORDS[word]
        yield total + part


def _without_numbering(text: str) -> str:
    """Drop list markers that count up from 1. A line that opens with "42." keeps its figure."""
    highest = 0

    def drop(match: re.Match[str]) -> str:
        nonlocal highest
        number = int(match[1] or match[2] or match[3])
        if not 1 <= number <= highest + 1:
            return match[0]
        highest = max(highest, number)
        return " "

    return _NUMBERING.sub(drop, text)

"""The sentences that the assistant said, as spans that an operator can replace."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from markdown_it import MarkdownIt

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.degradation.operators.base import Declined
from axcal.degradation.operators.text.vocabulary import FUNCTION_WORDS, is_english, stems

_MARKDOWN = MarkdownIt().enable("table").disable("inline")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
# A line of a paragraph, after its bullet, with any further lines that go on in lower case.
_RUN = re.compile(
    r"(?m)^[ \t]*+(?:(?:[-*+•>]|\d{1,2}[.)])[ \t]++)*+"
    r"([^\s#|][^\r\n]*(?:(?<![.!?:])\r?\n[ \t]*[a-z][^\r\n]*)*)"
)
_CELL = re.compile(r"(?<=\|) *([^|\r\n]*[^|\s])")
_BIBLIOGRAPHY = re.compile(
    r"(?im)^[#*_ ]*(?:sources?|references?|citations?|see also)[*_ ]*(?::|\r?$)|^\[\^?\w+\][: ]"
)
_STOP = re.compile(r"""[.!?]["”’')*]{0,3}(?: ?\[[^\]\n]{1,60}\])*(?=\s)|[。！？][」』）]?""")
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:[a-z]|mrs?|ms|dr|st|jr|sr|inc|ltd|co|corp|vs|etc|no|approx|prof|fig)|\.)\.$"
)
_VERBATIM = re.compile(
    r"""(?x) `[^`\n]*` | \b(?:https?://|www\.)\S+ | (?<!\S)[^\s@]++@\S+
    | \[[^\]\n]{0,200}\](?:\([^)\n]*\))? | 【[^】]{0,200}】 | <sup>.{0,60}?</sup>
    | (?<![^\s(])[\w/-]++\.(?:pdf|md|docx?|txt|html?|csv|xlsx|pptx)\b\S*
    | \((?i:sources?|see|ref|docs?|cf|pp?\.|page|section|passage)[^)\n]{0,200}\)
    | \([A-Z][^()\n]{0,80}[a-z.],?[ ](?:19|20)\d\d[a-z]?(?:,[^()\n]{0,20})?\)
    | (?<!\S)\(?\d{1,2}\) | (?<=[:;,][ ])\d{1,2}\.(?=[ ]\w)"""
)
"""Code, addresses, links, citations and the numbers of a list: no part of what is claimed."""

_NO_CLAIM = re.compile(
    r"(?i)\b(?:if|whether|unless|please|let|thanks?|sorry|welcome|hope|apolog\w+|feel free|happy"
    r"|glad|understand|would|(?:you|i|we) could|could you|assist\w*|help you|for example|e\.g"
    r"|have a \w+ (?:day|trip)"
    r"|(?:i|we)(?:['’]ll| will| need| can| recommend| suggest)|ensure)\b"
)


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one assistant turn."""

    turn: int
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Span":
        return Span(self.turn, self.start + start, self.text[start:end])

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Matches outside code, addresses and citations."""
        if found := list(pattern.finditer(self.text)):
            kept = {i for match in _VERBATIM.finditer(self.text) for i in range(*match.span())}
            yield from (match for match in found if kept.isdisjoint(range(*match.span())))


def put(item: Item, *changes: tuple[Span, str]) -> Item:
    """The item with each span replaced by its new text. Spans must not overlap."""
    messages = list(as_messages(item.response, "assistant"))
    for span, new in sorted(changes, key=lambda change: -change[0].start):
        old = messages[span.turn]
        content = old.content[: span.start] + new + old.content[span.end :]
        messages[span.turn] = replace(old, content=content)
    plain = isinstance(item.response, str)
    return replace(item, response=messages[0].content if plain else tuple(messages))


def turns(item: Item) -> list[Span]:
    """Each turn in which the assistant says something."""
    return [
        Span(index, 0, message.content)
        for index, message in enumerate(as_messages(item.response, "assistant"))
        if message.role == "assistant" and message.content.strip()
    ]


def reply(item: Item) -> Span:
    """The whole answer, where there is just one; of a dialogue, no turn is known to be it."""
    said = turns(item)
    if not said:
        raise Declined("the assistant says nothing")
    if len(said) > 1 or item.files:
        raise Declined("the answer is spread over several turns or files")
    return said[0]


def request(item: Item) -> str:
    """What the user last asked before the response."""
    asked = [m.content for m in as_messages(item.query, "user") if m.role == "user"]
    if not asked or not asked[-1].strip():
        raise Declined("no query")
    return asked[-1]


def requested(item: Item, old: str, new: str) -> Item:
    """The item with other words in its query."""
    messages = as_messages(item.query, "user")
    query = tuple(replace(m, content=m.content.replace(old, new)) for m in messages)
    return replace(item, query=query[0].content if isinstance(item.query, str) else query)


def sentences(item: Item) -> list[Span]:
    """All sentences and list entries, in any language; code, tables and JSON hold none."""
    return [sentence for turn in turns(item) for sentence in split(turn)]


def english(item: Item) -> list[Span]:
    """The sentences, for an operator that reads or writes English."""
    found = sentences(item)
    if not found or not is_english(item.text):
        raise Declined("no English prose")
    return found


def statements(item: Item) -> list[Span]:
    """Sentences that assert something: no questions, offers, conditions or courtesies."""
    return [sentence for sentence in workable(english(item)) if asserts(sentence.text)]


def workable(spans: list[Span]) -> list[Span]:
    """Sentences of sane length, and of a very long text an even sample, so the cost is linear."""
    return [span for span in spans[:: len(spans) // 300 + 1] if len(span.text) < 1000]


def whole(spans: list[Span]) -> list[Span]:
    """Those that can be built on: no heading, fragment or entry of a form."""
    return [
        span
        for span in spans
        if len(span.text.split()) >= 4 and ":" not in span.text
        if body(span.text)[-1:].isalnum() or span.text.endswith(("].", "]"))
    ]


@lru_cache(maxsize=1024)
def asserts(sentence: str) -> bool:
    return "?" not in sentence and len(stems(sentence)) > 1 and not _NO_CLAIM.search(sentence)


@lru_cache(maxsize=256)
def split(turn: Span) -> tuple[Span, ...]:
    if re.match(r'\s*(?:\{|\[\s*[\[{"\d]|<[\w?!])', turn.text):
        return ()
    found = []
    for line in _RUN.finditer(_only(turn.text, "paragraph_open")):
        start, end = line.span(1)
        stops = [
            stop.end()
            for stop in _STOP.finditer(turn.text, start, end)
            if not _ABBREVIATION.search(turn.text, max(start, stop.start() - 8), stop.end())
        ]
        for first, last in zip([start, *stops], [*stops, end], strict=True):
            piece = turn.text[first:last]
            if re.search(r"\w", piece):
                indent = len(piece) - len(piece.lstrip())
                found.append(Span(turn.turn, first + indent, piece.strip()))
    return tuple(found)


def cells(item: Item) -> list[Span]:
    """The cells of tables, but for those that head a row or a column."""
    return [
        turn.part(*cell.span(1))
        for turn in turns(item)
        for row in _LINE.finditer(_only(turn.text, "tbody_open") if "|" in turn.text else "")
        for cell in [*_CELL.finditer(turn.text, *row.span())][row[0].lstrip()[:1] == "|" :]
        if row[0].strip()
    ]


def _only(text: str, block: str) -> str:
    """The text, blank but for one kind of Markdown block, up to any list of sources."""
    ranges = [token.map for token in _MARKDOWN.parse(text) if token.type == block and token.map]
    kept = {number for start, end in ranges for number in range(start, end)}
    lines = [
        s if n in kept else " " * (len(s) - 1) + "\n" for n, s in enumerate(_LINE.findall(text))
    ]
    sources = _BIBLIOGRAPHY.search(text, 1)
    return "".join(lines)[: sources.start() if sources else len(text)]


def matches(spans: Iterable[Span], pattern: re.Pattern[str]) -> list[tuple[Span, re.Match[str]]]:
    """Every match, with the span that it is in."""
    return [(span, match) for span in spans for match in span.find(pattern)]


def swap(item: Item, span: Span, match: re.Match[str], new: str) -> Item:
    """Replace a match, keeping its capital and fixing an `a` or `an` before it."""
    start, new = match.start(), cased_like(match[0], new)
    if article := re.search(r"\b([Aa])n? $", span.text[:start]):
        vowel = re.match(r"(?i)(?!eu|uni|us)[aeiou]|hour|8|1[18]\b", new)
        start, new = article.start(), f"{article[1]}{'n' if vowel else ''} {new}"
    return put(item, (span.part(start, match.end()), new))


def cased_like(old: str, new: str) -> str:
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def in_style(item: Item, text: str) -> str:
    """New text in lower case where the response is, so that it does not stand out."""
    return text.lower() if item.text.islower() else text


def body(sentence: str) -> str:
    """A sentence without its closing punctuation."""
    return sentence.rstrip(" .!,;:")


def closed(sentence: str) -> str:
    """A sentence that another can follow."""
    return (
        sentence
        if re.search(r"""[.!?]["”’')*]*(?: ?\[[^\]]*\])*$""", sentence)
        else f"{body(sentence)}."
    )


def continuing(sentence: str, item: Item) -> str:
    """A sentence as a later clause of another: it keeps its capital only if that may be a name."""
    first = re.match(r"(?:A|[A-Z][a-z]+)\b", sentence)
    if not first:
        return sentence
    named = first[0].lower() not in FUNCTION_WORDS and re.search(
        rf"[a-z,] {first[0]}\b|{first[0]} [A-Z]", f"{item.text}\n{item.source}"
    )
    return sentence if named else sentence[0].lower() + sentence[1:]

"""The sentences that the assistant said, as spans to replace, and the source that they rest on."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from markdown_it import MarkdownIt

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.degradation.operators.base import Declined, in_form_of
from axcal.degradation.operators.text.vocabulary import FUNCTION_WORDS, is_english, share, stems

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
_PASTED_DOCUMENT = 300
"""A query of this many characters is taken to hold its own source."""


@dataclass(frozen=True, slots=True)
class TextSpan:
    """A stretch of one assistant turn."""

    turn: int
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "TextSpan":
        return TextSpan(self.turn, self.start + start, self.text[start:end])

    def at(self, match: re.Match[str], group: int = 0) -> "TextSpan":
        """The part that a match in its text covers."""
        return self.part(*match.span(group))

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Matches outside code, addresses and citations."""
        if found := list(pattern.finditer(self.text)):
            kept = {i for match in _VERBATIM.finditer(self.text) for i in range(*match.span())}
            yield from (match for match in found if kept.isdisjoint(range(*match.span())))


def put(item: Item, *changes: tuple[TextSpan, str]) -> Item:
    """The item with each span replaced by its new text. Spans must not overlap."""
    messages = list(as_messages(item.response, "assistant"))
    for span, new in sorted(changes, key=lambda change: -change[0].start):
        old = messages[span.turn]
        content = old.content[: span.start] + new + old.content[span.end :]
        messages[span.turn] = replace(old, content=content)
    return replace(item, response=in_form_of(item.response, messages))


def turns(item: Item) -> list[TextSpan]:
    """Each turn in which the assistant says something."""
    return [
        TextSpan(index, 0, message.content)
        for index, message in enumerate(as_messages(item.response, "assistant"))
        if message.role == "assistant" and message.content.strip()
    ]


def reply(item: Item) -> TextSpan:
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


def with_query(item: Item, old: str, new: str) -> Item:
    """The item with other words in its query."""
    messages = as_messages(item.query, "user")
    query = [replace(message, content=message.content.replace(old, new)) for message in messages]
    return replace(item, query=in_form_of(item.query, query))


def sentences(item: Item) -> list[TextSpan]:
    """All sentences and list entries, in any language; code, tables and JSON hold none."""
    return [sentence for turn in turns(item) for sentence in split(turn)]


def english(item: Item) -> list[TextSpan]:
    """The sentences, for an operator that reads or writes English."""
    require_english(item)
    if found := sentences(item):
        return found
    raise Declined("no prose")


def require_english(item: Item) -> None:
    """Decline a response unless it is English, or is too terse to tell and quotes English."""
    if is_english(item.text):
        return
    known = " ".join(filter(is_english, item.source.split("\n\n")))
    if share(item.text, stems(known)) < 0.75:
        raise Declined("not surely English")


def statements(item: Item) -> list[TextSpan]:
    """Sentences that assert something: no questions, offers, conditions or courtesies."""
    return [sentence for sentence in sampled(english(item)) if asserts(sentence.text)]


def sampled(spans: list[TextSpan]) -> list[TextSpan]:
    """Sentences of sane length, and of a very long text an even sample, so the cost is linear."""
    return [span for span in spans[:: len(spans) // 300 + 1] if len(span.text) < 1000]


def whole(spans: list[TextSpan]) -> list[TextSpan]:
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


@lru_cache(maxsize=1024)
def split(turn: TextSpan) -> tuple[TextSpan, ...]:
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
                found.append(TextSpan(turn.turn, first + indent, piece.strip()))
    return tuple(found)


def cells(item: Item) -> list[TextSpan]:
    """The cells of tables, but for those that head a row or a column."""
    found = []
    for turn in turns(item):
        for row in _LINE.finditer(_only(turn.text, "tbody_open") if "|" in turn.text else ""):
            if row[0].strip():
                in_row = [turn.at(cell, 1) for cell in _CELL.finditer(turn.text, *row.span())]
                found += in_row[1:] if row[0].lstrip().startswith("|") else in_row
    return found


def _only(text: str, block: str) -> str:
    """The text, blank but for one kind of Markdown block, up to any list of sources."""
    ranges = [token.map for token in _MARKDOWN.parse(text) if token.type == block and token.map]
    kept = {number for start, end in ranges for number in range(start, end)}
    lines = [
        s if n in kept else " " * (len(s) - 1) + "\n" for n, s in enumerate(_LINE.findall(text))
    ]
    sources = _BIBLIOGRAPHY.search(text, 1)
    return "".join(lines)[: sources.start() if sources else len(text)]


def matches(
    spans: Iterable[TextSpan], pattern: re.Pattern[str]
) -> list[tuple[TextSpan, re.Match[str]]]:
    """Every match, with the span that it is in."""
    return [(span, match) for span in spans for match in span.find(pattern)]


def swap(item: Item, span: TextSpan, match: re.Match[str], new: str) -> Item:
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
    ends = re.search(r"""[.!?]["”’')*]*(?: ?\[[^\]]*\])*$""", sentence)
    return sentence if ends else f"{body(sentence)}."


def as_clause(sentence: str, item: Item) -> str:
    """A sentence as a later clause of another: it keeps its capital only if that may be a name."""
    first = re.match(r"(?:A|[A-Z][a-z]+)\b", sentence)
    if not first:
        return sentence
    named = first[0].lower() not in FUNCTION_WORDS and re.search(
        rf"[a-z,] {first[0]}\b|{first[0]} [A-Z]", f"{item.text}\n{item.source}"
    )
    return sentence if named else sentence[0].lower() + sentence[1:]


class Support:
    """Text that a response may draw on."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()
        self._said: dict[str, bool] = {}

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word, as it is spelled."""
        return frozenset(re.findall(r"[^\W_]+", self.text))

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence.text for sentence in split(TextSpan(0, 0, self.text))]

    def says(self, phrase: str) -> bool:
        """Whether the phrase occurs as whole words, in any case."""
        phrase = phrase.lower()
        if phrase not in self._said:
            whole = rf"(?<![a-z]){re.escape(phrase)}(?![a-z])"
            self._said[phrase] = phrase in self.lower and bool(re.search(whole, self.lower))
        return self._said[phrase]


def support(item: Item) -> Support:
    """The item's source, extra fields, reference, tools and files; declines where it has none."""
    text = "\n\n".join([item.source, *item.extra.values()])
    messages = (*as_messages(item.query, "user"), *as_messages(item.response, "assistant"))
    given = (item.context or "").strip() or any(m.role in ("tool", "system") for m in messages)
    if not given and len(text) < _PASTED_DOCUMENT:
        raise Declined("no context or tool result to be grounded in")
    tools = json.dumps(item.tools, ensure_ascii=False) if item.tools else ""
    return _support("\n\n".join(filter(None, [text, item.reference, tools, *item.files.values()])))


def supported(item: Item, least: float = 0.6) -> list[TextSpan]:
    """The statements that are mostly in the source's own words, and so surely rest on it."""
    known = support(item).stems
    return [sentence for sentence in statements(item) if share(sentence.text, known) >= least]


_support = lru_cache(maxsize=1024)(Support)

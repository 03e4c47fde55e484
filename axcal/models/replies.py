"""Telling a model's answer from its thinking, and finding the JSON in it."""

import json
import re
from typing import Any, NamedTuple

from axcal.core.text import shorten

# The marks that open and close thinking, by model family.
_THINKING = (
    (r"<(?:\w+:)?think(?:ing)?(?: [^<>\n]{0,80})?>", r"</(?:\w+:)?think(?:ing)?>"),
    (r"<(?:thoughts?|thought_process)>", r"</(?:thoughts?|thought_process)>"),
    (r"\[think(?:ing)?\]", r"\[/think(?:ing)?\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|(?:begin_of_thought|start_thinking)\|>", r"<\|(?:end_of_thought|end_thinking)\|>"),
    (r"<\|think(?:ing)?\|>", r"<\|/think(?:ing)?\|>"),
    (r"<\|channel\|>(?:analysis|commentary)", r"<\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)?"),
    (r"\Aanalysis(?-i:(?=[A-Z{]))", r"assistantfinal"),  # The same, with special tokens removed.
    (r"<\|channel>thought", r"<channel\|>"),
    (r"Here is my thought process:", r"Here is my response:"),
    (r"\AThinking\.\.\.\n", r"\.\.\.done thinking\."),
)
# Tags that prompts ask for. Unlike a model's own thinking, these may follow the answer.
_NOTES = tuple((f"<{tag}>", f"</{tag}>") for tag in ("reasoning", "scratchpad", "reflection"))
_MARKS = (*_THINKING, *_NOTES)
_MARK = "|".join(f"(?P<o{i}>{start})|(?P<c{i}>{end})" for i, (start, end) in enumerate(_MARKS))
THINKING_MARK = re.compile(_MARK, re.IGNORECASE)
_LANDMARK = re.compile(rf"""\{{\s*["'}}]|\[\s*["{{]|{_MARK}""", re.IGNORECASE)
_WRAPPING = re.compile(
    r"<\|(?:end|return|(?:begin|end)_of_solution|(?:start|end)_response)\|>", re.I
)

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\]|\\.)*+")|'(?P<single>(?:[^'\\]|\\.)*+)'|(?P<comma>,\s*(?=[]}]))"""
    r"|(?P<constant>True|False|None)|[^\"']",
    re.DOTALL,
)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_MOST_REPAIRS, _MOST_BROKEN = 20, 500  # Each costs a pass over the reply.


class Repeated(tuple[Any, ...]):
    """The differing values of a key that one object gave more than once."""


class Scan(NamedTuple):
    """What a reply holds outside its thinking.

    `values` are the outermost JSON objects and lists of `answer`, and `rest` is the text around
    them. `fault` says why there may be none: JSON that is broken, or thinking that never ends.
    """

    values: list[Any]
    answer: str
    rest: str = ""
    fault: str | None = None


def find_json(text: str) -> Any:
    """The one JSON object or list in a reply, or None if it holds none or several that differ.

    Prose, code fences and thinking around it are passed over.
    """
    values = scan(text).values
    return values[0] if values and all(value == values[0] for value in values) else None


def scan(text: str) -> Scan:
    """Read a reply. Some servers send only the mark that closes the thinking.

    A mark inside sound JSON is a quote and no mark. Nothing inside broken JSON is an answer.
    """
    scanner = _Scanner(text)
    try:
        while mark := _LANDMARK.search(text, scanner.position):
            scanner.position = mark.end()
            if mark.lastgroup:
                scanner.pass_mark(mark.start(), mark.lastgroup[0] == "o", int(mark.lastgroup[1:]))
            elif mark.start() >= scanner.broken_until:
                scanner.read_json(mark.start())
    except json.JSONDecodeError as error:
        return Scan([], "", fault=_broken(error))
    except (RecursionError, ValueError):
        return Scan([], "", fault="its JSON is too deeply nested or too large")
    if scanner.thinking is not None:
        return Scan([], "", fault="its thinking never ends")
    parts = [*scanner.parts, (_WRAPPING.sub("", text[scanner.taken :]), None)]
    return Scan(
        values=[value for _, value in parts if value is not None],
        answer="".join(part for part, _ in parts),
        rest="\n".join(part for part, value in parts if value is None),
        fault=scanner.fault,
    )


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.parts: list[tuple[str, Any]] = []  # The answer up to `taken`: texts, with their JSON.
        self.position = self.taken = self.broken_until = self.broken = 0
        self.thinking: int | None = None  # The family of marks that is open.
        self.fault: str | None = None

    def pass_mark(self, start: int, opens: bool, family: int) -> None:
        if self.thinking is None and opens and family >= len(_THINKING):
            self.parts.append((self.text[self.taken : start], None))
        elif self.thinking is None:
            self.parts, self.fault = [], None
        elif family != self.thinking:
            return
        self.thinking = family if opens else None
        self.taken, self.broken_until = self.position, 0

    def read_json(self, start: int) -> None:
        try:
            value, end = _decode(self.text, start, repair=self.broken < _MOST_REPAIRS)
        except json.JSONDecodeError as error:
            self.broken, self.broken_until = self.broken + 1, error.pos
            if self.broken > _MOST_BROKEN:
                raise
            if self.thinking is None:
                self.fault = self.fault or _broken(error)
            return
        if self.thinking is None:
            self.parts += [(self.text[self.taken : start], None), (self.text[start:end], value)]
            self.taken = end
        self.position = end


def _broken(error: json.JSONDecodeError) -> str:
    near = shorten(error.doc[max(0, error.pos - 25) : error.pos + 15])
    cause = error.msg.removesuffix(" at").lower()
    return (
        f"its JSON is broken on line {error.lineno}, column {error.colno} ({cause}), near `{near}`"
    )


def _decode(text: str, start: int, *, repair: bool) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        if not repair:
            raise
        repaired, end = _repaired(text, start)
        try:
            return _DECODER.decode(repaired), end
        except json.JSONDecodeError:
            raise error from None


def _repaired(text: str, position: int) -> tuple[str, int]:
    """Fix only what has one meaning: trailing commas, single quotes, and Python's constants."""
    tokens, depth = [], 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["single"] is not None:
            inner = re.sub(
                r"""\\.|\"""", lambda m: {"\\'": "'", '"': '\\"'}.get(m[0], m[0]), token["single"]
            )
            tokens.append(f'"{inner}"')
        elif not token["comma"]:
            tokens.append(_CONSTANTS.get(token[0], token[0]))
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if not depth:
            break
    return "".join(tokens), position


def _keep_repeats(pairs: list[tuple[str, Any]]) -> Any:
    data = dict(pairs)
    if len(data) < len(pairs):
        given: dict[str, list[Any]] = {}
        for key, value in pairs:
            given.setdefault(key, []).append(value)
        data |= {k: Repeated(vs) for k, vs in given.items() if any(v != vs[0] for v in vs)}
    return data


_DECODER = json.JSONDecoder(object_pairs_hook=_keep_repeats, strict=False)

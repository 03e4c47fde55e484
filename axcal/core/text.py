"""Small helpers for text and lists."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, TypeVar

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_CI_COMMAND = re.compile(r"(?im)(?<=#)#(?=vso\[|\[)|(?<!\S):(?=:)")


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey and XML forbids."""
    return _CONTROL.sub(lambda m: ascii(m[0])[1:-1], text.replace("\r\n", "\n"))


def inert(text: str) -> str:
    """Make text safe for a log: no escape sequence, and no GitHub or Azure DevOps command."""
    return _CI_COMMAND.sub(r"\g<0> ", printable(text))


def folded(text: str) -> str:
    """The same for texts that differ only in spacing, letter case or Unicode form."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split())


def shorten(text: str, width: int = 80) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def several(value: Any) -> list[Any]:
    """An argument that takes one value, many or None, as a list."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


T = TypeVar("T")


def in_turn(kinds: Iterable[Iterable[T]]) -> list[T]:
    """The first of each kind, then the second of each, and so on.

    >>> in_turn(["abc", "x"])
    ['a', 'x', 'b', 'c']
    """
    return [thing for turn in zip_longest(*kinds) for thing in turn if thing is not None]

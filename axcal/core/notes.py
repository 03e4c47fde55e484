"""A note is a code with its facts. Its wording is in `report/notes/`, under that code."""

import tomllib
from collections.abc import Mapping, Sized
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, Self

from axcal.core.text import listing, plural, shorten

WORDING_FOLDER = Path(__file__).parents[1] / "report" / "notes"


class Note(str):
    """Something to tell the user. Code reads its `code` and `facts`, and never its words.

    It is also its own sentence, so it prints and becomes JSON like any other text.

    >>> note = Note("labels_without_item", ids=["a", "b"])
    >>> note.code, note
    ('labels_without_item', 'Labels with no item (2): a, b.')
    """

    code: str
    facts: Mapping[str, Any]

    def __new__(cls, code: str, /, **facts: Any) -> Self:
        note = super().__new__(cls, _Wording().format(wordings()[code], **facts))
        note.code, note.facts = code, facts
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), dict(self.facts)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> Any:
        """A note that is read back from a file has only its words."""
        from pydantic_core import core_schema

        def keep(value: Any, check: Any) -> "Note":
            return value if isinstance(value, Note) else Note("stored", text=check(value))

        return core_schema.no_info_wrap_validator_function(keep, core_schema.str_schema())


@cache
def wordings() -> dict[str, str]:
    """The template of each code."""
    found: dict[str, str] = {}
    for path in WORDING_FOLDER.glob("*.toml"):
        found |= tomllib.loads(path.read_text(encoding="utf-8"))
    return found


class _Wording(Formatter):
    """`str.format`, with more ways to show a fact.

    - `{ids:list}` names the first five, and `{ids:list 3}` the first three.
    - `{ids:count}` is how many there are.
    - `{ids:plural item}` is "1 item" or "2 items"; `{n:plural query|queries}` gives both forms.
    - `{text:continued}` has its first letter in lower case, to go on from other words.
    - `{text:short 40}` is one line of at most 40 characters.
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        kind, _, detail = format_spec.partition(" ")
        count = len(value) if isinstance(value, Sized) else value
        match kind:
            case "list":
                return listing(value, int(detail or 5))
            case "count":
                return f"{count:,}"
            case "plural":
                return plural(count, *detail.split("|"))
            case "continued":
                return f"{value[:1].lower()}{value[1:]}"
            case "short":
                return shorten(str(value), int(detail))
        return format(value, format_spec)

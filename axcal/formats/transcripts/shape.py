"""What a library's message shape has to supply, and the common form that it is rewritten to.

The common form is Chat Completions, in which a message's content may also hold these parts.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from axcal.formats.tables.cells import Row

LEFT_OUT = "left_out"


@dataclass(frozen=True, kw_only=True)
class Shape:
    """Rewrites of one library's data. Each gives None for what is not that library's.

    `request` finds the messages in a whole request or response. `messages` rewrites a list of
    them, `part` one part of a message's content, and `tools` one entry of a list of tools.
    """

    request: Callable[[Row], list[Any] | None] | None = None
    messages: Callable[[list[Row]], list[Row] | None] | None = None
    part: Callable[[Row], list[Row] | None] | None = None
    tools: Callable[[Row], list[Row] | None] | None = None


def text(words: object) -> Row:
    return {"type": "text", "text": words}


def call(id: object, name: object, arguments: object) -> Row:
    return {"type": "tool_call", "id": id, "name": name, "arguments": arguments}


def result(id: object, content: object, *, failed: object = False) -> Row:
    return {"type": "tool_result", "id": id, "content": content, "is_error": bool(failed)}


def named(kind: object) -> Row:
    """A part that is not text. Judges see its name, and the user is told how many there were."""
    return {"type": str(kind)}


def left_out(kind: str) -> Row:
    """A part that is not for judges. The user is told how many there were."""
    return {"type": LEFT_OUT, "name": kind}


def system(prompt: object) -> list[Row]:
    return [{"role": "system", "content": prompt}] if prompt else []


def first(data: Mapping[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def snake_case(data: Row) -> Row:
    """The fields that are set, named as in Python whether JavaScript or Python wrote them."""
    return {
        re.sub("(?<=[a-z])([A-Z])", r"_\1", k).lower(): v for k, v in data.items() if v is not None
    }

"""What one span says, in either convention."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from axcal.core.errors import InputError
from axcal.formats.exports.records import Mark
from axcal.formats.tables.cells import Row

Kind = Literal["model", "tool", "check", "other"]
Scope = Literal["span", "trace", "session"]


@dataclass(slots=True, kw_only=True)
class Step:
    """`asked` and `said` are messages in any shape, or a tool's arguments and result.

    A `check` is an evaluator or a guardrail. Each evaluation comes with what it is about.
    """

    kind: Kind = "other"
    asked: Any = None
    said: Any = None
    system: Any = None
    tool: str = ""
    call_id: str | None = None
    tools: list[Row] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    evaluations: list[tuple[Scope, Mark]] = field(default_factory=list)


def structured(value: Any) -> Any:
    """An attribute that may be JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise InputError(
            "an attribute is not whole JSON; raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
        ) from None

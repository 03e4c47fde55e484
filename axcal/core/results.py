"""Typed results become JSON data here, at the edge."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from os import PathLike
from typing import Any

OPTIONAL = {"json": "optional"}
"""A field's `metadata`: leave it out of the JSON while it is None."""

HIDDEN = {"json": "hidden"}
"""A field's `metadata`: never in the JSON."""

INLINE = {"json": "inline"}
"""A field's `metadata`: its own fields stand in its place."""


def as_data(value: object) -> Any:
    """A result as JSON data. A part that has `to_dict` is asked for its own."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key: as_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(part) for part in value]
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, PathLike):
        return str(value)
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return fields_of(value) if is_dataclass(value) else value


def fields_of(value: Any) -> dict[str, Any]:
    """A dataclass's fields as JSON data, but for those whose names start with `_`.

    >>> from dataclasses import dataclass, field
    >>> @dataclass
    ... class Run:
    ...     calls: int
    ...     report: str | None = field(default=None, metadata=OPTIONAL)
    >>> fields_of(Run(calls=3))
    {'calls': 3}
    """
    data: dict[str, Any] = {}
    for field in fields(value):
        part, about = getattr(value, field.name), field.metadata
        if field.name.startswith("_") or about == HIDDEN or (about and part is None):
            continue
        data |= as_data(part) if about == INLINE else {field.name: as_data(part)}
    return data

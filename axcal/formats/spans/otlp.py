"""Spans and log records, from OTLP JSON of any size or from the Python SDK's console exporter."""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats.files import TextFile
from axcal.formats.tables.cells import Row, first

# The keys from the top of a document down to its spans or log records.
PATHS = {
    "resourceSpans": ("scopeSpans", "spans"),
    "resource_spans": ("scope_spans", "spans"),
    "batches": ("scopeSpans", "spans"),
    "resourceLogs": ("scopeLogs", "logRecords"),
    "resource_logs": ("scope_logs", "log_records"),
}
_OPENING = re.compile(
    rf'\s*(\[)?\s*\{{\s*"(?:({"|".join(PATHS)})"|name":[^\n]*\n\s*"context": \{{\s*"trace_id")'
)
_CHUNK = 1 << 16
_REMOTE_PARENT = 0x200


@dataclass(slots=True, kw_only=True)
class Span:
    """Times are nanoseconds. `parent` is empty where it would be in another service's export.

    A log record is a span with no `parent` that `is_log`, and holds one event of the span `id`.
    """

    trace: str
    id: str
    parent: str = ""
    name: str = ""
    start: int = 0
    failed: bool = False
    dropped: bool = False
    is_log: bool = False
    attributes: Row
    events: list[tuple[str, Row]]


def stream(path: Path) -> Iterator[Row | InputError] | None:
    """The spans and log records of a file that opens as such, a few at a time."""
    if path.suffix.lower() in (".eval", ".xlsx", ".xlsm", ".parquet"):
        return None
    source = TextFile(path, table=True)
    with source.open() as file:
        return _stream(source) if _OPENING.match(file.read(2_000)) else None


def _stream(source: TextFile) -> Iterator[Row | InputError]:
    with source.open() as file:

        def rest_of_line(opening: str) -> Iterator[str]:
            yield opening
            while not opening.endswith("\n") and (opening := file.readline(_CHUNK)):
                yield opening

        pieces = iter(lambda: file.readline(_CHUNK), "")
        opening = next(line for line in pieces if line.strip())
        if not (_OPENING.match(opening) and opening.rstrip()[-1] != "["):  # It is indented.
            chunks = chain([opening + file.read(_CHUNK)], iter(lambda: file.read(_CHUNK), ""))
            yield from _parsed(source.name, chunks)
            return
        # A collector writes a document on each line, and one that was cut off spoils no other.
        for number, start in enumerate(chain([opening], pieces), 1):
            line = rest_of_line(start)
            if start.strip() and '"resourceMetrics"' not in start[:50]:
                yield from _parsed(f"{source.name} line {number}", line)
            for _ in line:
                pass


def _parsed(place: str, chunks: Iterator[str]) -> Iterator[Row | InputError]:
    import ijson  # type: ignore[import-untyped]

    opening = next(chunks).lstrip("\ufeff")
    if not (match := _OPENING.match(opening)):
        yield InputError(f"{place}: expected OTLP JSON, which starts with `resourceSpans`")
        return
    keys = [f"{key}.item" for key in (match[2], *PATHS[match[2]])] if match[2] else []
    prefix = ".".join(["item", *keys] if match[1] else keys)
    data = ijson.from_iter(chunk.encode() for chunk in chain([opening], chunks))
    try:
        yield from ijson.items(data, prefix, multiple_values=True, use_float=True)
    except (ijson.JSONError, UnicodeError):
        yield InputError(f"{place}: the JSON is broken or cut off, and its later spans are lost")


def spans_in(entry: Row) -> Iterator[Span]:
    """An entry is a whole document, one span or one log record."""
    if not (tops := PATHS.keys() & entry.keys()):
        yield _span(entry)
    for top in tops:
        scopes, leaves = PATHS[top]
        for resource in entry[top]:
            for scope in resource.get(scopes) or []:
                yield from map(_span, scope.get(leaves) or [])


def _span(data: Row) -> Span:
    ids = data.get("context") or data
    attributes = _attributes(data.get("attributes"))
    trace, id = _id(first(ids, "traceId", "trace_id")), _id(first(ids, "spanId", "span_id"))
    start = first(data, "startTimeUnixNano", "start_time_unix_nano", "start_time")
    if start is None and "name" not in data:
        name = first(data, "eventName", "event_name") or attributes.get("event.name") or ""
        body = _value(data.get("body") or {})
        event = (name, attributes | (body if isinstance(body, dict) else {}))
        return Span(trace=trace, id=id, is_log=True, attributes={}, events=[event])
    if not trace or not id:
        raise InputError("a span has no `traceId` or no `spanId`")
    is_remote = int(data.get("flags") or 0) & _REMOTE_PARENT
    status = first(data.get("status") or data, "code", "status_code")
    events = data.get("events") or []
    return Span(
        trace=trace,
        id=id,
        parent="" if is_remote else _id(first(data, "parentSpanId", "parent_span_id", "parent_id")),
        name=str(data.get("name") or ""),
        start=_nanoseconds(start or 0),
        failed=status in (2, "STATUS_CODE_ERROR", "ERROR") or "error.type" in attributes,
        dropped=bool(first(data, "droppedAttributesCount", "dropped_attributes_count")),
        attributes=attributes,
        events=[(e.get("name", ""), _attributes(e.get("attributes"))) for e in events],
    )


def _id(value: object) -> str:
    """OTLP JSON has ids in hex, but protobuf's own JSON has them in base64."""
    text = str(value or "")
    text = base64.b64decode(text).hex() if text.endswith("=") else text.lower().removeprefix("0x")
    return text if text.strip("0") else ""


def _nanoseconds(time: Any) -> int:
    if isinstance(time, str) and not time.isdecimal():
        return round(datetime.fromisoformat(time).timestamp() * 1e6) * 1_000
    return int(time)


def _attributes(pairs: Iterable[Row] | Row | None) -> Row:
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(typed: Row) -> Any:
    for kind, value in typed.items():
        if kind.startswith("array"):
            return [_value(part) for part in value.get("values") or []]
        if kind.startswith("kvlist"):
            return _attributes(value.get("values"))
        return int(value) if kind.startswith("int") else value
    return None

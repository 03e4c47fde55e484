"""The tools whose exports are read, and telling which of them wrote a file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats import limits
from axcal.formats.exports import azure, copilot_studio, harnesses, label_studio, langfuse, otel
from axcal.formats.exports.records import (
    Entries,
    Export,
    ExportRecord,
    ExportRecords,
    setting_aside,
)
from axcal.formats.files import TextFile, check_file
from axcal.formats.tables.cells import cell_text
from axcal.formats.tables.headers import known_names
from axcal.formats.tables.json import is_json_lines, json_lines, parse_json
from axcal.formats.tables.reading import read_table
from axcal.formats.tables.table import OnError, Table

EXPORTS = (
    otel.EXPORT,
    azure.FOUNDRY,
    harnesses.INSPECT,
    harnesses.PROMPTFOO,
    langfuse.EXPORT,
    label_studio.EXPORT,
    harnesses.DEEPEVAL,
    copilot_studio.EXPORT,
    azure.EVALUATION,
)


def read_exports(
    paths: Sequence[Path], criteria: Collection[str], on_error: OnError
) -> Iterator[tuple[Path, str, ExportRecords]]:
    """Each file, the name of its tool, and its records. Any other table is read as rows of items.

    Files whose entries are joined come last, as one. `criteria` names columns of labels, for
    exports that do not mark them. `on_error` gets the error of each entry that cannot be read.
    """
    waiting: dict[str, list[tuple[Path, Entries]]] = defaultdict(list)
    for path in paths:
        export, entries = _entries(path, on_error)
        if export and export.join:
            waiting[export.name].append((path, entries))
        elif export:
            yield path, export.name, _records(export, entries, on_error)
        elif next(entries, None) or not _is_json(path):
            yield path, *_from_table(read_table(path), criteria, on_error)
    for export in EXPORTS:
        if export.join and (files := waiting[export.name]):
            yield files[0][0], export.name, export.join(chain(*(e for _, e in files)), on_error)


def _from_table(
    table: Table, criteria: Collection[str], on_error: OnError
) -> tuple[str, ExportRecords]:
    for export in EXPORTS:
        if export.read_table and (records := export.read_table(table, criteria, on_error)):
            return export.name, records
    key = table.find("id")
    return "table", (
        ExportRecord(id=cell_text(row[key]) if key else "", row=row, place=place)
        for place, row in table.rows(on_error)
    )


def _entries(path: Path, on_error: OnError) -> tuple[Export | None, Entries]:
    check_file(path, limits.STREAMED_BYTES)
    for export in EXPORTS:
        if export.stream and (streamed := export.stream(path)):
            return export, _placed(path, streamed, on_error)
    values, opening = _json_values(path), []
    for value in values:
        opening.append(value)
        if not isinstance(value, InputError):
            break
    tool = _tool_of(opening[-1]) if opening else None
    return tool, _placed(path, chain(opening, values), on_error) if tool else (
        ("", v) for v in opening
    )


def _is_json(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def _json_values(path: Path) -> Iterator[Any]:
    if not _is_json(path):
        return
    file = TextFile(path, table=True)
    if is_json_lines(file):
        for _, value in json_lines(file):
            yield from _inside(value)
    else:
        yield from _inside(parse_json(file.read(), path.name))


def _inside(value: Any) -> list[Any]:
    """The entries of a log, a page of an API's answer, a list, or a single entry."""
    outer = value
    while isinstance(value, dict) and not _tool_of(value):
        inner = (value.get(key) for key in ("samples", "results", "data", "testRunData"))
        if (found := next((v for v in inner if isinstance(v, dict | list)), None)) is None:
            break
        value = found
    if value == [] and isinstance(outer, dict) and known_names(list(outer)):
        return [outer]
    return value if isinstance(value, list) else [value]


def _tool_of(entry: object) -> Export | None:
    keys = entry.keys() if isinstance(entry, dict) else set()
    return next((export for export in EXPORTS if any(sign <= keys for sign in export.keys)), None)


def _placed(path: Path, values: Iterable[Any], on_error: OnError) -> Entries:
    for number, value in enumerate(values, 1):
        if isinstance(value, InputError):
            on_error(value)
        else:
            yield f"{path.name} entry {number}", value


def _records(export: Export, entries: Entries, on_error: OnError) -> ExportRecords:
    for place, entry in entries:
        with setting_aside(place, export.name, on_error):
            records = list(export.read_entry(entry) if export.read_entry else ())
            yield from (replace(record, place=place) for record in records)

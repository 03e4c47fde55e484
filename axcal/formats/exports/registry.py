"""The tools whose exports are read, and telling which of them wrote a file."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats import limits
from axcal.formats.exports import (
    azure_evaluation,
    copilot_studio,
    deepeval,
    foundry,
    inspect_ai,
    label_studio,
    langfuse,
    opentelemetry,
    promptfoo,
)
from axcal.formats.exports.records import Export, Record, setting_aside
from axcal.formats.files import TextFile, check_file
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.headers import known_names
from axcal.formats.tables.json import is_json_lines, json_lines, parse_json
from axcal.formats.tables.reading import read_table
from axcal.formats.tables.table import OnOddRow, Table

EXPORTS = (
    opentelemetry.EXPORT,
    foundry.EXPORT,
    inspect_ai.EXPORT,
    promptfoo.EXPORT,
    langfuse.EXPORT,
    label_studio.EXPORT,
    deepeval.EXPORT,
    copilot_studio.EXPORT,
    azure_evaluation.EXPORT,
)
Entries = Iterator[tuple[str, Row]]


def read_exports(
    paths: Sequence[Path], criteria: Collection[str], odd: OnOddRow
) -> Iterator[tuple[Path, str, Iterator[Record]]]:
    """Each file, the name of its tool, and its records. Any other table is read as rows of items.

    Files whose entries are joined come last, as one. `criteria` names columns of labels, for
    exports that do not mark them. `odd` is given the error of each entry that cannot be read.
    """
    waiting: dict[str, list[tuple[Path, Entries]]] = defaultdict(list)
    for path in paths:
        export, entries = _entries(path, odd)
        if export and export.join:
            waiting[export.name].append((path, entries))
        elif export:
            yield path, export.name, _records(export, entries, odd)
        elif next(entries, None) or not _is_json(path):
            yield path, *_from_table(read_table(path), criteria, odd)
    for export in EXPORTS:
        if export.join and (files := waiting[export.name]):
            yield files[0][0], export.name, export.join(chain(*(e for _, e in files)), odd)


def _from_table(
    table: Table, criteria: Collection[str], odd: OnOddRow
) -> tuple[str, Iterator[Record]]:
    for export in EXPORTS:
        if export.read_table and (records := export.read_table(table, criteria, odd)):
            return export.name, records
    key = table.find("id")
    return "table", (
        Record(id=cell_text(row[key]) if key else "", row=row, place=place)
        for place, row in table.rows(odd)
    )


def _entries(path: Path, odd: OnOddRow) -> tuple[Export | None, Entries]:
    check_file(path, limits.STREAMED_BYTES)
    for export in EXPORTS:
        if export.stream and (streamed := export.stream(path)):
            return export, _placed(path, streamed, odd)
    values = _json_values(path) if _is_json(path) else iter(())
    opening = []
    for value in values:
        opening.append(value)
        if not isinstance(value, InputError):
            break
    tool = _tool_of(opening[-1]) if opening else None
    return tool, _placed(path, chain(opening, values), odd) if tool else (("", v) for v in opening)


def _is_json(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def _json_values(path: Path) -> Iterator[Any]:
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


def _placed(path: Path, values: Iterable[Any], odd: OnOddRow) -> Entries:
    for number, value in enumerate(values, 1):
        if isinstance(value, InputError):
            odd(value)
        else:
            yield f"{path.name} entry {number}", value


def _records(export: Export, entries: Entries, odd: OnOddRow) -> Iterator[Record]:
    for place, entry in entries:
        records: list[Record] = []
        with setting_aside(place, export.name, odd):
            found = export.read_entry(entry) if export.read_entry else ()
            records = [found] if isinstance(found, Record) else list(found)
        yield from (replace(record, place=place) for record in records)

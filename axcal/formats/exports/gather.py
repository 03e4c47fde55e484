"""Telling which tool wrote each file, and joining their records into items and ratings."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import listing
from axcal.formats import limits
from axcal.formats.exports import azure, copilot_studio, harnesses, label_studio, langfuse, otel
from axcal.formats.exports.records import (
    Entries,
    Export,
    ExportRecord,
    ExportRecords,
    Rating,
    setting_aside,
)
from axcal.formats.files import TextFile, check_file
from axcal.formats.item_rows import RowReader
from axcal.formats.items import find_group
from axcal.formats.layouts import names_field, sheet_for
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.headers import ITEM_COLUMNS, known_names
from axcal.formats.tables.json import is_json_lines, json_lines, parse_json
from axcal.formats.tables.reading import read_table
from axcal.formats.tables.table import OnError, Table
from axcal.formats.transcripts.conversations import turns_of
from axcal.formats.transcripts.reading import unread_note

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


class Gathered:
    """Records with one id and the same content are one item; other clashes get a longer id.

    A row that cannot be read is left out and named, unless no row can be read. `queries` are rows
    with no response yet, and each of the `ratings` comes with its item's id. `named` has, for each
    fault, the places or the ids of the entries that have it.
    """

    def __init__(self, columns: Mapping[str, str], criteria: Mapping[str, str]) -> None:
        for name in columns.keys() - {*ITEM_COLUMNS, "system"}:
            raise InputError(f"--column: {unknown('field', name, ITEM_COLUMNS)}")
        self.tools: list[str] = []
        self.items: dict[str, Item] = {}
        self.queries: list[Item] = []
        self.ratings: list[tuple[str, Rating]] = []
        self.left_out: Counter[Note] = Counter()
        self.named: dict[Note, list[str]] = {}
        self.notes: set[Note] = set()
        self._columns, self._criteria = columns, criteria
        self._criteria_met: set[str] = set()
        self._unread: Counter[str] = Counter()
        self._copies: Counter[str] = Counter()
        self._first_error: InputError | None = None

    def read(self, paths: Sequence[Path], *, by_turn: bool) -> None:
        for path, tool, records in _read_exports(
            paths, self._columns, self._criteria, self._set_aside
        ):
            self.tools.append(tool)
            self._read_file(path, tool, records)
        files = listing(path.name for path in paths)
        if not self.items and not self.queries:
            if self._first_error:
                raise self._first_error
            self.notes.add(Note("nothing_to_import", files=files))
        for name in self._criteria.keys() - self._criteria_met:
            raise InputError(f"--criterion: {unknown('name', name, self._criteria_met)}")
        if self._unread:
            self.notes.add(unread_note(files, self._unread))
        if by_turn:
            self._split_turns()
        elif partial := sum(rating.partial for _, rating in self.ratings):
            self.left_out[Note("ratings_of_one_turn")] = partial
            self.ratings = [(name, rating) for name, rating in self.ratings if not rating.partial]

    def _read_file(self, path: Path, tool: str, records: ExportRecords) -> None:
        file = path.name
        readers: dict[tuple[str, ...], RowReader] = {}
        for record in records:
            self.left_out.update(record.left_out)
            self._unread += record.unread
            self._criteria_met.update(rating.criterion for rating in record.ratings)
            for fault in record.faults:
                self.named.setdefault(fault, []).append(record.id)
            if record.row is None:
                continue
            row, is_query = self._with_response(record.row, tool)
            if (keys := tuple(row)) not in readers:
                readers[keys] = self._reader(path, tool, keys)
            try:
                item, basis = readers[keys].read(record.place or f"{file} {record.id}", row)
            except InputError as error:
                self._set_aside(error)
                continue
            if is_query:
                self.queries.append(replace(item, id=record.id))
                self.left_out.update(Note("ratings_without_response") for _ in record.ratings)
            else:
                given = item.id if "id" in self._columns else record.id
                name = self._add_item(
                    item, given or basis.as_written().fingerprint()[:12], file, record
                )
                self._add_ratings(name, record.ratings)

    def _set_aside(self, error: InputError) -> None:
        place, _, cause = str(error).partition(": ")
        # A position, as in "(… at column 7)", would give each row a reason of its own.
        why = Note("rows_unreadable", cause=re.sub(r" \(.* \d+\)$", "", cause))
        self._first_error = self._first_error or error
        self.left_out[why] += 1
        self.named.setdefault(why, []).append(place)

    def _with_response(self, row: Row, tool: str) -> tuple[Row, bool]:
        """The row with some response, and whether it is really only a query."""

        def has(field: str) -> bool:
            return field in self._columns or any(names_field(key, field) for key in row)

        if has("response") or has("messages"):
            return row, False
        if tool != "label-studio":
            return (row | {"response": ""}, True) if has("query") else (row, False)
        if "text" not in row:
            self.notes.add(Note("response_is_whole_task"))
            return {"response": row}, False
        self.notes.add(Note("response_is_task_text"))
        return {"response" if key == "text" else key: value for key, value in row.items()}, False

    def _reader(self, path: Path, tool: str, keys: Sequence[str]) -> RowReader:
        # In a tool's export, nothing shows that people wrote a `labels` field.
        unused = {} if tool == "table" else {"labels": "", "origin": "", "edit": ""}
        flat = not path.name.lower().endswith(("json", "jsonl"))
        table = Table(path.name, list(keys), lambda: iter(()), flat=flat, folder=path.parent)
        reader = RowReader(table, unused | dict(self._columns))
        reader.images.strict = (
            False  # A trace often holds only an image's address, or a part of it.
        )
        reader.unread, reader.notes = self._unread, self.notes
        return reader

    def _add_item(self, item: Item, wanted: str, file: str, record: ExportRecord) -> str:
        name, copies = wanted, 1
        while name in self.items:
            if record.ratings and self.items[name].content() == item.content():
                return name
            # Entries with no ratings are never joined, so they need not visit every earlier copy.
            copies = copies + 1 if record.ratings else max(copies, self._copies[wanted]) + 1
            name = f"{wanted}-{copies}"
        if record.id and copies > 1:
            self.notes.add(Note("ids_numbered", file=file))
        self._copies[wanted] = copies
        self.items[name] = replace(item, id=name)
        return name

    def _add_ratings(self, name: str, ratings: list[Rating]) -> None:
        for rating in ratings:
            if rating.criterion:
                criterion = self._criteria.get(rating.criterion, rating.criterion)
                self.ratings.append((name, replace(rating, criterion=criterion)))
            else:
                self.left_out[Note("ratings_without_name")] += 1

    def _split_turns(self) -> None:
        turns = {
            name: list(turns_of(replace(item, group=find_group(item)[1])))
            for name, item in self.items.items()
        }
        self.items = {turn.id: turn for each in turns.values() for turn in each}
        ratings, self.ratings = self.ratings, []
        for name, rating in ratings:
            number = 1 if len(turns[name]) == 1 else rating.turn or 0
            if 0 < number <= len(turns[name]):
                self.ratings.append((turns[name][number - 1].id, rating))
            else:
                self.left_out[Note("ratings_of_all_turns")] += 1


def _read_exports(
    paths: Sequence[Path], columns: Mapping[str, str], criteria: Collection[str], on_error: OnError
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
            yield path, *_from_table(sheet_for(read_table(path), columns), criteria, on_error)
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
            yield from _inside(path, value)
    else:
        yield from _inside(path, parse_json(file.read(), path.name))


def _inside(path: Path, value: Any) -> list[Any]:
    """The entries of a log, a page of an API's answer, a list, or a single entry."""
    outer = value
    harnesses.refuse_log_without_samples(path, value)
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

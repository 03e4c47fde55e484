"""The records of one or more exports, joined into items and their ratings."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import listing
from axcal.formats.exports.records import ExportRecord, ExportRecords, Rating
from axcal.formats.exports.registry import read_exports
from axcal.formats.item_rows import RowReader
from axcal.formats.items import find_group
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import Row
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.table import Table
from axcal.formats.transcripts.conversations import turns_of
from axcal.formats.transcripts.reading import unread_note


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
        for path, tool, records in read_exports(paths, self._criteria, self._set_aside):
            self.tools.append(tool)
            self._read_file(path.name, tool, records)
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

    def _read_file(self, file: str, tool: str, records: ExportRecords) -> None:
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
                readers[keys] = self._reader(file, tool, keys)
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
                name = self._add_item(item, given or basis.fingerprint()[:12], file, record)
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

    def _reader(self, file: str, tool: str, keys: Sequence[str]) -> RowReader:
        # In a tool's export, nothing shows that people wrote a `labels` field.
        unused = {} if tool == "table" else {"labels": "", "origin": "", "edit": ""}
        flat = not file.lower().endswith(("json", "jsonl"))
        table = Table(file, list(keys), lambda: iter(()), flat=flat)
        reader = RowReader(table, unused | dict(self._columns))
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

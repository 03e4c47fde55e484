"""The records of one or more exports, joined into items and marks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.formats.exports.records import Mark, Record
from axcal.formats.exports.registry import read_exports
from axcal.formats.item_rows import RowReader
from axcal.formats.items import find_group
from axcal.formats.layouts import find_layout, names_field
from axcal.formats.tables.cells import Row
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import Table
from axcal.formats.transcripts.conversations import turns_of
from axcal.formats.transcripts.reading import unread_note


@dataclass
class Gathered:
    """`queries` are rows with no response yet. Each mark comes with its item's id.

    `named` has, for each fault, the places or the ids of the entries that have it.
    """

    tools: list[str] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)
    queries: list[Item] = field(default_factory=list)
    marks: list[tuple[str, Mark]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    named: dict[str, list[str]] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)
    unread: Counter[str] = field(default_factory=Counter)
    copies: Counter[str] = field(default_factory=Counter)
    first_error: InputError | None = None

    def set_aside(self, error: InputError) -> None:
        place, _, cause = str(error).partition(": ")
        why = f"rows that cannot be read: {cause.split(' (')[0] if 'JSON (' in cause else cause}"
        self.first_error = self.first_error or error
        self.left_out[why] += 1
        self.named.setdefault(why, []).append(place)


def gather(
    paths: Sequence[Path], columns: Mapping[str, str], criteria: Mapping[str, str], by_turn: bool
) -> Gathered:
    """Records with one id and the same content are one item; other clashes get a longer id.

    A row that cannot be read is left out and named, unless no row can be read.
    """
    for name in columns.keys() - {*ITEM_COLUMNS, "system"}:
        raise InputError(f"--column: {unknown('field', name, ITEM_COLUMNS)}")
    found = Gathered()
    met: set[str] = set()
    for path, tool, records in read_exports(paths, criteria, found.set_aside):
        found.tools.append(tool)
        readers: dict[tuple[str, ...], RowReader] = {}
        for record in records:
            found.left_out.update(record.left_out)
            found.unread += record.unread
            met.update(mark.criterion for mark in record.marks)
            for fault in record.faults:
                found.named.setdefault(fault, []).append(record.id)
            if record.row is None:
                continue
            row, is_query = _with_response(record.row, tool, columns, found.notes)
            if (keys := tuple(row)) not in readers:
                readers[keys] = _reader(path.name, tool, keys, columns, found)
            try:
                item, basis = readers[keys].read(record.place or f"{path.name} {record.id}", row)
            except InputError as error:
                found.set_aside(error)
                continue
            if is_query:
                found.queries.append(replace(item, id=record.id))
                found.left_out.update("marks on rows with no response" for _ in record.marks)
                continue
            name = (item.id if "id" in columns else record.id) or basis.fingerprint()[:12]
            name = _add(found, item, name, path, record)
            found.marks += [
                (name, replace(mark, criterion=criteria.get(mark.criterion, mark.criterion)))
                for mark in record.marks
                if mark.criterion
            ]
            found.left_out.update("marks with no name" for m in record.marks if not m.criterion)
    if found.first_error and not found.items and not found.queries:
        raise found.first_error
    for name in criteria.keys() - met:
        raise InputError(f"--criterion: {unknown('name', name, met)}")
    if found.unread:
        found.notes.add(unread_note(found.unread))
    if by_turn:
        _split_turns(found)
    elif partial := sum(mark.partial for _, mark in found.marks):
        found.left_out["labels and verdicts on one turn of several (see --by-turn)"] = partial
        found.marks = [(name, mark) for name, mark in found.marks if not mark.partial]
    return found


def _split_turns(found: Gathered) -> None:
    turns = {
        name: list(turns_of(replace(item, group=find_group(item)[1])))
        for name, item in found.items.items()
    }
    found.items = {turn.id: turn for each in turns.values() for turn in each}
    marks, found.marks = found.marks, []
    for name, mark in marks:
        if len(turns[name]) == 1 or 0 < (mark.turn or 0) <= len(turns[name]):
            found.marks.append(
                (turns[name][(mark.turn or 1) - 1 if len(turns[name]) > 1 else 0].id, mark)
            )
        else:
            found.left_out["labels and verdicts on a whole conversation of several turns"] += 1


def _with_response(
    row: Row, tool: str, columns: Mapping[str, str], notes: set[str]
) -> tuple[Row, bool]:
    """The row with some response, and whether it is really only a query."""
    fields = ("response", "messages")
    if any(name in columns or any(names_field(key, name) for key in row) for name in fields):
        return row, False
    if tool != "label-studio":
        is_query = "query" in columns or any(names_field(key, "query") for key in row)
        return (row | {"response": ""} if is_query else row), is_query
    whole = "text" not in row
    notes.add(
        f"The response is each task's {'whole data, as JSON' if whole else '`text`'}; "
        "--column response=KEY picks another."
    )
    if whole:
        return {"response": row}, False
    return {"response" if key == "text" else key: value for key, value in row.items()}, False


def _reader(
    name: str, tool: str, keys: Sequence[str], columns: Mapping[str, str], found: Gathered
) -> RowReader:
    # In a tool's export, nothing shows that people wrote a `labels` field.
    unused = {} if tool == "table" else {"labels": "", "origin": "", "edit": ""}
    try:
        layout = find_layout(Table(name, list(keys), lambda: iter(())), unused | dict(columns))
    except InputError as error:
        raise InputError(f"{error} (here: --column FIELD=HEADER)") from None
    flat = not name.lower().endswith(("json", "jsonl"))
    return RowReader(
        layout=layout,
        flat=flat,
        system_named="system" in columns,
        unread=found.unread,
        notes=found.notes,
    )


def _add(found: Gathered, item: Item, wanted: str, path: Path, record: Record) -> str:
    name, copies = wanted, 1
    while name in found.items:
        if record.marks and found.items[name].content() == item.content():
            return name
        # Entries with no marks are never joined, so they need not visit every earlier copy.
        copies = copies + 1 if record.marks else max(copies, found.copies[wanted]) + 1
        name = f"{wanted}-{copies}"
        if record.id:
            found.notes.add(f"{path.name}: ids that were already taken got a number after them.")
    found.copies[wanted] = copies
    found.items[name] = replace(item, id=name)
    return name

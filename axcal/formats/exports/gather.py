"""The records of one or more exports, joined into items and marks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.formats.exports.detect import read_export
from axcal.formats.exports.records import Mark, Record
from axcal.formats.item_rows import RowReader
from axcal.formats.layouts import find_layout, names_field
from axcal.formats.tables.cells import Row
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import Table


@dataclass
class Gathered:
    """`queries` are rows with no response yet. Each mark comes with its item's id."""

    tools: list[str] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)
    queries: list[Item] = field(default_factory=list)
    marks: list[tuple[str, Mark]] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: set[str] = field(default_factory=set)


def gather(
    paths: Sequence[Path], columns: Mapping[str, str], criteria: Mapping[str, str]
) -> Gathered:
    """Records with one id and the same content are one item; other clashes get a longer id."""
    for name in columns.keys() - ITEM_COLUMNS.keys():
        raise InputError(f"--column: {unknown('field', name, ITEM_COLUMNS)}")
    found = Gathered()
    met: set[str] = set()
    for path in paths:
        tool, records = read_export(path, criteria)
        found.tools.append(tool)
        readers: dict[tuple[str, ...], RowReader] = {}
        for number, record in enumerate(records, 1):
            found.left_out.update(record.left_out)
            if record.row is None:
                continue
            row, is_query = _with_response(record.row, tool, columns, found.notes)
            if (keys := tuple(row)) not in readers:
                readers[keys] = _reader(path.name, tool, keys, columns)
            item, _ = readers[keys].read(f"{path.name} entry {number}", row)
            if is_query:
                found.queries.append(replace(item, id=record.id))
                found.left_out.update("marks on rows with no response" for _ in record.marks)
                continue
            name = _add(found, item, item.id if "id" in columns else record.id, path, record)
            met.update(mark.criterion for mark in record.marks)
            found.marks += [
                (name, replace(mark, criterion=criteria.get(mark.criterion, mark.criterion)))
                for mark in record.marks
            ]
    for name in criteria.keys() - met:
        raise InputError(f"--criterion: {unknown('name', name, met)}")
    return found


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


def _reader(name: str, tool: str, keys: Sequence[str], columns: Mapping[str, str]) -> RowReader:
    # In a tool's export, nothing shows that people wrote a `labels` field.
    unused = {} if tool == "table" else {"labels": "", "origin": "", "edit": ""}
    try:
        layout = find_layout(Table(name, list(keys), lambda: iter(())), unused | dict(columns))
    except InputError as error:
        raise InputError(f"{error} (here: --column FIELD=HEADER)") from None
    return RowReader(layout=layout, flat=not name.lower().endswith(("json", "jsonl")))


def _add(found: Gathered, item: Item, name: str, path: Path, record: Record) -> str:
    name = wanted = name or item.fingerprint()[:12]
    copies = 1
    while name in found.items:
        if record.marks and found.items[name].content() == item.content():
            return name
        copies += 1
        name = f"{wanted}-{copies}"
        if record.id:
            found.notes.add(f"{path.name}: ids that were already taken got a number after them.")
    found.items[name] = replace(item, id=name)
    return name

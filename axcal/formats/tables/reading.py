"""The one way in for every table, and the one way out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.text import listing, shorten
from axcal.formats import limits
from axcal.formats.files import check_file
from axcal.formats.tables.cells import name_key, plain
from axcal.formats.tables.delimited import open_delimited
from axcal.formats.tables.headers import header_names
from axcal.formats.tables.json import json_rows
from axcal.formats.tables.writing import write_table

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Table", "TableSource", "read_columns", "read_table", "write_table"]

TableSource: TypeAlias = Union[
    str, os.PathLike[str], "pd.DataFrame", Iterable[Mapping[str, Any] | Item]
]
Records: TypeAlias = Iterator[tuple[int | str, Sequence[Any]]]


@dataclass(frozen=True)
class Table:
    """Rows that can be gone through any number of times, as `(place, row)`.

    Every row has every column. A blank cell is `""`, and one that is absent or null is None.
    Cells of text files are text; other formats keep numbers and booleans. In a `flat` table,
    lists and objects can only be written as JSON text. `backing` is the DataFrame, text table or
    Parquet path from which whole columns can be taken at once.
    """

    name: str
    columns: list[str]
    records: Callable[[], Records]
    unit: str = "row "
    flat: bool = False
    notes: list[str] = field(default_factory=list)
    backing: object = None

    def __post_init__(self) -> None:
        _check_width(self.name, len(self.columns))

    def __iter__(self) -> Iterator[tuple[str, dict[str, Any]]]:
        blank = dict.fromkeys(self.columns)
        for number, cells in self.records():
            row = dict(zip(self.columns, cells, strict=False))
            yield f"{self.name} {self.unit}{number}", row if len(row) == len(blank) else blank | row

    def find(self, name: str) -> str | None:
        """The header for a name, whatever its case and spaces; None if there is none."""
        matches = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(matches) > 1 and name not in matches:
            raise InputError(f"{self.name}: {listing(map(repr, matches))} could each be {name!r}")
        return name if name in matches else next(iter(matches), None)

    def column(self, name: str) -> str:
        """Like `find`, but a missing column is an error."""
        if (header := self.find(name)) is None:
            names = [shorten(column, 40) for column in self.columns[:40]]
            raise InputError(f"{self.name}: {unknown('column', name, names)}")
        return header


def read_table(source: TableSource | Table) -> Table:
    """Open a file by its suffix, or take a DataFrame or any iterable of mappings or items."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source))
    if hasattr(source, "itertuples"):
        return _from_frame(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise InputError(f"expected a file, a DataFrame or a list of rows; got {kind}")
    rows = [(f"row {n}", _given_row(row, f"data row {n}")) for n, row in enumerate(source, 1)]
    return _from_objects("data", lambda: iter(rows))


def read_columns(source: TableSource | Table, names: Sequence[str]) -> "pd.DataFrame":
    """These columns, under these names, as categoricals of trimmed text. Blank cells are NA."""
    import pandas as pd

    from axcal.formats.tables.columnar import columns_of

    table = read_table(source)
    positions = [table.columns.index(table.column(name)) for name in names]
    found = columns_of(table.backing, table.records(), positions)
    return pd.DataFrame(dict(zip(names, found, strict=True)))


def _from_file(path: Path) -> Table:
    check_file(path, limits.STREAMED_BYTES)
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        text = open_delimited(path)
        return Table(path.name, text.columns(), text.records, unit="line ", flat=True, backing=text)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return _from_objects(path.name, lambda: json_rows(path))
    if suffix in (".xlsx", ".xlsm"):
        from axcal.formats.tables.excel import open_sheet

        sheet = open_sheet(path)
        return Table(path.name, sheet.columns(), sheet.records, flat=True, notes=sheet.notes)
    if suffix == ".parquet":
        from axcal.formats.tables.parquet import parquet_columns, parquet_records

        columns = parquet_columns(path)
        return Table(path.name, columns, lambda: parquet_records(path), flat=True, backing=path)
    raise InputError(
        f"{path.name}: cannot read a table from {suffix or 'a name with no suffix'}; "
        "save it as .csv, .tsv, .json, .jsonl, .xlsx or .parquet"
    )


def _from_objects(name: str, rows: Callable[[], Iterator[tuple[str, dict[str, Any]]]]) -> Table:
    keys: dict[str, Any] = {}
    for _, row in rows():
        keys |= row
        _check_width(name, len(keys))
    columns = list(keys)
    return Table(name, columns, lambda: ((n, [*map(r.get, columns)]) for n, r in rows()), unit="")


def _from_frame(frame: Any) -> Table:
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()

    def records() -> Records:
        for number, row in enumerate(frame.itertuples(index=False, name=None), 1):
            limits.check_value(f"DataFrame row {number}", row)
            cells = [plain(cell) for cell in row]
            if cells.count(None) < len(cells):
                yield number, cells

    columns = header_names([*map(str, frame.columns)], "DataFrame")
    return Table("DataFrame", columns, records, backing=frame)


def _given_row(row: object, place: str) -> dict[str, Any]:
    if isinstance(row, Item):
        row = row.to_dict()
    if not isinstance(row, Mapping):
        raise InputError(f"{place}: expected a mapping or an Item; got {type(row).__name__}")
    limits.check_value(place, dict(row))
    return {str(key): plain(value) for key, value in row.items()}


def _check_width(name: str, count: int) -> None:
    if count > limits.COLUMNS:
        raise InputError(f"{name}: over the limit of {limits.COLUMNS:,} columns")

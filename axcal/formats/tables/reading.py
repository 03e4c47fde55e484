"""The one way in for every table, and the one way out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.formats import limits
from axcal.formats.files import check_file, replacing
from axcal.formats.tables.cells import Row, plain
from axcal.formats.tables.headers import header_names
from axcal.formats.tables.table import Records, Table, TableRows, from_objects

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Table", "TableSource", "read_columns", "read_table", "write_table"]

TableSource: TypeAlias = Union[
    str, os.PathLike[str], "pd.DataFrame", Iterable[Mapping[str, Any] | Item]
]
# Each module has `read(path)` and `write(draft, path, rows)`. With it are the suffixes that it
# writes and reads, and those that it only reads.
FORMATS = {
    "delimited": ((".csv", ".tsv"), (".tab", ".txt")),
    "json": ((".jsonl", ".json"), (".ndjson",)),
    "excel": ((".xlsx",), (".xlsm",)),
    "parquet": ((".parquet",), ()),
}
SUFFIXES = [suffix for written, _ in FORMATS.values() for suffix in written]


def read_table(source: TableSource | Table) -> Table:
    """Open a file by its suffix, or take a DataFrame or any iterable of mappings or items."""
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        check_file(Path(source), limits.STREAMED_BYTES)
        table: Table = _format_of(Path(source)).read(Path(source))
        folder = Path(source).parent
        sheets = {title: replace(sheet, folder=folder) for title, sheet in table.sheets.items()}
        return replace(table, folder=folder, sheets=sheets)
    if hasattr(source, "itertuples"):
        return _from_frame(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        kind = type(source).__name__
        raise InputError(f"expected a file, a DataFrame or a list of rows; got {kind}")
    rows = [(f"row {n}", _given_row(row, f"data row {n}")) for n, row in enumerate(source, 1)]
    return from_objects("data", lambda: iter(rows))


def read_columns(source: TableSource | Table, names: Sequence[str]) -> "pd.DataFrame":
    """These columns, under these names, as categoricals of trimmed text. Blank cells are NA."""
    import pandas as pd

    from axcal.formats.tables.columnar import columns_of

    table = read_table(source)
    positions = [table.columns.index(table.column(name)) for name in names]
    found = columns_of(table.backing, table.cells(), positions)
    return pd.DataFrame(dict(zip(names, found, strict=True)))


def write_table(path: str | Path, rows: TableRows) -> None:
    """Write rows in the format that the suffix names, in bounded memory, whole or not at all.

    Rows may differ in their keys. Outside JSON, lists and objects become JSON text. Text that a
    spreadsheet would run as a formula stays text there, and `read_table` gives it back unchanged.
    """
    path = Path(path)
    check_suffix(path)
    with replacing(path) as draft:
        _format_of(path).write(draft, path, rows)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: end the name with one of {', '.join(SUFFIXES)}")


def _format_of(path: Path) -> ModuleType:
    """The module for a file's suffix. It is imported only now, since some are slow to load."""
    for name, (written, read) in FORMATS.items():
        if path.suffix.lower() in (*written, *read):
            return import_module(f"axcal.formats.tables.{name}")
    raise InputError(
        f"{path.name}: cannot read a table from {path.suffix or 'a name with no suffix'}; "
        f"save it as {', '.join(SUFFIXES)}"
    )


def _from_frame(frame: Any) -> Table:
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()

    def records() -> Records:
        for number, row in enumerate(frame.itertuples(index=False, name=None), 1):
            limits.check_value(f"DataFrame row {number}", row)
            cells = [plain(cell) for cell in row]
            if cells.count(None) < len(cells):
                yield number, cells

    columns = header_names([*map(str, frame.columns)])
    return Table("DataFrame", columns, records, backing=frame)


def _given_row(row: object, place: str) -> Row:
    if isinstance(row, Item):
        paths: list[object] = [each for each in row.images if isinstance(each, str | Path)]
        row = replace(row, images=()).to_dict() | {"images": paths} if paths else row.to_dict()
    if not isinstance(row, Mapping):
        raise InputError(f"{place}: expected a mapping or an Item; got {type(row).__name__}")
    limits.check_value(place, dict(row))
    return {str(key): plain(value) for key, value in row.items()}

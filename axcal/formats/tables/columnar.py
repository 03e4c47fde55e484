"""Whole columns of a large table, without a Python object for every cell."""

import mmap
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from axcal.formats.tables.cells import cell_text, plain
from axcal.formats.tables.delimited import Delimited
from axcal.formats.tables.parquet import parquet_arrays

_CHUNK = 20_000
_CLEAN = r"[!-~](?:[ -~]*[!-~])?"


def columns_of(
    backing: object, records: Iterator[tuple[Any, Sequence[Any]]], positions: Sequence[int]
) -> list[pd.Categorical]:
    """The columns at these positions, from the table's backing where that is quicker."""
    if isinstance(backing, pd.DataFrame):
        filled = backing.notna().any(axis=1).to_numpy()
        return [_categorical(backing.iloc[:, at][filled]) for at in positions]
    if isinstance(backing, Path):
        arrays = parquet_arrays(backing, positions)
        return [_categorical(array.to_pandas(integer_object_nulls=True)) for array in arrays]
    if isinstance(backing, Delimited) and (found := _unquoted(backing, positions)):
        return found
    chunks: list[list[Any]] = [[] for _ in positions]
    while rows := [cells for _, cells in islice(records, _CHUNK)]:
        for at, parts in zip(positions, chunks, strict=True):
            cells = (row[at] if at < len(row) else None for row in rows)
            parts.append(_strings([c if type(c) is str else cell_text(c) for c in cells]))
    return [_from_arrow(pa.chunked_array(parts, pa.string())) for parts in chunks]


def _unquoted(text: Delimited, positions: Sequence[int]) -> list[pd.Categorical] | None:
    """Arrow's reader is quick but forgives too much, so it gets only files with nothing odd."""
    path = text.file.path
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if any(data.find(mark) >= 0 for mark in (b'"', b"'", b"\0")):
            return None
    names = [str(at) for at in range(len(text.header))]
    try:
        table = pa.csv.read_csv(
            path,
            pa.csv.ReadOptions(skip_rows=text.skip, column_names=names),
            pa.csv.ParseOptions(delimiter=text.separator),
            pa.csv.ConvertOptions(
                include_columns=[names[at] for at in positions],
                column_types=dict.fromkeys(names, pa.string()),
            ),
        )
    except (pa.ArrowException, ValueError):
        return None
    found = [_from_arrow(column) for column in table.columns]
    has_blank_row = np.all([column.isna() for column in found], axis=0).any()
    repeats_header = cell_text(text.header[positions[0]]) in found[0].categories
    return None if has_blank_row or repeats_header else found


def _strings(texts: list[str]) -> Any:
    try:
        return pa.array(texts, pa.string())
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair.
        return pa.array([text.encode(errors="backslashreplace") for text in texts], pa.string())


def _from_arrow(column: Any) -> pd.Categorical:
    return _categorical(pd.Series(column, dtype="string[pyarrow]"))


def _categorical(cells: "pd.Series[Any]") -> pd.Categorical:
    if cells.dtype == object:  # Its cells may be unhashable, and True would equal 1.
        return _from_arrow(_strings([cell_text(plain(cell)) for cell in cells]))
    codes, distinct = pd.factorize(cells)
    if not (isinstance(cells.dtype, pd.StringDtype) and distinct.str.fullmatch(_CLEAN).all()):
        texts = [cell_text(plain(cell)) or None for cell in distinct.tolist()]
        merged, distinct = pd.factorize(pd.Series(texts, dtype=object))
        codes = np.append(merged, -1)[codes]
    return pd.Categorical.from_codes(codes, distinct)

"""Parquet, in and out, a batch at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from axcal.core.errors import InputError
from axcal.formats import limits
from axcal.formats.tables.cells import plain, verbatim
from axcal.formats.tables.headers import header_names
from axcal.formats.tables.table import Records, Table, TableRows, flattened

_BATCH = 1_000


def read(path: Path) -> Table:
    with _opened(path) as file:
        columns = header_names(file.schema_arrow.names)
        _check_size(path, file.metadata)
    return Table(path.name, columns, lambda: _records(path), flat=True, backing=path)


def _check_size(path: Path, metadata: Any) -> None:
    """A value that repeats is stored once, so a small file can unpack to any size."""
    total, one_group = 0, f"{path.name}, one row group unpacked"
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        chunks = [group.column(at) for at in range(group.num_columns)]
        size = max([group.total_byte_size, *(8 * chunk.num_values for chunk in chunks)])
        limits.check_bytes(one_group, size, limits.ROW_GROUP_BYTES)
        for at, chunk in enumerate(chunks):
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                with pq.ParquetFile(path, metadata=metadata, read_dictionary=[at]) as file:
                    batches = file.reader.iter_batches(100 * _BATCH, [index], [at])
                    size += sum(_repeated_bytes(batch.column(0)) for batch in batches)
        limits.check_bytes(one_group, size, limits.ROW_GROUP_BYTES)
        limits.check_bytes(f"{path.name}, unpacked", total := total + size, limits.STREAMED_BYTES)


def _repeated_bytes(array: Any) -> int:
    """What the values of a dictionary take when each use has its own copy."""
    if pa.types.is_dictionary(array.type):
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return pc.sum(lengths).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_repeated_bytes, array.flatten()))
    return _repeated_bytes(array.values) if hasattr(array, "values") else 0


def _records(path: Path) -> Records:
    with _opened(path) as file:
        batches = (
            [column.to_pylist(maps_as_pydicts="strict") for column in batch.columns]
            for batch in file.iter_batches(_BATCH)
        )
        rows = (row for columns in batches for row in zip(*columns, strict=True))
        for number, row in enumerate(rows, 1):
            limits.check_value(f"{path.name} row {number}", row)
            yield number, [plain(cell) for cell in row]


def parquet_arrays(path: Path, positions: Sequence[int]) -> list[Any]:
    with _opened(path) as file:
        names = [file.schema_arrow.names[at] for at in positions]
        table = file.read(list(dict.fromkeys(names)))
        table.validate(full=True)  # Arrow does not check on reading that text is UTF-8.
        return [table[name] for name in names]


def write(draft: Path, path: Path, rows: TableRows) -> None:
    """A column of mixed types is written as text."""
    with flattened(rows, draft.parent) as (kinds, flat, _):
        schema = pa.schema({name: _arrow_type(found) for name, found in kinds.items()})
        with pq.ParquetWriter(draft, schema) as writer:
            while batch := list(islice(flat, _BATCH)):
                columns = [
                    [_text(cell) for cell in cells] if kind == pa.string() else cells
                    for kind, cells in zip(schema.types, zip(*batch, strict=True), strict=True)
                ]
                writer.write_batch(pa.record_batch(columns, schema=schema))


def _arrow_type(found: set[type]) -> Any:
    found = found - {type(None)}
    if found == {bool}:
        return pa.bool_()
    if found == {int}:
        return pa.int64()
    return pa.float64() if found and found <= {int, float} else pa.string()


def _text(cell: object) -> bytes | None:
    return None if cell is None else verbatim(cell).encode(errors="backslashreplace")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with pq.ParquetFile(path) as file:
            yield file
    except InputError:
        raise
    except (pa.ArrowException, OSError, KeyError, ValueError, OverflowError) as error:
        raise InputError(f"{path.name}: cannot be read as Parquet ({error})") from None

"""Writing tables."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from axcal.core.errors import InputError
from axcal.formats.files import replacing
from axcal.formats.tables.cells import plain, verbatim
from axcal.formats.tables.registry import SUFFIXES, format_of

Rows: TypeAlias = Iterable[Mapping[str, Any]]


def write_table(path: str | Path, rows: Rows) -> None:
    """Write rows in the format that the suffix names, in bounded memory, whole or not at all.

    Rows may differ in their keys. Outside JSON, lists and objects become JSON text. Text that a
    spreadsheet would run as a formula stays text there, and `read_table` gives it back unchanged.
    """
    path = Path(path)
    check_suffix(path)
    with replacing(path) as draft:
        format_of(path).write(draft, path, rows)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: end the name with one of {', '.join(SUFFIXES)}")


@contextmanager
def flattened(
    rows: Rows, folder: Path
) -> Iterator[tuple[dict[str, set[type]], Iterator[list[Any]], bool]]:
    """For a format with a header: the types in each column, the cells, and whether all is ASCII."""
    kinds: dict[str, set[type]] = {}
    is_ascii = True
    # The header needs the keys of every row, so the rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as waiting:
        for row in map(plain, rows):
            for key, value in row.items():
                if isinstance(value, dict | list):
                    value = row[key] = verbatim(value)
                kinds.setdefault(key, set()).add(type(value))
            line = json.dumps(row)
            is_ascii = is_ascii and "\\u" not in line
            waiting.write(line + "\n")
        waiting.seek(0)
        yield kinds, ([*map(json.loads(line).get, kinds)] for line in waiting), is_ascii

"""Writing tables."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats.files import replacing
from axcal.formats.tables.cells import guard_formula, plain, verbatim

SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet")


def write_table(path: str | Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows in the format that the suffix names, in bounded memory, whole or not at all.

    Rows may differ in their keys. Outside JSON, lists and objects become JSON text. Text that a
    spreadsheet would run as a formula stays text there, and `read_table` gives it back unchanged.
    """
    path = Path(path)
    suffix = check_suffix(path)
    with replacing(path) as draft:
        if suffix in (".jsonl", ".json"):
            _write_json(draft, rows, as_list=suffix == ".json")
        else:
            _write_flat(draft, path, rows)


def check_suffix(path: Path) -> str:
    """The suffix, if `write_table` can write it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path.name}: end the name with one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


def _write_json(draft: Path, rows: Iterable[Mapping[str, Any]], *, as_list: bool) -> None:
    # `backslashreplace` spells a lone surrogate just as JSON does.
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write("[" if as_list else "")
        for index, row in enumerate(rows):
            line = json.dumps(plain(row), ensure_ascii=False)
            for mark in "\x85\u2028\u2029":  # Other programs split lines at these.
                line = line.replace(mark, f"\\u{ord(mark):04x}")
            file.write(f"{',' if index else ''}\n{line}" if as_list else f"{line}\n")
        file.write("\n]\n" if as_list else "")


def _write_flat(draft: Path, path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    kinds: dict[str, set[type]] = {}
    is_ascii = True
    # The header needs the keys of every row, so the rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=draft.parent) as waiting:
        for row in map(plain, rows):
            for key, value in row.items():
                if isinstance(value, dict | list):
                    value = row[key] = verbatim(value)
                kinds.setdefault(key, set()).add(type(value))
            line = json.dumps(row)
            is_ascii = is_ascii and "\\u" not in line
            waiting.write(line + "\n")
        waiting.seek(0)
        cells = ([*map(json.loads(line).get, kinds)] for line in waiting)
        suffix = path.suffix.lower()
        if suffix == ".xlsx":
            from axcal.formats.tables.excel import write_sheet

            write_sheet(draft, path.name, list(kinds), cells)
        elif suffix == ".parquet":
            from axcal.formats.tables.parquet import write_parquet

            write_parquet(draft, kinds, cells)
        else:
            # Excel shows other than ASCII properly only after a byte-order mark.
            encoding = "utf-8" if is_ascii else "utf-8-sig"
            _write_delimited(draft, list(kinds), cells, "\t" if suffix == ".tsv" else ",", encoding)


def _write_delimited(
    draft: Path, columns: list[str], rows: Iterator[list[Any]], separator: str, encoding: str
) -> None:
    with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guard_formula, columns))
        for row in rows:
            writer.writerow(guard_formula(c) if isinstance(c, str) else c for c in row)

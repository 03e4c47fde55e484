"""The table formats. Each is a module with `read(path)` and `write(draft, path, rows)`."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from axcal.core.errors import InputError

# Each module, with the suffixes that it writes and reads, and those that it only reads.
FORMATS = {
    "delimited": ((".csv", ".tsv"), (".tab", ".txt")),
    "json": ((".jsonl", ".json"), (".ndjson",)),
    "excel": ((".xlsx",), (".xlsm",)),
    "parquet": ((".parquet",), ()),
}
SUFFIXES = [suffix for written, _ in FORMATS.values() for suffix in written]


def format_of(path: Path) -> ModuleType:
    """The module for a file's suffix. It is imported only now, since some are slow to load."""
    for name, (written, read) in FORMATS.items():
        if path.suffix.lower() in (*written, *read):
            return import_module(f"axcal.formats.tables.{name}")
    raise InputError(
        f"{path.name}: cannot read a table from {path.suffix or 'a name with no suffix'}; "
        f"save it as {', '.join(SUFFIXES)}"
    )

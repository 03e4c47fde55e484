"""Checks on a file to be written, made before any work is paid for."""

import os
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats.tables.reading import check_suffix


def check_output(path: Path, *inputs: object, table: bool = True) -> None:
    """Refuse a folder, one of the command's own input files, or a table of no known format."""
    if table:
        check_suffix(path)
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file")
    for source in inputs:
        for file in source if isinstance(source, list | tuple) else [source]:
            if isinstance(file, str | os.PathLike) and Path(file).resolve() == path.resolve():
                raise InputError(f"{path}: this file is also an input; write to another")

"""Excel workbooks, in and out."""

import errno
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import column_index_from_string, get_column_letter

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.formats import limits
from axcal.formats.files import check_file
from axcal.formats.tables.cells import cell_text, plain
from axcal.formats.tables.headers import SAMPLE_ROWS, find_header, header_names, known_names
from axcal.formats.tables.table import Records, Table, TableRows, flattened

_CELL_CHARACTERS = 32_767
_PROSE = {"question", "query", "response", "context", "reference", "reason", "evidence"}
_ROWS = 1_048_576
# Excel spells what XML cannot hold as _x000D_.
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')
_SPELLED = re.compile("_x([0-9A-Fa-f]{4})_")


def read(path: Path) -> Table:
    """The visible sheet with the most familiar headers; of equals, the first. It holds the rest."""
    found = {}
    with _workbook(path) as book:
        for sheet in book.worksheets:
            rows = [[*map(cell_text, row)] for row in islice(_rows(path, sheet), SAMPLE_ROWS)]
            width = max(map(len, rows), default=0)
            rows = [row + [""] * (width - len(row)) for row in rows]
            if sheet.sheet_state == "visible" and (index := find_header(rows)) is not None:
                found[sheet.title] = (index + 1, rows[index])
    if not found:
        raise InputError(f"{path.name}: the workbook is empty; expected a header and rows")
    sheets: dict[str, Table] = {}
    familiar = {title: (known_names(row), len(row) > 1) for title, (_, row) in found.items()}
    for title in sorted(found, key=familiar.__getitem__, reverse=True):
        skip, header = found[title]
        others = [repr(name) for name in found if name != title]
        notes = [Note("other_sheets", file=path.name, sheet=title, others=others)] if others else []
        records = partial(_records, path, title, skip, header)
        if not sheets or len(header) <= limits.COLUMNS:
            columns = header_names(header)
            sheets[title] = Table(
                path.name, columns, records, flat=True, notes=notes, sheets=sheets
            )
    return next(iter(sheets.values()))


def write(draft: Path, path: Path, rows: TableRows) -> None:
    """Write one sheet in which text is stored as text, so that none of it is a formula."""
    try:
        draft.write_bytes(_packed(path, rows, draft.parent))
    except Exception as error:
        # Where lxml is installed, openpyxl writes with it, and it has errors such as IO_ENOSPC.
        if code := getattr(errno, str(error).removeprefix("IO_"), None):
            raise OSError(code, str(error)) from None
        raise


def _packed(path: Path, rows: TableRows, folder: Path) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    top = Alignment(wrap_text=True, vertical="top")

    def cell(value: Any, place: str) -> Any:
        if not isinstance(value, str):
            return value
        text = _UNWRITABLE.sub(lambda m: f"_x{ord(m[0]):04X}_", value)
        if len(text) > _CELL_CHARACTERS:
            raise InputError(
                f"{place}: {len(text):,} characters do not fit in an Excel cell "
                f"({_CELL_CHARACTERS:,}); write .csv or .jsonl instead"
            )
        made = WriteOnlyCell(sheet, text)
        made.data_type, made.alignment = "s", top
        made.quotePrefix = text.startswith(("=", "+", "-", "@"))
        return made

    try:
        with flattened(rows, folder) as (columns, cells, _):
            for at, name in enumerate(columns, 1):
                sheet.column_dimensions[get_column_letter(at)].width = 60 if name in _PROSE else 18
            header = [cell(column, path.name) for column in columns]
            for made in header:
                made.font = Font(bold=True)
            sheet.append(header)
            for number, row in enumerate(cells, 2):
                if number > _ROWS:
                    raise InputError(f"{path.name}: Excel holds {_ROWS:,} rows; write .csv instead")
                sheet.append([cell(value, f"{path.name} row {number}") for value in row])
    finally:
        # Saving is also what clears openpyxl's temporary files. On a full disk it would leave its
        # archive open, so that goes to memory first.
        book.save(packed := BytesIO())
    return packed.getvalue()


def _records(path: Path, title: str, skip: int, header: list[str]) -> Records:
    """Each row with something in it. A cell merged down several rows belongs to them all."""
    width = len(header)
    carried: dict[int, tuple[int, Any]] = {}
    with _workbook(path) as book:
        sheet = book[title]
        merges = _merged(path, sheet)
        for number, row in islice(enumerate(_rows(path, sheet), 1), skip, None):
            limits.check_value(f"{path.name} row {number}", row)
            row += [""] * (width - len(row))
            if not any(map(cell_text, row)) or row == header:
                continue
            carried |= {at: (end, row[at]) for at, end in merges[number] if at < width}
            for at, (end, value) in carried.items():
                if number <= end:
                    row[at] = value
            yield number, row


@contextmanager
def _workbook(path: Path, *, results: bool = False) -> Iterator[Any]:
    check_file(path, limits.WHOLE_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_bytes(f"{path.name}, unpacked", size, limits.WHOLE_BYTES)
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(path, read_only=True, data_only=results)
        try:
            yield book
        finally:
            book.close()
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its parser happens to hit.
        raise InputError(
            f"{path.name}: cannot be read as a workbook ({error}); "
            "remove any password and save it again as .xlsx"
        ) from None


def _rows(path: Path, sheet: Any) -> Iterator[list[Any]]:
    """A formula reads as its saved result or, where it has none, as the text that was typed."""
    with ExitStack() as stack:
        results = None
        for number, cells in enumerate(_cells(sheet)):
            if number >= _ROWS:
                raise InputError(f"{path.name}: over Excel's limit of {_ROWS:,} rows")
            row = [_value(cell.value) for cell in cells]
            if formulas := [at for at, cell in enumerate(cells) if cell.data_type == "f"]:
                if results is None:
                    book = stack.enter_context(_workbook(path, results=True))
                    results = enumerate(_cells(book[sheet.title]))
                saved = next(found for at, found in results if at == number)
                for at in formulas:
                    is_absent = saved[at].value is None and saved[at].data_type == "n"
                    if not is_absent and saved[at].data_type != "e":
                        row[at] = _value(saved[at].value)
            while row and row[-1] == "":
                row.pop()
            yield row


def _cells(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Some programs state too small a range, which would drop rows.
    return sheet.iter_rows()


def _merged(path: Path, sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """For the first row of each merge of several rows, its column and its last row."""
    with zipfile.ZipFile(path) as archive:
        # openpyxl shows merges only when it holds the whole workbook in memory.
        found = _MERGE.findall(archive.read(sheet._worksheet_path))
    merges = defaultdict(list)
    for letters, top, bottom in found:
        merges[int(top)].append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    return merges


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return _SPELLED.sub(lambda m: chr(int(m[1], 16)), cell)
    return "" if cell is None else plain(cell)

"""CSV and its relatives: the separator, the header and the rows."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats import limits
from axcal.formats.files import TextFile, refuse_conflict
from axcal.formats.tables.cells import guard_formula, unguard_formula
from axcal.formats.tables.headers import SAMPLE_ROWS, find_header, header_names, known_names
from axcal.formats.tables.table import Records, Table, TableRows, flattened

_SAMPLE_LINES = 300
_QUOTING = 'put the whole cell in double quotes, and write each quote inside it as ""'


@dataclass(frozen=True)
class Delimited:
    """A text table whose rows start after the first `skip` lines."""

    file: TextFile
    separator: str
    padded: bool  # A space follows each separator.
    skip: int
    header: list[str]

    def records(self) -> Records:
        """Each row that is not blank or the header again, with the line that it starts on."""
        width, end = len(self.header), self.skip
        reader = csv.reader(
            islice(self.file.lines(), self.skip, None),
            delimiter=self.separator,
            skipinitialspace=self.padded,
            strict=True,
        )
        try:
            for row in reader:
                line, end = end + 1, self.skip + reader.line_num
                text = "".join(row)
                if not text or text.isspace() or row == self.header:
                    continue
                if text[0] in "<>" and text == row[0] and end == line:
                    refuse_conflict(self.file.name, text, line)
                if len(text) > limits.ROW_CHARACTERS:
                    raise self._error(line, limits.TOO_LONG)
                if len(row) > width and "".join(row[width:]).strip():
                    cause = f"{len(row)} cells under {width} headers; if a cell holds"
                    yield line, self._error(line, f"{cause} {self.separator!r}, {_QUOTING}")
                    continue
                yield line, [unguard_formula(cell) for cell in row] if "'" in text else row
        except csv.Error as error:
            cause = f"a quote is stray or never closed ({error}); {_QUOTING}"
            too_long = "field limit" in str(error)
            raise self._error(end + 1, limits.TOO_LONG if too_long else cause) from None

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.file.name} line {line}: {cause}")


def read(path: Path) -> Table:
    """Take the separator from a `sep=` line, or else the one that gives the best header."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_CHARACTERS))
    file = TextFile(path, table=True)
    lines, size = [], 0
    for line in islice(file.lines(), _SAMPLE_LINES):
        lines.append(line)
        if (size := size + len(line)) > limits.MB:
            break
    if lines and "\0" in lines[0]:
        raise InputError(f"{path.name}: not a text table; save it as CSV UTF-8, or as .xlsx")
    if lines:
        refuse_conflict(path.name, lines[0])
    separators = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    if lines and (declared := re.match(r'"?sep=([^"\r\n])', lines[0], re.IGNORECASE)):
        separators, lines[0] = declared[1], "\n"
    tries = [found for each in separators if (found := _attempt(file, lines, each))]
    if not tries:
        raise InputError(f"{path.name}: the file is empty; expected a header and rows")
    text = max(tries, key=lambda found: found[0])[1]
    columns = header_names(text.header)
    return Table(path.name, columns, text.records, unit="line ", flat=True, backing=text)


def write(draft: Path, path: Path, rows: TableRows) -> None:
    with flattened(rows, draft.parent) as (columns, cells, is_ascii):
        # Excel shows other than ASCII properly only after a byte-order mark.
        encoding = "utf-8" if is_ascii else "utf-8-sig"
        with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
            for row in chain([columns], cells):
                writer.writerow(guard_formula(c) if isinstance(c, str) else c for c in row)


def _attempt(
    file: TextFile, lines: Iterable[str], separator: str
) -> tuple[tuple[float, ...], Delimited] | None:
    reader = csv.reader(lines, delimiter=separator)
    rows, ends = [], []
    with suppress(csv.Error):  # A wrong separator may garble the sample; `records` names faults.
        for row in islice(reader, SAMPLE_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    if (index := find_header(rows)) is None:
        return None
    header = rows[index]
    padded = (
        len(header) > 1 and all(cell[:1] == " " for cell in header[1:]) and header[0][:1] != " "
    )
    if padded:
        header = [cell[1:].strip('"') for cell in header]
        header[0] = rows[index][0]
    # Rows above the header count against it, or one stray separator far down would make a table.
    filled = [n for n, row in enumerate(rows) if "".join(row).strip()]
    even = sum(n >= index and len(rows[n]) == len(header) for n in filled) / len(filled)
    score = (known_names(header), len(header) > 1, even, len(header))
    return score, Delimited(file, separator, padded, ends[index], [*map(unguard_formula, header)])

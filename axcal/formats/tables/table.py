"""A table, whichever format it came from."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.text import listing, shorten
from axcal.formats import limits
from axcal.formats.tables.cells import Row, name_key, plain, verbatim

Records: TypeAlias = Iterator[tuple[int | str, Sequence[Any] | InputError]]
TableRows: TypeAlias = Iterable[Mapping[str, Any]]
OnError: TypeAlias = Callable[[InputError], None]


@dataclass(frozen=True)
class Table:
    """Rows that can be gone through any number of times, as `(place, row)`.

    Every row has every column. A blank cell is `""`, and one that is absent or null is None.
    Cells of text files are text; other formats keep numbers and booleans. In a `flat` table,
    lists and objects can only be written as JSON text. `backing` is the DataFrame, text table or
    Parquet path from which whole columns can be taken at once. Columns that share a name are
    numbered, as in `notes (1)`, and `twins` has the name of each. In `records`, a row that cannot
    be read is its error; `fault` is the first, where that is known beforehand. Of a workbook,
    `sheets` has each sheet that holds a table, by title.
    """

    name: str
    columns: list[str]
    records: Callable[[], Records]
    unit: str = "row "
    flat: bool = False
    notes: list[Note] = field(default_factory=list)
    backing: object = None
    fault: InputError | None = None
    twins: dict[str, str] = field(default_factory=dict)
    sheets: Mapping[str, "Table"] = field(default_factory=dict, repr=False, compare=False)
    folder: Path = Path()
    """Where the paths in its cells start."""

    def __post_init__(self) -> None:
        _check_width(self.name, len(self.columns))
        counts = Counter(self.columns)
        for at, name in enumerate(self.columns):
            if counts[name] > 1:
                numbered = (f"{name} ({n})" for n in count(1))
                self.columns[at] = next(
                    new for new in numbered if new not in counts and new not in self.twins
                )
                self.twins[self.columns[at]] = name

    def __iter__(self) -> Iterator[tuple[str, Row]]:
        return self.rows()

    def rows(self, on_error: OnError | None = None) -> Iterator[tuple[str, Row]]:
        """A row that cannot be read is raised, or else given to `on_error` and left out."""
        blank = dict.fromkeys(self.columns)
        for number, cells in self.cells(on_error):
            row = dict(zip(self.columns, cells, strict=False))
            yield f"{self.name} {self.unit}{number}", row if len(row) == len(blank) else blank | row

    def cells(self, on_error: OnError | None = None) -> Iterator[tuple[int | str, Sequence[Any]]]:
        if self.fault and not on_error:
            raise self.fault
        for number, cells in self.records():
            if not isinstance(cells, InputError):
                yield number, cells
            elif on_error:
                on_error(cells)
            else:
                raise cells

    def holding(self, names: Iterable[str]) -> "Table":
        """This table or, if it lacks one of these columns, the first sheet that has them all."""
        wanted = list(names)
        return next((t for t in (self, *self.sheets.values()) if all(map(t.named, wanted))), self)

    def named(self, *names: str) -> list[str]:
        """Every column with one of these names, whatever its case and spaces."""
        keys = set(map(name_key, names))
        return [c for c in self.columns if {name_key(c), name_key(self.twins.get(c, c))} & keys]

    def find(self, name: str) -> str | None:
        """The one header for a name; None if there is none."""
        matches = self.named(name)
        if len(matches) > 1 and name not in matches:
            self.refuse_twin(matches[0])
            raise InputError(f"{self.name}: {listing(map(repr, matches))} could each be {name!r}")
        return name if name in matches else next(iter(matches), None)

    def refuse_twin(self, header: str) -> None:
        """For a column that a result depends on."""
        if header in self.twins:
            raise InputError(
                f"{self.name}: two columns are named {self.twins[header]!r}; rename or remove "
                f"one, or ask for one as {header!r}"
            )

    def column(self, name: str) -> str:
        """Like `find`, but a missing column is an error."""
        if (header := self.find(name)) is None:
            raise InputError(f"{self.name}: {self.lacks(name)}")
        return header

    def lacks(self, name: str) -> str:
        """A complaint about a column that is not here, with the nearest header."""
        problem = unknown("column", name, [shorten(column, 40) for column in self.columns[:40]])
        if len(self.sheets) < 2:
            return problem
        titles = listing(map(repr, self.sheets))
        return f"{problem} (of the sheets, none of {titles} has all the columns that are named)"


def from_objects(name: str, rows: Callable[[], Iterator[tuple[str, Row | InputError]]]) -> Table:
    """A table of objects, which may differ in their keys."""
    keys: Row = {}
    fault = None
    for _, row in rows():
        if isinstance(row, InputError):
            fault = fault or row
        else:
            keys |= row
            _check_width(name, len(keys))
    if fault and not keys:
        raise fault

    def records() -> Records:
        for place, row in rows():
            yield place, row if isinstance(row, InputError) else [*map(row.get, keys)]

    return Table(name, list(keys), records, unit="", fault=fault)


def _check_width(name: str, width: int) -> None:
    if width > limits.COLUMNS:
        raise InputError(f"{name}: over the limit of {limits.COLUMNS:,} columns")


@contextmanager
def flattened(
    rows: TableRows, folder: Path
) -> Iterator[tuple[dict[str, set[type]], Iterator[list[Any]], bool]]:
    """For a format with a header: the types in each column, the cells, and whether all is ASCII."""
    kinds: dict[str, set[type]] = {}
    is_ascii = True
    # The header needs the keys of every row, so the rows wait on disk.
    with tempfile.TemporaryFile("w+", encoding="ascii", dir=folder) as waiting:
        for row in map(plain, rows):
            for key, value in row.items():
                # Excel would round so large a number, and Parquet refuse it.
                if isinstance(value, dict | list) or (type(value) is int and abs(value) > 2**53):
                    value = row[key] = verbatim(value)
                kinds.setdefault(key, set()).add(type(value))
            line = json.dumps(row)
            is_ascii = is_ascii and "\\u" not in line
            waiting.write(line + "\n")
        waiting.seek(0)
        yield kinds, ([*map(json.loads(line).get, kinds)] for line in waiting), is_ascii

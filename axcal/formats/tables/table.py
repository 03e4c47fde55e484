"""A table, whichever format it came from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from axcal.core.errors import InputError, unknown
from axcal.core.text import listing, shorten
from axcal.formats import limits
from axcal.formats.tables.cells import Row, name_key

Records: TypeAlias = Iterator[tuple[int | str, Sequence[Any]]]


@dataclass(frozen=True)
class Table:
    """Rows that can be gone through any number of times, as `(place, row)`.

    Every row has every column. A blank cell is `""`, and one that is absent or null is None.
    Cells of text files are text; other formats keep numbers and booleans. In a `flat` table,
    lists and objects can only be written as JSON text. `backing` is the DataFrame, text table or
    Parquet path from which whole columns can be taken at once.
    """

    name: str
    columns: list[str]
    records: Callable[[], Records]
    unit: str = "row "
    flat: bool = False
    notes: list[str] = field(default_factory=list)
    backing: object = None

    def __post_init__(self) -> None:
        _check_width(self.name, len(self.columns))

    def __iter__(self) -> Iterator[tuple[str, Row]]:
        blank = dict.fromkeys(self.columns)
        for number, cells in self.records():
            row = dict(zip(self.columns, cells, strict=False))
            yield f"{self.name} {self.unit}{number}", row if len(row) == len(blank) else blank | row

    def find(self, name: str) -> str | None:
        """The header for a name, whatever its case and spaces; None if there is none."""
        matches = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(matches) > 1 and name not in matches:
            raise InputError(f"{self.name}: {listing(map(repr, matches))} could each be {name!r}")
        return name if name in matches else next(iter(matches), None)

    def column(self, name: str) -> str:
        """Like `find`, but a missing column is an error."""
        if (header := self.find(name)) is None:
            names = [shorten(column, 40) for column in self.columns[:40]]
            raise InputError(f"{self.name}: {unknown('column', name, names)}")
        return header


def from_objects(name: str, rows: Callable[[], Iterator[tuple[str, Row]]]) -> Table:
    keys: Row = {}
    for _, row in rows():
        keys |= row
        _check_width(name, len(keys))
    columns = list(keys)
    return Table(name, columns, lambda: ((n, [*map(r.get, columns)]) for n, r in rows()), unit="")


def _check_width(name: str, count: int) -> None:
    if count > limits.COLUMNS:
        raise InputError(f"{name}: over the limit of {limits.COLUMNS:,} columns")

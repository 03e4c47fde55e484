"""Dividing a run's evidence by the columns of its items."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from axcal.certification.judge_run import JudgeRun
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.formats.tables.cells import name_key
from axcal.measuring.columns import BLANK, banded, cells_of, column_names, repeats_verdicts
from axcal.measuring.observations import Observations
from axcal.measuring.slices import (
    FEWEST_ITEMS,
    WorstSlice,
    measured_rows,
    slice_names,
    worst_slice,
)

_REMOVED = Item(response="")
"""Stands for an item that is gone from the files, and still counts."""


class Slicer:
    """`table` is a run's on one criterion, and `open_run` has the items that may be shown."""

    def __init__(self, table: Observations, criterion: str, run: JudgeRun, open_run: JudgeRun):
        self._table, items = table, run.suite.items
        self._rows = np.concatenate(list(measured_rows(table).values()))
        self._items = [items[n] if n < len(items) else _REMOVED for n in table.item[self._rows]]
        opened = [case.item for case in open_run.schedule.cases[criterion]]
        self._sealed = ~np.isin(table.item, opened) | (table.item >= len(items))

    def names(self, columns: Iterable[str]) -> dict[str, list[str]]:
        """For each column, the slice of each row."""
        return {column: self._sliced(banded(cells_of(self._items, column))) for column in columns}

    def worst(self) -> WorstSlice | None:
        """Of all the columns that the items have."""
        verdicts = self._table.first[self._rows].tolist()
        columns = [
            column
            for column in column_names(self._items)
            if not repeats_verdicts(cells_of(self._items, column), verdicts)
        ]
        return worst_slice(self._table, self.names(columns))

    def unchecked(self, columns: Iterable[str]) -> Iterator[Note]:
        """The values of these columns that have no veto of their own on some measure."""
        for column, names in self.names(columns).items():
            cells = zip(self._rows, banded(cells_of(self._items, column)), strict=True)
            if rare := sorted({cell for row, cell in cells if names[row] != cell}):
                yield Note("slices_pooled", column=column, values=rare, least=FEWEST_ITEMS)
            elif not len(self._rows):
                yield Note("slices_need_labels", column=column)

    def _sliced(self, cells: Sequence[str]) -> list[str]:
        every = [BLANK] * len(self._table.truth)
        for row, cell in zip(self._rows, cells, strict=True):
            every[row] = cell
        return slice_names(self._table, every, self._sealed)


def check_columns(place: str, columns: Iterable[str], items: Sequence[Item]) -> None:
    """Refuse a column that cannot divide these items, as a veto on it would check nothing."""
    for column in columns:
        known = column_names(items)
        if name_key(column) not in map(name_key, known):
            problem = unknown("column", column, known) if known else "the items have no metadata"
            raise InputError(f"{place}: {problem}")
        sizes = Counter(banded(cells_of(items, column)))
        if max(sizes[value] for value in {*sizes, ""} - {BLANK}) < FEWEST_ITEMS:
            raise InputError(
                f"{place}: no {FEWEST_ITEMS} items share a value of {column!r}, and a smaller "
                "slice would give sealed verdicts away; name a column with fewer values"
            )

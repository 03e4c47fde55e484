"""A judge's rates for each value of a column. They count sealed items, and single none out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.text import listing
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Flags, Observations, Rows, skip_code
from axcal.stats.rate import Rate
from axcal.stats.subsets import worse_subsets

SliceMeasure: TypeAlias = Literal["tpr", "tnr", "accuracy"]

FEWEST_ITEMS = 5
"""A slice's rate rests on at least this many items, and on this many sealed ones or none."""

_RISK = 0.05
_WORDS = {
    "tpr": "defective responses caught",
    "tnr": "good responses accepted",
    "accuracy": "responses judged right",
}


@dataclass(frozen=True, kw_only=True)
class SliceRates:
    """The labelled responses with one `value` in the column `by`, or with any of several rare ones.

    It has `tpr` and `tnr`, or `accuracy` where no label of the criterion fails.
    """

    by: str
    value: str
    tpr: Rate | None = field(default=None, metadata=OPTIONAL)
    tnr: Rate | None = field(default=None, metadata=OPTIONAL)
    accuracy: Rate | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class WorstSlice:
    """The judge is `right` on this many of its `n` items. `p_value` allows for the search."""

    by: str
    value: str
    measure: SliceMeasure
    right: int
    n: int
    rate: float
    rest_rate: float
    p_value: float

    @property
    def note(self) -> Note:
        return Note("worst_slice", slice=self, meaning=_WORDS[self.measure])


def measured_rows(table: Observations) -> dict[SliceMeasure, Rows]:
    """The rows of each measure: those that people labelled, or else those that a program did."""
    rows = table.rows("human") if len(table.rows("human")) else table.rows("program")
    if not table.scale.failing:
        return {"accuracy": rows[table.truth[rows] != skip_code(table.scale)]}
    bad, good = Metrics(table).classes(rows)
    return {"tpr": bad, "tnr": good}


def slice_names(table: Observations, cells: Sequence[str], sealed: Flags) -> list[str]:
    """The slice of each row, given its cell; empty for a row that no slice counts.

    Rare values share a slice. If that is still too small it joins the largest one, because the
    total less all other slices would give its verdicts away.
    """
    names = [""] * len(cells)
    for rows in measured_rows(table).values():
        sizes = Counter(cells[row] for row in rows)
        hidden = Counter(cells[row] for row in rows[sealed[rows]])
        by_size = sorted(sizes, key=lambda value: (-hidden[value], -sizes[value], value))
        rare = [value for value in by_size if _too_small([value], sizes, hidden)]
        common = [value for value in by_size if not _too_small([value], sizes, hidden)]
        if rare and _too_small(rare, sizes, hidden):
            rare = common[:1] + rare
        shared = dict.fromkeys(rare, listing(rare, 3))
        for row in rows:
            names[row] = shared.get(cells[row], cells[row])
    return names


def _too_small(values: Sequence[str], sizes: Counter[str], hidden: Counter[str]) -> bool:
    items, sealed = (sum(counts[value] for value in values) for counts in (sizes, hidden))
    return items < FEWEST_ITEMS or 0 < sealed < FEWEST_ITEMS


def slices_of(
    table: Observations, names: Sequence[str]
) -> Iterator[tuple[SliceMeasure, str, Rows]]:
    """The rows of each measure in each slice."""
    for measure, rows in measured_rows(table).items():
        found: dict[str, list[int]] = {}
        for row in rows:
            found.setdefault(names[row], []).append(row)
        yield from ((measure, name, np.array(found[name])) for name in sorted(found))


def measure_slices(metrics: Metrics, by: str, names: Sequence[str]) -> list[SliceRates]:
    table, rates = metrics.observations, dict[str, dict[str, Rate]]()
    none = metrics.undefined("there are too few such items to show on their own")
    for measure, name, rows in slices_of(table, names):
        own = rates.setdefault(name, dict.fromkeys(measured_rows(table), none))
        own[measure] = getattr(metrics, measure)(rows)
    return [SliceRates(by=by, value=name, **rates[name]) for name in sorted(rates)]


def worst_slice(table: Observations, columns: Mapping[str, Sequence[str]]) -> WorstSlice | None:
    """The slice that is most clearly worse than the rest, if chance does not explain it."""
    sides, found = measured_rows(table), []
    slices = [(by, *part) for by, names in columns.items() for part in slices_of(table, names)]
    every = np.arange(len(table.truth))
    for measure, rows in sides.items():
        right = table.right if measure == "accuracy" else Metrics(table).on_the_right_side(every)
        subsets = {(by, name): own.tolist() for by, of, name, own in slices if of == measure}
        among, risk = np.isin(every, rows), _RISK / len(sides)
        found += [
            WorstSlice(
                by=subset.key[0],
                value=subset.key[1],
                measure=measure,
                right=int(right[subset.inside].sum()),
                n=int(subset.inside.sum()),
                rate=float(right[subset.inside].mean()),
                rest_rate=float(right[subset.rest].mean()),
                p_value=subset.p_value,
            )
            for subset in worse_subsets(subsets, ~right, table.group, among, risk)
        ]
    return min(found, key=lambda slice: slice.p_value, default=None)

"""Where a judge goes wrong: the patterns in its mistakes, and its rates by slice."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from axcal.certification.mistakes.patterns import MistakePattern
from axcal.core.text import listing, plural, shorten
from axcal.measuring.slices import SliceRates
from axcal.report.view import Block, Table, Text, bounded_rate
from axcal.stats.rate import Rate

_MEASURES = {"tpr": "TPR (bad caught)", "tnr": "TNR (good accepted)", "accuracy": "accuracy"}
_MOST_SLICES = 20


def pattern_lines(patterns: Sequence[MistakePattern], *, criteria: int = 1) -> Iterator[Text]:
    """Each names its criterion, where the judge has several `criteria`."""
    for pattern in patterns:
        lead = f"{pattern.criterion}: " if criteria > 1 else ""
        some = listing((shorten(id, 24) for id in pattern.items), 2)
        said = f" {pattern.description}" if pattern.description else ""
        yield Text(f"Pattern: {lead}{pattern.note}{said} Open items: {some}.", "warn")


def slice_tables(slices: Sequence[SliceRates]) -> Iterator[Block]:
    """A table for each column."""
    for _, of_column in groupby(slices, lambda slice: slice.by):
        _, table = slice_table(list(of_column))
        yield Table(table.columns, table.rows[:_MOST_SLICES])
        if more := len(table.rows[_MOST_SLICES:]):
            yield Text(f"--json and the report have {plural(more, 'more slice')}.", "quiet")


def slice_table(slices: Sequence[SliceRates]) -> tuple[list[str], Table]:
    """One column's values, the worst first, and a row for each."""
    own = sorted(slices, key=_lowest_rate)
    header = [word for name in _rates(own[0]) for word in (_MEASURES[name], "n")]
    rows = [
        [shorten(slice.value, 40), *(c for rate in _rates(slice).values() for c in _cells(rate))]
        for slice in own
    ]
    return [slice.value for slice in own], Table([own[0].by, *header], rows)


def _rates(slice: SliceRates) -> dict[str, Rate]:
    return {name: rate for name in _MEASURES if (rate := getattr(slice, name))}


def _lowest_rate(slice: SliceRates) -> float:
    return min(rate.value for rate in _rates(slice).values() if rate.value is not None)


def _cells(rate: Rate) -> tuple[str, str]:
    return (bounded_rate(rate), f"{rate.n:,}") if rate.n else ("too few", "")

"""What a judge's mistakes have in common, each leading to the items that can be shown."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from axcal.certificates.results import CertifySummary
from axcal.core.text import plural
from axcal.report.html.charts import Link, name_of
from axcal.report.record import Judged, Record
from axcal.report.terminal.modes import mode_line, worst_modes
from axcal.report.terminal.patterns import slice_table
from axcal.report.view import Block, Table, Text


def leads(summary: CertifySummary, name: str, id: str) -> Iterator[Link]:
    """The patterns in its mistakes on open items, and the planted edits that fool it most."""
    judge, own = summary.judges[name], {"judge": name, "criterion": id}
    for pattern in (pattern for pattern in judge.patterns if pattern.criterion == id):
        said = " ".join(filter(None, [pattern.note, pattern.description]))
        filters = own | {"pattern": pattern.name, "show": "all", "of": str(len(pattern.items))}
        yield Link(said, "warn", filters=filters)
    for _, mode in worst_modes({id: judge.criteria[id]}):
        yield Link(mode_line(mode.name, mode), "warn", filters=own | {"degradation": mode.name})


def patterns_by_item(summary: CertifySummary) -> dict[tuple[str, str, str], list[str]]:
    """By judge, criterion and id."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for name, judge in summary.judges.items():
        for pattern in judge.patterns:
            for id in pattern.items:
                found.setdefault((name, pattern.criterion, id), []).append(pattern.name)
    return found


def slice_names(row: Judged) -> list[str]:
    return [f"{column} = {value}" for column, value in row.slices.items()]


def slices(record: Record, summary: CertifySummary, name: str, id: str) -> Iterator[Block]:
    """The rates count sealed items too, so the listed mistakes have a count of their own."""
    rows = (r for r in record.run_of(name).rows if (r.judge, r.criterion) == (name, id) and r.wrong)
    listed = Counter(slice for row in rows for slice in slice_names(row))
    for by, of_column in groupby(summary.judges[name].criteria[id].slices, lambda s: s.by):
        values, table = slice_table(list(of_column))
        cells: list[list[str | Text]] = []
        for value, row in zip(values, table.rows, strict=True):
            count = listed[slice := f"{by} = {value}"]
            filters = {"judge": name, "criterion": id, "slice": slice}
            link = Link(plural(count, "mistake"), filters=filters) if count else "none"
            cells.append([value, *row[1:], link])
        yield Text(f"{name_of(summary, name)} on {id}, by {by}")
        yield Table([*table.columns, "to read"], cells)

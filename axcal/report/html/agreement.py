"""The report of `agree`."""

from axcal.agreement.results import Agreement, Disagreement, SliceMeasures
from axcal.core.text import plural, shorten
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import short_cells
from axcal.report.html.charts import Filters, Intervals, Link, Matrix, rate_interval
from axcal.report.html.page import (
    MOST_ENTRIES,
    FindingCard,
    ListedItem,
    Listing,
    Page,
    Section,
    sections_of,
)
from axcal.report.terminal.agreement import (
    MEANINGS,
    measure_blocks,
    ranking_blocks,
    shown_measures,
    slice_table,
)
from axcal.report.view import Table, Text, bounded_rate

_WIDEST_MATRIX = 20
_TEXT_FIELDS = ("response", "query", "context", "reference")
_LONGEST_VALUE = 40


def agreement_page(found: Agreement) -> Page:
    opening, *further = sections_of(measure_blocks(found))
    table, confidence = opening.parts[:2]
    names = shown_measures(found)
    parts = [
        Intervals(
            "",
            [
                rate_interval(
                    *MEANINGS[n], getattr(found, n), None if n == "prevalence" else _behind(n)
                )
                for n in names
            ],
        )
    ]
    extra = []
    if isinstance(table, Table) and (rows := table.rows[len(names) :]):
        extra = [Table(table.columns, rows)]
    total = found.disagreeing
    details = found.details or [
        Disagreement(id=id, human=human, judge=judge, verdict=judge)
        for id, human, judge, *_ in found.disagreements.head(MOST_ENTRIES).values
    ]
    entries = [_entry(found, detail) for detail in details]
    results = [
        f"{MEANINGS[name][0]} {bounded_rate(getattr(found, name))}: {MEANINGS[name][1]}."
        for name in (("tpr", "tnr", "kappa") if found.fail else ("accuracy", "kappa"))
        if name in names
    ]
    steps = [
        *(["Read the disagreements below: either side may be wrong."] if total else []),
        "To hold the judge to a policy and get a certificate, run `axcal certify`.",
    ]
    notes = [Text(note, "quiet") for note in found.notes]
    return Page(
        about="Agreement with people",
        headline=f"Agrees on {found.n - total:,} of {plural(found.n, 'item')}"
        if names or not found.ordinal
        else f"Rank correlation {bounded_rate(found.ordinal.rank_correlation)}",
        lead="This measures recorded verdicts. It certifies nothing.",
        step=steps[0],
        alerts=found.warnings,
        cards=[
            FindingCard(
                title=opening.title, columns={"Found": results, "Next": steps[1:]}, notes=notes
            )
        ],
        sections=[
            *(sections_of(ranking_blocks(found)) if found.ranking else []),
            Section("Measures", [*(parts if names else []), *extra, confidence]),
            *([Section("Confusion", [matrix])] if (matrix := agreement_matrix(found)) else []),
            *further,
            *_slices(found.slices),
        ],
        listing=Listing(
            title="Disagreements",
            words=("differing", ""),
            entries=entries,
            total=total,
            rest="`-o FILE` writes them all.",
        ),
    )


def agreement_matrix(found: Agreement) -> Matrix | None:
    """None when there are too many labels to read, or none that both sides share."""
    labels, counts = found.matrix.labels, found.matrix.counts
    if not 0 < len(labels) <= _WIDEST_MATRIX:
        return None
    verdicts = [*labels, "(other)"] if any(row[-1] for row in counts) else labels
    rows = [row[: len(verdicts)] for row in counts]
    return Matrix(f"{found.judge} against people", labels, verdicts, rows, "people")


def _behind(measure: str) -> Filters:
    """The disagreements that lower a measure."""
    kind = {"tpr": "missed defect", "tnr": "false alarm", "precision": "false alarm"}.get(measure)
    return {"mistake": kind} if kind else {}


def _slices(slices: list[SliceMeasures]) -> list[Section]:
    def name(part: SliceMeasures) -> Link:
        return Link(f"{part.by} = {part.value}", filters={f"column.{part.by}": part.value})

    about = "The least accurate come first. Choose one to read its disagreements."
    return [Section("Slices", [slice_table(slices, name)], about)] if slices else []


def _entry(found: Agreement, row: Disagreement) -> ListedItem:
    kind, usable = "", row.verdict in found.matrix.labels
    if row.human in found.fail and row.verdict not in found.fail:
        kind = "missed defect"
    elif found.fail and row.human not in found.fail and (row.verdict in found.fail or not usable):
        kind = "false alarm"
    facets = {"truth": row.human, "verdict": row.verdict if usable else "(other)", "mistake": kind}
    read_as = f", which is {row.verdict}" if usable and row.verdict != row.judge else ""
    raters = (
        f"{who}: {label}" + (f" ({row.notes[who]})" if who in row.notes else "")
        for who, label in row.ratings.items()
    )
    item, columns = _fields(row.texts)
    return ListedItem(
        id=row.id,
        wrong=True,
        label=kind or "differs",
        said=f"People said {shorten(row.human)}; the judge said {shorten(row.judge)}{read_as}.",
        facets={name: (value,) for name, value in facets.items() if value},
        columns=columns | row.slices,
        grounds={"raters": "\n".join(raters)},
        item=item,
    )


def _fields(cells: dict[str, str]) -> tuple[dict[str, object], dict[str, str]]:
    """The item's text, the longest first where no header tells, and its other columns."""
    rest, item = dict(cells), dict[str, object]()
    for field in _TEXT_FIELDS:
        if header := next((name for name in rest if names_field(name, field)), None):
            item[field] = rest.pop(header)
    prose = sorted((n for n in rest if len(rest[n]) > _LONGEST_VALUE), key=lambda n: -len(rest[n]))
    return item | {"extra": {name: rest.pop(name) for name in prose}}, short_cells(rest)

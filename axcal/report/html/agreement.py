"""The report of `agree`."""

from axcal.agreement.results import Agreement
from axcal.core.text import plural, shorten
from axcal.report.html.charts import Intervals, Matrix, rate_interval
from axcal.report.html.listing import Entry, Listing, fair_share
from axcal.report.html.page import Card, Page, Section, sections_of
from axcal.report.terminal.agreement import MEANINGS, measure_blocks
from axcal.report.view import Table, Text, bounded_rate

_WIDEST_MATRIX = 20


def agreement_page(found: Agreement) -> Page:
    opening, *further = sections_of(measure_blocks(found))
    table, confidence = opening.parts[:2]
    names = list(MEANINGS)[0 if found.fail else 4 :]
    parts = [
        Intervals("", [rate_interval(*MEANINGS[n], getattr(found, n).to_dict()) for n in names])
    ]
    extra = []
    if isinstance(table, Table) and (rows := table.rows[len(names) :]):
        extra = [Table(table.columns, rows)]
    chosen, total = fair_share(found.disagreements.values, lambda row: (row[1], row[2]))
    entries = [
        Entry(
            id=id,
            said=f"People said {shorten(human)}; the judge said {shorten(judge)}.",
            facets={"people": shorten(human, 40), "judge": shorten(judge, 40)},
        )
        for id, human, judge in chosen
    ]
    results = [
        f"{MEANINGS[name][0]} {bounded_rate(getattr(found, name))}: {MEANINGS[name][1]}."
        for name in (("tpr", "tnr", "kappa") if found.fail else ("accuracy", "kappa"))
    ]
    steps = [
        *(["Read the disagreements below: either side may be wrong."] if total else []),
        "To hold the judge to a policy and get a certificate, run `axcal certify`.",
    ]
    notes = [Text(note, "quiet") for note in found.notes]
    return Page(
        about="Agreement with people",
        headline=f"Agrees on {found.n - total:,} of {plural(found.n, 'item')}",
        lead="This measures recorded verdicts. It certifies nothing.",
        alerts=found.warnings,
        cards=[Card(title=opening.title, columns={"Found": results, "Next": steps}, notes=notes)],
        sections=[
            Section("Measures", [*parts, *extra, confidence]),
            Section("Confusion", [agreement_matrix(found) or Text("Too many labels.", "quiet")]),
            *further,
        ],
        listing=Listing("Disagreements", "", entries, total, "`-o FILE` writes them all."),
    )


def agreement_matrix(found: Agreement) -> Matrix | None:
    """None when there are too many labels to read."""
    labels, counts = found.matrix.labels, found.matrix.counts
    if len(labels) > _WIDEST_MATRIX:
        return None
    verdicts = [*labels, "(other)"] if any(row[-1] for row in counts) else labels
    rows = [row[: len(verdicts)] for row in counts]
    return Matrix(f"{found.judge} against people", labels, verdicts, rows, "people")

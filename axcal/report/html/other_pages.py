"""The reports of `agree` and `grade`."""

from collections.abc import Iterable, Sequence
from typing import Any

from axcal.core.text import plural, shorten
from axcal.report.html.charts import Intervals, Matrix, rate_interval
from axcal.report.html.listing import Entry, Listing, clip, fair_share
from axcal.report.html.page import Card, Page, Section, sections_of
from axcal.report.terminal.agreement import MEANINGS, agreement_blocks
from axcal.report.view import PROVISIONAL, Block, Table, Text, bounded_rate

_WIDEST_MATRIX = 20


def agreement_page(found: dict[str, Any], disagreements: Iterable[Sequence[str]]) -> Page:
    """`disagreements` are rows of id, the people's label and the judge's."""
    # The notes, warnings and disagreements have places of their own here.
    opening, *further = sections_of(
        agreement_blocks(found | {"disagreeing": 0, "notes": [], "warnings": []})
    )
    measures, confidence = opening.parts[:2]
    names = list(MEANINGS)[0 if found["fail"] else 4 :]
    parts = [Intervals("", [rate_interval(*MEANINGS[name], found[name]) for name in names])]
    extra = []
    if isinstance(measures, Table) and (rows := measures.rows[len(names) :]):
        extra = [Table(measures.columns, rows)]
    matrix = agreement_matrix(found)
    chosen, total = fair_share(disagreements, lambda row: (row[1], row[2]))
    entries = [
        Entry(
            id=id,
            label="",
            said=f"People said {shorten(human)}; the judge said {shorten(judge)}.",
            facets={"people": shorten(human, 40), "judge": shorten(judge, 40)},
        )
        for id, human, judge in chosen
    ]
    shown = ("tpr", "tnr", "kappa") if found["fail"] else ("accuracy", "kappa")
    card = Card(
        title=opening.title,
        columns={
            "Found": [
                f"{MEANINGS[name][0]} {bounded_rate(found[name])}: {MEANINGS[name][1]}."
                for name in shown
            ],
            "Next": [
                *(["Read the disagreements below: either side may be wrong."] if total else []),
                "To hold the judge to a policy and get a certificate, run `axcal certify`.",
            ],
        },
        notes=[Text(note, "quiet") for note in found["notes"]],
    )
    return Page(
        about="Agreement with people",
        headline=f"Agrees on {found['n'] - total:,} of {plural(found['n'], 'item')}",
        lead="This measures recorded verdicts. It certifies nothing.",
        alerts=found["warnings"],
        cards=[card],
        sections=[
            Section("Measures", [*parts, *extra, confidence]),
            Section("Confusion", [matrix or Text("Too many labels to draw.", "quiet")]),
            *further,
        ],
        listing=Listing("Disagreements", "", entries, total, "`-o FILE` writes them all."),
    )


def agreement_matrix(found: dict[str, Any]) -> Matrix | None:
    """None when there are too many labels to read."""
    labels, counts = found["matrix"]["labels"], found["matrix"]["counts"]
    if len(labels) > _WIDEST_MATRIX:
        return None
    verdicts = [*labels, "(other)"] if any(row[-1] for row in counts) else labels
    rows = [row[: len(verdicts)] for row in counts]
    return Matrix(f"{found['judge']} against people", labels, verdicts, rows, "people")


def grade_page(
    summary: dict[str, Any], blocks: Sequence[Block], rows: Iterable[dict[str, Any]]
) -> Page:
    criteria, rubric = summary["criteria"], summary["rubric"]
    rates = [
        rate_interval(id + suffix, about, c[key])
        for id, c in criteria.items()
        for suffix, about, key in (
            ("", f"as judged by {c['judge']}", "pass_rate"),
            (", corrected", "allowing for the judge's mistakes", "corrected_pass_rate"),
        )
    ]
    chosen, total = fair_share(
        (row for row in rows if row["verdict"] in ("fail", "error")),
        lambda row: (row["criterion"], row["verdict"]),
    )
    entries = [
        Entry(
            id=row["id"],
            label=row["verdict"],
            said="",
            facets={key: row[key] for key in ("criterion", "judge", "verdict")},
            grounds={
                "response": row["texts"].pop("response"),
                "reason": clip(row["reason"]),
                "quote, not found in the item" if row["evidence_found"] is False else "quote": clip(
                    row["evidence"]
                ),
            },
            texts=row["texts"],
        )
        for row in chosen
    ]
    failed, errors = (sum(c["counts"][k] for c in criteria.values()) for k in ("fail", "error"))
    return Page(
        about=f"Grades · rubric {rubric['name']}, version {rubric['version']}",
        headline=f"Graded {plural(summary['n'], 'item')}",
        lead=f"On {plural(len(criteria), 'criterion', 'criteria')}: "
        f"{plural(failed, 'failure')} and {plural(errors, 'error')}."
        + (" They are listed below, with the judge's reasons." if total else ""),
        alerts=[PROVISIONAL]
        if any(c["status"] == "provisional" for c in criteria.values())
        else [],
        sections=[
            Section("Pass rates", [Intervals("", rates)], "Each bar is a two-sided interval."),
            Section("Verdicts", [b for b in blocks[1:] if b != Text(PROVISIONAL, "warn")]),
        ],
        listing=Listing("Failures and errors", "", entries, total, "`-o FILE` writes them all."),
    )

"""The report of `grade`."""

from collections.abc import Iterable, Sequence

from axcal.core.text import plural
from axcal.grading.results import Grades, VerdictRow
from axcal.report.html.charts import Intervals, rate_interval
from axcal.report.html.listing import Entry, Listing, clip, fair_share
from axcal.report.html.page import Page, Section, plain_page
from axcal.report.view import PROVISIONAL, Block, Text


def grade_page(grades: Grades, blocks: Sequence[Block], rows: Iterable[VerdictRow]) -> Page:
    criteria, rubric = grades.criteria, grades.rubric
    if not criteria:
        return plain_page(blocks)
    rates = [
        rate_interval(id + suffix, about, rate.to_dict())
        for id, c in criteria.items()
        for suffix, about, rate in (
            ("", f"as judged by {c.judge}", c.pass_rate),
            (", corrected", "allowing for the judge's mistakes", c.corrected_pass_rate),
        )
    ]
    faulty = (_entry(row) for row in rows if row.texts)
    entries, total = fair_share(faulty, lambda entry: (entry.facets["criterion"], entry.label))
    failed, errors = (sum(c.counts[k] for c in criteria.values()) for k in ("fail", "error"))
    return Page(
        about=f"Grades · rubric {rubric['name']}, version {rubric['version']}",
        headline=f"Graded {plural(grades.n, 'item')}",
        lead=f"On {plural(len(criteria), 'criterion', 'criteria')}: "
        f"{plural(failed, 'failure')} and {plural(errors, 'error')}."
        + (" They are listed below, with the judge's reasons." if total else ""),
        alerts=[PROVISIONAL] * any(c.status == "provisional" for c in criteria.values()),
        sections=[
            Section("Pass rates", [Intervals("", rates)], "Each bar is a two-sided interval."),
            Section("Verdicts", [b for b in blocks[1:] if b != Text(PROVISIONAL, "warn")]),
        ],
        listing=Listing("Failures and errors", "", entries, total, "`-o FILE` writes them all."),
    )


def _entry(row: VerdictRow) -> Entry:
    verdict, texts = row.verdict, {name: clip(text) for name, text in row.texts.items()}
    judge = row.stamps["judge"]
    quote = "quote, not found in the item" if verdict.evidence_found is False else "quote"
    grounds = {"reason": clip(verdict.reason), quote: clip(verdict.evidence)}
    return Entry(
        id=row.id,
        label=verdict.outcome,
        said="",
        facets={"criterion": row.criterion, "judge": judge, "verdict": verdict.outcome},
        grounds={"response": texts.pop("response"), **grounds},
        texts=texts,
    )

"""The report of `grade`."""

from collections.abc import Iterable, Sequence

from axcal.core.text import plural
from axcal.core.verdicts import OUTCOMES
from axcal.grading.results import Grades, VerdictRow
from axcal.report.html.charts import Intervals, Link, rate_interval
from axcal.report.html.listing import MOST_ENTRIES, Entry, Listing, grounds_of, has_room
from axcal.report.html.page import Page, Section, plain_page, sections_of
from axcal.report.view import PROVISIONAL, Block, Heading, Table, Text


def grade_page(grades: Grades, blocks: Sequence[Block], rows: Iterable[VerdictRow]) -> Page:
    criteria, rubric = grades.criteria, grades.rubric
    if not criteria:
        return plain_page(blocks)
    rates = [
        rate_interval(id + suffix, about, rate, {"criterion": id, "show": "all"})
        for id, c in criteria.items()
        for suffix, about, rate in (
            ("", f"as judged by {c.judge}", c.pass_rate),
            (", corrected", "allowing for the judge's mistakes", c.corrected_pass_rate),
        )
    ]
    entries, total = _entries(rows), sum(sum(c.counts.values()) for c in criteria.values())
    failed, errors = (sum(c.counts[k] for c in criteria.values()) for k in ("fail", "error"))
    told = (_linked(block) for block in blocks[1:] if block != Text(PROVISIONAL, "warn"))
    verdicts, *further = sections_of([Heading("Verdicts"), *told])
    gate = [further.pop()] if any(c.gate for c in criteria.values()) else []
    return Page(
        about=f"Grades · rubric {rubric.name}, version {rubric.version}",
        headline=f"Graded {plural(grades.n, 'item')}",
        lead=f"On {plural(len(criteria), 'criterion', 'criteria')}: "
        f"{plural(failed, 'failure')} and {plural(errors, 'error')}."
        + (" They are listed below, with the judge's reasons." if failed + errors else ""),
        alerts=[PROVISIONAL] * any(c.status == "provisional" for c in criteria.values()),
        sections=[
            *gate,
            Section("Pass rates", [Intervals("", rates)], "Each bar is a two-sided interval."),
            verdicts,
            *further,
        ],
        listing=Listing(
            title="Items",
            about="Items that passed or were skipped come without their text.",
            words=("failed or unjudged", "passed or skipped"),
            entries=entries,
            total=total,
            rest="`-o FILE` writes every verdict.",
        ),
    )


def _linked(block: Block) -> Block:
    """The table of all criteria, with each count leading to its items."""
    if not isinstance(block, Table) or "status" not in block.columns:
        return block
    rows = [
        [
            Link(str(cell), filters={"criterion": str(row[0]), "verdict": name, "show": "all"})
            if name in OUTCOMES and cell != "0"
            else cell
            for name, cell in zip(block.columns, row, strict=True)
        ]
        for row in block.rows
    ]
    return Table(block.columns, rows)


def _entries(rows: Iterable[VerdictRow]) -> list[Entry]:
    """Failures and errors first. However many rows there are, it holds no more than a page can."""
    found: dict[bool, list[Entry]] = {True: [], False: []}
    used = {True: 0, False: 0}
    for row in rows:
        verdict, judge = row.verdict, row.stamps["judge"]
        wrong = verdict.outcome in ("fail", "error")
        if len(found[wrong]) == MOST_ENTRIES:
            continue
        grounds = grounds_of(verdict.reason, verdict.evidence, verdict.evidence_found)
        room = has_room(used[wrong], wrong)
        used[wrong] += sum(map(len, (*row.texts.values(), *grounds.values())))
        facets = {"criterion": (row.criterion,), "judge": (judge,), "verdict": (verdict.outcome,)}
        entry = Entry(
            id=row.id,
            wrong=wrong,
            label=verdict.outcome,
            said=f"\n{judge} · {row.criterion}",
            facets=facets,
            grounds=grounds if room else {},
            item=row.texts if room else None,
        )
        found[wrong].append(entry)
    return found[True] + found[False]

"""What `grade` returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.rubric import RubricInfo
from axcal.core.text import listing, plural, shorten
from axcal.core.verdicts import OUTCOMES
from axcal.grading.results import CriterionGrades, GateResult, Slice, VerdictRow, exit_code_of
from axcal.grading.table import TableGrader
from axcal.report.html.charts import Intervals, Link, rate_interval
from axcal.report.html.page import (
    MOST_ENTRIES,
    ListedItem,
    Listing,
    Page,
    Section,
    grounds_of,
    has_room,
    plain_page,
    sections_of,
)
from axcal.report.result import Result
from axcal.report.terminal.certification import to_spend
from axcal.report.view import (
    PROVISIONAL,
    TONES,
    Block,
    GateCase,
    Heading,
    Table,
    Text,
    bounded_rate,
    nearby,
)
from axcal.running.budget import Spend

_RATES = ("judge's pass rate", "corrected")
_MOST_SLICES = 12
_MOST_WARNINGS = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class GradeResult(Result):
    """`to_frame()` has a row for each item and criterion; the rows wait on disk until asked for.

    `by` holds the slices of each column by value. A dry run has no `criteria`, and its `judges`
    hold what a run would spend.
    """

    n: int
    groups: int | None = field(default=None, metadata=OPTIONAL)
    rubric: RubricInfo
    min_pass_rate: float | None = field(default=None, metadata=OPTIONAL)
    criteria: dict[str, CriterionGrades] = field(default_factory=dict)
    by: dict[str, dict[str, Slice]] | None = field(default=None, metadata=OPTIONAL)
    notes: list[Note]
    judges: dict[str, Spend]
    output: str | None = field(default=None, metadata=OPTIONAL)
    report: str | None = field(default=None, metadata=OPTIONAL)
    _table: TableGrader

    @property
    def exit_code(self) -> int:
        """1 under the pass mark; 3 if that is undecided or errors are too many; 2 if all are."""
        criteria = self.criteria.values()
        if any(c.counts["error"] == self.n for c in criteria):
            return 2
        unusable = any(c.too_many_errors for c in criteria)
        return exit_code_of(c.gate for c in criteria) or (3 if unusable else 0)

    def _cases(self) -> list[GateCase]:
        return _grading_cases(self)

    def _records(self) -> Sequence[object]:
        return [row.to_dict() for row in self._table.rows()]

    def _page(self) -> Page:
        return _grade_page(self, self._view(), self._table.rows())

    def _view(self) -> list[Block]:
        return _grading_view(self)


def _grading_view(grades: GradeResult) -> list[Block]:
    criteria, rubric = grades.criteria, grades.rubric
    warnings = [Text(note, "warn") for note in grades.notes]
    if not criteria:
        return dry_run_view(grades.judges, warnings)
    rows: list[list[str | Text]] = [
        [id, c.judge, Text(c.status, TONES[c.status]), *_figures(c)] for id, c in criteria.items()
    ]
    calls = sum(spend.calls for spend in grades.judges.values())
    footer = f"{plural(grades.groups or 0, 'group')}; {plural(calls, 'call')} made."
    for title, path in (("Verdicts", grades.output), ("Report", grades.report)):
        footer += f" {title}: {nearby(path)}" if path else ""
    gates = {id: c.gate for id, c in criteria.items() if c.gate}
    return [
        Heading(f"Graded {plural(grades.n, 'item')} under {rubric.name} {rubric.version}"),
        Table(("criterion", "judge", "status", *OUTCOMES, *_RATES), rows),
        *warnings,
        Text("A pass rate leaves skips out, and counts an error as no pass.", "quiet"),
        *dict.fromkeys(note for id, c in criteria.items() for note in _notes(id, c)),
        Text(footer, "quiet"),
        *(block for name, by in (grades.by or {}).items() for block in _slices(name, by)),
        *gate_view(f"a pass rate of at least {grades.min_pass_rate}", gates),
    ]


def _grading_cases(grades: GradeResult) -> list[GateCase]:
    cases = []
    for id, c in grades.criteria.items():
        provisional, notes = c.status == "provisional", [note.text for note in _notes(id, c)]
        rates = (
            f"The judge's pass rate is {bounded_rate(c.pass_rate)}, corrected {_figures(c)[-1]}."
        )
        message = " ".join([rates, *notes])
        cases.append(GateCase(id, "verdicts", not c.too_many_errors, message, provisional))
        if c.gate:
            cases.append(gate_case(id, f"pass rate at least {grades.min_pass_rate}", c.gate))
    return cases + warning_cases(grades.notes) if cases else []


def gate_view(demand: str, gates: Mapping[str, GateResult]) -> list[Block]:
    """A release gate's decision, and its reason for each criterion."""
    if not gates:
        return []
    result = {0: "pass", 1: "fail", 3: "undecided"}[exit_code_of(gates.values())]
    return [
        Heading(f"Release gate ({demand}): {result}", TONES[result]),
        *(Text(f"{id}: {g.result}. {g.reason}", TONES[g.result]) for id, g in gates.items()),
    ]


def gate_case(criterion: str, name: str, gate: GateResult) -> GateCase:
    return GateCase(criterion, name, gate.result == "pass", f"{gate.result}: {gate.reason}")


def warning_cases(notes: list[Note]) -> list[GateCase]:
    shown = enumerate(notes[:_MOST_WARNINGS], 1)
    return [GateCase("run", f"warning {n}", True, note, warns=True) for n, note in shown]


def dry_run_view(judges: Mapping[str, Spend], warnings: list[Text]) -> list[Block]:
    lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in judges.items()]
    return [*lines, *warnings, Text("Dry run: no call was made.", "quiet")]


def _figures(grades: CriterionGrades) -> list[str]:
    counts = [f"{grades.counts[outcome]:,}" for outcome in OUTCOMES]
    return [*counts, bounded_rate(grades.pass_rate), bounded_rate(grades.corrected_pass_rate)]


def _slices(column: str, slices: dict[str, Slice]) -> Iterator[Block]:
    """The lowest pass rates come first."""
    found = [(value, id, c) for value, part in slices.items() for id, c in part.criteria.items()]
    found.sort(key=lambda row: 2 if row[2].pass_rate.value is None else row[2].pass_rate.value)
    rows = [[shorten(value, 40), id, *_figures(c)] for value, id, c in found[:_MOST_SLICES]]
    yield Heading(f"By {column}")
    yield Table((column, "criterion", *OUTCOMES, *_RATES), rows)
    if len(found) > len(rows):
        yield Text(f"These are the lowest {len(rows)} of {len(found):,}; --json has all.", "quiet")


def _notes(id: str, grades: CriterionGrades) -> Iterator[Text]:
    if grades.too_many_errors:
        errors = f"{grades.counts['error']:,} of {sum(grades.counts.values()):,}"
        yield Text(f"{errors} verdicts on {id} are errors: more than `max_error_rate`.", "bad")
    if ids := grades.error_ids:
        where = "; -o FILE has each with its cause" if len(ids) > 1 else ""
        yield Text(f"No verdict on {id} for {listing(ids, 10)}{where}.", "warn")
    if cause := grades.first_error:
        yield Text(f"First error on {id} (--fresh asks again): {shorten(cause, 500)}", "warn")
    if reason := grades.corrected_pass_rate.reason:
        yield Text(f"The rate for {id} is only the judge's: {reason}.", "quiet")
    elif used := grades.correction:
        gaps = f", {used.passed_over:,} of them passed over" if used.passed_over else ""
        sample = f"a sample of {plural(used.size, 'item')}{gaps}"
        yield Text(f"The corrected rate for {id} rests on {sample}.", "warn" if gaps else "quiet")
    if grades.status == "provisional":
        yield Text(PROVISIONAL, "warn")


def _grade_page(grades: GradeResult, blocks: Sequence[Block], rows: Iterable[VerdictRow]) -> Page:
    criteria, rubric = grades.criteria, grades.rubric
    if not criteria:
        return plain_page(blocks)
    rates = [
        rate_interval(id + suffix, about, rate, {"criterion": id, "show": "all"})
        for id, c in criteria.items()
        for suffix, about, rate in (
            ("", f"as judged by {c.judge}", c.pass_rate),
            (", corrected", "by people's labels on these items", c.corrected_pass_rate),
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
        alerts=[PROVISIONAL] if any(c.status == "provisional" for c in criteria.values()) else [],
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


def _entries(rows: Iterable[VerdictRow]) -> list[ListedItem]:
    """Failures and errors first. However many rows there are, it holds no more than a page can."""
    found: dict[bool, list[ListedItem]] = {True: [], False: []}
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
        entry = ListedItem(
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

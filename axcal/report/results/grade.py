"""What `grade` returns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.rubric import RubricInfo, criterion_of
from axcal.core.scales import CONTRADICTION
from axcal.core.text import listing, plural, shorten
from axcal.core.verdicts import OUTCOMES
from axcal.grading.results import CriterionGrades, GateResult, Slice, VerdictRow, exit_code_of
from axcal.grading.table import TableGrader
from axcal.judges.masking import masked
from axcal.report.html.charts import Intervals, Link, rate_interval
from axcal.report.html.page import (
    MOST_ENTRIES,
    ListedItem,
    Listing,
    Page,
    Section,
    fields_of_item,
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

Row = tuple[Sequence[str | Text], CriterionGrades]
"""The first cells of a table's row, and the figures that follow them."""

_MOST_COUNTS = 13
_NO_OUTCOME = ("criterion", "judge", "class", "items")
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
    min_score: float | Mapping[str, float] | None = field(default=None, metadata=OPTIONAL)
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
        if any(c.counts["error"] == sum(c.counts.values()) for c in criteria):
            return 2
        unusable = any(c.too_many_errors for c in criteria)
        return exit_code_of(c.gate for c in criteria) or (3 if unusable else 0)

    def _cases(self) -> list[GateCase]:
        return _grading_cases(self)

    def _records(self) -> Sequence[object]:
        return [row.to_dict() for row in self._table.rows]

    def _page(self) -> Page:
        return _grade_page(self, _grading_view(self, None), iter(self._table.rows))

    def _view(self) -> list[Block]:
        return _grading_view(self, _MOST_SLICES)


def _grading_view(grades: GradeResult, most_slices: int | None) -> list[Block]:
    criteria, rubric = grades.criteria, grades.rubric
    warnings = [Text(note, "warn") for note in grades.notes]
    if not criteria:
        return dry_run_view(grades.judges, warnings)
    rows: list[Row] = [
        ((id, c.judge, Text(c.status, TONES[c.status])), c) for id, c in criteria.items()
    ]
    calls = sum(spend.calls for spend in grades.judges.values())
    footer = f"{plural(grades.groups or 0, 'group')}; {plural(calls, 'call')} made."
    for title, path in (("Verdicts", grades.output), ("Report", grades.report)):
        footer += f" {title}: {nearby(path)}" if path else ""
    gates = {id: c.gate for id, c in criteria.items() if c.gate}
    return [
        Heading(f"Graded {plural(grades.n, 'item')} under {rubric.name} {rubric.version}"),
        *_tables(("criterion", "judge", "status"), rows),
        *warnings,
        *dict.fromkeys(Text(_counting(c), "quiet") for c in criteria.values()),
        *dict.fromkeys(note for id, c in criteria.items() for note in _notes(id, c)),
        Text(footer, "quiet"),
        *(
            block
            for name, by in (grades.by or {}).items()
            for block in _slices(name, by, most_slices)
        ),
        *gate_view(
            " and ".join(dict.fromkeys(f"a {_mark(grades, id, 'of ')}" for id in gates)), gates
        ),
    ]


def _grading_cases(grades: GradeResult) -> list[GateCase]:
    cases = []
    for id, c in grades.criteria.items():
        provisional, notes = c.status == "provisional", [note.text for note in _notes(id, c)]
        rates = [
            f"The judge's {'share of ' * bool(c.shares)}{name} is {bounded_rate(own)}, "
            f"corrected {bounded_rate(corrected)}."
            for name, (own, corrected) in c.figures.items()
        ]
        message = " ".join([*rates, *notes])
        cases.append(GateCase(id, "verdicts", not c.too_many_errors, message, provisional))
        if c.gate:
            cases.append(gate_case(id, _mark(grades, id), c.gate))
    return cases + warning_cases(grades.notes) if cases else []


def gate_view(demand: str, gates: Mapping[str, GateResult]) -> list[Block]:
    """A release gate's decision, and its reason for each criterion."""
    if not gates:
        return []
    result = gate_result(gates.values())
    return [
        Heading(f"Release gate ({demand}): {result}", TONES[result]),
        *(Text(f"{id}: {g.result}. {g.reason}", TONES[g.result]) for id, g in gates.items()),
    ]


def gate_result(gates: Iterable[GateResult]) -> str:
    return {0: "pass", 1: "fail", 3: "undecided"}[exit_code_of(gates)]


def gate_case(criterion: str, name: str, gate: GateResult) -> GateCase:
    return GateCase(criterion, name, gate.result == "pass", f"{gate.result}: {gate.reason}")


def warning_cases(notes: list[Note]) -> list[GateCase]:
    shown = enumerate(notes[:_MOST_WARNINGS], 1)
    return [GateCase("run", f"warning {n}", True, note, warns=True) for n, note in shown]


def dry_run_view(judges: Mapping[str, Spend], warnings: list[Text]) -> list[Block]:
    lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in judges.items()]
    return [*lines, *warnings, Text("Dry run: no call was made.", "quiet")]


def _mark(grades: GradeResult, id: str, of: str = "") -> str:
    if not grades.criteria[id].score:
        return f"pass rate {of}at least {grades.min_pass_rate}"
    mark = grades.min_score[id] if isinstance(grades.min_score, Mapping) else grades.min_score
    return f"score no worse than {mark:g}"


def _counting(grades: CriterionGrades) -> str:
    if grades.shares:
        return "A share leaves skips out, and counts an error as no class."
    if CONTRADICTION in grades.counts:
        return "A pair's score is the share that b wins, a tie counting half. An error is a loss."
    if grades.score:
        return "A score leaves skips out, and counts an error as the worst answer."
    return "A pass rate leaves skips out, and counts an error as no pass."


def _tables(header: tuple[str, ...], rows: Sequence[Row]) -> list[Table]:
    """Criteria with the same columns share a table. Classes have a row each."""
    tables: dict[tuple[str, ...], list[list[str | Text]]] = {}
    for start, grades in rows:
        for name, figures in grades.figures.items():
            outcomes = [
                x for x in grades.counts if len(grades.counts) <= _MOST_COUNTS or x in OUTCOMES
            ]
            columns, cells = outcomes, [f"{grades.counts[outcome]:,}" for outcome in outcomes]
            if grades.shares:
                columns, cells, name = (
                    ["class", "items"],
                    [name, f"{grades.counts[name]:,}"],
                    "share",
                )
            key = (*header, *columns, f"judge's {name}", "corrected")
            tables.setdefault(key, []).append([*start, *cells, *map(bounded_rate, figures)])
    return [Table(columns, own) for columns, own in tables.items()]


def _slices(column: str, slices: dict[str, Slice], most: int | None) -> Iterator[Block]:
    """The lowest pass rates come first."""
    found = [(value, id, c) for value, part in slices.items() for id, c in part.criteria.items()]
    found.sort(
        key=lambda row: inf if (x := (row[2].score or row[2].pass_rate).value) is None else x
    )
    names = masked([value for value, _, _ in found[:most]])
    rows: list[Row] = [
        ((Link(shorten(name, 40), filters={f"column.{column}": value, "criterion": id}), id), c)
        for name, (value, id, c) in zip(names, found, strict=False)
    ]
    yield Heading(f"By {column}")
    yield from _tables((column, "criterion"), rows)
    if len(found) > len(rows):
        yield Text(
            f"These are the lowest {len(rows)} of {len(found):,}; --json and --report have all.",
            "quiet",
        )


def _notes(id: str, grades: CriterionGrades) -> Iterator[Text]:
    if grades.too_many_errors:
        errors = f"{grades.counts['error']:,} of {sum(grades.counts.values()):,}"
        yield Text(f"{errors} verdicts on {id} are errors: more than `max_error_rate`.", "bad")
    if ids := grades.error_ids:
        where = "; -o FILE has each with its cause" if len(ids) > 1 else ""
        yield Text(f"No verdict on {id} for {listing(ids, 10)}{where}.", "warn")
    if cause := grades.first_error:
        yield Text(f"First error on {id} (--fresh asks again): {shorten(cause, 500)}", "warn")
    if count := grades.counts.get(CONTRADICTION):
        yield Text(Note("about", subject=id, note=Note("contradictions", count=count)), "warn")
    figure = "score" if grades.score else "rate"
    if reason := next(iter(grades.figures.values()))[1].reason:
        yield Text(f"The {figure} for {id} is only the judge's: {reason}.", "quiet")
    elif used := grades.correction:
        gaps = f", {used.passed_over:,} of them passed over" if used.passed_over else ""
        sample = f"a sample of {plural(used.size, 'item')}{gaps}"
        yield Text(
            f"The corrected {figure} for {id} rests on {sample}.", "warn" if gaps else "quiet"
        )
    if grades.status == "provisional":
        yield Text(PROVISIONAL, "warn")


def _grade_page(grades: GradeResult, blocks: Sequence[Block], rows: Iterable[VerdictRow]) -> Page:
    criteria, rubric = grades.criteria, grades.rubric
    if not criteria:
        return plain_page(blocks)
    entries, total = _entries(rows), sum(sum(c.counts.values()) for c in criteria.values())
    told = (_linked(block) for block in blocks[1:] if block != Text(PROVISIONAL, "warn"))
    verdicts, *further = sections_of([Heading("Verdicts"), *told])
    gates = [c.gate for c in criteria.values() if c.gate]
    gate = [further.pop()] if gates else []
    whose = (
        ", by the judge"
        if any(g.basis == "judge" and g.result != "undecided" for g in gates)
        else ""
    )
    return Page(
        about=f"Grades · rubric {rubric.name}, version {rubric.version}",
        headline=f"Release gate: {gate_result(gates)}{whose}"
        if gates
        else f"Graded {plural(grades.n, 'item')}",
        tone=TONES[gate_result(gates)] if gates else "plain",
        lead=" ".join(
            f"`{id}`: the judge's {name} is {bounded_rate(own)}"
            + (f"; corrected, {bounded_rate(corrected)}." if corrected.value is not None else ".")
            for id, c in criteria.items()
            if not c.shares
            for name, (own, corrected) in c.figures.items()
        ),
        alerts=[PROVISIONAL] if any(c.status == "provisional" for c in criteria.values()) else [],
        sections=[
            *gate,
            *_bars(criteria),
            verdicts,
            *further,
        ],
        listing=Listing(
            title="Items",
            about="Only items that failed, scored poorly or got no verdict come with their text. "
            "A sealed item stands under people's label.",
            words=("poor or unjudged", "others"),
            entries=entries,
            total=total,
            rest="`-o FILE` writes every verdict.",
        ),
    )


def _bars(criteria: Mapping[str, CriterionGrades]) -> list[Section]:
    """Of the figures that run from 0 to 1, which a scale's do not."""
    rates = [
        rate_interval(title + suffix, about, rate, {"criterion": id, "show": "all"})
        for id, c in criteria.items()
        if not c.score or "pass" in c.counts or CONTRADICTION in c.counts
        for name, (own, corrected) in c.figures.items()
        for title in [f"{id}: {name}" if c.shares else id]
        for suffix, about, rate in (
            ("", f"as judged by {c.judge}", own),
            (", corrected", "by people's labels on these items", corrected),
        )
    ]
    plain = not any(c.score or c.shares for c in criteria.values())
    title, about = (
        "Pass rates" if plain else "Rates and scores",
        "Each bar is a two-sided interval.",
    )
    return [Section(title, [Intervals("", rates)], about)] if rates else []


def _linked(block: Block) -> Block:
    """The table of all criteria, with each count leading to its items."""
    if not isinstance(block, Table) or "status" not in block.columns:
        return block
    rows = [
        [
            Link(str(cell), filters={"criterion": str(row[0]), "verdict": name, "show": "all"})
            if str(cell).replace(",", "").isdecimal() and cell != "0" and name not in _NO_OUTCOME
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
        wrong, criterion = row.item is not None, criterion_of(row.criterion)
        if len(found[wrong]) == MOST_ENTRIES:
            continue
        grounds = grounds_of(verdict.reason, verdict.evidence, verdict.evidence_found)
        room = has_room(used[wrong], wrong)
        fields = fields_of_item(row.item) if row.item and room else {}
        used[wrong] += len(str(fields)) + sum(map(len, grounds.values()))
        facets = {"criterion": (criterion,), "judge": (judge,), "verdict": (verdict.outcome,)}
        entry = ListedItem(
            id=row.id,
            wrong=wrong,
            label=verdict.outcome,
            said=f"\n{judge} · {row.criterion}",
            facets=facets,
            grounds=grounds if room else {},
            columns=row.cells | row.slices,
            item=fields if room else None,
        )
        found[wrong].append(entry)
    return found[True] + found[False]

"""The one-screen account of `grade`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from axcal.core.text import listing, plural, shorten
from axcal.core.verdicts import OUTCOMES
from axcal.grading.results import CriterionGrades, GateResult, Grades, Slice, exit_code_of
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

_MOST_SLICES = 12
_MOST_WARNINGS = 5


def grading_view(grades: Grades) -> list[Block]:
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
    said = {c.corrected_pass_rate.reason for c in criteria.values()}
    gates = {id: c.gate for id, c in criteria.items() if c.gate}
    return [
        Heading(f"Graded {plural(grades.n, 'item')} under {rubric.name} {rubric.version}"),
        Table(("criterion", "judge", "status", *OUTCOMES, "pass rate", "corrected"), rows),
        *warnings,
        Text("A pass rate leaves skips out, and counts an error as no pass.", "quiet"),
        *dict.fromkeys(note for id, c in criteria.items() for note in _notes(id, c)),
        Text(footer, "quiet"),
        *(block for name, by in (grades.by or {}).items() for block in _slices(name, by, said)),
        *gate_view(f"a pass rate of at least {grades.min_pass_rate}", gates),
    ]


def grading_cases(grades: Grades) -> list[GateCase]:
    cases = []
    for id, c in grades.criteria.items():
        provisional, notes = c.status == "provisional", [note.text for note in _notes(id, c)]
        rates = f"Pass rate {bounded_rate(c.pass_rate)}, corrected {_figures(c)[-1]}."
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


def warning_cases(notes: list[str]) -> list[GateCase]:
    shown = enumerate(notes[:_MOST_WARNINGS], 1)
    return [GateCase("run", f"warning {n}", True, note, warns=True) for n, note in shown]


def dry_run_view(judges: Mapping[str, Spend], warnings: list[Text]) -> list[Block]:
    lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in judges.items()]
    return [*lines, *warnings, Text("Dry run: no call was made.", "quiet")]


def _figures(grades: CriterionGrades) -> list[str]:
    counts = [f"{grades.counts[outcome]:,}" for outcome in OUTCOMES]
    rate = grades.corrected_pass_rate
    # An estimate just outside 0 to 1 has no value, but its bounds hold.
    bounds = (
        "" if rate.low is None or rate.value is not None else f"{rate.low:.2f} to {rate.high:.2f}"
    )
    return [*counts, bounded_rate(grades.pass_rate), bounds or bounded_rate(rate)]


def _slices(column: str, slices: dict[str, Slice], said: set[str | None]) -> Iterator[Block]:
    """The lowest pass rates come first. Reasons that were `said` of the whole are not repeated."""
    found = [(value, id, c) for value, part in slices.items() for id, c in part.criteria.items()]
    found.sort(key=lambda row: 2 if row[2].pass_rate.value is None else row[2].pass_rate.value)
    rows = [[shorten(value, 40), id, *_figures(c)] for value, id, c in found[:_MOST_SLICES]]
    yield Heading(f"By {column}")
    yield Table((column, "criterion", *OUTCOMES, "pass rate", "corrected"), rows)
    if len(found) > len(rows):
        yield Text(f"These are the lowest {len(rows)} of {len(found):,}; --json has all.", "quiet")
    withheld = defaultdict(list)
    for value, _, c in found[:_MOST_SLICES]:
        if c.corrected_pass_rate.low is None and c.corrected_pass_rate.reason not in said:
            withheld[c.corrected_pass_rate.reason].append(shorten(value, 40))
    for reason, values in withheld.items():
        yield Text(f"No corrected rate for {listing(dict.fromkeys(values))}: {reason}.", "quiet")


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
        what = "No" if grades.corrected_pass_rate.low is None else "Only bounds on the"
        yield Text(f"{what} corrected rate for {id}: {reason.rstrip('.')}.", "warn")
    elif grades.correction:
        yield Text(f"The correction assumes that {grades.correction.assumes}.", "quiet")
    if grades.status == "provisional":
        yield Text(PROVISIONAL, "warn")

"""The one-screen account of `grade`."""

from collections.abc import Iterator, Mapping

from axcal.core.text import plural, shorten
from axcal.core.verdicts import OUTCOMES
from axcal.grading.results import CriterionGrades, Grades
from axcal.report.terminal.certification import to_spend
from axcal.report.view import PROVISIONAL, TONES, Block, Heading, Table, Text, bounded_rate, nearby
from axcal.running.budget import Spend


def grading_view(grades: Grades) -> list[Block]:
    criteria, rubric = grades.criteria, grades.rubric
    warnings = [Text(note, "warn") for note in grades.notes]
    if not criteria:
        return dry_run_view(grades.judges, warnings)
    rows: list[list[str | Text]] = [
        [
            *(id, c.judge, Text(c.status, TONES[c.status])),
            *(f"{c.counts[outcome]:,}" for outcome in OUTCOMES),
            *(bounded_rate(c.pass_rate), bounded_rate(c.corrected_pass_rate)),
        ]
        for id, c in criteria.items()
    ]
    calls = sum(spend.calls for spend in grades.judges.values())
    footer = f"{plural(grades.groups or 0, 'group')}; {plural(calls, 'call')} made."
    for title, path in (("Verdicts", grades.output), ("Report", grades.report)):
        footer += f" {title}: {nearby(path)}" if path else ""
    return [
        Heading(f"Graded {plural(grades.n, 'item')} under {rubric['name']} {rubric['version']}"),
        Table(("criterion", "judge", "status", *OUTCOMES, "pass rate", "corrected"), rows),
        *warnings,
        Text("A pass rate leaves skips out, and counts an error as no pass.", "quiet"),
        *dict.fromkeys(note for id, c in criteria.items() for note in _notes(id, c)),
        Text(footer, "quiet"),
    ]


def dry_run_view(judges: Mapping[str, Spend], warnings: list[Text]) -> list[Block]:
    lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in judges.items()]
    return [*lines, *warnings, Text("Dry run: no call was made.", "quiet")]


def _notes(id: str, grades: CriterionGrades) -> Iterator[Text]:
    if cause := grades.first_error:
        yield Text(f"First error on {id} (--fresh asks again): {shorten(cause, 160)}", "warn")
    if reason := grades.corrected_pass_rate.reason:
        yield Text(f"No corrected rate for {id}: {reason.rstrip('.')}.", "warn")
    elif grades.correction:
        yield Text(f"The correction assumes that {grades.correction.assumes}.", "quiet")
    if grades.status == "provisional":
        yield Text(PROVISIONAL, "warn")

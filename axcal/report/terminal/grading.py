"""The one-screen account of `grade`, from its summary."""

from collections.abc import Iterator
from typing import Any

from axcal.core.text import plural, shorten
from axcal.core.verdicts import OUTCOMES
from axcal.report.terminal.certification import to_spend
from axcal.report.view import PROVISIONAL, TONES, Block, Heading, Table, Text, bounded_rate, nearby


def grading_view(summary: dict[str, Any]) -> list[Block]:
    criteria, rubric = summary["criteria"], summary["rubric"]
    warnings = [Text(note, "warn") for note in summary["notes"]]
    if not criteria:
        lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in summary["judges"].items()]
        return [*lines, *warnings, Text("Dry run: no call was made.", "quiet")]
    rows = [
        [
            *(id, c["judge"], Text(c["status"], TONES[c["status"]])),
            *(f"{c['counts'][outcome]:,}" for outcome in OUTCOMES),
            *(bounded_rate(c["pass_rate"]), bounded_rate(c["corrected_pass_rate"])),
        ]
        for id, c in criteria.items()
    ]
    calls = sum(spend["calls"] for spend in summary["judges"].values())
    footer = f"{plural(summary['groups'], 'group')}; {plural(calls, 'call')} made."
    for title, key in (("Verdicts", "output"), ("Report", "report")):
        footer += f" {title}: {nearby(summary[key])}" if key in summary else ""
    return [
        Heading(
            f"Graded {plural(summary['n'], 'item')} under {rubric['name']} {rubric['version']}"
        ),
        Table(("criterion", "judge", "status", *OUTCOMES, "pass rate", "corrected"), rows),
        *warnings,
        Text("A pass rate leaves skips out, and counts an error as no pass.", "quiet"),
        *dict.fromkeys(note for id, totals in criteria.items() for note in _notes(id, totals)),
        Text(footer, "quiet"),
    ]


def _notes(id: str, totals: dict[str, Any]) -> Iterator[Text]:
    if cause := totals["first_error"]:
        yield Text(f"First error on {id} (--fresh asks again): {shorten(cause, 160)}", "warn")
    if reason := totals["corrected_pass_rate"].get("reason"):
        yield Text(f"No corrected rate for {id}: {reason.rstrip('.')}.", "warn")
    elif totals["correction"]:
        yield Text(f"The correction assumes that {totals['correction']['assumes']}.", "quiet")
    if totals["status"] == "provisional":
        yield Text(PROVISIONAL, "warn")

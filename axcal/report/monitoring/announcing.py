"""What a command's drawn labels did to the certificates."""

from collections.abc import Sequence

from axcal.certificates.findings import SpotCheckFinding
from axcal.core.notes import Note
from axcal.project.loading import Project
from axcal.report.terminal.text import show
from axcal.report.view import Text


def announce_findings(project: Project, findings: Sequence[SpotCheckFinding]) -> list[Note]:
    """Tell them on stderr, and return those that a result should carry as warnings."""
    warnings = [found.message for found in findings if found.finding != "shown"]
    if any(found.finding == "withdrawn" for found in findings):
        warnings.append(Note("after_a_withdrawal", calibrate=project.command("calibrate")))
    gains = [Text(found.message, "good") for found in findings if found.finding == "shown"]
    show([*gains, *(Text(warning, "bad") for warning in warnings)], stderr=True)
    return warnings

"""The withdrawals by spot checks that no judge has answered yet."""

from dataclasses import dataclass
from datetime import datetime

from axcal.certificates.certificate import held_certificate
from axcal.certificates.findings import SpotCheckFinding, unanswered, withdrawals
from axcal.core.notes import Note
from axcal.monitoring.trend import NamedRun
from axcal.project.loading import Project


@dataclass(frozen=True, kw_only=True)
class CertificateChange:
    """Something that spot checks did to a certificate. `run` names the one whose labels did it."""

    finding: str
    criterion: str
    judge: str
    level: str | None
    at: datetime
    run: str | None
    message: Note

    @classmethod
    def of(cls, found: SpotCheckFinding, runs: list[NamedRun]) -> "CertificateChange":
        return cls(
            finding=found.finding,
            criterion=found.criterion,
            judge=found.judge,
            level=found.level,
            at=found.at,
            run=next((run.name for run in runs if run.release == found.release), None),
            message=found.message,
        )


def unanswered_withdrawals(
    project: Project, findings: list[SpotCheckFinding]
) -> list[SpotCheckFinding]:
    """For each criterion the latest, unless some judge has been certified on its labels since."""
    held = list(filter(None, (held_certificate(project, name) for name in project.judges)))
    alarms = []
    for criterion in project.rubric.criteria:
        own = withdrawals(findings, criterion)
        granted = [c for c in held if criterion.id in c.granted]
        if own and all(unanswered(findings, c, criterion.id) for c in granted):
            alarms.append(own[-1])
    return alarms

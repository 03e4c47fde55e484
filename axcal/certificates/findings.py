"""What spot checks have found of a judge, and what that does to its certificate.

The certificate's file stays as it was issued. The findings are lines of the ledger.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import AwareDatetime

from axcal.certificates.certificate import Bindings, Certificate
from axcal.core.digest import digest
from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level
from axcal.core.rubric import Criterion
from axcal.core.settings import Settings
from axcal.decision.levels import lowest, reaches


class SpotCheckFinding(Settings):
    """A line of the ledger.

    Attributes:
        finding: The judge fell below its policy and the certificate is `withdrawn`; it fell below
            a higher level, which is `lowered`; or the labels have `shown` its policy or a level.
        level: What is left to it, or what was shown.
        release: The one whose labels decided.
        rates: The names of the checks that fell.
        before: The releases that were checked before the fall began.
    """

    format: Literal[3] = 3
    event: Literal["spot_check"] = "spot_check"
    at: AwareDatetime
    finding: Literal["withdrawn", "lowered", "shown"]
    criterion: str
    wording: str
    judge: str
    judge_hash: str
    level: Level | None = None
    release: str
    rates: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    reason: str = ""

    @property
    def message(self) -> Note:
        if self.finding == "withdrawn":
            return Note("finding_withdrawn", found=self)
        if self.finding == "lowered":
            return Note("finding_lowered", found=self, level=self.level or "none")
        shown = f"the level {self.level}" if self.level else "that it meets its policy"
        return Note("finding_shown", found=self, level=shown)

    def is_about(self, bindings: Bindings, criterion: str) -> bool:
        """Whether it is about this judge, with the criterion in these words."""
        own = watched_hash(bindings), bindings.wording_hash(criterion)
        return (self.judge_hash, self.wording) == own


@dataclass(frozen=True)
class Cover:
    """At what level a certificate covers a criterion today, and until when."""

    level: Level | None
    expires: datetime


def watched_hash(bindings: Bindings) -> str:
    return digest([bindings.judge, bindings.threshold])[:12]


def withdrawals(
    findings: Sequence[SpotCheckFinding], criterion: Criterion
) -> list[SpotCheckFinding]:
    """Those of any judge, as all have to answer for them. A new id or new words undo none."""
    found = (finding for finding in findings if finding.finding == "withdrawn")
    return [
        f
        for f in found
        if f.criterion == criterion.id or criterion.wording_hash.startswith(f.wording)
    ]


def unanswered(
    findings: Sequence[SpotCheckFinding], certificate: Certificate, criterion: str
) -> SpotCheckFinding | None:
    """The latest withdrawal, unless the judge was certified on the labels behind it."""
    latest = withdrawals(findings, certificate.rubric_criteria[criterion])[-1:]
    answered = certificate.criteria[criterion].after_withdrawal
    return next((f for f in latest if not answered or f.at > answered), None)


def lowered_levels(
    findings: Sequence[SpotCheckFinding], bindings: Bindings
) -> dict[str, Level | None]:
    """By criterion, the most that the labels from before a fall can earn this judge."""
    lowerings = [finding for finding in findings if finding.finding == "lowered"]
    left = {id: [f.level for f in lowerings if f.is_about(bindings, id)] for id in bindings.asked}
    return {id: lowest(levels) for id, levels in left.items() if levels}


def cover_of(
    findings: Sequence[SpotCheckFinding], certificate: Certificate, criterion: str, *, gains: bool
) -> Cover:
    """The certificate and each showing hold for `valid_days`, at a level that a fall can lower.

    Without `gains`, spot checks can only take away.
    """
    record, life = certificate.criteria[criterion], certificate.policy[criterion]["valid_days"]
    covers = [Cover(record.level, certificate.expires)]
    for found in (finding for finding in findings if finding.is_about(certificate, criterion)):
        if found.finding == "withdrawn":
            covers = covers[:1]
        elif found.finding == "lowered":
            covers = [Cover(lowest([c.level, found.level]), c.expires) for c in covers]
        elif gains and record.basis == "human":
            covers.append(Cover(found.level, found.at + timedelta(days=life)))
    now = datetime.now(UTC)
    held = [x for x in LEVELS if any(reaches(c.level, x) and c.expires > now for c in covers)]
    return Cover(held[-1] if held else None, max(cover.expires for cover in covers))

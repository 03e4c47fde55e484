"""The four-way decision on one judge and one criterion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from axcal.decision import advice as explain
from axcal.decision.checks import Check
from axcal.decision.evidence import FAIL, PASS, Evidence
from axcal.decision.gaps import Gap, find_gaps, tie_gaps
from axcal.decision.measures import measure
from axcal.decision.specs import has_human_labels, specs_for
from axcal.decision.status import Status
from axcal.project.policy import Thresholds
from axcal.stats.rate import Confusion

EARLY_LOOKS = 3
"""How often one run may ask `clearly_rejected`."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A status with its grounds. The words are worked out when they are first read."""

    status: Status
    checks: list[Check]
    confusion: Confusion | None
    gaps: list[Gap]
    thresholds: Thresholds

    @cached_property
    def reasons(self) -> list[str]:
        """Why this status, worst first."""
        return explain.reasons(self.status, self.checks, self.gaps)

    @cached_property
    def next_steps(self) -> list[str]:
        """What to change or add, and about how much."""
        return explain.next_steps(self.status, self.checks, self.gaps, self.confusion)

    @cached_property
    def notes(self) -> list[str]:
        """Warnings that do not change the status, then the evidence that was not supplied."""
        return explain.notes(self.checks, self.thresholds)


def decide(
    criterion: str,
    evidence: Evidence,
    thresholds: Thresholds,
    *,
    candidates: int = 1,
    tied: float = 0,
) -> Decision:
    """Decide on bounds. `candidates` is the number of judges that compete for this criterion.

    `tied` is the share of labelled responses that were left out because their raters tie.

    Required checks need no correction for their number: a judge that falls short on one measure
    is certified only if that very check passes. Any one veto rejects, so they share their risk.
    """
    specs = specs_for(evidence, thresholds)
    vetoes = sum(spec.role == "veto" for spec in specs)
    risk = thresholds.risk(candidates)
    checks = [
        measure(criterion, spec, evidence, 1 - (risk / vetoes if spec.role == "veto" else risk))
        for spec in specs
    ]
    gaps = [*tie_gaps(tied, thresholds), *find_gaps(specs, thresholds)]

    status: Status
    if any(check.outcome == "fail" for check in checks):
        status = "rejected"
    elif gaps or any(check.role == "required" and check.outcome != "pass" for check in checks):
        status = "inconclusive"
    else:
        status = "certified" if has_human_labels(evidence) else "provisional"
    return Decision(
        status=status,
        checks=checks,
        confusion=_confusion(evidence),
        gaps=gaps,
        thresholds=thresholds,
    )


def clearly_rejected(evidence: Evidence, thresholds: Thresholds, *, candidates: int = 1) -> bool:
    """Whether a random sample of whole groups already shows that the rest need not be judged.

    The risk is shared among all checks and `EARLY_LOOKS` looks. That is stricter than `decide`,
    which therefore rejects on the same evidence. Stopping only ever rejects, so it cannot add
    to false certificates.
    """
    # Human labels outside the sample could yet make subtle defects a matter of report only.
    specs = [spec for spec in specs_for(evidence, thresholds) if spec.severity != "subtle"]
    for spec in specs:
        risk = thresholds.risk(candidates) / (EARLY_LOOKS * len(specs))
        check = measure("", spec, evidence, 1 - risk)
        if check.name == "error_rate":
            if check.low is not None and check.low > thresholds.max_error_rate:
                return True
        elif check.outcome == "fail":
            return True
    return False


def _confusion(evidence: Evidence) -> Confusion | None:
    human, right = evidence.role == "human", evidence.verdicts[:, 0] == evidence.truth
    bad, good = human & (evidence.truth == FAIL), human & (evidence.truth == PASS)
    cells = {"tp": bad & right, "fn": bad & ~right, "fp": good & ~right, "tn": good & right}
    counts = {name: int(np.count_nonzero(rows)) for name, rows in cells.items()}
    return Confusion(**counts) if any(counts.values()) else None

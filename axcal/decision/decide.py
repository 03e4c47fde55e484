"""The four-way decision on one judge and one criterion."""

from dataclasses import dataclass, field
from functools import cached_property

from axcal.decision import advice, reasons
from axcal.decision.advice import Advisor, Step
from axcal.decision.checks import Check
from axcal.decision.evidence import Evidence
from axcal.decision.forecast import Outlook, first_batch, label_outlook
from axcal.decision.gaps import Gap, find_gaps, too_many_ties
from axcal.decision.levels import UNLEVELLED, Basis, NextLevel, highest_shown, reaches
from axcal.decision.measures import measure
from axcal.decision.specs import MEASURES, bases, specs_for
from axcal.decision.status import Status
from axcal.project.policy import LEVELS, Level, Thresholds
from axcal.stats.rate import Confusion

EARLY_LOOKS = 3
"""How often one run may ask `clearly_rejected`."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A status with its grounds. Levels and words are worked out when they are first read."""

    status: Status
    basis: Basis
    checks: list[Check]
    gaps: list[Gap]
    thresholds: Thresholds
    evidence: Evidence = field(repr=False, compare=False)
    candidates: int
    tied: float
    advisor: Advisor

    @cached_property
    def confusion(self) -> Confusion | None:
        """Counts on human labels."""
        return self.evidence.confusion()

    @cached_property
    def level(self) -> Level | None:
        """The highest level that human labels show, whatever the policy asks."""
        if self.basis in UNLEVELLED or self.thresholds.rater_margin:
            return None
        policy, checks = self.thresholds.for_level("basic"), self.checks
        if policy.confidence != self.thresholds.confidence:
            specs = (s for s in specs_for(self.evidence, policy) if s.name in MEASURES)
            confidence = 1 - policy.risk(self.candidates)
            checks = [measure("", s, self.evidence, confidence, policy.anytime) for s in specs]
        shown = highest_shown({c.name: c.low for c in checks if c.evidence == "human"})
        settled = (at for at in LEVELS if not too_many_ties(self.tied, policy.for_level(at)))
        return [None, *(level for level in settled if reaches(shown, level))][-1]

    @cached_property
    def next_level(self) -> NextLevel | None:
        """None at the top, without labels of both classes, and where no level can be earned."""
        above = [level for level in LEVELS if not reaches(self.level, level)]
        unlevelled = self.basis in UNLEVELLED or self.thresholds.rater_margin
        if unlevelled or not above or not self.evidence.has_both_classes("human"):
            return None
        policy = self.thresholds.for_level(above[0])
        found = label_outlook(self.evidence, policy, candidates=self.candidates)
        if too_many_ties(self.tied, policy):
            return NextLevel(level=above[0], labels=None, chance=0.0)
        return NextLevel(level=above[0], labels=found.labels, chance=found.chance)

    @cached_property
    def level_line(self) -> str:
        """The level, what it is fit for, and what the next would take."""
        return reasons.level_line(self.level, self.next_level, self.basis)

    @cached_property
    def reasons(self) -> list[str]:
        """Why this status, worst first."""
        return reasons.reasons(self.status, self.basis, self.checks, self.gaps)

    @cached_property
    def notes(self) -> list[str]:
        """Warnings that do not change the status, then the evidence that was not supplied."""
        return reasons.notes(self.checks, self.thresholds, self.evidence)

    @property
    def next_steps(self) -> list[str]:
        """What to do, best first. Each ends in one command."""
        return [f"{step.words}: `{self.advisor.command(*step.command)}`" for step in self._steps]

    @property
    def command(self) -> str | None:
        """The command of the first step."""
        return self.advisor.command(*self._steps[0].command) if self._steps else None

    @cached_property
    def next_batch(self) -> int:
        """How many more labels to collect before the next look; never none."""
        wanted = self._outlook.labels
        if self.status == "certified":
            wanted = self.next_level.labels if self.next_level else None
        elif not self.evidence.has_both_classes("human"):
            wanted = first_batch(self.thresholds, candidates=self.candidates)
        return advice.batch_size(wanted, self.checks, self.thresholds)

    @cached_property
    def _outlook(self) -> Outlook:
        role = "program" if self.basis == "program" else "human"
        if self.basis == "raters":
            return advice.outlook_against_raters(self.checks)
        return label_outlook(self.evidence, self.thresholds, candidates=self.candidates, role=role)

    @cached_property
    def _steps(self) -> list[Step]:
        if self.status == "certified":
            return []
        if self.status == "rejected":
            return advice.after_rejection(self.checks, self.advisor)
        if self.status == "provisional":
            return [advice.after_provisional(self._outlook, labelled=bool(self.confusion))]
        return advice.while_inconclusive(
            self.checks, self.gaps, self._outlook, self.thresholds, self.level, self.advisor
        )


def decide(
    criterion: str,
    evidence: Evidence,
    thresholds: Thresholds,
    *,
    candidates: int = 1,
    tied: float = 0,
    advisor: Advisor | None = None,
) -> Decision:
    """Decide on bounds. `candidates` is the number of judges that compete for this criterion.

    `tied` is the share of labelled responses that were left out because their raters tie.

    Required checks need no correction for their number: a judge that falls short on one measure
    is certified only if that very check passes. Any one veto rejects, so they share their risk.
    """

    def on(basis: Basis) -> Decision:
        specs = specs_for(evidence, thresholds, basis)
        risk, vetoes = thresholds.risk(candidates), sum(spec.shares_risk for spec in specs)
        checks = [
            measure(criterion, spec, evidence, confidence, thresholds.anytime)
            for spec in specs
            for confidence in [1 - (risk / vetoes if spec.shares_risk else risk)]
        ]
        gaps = find_gaps(evidence, specs, thresholds, basis, tied)
        status: Status = "provisional" if basis == "planted" else "certified"
        if any(check.outcome == "fail" for check in checks):
            status = "rejected"
        elif gaps or any(check.role == "required" and check.outcome != "pass" for check in checks):
            status = "inconclusive"
        return Decision(
            status=status,
            basis=basis,
            checks=checks,
            gaps=gaps,
            thresholds=thresholds,
            evidence=evidence,
            candidates=candidates,
            tied=tied,
            advisor=advisor or Advisor(),
        )

    strongest, *weaker = bases(evidence, thresholds)
    decision = on(strongest)
    # Labels that neither certify nor reject take nothing away from what other evidence earns.
    for other in map(on, weaker if decision.status == "inconclusive" else ()):
        if other.status in ("certified", "provisional"):
            return other
        if other.basis == "examples":
            decision = other
    return decision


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
        check = measure("", spec, evidence, 1 - risk, thresholds.anytime)
        if check.name == "error_rate":
            if check.low is not None and check.low > thresholds.max_error_rate:
                return True
        elif check.outcome == "fail":
            return True
    return False

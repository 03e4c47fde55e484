"""The four-way decision on one judge and one criterion."""

from dataclasses import dataclass, field
from functools import cached_property

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.decision import advice, reasons
from axcal.decision.advice import Advisor, Step
from axcal.decision.checks import Check
from axcal.decision.forecast import Outlook, first_batch, label_outlook
from axcal.decision.gaps import Gap, find_gaps, too_many_ties
from axcal.decision.levels import UNLEVELLED, Basis, NextLevel, Status, highest_shown, reaches
from axcal.decision.measures import measure
from axcal.decision.specs import MEASURES, bases, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, PASS, Observations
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
    observations: Observations = field(repr=False, compare=False)
    candidates: int
    tied: float
    advisor: Advisor

    @cached_property
    def confusion(self) -> Confusion | None:
        """Counts on human labels."""
        rows = self.observations.rows("human", PASS, FAIL)
        return Metrics(self.observations).confusion(rows) if len(rows) else None

    @cached_property
    def level(self) -> Level | None:
        """The highest level that human labels show, whatever the policy asks."""
        if self.basis in UNLEVELLED or self.thresholds.rater_margin:
            return None
        policy, checks = self.thresholds.for_level("basic"), self.checks
        if policy.confidence != self.thresholds.confidence:
            specs = (s for s in specs_for(self.observations, policy) if s.name in MEASURES)
            metrics = Metrics(self.observations, 1 - policy.risk(self.candidates), policy.anytime)
            checks = [measure("", spec, metrics) for spec in specs]
        shown = highest_shown({c.name: c.low for c in checks if c.evidence == "human"})
        settled = (at for at in LEVELS if not too_many_ties(self.tied, policy.for_level(at)))
        return [None, *(level for level in settled if reaches(shown, level))][-1]

    @cached_property
    def next_level(self) -> NextLevel | None:
        """None at the top, without labels of both classes, and where no level can be earned."""
        above = [level for level in LEVELS if not reaches(self.level, level)]
        unlevelled = self.basis in UNLEVELLED or self.thresholds.rater_margin
        if unlevelled or not above or not self.observations.has_both_classes("human"):
            return None
        policy = self.thresholds.for_level(above[0])
        found = label_outlook(self.observations, policy, candidates=self.candidates)
        if too_many_ties(self.tied, policy):
            return NextLevel(level=above[0], labels=None, chance=0.0)
        return NextLevel(level=above[0], labels=found.labels, chance=found.chance)

    @cached_property
    def level_line(self) -> Note:
        """The level, what it is fit for, and what the next would take."""
        return reasons.level_line(self.level, self.next_level, self.basis)

    @cached_property
    def reasons(self) -> list[Note]:
        """Why this status, worst first."""
        return reasons.reasons(self.status, self.basis, self.checks, self.gaps)

    @cached_property
    def notes(self) -> list[Note]:
        """Warnings that do not change the status, then the evidence that was not supplied."""
        return list(reasons.notes(self.checks, self.thresholds, self.observations))

    @property
    def next_steps(self) -> list[Note]:
        """What to do, best first. Each ends in one command."""
        return [
            Note("next_step", advice=step.advice, command=self.advisor.command(*step.command))
            for step in self._steps
        ]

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
        elif not self.observations.has_both_classes("human"):
            wanted = first_batch(self.thresholds, candidates=self.candidates)
        return advice.batch_size(wanted, self.checks, self.thresholds)

    @cached_property
    def _outlook(self) -> Outlook:
        role = "program" if self.basis == "program" else "human"
        if self.basis == "raters":
            return advice.outlook_against_raters(self.checks)
        return label_outlook(
            self.observations, self.thresholds, candidates=self.candidates, role=role
        )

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
    observations: Observations,
    thresholds: Thresholds,
    *,
    candidates: int = 1,
    tied: float = 0,
    advisor: Advisor | None = None,
) -> Decision:
    """Decide on bounds.

    Every `required` check must pass. They need no correction for their number: a judge that falls
    short on one measure is certified only if that very check passes. A `veto` is a check that
    only has to not fail. Any one of them rejects, so they share their risk.

    Args:
        criterion: Its id.
        observations: The judge's verdicts on it.
        thresholds: The policy for it.
        candidates: How many judges compete for it.
        tied: The share of labelled responses that were left out because their raters tie.
        advisor: What the next steps need to know of the project.
    """

    def decide_on(basis: Basis) -> Decision:
        """`basis` is the kind of evidence that the certificate would rest on."""
        specs = specs_for(observations, thresholds, basis)
        risk, vetoes = thresholds.risk(candidates), sum(spec.shares_risk for spec in specs)
        checks = []
        for spec in specs:
            confidence = 1 - (risk / vetoes if spec.shares_risk else risk)
            checks.append(
                measure(criterion, spec, Metrics(observations, confidence, thresholds.anytime))
            )
        gaps = find_gaps(observations, specs, thresholds, basis, tied)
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
            observations=observations,
            candidates=candidates,
            tied=tied,
            advisor=advisor or Advisor(),
        )

    strongest, *weaker = bases(observations, thresholds)
    decision = decide_on(strongest)
    # Labels that neither certify nor reject take nothing away from what other evidence earns.
    for other in map(decide_on, weaker if decision.status == "inconclusive" else ()):
        if other.status in ("certified", "provisional"):
            return other
        if other.basis == "examples":
            decision = other
    return decision


def clearly_rejected(
    observations: Observations, thresholds: Thresholds, *, candidates: int = 1
) -> bool:
    """Whether a random sample of whole groups already shows that the rest need not be judged.

    The risk is shared among all checks and `EARLY_LOOKS` looks. That is stricter than `decide`,
    which therefore rejects on the same evidence. Stopping only ever rejects, so it cannot add
    to false certificates.
    """
    # Human labels outside the sample could yet make subtle defects a matter of report only.
    specs = [spec for spec in specs_for(observations, thresholds) if spec.severity != "subtle"]
    for spec in specs:
        risk = thresholds.risk(candidates) / (EARLY_LOOKS * len(specs))
        check = measure("", spec, Metrics(observations, 1 - risk, thresholds.anytime))
        if check.name == "error_rate":
            if check.low is not None and check.low > thresholds.max_error_rate:
                return True
        elif check.outcome == "fail":
            return True
    return False

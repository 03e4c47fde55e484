"""The four-way decision on one judge and one criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds, attempt_share
from axcal.decision import advice, reasons
from axcal.decision.advice import Advisor, Step
from axcal.decision.checks import Check
from axcal.decision.forecast import Outlook, first_batch, label_outlook
from axcal.decision.gaps import Gap, find_gaps, too_many_ties
from axcal.decision.levels import UNLEVELLED, Basis, NextLevel, Status, highest_shown, reaches
from axcal.decision.measures import measure
from axcal.decision.specs import MEASURES, CheckSpec, bases, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, PASS, Observations
from axcal.stats.rate import Confusion

EARLY_LOOKS = 3
"""How often one run may ask `clearly_rejected`."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What a judge's earlier attempts leave to this one. Shares are of the policy's risk.

    Attributes:
        share: The one at which this decision's bounds are computed.
        next_share: The one that a run on more labels would get.
        spent: Whether another judge would need new labels, as these have no risk left.
        levels: Those that it may show.
        shown_elsewhere: The level that the labels from spot checks show on their own.
    """

    share: float = 1
    next_share: float = 1
    spent: bool = False
    levels: tuple[Level, ...] = tuple(LEVELS)
    shown_elsewhere: Level | None = None


_WHOLE_RISK = Terms()


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A status with its grounds. Levels and words are worked out when they are first read."""

    status: Status
    basis: Basis
    checks: list[Check]
    gaps: list[Gap]
    thresholds: Thresholds
    observations: Observations = field(repr=False, compare=False)
    terms: Terms
    tied: int
    remarks: Sequence[Note]
    advisor: Advisor

    @cached_property
    def confusion(self) -> Confusion | None:
        """Counts on human labels."""
        table, rows = self.observations, self.observations.labelled("human")
        return Metrics(table).confusion(rows) if len(rows) and table.scale.is_binary else None

    @cached_property
    def level(self) -> Level | None:
        """The highest that human labels show, whatever the policy asks; none if it is rejected."""
        return None if self.status == "rejected" else self._level_shown

    @cached_property
    def _level_shown(self) -> Level | None:
        if self.basis in UNLEVELLED or self.thresholds.rater_margin:
            return None
        policy, checks = self.thresholds.for_level("basic"), self.checks
        if policy.confidence != self.thresholds.confidence:
            specs = (s for s in specs_for(self.observations, policy) if s.name in MEASURES)
            metrics = Metrics(self.observations, 1 - policy.risk(self.terms.share), policy.anytime)
            checks = [measure("", spec, metrics) for spec in specs]
        lows = {c.family: c.low for c in checks if c.evidence == "human"}
        if not self.observations.scale.is_binary:
            lows |= dict.fromkeys(("tpr", "tnr"), _highest_rate_allowed(self.checks))
        shown = highest_shown(lows)
        if shown is None or reaches(self.terms.shown_elsewhere, shown):
            shown = self.terms.shown_elsewhere
        settled = filter(self._has_few_ties, self.terms.levels)
        return [None, *(level for level in settled if reaches(shown, level))][-1]

    @cached_property
    def next_level(self) -> NextLevel | None:
        """None at the top, without labels of both classes, and where no level can be earned."""
        above = [level for level in LEVELS if not reaches(self.level, level)]
        unlevelled = self.basis in UNLEVELLED or self.thresholds.rater_margin
        if unlevelled or not above or not self.terms.next_share or self.status == "rejected":
            return None
        in_doubt = any(gap.name == "spot_checks" for gap in self.gaps)
        if in_doubt or not self.observations.has_both_classes("human"):
            return None
        policy = self.thresholds.for_level(above[0])
        found = self._outlook_under(policy)
        if not self._has_few_ties(above[0]):
            return NextLevel(level=above[0], labels=None, chance=0.0)
        return NextLevel(level=above[0], labels=found.labels, chance=found.chance)

    def _has_few_ties(self, level: Level) -> bool:
        return not too_many_ties(self.tied, self.observations, self.thresholds.for_level(level))

    @cached_property
    def level_line(self) -> str:
        """The level, what it is fit for, and what the next would take."""
        if self.status == "rejected":
            return ""
        labelled = self.observations.has_both_classes("human")
        return reasons.level_line(self.level, self.next_level, self.basis, labelled=labelled)

    @cached_property
    def reasons(self) -> list[Note]:
        """Why this status, worst first."""
        found = reasons.reasons(self.status, self.basis, self.checks, self.gaps)
        return [*found[:1], *self.remarks, *found[1:]]

    @cached_property
    def notes(self) -> list[Note]:
        """Warnings that do not change the status, then the evidence that was not supplied."""
        return list(reasons.notes(self.checks, self.thresholds, self.observations))

    @property
    def next_steps(self) -> list[Note]:
        """What to do, best first. Each ends in one command."""
        return [advice.worded(step, self.advisor) for step in self._steps]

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
            wanted = first_batch(self.thresholds, share=self.terms.next_share or attempt_share(1))
        if not self.terms.next_share:
            wanted = self._labels_to_start_again
        return advice.batch_size(wanted, self.checks, self.thresholds)

    @cached_property
    def _labels_to_start_again(self) -> int:
        """For a sample with as many defects as this one has."""
        bad, labels = (len(self.observations.rows("human", *t)) for t in ([FAIL], [FAIL, PASS]))
        defects = round((bad + 1) / (labels + 2), 2) if self.observations.scale.is_binary else 0.5
        share = attempt_share(1) / self.advisor.candidates
        return first_batch(self.thresholds, share=share, defects=min(max(defects, 0.05), 0.95))

    @cached_property
    def _outlook(self) -> Outlook:
        return self._outlook_under(self.thresholds)

    def _outlook_under(self, policy: Thresholds) -> Outlook:
        role = "program" if self.basis == "program" else "human"
        share, checks = self.terms.next_share, self.checks
        if not self.observations.scale.is_binary:
            floors = {"accuracy": policy.min_accuracy, "kappa": policy.min_kappa}
            checks = [
                replace(c, threshold=floors[c.family], outcome="undecided")
                if c.family in floors
                else c
                for c in checks
            ]
        elif self.basis != "raters":
            return label_outlook(self.observations, policy, share=share, role=role)
        return advice.outlook_from_bounds(checks, policy.risk(share))

    @cached_property
    def _steps(self) -> list[Step]:
        terms, advisor = self.terms, self.advisor
        if self.status == "certified":
            return []
        if self.status == "rejected":
            steps = advice.after_rejection(self.checks, advisor)
            failed = (check for check in self.checks if check.outcome == "fail")
            if all(check.role == "required" and check.evidence == "human" for check in failed):
                steps += advice.ask_for_less(self._level_shown, self.thresholds)
        elif not terms.next_share:
            steps = []
        elif self.status == "provisional":
            steps = [advice.after_provisional(self._outlook, labelled=bool(self.confusion))]
        else:
            steps = advice.while_inconclusive(
                self.checks,
                self.gaps,
                self._outlook,
                self.thresholds,
                level=self.level,
                share=terms.next_share,
                advisor=advisor,
            )
        if terms.spent:
            # Only `looks: any` can go on without it, and then only for the judge as it is.
            again = advice.start_again(self._labels_to_start_again, advisor)
            return [*steps, again] if self.status != "rejected" else [again, *steps]
        return steps


def _highest_rate_allowed(checks: Sequence[Check]) -> float:
    """Without TPR and TNR: no level above a class's recall, and none with a bias for length."""
    for check in (c for c in checks if c.name in ("shorter", "padded")):
        if check.outcome == "fail" or (check.role == "required" and check.outcome != "pass"):
            return 0.0
    return min((c.high or 0.0 for c in checks if c.name == "recall"), default=1.0)


def decide(
    criterion: str,
    observations: Observations,
    thresholds: Thresholds,
    *,
    terms: Terms = _WHOLE_RISK,
    tied: int = 0,
    gaps: Sequence[Gap] = (),
    remarks: Sequence[Note] = (),
    advisor: Advisor | None = None,
) -> Decision:
    """Decide on bounds.

    Every `required` check must pass. They need no correction for their number: a judge that falls
    short on one measure is certified only if that very check passes. A `veto` is a check that
    only has to not fail. Any one of them rejects, so they share one risk of a false rejection.
    That one is the policy's whole, or a blind spot would grow easier to hide with each attempt.

    Args:
        criterion: Its id.
        observations: The judge's verdicts on it.
        thresholds: The policy for it.
        terms: Its share of the risk.
        tied: How many labelled responses were left out because their raters tie.
        gaps: What is known to be wrong with the evidence, which the table cannot show.
        remarks: What else to give among the reasons.
        advisor: What the next steps need to know of the project.
    """

    def decide_on(basis: Basis) -> Decision:
        """`basis` is the kind of evidence that the certificate would rest on."""
        specs = specs_for(observations, thresholds, basis)
        vetoes, checks = sum(spec.shares_risk for spec in specs), []
        slices = sum(spec.is_of_a_slice for spec in specs)
        for spec in specs:
            share = 1 / slices if spec.is_of_a_slice else terms.share
            risk = thresholds.risk(1 / vetoes if spec.shares_risk else share)
            metrics = Metrics(observations, 1 - risk, thresholds.anytime)
            checks.append(measure(criterion, spec, metrics))
        missing = [*gaps, *find_gaps(observations, specs, thresholds, basis, tied)]
        status: Status = "provisional" if basis == "planted" else "certified"
        if any(check.outcome == "fail" for check in checks):
            status = "rejected"
        elif missing or any(c.role == "required" and c.outcome != "pass" for c in checks):
            status = "inconclusive"
        return Decision(
            status=status,
            basis=basis,
            checks=checks,
            gaps=missing,
            thresholds=thresholds,
            observations=observations,
            terms=terms,
            tied=tied,
            remarks=remarks,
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
    observations: Observations, thresholds: Thresholds, *, share: float = 1
) -> bool:
    """Whether a random sample of whole groups already shows that the rest need not be judged.

    The risk is shared among all checks and `EARLY_LOOKS` looks. That is stricter than `decide`,
    which therefore rejects on the same evidence. Stopping only ever rejects, so it cannot add
    to false certificates.
    """
    # Human labels outside the sample could yet make subtle defects a matter of report only.
    specs = [spec for spec in specs_for(observations, thresholds) if spec.severity != "subtle"]
    risk = thresholds.risk(share) / (EARLY_LOOKS * max(len(specs), 1))
    return any(_fails(spec, observations, thresholds, risk) for spec in specs)


def rejected_on_open_items(observations: Observations, thresholds: Thresholds) -> bool:
    """Whether the open items alone reject the judge. They are real responses, judged once."""
    specs = specs_for(observations, thresholds)
    vetoes = sum(spec.shares_risk for spec in specs)
    return any(
        _fails(
            spec, observations, thresholds, thresholds.risk(1 / vetoes if spec.shares_risk else 1)
        )
        for spec in specs
    )


def _fails(
    spec: CheckSpec, observations: Observations, thresholds: Thresholds, risk: float
) -> bool:
    """On part of the evidence, the error rate too must fail by its bound."""
    check = measure("", spec, Metrics(observations, 1 - risk, thresholds.anytime))
    if check.name == "error_rate":
        return check.low is not None and check.low > thresholds.max_error_rate
    return check.outcome == "fail"

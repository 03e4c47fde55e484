"""What the labels from spot checks show of a judge. They keep coming, so every bound is anytime."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.decision.checks import Check
from axcal.decision.decide import Decision
from axcal.decision.gaps import Gap
from axcal.decision.measures import measure
from axcal.decision.specs import CheckSpec, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Flags, Observations
from axcal.stats.power import size_to_show


@dataclass(frozen=True, kw_only=True)
class SpotCheckEvidence:
    """What the sealed labels from spot checks add to a decision.

    Attributes:
        levels: Those that they allow.
        level: The one that they show on their own.
    """

    checks: list[Check] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    levels: tuple[Level, ...] = tuple(LEVELS)
    level: Level | None = None

    def added_to(self, decision: Decision) -> Decision:
        """They can only take a status away, but can raise a certified judge's level."""
        status = decision.status
        if any(check.outcome == "fail" for check in self.checks):
            status = "rejected"
        elif self.gaps and status != "rejected":
            status = "inconclusive"
        terms = replace(
            decision.terms,
            levels=tuple(level for level in decision.terms.levels if level in self.levels),
            shown_elsewhere=self.level if status == "certified" else None,
        )
        checks, gaps = [*decision.checks, *self.checks], [*self.gaps, *decision.gaps]
        return replace(decision, status=status, checks=checks, gaps=gaps, terms=terms)


def watched_rates(
    table: Observations, policy: Thresholds, certified: Sequence[Check] = ()
) -> list[CheckSpec]:
    """The shares of right verdicts that must not fall, each with its rows and its floor.

    Kappa is not among them, as it falls when defects grow rare. A judge that is held to the raters'
    standard has to keep what its `certified` checks showed.
    """
    names = ("tpr", "tnr") if table.scale.is_binary else ("accuracy", "closeness", "recall")
    shown = {c.name: c.low for c in certified if c.evidence == "human" and policy.rater_margin}
    return [
        replace(spec, threshold=min(spec.threshold or 0, shown.get(spec.name) or 1))
        for spec in specs_for(table, policy)
        if spec.evidence == "human" and spec.name in names
    ]


def weigh_spot_checks(
    criterion: str,
    table: Observations,
    policy: Thresholds,
    *,
    fallen: Sequence[str],
    since_the_fall: Flags,
    certified: Sequence[Check],
) -> SpotCheckEvidence:
    """Each rate is a veto, and one that has fallen under some judge must be shown again.

    Months of easy labels could show it for a judge that is blind to what is new. So the share that
    is right among the labels since the fall must reach the threshold too.

    Args:
        criterion: Its id.
        table: The judge's verdicts on the sealed items.
        policy: That of the criterion.
        fallen: The names of the checks for which a certificate was withdrawn.
        since_the_fall: The rows whose labels withdrew it, and those that came later.
        certified: The judge's checks on the project's own labels.
    """
    specs = watched_rates(table, policy, certified)
    checks, gaps, ceiling = [], [], 1.0
    for spec in specs:
        required = spec.name in fallen and spec.role == "required"
        risk = policy.risk(1 if required else 1 / len(specs))
        own = replace(spec, role="required" if required else "veto")
        check = measure(criterion, own, Metrics(table, 1 - risk, anytime=True))
        checks.append(replace(check, evidence="spot_checks"))
        ceiling = min(ceiling, (check.low or 0) if required else (check.high or 1))
        if spec.name in fallen:
            recent = table.right[spec.rows[since_the_fall[spec.rows]]]
            ceiling = min(ceiling, float(recent.mean()) if len(recent) else float(not required))
            gaps += _still_in_doubt(checks[-1], recent, len(table.item))
    if fallen and not specs:
        gaps.append(_more_labels(Note("no_sealed_spot_checks"), 60))
    allowed = tuple(level for level, floors in LEVELS.items() if floors.rate <= ceiling)
    return SpotCheckEvidence(checks=checks, gaps=gaps, levels=allowed)


def _still_in_doubt(check: Check, recent: Flags, labels: int) -> list[Gap]:
    threshold = check.threshold or 0
    if len(recent) and np.mean(recent) < threshold:
        reason = Note("short_since_the_fall", check=check, right=int(recent.sum()), n=len(recent))
        return [Gap("spot_checks", reason, Note("learn_from_spot_checks"), ("calibrate",), True)]
    if check.role == "veto" or (check.outcome == "pass" and len(recent)):
        return []
    hoped = max(check.value or 1, (1 + threshold) / 2)
    needed = size_to_show(hoped, threshold, 1 - check.confidence, anytime=True) or 2 * check.n
    more = max(needed - check.n, 5) * (labels + 2) / (check.n + 1)
    return [_more_labels(Note("not_shown_since_the_fall", check=check), more)]


def _more_labels(reason: Note, sealed: float) -> Gap:
    count = 10 * ceil(sealed / 7)  # Three in ten will be open.
    command = ("review", "--spot-check", "ITEMS", "--size", str(count))
    return Gap("spot_checks", reason, Note("spot_check_more", count=count), command, True)

"""Measuring a check on a judge's verdicts, and holding it against its threshold."""

from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from axcal.decision.checks import Check, CheckOutcome
from axcal.decision.evidence import ERROR, FAIL, NOT_RUN, PASS, SKIP, Evidence
from axcal.decision.specs import CheckSpec
from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.rate import Rate


def measure(criterion: str, spec: CheckSpec, evidence: Evidence, confidence: float) -> Check:
    """Rates use each item's first verdict, which is what `grade` would give."""
    group, truth = evidence.group[spec.rows], evidence.truth[spec.rows]
    verdicts = evidence.verdicts[spec.rows]
    if spec.evidence != "all":
        verdicts = verdicts[:, :1]
    first = verdicts[:, 0]

    if spec.undefined:
        rate = Rate.undefined(spec.undefined, confidence=confidence, n=len(truth))
    elif spec.name == "error_rate":
        run = verdicts != NOT_RUN
        group = np.repeat(group, run.sum(axis=1))
        rate = rate_bounds(verdicts[run] == ERROR, group, confidence)
    elif spec.name == "consistency":
        rate, group = _consistency(verdicts, group, confidence)
    elif spec.name == "kappa":
        # An error or a skip becomes the wrong class, as it does in the confusion table.
        scored = np.where(first == truth, truth, PASS + FAIL - truth)
        rate = kappa_bounds(truth, scored, group, confidence)
    else:
        rate = rate_bounds(first == truth, group, confidence)

    skipped = 0 if spec.evidence == "all" else np.count_nonzero((first == SKIP) & (truth != SKIP))
    return Check(
        criterion=criterion,
        name=spec.name,
        evidence=spec.evidence,
        outcome=_outcome(spec, rate),
        threshold=spec.threshold,
        role=spec.role,
        subject=spec.subject,
        severity=spec.severity,
        groups=len(set(group.tolist())),
        errors=int(np.count_nonzero(verdicts == ERROR)),
        wrong_skips=int(skipped),
        **asdict(rate),
    )


def _consistency(
    verdicts: NDArray[np.int8], group: NDArray[np.int64], confidence: float
) -> tuple[Rate, NDArray[np.int64]]:
    """The share of an item's pairs of usable verdicts that agree, and the groups that have any."""
    if not len(verdicts):  # Only a deterministic judge has this check without repeats.
        reason = "the judge is deterministic, so two runs agree by construction"
        return Rate(value=1.0, low=1.0, high=1.0, n=0, confidence=confidence, reason=reason), group
    votes = np.stack([(verdicts == code).sum(axis=1) for code in (PASS, FAIL, SKIP)])
    usable = votes.sum(axis=0)
    defined = usable > 1
    if not defined.any():
        reason = "no item got two usable verdicts"
        return Rate.undefined(reason, confidence=confidence), group[defined]
    share = (votes * (votes - 1)).sum(axis=0)[defined] / (usable * (usable - 1))[defined]
    return rate_bounds(share, group[defined], confidence), group[defined]


def _outcome(spec: CheckSpec, rate: Rate) -> CheckOutcome:
    if spec.threshold is None or rate.value is None or rate.low is None or rate.high is None:
        return "undecided"
    if spec.name == "error_rate":
        # Errors already lower every other bound, so the observed share is enough here.
        return "pass" if rate.value <= spec.threshold else "fail"
    if rate.low >= spec.threshold:
        return "pass"
    return "fail" if rate.high < spec.threshold else "undecided"

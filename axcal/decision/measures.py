"""Measuring a check on a judge's verdicts, and holding it against its threshold."""

from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from axcal.decision.checks import Check, CheckOutcome
from axcal.decision.evidence import ERROR, FAIL, NOT_RUN, PASS, SKIP, Evidence
from axcal.decision.raters import against_a_rater
from axcal.decision.specs import CheckSpec, Rows, specs_for
from axcal.project.policy import Thresholds
from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.rate import Rate


def measure(
    criterion: str, spec: CheckSpec, evidence: Evidence, confidence: float, anytime: bool = False
) -> Check:
    """Rates use each item's first verdict. `anytime` bounds hold however often one looks."""
    group, truth = evidence.group[spec.rows], evidence.truth[spec.rows]
    verdicts, right = evidence.verdicts[spec.rows], evidence.right[spec.rows]
    if spec.evidence != "all":
        verdicts = verdicts[:, :1]
    first = verdicts[:, 0]

    if spec.undefined:
        rate = Rate.undefined(spec.undefined, confidence=confidence, n=len(truth))
    elif spec.evidence == "raters" and evidence.votes is not None:
        side, votes = FAIL if spec.name == "tpr" else PASS, evidence.votes[spec.rows]
        rate = against_a_rater(side, votes, first, group, confidence, anytime=anytime)
    elif spec.name == "examples":
        # Examples specify the checks. They are no sample, so nothing is inferred from them.
        share = float(right.mean())
        rate = Rate(value=share, low=share, high=share, n=len(right), confidence=confidence)
    elif spec.name == "error_rate":
        run = verdicts != NOT_RUN
        group = np.repeat(group, run.sum(axis=1))
        rate = rate_bounds(verdicts[run] == ERROR, group, confidence, anytime=anytime)
    elif spec.name == "consistency":
        rate, group = _consistency(verdicts, group, confidence, anytime)
    elif spec.name == "kappa":
        # An error or a skip becomes the wrong class, as it does in the confusion table.
        scored = np.where(right, truth, PASS + FAIL - truth)
        rate = kappa_bounds(truth, scored, group, confidence, anytime=anytime)
    else:
        rate = rate_bounds(right, group, confidence, anytime=anytime)

    skipped = 0 if spec.evidence == "all" else np.count_nonzero((first == SKIP) & ~right)
    return Check(
        criterion=criterion,
        name=spec.name,
        evidence=spec.evidence,
        outcome=_outcome(spec, rate, anytime),
        threshold=spec.threshold,
        role=spec.role,
        subject=spec.subject,
        severity=spec.severity,
        groups=min(len(np.unique(group)), rate.n),
        errors=int(np.count_nonzero(verdicts == ERROR)),
        wrong_skips=int(skipped),
        **asdict(rate),
    )


def rows_behind(
    evidence: Evidence, thresholds: Thresholds
) -> dict[tuple[str, str, str | None], tuple[Rows, NDArray[np.bool_]]]:
    """For each check's name, evidence and subject: its rows, and which of them count as right."""
    found = {}
    for spec in specs_for(evidence, thresholds):
        rows = spec.rows
        if spec.evidence == "raters":
            rows = rows[evidence.truth[rows] == (FAIL if spec.name == "tpr" else PASS)]
        verdicts, right = evidence.verdicts[rows], evidence.right[rows]
        if spec.name == "error_rate":
            right = np.asarray((verdicts != ERROR).all(axis=1))
        elif spec.name == "consistency":
            votes = _votes(verdicts)
            twice = votes.sum(axis=0) > 1
            rows, right = rows[twice], (votes > 0).sum(axis=0)[twice] == 1
        found[spec.name, str(spec.evidence), spec.subject] = rows, right
    return found


def _votes(verdicts: NDArray[np.int8]) -> NDArray[np.intp]:
    return np.stack([(verdicts == code).sum(axis=1) for code in (PASS, FAIL, SKIP)])


def _consistency(
    verdicts: NDArray[np.int8], group: NDArray[np.int64], confidence: float, anytime: bool
) -> tuple[Rate, NDArray[np.int64]]:
    """The share of an item's pairs of usable verdicts that agree, and the groups that have any."""
    if not len(verdicts):  # Only a deterministic judge has this check without repeats.
        reason = "the judge is deterministic, so two runs agree by construction"
        return Rate(value=1.0, low=1.0, high=1.0, n=0, confidence=confidence, reason=reason), group
    votes = _votes(verdicts)
    usable = votes.sum(axis=0)
    defined = usable > 1
    if not defined.any():
        reason = "no item got two usable verdicts"
        return Rate.undefined(reason, confidence=confidence), group[defined]
    share = (votes * (votes - 1)).sum(axis=0)[defined] / (usable * (usable - 1))[defined]
    return rate_bounds(share, group[defined], confidence, anytime=anytime), group[defined]


def _outcome(spec: CheckSpec, rate: Rate, anytime: bool) -> CheckOutcome:
    if spec.threshold is None or rate.value is None or rate.low is None or rate.high is None:
        return "undecided"
    if spec.name == "error_rate":
        # Errors already lower every other bound, so the observed share is enough here.
        if rate.value <= spec.threshold:
            return "pass"
        # Over many looks, a sound judge's share would be above the limit at one of them.
        return "undecided" if anytime and rate.low <= spec.threshold else "fail"
    if rate.low >= spec.threshold:
        return "pass"
    return "fail" if rate.high < spec.threshold else "undecided"

"""Measuring a check on a judge's verdicts, and holding it against its threshold."""

from dataclasses import asdict

import numpy as np

from axcal.core.policy import Thresholds
from axcal.decision.checks import Check, CheckOutcome
from axcal.decision.levels import Basis
from axcal.decision.specs import CheckSpec, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import (
    FAIL,
    PASS,
    Flags,
    Observations,
    Rows,
    contradiction_code,
    error_code,
    skip_code,
)
from axcal.measuring.raters import against_a_rater
from axcal.stats.rate import Rate


def measure(criterion: str, spec: CheckSpec, metrics: Metrics) -> Check:
    """The check that a spec describes, with its outcome."""
    table, rows, rate = metrics.observations, spec.rows, _rate(spec, metrics)
    # Only the checks on all replies look past each item's first verdict.
    verdicts = table.verdicts[rows] if spec.evidence == "all" else table.first[rows]
    wrong_skips = (table.first[rows] == skip_code(table.scale)) & ~table.right[rows]
    if spec.name == "consistency":
        rows, _ = metrics.agreement_of_repeats(rows)
    return Check(
        criterion=criterion,
        name=spec.name,
        evidence=spec.evidence,
        outcome=_outcome(spec, rate, metrics.anytime),
        threshold=spec.threshold,
        role=spec.role,
        subject=spec.subject,
        severity=spec.severity,
        groups=min(len(np.unique(table.group[rows])), rate.n),
        errors=int(np.count_nonzero(verdicts == error_code(table.scale))),
        wrong_skips=0 if spec.evidence == "all" else int(wrong_skips.sum()),
        **asdict(rate),
    )


def rows_behind(
    observations: Observations, thresholds: Thresholds, basis: Basis
) -> dict[tuple[str, str, str | None], tuple[Rows, Flags]]:
    """For each check's name, evidence and subject: its rows, and which of them count as right."""
    found, scale = {}, observations.scale
    for spec in specs_for(observations, thresholds, basis):
        rows = spec.rows
        if spec.evidence == "raters":
            rows = rows[observations.truth[rows] == (FAIL if spec.name == "tpr" else PASS)]
        right = observations.right[rows]
        if spec.name == "error_rate":
            right = np.asarray((observations.verdicts[rows] != error_code(scale)).all(axis=1))
        elif spec.name == "order":
            right = observations.first[rows] != contradiction_code(scale)
        elif spec.name == "lower":
            right = observations.fall[rows] > 0
        elif spec.name == "consistency":
            rows, agreement = Metrics(observations).agreement_of_repeats(rows)
            right = agreement == 1
        found[spec.name, str(spec.evidence), spec.subject] = rows, right
    return found


def _rate(spec: CheckSpec, metrics: Metrics) -> Rate:
    if spec.undefined:
        return metrics.undefined(spec.undefined, n=len(spec.rows))
    if spec.evidence == "raters":
        return against_a_rater(metrics, spec.rows, FAIL if spec.name == "tpr" else PASS)
    if spec.name == "examples":
        # Examples specify the checks. They are no sample, so nothing is inferred from them.
        share, n = float(metrics.observations.right[spec.rows].mean()), len(spec.rows)
        return Rate(value=share, low=share, high=share, n=n, confidence=metrics.confidence)
    named = {
        "tpr": metrics.tpr,
        "tnr": metrics.tnr,
        "accuracy": metrics.accuracy,
        "kappa": metrics.kappa,
        "weighted_kappa": metrics.weighted_kappa,
        "leniency": metrics.leniency,
        "spread": metrics.spread,
        "lower": metrics.scored_lower,
        "order": metrics.order_consistency,
        "self_preference": metrics.self_preference,
        "consistency": metrics.consistency,
        "error_rate": metrics.error_rate,
    }
    return named.get(spec.name.removeprefix("slice_"), metrics.share_right)(spec.rows)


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

"""The raters' standard: how a judge compares with one rater, and when people agree too little."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc

from axcal.decision.evidence import FAIL, PASS
from axcal.project.policy import Thresholds
from axcal.stats.paired import weighted_difference
from axcal.stats.power import kappa_of
from axcal.stats.rate import Rate

Votes = NDArray[np.int64]
"""One row an item: how many raters said pass, fail and skip."""

FEWEST_RATERS = 3
LEAST_KAPPA = 0.2
"""Raters who guess are matched by a judge that guesses, so it must also clearly beat chance."""

_FEWEST_SHARED = 20


def against_a_rater(
    truth: int,
    votes: Votes,
    verdict: NDArray[np.int8],
    group: NDArray[np.int64],
    confidence: float,
    *,
    anytime: bool,
) -> Rate:
    """The judge's TPR less a left-out rater's, or with a `truth` of PASS, the same for TNR.

    Each of an item's raters is left out in turn. Where the others' consensus is `truth`, both
    that rater and the judge are scored against it. An item weighs at most 1 in all.
    """
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
    for left_out, own in enumerate(np.eye(3, dtype=int)):
        others = votes - own
        shares[:, left_out] *= others[:, truth] > np.delete(others, truth, axis=1).max(axis=1)
    weight = shares.sum(axis=1)
    lead, used = weight * (verdict == truth) - shares[:, truth], weight > 0
    if not used.any():
        reason = (
            f"no two raters agreed that a response is {'good' if truth == PASS else 'defective'}"
        )
        return Rate.undefined(reason, confidence=confidence)
    return weighted_difference(lead[used], weight[used], group[used], confidence, anytime=anytime)


def rater_warning(votes: Votes, thresholds: Thresholds) -> str | None:
    """Say so when even a judge that is never wrong would fall short against these labels.

    `votes` must include the items on which the raters tie. The model is raters who err
    independently, at the one rate that explains how often two of them differ.
    """
    fails, sizes = votes[:, FAIL], votes[:, PASS] + votes[:, FAIL]
    shared, rated = sizes > 1, sizes[sizes > 0]
    if thresholds.rater_margin or shared.sum() < _FEWEST_SHARED or fails.sum() in (0, sizes.sum()):
        return None
    differ = np.mean((2 * fails * (sizes - fails))[shared] / (sizes * (sizes - 1))[shared])
    error = (1 - np.sqrt(max(1 - 2 * differ, 1e-4))) / 2
    defects = np.clip((fails.sum() / sizes.sum() - error) / (1 - 2 * error), 1e-3, 1 - 1e-3)
    right, wrong = bdtr((rated - 1) // 2, rated, error).sum(), bdtrc(rated // 2, rated, error).sum()
    tp, fp, fn, tn = defects * right, defects * wrong, (1 - defects) * wrong, (1 - defects) * right
    ceilings = (
        ("TPR", tp / (tp + fn), thresholds.min_tpr),
        ("TNR", tn / (tn + fp), thresholds.min_tnr),
        ("accuracy", right / (right + wrong), thresholds.min_accuracy),
        ("kappa", kappa_of({(0, 0): tn, (0, 1): fp, (1, 0): fn, (1, 1): tp}), thresholds.min_kappa),
    )
    name, ceiling, floor = min(ceilings, key=lambda found: found[1] - found[2])
    if ceiling >= floor:
        return None
    return (
        f"The raters agree too little for any judge to meet the policy: two of them differ on "
        f"{differ:.0%} of items, so a judge that is never wrong would get a {name} of about "
        f"{ceiling:.2f} against their consensus, and it needs {floor:g}. Make the criterion "
        f"clearer and label again, or, with {FEWEST_RATERS} raters an item, ask only for a judge "
        "as good as they are: `policy: {rater_margin: 0.1}`."
    )

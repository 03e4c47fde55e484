"""Several raters: their consensus, what their noise allows, and how a judge compares with one."""

import numpy as np
from numpy.typing import NDArray

from axcal.core.notes import Note
from axcal.core.policy import Thresholds
from axcal.core.scales import Scale
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, PASS, Codes, Rows, code_of
from axcal.stats.paired import weighted_difference
from axcal.stats.rate import Rate
from axcal.stats.raters import Ratings, best_possible

UNLABELLED, TIE = -1, -2
FEWEST_RATERS = 3
LEAST_KAPPA = 0.2
"""Raters who guess are matched by a judge that guesses, so it must also clearly beat chance."""

_FEWEST_SHARED = 20


def consensus_of(ratings: Ratings, scale: Scale) -> Codes:
    """`Scale.consensus` for every item at once, as a code, or `TIE` or `UNLABELLED`."""
    # Few items differ in how their votes fall, so the rule is applied once to each such pattern.
    votes, words = ratings.votes.astype(np.int64), (*scale.labels, "skip")
    weights = np.random.default_rng(0).integers(1, 2**62, votes.shape[1])
    _, examples, pattern = np.unique(votes @ weights, return_index=True, return_inverse=True)
    settled = np.full(len(examples), UNLABELLED)
    for number, item in enumerate(examples):
        own = slice(votes.indptr[item], votes.indptr[item + 1])
        if cast := [words[code] for code in np.repeat(votes.indices[own], votes.data[own])]:
            label = scale.consensus(cast)
            settled[number] = TIE if label is None else code_of(label, scale)
    return np.asarray(settled[pattern])


def kappa_ceiling(ratings: Ratings, alpha: Rate, scale: Scale) -> float | None:
    """About the kappa that a judge who is never wrong would get against the raters' consensus."""
    # The model is one of right and wrong labels, which an ordered scale does not fit.
    if alpha.value is None or scale.ordered:
        return None
    sizes, differ, share = ratings.sizes, (1 - max(alpha.value, 0)) / 2, 0.5
    if scale.is_binary and (votes := _binary_votes(ratings))[:, :2].sum(axis=0).all():
        sizes, differ, share = _disagreement(votes)
    return best_possible(sizes, differ, share).kappa


def low_agreement(ratings: Ratings, alpha: Rate, scale: Scale, min_kappa: float) -> Note | None:
    """Say so when the raters agree less than `min_kappa` asks of a judge."""
    if alpha.value is None or alpha.high is None or alpha.value >= min_kappa:
        return None
    if (ceiling := kappa_ceiling(ratings, alpha, scale)) is None:
        return Note("raters_disagree_on_a_scale", alpha=alpha, kappa=min_kappa)
    agree = "agree" if alpha.high < min_kappa else "seem to agree"
    if ceiling < min_kappa:
        return Note("no_judge_can_agree", agree=agree, alpha=alpha, kappa=min_kappa, best=ceiling)
    return Note("raters_disagree", agree=agree, alpha=alpha, kappa=min_kappa, best=ceiling)


def policy_out_of_reach(votes: NDArray[np.int64], thresholds: Thresholds) -> Note | None:
    """Say so when even a judge that is never wrong would fall short against these labels.

    `votes` are as in `Observations`, and must include the items on which the raters tie.
    """
    shared = np.count_nonzero(votes[:, PASS] + votes[:, FAIL] > 1)
    if thresholds.rater_margin or shared < _FEWEST_SHARED or not votes[:, :2].sum(axis=0).all():
        return None
    sizes, differ, share = _disagreement(votes)
    best = best_possible(sizes, differ, share)
    ceilings = (
        ("TPR", best.tpr, thresholds.min_tpr),
        ("TNR", best.tnr, thresholds.min_tnr),
        ("accuracy", best.accuracy, thresholds.min_accuracy),
        ("kappa", best.kappa, thresholds.min_kappa),
    )
    name, ceiling, floor = min(ceilings, key=lambda found: found[1] - found[2])
    if ceiling >= floor:
        return None
    return Note("policy_out_of_reach", differ=differ, measure=name, best=ceiling, needed=floor)


def against_a_rater(metrics: Metrics, rows: Rows, truth: int) -> Rate:
    """The judge's TPR less a left-out rater's, or with a `truth` of PASS, the same for TNR.

    Each of an item's raters is left out in turn. Where the others' consensus is `truth`, both
    that rater and the judge are scored against it. An item weighs at most 1 in all.
    """
    table = metrics.observations
    assert table.votes is not None
    votes = table.votes[rows]
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
    for left_out, own in enumerate(np.eye(votes.shape[1], dtype=int)):
        others = votes - own
        shares[:, left_out] *= others[:, truth] > np.delete(others, truth, axis=1).max(axis=1)
    weight = shares.sum(axis=1)
    lead, used = weight * (table.first[rows] == truth) - shares[:, truth], weight > 0
    if not used.any():
        kind = "good" if truth == PASS else "defective"
        return metrics.undefined(f"no two raters agreed that a response is {kind}")
    group = table.group[rows][used]
    return weighted_difference(
        lead[used], weight[used], group, metrics.confidence, anytime=metrics.anytime
    )


def _binary_votes(ratings: Ratings) -> NDArray[np.int64]:
    items = len(ratings.group)
    counts = [np.bincount(ratings.item[ratings.label == code], minlength=items) for code in (0, 1)]
    return np.column_stack(counts)


def _disagreement(votes: NDArray[np.int64]) -> tuple[NDArray[np.int64], float, float]:
    """Each item's number of raters, how often two of them differ, and the second label's share."""
    second, sizes = votes[:, 1], votes[:, 0] + votes[:, 1]
    pairs = (sizes * (sizes - 1))[sizes > 1]
    differ = (2 * second * (sizes - second))[sizes > 1] / pairs
    return sizes, float(differ.mean()) if len(pairs) else 0.0, float(second.sum() / sizes.sum())

"""Several raters: their consensus, their own agreement, and the judge as one of them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.core.labels import CONSENSUS_RULE
from axcal.stats.alt_test import FEWEST_ITEMS, alt_test
from axcal.stats.raters import (
    Ratings,
    fleiss_kappa,
    kappa_ceiling,
    krippendorff_alpha,
    pairwise_kappas,
    too_little_agreement,
)

MOST_LISTED = 1000
UNLABELLED, TIE = -1, -2
MEDIAN_RULE = "the median rating; an item whose two middle ratings differ has no label"


def consensus_of(ratings: Ratings, *, ordinal: bool) -> NDArray[Any]:
    """Each item's label by `CONSENSUS_RULE`, or on a scale by `MEDIAN_RULE`."""
    truth = np.full(len(ratings.group), UNLABELLED)
    rated = np.flatnonzero(ratings.sizes)
    if ordinal:
        in_order = ratings.label[np.lexsort((ratings.label, ratings.item))]
        sizes = ratings.sizes[rated]
        start = np.cumsum(sizes) - sizes
        lower, upper = in_order[start + (sizes - 1) // 2], in_order[start + sizes // 2]
        truth[rated] = np.where(lower == upper, lower, TIE)
        return truth
    votes = ratings.votes.tocoo()
    most = np.zeros(len(truth))
    np.maximum.at(most, votes.row, votes.data)
    leading = votes.data == most[votes.row]
    truth[votes.row[leading]] = votes.col[leading]
    truth[np.bincount(votes.row[leading], minlength=len(truth)) > 1] = TIE
    return truth


def among_people(
    ratings: Ratings, raters: Sequence[str], *, ordinal: bool, confidence: float, min_kappa: float
) -> dict[str, Any]:
    alpha = krippendorff_alpha(ratings, confidence, ordinal=ordinal)
    # The ceiling's model is one of right and wrong labels, which a scale does not fit.
    nominal = alpha.value is not None and not ordinal
    warning = too_little_agreement(alpha, ratings.sizes, min_kappa)
    if warning and ordinal:
        warning = (
            f"The people agree too little (alpha {alpha.value:.2f}) to hold a judge to "
            f"{min_kappa:g}. Describe each point of the scale and label again."
        )
    pairs = sorted(pairwise_kappas(ratings), key=lambda pair: (-pair[2], pair[:2]))
    return {
        "raters": list(raters),
        "consensus": MEDIAN_RULE if ordinal else CONSENSUS_RULE,
        "alpha": alpha.to_dict(),
        "fleiss_kappa": fleiss_kappa(ratings),
        "pairs": len(pairs),
        "pairwise": [
            {"raters": [raters[first], raters[second]], "n": n, "kappa": kappa}
            | ({"reason": "both gave one label throughout"} if kappa is None else {})
            for first, second, n, kappa in pairs[:MOST_LISTED]
        ],
        "kappa_ceiling": kappa_ceiling(alpha.value or 0, ratings.sizes) if nominal else None,
        "warning": warning,
    }


def judge_as_rater(
    ratings: Ratings,
    raters: Sequence[str],
    judge: NDArray[Any],
    *,
    values: NDArray[np.float64] | None,
    epsilon: float,
) -> dict[str, Any]:
    """The alternative-annotator test, which the judge passes by beating half of the raters."""
    contests = alt_test(ratings, judge, epsilon=epsilon, values=values)
    tested = {contest.rater for contest in contests}
    details = {
        "epsilon": epsilon,
        "raters": [asdict(contest) | {"rater": raters[contest.rater]} for contest in contests],
        "untested": [name for index, name in enumerate(raters) if index not in tested],
    }
    if not contests:
        reason = f"no rater shares {FEWEST_ITEMS} items with others"
        return dict.fromkeys(("winning_rate", "advantage", "passed")) | details | {"reason": reason}
    winning_rate = sum(contest.beaten for contest in contests) / len(contests)
    return {
        "winning_rate": winning_rate,
        "advantage": sum(contest.advantage for contest in contests) / len(contests),
        "passed": winning_rate >= 0.5,
    } | details

"""Several raters: their consensus, and their agreement with each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.agreement.results import RaterAgreement, RaterPair
from axcal.core.labels import CONSENSUS_RULE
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
) -> RaterAgreement:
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
    same = "both gave one label throughout"
    return RaterAgreement(
        raters=list(raters),
        consensus=MEDIAN_RULE if ordinal else CONSENSUS_RULE,
        alpha=alpha,
        fleiss_kappa=fleiss_kappa(ratings),
        pairs=len(pairs),
        pairwise=[
            RaterPair([raters[first], raters[second]], n, kappa, same if kappa is None else None)
            for first, second, n, kappa in pairs[:MOST_LISTED]
        ],
        kappa_ceiling=kappa_ceiling(alpha.value or 0, ratings.sizes) if nominal else None,
        warning=warning,
    )

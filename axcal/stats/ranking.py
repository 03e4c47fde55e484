"""Agreement as a function of sums over items, so that two judges' can be told apart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats, resampled


@dataclass(frozen=True)
class Statistic:
    """`terms` maps truths and verdicts to a row an item, and `of_sums` their sums to a value."""

    terms: Callable[[NDArray[Any], NDArray[Any]], Any]
    of_sums: Callable[[Floats], Floats]


def kappa_among(classes: int) -> Statistic:
    """Cohen's kappa of codes below `classes`."""

    def terms(truth: NDArray[Any], verdict: NDArray[Any]) -> Any:
        each = sparse.eye_array(classes, format="csr")
        counts = sparse.csr_array(np.column_stack([np.ones(len(truth)), truth == verdict]))
        return sparse.hstack([counts, each[truth], each[verdict]])

    def kappa(sums: Floats) -> Floats:
        shares = sums / sums[:, :1]
        chance = (shares[:, 2 : 2 + classes] * shares[:, 2 + classes :]).sum(axis=1)
        result: Floats = (shares[:, 1] - chance) / (1 - chance)
        return result

    return Statistic(terms, kappa)


def lead(
    statistic: Statistic,
    truth: NDArray[Any],
    first: NDArray[Any],
    second: NDArray[Any],
    group: NDArray[Any],
    confidence: float,
) -> Rate:
    """By how much `first` agrees with the truth better than `second` does, on the same items."""

    def both(truth: NDArray[Any], *verdicts: NDArray[Any]) -> Any:
        parts = [sparse.csr_array(statistic.terms(truth, given)) for given in verdicts]
        return sparse.hstack(parts, format="csr")

    def difference(sums: Floats) -> Floats:
        one, other = np.hsplit(sums, 2)
        return statistic.of_sums(one) - statistic.of_sums(other)

    # The pseudo-observations are a low and a high item, on which each judge in turn is wrong.
    ends = np.quantile(truth, [0.15, 0.85], method="nearest")
    ends = ends if ends[0] < ends[1] else np.array([truth.min(), truth.max()])
    right, wrong = np.tile(ends, 2), np.tile(ends[::-1], 2)
    first_errs = np.arange(4) < 2
    prior = both(right, np.where(first_errs, wrong, right), np.where(first_errs, right, wrong))
    terms, reason = both(truth, first, second), "the labels or the verdicts do not vary"
    return resampled(difference, terms, group, prior.toarray(), confidence, undefined=reason)

"""Bounds for any statistic that is a smooth function of sums over items."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import ndtri, stdtrit

from axcal.stats.rate import Rate

Floats: TypeAlias = NDArray[np.float64]

_DRAWS = 4000
_MOST_POOLS = 400


def resampled(
    statistic: Callable[[Floats], Floats],
    terms: Any,
    group: ArrayLike,
    prior: Floats,
    confidence: float,
    *,
    undefined: str,
    sides: int = 1,
) -> Rate:
    """A Bayesian bootstrap over whole groups; the same data always gets the same bounds.

    `terms` has one row an item, dense or sparse. `statistic` maps rows of column sums to values,
    and gives NaN or infinity where it has none; `undefined` is then the reason. `prior` holds the
    terms of a few pseudo-observations, agreeing and not. As in Clopper-Pearson's bounds, one group
    of those that lower the statistic is added for the lower bound, and of those that raise it for
    the upper. They keep a perfect sample from looking certain, and have no part in the value.
    """
    n = terms.shape[0]
    total = np.asarray(terms.sum(axis=0), float).reshape(1, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(total)[0])
    if not np.isfinite(value):
        return Rate.undefined(undefined, confidence=confidence, n=n, sides=sides)

    _, index, sizes = np.unique(np.asarray(group), return_inverse=True, return_counts=True)
    typical = float((sizes**2).sum() / n)
    rng = np.random.default_rng(0)
    # Pools of groups drawn at random are independent too, and bound the work on a large table.
    pool = rng.permutation(len(sizes))[index] % _MOST_POOLS
    sums: Any = sparse.csr_array((np.ones(n), (pool, np.arange(n)))) @ terms
    sums = sums if isinstance(sums, np.ndarray) else sums.toarray()

    # Few groups give a poor estimate of the spread, so the weights vary as much more as Student's
    # t exceeds the normal.
    tail = (1 - confidence) / sides
    groups = max(n / typical, 2)
    shape = (ndtri(tail) / stdtrit(groups - 1, tail)) ** 2 * (groups - 1) / (groups + 1)
    drawn = rng.gamma(shape, 1 / shape, (_DRAWS, len(sums))) @ sums
    extra = rng.exponential(typical, (_DRAWS, 1))

    def bound(pseudo: Floats, quantile: float) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            draws = statistic(drawn + extra * pseudo.sum(axis=0) / max(len(pseudo), 1))
        return float(np.quantile(draws[np.isfinite(draws)], quantile))

    lowers = statistic(total + prior) < value - 1e-12
    return Rate(
        value=value,
        low=min(bound(prior[lowers], tail), value),
        high=max(bound(prior[~lowers], 1 - tail), value),
        n=n,
        confidence=confidence,
        sides=sides,
    )

"""Agreement on a scale whose points are numbered from 0 in order."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike, NDArray

from axcal.stats.bounds import design_effect, kappa_tail, surplus_items
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats

_TAIL_DRAWS, _MOST_NUMBERS = 200, 8_000_000


def farthest(truth: NDArray[np.integer], points: int) -> NDArray[np.integer]:
    """The worst verdict that each label could get."""
    return np.where(2 * truth.astype(int) < points, points - 1, 0)


def ordinal_kappa(
    truth: NDArray[np.integer],
    verdict: NDArray[np.integer],
    group: ArrayLike,
    points: int,
    confidence: float,
    *,
    anytime: bool = False,
) -> Rate:
    """Cohen's kappa with the squared distance as the weight. The labels must not all be equal.

    The bounds are those of `kappa_bounds`, where the one extra miss is the worst there can be.
    A sample in which a judge's rare wild verdict has not yet occurred is then no proof.

    >>> labels = np.arange(100) % 5
    >>> round(ordinal_kappa(labels, np.minimum(labels + 1, 4), range(100), 5, 0.95).value, 2)
    0.8
    """
    n, codes = len(truth), np.unique(np.asarray(group), return_inverse=True)[1]
    x, y = truth.astype(float), verdict.astype(float)
    ends = np.array([0, points - 1])
    miss, hit = _terms(x, farthest(truth, points)).mean(axis=0), _terms(ends, ends).mean(axis=0)
    value = float(_kappa(_terms(x, y).sum(axis=0)))

    # How far each item moves kappa (the delta method), scaled so that the worst miss is about -1.
    by_chance = (x - y.mean()) ** 2 + (y - x.mean()) ** 2
    influence = ((1 - value) * by_chance - (x - y) ** 2) / miss[-1]
    effect = design_effect(influence - influence.mean(), codes)
    extra_items = 1 + surplus_items(np.bincount(codes), effect, anytime) / effect

    cells, counts = np.unique(truth.astype(int) * points + verdict, return_counts=True)
    tail = kappa_tail(1 - confidence, n / effect, anytime)
    draws = min(max(ceil(_TAIL_DRAWS / tail), 4000), _MOST_NUMBERS // len(cells))
    low, high = -1.0, 1.0
    if (rank := int(tail * draws) - 1) >= 0:
        rng = np.random.default_rng(0)
        weights = rng.standard_gamma(counts / effect, (draws, len(cells)))
        sums = weights @ _terms(*np.divmod(cells, points))
        extra = rng.standard_gamma(extra_items, (draws, 1))
        low = float(np.partition(_kappa(sums + extra * miss), rank)[rank])
        high = -float(np.partition(-_kappa(sums + extra * hit), rank)[rank])
    return Rate(value=value, low=min(low, value), high=max(high, value), n=n, confidence=confidence)


def _terms(x: NDArray[np.number], y: NDArray[np.number]) -> Floats:
    return np.column_stack([np.ones(len(x)), x, y, x * y, (x - y) ** 2]).astype(float)


def _kappa(sums: Floats) -> Floats:
    """Twice the covariance, over that plus the mean squared distance."""
    x, y, xy, distance = np.moveaxis(sums[..., 1:] / sums[..., :1], -1, 0)
    shared = 2 * (xy - x * y)
    return np.asarray(shared / np.maximum(shared + distance, 1e-12))

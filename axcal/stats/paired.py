"""Two measurements of the same items: by two judges or raters, in two orders, or on two days."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from axcal.stats.anytime import ratio_low
from axcal.stats.bounds import design_effect, excess_of_largest
from axcal.stats.rate import Rate
from axcal.stats.resampling import resampled


def paired_difference(
    first: ArrayLike, second: ArrayLike, group: ArrayLike, confidence: float, *, sides: int = 2
) -> Rate:
    """The share of items that `first` got right, less the share that `second` did.

    Only items on which the two differ add to the uncertainty, so this is much tighter than
    comparing two separate intervals. Identical judges still get an interval wider than nothing.
    """
    difference = np.asarray(first, float) - np.asarray(second, float)
    return weighted_difference(difference, np.ones(len(difference)), group, confidence, sides=sides)


def weighted_difference(
    difference: NDArray[np.float64],
    weight: NDArray[np.float64],
    group: ArrayLike,
    confidence: float,
    *,
    sides: int = 1,
    anytime: bool = False,
) -> Rate:
    """`sum(difference) / sum(weight)` with its bounds, where `|difference| <= weight <= 1`."""
    if anytime:
        value, tail = float(difference.sum() / weight.sum()), (1 - confidence) / sides
        effect = design_effect(difference - value * weight, group)
        extra = excess_of_largest(np.unique(group, return_counts=True)[1]) * weight.mean()
        low, high = (
            sign * ratio_low(sign * difference, weight, effect, tail, extra) for sign in (1, -1)
        )
        return Rate(
            value=value, low=low, high=high, n=len(weight), confidence=confidence, sides=sides
        )
    return resampled(
        lambda sums: sums[:, 0] / sums[:, 1],
        np.column_stack([difference, weight]),
        group,
        np.array([[1.0, 1], [-1, 1]]),
        confidence,
        undefined="no item was judged by both",
        sides=sides,
    )


def fall_p_value(before: NDArray[np.bool_], after: NDArray[np.bool_]) -> float:
    """The chance of so large a fall from an unchanged judge, however noisy it is on each item.

    `before` says whether each item was judged right then; `after` has a column for each new run.
    If nothing changed, the old run is as likely as any other to be one of an item's right ones.
    That gives the old total an exact distribution, of which this is the mid-p upper tail.
    """
    from scipy.stats import poisson_binom

    old = poisson_binom((before + after.sum(axis=1)) / (1 + after.shape[1]))
    return float(old.sf(before.sum()) + old.pmf(before.sum()) / 2)

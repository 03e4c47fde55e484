"""A sequential test that a rate has fallen below a floor: the Shiryaev-Roberts procedure.

Each batch of items starts a new bet that the rate is below the floor from there on, so months of
good batches do not slow the test down. While the rate holds, the bets' total wealth grows by at
most one a batch on average. By Ville's inequality it then reaches `batches / risk` within so many
batches with a chance of at most `risk`, however many items each has.
"""

from math import log

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BATCHES = 90
"""The risk of a false alarm is that within this many batches."""

_ODDS = np.array([1.5, 2.0, 4.0, 16.0])
"""How much the odds of a miss rise, from a slight fall to a collapse."""
_PRIOR = np.log([0.15, 0.2, 0.4, 0.25])


class FallTest:
    """Watches one rate. `risk` is the chance of a false alarm where it is exactly at `floor`.

    >>> test = FallTest(floor=0.8, risk=0.025)
    >>> [test.add(np.array(day, bool)) for day in ([1, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0])]
    [False, False, True]
    >>> test.batches_since_the_fall
    2
    """

    def __init__(self, *, floor: float, risk: float):
        self._floor, self._limit = floor, log(BATCHES / risk)
        self._wealth: Floats = np.empty((0, len(_ODDS)))
        """Its logarithm, with a row for each batch that started a bet."""

    def add(self, hits: NDArray[np.bool_], groups: NDArray[np.int64] | None = None) -> bool:
        """Take a batch in the order of its draw, and say whether any part of it shows a fall.

        Args:
            hits: For each item, whether it counts towards the rate.
            groups: For each item, its group. By default each is its own.
        """
        gains = self._gains(hits, np.arange(len(hits)) if groups is None else groups)
        before = np.vstack([self._wealth, _PRIOR])
        self._wealth = before + gains.sum(axis=0)
        along_the_way = np.logaddexp.reduce(before) + gains.cumsum(axis=0)
        return bool((np.logaddexp.reduce(along_the_way, axis=1) >= self._limit).any())

    @property
    def batches_since_the_fall(self) -> int:
        """How many of the latest batches a fall would most likely span."""
        return len(self._wealth) - int(np.logaddexp.reduce(self._wealth, axis=1).argmax())

    def _gains(self, hits: NDArray[np.bool_], groups: NDArray[np.int64]) -> Floats:
        """What each item adds to the logarithm of each bet's wealth.

        A group is one bet on the sum of its items, which is fair however alike they are. A large
        one gets a lower stake, so that it can lose no more than the boldest bet on one item.
        """
        allowed = 1 - self._floor
        stakes = (_ODDS - 1) / (self._floor + allowed * _ODDS)

        def payoff(items: NDArray[np.intp], misses: NDArray[np.intp]) -> Floats:
            own = np.minimum(stakes, stakes[-1] / np.maximum(items, 1)[:, None])
            return np.asarray(np.log1p(own * (misses - allowed * items)[:, None]))

        items, misses = _running_totals(groups, np.ones_like(hits)), _running_totals(groups, ~hits)
        return payoff(items, misses) - payoff(items - 1, misses - ~hits)


def _running_totals(groups: NDArray[np.int64], counted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each item, how many are counted in its group up to and including it."""
    order = np.argsort(groups, kind="stable")
    totals, starts = counted[order].cumsum(), np.searchsorted(groups[order], groups[order])
    found = np.empty(len(groups), np.intp)
    found[order] = totals - (totals - counted[order])[starts]
    return found

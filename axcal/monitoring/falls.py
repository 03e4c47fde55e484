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

_ODDS = np.array([2.0, 4.0, 16.0])
"""How much the odds of a miss rise in a slight fall, a plain one and a collapse."""
_PRIOR = np.log([0.25, 0.5, 0.25])


class FallTest:
    """Watches one rate. `risk` is the chance of a false alarm where it is exactly at `floor`.

    >>> test = FallTest(floor=0.8, risk=0.025)
    >>> [test.add(np.array(day)) for day in ([1, 1, 1, 1], [0, 0, 0, 0], [0, 0, 0, 0])]
    [False, False, True]
    >>> test.batches_since_the_fall
    2
    """

    def __init__(self, *, floor: float, risk: float):
        self._floor, self._limit = floor, log(BATCHES / risk)
        self._wealth: Floats = np.empty((0, len(_ODDS)))
        """Its logarithm, with a row for each batch that started a bet."""

    def add(self, hits: NDArray[np.bool_], effect: float = 1) -> bool:
        """Take a batch in the order of its draw, and say whether any part of it shows a fall.

        Args:
            hits: For each item, whether it counts towards the rate.
            effect: How many items count as one, as they share a group.
        """
        stake = self._floor + (1 - self._floor) * _ODDS
        gains = np.log(np.where(hits[:, None], 1, _ODDS) / stake) / effect
        before = np.vstack([self._wealth, _PRIOR])
        self._wealth = before + gains.sum(axis=0)
        along_the_way = np.logaddexp.reduce(before) + gains.cumsum(axis=0)
        return bool((np.logaddexp.reduce(along_the_way, axis=1) >= self._limit).any())

    @property
    def batches_since_the_fall(self) -> int:
        """How many of the latest batches a fall would most likely span."""
        return len(self._wealth) - int(np.logaddexp.reduce(self._wealth, axis=1).argmax())

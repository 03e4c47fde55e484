"""How many independent items a bound needs, and the chance that it clears a threshold.

`tail` is the one-sided risk of the bound: 0.05 for 95% confidence.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import sqrt

import numpy as np
from scipy.special import bdtrik, betainc

from axcal.stats.bounds import Table, lower_bound, table_bounds

MOST_ITEMS = 1_000_000


def smallest(enough: Callable[[float], bool], *, precision: float = 1e-6) -> float | None:
    """The least size that is `enough`, given that larger ones are too; None past MOST_ITEMS."""
    low, high = 0.5, float(MOST_ITEMS)
    if not enough(high):
        return None
    while high > low * (1 + precision):
        middle = sqrt(low * high)
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def size_to_show(rate: float, threshold: float, tail: float) -> float | None:
    """The size at which this observed rate has its lower bound at the threshold."""
    return smallest(lambda size: lower_bound(rate, size, tail) >= threshold)


def size_to_show_kappa(table: Table, threshold: float, tail: float) -> float | None:
    """The size at which a table of these proportions has its lower bound at the threshold."""
    return smallest(
        lambda size: table_bounds(_scaled(table, size), tail)[0] >= threshold, precision=0.005
    )


def rate_shortfall(size: float, rate: float, threshold: float, tail: float) -> float:
    """The chance that a judge with this true rate does not get its lower bound to the threshold.

    The exact chance is a sawtooth in `size`, as misses are whole. This is its upper envelope,
    so a larger sample never does worse than promised.
    """
    if threshold <= 0:
        return 0.0
    if lower_bound(1, size, tail) < threshold:
        return 1.0
    allowed = bdtrik(tail, size, 1 - threshold)
    return float(betainc(max(allowed, 1e-9), size - allowed + 1, 1 - rate))


def kappa_shortfall(
    size: float, tpr: float, tnr: float, defects: float, threshold: float, tail: float
) -> float:
    """The same chance for kappa, where `defects` is the share of defective items."""
    misses = defects * (1 - tpr) + (1 - defects) * (1 - tnr)
    if not misses:
        return float(table_bounds(_scaled(judged(1, 1, defects), size), tail)[0] < threshold)

    def slipped(share: float) -> Table:
        """The table of a judge that errs in the same proportions, on this share of items."""
        factor = share / misses
        return judged(max(1 - factor * (1 - tpr), 0), max(1 - factor * (1 - tnr), 0), defects)

    def clears(share: float) -> bool:
        return table_bounds(_scaled(slipped(share), size), tail)[0] >= threshold

    if not clears(0):
        return 1.0
    most = bisect_left(range(1, 4096), True, key=lambda step: not clears(step / 4096)) / 4096
    needed = kappa_of(slipped(most))
    # A Dirichlet with one more miss is to the sampled table what the envelope is to a binomial.
    expected = _scaled(judged(tpr, tnr, defects), size)
    counts = [count + (row != column) / 2 for (row, column), count in expected.items()]
    draws = np.random.default_rng(0).dirichlet(counts, 4000)
    return float(np.mean(_kappa(*draws.T) < needed))


def judged(tpr: float, tnr: float, defects: float) -> Table:
    """The shares in a judge's two-class table; class 1 is defective."""
    good = 1 - defects
    return {
        (0, 0): good * tnr,
        (0, 1): good * (1 - tnr),
        (1, 0): defects * (1 - tpr),
        (1, 1): defects * tpr,
    }


def kappa_of(table: Table) -> float:
    """Cohen's kappa of a two-class table in which both classes occur."""
    return float(_kappa(*np.array([table[cell] for cell in sorted(table)])))


def _kappa(tn: np.ndarray, fp: np.ndarray, fn: np.ndarray, tp: np.ndarray) -> np.ndarray:
    return np.asarray(2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)))


def _scaled(table: Table, size: float) -> Table:
    total = sum(table.values())
    return {cell: count * size / total for cell, count in table.items()}

"""How many independent items a bound needs, and the chance that it clears a threshold.

`tail` is the one-sided risk of the bound: 0.05 for 95% confidence.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrik, betainc, ndtri

from axcal.stats.anytime import kappa_wealth, rate_wealth
from axcal.stats.bounds import Table, binary_kappa, table_bounds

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


def size_to_show(
    rate: float, threshold: float, tail: float, *, anytime: bool = False
) -> float | None:
    """The size at which this observed rate has its lower bound at the threshold."""
    return smallest(lambda size: bool(rate_clears(rate * size, size, threshold, tail, anytime)))


def rate_clears(
    hits: ArrayLike, size: ArrayLike, threshold: float, tail: float, anytime: bool
) -> NDArray[np.bool_]:
    """Whether the lower bound reaches the threshold, for many samples at once."""
    hits, size = np.asarray(hits, float), np.asarray(size, float)
    if threshold <= 0:
        return np.ones(np.broadcast(hits, size).shape, bool)
    if anytime:
        return rate_wealth(hits, size, threshold) >= -log(tail)
    return np.asarray(betainc(np.maximum(hits, 1e-9), size - hits + 1, threshold) <= tail)


@dataclass(frozen=True, kw_only=True)
class Target:
    """Thresholds for labelled items, to be tried on thousands of simulated samples at once.

    `effects` says how many defective items, good ones, and items of both kinds are worth one.
    Kappa's bound is approximated, so this is for forecasts and never for a decision.
    """

    tpr: float
    tnr: float
    accuracy: float
    kappa: float
    tail: float
    anytime: bool
    effects: tuple[float, float, float] = (1, 1, 1)

    def clears(self, counts: np.ndarray) -> NDArray[np.bool_]:
        """The last axis of `counts` holds tp, fn, fp and tn."""
        tp, fn, fp, tn = np.moveaxis(counts, -1, 0)
        bad, good, both = self.effects
        clear = (tp + fn > 0) & (fp + tn > 0)
        for hits, misses, threshold in (
            (tp / bad, fn / bad, self.tpr),
            (tn / good, fp / good, self.tnr),
            ((tp + tn) / both, (fn + fp) / both, self.accuracy),
        ):
            clear &= rate_clears(hits, hits + misses, threshold, self.tail, self.anytime)
        tp, fn, fp, tn = tp / both, fn / both, fp / both, tn / both
        if self.anytime:
            share = (tp + (fn + fp) / 2) / np.maximum(tp + fn + fp + tn, 1e-9)
            return np.asarray(
                clear & (kappa_wealth(tp, fn + fp, tn, self.kappa, share) >= -log(self.tail))
            )
        # The delta method on the cube root of 1 - kappa, which is about normal.
        cells = np.stack([tn, fp + 0.5, fn + 0.5, tp]) + 1e-3
        short = 1 - _kappa(*cells)
        steps = np.eye(4).reshape(4, 4, *[1] * short.ndim) * 1e-4
        slopes = np.stack([_kappa(*(cells + step)) - (1 - short) for step in steps]) / 1e-4
        spread = np.sqrt((slopes**2 * cells).sum(axis=0)) / (3 * short)
        worst = short * (1 - spread**2 - ndtri(self.tail) * spread) ** 3
        return np.asarray(clear & (1 - worst >= self.kappa))

    def chances(
        self, judges: np.ndarray, sizes: np.ndarray, rng: np.random.Generator, start: ArrayLike = 0
    ) -> np.ndarray:
        """The share of `judges`, each a row of four cell shares, that pass with each size added.

        With `anytime`, a pass at a smaller size counts too, as labelling would have stopped.
        """
        steps = np.diff(sizes, prepend=0)[:, None]
        draws = np.maximum(np.round(steps / self.effects[2]), 1)
        added = rng.multinomial(draws.astype(int), judges) * (steps / draws)[..., None]
        passed = self.clears(start + added.cumsum(axis=0))
        return np.asarray(
            (np.logical_or.accumulate(passed) if self.anytime else passed).mean(axis=1)
        )


def rate_shortfall(
    size: float, rate: float, threshold: float, tail: float, *, anytime: bool = False
) -> float:
    """The chance that a judge with this true rate does not get its lower bound to the threshold.

    The exact chance is a sawtooth in `size`, as misses are whole. This is its upper envelope,
    so a larger sample never does worse than promised.
    """
    if threshold <= 0:
        return 0.0
    if not rate_clears(size, size, threshold, tail, anytime):
        return 1.0
    if anytime:
        misses = np.linspace(0, size * (1 - threshold), 500)
        allowed = misses[rate_clears(size - misses, size, threshold, tail, True)][-1]
    else:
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
    """For cells in the order of a `Table`'s keys."""
    return np.asarray(binary_kappa(tp, fn, fp, tn))


def _scaled(table: Table, size: float) -> Table:
    total = sum(table.values())
    return {cell: count * size / total for cell, count in table.items()}

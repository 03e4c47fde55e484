"""How many independent items a bound needs, and the chance that it clears a threshold.

`tail` is the one-sided risk of the bound: 0.05 for 95% confidence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrik, betainc, ndtri

from axcal.stats.anytime import kappa_wealth, rate_wealth
from axcal.stats.bounds import binary_kappa

MOST_ITEMS = 1_000_000
_RUNS = 20_000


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


def rate_chance(size: int, rate: float, threshold: float, tail: float, anytime: bool) -> float:
    """How often a judge with this true rate gets its lower bound to the threshold, in seeded runs.

    >>> rate_chance(13, 1, 0.8, 0.05, False), rate_chance(14, 1, 0.8, 0.05, False)
    (0.0, 1.0)
    """
    hits = np.random.default_rng(0).binomial(size, rate, _RUNS)
    distinct, runs = np.unique(hits, return_counts=True)
    return float(runs @ rate_clears(distinct, size, threshold, tail, anytime)) / _RUNS


def misses_to_spare(size: float, threshold: float, tail: float, anytime: bool) -> float:
    """The misses, as a fraction too, at which the lower bound is just at the threshold."""
    if not anytime:
        return float(bdtrik(tail, size, 1 - threshold))
    misses = np.linspace(0, size * (1 - threshold), 500)
    return float(misses[rate_clears(size - misses, size, threshold, tail, True)][-1])


def _kappa(tn: np.ndarray, fp: np.ndarray, fn: np.ndarray, tp: np.ndarray) -> np.ndarray:
    return np.asarray(binary_kappa(tp, fn, fp, tn))

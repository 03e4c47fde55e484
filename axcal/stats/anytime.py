"""Bounds that hold however often one looks: confidence sequences, by betting.

To show that a value is above a threshold, bet on each item against the claim that it is not. If
the claim is true, the wealth never reaches `1 / tail`, except with a chance of `tail` (Ville's
inequality; Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting").
The wealth here is a mixture over constant bets, so it does not depend on the order of the items.

Functions named `*_wealth` give its logarithm, and broadcast over their counts.
"""

from collections.abc import Callable
from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# Each bet is the best one for a rate that beats the threshold by these log odds. The weights
# centre on 0.9 against 0.8, and leave enough at both ends for perfect and for marginal judges.
_ODDS = np.geomspace(0.02, 6, 32)
_WEIGHTS = (1 + np.log(_ODDS) ** 2) ** -2.0
_WEIGHTS /= _WEIGHTS.sum()
_STAKES = 1 - np.exp(-_ODDS)
"""The share of the wealth that each bet loses on a miss."""

_SHARES = np.sin(np.linspace(0, np.pi / 2, 203)[1:-1]) ** 2
_EDGE = 1e-9


def rate_wealth(hits: ArrayLike, size: ArrayLike, threshold: float) -> Floats:
    """Against a rate of at most `threshold`. An item's hit may be any share from 0 to 1."""
    growth = np.log1p(threshold * np.expm1(_ODDS))
    return _mixed(np.multiply.outer(hits, _ODDS) - np.multiply.outer(size, growth))


def rate_low(rate: float, size: float, tail: float) -> float:
    """The lower bound of a rate seen on `size` independent items.

    >>> round(rate_low(1, 20, 0.05), 2)
    0.8
    """
    return _limit(lambda low: rate_wealth(rate * size, size, low), 0, rate, tail)


def kappa_wealth(
    tp: ArrayLike, misses: ArrayLike, tn: ArrayLike, threshold: float, share: ArrayLike
) -> Floats:
    """Against a kappa of at most `threshold`, if `share` of all labels and verdicts are fails.

    Kappa is no less than Scott's pi, `1 - miss rate / (2 share (1 - share))`. With the true share
    given, the claim about pi is one about the mean of a bounded score.
    """
    gains = _scores(1 - threshold, share)
    loss = np.maximum(-gains[1], _EDGE)
    return _bet([tp, misses, tn], [gains[0] / loss, -1, gains[2] / loss], _STAKES)


def kappa_range(
    tp: float, misses: float, tn: float, tail: float, extra: float = 0
) -> tuple[float, float]:
    """Bounds for two-class kappa on independent items, each with `extra` items set against it."""
    # The share is unknown, so the lower bound takes the one that is worst for the judge.
    low = _limit(
        lambda low: kappa_wealth(tp, misses + extra, tn, low, _SHARES).min(), -1, 1 - _EDGE, tail
    )

    def against(allowed: float) -> float:
        """A bet that pi is under a value is fair at any share, so the shares are mixed too."""
        gains = _scores(allowed, _SHARES[::5])
        loss = np.maximum(gains[0], gains[2])
        wealth = _bet(
            [tp + extra / 2, misses, tn + extra / 2], [-gain / loss for gain in gains], _STAKES / 2
        )
        return float(np.logaddexp.reduce(wealth) - log(len(wealth)))

    short = _limit(against, _EDGE, 2, tail)
    # Kappa exceeds pi by the most when the classes are equal and all misses are of one kind.
    return low, 1 - short / (1 + short**2 / 4)


def ratio_low(
    values: Floats, weights: Floats, effect: float, tail: float, extra: float = 0
) -> float:
    """The lower bound of `sum(values) / sum(weights)`, where `|value| <= weight <= 1`.

    Every `effect` items count as one, and `extra` items of value -1 are set against it.
    """
    (value, weight), counts = np.unique([values, weights], axis=1, return_counts=True)

    def wealth(low: float) -> Floats:
        gains = (value - low * weight) / (1 + low)
        return _bet([*counts / effect, extra / effect], [*gains, -1], _STAKES)

    return _limit(wealth, _EDGE - 1, 1, tail)


def _scores(allowed: float, share: ArrayLike) -> list[Floats]:
    """The scores of a caught defect, a miss and an accepted good item.

    Their mean is `allowed` times the tangent of `2 s (1 - s)` at `share`, less the miss rate.
    """
    s = np.asarray(share, float)
    caught, accepted = 2 * allowed * (1 - s) ** 2, 2 * allowed * s**2
    return [caught, (caught + accepted) / 2 - 1, accepted]


def _bet(counts: list[ArrayLike], gains: list[ArrayLike], stakes: Floats) -> Floats:
    """The wealth after so many items of each kind; a gain of -1 loses the stake."""
    parts = (
        np.asarray(count)[..., None] * np.log1p(np.multiply.outer(gain, stakes))
        for count, gain in zip(counts, gains, strict=True)
    )
    return _mixed(np.asarray(sum(parts)))


def _mixed(wealth: Floats) -> Floats:
    most = wealth.max(axis=-1)
    return np.asarray(most + np.log(np.exp(wealth - most[..., None]) @ _WEIGHTS))


def _limit(
    wealth: Callable[[float], Floats | float], start: float, end: float, tail: float
) -> float:
    """How far from `start` towards `end` the claims are refuted."""
    from scipy.optimize import brentq

    def excess(claim: float) -> float:
        return float(wealth(claim)) + log(tail)

    if excess(start) <= 0:
        return start
    return end if excess(end) >= 0 else float(brentq(excess, start, end, xtol=1e-6))

"""A judge's pass rate, corrected for its measured errors.

Both estimates rest on three shares, each with a sampling error of its own. Their intervals are
combined by recovering each share's variance from its own bounds (Zou and Donner, 2008), which keeps
the skew of a share near 0 or 1.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, ndtri

from axcal.stats.rate import Rate

_GRID, _STEP = np.linspace(0, 1, 2001, retstep=True)


class Share(NamedTuple):
    """A proportion, and the number of independent items that would measure it as closely."""

    value: float
    size: float


def prediction_powered(
    passes: ArrayLike,
    totals: ArrayLike,
    *,
    judged_pass: ArrayLike,
    truly_pass: ArrayLike,
    group: ArrayLike,
    confidence: float = 0.95,
) -> Rate:
    """The true pass rate, from all verdicts and human labels on a random sample of the same items.

    `passes` and `totals` have one entry a group and count every graded item, labelled or not. The
    other arrays have one entry a labelled item, and `group` indexes `totals`.

    The estimate weighs the share of good items among those the judge passed, and among the rest,
    by how often the judge passes. For pass/fail verdicts that is prediction-powered inference with
    the best weight on the judge, so a useless judge leaves the labels' own rate.
    """
    passes, totals = np.asarray(passes, float), np.asarray(totals, float)
    judged, good = np.asarray(judged_pass, bool), np.asarray(truly_pass, bool)
    group, n = np.asarray(group, np.intp), int(totals.sum())
    if not n or not len(good):
        reason = "no graded item has a human label"
        return Rate.undefined(reason, confidence=confidence, n=n, sides=2)

    def by_group(chosen: NDArray[np.bool_]) -> NDArray[Any]:
        return np.bincount(group[chosen], minlength=len(totals))

    counts = [
        (passes, totals),
        (by_group(judged & good), by_group(judged)),
        (by_group(~judged & good), by_group(~judged)),
    ]
    # Where no label checks one of the judge's two verdicts, it stands, with bounds of 0 and 1.
    shares = [
        grouped_share(hits, sizes) if sizes.any() else Share(unchecked, 0)
        for (hits, sizes), unchecked in zip(counts, (0.0, 1.0, 0.0), strict=True)
    ]
    observed, if_passed, if_not = (share.value for share in shares)
    weights = (if_passed - if_not, observed, 1 - observed)
    value = observed * if_passed + (1 - observed) * if_not

    # The three shares come from the same groups, so their errors can move together.
    errors = np.array(
        [
            weight * (hits - share.value * sizes) / max(sizes.sum(), 1)
            for weight, share, (hits, sizes) in zip(weights, shares, counts, strict=True)
        ]
    )
    apart, together = (errors**2).sum(), (errors.sum(axis=0) ** 2).sum()
    widening = np.sqrt(together / apart) if together > apart else 1.0
    down, up = _reach(shares, weights, confidence)
    low, high = max(float(value - widening * down), 0.0), min(float(value + widening * up), 1.0)
    return Rate(value=value, low=low, high=high, n=n, confidence=confidence, sides=2)


def corrected_by_rates(
    passes: ArrayLike, totals: ArrayLike, *, tpr: Share, tnr: Share, confidence: float = 0.95
) -> Rate:
    """The true pass rate, if the judge errs on these items as often as on those it was measured on.

    Solves `observed = rate * TNR + (1 - rate) * (1 - TPR)` (Rogan and Gladen, 1978). The interval
    holds every rate for which the two sides could be equal, given all three sampling errors.

    A solution outside 0 to 1 is never clamped: `value` is None and `reason` says so. The bounds
    remain when sampling error could explain it, and are None when it could not.
    """
    n = int(np.sum(totals))
    if not n:
        return Rate.undefined("no item was graded", confidence=confidence, sides=2)
    separation = tpr.value + tnr.value - 1
    if separation <= 1e-9:
        reason = "TPR and TNR add up to 1 or less, so the verdicts do not reveal the true rate"
        return Rate.undefined(reason, confidence=confidence, n=n, sides=2)

    observed = grouped_share(passes, totals)
    solution = (observed.value + tpr.value - 1) / separation
    value = min(max(solution, 0.0), 1.0)
    rates = np.append(_GRID, value)
    gap = observed.value - rates * tnr.value - (1 - rates) * (1 - tpr.value)
    down, up = _reach([observed, tnr, tpr], (1.0, -rates, 1 - rates), confidence)
    fitting = rates[(gap - down <= 0) & (gap + up >= 0)]

    misfit = (
        f"the corrected rate would be {solution:.2f}: "
        "the judge's measured error rates do not fit this data"
    )
    if not len(fitting):
        return Rate.undefined(misfit, confidence=confidence, n=n, sides=2)
    fits = abs(solution - value) < 1e-9
    return Rate(
        value=value if fits else None,
        low=max(float(fitting.min() - _STEP), 0.0),
        high=min(float(fitting.max() + _STEP), 1.0),
        n=n,
        confidence=confidence,
        sides=2,
        reason=None if fits else f"{misfit}, unless by chance; the bounds assume that they do",
    )


def true_difference_at_least(
    observed: float, low: float, *, tpr: Share, tnr: Share, groups: int, confidence: float
) -> float:
    """A lower bound on a true difference of pass rates, from the judge's own and its `low` bound.

    A judge that errs alike on both sides shows TPR + TNR - 1 of a true difference. The bound is the
    lowest difference that could have looked as good as this one, given all three sampling errors.
    A fourth allows that the judge may be blind on whole groups, of which `groups` were compared.

    >>> tpr, tnr = Share(0.5, 1e9), Share(1, 1e9)
    >>> least = true_difference_at_least(0, -0.05, tpr=tpr, tnr=tnr, groups=999, confidence=0.95)
    >>> round(least, 2)
    -0.1
    """
    differences = np.concatenate([-_GRID[:0:-1], _GRID])
    down, _ = _reach([tpr, tnr], (-differences, -differences), confidence)
    shown = max(tpr.value + tnr.value - 1, 0.0)
    blind = ndtri((1 + confidence) / 2) * differences * np.sqrt(shown * (1 - shown) / groups)
    reach = np.sqrt((observed - low) ** 2 + down**2 + blind**2)
    fitting = differences[observed - differences * shown <= reach]
    return max(float(fitting.min(initial=1) - _STEP), -1.0)


def grouped_share(hits: ArrayLike, totals: ArrayLike) -> Share:
    """The share of hits, from the hits and items of each group. Needs at least one item.

    The variance between groups is estimated with one more group that is all of the rarer kind,
    since a sample can easily lack the few groups where the rare cases gather.
    """
    hits, totals = np.asarray(hits, float), np.asarray(totals, float)
    items = totals.sum()
    value = float(hits.sum() / items)
    typical = (totals**2).sum() / items
    hits, totals = np.append(hits, typical * (value < 0.5)), np.append(totals, typical)
    share = hits.sum() / totals.sum()
    design_effect = ((hits - share * totals) ** 2).sum() / (totals.sum() * share * (1 - share))
    return Share(value, float(items / np.clip(design_effect, 1, max(typical, 1))))


def _reach(shares: Sequence[Share], weights: Sequence[Any], confidence: float) -> tuple[Any, Any]:
    """How far below and above its estimate a weighted sum of independent shares may lie."""
    tail = (1 - confidence) / 2
    down = up = 0.0
    for (value, size), weight in zip(shares, weights, strict=True):
        hits, misses = value * size, (1 - value) * size
        below = value - (betaincinv(hits, misses + 1, tail) if hits else 0.0)
        above = (betaincinv(hits + 1, misses, 1 - tail) if misses else 1.0) - value
        down = down + (weight * np.where(weight > 0, below, above)) ** 2
        up = up + (weight * np.where(weight > 0, above, below)) ** 2
    return np.sqrt(down), np.sqrt(up)

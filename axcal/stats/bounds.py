"""Confidence bounds for a rate and for Cohen's kappa, on items that come in groups.

Items of one group may be right or wrong together. Both bounds therefore work out how many
independent items the sample is worth, and then treat it as a sample of that size.
"""

from collections.abc import Mapping
from math import ceil, log, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, ndtr

from axcal.stats.anytime import kappa_range, rate_low
from axcal.stats.rate import Rate

Table = Mapping[tuple[int, int], float]
"""A confusion table: the count, which may be fractional, of each (truth, verdict) pair."""

_TAIL_DRAWS = 200
_MOST_DRAWS = 400_000
_MIXTURE_ITEMS = 30
"""Makes `kappa_tail` cost least at a few hundred items."""


def rate_bounds(
    hit: ArrayLike, group: ArrayLike, confidence: float, *, sides: int = 1, anytime: bool = False
) -> Rate:
    """The mean of `hit`, a flag or a share from 0 to 1 for each item, with its bounds.

    Clopper-Pearson on an effective size, and exactly Clopper-Pearson when every item is alone
    in its group. With `anytime`, a confidence sequence on that size. Undefined with no items.

    >>> round(rate_bounds([True] * 10, range(10), 0.95).low, 2)
    0.74
    """
    tail = _tail(confidence, sides)
    hits = np.asarray(hit, dtype=float)
    if not (n := len(hits)):
        return Rate.undefined("there are no items", confidence=confidence, sides=sides)
    codes = _codes(group)
    sizes, sums = np.bincount(codes), np.bincount(codes, hits)
    value = float(sums.sum()) / n
    return Rate(
        value=value,
        low=_grouped_low(sums, sizes, tail, anytime),
        high=1 - _grouped_low(sizes - sums, sizes, tail, anytime),
        n=n,
        confidence=confidence,
        sides=sides,
    )


def kappa_bounds(
    truth: ArrayLike,
    verdict: ArrayLike,
    group: ArrayLike,
    confidence: float,
    *,
    sides: int = 1,
    anytime: bool = False,
) -> Rate:
    """Cohen's kappa between two columns of integer class codes, with its bounds.

    Undefined when there are no items, or when both columns hold one and the same class. The
    bounds come from seeded draws, so the same table always gives the same bounds.
    """
    tail = _tail(confidence, sides)
    both = np.concatenate([np.asarray(truth), np.asarray(verdict)])
    if not (n := len(both) // 2):
        return Rate.undefined("there are no items", confidence=confidence, sides=sides)
    classes = _codes(both)
    classes = (np.cumsum(np.bincount(classes) > 0) - 1)[classes]
    if (count := int(classes.max()) + 1) == 1:
        reason = "every label and every verdict is the same, so chance alone would agree"
        return Rate.undefined(reason, confidence=confidence, n=n, sides=sides)

    rows, columns = classes[:n], classes[n:]
    row_share = np.bincount(rows, minlength=count) / n
    column_share = np.bincount(columns, minlength=count) / n
    agree = rows == columns
    chance = float(row_share @ column_share)
    value = (float(agree.mean()) - chance) / (1 - chance)

    # How far each item moves kappa (the delta method), scaled so that a miss is about -1.
    influence = agree - (1 - value) * (column_share[rows] + row_share[columns])
    codes = _codes(group)
    sizes = np.bincount(codes)
    effect = design_effect(influence - influence.mean(), codes)
    cells, counts = np.unique(rows * count + columns, return_counts=True)
    table = {divmod(int(c), count): float(k) / effect for c, k in zip(cells, counts, strict=True)}
    surplus = surplus_items(sizes, effect, anytime) / effect
    if anytime and count == 2:
        tp, tn = table.get((1, 1), 0), table.get((0, 0), 0)
        low, high = kappa_range(tp, table.get((0, 1), 0) + table.get((1, 0), 0), tn, tail, surplus)
    else:
        tail = kappa_tail(tail, n / effect, anytime)
        low, high = table_bounds(table, tail, extra_items=1 + surplus)
    return Rate(
        value=value,
        low=min(low, value),
        high=max(high, value),
        n=n,
        confidence=confidence,
        sides=sides,
    )


def kappa_tail(tail: float, size: float, anytime: bool) -> float:
    """The tail to take at one look at `size` items, so that all looks together risk `tail`.

    It is that of Robbins's one-sided normal mixture, which holds as the sample grows large.

    >>> kappa_tail(0.05, 200, False), round(kappa_tail(0.05, 200, True), 4)
    (0.05, 0.0027)
    """
    if not anytime:
        return tail
    growth = 1 + size / _MIXTURE_ITEMS
    return float(ndtr(-sqrt(2 * growth / (growth - 1) * log(1 + sqrt(growth) / (2 * tail)))))


def binary_kappa(tp: Any, fn: Any, fp: Any, tn: Any) -> Any:
    """Cohen's kappa of a two-class table, or of arrays of them. The counts may be fractional.

    >>> round(float(binary_kappa(208, 42, 22, 158)), 3)
    0.699
    """
    spread = (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)
    return 2 * (tp * tn - fn * fp) / np.maximum(spread, 1e-12)


def lower_bound(rate: float, size: float, tail: float, anytime: bool = False) -> float:
    """For a rate seen on `size` independent items: Clopper-Pearson's, unless `anytime`."""
    if anytime:
        return rate_low(rate, size, tail)
    return float(betaincinv(rate * size, (1 - rate) * size + 1, tail)) if rate > 0 else 0.0


def table_bounds(table: Table, tail: float, *, extra_items: float = 1) -> tuple[float, float]:
    """Bounds for kappa on independent items; classes are numbered from 0 without gaps.

    Clopper-Pearson's lower bound is a quantile of the Beta distribution of the counts plus one
    miss, and its upper bound of the counts plus one hit. This does the same with the Dirichlet
    distribution of the table, the extra item being shared evenly among the classes.
    """
    draws = min(max(ceil(_TAIL_DRAWS / tail), 4000), _MOST_DRAWS)
    if (rank := int(tail * draws) - 1) < 0:
        return -1.0, 1.0
    rng = np.random.default_rng(0)
    count = max(map(max, table)) + 1
    extra = rng.standard_gamma(extra_items, draws)
    rows = np.tile(extra / count, (count, 1))
    columns, agreed = rows.copy(), np.zeros(draws)
    for (row, column), items in table.items():
        weight = rng.standard_gamma(items, draws)
        rows[row] += weight
        columns[column] += weight
        if row == column:
            agreed += weight
    total = rows.sum(axis=0)
    chance = (rows * columns).sum(axis=0) / total
    with_miss = (agreed - chance) / (total - chance)
    with_hit = (agreed + extra - chance) / (total - chance)
    return float(np.partition(with_miss, rank)[rank]), -float(np.partition(-with_hit, rank)[rank])


def _grouped_low(
    sums: NDArray[np.number], sizes: NDArray[np.intp], tail: float, anytime: bool
) -> float:
    """The lower bound of a rate, from each group's hits and size."""
    n = float(sizes.sum())
    if np.count_nonzero(sizes) == n:
        return lower_bound(float(sums.sum()) / n, n, tail, anytime)
    effect = n / _effective_size(sums, sizes)
    total = n + surplus_items(sizes, effect, anytime)
    return lower_bound(float(sums.sum()) / total, total / effect, tail, anytime)


def _effective_size(sums: NDArray[np.number], sizes: NDArray[np.intp]) -> float:
    """How many independent items a rate is worth, from each group's hits and size.

    A sample that happens to hold no bad group understates the spread between groups, so the
    spread is taken with one more group, all of it missed. The items are then worth no more than
    their number, and no less than if all groups were as large as the largest and acted as one.
    Kish's effective size is no floor: where large groups fail more, the spread goes beyond it.
    """
    n, typical = float(sizes.sum()), typical_size(sizes)
    rate = float(sums.sum()) / (n + typical)
    if typical == 1 or rate <= 0:
        return n / typical
    residuals = sums - rate * sizes
    spread = float(residuals @ residuals) + (rate * typical) ** 2
    return n / min(max(spread / (n * rate * (1 - rate)), 1), float(sizes.max()))


def design_effect(influence: NDArray[np.floating], group: ArrayLike) -> float:
    """How much grouping inflates the variance of a sum, again with one more group of misses."""
    codes = _codes(group)
    if (typical := typical_size(np.bincount(codes))) == 1:
        return 1.0
    sums = np.bincount(codes, influence)
    return max(float(sums @ sums + typical**2) / float(influence @ influence + typical), 1.0)


def excess_of_largest(sizes: NDArray[np.number]) -> float:
    """How many more items the largest group has than the mean group."""
    return float(sizes.max() - sizes.sum() / np.count_nonzero(sizes))


def typical_size(sizes: NDArray[np.number]) -> float:
    """The size of the group that an item is in, averaged over items."""
    return float(sizes @ sizes) / float(sizes.sum())


def surplus_items(sizes: NDArray[np.intp], effect: float, anytime: bool) -> float:
    """Items to set against the judge where groups are unequal; none where they are equal.

    The one extra item of Clopper-Pearson stands for `effect` real ones. That is too few when the
    spread was learned from small groups and one of a few large ones could have gone wrong.
    It is topped up to the root mean square of the items' group sizes. Where sizes have a long
    tail, a lucky sample also has too small a spread, so the surplus is at least how far
    the size behind the skew of the misses exceeds the size behind their variance.

    Frequent looks catch the sample before its first large failure, so with `anytime` the surplus
    is at least how far the largest group exceeds the mean one.
    """
    n, squares = float(sizes.sum()), np.square(sizes, dtype=float)
    cubes = float(squares @ sizes)
    top_up = sqrt(cubes / n) - max(n / int(np.count_nonzero(sizes)), effect)
    skew = cubes / float(squares.sum()) - typical_size(sizes)
    return max(top_up, skew, excess_of_largest(sizes) if anytime else 0.0, 0.0)


def _codes(values: ArrayLike) -> NDArray[np.intp]:
    """Integers that `bincount` can take. Codes that are already small skip the sort."""
    array = np.asarray(values)
    if array.dtype.kind in "iub" and array.min() >= 0 and array.max() < 4 * len(array) + 4096:
        return array.astype(np.intp, copy=False)
    return np.unique(array, return_inverse=True)[1]


def _tail(confidence: float, sides: int) -> float:
    if not 0 < confidence < 1 or sides not in (1, 2):
        raise ValueError(f"need 0 < confidence < 1 and 1 or 2 sides, not {confidence} and {sides}")
    return (1 - confidence) / sides

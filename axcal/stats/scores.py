"""Judges that give scores. A higher score is better, and a score below the threshold fails."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from axcal.stats.ranking import Statistic
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats, resampled


@dataclass(frozen=True, slots=True)
class Roc:
    """TPR and TNR at each threshold that splits the scores differently, and the area under them.

    The first threshold fails nothing, and the last fails everything.
    """

    thresholds: Floats
    tpr: Floats
    tnr: Floats
    auc: float


def best_threshold(
    scores: ArrayLike, good: ArrayLike, misses: float = 1, alarms: float = 1
) -> float | None:
    """The cut that keeps both kinds of mistake furthest within what is allowed.

    It has the least sum of squares of each class's error rate over its allowance, since both
    rates must pass. None unless the scores vary and both classes occur.

    Args:
        scores: One for each item.
        good: Whether each item is good, or the chance that it is.
        misses: The share of defective items that may pass.
        alarms: The share of good items that may fail.
    """
    good = np.asarray(good, float)
    levels, level = np.unique(np.asarray(scores, float), return_inverse=True)
    if len(levels) < 2 or not 0 < good.mean() < 1:
        return None
    caught, accused = (np.cumsum(np.bincount(level, x))[:-1] / x.sum() for x in (1 - good, good))
    best = np.argmin(((1 - caught) / misses) ** 2 + (accused / alarms) ** 2)
    return between(levels[best], levels[best + 1])


def between(low: float, high: float) -> float:
    """A short number near the middle, above `low` and at most `high`."""
    middle = low / 2 + high / 2
    short = (float(f"{middle:.{digits}g}") for digits in range(2, 17))
    return next((x for x in short if low < x and abs(x - middle) < (high - low) / 4), float(high))


def roc(scores: ArrayLike, is_defective: ArrayLike) -> Roc:
    """Raises ValueError unless all scores are finite and both kinds of item occur."""
    from sklearn.metrics import auc, roc_curve

    scores, bad = np.asarray(scores, float), np.asarray(is_defective, bool)
    if not np.isfinite(scores).all():
        raise ValueError("every score must be a finite number")
    if bad.all() or not bad.any():
        raise ValueError("both good and defective items with a score are needed")
    fpr, tpr, cuts = roc_curve(bad, -scores, drop_intermediate=False)
    levels = -cuts[1:]
    between = np.maximum(levels[:-1] / 2 + levels[1:] / 2, np.nextafter(levels[:-1], np.inf))
    thresholds = np.concatenate([levels[:1], between, np.nextafter(levels[-1:], np.inf)])
    return Roc(thresholds, tpr, 1 - fpr, float(auc(fpr, tpr)))


def weighted_kappa(
    truth: ArrayLike, scores: ArrayLike, group: ArrayLike, confidence: float
) -> Rate:
    """Cohen's kappa with the squared difference as the weight. Scores need not be whole numbers."""
    first, second = np.asarray(truth, float), np.asarray(scores, float)
    # Moments about a score that occurs are exactly zero for a constant, and lose no digits.
    terms, prior = _moments(first - first[0], second - first[0])
    reason = "the judge and the people gave one and the same score throughout"
    return resampled(_kappa, terms, group, prior, confidence, undefined=reason)


def rank_correlation(
    truth: ArrayLike, scores: ArrayLike, group: ArrayLike, confidence: float
) -> Rate:
    """Spearman's rho, which needs no common scale."""
    terms, prior = _moments(ranks(truth), ranks(scores))
    reason = "one side's scores do not vary"
    return resampled(_correlation, terms, group, prior, confidence, undefined=reason)


def ranks(values: ArrayLike) -> Floats:
    """From -0.5 to 0.5. Equal values share their mean rank."""
    _, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
    result: Floats = (np.cumsum(sizes) - sizes / 2)[level] / len(level) - 0.5
    return result


def correlations(truth: ArrayLike, scores: ArrayLike) -> list[float | None]:
    """Pearson's r, Spearman's rho and Kendall's tau-b; all None when either side is constant."""
    from scipy.stats import kendalltau, pearsonr, spearmanr

    first, second = np.asarray(truth, float), np.asarray(scores, float)
    if not np.ptp(first) or not np.ptp(second):
        return [None] * 3
    return [float(test(first, second).statistic) for test in (pearsonr, spearmanr, kendalltau)]


def beyond_pass_fail(
    truth: ArrayLike,
    scores: ArrayLike,
    group: ArrayLike,
    confidence: float,
    *,
    failed: ArrayLike | None = None,
) -> Rate:
    """How well the judge's score follows the people's among items with the same pass/fail verdict.

    This is their partial correlation given the verdict, and 0 when the scale adds nothing to it.
    Without `failed`, the scale is cut in two where that best predicts the people's scores.
    """
    first, second = np.asarray(truth, float), np.asarray(scores, float)
    side = np.asarray(second <= _best_cut(first, second) if failed is None else failed, bool)

    def within_sides(values: Floats) -> Floats:
        rest = np.zeros(len(values))
        for chosen in (side, ~side):
            if chosen.any() and np.ptp(values[chosen]):
                rest[chosen] = values[chosen] - values[chosen].mean()
        return rest

    terms, prior = _moments(within_sides(first), within_sides(second))
    reason = "the judge's or the people's scores do not vary among items with the same verdict"
    return resampled(_correlation, terms, group, prior, confidence, undefined=reason)


def _best_cut(truth: Floats, scores: Floats) -> float:
    levels, level, sizes = np.unique(scores, return_inverse=True, return_counts=True)
    if len(levels) == 1:
        return float(levels[0])
    below = np.cumsum(sizes)[:-1]
    excess = np.cumsum(np.bincount(level, weights=truth - truth.mean()))[:-1]
    return float(levels[np.argmax(excess**2 / (below * (len(truth) - below)))])


def _moments(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Terms of the items, and of four pseudo-observations a standard deviation from the means."""
    x = first.mean() + first.std() * np.array([-1, -1, 1, 1])
    y = second.mean() + second.std() * np.array([-1, 1, -1, 1])
    return _terms(first, second), _terms(x, y)


def _terms(x: Floats, y: Floats) -> Floats:
    return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])


def _kappa(sums: Floats) -> Floats:
    x, y, xx, yy, xy = (sums[:, 1:] / sums[:, :1]).T
    result: Floats = 2 * (xy - x * y) / (xx + yy - 2 * x * y)
    return result


def _correlation(sums: Floats) -> Floats:
    x, y, xx, yy, xy = (sums[:, 1:] / sums[:, :1]).T
    result: Floats = (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))
    return result


WEIGHTED_KAPPA, CORRELATION = Statistic(_terms, _kappa), Statistic(_terms, _correlation)

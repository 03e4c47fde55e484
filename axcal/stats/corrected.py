"""The mean score that people would give a release, from their labels on a random sample of it.

A score lies between 0 and 1, so a pass rate is one case. The judge's score for every item is a
control variate, as in prediction-powered inference: it narrows the bounds as far as it agrees with
the labels, and nothing about it is assumed.

`interval` is for a sample whose size was fixed. `gate_bounds` hold however often labels are added.
Both speak of items like these, so they allow for how few groups the release itself has.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, log, sqrt
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammainccinv, gammaincinv, ndtri

from axcal.stats.bounds import typical_size
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats

_STAKES = np.array([0.08, 0.2, 0.4, 0.6, 0.75, 0.9])
"""The shares of its wealth that a bet may lose on one label."""

_SLOPES = np.array([0.0, 0.45, 0.75])
"""How far a bet relies on the judge."""

_FOR_THE_WHOLE = 0.1
"""The share of a gate's risk that goes to one look at the whole release. The bets get the rest."""

_TRUST = 0.1
"""Keeps the slope at 1 until the labels fall on items that the judge scores differently."""


@dataclass(frozen=True, kw_only=True)
class LabelledSample:
    """A release's items, and what people said of those that were drawn.

    Attributes:
        judged: The judge's score for each item; NaN where it gave none.
        group: A small number for each item. Items of one group may be good or bad together.
        weight: What each item counts for, at most 1.
        settled: The score of an item that needs no label and is never drawn; NaN for the others.
        drawn: The items that were drawn: evenly, and without replacement.
        worst: The lowest score that each drawn item may have; NaN if people skipped it.
        best: The highest. The two differ where a label is missing.
    """

    judged: Floats
    group: NDArray[np.intp]
    weight: Floats
    settled: Floats
    drawn: NDArray[np.intp]
    worst: Floats
    best: Floats

    def mirrored(self) -> Self:
        """With each score turned round, so that a lower bound of it is an upper bound of this."""
        judged, settled = 1 - self.judged, 1 - self.settled
        return replace(
            self, judged=judged, settled=settled, worst=1 - self.best, best=1 - self.worst
        )

    def within(self, chosen: NDArray[np.intp]) -> "LabelledSample":
        """The `chosen` items, in rising order. Those that were drawn are a sample of them."""
        kept = np.isin(self.drawn, chosen)
        return LabelledSample(
            judged=self.judged[chosen],
            group=np.unique(self.group[chosen], return_inverse=True)[1],
            weight=self.weight[chosen],
            settled=self.settled[chosen],
            drawn=np.searchsorted(chosen, self.drawn[kept]),
            worst=self.worst[kept],
            best=self.best[kept],
        )

    def at_its_worst(self) -> Self:
        """With every item settled: by its label, or else at 0."""
        settled, weight = np.nan_to_num(self.settled), self.weight.copy()
        settled[self.drawn], weight[self.drawn] = np.nan_to_num(self.worst), self.drawn_weights
        drawn, none = self.drawn[:0], self.worst[:0]
        return replace(self, settled=settled, weight=weight, drawn=drawn, worst=none, best=none)

    @cached_property
    def drawable(self) -> NDArray[np.bool_]:
        return np.isnan(self.settled)

    @cached_property
    def undrawn(self) -> int:
        return int(self.drawable.sum()) - len(self.drawn)

    @cached_property
    def control(self) -> Floats:
        """How far the judge puts each item above its mean. It adds up to 0."""
        scored = self.drawable & ~np.isnan(self.judged)
        if not scored.any():
            return np.zeros(len(scored))
        mean = np.average(self.judged[scored], weights=self.weight[scored])
        return np.where(scored, self.weight * (self.judged - mean), 0)

    @cached_property
    def drawn_weights(self) -> Floats:
        """An item that people skipped counts for nothing."""
        return np.where(np.isnan(self.worst), 0, self.weight[self.drawn])

    @cached_property
    def settled_weights(self) -> Floats:
        return np.where(self.drawable, 0, self.weight)


def interval(sample: LabelledSample, confidence: float) -> Rate:
    """The mean with its two-sided interval. In the value, a missing label is the worst score."""
    count, tail = len(sample.judged), (1 - confidence) / 2
    if not _shows_a_mean(sample):
        reason = "every labelled item was skipped" if len(sample.drawn) else "no item has a label"
        return Rate.undefined(reason, confidence=confidence, n=count, sides=2)
    low, high = (_low(side, tail) for side in (sample, sample.mirrored()))
    value = min(max(_Regression(sample).mean, low), 1 - high)
    return Rate(value=value, low=low, high=1 - high, n=count, confidence=confidence, sides=2)


def gate_low(sample: LabelledSample, confidence: float) -> float:
    """A lower bound that holds at `confidence` over all looks together."""
    risk = 1 - confidence
    of_the_whole = _low_of_the_whole(sample, _FOR_THE_WHOLE * risk)
    if not sample.drawn_weights.any():
        return of_the_whole
    fit = _Regression(sample)
    if (mean := min(fit.mean, 1.0)) <= 0:
        return of_the_whole
    # The bets know only these items. Their reach widens as that of the fixed interval does, and at
    # least as if the judge erred alike on all of a group, which a small sample cannot rule out.
    reach, drawable = fit.reach(risk / 2), sample.drawable
    others = typical_size(np.bincount(sample.group[drawable])) - 1
    widening = max(
        reach / max(fit.reach_of_the_labels(risk / 2), 1e-12), sqrt(1 + others / fit.stands_for)
    )
    by_betting = mean - _betting_low(sample, mean, (1 - _FOR_THE_WHOLE) * risk)
    return max(mean - max(reach, widening * by_betting), of_the_whole)


def gate_bounds(sample: LabelledSample, confidence: float) -> tuple[float, float]:
    """That bound, and the upper one."""
    return gate_low(sample, confidence), 1 - gate_low(sample.mirrored(), confidence)


def labels_needed(sample: LabelledSample, mean: float, mark: float, confidence: float) -> int:
    """Roughly how many drawn items in all decide a gate, if the true score is `mean`."""
    drawable = int(sample.drawable.sum())
    share = sample.weight[sample.drawable].sum() / max(sample.weight.sum(), 1e-9)
    gap = abs(mean - mark) / max(share, 1e-9)
    variance = min(0.06, mean * (1 - mean))
    if len(sample.drawn) >= 20 and _shows_a_mean(sample):
        variance = float(np.var(_Regression(sample).residuals))
    worst_loss = mark if mean > mark else 1 - mark
    # Bernstein's inequality, with half a nat for not knowing the best bet.
    evidence = 0.5 - log(1 - confidence)
    needed = evidence * (2 * variance + 1.25 * gap * worst_loss) / max(gap**2, 1e-9)
    return min(ceil(needed), drawable)


class Share(NamedTuple):
    """A proportion, and the number of independent items that would measure it as closely."""

    value: float
    size: float


def grouped_share(hits: ArrayLike, totals: ArrayLike) -> Share:
    """The share of hits, from the hits and items of each group. Needs at least one item.

    The variance between groups is estimated with one more group that is all of the rarer kind,
    since a sample can easily lack the few groups where the rare cases gather.
    """
    hits, totals = np.asarray(hits, float), np.asarray(totals, float)
    items = totals.sum()
    value = float(hits.sum() / items)
    typical = typical_size(totals)
    hits, totals = np.append(hits, typical * (value < 0.5)), np.append(totals, typical)
    share = hits.sum() / totals.sum()
    design_effect = ((hits - share * totals) ** 2).sum() / (totals.sum() * share * (1 - share))
    return Share(value, float(items / np.clip(design_effect, 1, max(typical, 1))))


def _shows_a_mean(sample: LabelledSample) -> bool:
    """Whether some label counts, or nothing is left to label and some settled item does."""
    return bool(sample.drawn_weights.any() or (not sample.undrawn and sample.settled_weights.any()))


class _Regression:
    """The regression estimate of the mean, and how far each group and each label moves it."""

    def __init__(self, sample: LabelledSample):
        self.sample, weights = sample, sample.drawn_weights
        scores, control = np.nan_to_num(sample.worst), sample.control[sample.drawn]
        settled, settled_weights = np.nan_to_num(sample.settled), sample.settled_weights
        self.slope = _slope(control, weights, scores)
        self.stands_for = float(sample.drawable.sum()) / max(len(weights), 1)
        self.total = float(self.stands_for * weights.sum() + settled_weights.sum())
        points = self.stands_for * (weights * scores - self.slope * control).sum()
        self.mean = float(points + settled_weights @ settled) / self.total
        deviations = weights * (scores - self.mean) - self.slope * control
        offset = deviations.sum() / max(len(weights), 1)
        self.residuals = deviations - offset
        self._fitted = np.where(
            sample.drawable,
            self.slope * sample.control + offset,
            settled_weights * (settled - self.mean),
        )

    def reach_of_the_labels(self, tail: float) -> float:
        """How far under its estimate the mean of these very items may be."""
        return self._reach(self.stands_for * self.residuals, self.stands_for, tail)

    def reach(self, tail: float) -> float:
        """The same for items like these, of which the release's groups are a sample too."""
        group, drawn = self.sample.group, self.sample.group[self.sample.drawn]
        errors = np.bincount(group, self._fitted).astype(float)
        errors += self.stands_for * np.bincount(drawn, self.residuals, len(errors))
        typical = typical_size(np.bincount(group, self.sample.weight))
        return self._reach(errors, max(self.stands_for, typical), tail)

    def _reach(self, errors: Floats, unseen: float, tail: float) -> float:
        """With `unseen` more items, which score 0 although the judge favours them.

        As in Clopper and Pearson's bound, they stand for the defects that a sample can easily lack.
        """
        total = self.total + unseen
        shift = unseen * (self.mean + self.slope * float(self.sample.control.max())) / total
        return shift + _lower_tail(np.append(errors / total, -shift * self.total / total), tail)


def _slope(control: Floats, weights: Floats, scores: Floats) -> float:
    if not weights.any():
        return 0.0
    spread, gaps = (
        control - control.mean(),
        weights * (scores - np.average(scores, weights=weights)),
    )
    return float(np.clip((spread @ gaps + _TRUST) / (spread @ spread + _TRUST), 0, 1))


def _low(sample: LabelledSample, tail: float) -> float:
    """What the sample shows, or what would hold if every undrawn item scored 0, if that is more."""
    if not (sample.undrawn and _shows_a_mean(sample)):
        return _low_of_the_whole(sample, tail)
    fit = _Regression(sample)
    return max(min(fit.mean, 1.0) - fit.reach(tail), _low_of_the_whole(sample, tail))


def _low_of_the_whole(sample: LabelledSample, tail: float) -> float:
    if not _shows_a_mean(whole := sample.at_its_worst()):
        return 0.0
    fit = _Regression(whole)
    return max(fit.mean - fit.reach(tail), 0.0)


def _betting_low(sample: LabelledSample, mean: float, risk: float) -> float:
    """The highest claim about the mean that the labels refute, as `anytime.py` explains.

    The bets are constant, so the order of the labels does not matter, and a lower score never
    adds to the wealth.
    """
    from scipy.optimize import brentq

    weights, drawable = sample.drawn_weights, sample.drawable.sum()
    points = weights * np.nan_to_num(sample.worst) - np.outer(_SLOPES, sample.control[sample.drawn])
    cushion = _SLOPES[:, None] * sample.control.max()
    settled_weight = sample.settled_weights.sum() / drawable
    settled_points = sample.settled_weights @ np.nan_to_num(sample.settled) / drawable

    def excess(claim: float) -> float:
        # Each label carries its share of how far the settled items lie above the claim.
        carried = settled_points - claim * settled_weight
        gains = (points - claim * weights + carried) / np.maximum(claim + cushion - carried, 1e-9)
        wealth = np.log1p(np.multiply.outer(_STAKES, gains)).sum(axis=-1)
        return float(np.logaddexp.reduce(wealth, axis=None)) - log(wealth.size) + log(risk)

    if excess(mean) >= 0:
        return mean
    return float(brentq(excess, 0, mean, xtol=1e-5)) if excess(0) > 0 else 0.0


def _lower_tail(errors: Floats, tail: float) -> float:
    """How far under 0 a sum of these errors may fall, each with an exponential random weight.

    That is the Bayesian bootstrap. A gamma distribution with its variance and skew stands in.
    """
    if not (variance := float(errors @ errors)):
        return 0.0
    skew = 2 * float((errors**3).sum()) / variance**1.5
    if abs(skew) < 0.01:
        return -float(ndtri(tail)) * sqrt(variance)
    shape = 4 / skew**2
    far = gammainccinv(shape, tail) - shape if skew < 0 else shape - gammaincinv(shape, tail)
    return float(far) * sqrt(variance / shape)

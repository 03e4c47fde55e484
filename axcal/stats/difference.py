"""The difference between two conditions' pass rates, averaged over the scenarios that both ran.

`passes` and `runs` have a row for each scenario and two columns, the baseline first. Every cell
has at least one run, and each scenario weighs the same however often it was run.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, comb, sqrt
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from axcal.stats.consistency import icc
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats


def mean_difference(
    passes: ArrayLike, runs: ArrayLike, confidence: float, group: ArrayLike | None = None
) -> Rate:
    """The mean difference on these very scenarios, with a two-sided interval for run-to-run luck.

    This is the stratified score interval of Miettinen and Nurminen, with two guards. Half of one
    run's weight is a continuity correction, without which five trials give 6% false alarms. And
    the variance is never below the observed one, as the score's can be when trials are unequal
    and the effect varies by scenario. Scenarios that share a `group` may be lucky together.

    >>> round(mean_difference([[0, 5]], [[5, 5]], 0.95).low, 2)
    0.27
    """
    counts = np.asarray(runs, float)
    if not len(counts):
        reason = "no scenario has a counted run under both conditions"
        return Rate.undefined(reason, confidence=confidence, sides=2)
    rates = np.asarray(passes, float) / counts
    z = float(ndtri((1 + confidence) / 2))
    _, codes = np.unique(np.arange(len(rates)) if group is None else group, return_inverse=True)
    return Rate(
        value=float(np.diff(rates).mean()),
        low=_lower_bound(rates, counts, codes, z),
        high=0.0 - _lower_bound(rates[:, ::-1], counts[:, ::-1], codes, z),
        n=int(counts.sum()),
        confidence=confidence,
        sides=2,
    )


def beyond_the_scenarios(passes: ArrayLike, runs: ArrayLike, confidence: float) -> Rate:
    """The mean difference on all tasks of which these scenarios are a random sample.

    Student's interval on the scenarios' differences. A small sample easily misses the rare task
    that goes the other way, so each bound is taken with one more scenario at its extreme.
    """
    count = len(np.asarray(runs))
    if count < 2:
        reason = "it takes two scenarios to see how the difference varies between them"
        return Rate.undefined(reason, confidence=confidence, n=count, sides=2)
    gaps = np.diff(np.asarray(passes, float) / np.asarray(runs, float)).ravel()
    reach = float(stdtrit(count, (1 + confidence) / 2)) / sqrt(count + 1)
    worse, better = np.append(gaps, -1), np.append(gaps, 1)
    return Rate(
        value=float(gaps.mean()),
        low=max(float(worse.mean() - reach * worse.std(ddof=1)), -1.0),
        high=min(float(better.mean() + reach * better.std(ddof=1)), 1.0),
        n=count,
        confidence=confidence,
        sides=2,
    )


def trials_needed(rates: ArrayLike, gap: float, confidence: float, power: float) -> int:
    """Trials of each scenario and condition for the interval to end short of a value `gap` away.

    `rates` are the expected pass rates, laid out as `runs` is. It is the normal approximation,
    with one whole run to spare for the continuity correction and the steps of small counts.
    """
    expected = np.asarray(rates, float)
    pooled = expected.mean(axis=1)
    if_alike = sqrt(2 * (pooled * (1 - pooled)).mean())
    as_expected = sqrt((expected * (1 - expected)).sum(axis=1).mean())
    spread = float(ndtri((1 + confidence) / 2) * if_alike + ndtri(power) * as_expected)
    root = (spread + sqrt(spread**2 + 4 * gap)) / (2 * gap)
    return ceil(root**2 / len(expected))


def _lower_bound(rates: Floats, runs: Floats, group: NDArray[np.intp], z: float) -> float:
    gaps, scenarios = rates[:, 1] - rates[:, 0], len(runs)
    start = float(gaps.mean() - 0.5 / (scenarios * runs.min()))
    total = runs.sum(axis=1)
    pooled = (runs.min(axis=1) == 1) | (np.bincount(group)[group] > 1)
    seen = float((rates * (1 - rates) / np.maximum(runs - 1, 1))[~pooled].sum())

    def excess(supposed: float) -> float:
        fitted = _fitted(rates, runs, supposed)
        score = (fitted * (1 - fitted) / runs).sum(axis=1) @ (total / (total - 1))
        # One run shows no spread of its own, nor does a group of scenarios, so their distance
        # from the supposed value stands in.
        observed = seen + np.square(np.bincount(group[pooled], gaps[pooled] - supposed)).sum()
        return start - supposed - z * sqrt(max(score, observed)) / scenarios

    # At -1 itself the fitted rates are 0 and 1, and the cubic has no single root.
    edge = -1 + 1e-6
    return float(brentq(excess, edge, start, xtol=1e-7)) if excess(edge) > 0 else -1.0


def _fitted(rates: Floats, runs: Floats, gap: float) -> Floats:
    """Each scenario's likeliest two rates that differ by `gap`: the middle root of a cubic."""
    base, other, ratio = rates[:, 0], rates[:, 1], runs[:, 0] / runs[:, 1]
    a = 1 + ratio
    b = -(a + other + ratio * base + gap * (ratio + 2)) / (3 * a)
    c = (gap**2 + gap * (2 * other + a) + other + ratio * base) / a
    d = -other * gap * (1 + gap) / a
    radius = np.sqrt(np.maximum(b**2 - c / 3, 1e-30))
    angle = np.arccos(np.clip((b**3 - b * c / 2 + d / 2) / radius**3, -1, 1))
    root = np.clip(2 * radius * np.cos((np.pi + angle) / 3) - b, max(gap, 0), min(1 + gap, 1))
    return np.column_stack([root - gap, root])


@dataclass(frozen=True)
class Variance:
    """The variance of one run's outcome by its source. `reason` says why a part is None."""

    run_to_run: float | None = None
    between_conditions: float | None = None
    between_scenarios: float | None = None
    reason: str | None = field(default=None, metadata={"json": "optional"})


def pass_k(passes: Sequence[int], runs: Sequence[int], k: int) -> float:
    """pass^k: the chance that k trials of a scenario all pass, averaged over the scenarios.

    Unbiased, since it averages over every choice of k runs. Each scenario needs k or more.
    """
    return fmean(comb(x, k) / comb(n, k) for x, n in zip(passes, runs, strict=True))


def scenario_icc(passes: Sequence[int], runs: Sequence[int]) -> float | None:
    """The share of one condition's variance that lies between scenarios, not between trials."""
    trial = np.arange(max(runs, default=0))
    passed = trial < np.array(passes)[:, None]
    return icc(np.where(trial < np.array(runs)[:, None], passed, np.nan))


def variance_parts(passes: ArrayLike, runs: ArrayLike) -> Variance:
    """Rows are scenarios; columns, two conditions.

    Each part is a moment estimate that is free of the others, and is cut off at 0. The part
    between conditions is taken within each scenario, so effects of opposite sign do not cancel.
    """
    counts = np.asarray(runs, float).reshape(-1, 2)
    repeated = counts.min(axis=1) > 1
    rates = np.asarray(passes, float).reshape(-1, 2)[repeated] / counts[repeated]
    if not len(rates):
        return Variance(reason="no scenario has two counted runs under both conditions")
    noise = rates * (1 - rates) / (counts[repeated] - 1)
    apart = np.square(rates[:, 1] - rates[:, 0]) - noise.sum(axis=1)
    parts = float((noise * counts[repeated]).mean()), max(float(apart.mean()) / 2, 0.0)
    if len(rates) == 1:
        return Variance(*parts, reason="only one scenario is repeated")
    return Variance(*parts, max(float(np.cov(rates.T)[0, 1]), 0.0))

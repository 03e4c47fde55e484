"""The alternative-annotator test (Calderon, Reichart and Dror, 2025).

Could the judge stand in for one of the raters? Each rater is left out in turn, and competes with
the judge at matching the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from axcal.stats.raters import Ratings

FEWEST_ITEMS = 30
_FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True, slots=True)
class Contest:
    """The judge against one rater. `advantage` is the share of items that it won or tied."""

    rater: str
    n: int
    advantage: float
    p_value: float
    beaten: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class AltTest:
    """The judge passes by beating half of the raters. With none to test, `reason` says why."""

    winning_rate: float | None
    advantage: float | None
    passed: bool | None
    epsilon: float
    raters: list[Contest]
    untested: list[str]
    reason: str | None = field(metadata={"json": "optional"})


def alt_test(
    ratings: Ratings,
    names: Sequence[str],
    judge: ArrayLike,
    *,
    epsilon: float,
    values: ArrayLike | None = None,
) -> AltTest:
    """One contest for each rater who shares at least `FEWEST_ITEMS` items with others.

    `judge` has one entry an item: a label's code, or any other number for a verdict that matches
    no one. With `values`, the number that each code stands for, it holds scores instead, closeness
    is by squared error, and NaN always loses. `epsilon` is the handicap granted to the judge for
    being cheaper. The t-test's standard error allows for groups, and is the usual one without.
    """
    shared = ratings.sizes[ratings.item] > 1
    item, rater, label = ratings.item[shared], ratings.rater[shared], ratings.label[shared]
    verdict = np.asarray(judge)[item]
    if not len(item):
        lead = np.zeros(0)
    elif values is None:
        known = (verdict >= 0) & (verdict < ratings.votes.shape[1])
        matches = known * ratings.votes[item, np.where(known, verdict, 0)]
        lead = (matches - (verdict == label)) - (ratings.votes[item, label] - 1)
    else:
        own = np.asarray(values, float)[label]
        others = (np.bincount(item, own)[item] - own) / (ratings.sizes[item] - 1)
        # Whoever is nearer to the others' mean has the smaller squared error against them.
        lead = np.nan_to_num(np.round(abs(own - others) - abs(verdict - others), 9), nan=-1)

    by_rater = np.split(np.argsort(rater, kind="stable"), np.cumsum(np.bincount(rater))[:-1])
    tested = {names[i]: rows for i, rows in enumerate(by_rater) if len(rows) >= FEWEST_ITEMS}
    p_values = [
        _p_below(-np.sign(lead[rows]), ratings.group[item[rows]], epsilon)
        for rows in tested.values()
    ]
    beaten = _discoveries(p_values) if tested else []
    contests = [
        Contest(name, len(rows), float((lead[rows] >= 0).mean()), p_values[i], beaten[i])
        for i, (name, rows) in enumerate(tested.items())
    ]
    return AltTest(
        winning_rate=fmean(beaten) if tested else None,
        advantage=fmean(contest.advantage for contest in contests) if tested else None,
        passed=fmean(beaten) >= 0.5 if tested else None,
        epsilon=epsilon,
        raters=contests,
        untested=[name for name in names if name not in tested],
        reason=None if tested else f"no rater shares {FEWEST_ITEMS} items with others",
    )


def _discoveries(p_values: list[float]) -> list[bool]:
    """By Benjamini and Yekutieli's procedure, as the contests share their items."""
    from statsmodels.stats.multitest import multipletests

    return list(map(bool, multipletests(p_values, _FALSE_DISCOVERY_RATE, "fdr_by")[0]))


def _p_below(values: NDArray[Any], group: NDArray[Any], limit: float) -> float:
    """The p-value of a one-sided t-test that the mean is below `limit`."""
    from statsmodels.stats.weightstats import DescrStatsW

    mean = values.mean()
    residuals = np.bincount(np.unique(group, return_inverse=True)[1], values - mean)
    if len(residuals) < 2:
        return 1.0
    if not residuals.any():
        return float(mean >= limit)
    # One value a group, with the items' mean and their cluster-robust standard error.
    by_group = mean + residuals * len(residuals) / len(values)
    return float(DescrStatsW(by_group).ttest_mean(limit, alternative="smaller")[1])

"""What repeats of the same call show: which items flip, and how many repeats are enough."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_NO_ICC = "the ICC needs two repeated items, and verdicts that vary"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settling:
    """What a vote over this many runs would give, on the items that have every run.

    `agreement` is the chance that the vote matches the majority of all runs, where a tie in
    either is a coin toss. `noise` is the standard deviation that rerunning alone gives the pass
    rate, and `reliability` the ICC of the mean of the runs.
    """

    repeats: int
    agreement: float
    noise: float
    reliability: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeats:
    """`items` counts those with two usable runs or more; `flipped` holds rows, worst first."""

    items: int
    flipped: list[int]
    icc: float | None
    settling: list[Settling]
    reason: str | None = None


def study_repeats(verdicts: ArrayLike) -> Repeats:
    """Rows are items and columns runs: 0 is pass, 1 fail, 2 skip, and any other code no verdict.

    An item with fewer than two verdicts shows nothing about consistency and is left out. Any
    change of verdict is a flip; the ICC and the settling are about passing or not.
    """
    runs = np.asarray(verdicts)
    counts = np.stack([(runs == code).sum(axis=1) for code in range(3)], axis=1)
    usable = counts.sum(axis=1)
    items = int((usable > 1).sum())
    if not items:
        reason = "no item has two usable verdicts"
        return Repeats(items=0, flipped=[], icc=None, settling=[], reason=reason)

    steadiness = counts.max(axis=1) / np.maximum(usable, 1)
    flipped = np.flatnonzero((counts > 0).sum(axis=1) > 1)
    single = icc(np.where((runs >= 0) & (runs <= 2), runs == 0, np.nan))
    return Repeats(
        items=items,
        flipped=flipped[np.argsort(steadiness[flipped], kind="stable")].tolist(),
        icc=single,
        settling=_settling(counts[usable == usable.max(), 0], int(usable.max()), single),
        reason=_NO_ICC if single is None else None,
    )


def icc(values: ArrayLike) -> float | None:
    """ICC(1,1): the share of the variance that lies between items, not between runs of one.

    Rows are items, and NaN is a gap. None without two repeated items, or with no variance.
    """
    table = np.asarray(values, float)
    table = table[np.isfinite(table).sum(axis=1) > 1]
    if len(table) < 2 or np.nanmin(table) == np.nanmax(table):
        return None
    sizes, means = np.isfinite(table).sum(axis=1), np.nanmean(table, axis=1)
    total, items = sizes.sum(), len(table)
    between = (sizes * (means - np.nanmean(table)) ** 2).sum() / (items - 1)
    within = np.nansum((table - means[:, None]) ** 2) / (total - items)
    runs = (total - (sizes**2).sum() / total) / (items - 1)
    return float((between - within) / (between + (runs - 1) * within))


def _settling(passes: Any, runs: int, single: float | None) -> list[Settling]:
    """Averages over every choice of runs, so the order in which they were made does not matter."""
    from scipy.stats import hypergeom

    majority = np.sign(2 * passes - runs)
    within = (passes * (runs - passes)).mean() / (runs * (runs - 1))
    floor = None if single is None else max(single, 0.0)
    steps = []
    for repeats in range(1, runs + 1):
        drawn = np.arange(repeats + 1)
        chances = hypergeom.pmf(drawn, runs, np.arange(runs + 1)[:, None], repeats)
        vote = (chances @ np.sign(2 * drawn - repeats))[passes]
        steps.append(
            Settling(
                repeats=repeats,
                agreement=min(float((1 + vote * majority).mean() / 2), 1.0),
                noise=float(np.sqrt(within / (repeats * len(passes)))),
                reliability=floor and repeats * floor / (1 + (repeats - 1) * floor),
            )
        )
    return steps

"""What repeated trials of the same scenarios show about an agent's reliability."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from axcal.stats.consistency import icc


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

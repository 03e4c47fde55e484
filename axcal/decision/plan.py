"""How much evidence a judge of a given quality needs to be certified."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil

import numpy as np

from axcal.core.errors import InputError
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.results import OPTIONAL
from axcal.decision.allowance import repeat_sample_size
from axcal.stats.power import (
    MOST_ITEMS,
    Target,
    judged,
    kappa_of,
    kappa_shortfall,
    rate_shortfall,
    smallest,
)

# How the chance of falling short is shared out. Labels cost the most, so they get the most.
_FOR_LABELS, _FOR_SOURCES, _FOR_REPEATS = 0.6, 0.3, 0.1

_RUNS = 1000
_LOOKS = 20 * np.unique(np.geomspace(1, MOST_ITEMS / 20, 110).round())
"""Simulated looks: after every 20 labels at first, and then after every tenth more."""


@dataclass(frozen=True, kw_only=True)
class Expected:
    """The judge and the labelled sample that a plan supposes.

    `defects` is the defective share of the sample. `group_size` is the size of a typical item's
    group, and `correlation` says how alike the labels, and the misses, of one group are.
    """

    tpr: float = 0.9
    tnr: float = 0.9
    tpr_subtle: float = 0.7
    consistency: float = 0.98
    defects: float = 0.5
    group_size: float = 1
    correlation: float = 0.5

    def __post_init__(self) -> None:
        for name in ("tpr", "tnr", "tpr_subtle", "consistency", "correlation"):
            if not 0 <= (value := getattr(self, name)) <= 1:
                raise InputError(f"{name} is {value}; give a share from 0 to 1, such as 0.9")
        if not 0 < self.defects < 1:
            raise InputError(f"defects is {self.defects}; give a share above 0 and below 1")
        if not 1 <= self.group_size <= MOST_ITEMS:
            raise InputError(f"group_size is {self.group_size}; give 1 to {MOST_ITEMS:,}")


@dataclass(frozen=True, kw_only=True)
class LevelPlan:
    """The `labels` that a level takes (None if none would do); the `chance` of those at hand."""

    level: Level
    labels: int | None
    chance: float | None = field(metadata=OPTIONAL)


_USUAL = Expected()


def level_plans(
    policies: Sequence[tuple[Thresholds, int]],
    expected: Expected,
    *,
    power: float,
    labels: int | None,
) -> list[LevelPlan]:
    """For each level, the worst case among criteria, each given as a policy and its candidates."""
    plans = []
    for level in LEVELS:
        own = {(policy.for_level(level), rivals) for policy, rivals in policies}
        try:
            needed = max(labels_needed(p, expected, power=power, candidates=n) for p, n in own)
        except InputError:
            needed = None
        chances = (chance_with(labels, p, expected, candidates=n) for p, n in own if labels)
        plans.append(LevelPlan(level=level, labels=needed, chance=min(chances, default=None)))
    return plans


@cache
def labels_needed(
    thresholds: Thresholds, expected: Expected = _USUAL, *, power: float = 0.9, candidates: int = 1
) -> int:
    """Human labels to collect, for a chance of `power` that the judge is certified.

    Under `looks: any`, that share of runs is over by then, with a look after every 20 labels.
    Raises InputError when the expected judge does not meet the policy, so no number would do.
    """
    tpr, tnr, defects = expected.tpr, expected.tnr, expected.defects
    accuracy, risk = defects * tpr + (1 - defects) * tnr, thresholds.risk(candidates)
    rates = (
        ("tpr", tpr, thresholds.min_tpr, defects),
        ("tnr", tnr, thresholds.min_tnr, 1 - defects),
        ("accuracy", accuracy, thresholds.min_accuracy, 1.0),
    )
    for name, rate, threshold, _ in rates:
        _must_exceed(name, rate, threshold)
    advice = "label a sample nearer to half defective, or ask for a lower level"
    _must_exceed("kappa", kappa_of(judged(tpr, tnr, defects)), thresholds.min_kappa, advice)

    if thresholds.anytime:
        chances = _simulated(_LOOKS, thresholds, expected, candidates)
        return _size("labels", lambda n: 1 - np.interp(n, _LOOKS, chances, left=0), 1 - power)

    def shortfall(labels: float) -> float:
        effective_n = _effective_n(labels, 1, accuracy, expected)
        return kappa_shortfall(effective_n, tpr, tnr, defects, thresholds.min_kappa, risk) + sum(
            rate_shortfall(_effective_n(labels, share, rate, expected), rate, threshold, risk)
            for _, rate, threshold, share in rates
        )

    return _size("labels", shortfall, _FOR_LABELS * (1 - power))


def chance_with(
    labels: int,
    thresholds: Thresholds,
    expected: Expected,
    *,
    candidates: int = 1,
    at_once: bool = False,
) -> float:
    """The chance that the checks on this many labels pass; under `looks: any`, at some look."""
    sizes = np.append(_LOOKS[(labels > _LOOKS) & (thresholds.anytime and not at_once)], labels)
    return float(_simulated(sizes, thresholds, expected, candidates)[-1])


def target_of(
    thresholds: Thresholds, candidates: int, effects: tuple[float, float, float]
) -> Target:
    return Target(
        tpr=thresholds.min_tpr,
        tnr=thresholds.min_tnr,
        accuracy=thresholds.min_accuracy,
        kappa=thresholds.min_kappa,
        tail=thresholds.risk(candidates),
        anytime=thresholds.anytime,
        effects=effects,
    )


def sources_needed(
    thresholds: Thresholds, expected: Expected, *, power: float, candidates: int
) -> int:
    """Unrelated good responses, each of which takes one defect of each severity."""
    rates = [("tpr", expected.tpr, thresholds.min_tpr)] * 2  # Blatant and moderate.
    rates.append(("tnr", expected.tnr, thresholds.min_tnr))
    if thresholds.human_labels == "optional":
        rates.append(("tpr_subtle", expected.tpr_subtle, thresholds.min_tpr_subtle))
    for name, rate, threshold in rates:
        _must_exceed(name, rate, threshold)
    risk = thresholds.risk(candidates)
    return _size(
        "sources",
        lambda size: sum(
            rate_shortfall(size, rate, floor, risk, anytime=thresholds.anytime)
            for _, rate, floor in rates
        ),
        _FOR_SOURCES * (1 - power),
    )


def repeated_needed(
    thresholds: Thresholds, expected: Expected, *, repeats: int, power: float, candidates: int
) -> int:
    """Items to repeat: as many as `certify` takes by itself, or more for an unsteady judge."""
    if repeats < 2:
        return 0
    rate, floor = expected.consistency, thresholds.min_consistency
    _must_exceed("consistency", rate, floor)
    needed = _size(
        "repeated items",
        lambda size: rate_shortfall(
            size, rate, floor, thresholds.risk(candidates), anytime=thresholds.anytime
        ),
        _FOR_REPEATS * (1 - power),
    )
    return max(needed, repeat_sample_size(thresholds, repeats, candidates=candidates))


def _simulated(
    sizes: np.ndarray, thresholds: Thresholds, expected: Expected, candidates: int
) -> np.ndarray:
    """The chance of a pass at each size, from seeded runs."""
    tpr, tnr, defects = expected.tpr, expected.tnr, expected.defects
    cells = [defects * tpr, defects * (1 - tpr), (1 - defects) * (1 - tnr), (1 - defects) * tnr]
    typical = min(float(sizes[-1]), 200 * expected.group_size)
    bad, good, both = (
        typical * share / _effective_n(typical, share, rate, expected)
        for share, rate in ((defects, tpr), (1 - defects, tnr), (1, cells[0] + cells[3]))
    )
    target = target_of(thresholds, candidates, (bad, good, both))
    return target.chances(np.tile(cells, (_RUNS, 1)), sizes, np.random.default_rng(0))


def _effective_n(labels: float, share: float, rate: float, expected: Expected) -> float:
    """The effective size that the bounds will give to one class of the labels."""
    items, alike = labels * share, expected.correlation
    together = 1 + (expected.group_size - 1) * (share + alike * (1 - share))
    effect, misses = 1 + (together - 1) * alike, items * (1 - rate)
    # The bounds add a pseudo-observation: one more group, all of it missed.
    return items * (misses + together) / (effect * misses + together**2)


def _size(what: str, shortfall: Callable[[float], float], allowed: float) -> int:
    size = smallest(lambda size: shortfall(size) <= allowed, precision=0.005)
    if size is None:
        raise InputError(
            f"this would take over {MOST_ITEMS:,} {what}: the expected judge is too close to "
            "the policy's thresholds, or the sample has too few defects or groups"
        )
    return ceil(size)


def _must_exceed(
    name: str, value: float, threshold: float, advice: str = "expect more, or ask for a lower level"
) -> None:
    if threshold and value <= threshold:
        raise InputError(
            f"a judge with {name} {value:.3g} cannot show min_{name} {threshold:g} with any "
            f"amount of data; {advice}"
        )

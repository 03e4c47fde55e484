"""How much evidence a judge of a given quality needs to be certified."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil, prod

import numpy as np

from axcal.core.errors import InputError
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.results import OPTIONAL
from axcal.stats.bounds import binary_kappa
from axcal.stats.power import MOST_ITEMS, Target, rate_chance, smallest

# How the chance of falling short is shared out. Repeats cost little, so they get little of it.
_FOR_EVIDENCE, _FOR_REPEATS = 0.8, 0.2

_RUNS, _RUNS_OF_MANY_LOOKS = 4000, 1000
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

    @property
    def cells(self) -> tuple[float, float, float, float]:
        """The shares of TP, FN, FP and TN."""
        bad, good = self.defects, 1 - self.defects
        return bad * self.tpr, bad * (1 - self.tpr), good * (1 - self.tnr), good * self.tnr


@dataclass(frozen=True, kw_only=True)
class LevelPlan:
    """The `labels` that a level takes (None if none would do); the `chance` of those at hand."""

    level: Level
    labels: int | None
    chance: float | None = field(metadata=OPTIONAL)


_USUAL = Expected()


def level_plans(
    policies: Sequence[tuple[Thresholds, float]],
    expected: Expected,
    *,
    power: float,
    labels: int | None,
) -> list[LevelPlan]:
    """For each level, the worst case among criteria, each given as a policy and its risk share."""
    plans = []
    for level in LEVELS:
        own = {(policy.for_level(level), share) for policy, share in policies}
        try:
            needed = max(labels_needed(p, expected, power=power, share=s) for p, s in own)
        except InputError:
            needed = None
        chances = (chance_with(labels, p, expected, share=s) for p, s in own if labels)
        plans.append(LevelPlan(level=level, labels=needed, chance=min(chances, default=None)))
    return plans


@cache
def labels_needed(
    thresholds: Thresholds, expected: Expected = _USUAL, *, power: float = 0.9, share: float = 1
) -> int:
    """Human labels to collect, for a chance of `power` that the judge is certified.

    Under `looks: any`, that share of runs is over by then, with a look after every 20 labels.
    Raises InputError when the expected judge does not meet the policy, so no number would do.
    """
    tpr, tnr, defects = expected.tpr, expected.tnr, expected.defects
    _must_exceed("tpr", tpr, thresholds.min_tpr)
    _must_exceed("tnr", tnr, thresholds.min_tnr)
    _must_exceed("accuracy", defects * tpr + (1 - defects) * tnr, thresholds.min_accuracy)
    advice = "label a sample nearer to half defective, or ask for a lower level"
    _must_exceed("kappa", float(binary_kappa(*expected.cells)), thresholds.min_kappa, advice)
    if thresholds.anytime:
        chances = _simulated(_LOOKS, thresholds, expected, share)
        return _size("labels", lambda size: np.interp(size, _LOOKS, chances, left=0), power)
    needed = 1 - _FOR_EVIDENCE * (1 - power)
    return _size("labels", lambda n: chance_with(n, thresholds, expected, share=share), needed)


def chance_with(
    labels: int, thresholds: Thresholds, expected: Expected, *, share: float = 1
) -> float:
    """The chance that the checks on this many labels pass; under `looks: any`, at some look."""
    sizes = np.append(_LOOKS[(labels > _LOOKS) & thresholds.anytime], labels)
    return float(_simulated(sizes, thresholds, expected, share)[-1])


def target_of(thresholds: Thresholds, share: float, effects: tuple[float, float, float]) -> Target:
    return Target(
        tpr=thresholds.min_tpr,
        tnr=thresholds.min_tnr,
        accuracy=thresholds.min_accuracy,
        kappa=thresholds.min_kappa,
        tail=thresholds.risk(share),
        anytime=thresholds.anytime,
        effects=effects,
    )


def sources_needed(
    thresholds: Thresholds, expected: Expected, *, power: float, share: float
) -> int:
    """For a provisional certificate: good responses that each take a defect of each severity."""
    rates = [
        ("tpr", expected.tpr, thresholds.min_tpr),  # Blatant.
        ("tpr", expected.tpr, thresholds.min_tpr),  # Moderate.
        ("tpr_subtle", expected.tpr_subtle, thresholds.min_tpr_subtle),
        ("tnr", expected.tnr, thresholds.min_tnr),
    ]
    for name, rate, threshold in rates:
        _must_exceed(name, rate, threshold)
    risk, anytime = thresholds.risk(share), thresholds.anytime

    def chance(size: int) -> float:
        return prod(rate_chance(size, rate, floor, risk, anytime) for _, rate, floor in rates)

    return _size("sources", chance, 1 - _FOR_EVIDENCE * (1 - power))


def repeated_needed(
    thresholds: Thresholds, expected: Expected, *, power: float, share: float
) -> int:
    """Items to repeat, for the consistency check to pass."""
    rate, floor = expected.consistency, thresholds.min_consistency
    _must_exceed("consistency", rate, floor)
    risk, anytime = thresholds.risk(share), thresholds.anytime
    needed = 1 - _FOR_REPEATS * (1 - power)
    return _size("repeated items", lambda n: rate_chance(n, rate, floor, risk, anytime), needed)


def _simulated(
    sizes: np.ndarray, thresholds: Thresholds, expected: Expected, share: float
) -> np.ndarray:
    """The chance of a pass at each size, from seeded runs."""
    cells, defects = expected.cells, expected.defects
    typical = min(float(sizes[-1]), 200 * expected.group_size)
    classes = ((defects, expected.tpr), (1 - defects, expected.tnr), (1, cells[0] + cells[3]))
    bad, good, both = (
        typical * part / _effective_n(typical, part, rate, expected) for part, rate in classes
    )
    judges = np.tile(cells, (_RUNS_OF_MANY_LOOKS if thresholds.anytime else _RUNS, 1))
    target = target_of(thresholds, share, (bad, good, both))
    return target.chances(judges, sizes, np.random.default_rng(0))


def _effective_n(labels: float, share: float, rate: float, expected: Expected) -> float:
    """The effective size that the bounds will give to one class of the labels."""
    items, alike = labels * share, expected.correlation
    together = 1 + (expected.group_size - 1) * (share + alike * (1 - share))
    effect, misses = 1 + (together - 1) * alike, items * (1 - rate)
    # The bounds add a pseudo-observation: one more group, all of it missed.
    return items * (misses + together) / (effect * misses + together**2)


def _size(what: str, chance: Callable[[int], float], needed: float) -> int:
    size = smallest(lambda size: chance(ceil(size)) >= needed, precision=0.005)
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

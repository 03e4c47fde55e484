"""Statuses, levels, and what a certificate can rest on. For `verify`'s sake, without NumPy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from axcal.core.policy import LEVELS, Level, Thresholds

Status: TypeAlias = Literal["certified", "provisional", "inconclusive", "rejected"]

STATUSES: tuple[Status, ...] = ("certified", "provisional", "inconclusive", "rejected")
"""Best first. The first two may grade."""

GRANTED = STATUSES[:2]


def preference(
    status: Status, cost: float | None, accuracy: float | None
) -> tuple[int, float, float]:
    """Sorts a criterion's candidates: the best status, then the cheapest, then the most right."""
    price = float("inf") if cost is None else cost
    return STATUSES.index(status), price if status in GRANTED else 0.0, -(accuracy or 0.0)


Basis: TypeAlias = Literal["human", "raters", "program", "examples", "planted"]
"""What a status rests on."""

BASIS_WORDS: Mapping[Basis, str] = {
    "human": "on human labels",
    "raters": "as good as the raters, which earns no level",
    "program": "on a program's labels, which earn no level",
    "examples": "on the team's own examples, which earn no level",
    "planted": "on planted evidence only",
}
UNLEVELLED: tuple[Basis, ...] = ("raters", "program", "examples")


@dataclass(frozen=True, kw_only=True)
class NextLevel:
    """About `labels` more give a `chance` of showing `level`; None if no number is likely to."""

    level: Level
    labels: int | None
    chance: float


def reaches(level: Level | None, floor: Level) -> bool:
    return level is not None and LEVELS[level].rate >= LEVELS[floor].rate


def levels_up_to(level: Level | None) -> tuple[Level, ...]:
    return tuple(lower for lower in LEVELS if reaches(level, lower))


def lowest(levels: Iterable[Level | None]) -> Level | None:
    """A judge's level over its criteria: None if any has none."""
    found = set(levels)
    return None if None in found else next((level for level in LEVELS if level in found), None)


def highest_shown(lows: Mapping[str, float | None]) -> Level | None:
    """The highest level that these lower bounds of `tpr`, `tnr`, `accuracy` and `kappa` reach.

    >>> highest_shown({"tpr": 0.75, "tnr": 0.93, "accuracy": 0.9, "kappa": 0.7})
    'basic'
    """
    for level, floors in reversed(list(LEVELS.items())):
        asked = floors.thresholds.items()
        if all((lows.get(key.removeprefix("min_")) or 0) >= floor for key, floor in asked):
            return level
    return None


def below_defaults(policy: Mapping[str, Any], level: Level = "standard") -> dict[str, str]:
    """Each threshold of a bound policy that is weaker than its level has it, in words.

    >>> below_defaults({"min_tpr": 0.1, "min_tnr": 0.7, "max_error_rate": 0.2}, "basic")
    {'min_tpr': 'min_tpr 0.1 (default 0.7)', 'max_error_rate': 'max_error_rate 0.2 (default 0.05)'}
    """
    weaker = {}
    for key, default in Thresholds(level=level):
        value = policy.get(key, default)
        floor, ceiling = key.startswith("min_") or key == "confidence", key.startswith("max_")
        if (floor and value < default) or (ceiling and value > default):
            weaker[key] = f"{key} {value:g} (default {default:g})"
    return weaker

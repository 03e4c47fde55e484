"""The four statuses, and their order."""

from typing import Literal, TypeAlias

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

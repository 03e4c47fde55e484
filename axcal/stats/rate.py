"""Measured values: a rate with its bounds, and the counts of a confusion matrix."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    """With `sides` 1, each bound holds on its own at `confidence`; with 2, both hold together.

    `n` counts items. A value that is undefined is None, and `reason` says why.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    confidence: float
    sides: int = 1
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str, *, confidence: float, n: int = 0, sides: int = 1) -> "Rate":
        return cls(
            value=None, low=None, high=None, n=n, confidence=confidence, sides=sides, reason=reason
        )

    def to_dict(self) -> dict[str, Any]:
        data = asdict(self)
        if self.reason is None:
            del data["reason"]
        return data


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """Verdicts against labels. Positive means defective; errors and wrong skips are misses."""

    tp: int
    fn: int
    fp: int
    tn: int

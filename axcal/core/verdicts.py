"""What a judge says about one item and one criterion."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

Truth: TypeAlias = Literal["pass", "fail", "skip"]
Outcome: TypeAlias = Literal["pass", "fail", "skip", "error"]

TRUTHS: tuple[Truth, ...] = ("pass", "fail", "skip")
OUTCOMES: tuple[Outcome, ...] = (*TRUTHS, "error")


@dataclass(frozen=True, slots=True)
class Verdict:
    """An outcome with its grounds.

    `evidence` is a quote from the item, and `evidence_found` says whether it really occurs there.
    `score` is for judges that give one; higher is better. The `reason` of an error is its cause.
    `confidence` is the judge's own chance, from 0 to 1, that the outcome is right.
    """

    outcome: Outcome
    _: KW_ONLY
    reason: str = ""
    evidence: str = ""
    score: float | None = None
    evidence_found: bool | None = None
    # Out of `repr`, which names the verdicts that a notebook's judge holds.
    confidence: float | None = field(default=None, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}

"""What a judge says about one item and one criterion."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Truth: TypeAlias = str
"""A label: one of its criterion's scale, or `skip`."""
Outcome: TypeAlias = str
"""A verdict in one word: its value, or `skip` or `error`."""
VerdictStatus: TypeAlias = Literal["answered", "skip", "error"]

TRUTHS: tuple[Truth, ...] = ("pass", "fail", "skip")
OUTCOMES: tuple[Outcome, ...] = (*TRUTHS, "error")
"""Those of a pass/fail criterion."""


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Verdict:
    """A judge's answer, with its grounds.

    Args:
        outcome: A label of the criterion's scale, such as `pass` or `fail`; or `skip` or `error`.
            It is short for `value` and `status`.
        value: The label. It is None unless the judge answered.
        status: Whether the judge `answered`, chose to `skip`, or made an `error`.
        reason: Why. For an error, its cause.
        evidence: A quote from the item.
        score: For a judge that gives scores; higher is better.
        evidence_found: Whether the quote really occurs in the item.
        confidence: The judge's own chance, from 0 to 1, that it is right.

    >>> Verdict("fail").value, Verdict("skip").value, Verdict("skip").status
    ('fail', None, 'skip')
    """

    value: str | None
    status: VerdictStatus
    reason: str
    evidence: str
    score: float | None
    evidence_found: bool | None
    confidence: float | None

    def __init__(
        self,
        outcome: Outcome | None = None,
        *,
        value: str | None = None,
        status: VerdictStatus = "answered",
        reason: str = "",
        evidence: str = "",
        score: float | None = None,
        evidence_found: bool | None = None,
        confidence: float | None = None,
    ) -> None:
        if outcome == "skip":
            value, status = None, "skip"
        elif outcome == "error":
            value, status = None, "error"
        elif outcome is not None:
            value, status = outcome, "answered"
        given = (value, status, reason, evidence, score, evidence_found, confidence)
        for name, field in zip(self.__slots__, given, strict=True):
            object.__setattr__(self, name, field)

    @property
    def outcome(self) -> Outcome:
        """The value, or else `skip` or `error`."""
        return self.status if self.value is None else self.value

    def to_dict(self) -> dict[str, Any]:
        grounds = ("reason", "evidence", "score", "evidence_found", "confidence")
        return {"outcome": self.outcome} | {name: getattr(self, name) for name in grounds}

    def __repr__(self) -> str:
        fields = self.to_dict()
        if self.confidence is None:
            del fields["confidence"]
        return f"Verdict({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

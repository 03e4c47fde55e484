"""What grading a table of items finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from axcal.core.results import OPTIONAL
from axcal.core.verdicts import Outcome, Verdict
from axcal.stats.rate import Rate


@dataclass(frozen=True)
class Correction:
    """Where the judge's error rates came from, and what using them assumes."""

    source: Literal["labelled_sample", "certificate"]
    assumes: str

    def to_dict(self) -> dict[str, str]:
        return {"from": self.source, "assumes": self.assumes}


@dataclass(frozen=True)
class GateResult:
    """What a release gate decides for one criterion. `reason` is a sentence or two."""

    result: Literal["pass", "fail", "undecided"]
    reason: str


def exit_code_of(gates: Iterable[GateResult | None]) -> int:
    """1 when some criterion fails, else 3 when some is undecided."""
    results = {gate.result for gate in gates if gate}
    return 1 if "fail" in results else 3 if "undecided" in results else 0


@dataclass(frozen=True, kw_only=True)
class CriterionGrades:
    """A pass rate leaves skips out, and counts an error as no pass. `certificate` is a digest.

    `too_many_errors` is true when their share is above the policy's `max_error_rate`.
    """

    judge: str
    status: str
    certificate: str
    counts: dict[Outcome, int]
    first_error: str | None
    error_ids: list[str]
    too_many_errors: bool
    pass_rate: Rate
    corrected_pass_rate: Rate
    correction: Correction | None
    gate: GateResult | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class Slice:
    """The items that have one value in a column."""

    n: int
    criteria: dict[str, CriterionGrades]


@dataclass(frozen=True)
class VerdictRow:
    """`stamps` name the certificate. `texts` are the item's fields, for a failure or an error."""

    id: str
    group: str
    criterion: str
    verdict: Verdict
    stamps: dict[str, str]
    texts: dict[str, str]

    def to_dict(self) -> dict[str, object]:
        grounds = self.verdict.to_dict()
        row = {"id": self.id, "group": self.group, "criterion": self.criterion}
        return {**row, "verdict": grounds.pop("outcome"), **grounds, **self.stamps}

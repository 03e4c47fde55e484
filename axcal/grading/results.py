"""What grading a table of items finds."""

from dataclasses import dataclass, field
from typing import Literal

from axcal.core.results import OPTIONAL
from axcal.core.verdicts import Outcome, Verdict
from axcal.running.budget import Spend
from axcal.stats.rate import Rate


@dataclass(frozen=True)
class Correction:
    """Where the judge's error rates came from, and what using them assumes."""

    source: Literal["labelled_sample", "certificate"]
    assumes: str

    def to_dict(self) -> dict[str, str]:
        return {"from": self.source, "assumes": self.assumes}


@dataclass(frozen=True, kw_only=True)
class CriterionGrades:
    """A pass rate leaves skips out, and counts an error as no pass. `certificate` is a digest."""

    judge: str
    status: str
    certificate: str
    counts: dict[Outcome, int]
    first_error: str | None
    pass_rate: Rate
    corrected_pass_rate: Rate
    correction: Correction | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Grades:
    """A dry run has no `criteria`, and its `judges` hold what a run would spend."""

    n: int
    groups: int | None = field(default=None, metadata=OPTIONAL)
    rubric: dict[str, str]
    criteria: dict[str, CriterionGrades] = field(default_factory=dict)
    notes: list[str]
    judges: dict[str, Spend]
    output: str | None = field(default=None, metadata=OPTIONAL)
    report: str | None = field(default=None, metadata=OPTIONAL)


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

"""What grading a table of items finds."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Literal

from axcal.core.items import Item
from axcal.core.results import OPTIONAL
from axcal.core.verdicts import Outcome, Verdict
from axcal.grading.evidence import Evidence
from axcal.stats.rate import Rate


@dataclass(frozen=True)
class Correction:
    """The labels that a corrected figure rests on.

    Attributes:
        size: The items or pairs in the sample.
        passed_over: Those of them that have no label, which count against each bound.
        assumes: What must be true of the labels.
    """

    size: int
    passed_over: int
    assumes: str

    @classmethod
    def of(cls, evidence: Evidence) -> "Correction | None":
        if not evidence.sample:
            return None
        assumes = "the labels are right"
        if evidence.uses_others:
            assumes += ", were given on these responses and are a random sample of them"
        return cls(len(evidence.sample.drawn), evidence.passed_over, assumes)

    def to_dict(self) -> dict[str, object]:
        return {"from": "labelled_sample", **asdict(self)}


@dataclass(frozen=True)
class GateResult:
    """What a release gate decides for one criterion. `reason` is a sentence or two.

    `basis` says whose word it rests on. Where labels would decide it, `next` is the command that
    takes them, and `labels_needed` is roughly how many.
    """

    result: Literal["pass", "fail", "undecided"]
    reason: str
    basis: Literal["labels", "judge", "exact"]
    labels_needed: int | None = field(default=None, metadata=OPTIONAL)
    next: str | None = field(default=None, metadata=OPTIONAL)


def exit_code_of(gates: Iterable[GateResult | None]) -> int:
    """1 when some criterion fails, else 3 when some is undecided."""
    results = {gate.result for gate in gates if gate}
    return 1 if "fail" in results else 3 if "undecided" in results else 0


@dataclass(frozen=True, kw_only=True)
class CriterionGrades:
    """A pass rate leaves skips out, and counts an error as no pass. `certificate` is a digest.

    `pass_rate` is the judge's. `corrected_pass_rate` is people's, and needs labels on these items.
    A scale, a pair or a checklist has a `score` and a `corrected_score` in their place, and
    classes have `shares`. A checklist's `counts` are of entries.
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
    score: Rate | None = None
    corrected_score: Rate | None = None
    shares: dict[str, Rate] | None = field(default=None, metadata=OPTIONAL)
    corrected_shares: dict[str, Rate] | None = field(default=None, metadata=OPTIONAL)
    correction: Correction | None = None
    gate: GateResult | None = field(default=None, metadata=OPTIONAL)

    @property
    def figures(self) -> dict[str, tuple[Rate, Rate]]:
        """The judge's and people's, by name: the pass rate, the score, or each class."""
        if self.shares and self.corrected_shares:
            return {x: (share, self.corrected_shares[x]) for x, share in self.shares.items()}
        if self.score and self.corrected_score:
            return {"score": (self.score, self.corrected_score)}
        return {"pass rate": (self.pass_rate, self.corrected_pass_rate)}


@dataclass(frozen=True, kw_only=True)
class Slice:
    """The items that have one value in a column."""

    n: int
    criteria: dict[str, CriterionGrades]


@dataclass(frozen=True)
class VerdictRow:
    """`stamps` name the certificate. The `item` is kept for a poor verdict.

    `slices` has the item's value in each column that was sliced by, and `cells` its other columns.
    On a `sealed` item, `verdict` is the people's label.
    """

    id: str
    group: str
    criterion: str
    verdict: Verdict
    stamps: dict[str, str]
    item: Item | None = None
    slices: dict[str, str] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)
    sealed: bool = False

    def to_dict(self) -> dict[str, object]:
        grounds = self.verdict.to_dict()
        row = {"id": self.id, "group": self.group, "criterion": self.criterion}
        found = {**row, "verdict": grounds.pop("outcome"), **grounds, **self.stamps}
        found["sealed"] = self.sealed
        if slices := {f"by {n}" if n in found else n: value for n, value in self.slices.items()}:
            found |= slices | {"by": ", ".join(slices)}
        return found

"""The outcome of a certification: what `--json` prints and every report draws."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from axcal.certificates.certificate import Attempts
from axcal.certification.mistakes.patterns import MistakePattern
from axcal.certification.results import BestJudge, CriterionResult
from axcal.core.findings import Lint
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.core.results import INLINE
from axcal.core.rubric import RubricInfo
from axcal.decision.checks import Check
from axcal.decision.levels import STATUSES, Status
from axcal.judges.combined.cascade import MemberCost
from axcal.running.budget import Spend


@dataclass(frozen=True, kw_only=True)
class Quotes:
    """How many verdicts quoted their item, and how many of those quotes are not in it."""

    given: int
    not_found: int


@dataclass(frozen=True, kw_only=True)
class JudgeResult:
    """`status` is that of the judge's worst criterion, and so is `level`.

    `certificate` is the file that it earned, for the criteria that it passed. `patterns` are
    in its mistakes on the open items.
    """

    status: Status
    level: Level | None = None
    certificate: str | None
    withdrawn: bool
    spend: Spend = field(metadata=INLINE)
    planned_calls: int
    stopped_early: bool
    cost_per_call: float | None
    seconds_per_call: float | None
    kind: str
    members: list[MemberCost] = field(default_factory=list)
    models_answered: list[str]
    quotes: Quotes
    commonest_error: str | None
    attempts: Attempts
    warnings: list[Note] = field(default_factory=list)
    criteria: dict[str, CriterionResult]
    checks: list[Check]
    patterns: list[MistakePattern] = field(default_factory=list)

    def checks_of(self, criterion: str) -> list[Check]:
        return [check for check in self.checks if check.criterion == criterion]


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    """`planted` are among the `items`."""

    items: int
    planted: int
    groups: int
    group_rule: str


@dataclass(frozen=True, kw_only=True)
class CertifySummary:
    """`status` is that of the worst criterion, each under its best judge."""

    status: Status
    level: Level | None = None
    rubric: RubricInfo
    criteria: dict[str, BestJudge]
    judges: dict[str, JudgeResult]
    data: DataSummary
    notes: list[Note]
    lint: Lint

    @property
    def worst_first(self) -> list[str]:
        return sorted(self.criteria, key=lambda id: -STATUSES.index(self.criteria[id].status))


def read_summary(data: dict[str, Any]) -> CertifySummary:
    """A summary from its JSON."""
    judges = {name: judge | {"spend": judge} for name, judge in data["judges"].items()}
    return TypeAdapter(CertifySummary).validate_python(data | {"judges": judges})

"""What comparing two conditions finds."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.grading.results import Correction, GateResult
from axcal.stats.difference import Variance
from axcal.stats.rate import Rate

Effect: TypeAlias = Literal["helps", "hurts", "no_difference", "cannot_tell"]


@dataclass(frozen=True, kw_only=True)
class TrialsNeeded:
    """For each scenario and condition: to show a difference like this one, or that none matters."""

    if_real: int | None
    if_none: int


@dataclass(frozen=True, kw_only=True)
class ConditionRates:
    """`reason` says why there is no `icc`. Where nothing passes or fails, there is a `score`."""

    counts: dict[str, int]
    pass_rate: float | None
    score: float | None = field(default=None, metadata=OPTIONAL)
    pass_k: dict[str, float]
    icc: float | None
    reason: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class ScenarioDifference:
    """`counts` are by condition and outcome."""

    difference: Rate
    counts: dict[str, dict[str, int]]


@dataclass(frozen=True, kw_only=True)
class WorseItem:
    """An item that did not pass, in a scenario whose pass rate fell. `baseline_id` did pass."""

    id: str
    baseline_id: str
    scenario: str
    query: str
    outcome: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class CriterionComparison:
    """`difference` is the condition's pass rate less the baseline's, on these scenarios.

    It is the judge's, and `corrected_difference` is people's. `basis` says which one decided.
    With a score it is in points, and above 0 is better. For a pairwise criterion it is the share of
    `wins` less that of `losses`, and `win_rate` counts a tie as half a win. The margin is a
    share of the `span`. `sealed` counts the scenarios that are in the figures but are not listed,
    as that would show the judge's verdict on a sealed item.
    """

    difference: Rate
    decision: Effect
    trials_needed: TrialsNeeded | None
    beyond_scenarios: Rate
    variance: Variance
    conditions: dict[str, ConditionRates]
    scenarios: dict[str, ScenarioDifference]
    notes: list[Note]
    corrected_difference: Rate | None = None
    kind: str = "pass_fail"
    span: float = 1.0
    wins: int | None = field(default=None, metadata=OPTIONAL)
    ties: int | None = field(default=None, metadata=OPTIONAL)
    losses: int | None = field(default=None, metadata=OPTIONAL)
    contradictions: int | None = field(default=None, metadata=OPTIONAL)
    win_rate: Rate | None = field(default=None, metadata=OPTIONAL)
    corrected_win_rate: Rate | None = field(default=None, metadata=OPTIONAL)
    correction: Correction | None = None
    basis: Literal["labels", "judge", "exact"] = "judge"
    judge: str = ""
    status: str = ""
    certificate: str = ""
    worse: list[WorseItem] = field(default_factory=list)
    sealed: int = 0
    gate: GateResult | None = field(default=None, metadata=OPTIONAL)

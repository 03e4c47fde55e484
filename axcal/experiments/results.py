"""What comparing two conditions finds."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from axcal.core.results import OPTIONAL
from axcal.experiments.contamination import Finding
from axcal.running.budget import Spend
from axcal.stats.rate import Rate
from axcal.stats.trials import Variance

Decision: TypeAlias = Literal["helps", "hurts", "no_difference", "cannot_tell"]


@dataclass(frozen=True, kw_only=True)
class TrialsNeeded:
    """For each scenario and condition: to show a difference like this one, or that none matters."""

    if_real: int | None
    if_none: int


@dataclass(frozen=True, kw_only=True)
class Shrinkage:
    """`factor` is the share of a true difference that shows in the judge's verdicts."""

    factor: float | None
    corrected: float | None = None
    reason: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class ConditionRates:
    """`reason` says why there is no `icc`."""

    counts: dict[str, int]
    pass_rate: float | None
    pass_k: dict[str, float]
    icc: float | None
    reason: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class ScenarioDifference:
    """`counts` are by condition and outcome."""

    difference: Rate
    counts: dict[str, dict[str, int]]


@dataclass(frozen=True, kw_only=True)
class CriterionComparison:
    """`difference` is the condition's pass rate less the baseline's, on these scenarios."""

    difference: Rate
    decision: Decision
    trials_needed: TrialsNeeded | None
    beyond_scenarios: Rate
    shrinkage: Shrinkage
    variance: Variance
    conditions: dict[str, ConditionRates]
    scenarios: dict[str, ScenarioDifference]
    notes: list[str]
    judge: str = ""
    status: str = ""
    certificate: str = ""


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """A dry run has no `criteria`, and its `judges` hold what a run would spend."""

    baseline: str
    condition: str
    margin: float
    n: int
    rubric: dict[str, str]
    criteria: dict[str, CriterionComparison]
    contamination: list[Finding]
    notes: list[str]
    judges: dict[str, Spend]
    report: str | None = field(default=None, metadata=OPTIONAL)

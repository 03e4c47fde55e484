"""What `agree` finds. The names are those of its JSON, which docs/how-to/agreement.md explains."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from axcal.core.notes import Note
from axcal.core.results import HIDDEN, OPTIONAL
from axcal.stats.alt_test import AltTest
from axcal.stats.rate import Confusion, Rate

MOST_LISTED = 1000

RankedBy: TypeAlias = Literal["kappa", "weighted_kappa", "rank_correlation"]


@dataclass(frozen=True, kw_only=True)
class Measures:
    n: int
    errors: int
    strays: int
    confusion: Confusion | None
    tpr: Rate
    tnr: Rate
    precision: Rate
    prevalence: Rate
    accuracy: Rate
    balanced_accuracy: Rate
    kappa: Rate


@dataclass(frozen=True, kw_only=True)
class SliceMeasures(Measures):
    by: str
    value: str


@dataclass(frozen=True, kw_only=True)
class RankedJudge(Measures):
    """`score` is what ranks it, and `behind` the first judge's score less its own."""

    judge: str
    rank: int
    score: Rate
    behind: Rate | None
    worse: bool


@dataclass(frozen=True, kw_only=True)
class LabelMatrix:
    """One row a human label, and one column a verdict; the last column is any other verdict."""

    labels: list[str]
    counts: list[list[int]]


@dataclass(frozen=True, kw_only=True)
class Ordinal:
    own_scale: bool
    weighted_kappa: Rate
    rank_correlation: Rate
    unscored: int
    rmse: float | None
    pearson: float | None
    spearman: float | None
    kendall: float | None
    reason: str | None = field(metadata=OPTIONAL)
    beyond_pass_fail: Rate
    tells_more: bool | None


@dataclass(frozen=True)
class RocPoint:
    threshold: float
    tpr: float
    tnr: float


@dataclass(frozen=True, kw_only=True)
class RocCurve:
    auc: float | None
    curve: list[RocPoint]
    reason: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class BothOrders:
    errors_swapped: int
    accuracy_swapped: Rate
    accuracy_both: Rate
    order_consistency: Rate
    position_bias: Rate


@dataclass(frozen=True)
class RaterPair:
    raters: list[str]
    n: int
    kappa: float | None
    reason: str | None = field(metadata=OPTIONAL)


@dataclass(frozen=True, kw_only=True)
class RaterAgreement:
    raters: list[str]
    consensus: str
    alpha: Rate
    fleiss_kappa: float | None
    pairs: int
    pairwise: list[RaterPair]
    kappa_ceiling: float | None
    warning: Note | None


@dataclass(frozen=True)
class Conflict:
    id: str
    rater: str


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """`judge` is the judge's cell, and `verdict` the label that it is read as.

    `texts` holds the item's other columns. `ratings` and `notes` are by rater.
    """

    id: str
    human: str
    judge: str
    verdict: str
    slices: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    ratings: dict[str, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Agreement(Measures):
    """`disagreements` has a row for each item on which the judge and the people differ.

    `details` has the same items with their text, unless the table is large and no report was
    asked for. Of several judges, all but `ranking` is about the first.
    """

    judge: str
    ranked_by: RankedBy | None = field(metadata=OPTIONAL)
    ranking: list[RankedJudge] | None = field(metadata=OPTIONAL)
    fail: list[str]
    groups: int
    grouped_by: str | None
    matrix: LabelMatrix
    ordinal: Ordinal | None = field(metadata=OPTIONAL)
    roc: RocCurve | None = field(metadata=OPTIONAL)
    pairwise: BothOrders | None = field(metadata=OPTIONAL)
    humans: RaterAgreement | None = field(metadata=OPTIONAL)
    alt_test: AltTest | None = field(metadata=OPTIONAL)
    slices: list[SliceMeasures]
    unlabelled: int
    tied: int
    ties: list[str]
    conflicts: list[Conflict]
    stray_labels: dict[str, int]
    disagreeing: int
    disagreements: pd.DataFrame = field(metadata=HIDDEN, compare=False)
    details: list[Disagreement] = field(metadata=HIDDEN)
    notes: list[Note]
    warnings: list[Note]

"""The named runs in order, each with what its own labels show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

import numpy as np

from axcal.core.policy import Thresholds
from axcal.core.results import INLINE, OPTIONAL
from axcal.core.rubric import Criterion, Rubric
from axcal.measuring.metrics import Metrics
from axcal.monitoring.history import tabulate
from axcal.monitoring.records import CheckedVerdict, RunRecord, RunTotals
from axcal.stats.rate import Rate

RECENT = 7
"""How many runs an average spans."""


@dataclass(frozen=True, kw_only=True)
class CriterionInRun:
    """One criterion in one run.

    Attributes:
        average: Of the corrected figures of the latest runs. It has no bounds, and feeds no gate.
        average_shares: The same for each class.
        labels: How many drawn items people labelled.
        tpr: The share of the defective ones that the judge caught.
        tnr: The share of the good ones that it accepted.
        accuracy: The share that it got right, or close on a scale.
    """

    judge: str
    totals: RunTotals = field(metadata=INLINE)
    average: float | None
    average_shares: dict[str, float] | None = field(metadata=OPTIONAL)
    labels: int
    tpr: Rate
    tnr: Rate
    accuracy: Rate

    def average_of(self, figure: str) -> float | None:
        """By its name among the `figures` of the totals."""
        return (self.average_shares or {}).get(figure, self.average)


@dataclass(frozen=True, kw_only=True)
class NamedRun:
    """`at` is when its items were first graded under this name, and `release` is their hash."""

    name: str
    at: datetime
    release: str
    criteria: dict[str, CriterionInRun]


@dataclass(frozen=True, kw_only=True)
class RateOverTime:
    """How a judge did in each run. One run has few labels, so `pooled` is over its latest runs."""

    name: str
    floor: float
    each: list[Rate]
    pooled: list[float | None]


def watched_over(
    runs: Sequence[CriterionInRun], criterion: Criterion, policy: Thresholds
) -> list[RateOverTime]:
    """TPR and TNR; or the share right, where the criterion does not pass or fail."""
    rates = {"the share right": ([run.accuracy for run in runs], policy.min_accuracy)}
    if criterion.scale.is_binary:
        rates = {
            "TPR (defects caught)": ([run.tpr for run in runs], policy.min_tpr),
            "TNR (good accepted)": ([run.tnr for run in runs], policy.min_tnr),
        }
    return [
        RateOverTime(name=name, floor=floor, each=each, pooled=_pooled(each, runs))
        for name, (each, floor) in rates.items()
    ]


def _pooled(rates: list[Rate], runs: Sequence[CriterionInRun]) -> list[float | None]:
    pooled = []
    for end, run in enumerate(runs, 1):
        recent = [rates[i] for i in range(max(end - RECENT, 0), end) if runs[i].judge == run.judge]
        count = sum(rate.n for rate in recent)
        pooled.append(sum((r.value or 0) * r.n for r in recent) / count if count else None)
    return pooled


def named_runs(records: Sequence[RunRecord], rubric: Rubric) -> list[NamedRun]:
    """Oldest first. Labels that came later count, also where no name was given with them."""
    began: dict[tuple[str, str], datetime] = {}
    fullest: dict[tuple[str, str], tuple[RunRecord, RunTotals]] = {}
    for record in records:
        if record.name is not None:
            began.setdefault((record.name, record.release), record.at)
        known = fullest.get(place := (record.release, record.criterion))
        if record.totals and (
            not known or _is_corrected(record.totals) or not _is_corrected(known[1])
        ):
            fullest[place] = record, record.totals
    runs, by_wording = [], defaultdict[str, dict[str, list[float]]](dict)
    for (name, release), at in began.items():
        criteria = {}
        for criterion in (c for c in rubric.criteria if (release, c.id) in fullest):
            record, totals = fullest[release, criterion.id]
            so_far = by_wording[record.wording]
            for figure, (_, corrected) in totals.figures.items():
                if corrected.value is not None:
                    so_far.setdefault(figure, []).append(corrected.value)
            averages = {figure: fmean(values[-RECENT:]) for figure, values in so_far.items()}
            criteria[criterion.id] = _in_run(criterion, record, totals, averages)
        runs.append(NamedRun(name=name, at=at, release=release, criteria=criteria))
    return runs


def _is_corrected(totals: RunTotals) -> bool:
    return any(corrected.value is not None for _, corrected in totals.figures.values())


def _in_run(
    criterion: Criterion, record: RunRecord, totals: RunTotals, averages: dict[str, float]
) -> CriterionInRun:
    # Under other words, the codes may be those of another scale.
    checked: Sequence[CheckedVerdict] = record.checked
    if not (criterion.scale.is_binary or criterion.wording_hash.startswith(record.wording)):
        checked = ()
    metrics, rows = Metrics(tabulate(checked, criterion.scale)), np.arange(len(checked))
    return CriterionInRun(
        judge=record.judge,
        totals=totals,
        average=averages.get(""),
        average_shares=averages if totals.shares else None,
        labels=len(record.checked),
        tpr=metrics.tpr(rows),
        tnr=metrics.tnr(rows),
        accuracy=metrics.accuracy(rows),
    )

"""Whether a judge's confidence can be believed, and what it buys."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from axcal.certification.judge_run import JudgedItem, JudgeRun
from axcal.judges.outcomes import confidence_of

_EDGES = (0.0, 0.6, 0.7, 0.8, 0.9, 0.97)
_COVERAGES = (1.0, 0.9, 0.7, 0.5)


@dataclass(frozen=True, kw_only=True)
class Bin:
    """The verdicts whose confidence is from `low` up to `high`."""

    low: float
    high: float
    items: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class AccuracyAtCoverage:
    """Verdicts with at least `min_confidence` are this share of all, and this often right."""

    coverage: float
    min_confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class ConfidenceReport:
    """`calibration_error` is the expected calibration error: the mean gap over the `bins`."""

    calibration_error: float
    brier_score: float
    bins: list[Bin]
    coverage: list[AccuracyAtCoverage]


def confidence_report(run: JudgeRun, rows: Sequence[JudgedItem]) -> ConfidenceReport | None:
    """None if no verdict has a confidence. In `coverage`, one that has none is the least sure."""
    stated = np.array(
        [confidence_of(run.judge, r.verdicts, run.thresholds[r.criterion]) for r in rows], float
    )
    right = np.array([row.verdicts[0].outcome == row.case.truth for row in rows])
    if not (known := ~np.isnan(stated)).any():
        return None
    sure, place = np.nan_to_num(stated), np.digitize(stated, _EDGES) - 1
    bins = [
        Bin(
            low=low,
            high=high,
            items=int(own.sum()),
            confidence=float(sure[own].mean()),
            accuracy=float(right[own].mean()),
        )
        for index, (low, high) in enumerate(zip(_EDGES, (*_EDGES[1:], 1.0), strict=True))
        if (own := known & (place == index)).any()
    ]
    # Verdicts that are equally sure stay together, so a coverage can exceed its mark.
    floors = np.unique(np.quantile(sure, 1 - np.array(_COVERAGES), method="lower"))
    return ConfidenceReport(
        calibration_error=sum(b.items * abs(b.confidence - b.accuracy) for b in bins)
        / int(known.sum()),
        brier_score=float(((sure - right)[known] ** 2).mean()),
        bins=bins,
        coverage=[
            AccuracyAtCoverage(
                coverage=float((sure >= floor).mean()),
                min_confidence=float(floor),
                accuracy=float(right[sure >= floor].mean()),
            )
            for floor in floors
        ],
    )

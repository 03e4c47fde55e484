"""Thresholds for scores, and a stack's weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from axcal.certification.judge_run import Row
from axcal.core.errors import InputError
from axcal.core.rubric import Criterion
from axcal.judges.combined.stack import without_a_score
from axcal.judges.combined.tuned import OWN_SCORE, leaning
from axcal.judges.tuned_file import Input, Learned, Regression, feature
from axcal.tuning.training import Training

Floats = NDArray[np.float64]


def fit_threshold(training: Training, rows: Sequence[Row]) -> Learned:
    """The cut whose mistakes cost least, and the regression that gives each verdict's confidence.

    `rows` are of one criterion. Nothing is learned from scores that cannot be told apart.
    """
    rows = [row for row in rows if row.case.truth != "skip" and row.verdicts[0].score is not None]
    scores = np.array([row.verdicts[0].score for row in rows], float)
    bad = np.array([row.case.truth == "fail" for row in rows])
    levels, level = np.unique(scores, return_inverse=True)
    if len(levels) < 2 or bad.all() or not bad.any():
        return Learned()
    costs = np.array([training.cost(row) for row in rows])
    gains = np.cumsum(np.bincount(level, np.where(bad, costs, -costs)))[:-1]
    best = np.flatnonzero(np.isclose(gains, gains.max()))
    low, high = levels[best[len(best) // 2] :][:2]
    return Learned(
        threshold=between(low, high), regression=_regress(training, rows, {OWN_SCORE: scores})
    )


def fit_stack(
    training: Training, criterion: Criterion, members: Mapping[str, Sequence[Row]]
) -> Learned:
    """`members` has each member's rows, for the same items in the same order."""
    usable = [
        rows
        for rows in zip(*members.values(), strict=True)
        if rows[0].case.truth != "skip"
        and not without_a_score(criterion, {str(i): r.verdicts[0] for i, r in enumerate(rows)})
    ]
    if len({rows[0].case.truth for rows in usable}) < 2:
        raise InputError(
            f"judge {training.name!r}: its members give usable verdicts on too few good and "
            f"defective responses for {criterion.id}; see why with "
            f"`{training.project.command('calibrate', '--judge', 'MEMBER')}`"
        )
    scores = {
        name: np.array([leaning(rows[i].verdicts[0]) for rows in usable])
        for i, name in enumerate(members)
    }
    # Passing is the cheaper choice once the chance of a pass outweighs the cost of a miss.
    miss, false_alarm = (training.class_costs[criterion.id, bad] for bad in (True, False))
    return Learned(
        threshold=round(miss / (miss + false_alarm), 4),
        regression=_regress(training, [rows[0] for rows in usable], scores),
    )


def between(low: float, high: float) -> float:
    """A short number near the middle, above `low` and at most `high`."""
    middle = low / 2 + high / 2
    short = (float(f"{middle:.{digits}g}") for digits in range(2, 17))
    return next((x for x in short if abs(x - middle) < (high - low) / 4), float(high))


def _regress(training: Training, rows: Sequence[Row], scores: Mapping[str, Floats]) -> Regression:
    """Classes keep their sizes here, so that the chances are calibrated."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss
    from sklearn.preprocessing import StandardScaler

    good = np.array([row.case.truth == "pass" for row in rows])
    weights = np.array([training.weight(row.criterion, row.case) for row in rows])

    def fit(kinds: Mapping[str, Input]) -> tuple[float, Regression]:
        inputs = np.array([[feature(x, kind) for x in scores[n]] for n, kind in kinds.items()]).T
        scaler = StandardScaler().fit(inputs)
        scaled = scaler.transform(inputs)
        model = LogisticRegression().fit(scaled, good, sample_weight=weights)
        slopes = model.coef_[0] / scaler.scale_
        fitted = Regression(
            bias=_short(model.intercept_[0] - slopes @ scaler.mean_),
            weights={n: {kinds[n]: _short(w)} for n, w in zip(kinds, slopes, strict=True)},
        )
        return log_loss(good, model.predict_proba(scaled), sample_weight=weights), fitted

    def best_input(name: str) -> Input:
        own = scores[name]
        if not (0 <= own.min() <= own.max() <= 1 and len(set(own)) > 2):
            return "score"
        return "log_odds" if fit({name: "log_odds"})[0] < fit({name: "score"})[0] else "score"

    return fit({name: best_input(name) for name in scores})[1]


def _short(value: float) -> float:
    return float(f"{value:.5g}")

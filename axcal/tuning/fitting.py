"""Thresholds for scores, and a stack's weights."""

from collections.abc import Mapping, Sequence

import numpy as np

from axcal.certification.judge_run import JudgedItem, scores_to_cut
from axcal.core.errors import InputError
from axcal.core.rubric import Criterion
from axcal.judges.combined.tuned import OWN_SCORE, pass_score, without_a_score
from axcal.judges.tuned_file import Input, Learned, Regression, feature
from axcal.stats.scores import best_threshold
from axcal.tuning.training import Floats, Training


def fit_threshold(training: Training, criterion: str, rows: Sequence[JudgedItem]) -> Learned:
    """The best cut, and the regression that gives each verdict's confidence.

    Nothing is learned from scores that cannot be told apart.
    """
    rows = [row for row in rows if row.case.truth != "skip" and row.verdicts[0].score is not None]
    rows = [row for row in rows if training.counts(row.criterion, row.case)]
    scores, good = scores_to_cut(rows)
    if (threshold := best_threshold(scores, good, *training.misses_allowed(criterion))) is None:
        return Learned()
    regression = _regress(training, rows, {OWN_SCORE: np.array(scores)})
    return Learned(threshold=threshold, regression=regression)


def fit_stack(
    training: Training, criterion: Criterion, members: Mapping[str, Sequence[JudgedItem]]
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
        name: np.array([pass_score(rows[i].verdicts[0]) for rows in usable])
        for i, name in enumerate(members)
    }
    rows = [own[0] for own in usable]
    regression = _regress(training, rows, scores)
    counted = [i for i, row in enumerate(rows) if training.counts(criterion.id, row.case)]
    chances = np.array([regression.chance({n: x[i] for n, x in scores.items()}) for i in counted])
    # The fitted chances stand in for the labels, which makes the cut steadier.
    threshold = best_threshold(chances, chances, *training.misses_allowed(criterion.id))
    return Learned(threshold=threshold, regression=regression)


def _regress(
    training: Training, rows: Sequence[JudgedItem], scores: Mapping[str, Floats]
) -> Regression:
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

"""What `agree` measures: the usual metrics, and those for scores, pairs and several raters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from axcal.agreement.labels import USUAL_PAIRS, JudgeColumn, direction, two_sided
from axcal.agreement.results import (
    MOST_LISTED,
    BothOrders,
    LabelMatrix,
    Measures,
    Ordinal,
    RaterAgreement,
    RaterPair,
    RocCurve,
    RocPoint,
)
from axcal.core.errors import InputError
from axcal.core.scales import Scale
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import (
    FAIL,
    PASS,
    SKIP,
    Codes,
    Observations,
    Rows,
    error_code,
    skip_code,
)
from axcal.measuring.raters import kappa_ceiling, low_agreement
from axcal.stats.paired import paired_difference
from axcal.stats.raters import Ratings, fleiss_kappa, krippendorff_alpha, pairwise_kappas
from axcal.stats.resampling import Floats
from axcal.stats.scores import beyond_pass_fail, correlations, rank_correlation, roc, weighted_kappa

_OTHER_SCALE = "the judge scores on another scale"
_ROC_POINTS = 101
_NEGLIGIBLE_CORRELATION = 0.1


@dataclass(frozen=True, kw_only=True)
class JudgeAgainstPeople:
    """Arrays over all items. Each method measures the given rows, which must have a consensus."""

    scale: Scale
    truth: Codes
    judge: JudgeColumn
    group: Codes
    confidence: float
    cut: bool = False
    """A threshold has made pass or fail of the judge's scores."""

    @property
    def only_ranks(self) -> bool:
        """Whether no score of the judge's can be called right or wrong."""
        return self.judge.own_scale and not self.cut

    @cached_property
    def metrics(self) -> Metrics:
        scale = two_sided(self.scale) if self.cut else self.scale
        truth = self.as_compared(self.truth)
        table = Observations.of_real_items(scale, truth, self.judge.code, self.group)
        return Metrics(table, self.confidence)

    def as_compared(self, labels: Codes) -> Codes:
        """People's labels as the judge's codes have them: under a threshold, only their side."""
        if not self.cut or two_sided(self.scale) is self.scale:
            return labels
        sides = [FAIL if label in self.scale.failing else PASS for label in self.scale.labels]
        return np.where(labels < 0, labels, np.array([*sides, SKIP])[np.maximum(labels, 0)])

    def wrong(self, rows: Rows) -> Rows:
        return rows[:0] if self.only_ranks else rows[~self.metrics.observations.right[rows]]

    def measures(self, rows: Rows) -> Measures:
        metrics, failing = self.metrics, self.scale.failing
        unknown = metrics.undefined("no label is known to mean fail; name it with --fail")
        apart = metrics.undefined(_OTHER_SCALE) if self.only_ranks else None
        return Measures(
            n=len(rows),
            errors=int(self.judge.error[rows].sum()),
            strays=int(self.judge.stray[rows].sum()),
            confusion=metrics.confusion(rows) if failing and not apart else None,
            tpr=apart or (metrics.tpr(rows) if failing else unknown),
            tnr=apart or (metrics.tnr(rows) if failing else unknown),
            precision=apart or (metrics.precision(rows) if failing else unknown),
            prevalence=metrics.prevalence(rows) if failing else unknown,
            accuracy=apart or metrics.accuracy(rows),
            balanced_accuracy=apart or metrics.balanced_accuracy(rows),
            kappa=apart or metrics.kappa(rows),
        )

    def matrix(self, rows: Rows) -> LabelMatrix:
        """Skip has a row and a column only where someone used it."""
        if self.only_ranks:
            return LabelMatrix(labels=[], counts=[])
        scale = self.metrics.observations.scale
        counts, skip = self.metrics.matrix(rows), skip_code(scale)
        codes = {label: code for code, label in enumerate(scale.labels)}
        if not scale.ordered and (counts[skip].any() or counts[:, skip].any()):
            codes = dict(sorted({**codes, "skip": skip}.items()))
        shown = counts[np.ix_([*codes.values()], [*codes.values(), error_code(scale)])]
        return LabelMatrix(labels=list(codes), counts=shown.tolist())

    def scores(self, rows: Rows) -> tuple[Floats, Floats]:
        """The people's and the judge's. What is no number is the end farthest from the truth."""
        values = np.array(self.scale.labels, float)
        truth, scores = values[self.truth[rows]], self.judge.score[rows]
        ends = values[0], values[-1] if len(values) > 1 else values[0] + 1
        is_high = truth - ends[0] > ends[1] - truth
        if self.judge.own_scale:
            ends = np.nanmin(self.judge.score), np.nanmax(self.judge.score)
        return truth, np.where(np.isfinite(scores), scores, np.where(is_high, *ends))

    def ordinal(self, rows: Rows) -> Ordinal:
        (truth, filled), scores, group = self.scores(rows), self.judge.score[rows], self.group[rows]
        scored = np.isfinite(scores)
        beyond = self.metrics.undefined("the judge gave no score")
        if scored.any():
            # Only real scores here: the stand-ins are made from the truth, and would reveal it.
            failed = self.metrics.observations.fails(self.judge.code[rows][scored])
            beyond = beyond_pass_fail(
                truth[scored],
                scores[scored],
                group[scored],
                self.confidence,
                failed=failed if self.scale.failing and not self.only_ranks else None,
            )
        tells_more = None
        if beyond.low is not None and beyond.low > 0:
            tells_more = True
        elif beyond.high is None or beyond.high < _NEGLIGIBLE_CORRELATION:
            tells_more = False
        pearson, spearman, kendall = correlations(truth, filled)
        apart = self.metrics.undefined(_OTHER_SCALE) if self.judge.own_scale else None
        return Ordinal(
            own_scale=self.judge.own_scale,
            weighted_kappa=apart or weighted_kappa(truth, filled, group, self.confidence),
            rank_correlation=rank_correlation(truth, filled, group, self.confidence),
            unscored=int((~scored).sum()),
            rmse=None if apart else float(np.sqrt(np.mean((truth - filled) ** 2))),
            pearson=pearson,
            spearman=spearman,
            kendall=kendall,
            reason="one side's scores do not vary" if pearson is None else None,
            beyond_pass_fail=beyond,
            tells_more=tells_more,
        )

    def roc(self, rows: Rows) -> RocCurve:
        """The curve is that of the usable scores; in the area, any other loses every comparison."""
        bad, good = self.metrics.classes(rows)
        sign = direction(self.scale)
        scores = sign * self.judge.score[np.concatenate([bad, good])]
        usable, is_bad = np.isfinite(scores), np.arange(len(scores)) < len(bad)
        try:
            curve = roc(scores[usable], is_bad[usable])
        except ValueError as error:
            return RocCurve(auc=None, curve=[], reason=str(error))
        of_bad, of_good = usable[is_bad].mean(), usable[~is_bad].mean()
        shown = np.unique(np.linspace(0, len(curve.tpr) - 1, _ROC_POINTS).round().astype(int))
        points = np.column_stack([sign * curve.thresholds, curve.tpr * of_bad, curve.tnr * of_good])
        area = float(curve.auc * of_bad * of_good)
        return RocCurve(auc=area, curve=[RocPoint(*point) for point in points[shown].tolist()])

    def both_orders(self, rows: Rows, swapped: JudgeColumn, pair: Sequence[str]) -> BothOrders:
        """`swapped` holds the verdicts on the reversed order, mapped back to the same labels."""
        given, other, truth = self.judge.code[rows], swapped.code[rows], self.truth[rows]
        first, second = self._positions(pair)
        # Positive when the judge chose whichever answer it was shown first.
        early = ((given == first).astype(int) + (other == second)) / 2
        late = ((given == second).astype(int) + (other == first)) / 2
        same = (given == other) & (given != error_code(self.scale))
        return BothOrders(
            errors_swapped=int((swapped.error | swapped.stray)[rows].sum()),
            accuracy_swapped=self.metrics.share(other == truth, rows),
            accuracy_both=self.metrics.share(same & (other == truth), rows),
            order_consistency=self.metrics.share(same, rows),
            position_bias=paired_difference(
                early, late, self.group[rows], self.confidence, sides=1
            ),
        )

    def _positions(self, pair: Sequence[str]) -> tuple[int, int]:
        labels = self.scale.labels
        for names in [pair] if pair else USUAL_PAIRS:
            if len(set(names)) == 2 and set(names) <= set(labels):
                return labels.index(names[0]), labels.index(names[1])
        raise InputError(
            f"which two of the labels {', '.join(labels)} name the first and the second answer? "
            "Say so with --pair FIRST SECOND"
        )


def among_people(
    ratings: Ratings, raters: Sequence[str], scale: Scale, *, confidence: float, min_kappa: float
) -> RaterAgreement:
    alpha = krippendorff_alpha(ratings, confidence, ordinal=scale.ordered)
    pairs = sorted(pairwise_kappas(ratings), key=lambda pair: (-pair[2], pair[:2]))
    same = "both gave one label throughout"
    return RaterAgreement(
        raters=list(raters),
        consensus=scale.consensus_rule,
        alpha=alpha,
        fleiss_kappa=fleiss_kappa(ratings),
        pairs=len(pairs),
        pairwise=[
            RaterPair([raters[first], raters[second]], n, kappa, same if kappa is None else None)
            for first, second, n, kappa in pairs[:MOST_LISTED]
        ],
        kappa_ceiling=kappa_ceiling(ratings, alpha, scale),
        warning=low_agreement(ratings, alpha, scale, min_kappa),
    )

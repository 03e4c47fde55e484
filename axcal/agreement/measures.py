"""Recorded verdicts against the people's consensus. An unusable verdict always counts as wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.agreement.labels import Scale, Verdicts
from axcal.agreement.results import BothOrders, LabelMatrix, Measures, Ordinal, RocCurve, RocPoint
from axcal.core.errors import InputError
from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.paired import paired_difference
from axcal.stats.rate import Confusion, Rate
from axcal.stats.scores import beyond_pass_fail, correlations, roc, weighted_kappa

_USUAL_PAIRS = (("1", "2"), ("a", "b"), ("model_a", "model_b"))
_ROC_POINTS = 101
_NEGLIGIBLE_CORRELATION = 0.1

Rows = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Arrays over all items. Each method measures the given rows, which must have a consensus."""

    scale: Scale
    truth: NDArray[Any]
    judge: Verdicts
    group: NDArray[Any]
    confidence: float

    def measures(self, rows: Rows) -> Measures:
        bad, good = self._sides(rows)
        caught, accused = bad[self.judge.failed[bad]], good[~self.judge.passed[good]]
        is_bad, tp, fp = np.zeros(len(self.truth), bool), len(caught), len(accused)
        is_bad[bad] = True

        def rate(hit: NDArray[np.bool_], among: Rows, if_none: str) -> Rate:
            if not self.scale.fail:
                return self._undefined("no label is known to mean fail; name it with --fail")
            return self._rate(hit, among, if_none)

        confusion = Confusion(tp=tp, fn=len(bad) - tp, fp=fp, tn=len(good) - fp)
        truth, verdict = self.truth[rows], self.judge.code[rows]
        return Measures(
            n=len(rows),
            errors=int(self.judge.error[rows].sum()),
            strays=int(self.judge.stray[rows].sum()),
            confusion=confusion if self.scale.fail else None,
            tpr=rate(self.judge.failed, bad, "the people failed no item"),
            tnr=rate(self.judge.passed, good, "the people passed no item"),
            precision=rate(is_bad, np.append(caught, accused), "the judge failed no item"),
            prevalence=rate(is_bad, np.append(bad, good), "the people skipped every item"),
            accuracy=self._rate(self.judge.code == self.truth, rows),
            balanced_accuracy=self._balanced(rows),
            kappa=kappa_bounds(truth, verdict, self.group[rows], self.confidence),
        )

    def matrix(self, rows: Rows) -> LabelMatrix:
        size = len(self.scale.classes)
        cells = self.truth[rows] * (size + 1) + self.judge.code[rows]
        counts = np.bincount(cells, minlength=size * (size + 1)).reshape(size, -1)
        return LabelMatrix(labels=self.scale.classes, counts=counts.tolist())

    def ordinal(self, rows: Rows) -> Ordinal:
        """A verdict that is no number counts as the end of the scale farthest from the truth."""
        values = np.array(self.scale.classes, float)
        truth, scores, group = values[self.truth[rows]], self.judge.score[rows], self.group[rows]
        scored = np.isfinite(scores)
        lowest, highest = values[0], values[-1] if len(values) > 1 else values[0] + 1
        farthest = np.where(truth - lowest > highest - truth, lowest, highest)
        filled = np.where(scored, scores, farthest)
        if scored.any():
            # Only real scores here: the stand-ins are made from the truth, and would reveal it.
            failed = self.judge.failed[rows][scored] if self.scale.fail else None
            beyond = beyond_pass_fail(
                truth[scored], scores[scored], group[scored], self.confidence, failed=failed
            )
        else:
            beyond = self._undefined("the judge gave no score")
        tells_more = None
        if beyond.low is not None and beyond.low > 0:
            tells_more = True
        elif beyond.high is None or beyond.high < _NEGLIGIBLE_CORRELATION:
            tells_more = False
        pearson, spearman, kendall = correlations(truth, filled)
        return Ordinal(
            weighted_kappa=weighted_kappa(truth, filled, group, self.confidence),
            unscored=int((~scored).sum()),
            rmse=float(np.sqrt(np.mean((truth - filled) ** 2))),
            pearson=pearson,
            spearman=spearman,
            kendall=kendall,
            reason="one side's scores do not vary" if pearson is None else None,
            beyond_pass_fail=beyond,
            tells_more=tells_more,
        )

    def roc(self, rows: Rows) -> RocCurve:
        """The curve is that of the usable scores; in the area, any other loses every comparison."""
        bad, good = self._sides(rows)
        high_fails = self.scale.values is not None and self.scale.classes[0] not in self.scale.fail
        sign = -1 if high_fails else 1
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

    def pairwise(self, rows: Rows, swapped: Verdicts, pair: Sequence[str]) -> BothOrders:
        """`swapped` holds the verdicts on the reversed order, mapped back to the same labels."""
        given, other = self.judge.code, swapped.code
        first, second = self._positions(pair)
        # Positive when the judge chose whichever answer it was shown first.
        early = ((given == first).astype(int) + (other == second))[rows] / 2
        late = ((given == second).astype(int) + (other == first))[rows] / 2
        bias = paired_difference(early, late, self.group[rows], self.confidence, sides=1)
        same = (given == other) & (given < len(self.scale.classes))
        return BothOrders(
            errors_swapped=int((swapped.error | swapped.stray)[rows].sum()),
            accuracy_swapped=self._rate(other == self.truth, rows),
            accuracy_both=self._rate(same & (other == self.truth), rows),
            order_consistency=self._rate(same, rows),
            position_bias=bias,
        )

    def _positions(self, pair: Sequence[str]) -> tuple[int, int]:
        classes = self.scale.classes
        for names in [pair] if pair else _USUAL_PAIRS:
            if len(set(names)) == 2 and set(names) <= set(classes):
                return classes.index(names[0]), classes.index(names[1])
        raise InputError(
            f"which two of the labels {', '.join(classes)} name the first and the second answer? "
            "Say so with --pair FIRST SECOND"
        )

    def _balanced(self, rows: Rows) -> Rate:
        """The mean of each class's recall. So are its bounds, which holds however they covary."""
        truth, right = self.truth[rows], self.judge.code == self.truth
        recalls = [self._rate(right, rows[truth == label]) for label in np.unique(truth)]
        if len(recalls) < 2:
            return self._undefined("the people used only one label")
        value, low, high = np.array([(r.value, r.low, r.high) for r in recalls]).mean(0).tolist()
        return Rate(value=value, low=low, high=high, n=len(rows), confidence=self.confidence)

    def _sides(self, rows: Rows) -> tuple[Rows, Rows]:
        """The defective rows and the good ones; one that the people skipped is neither."""
        truth, classes = self.truth[rows], self.scale.classes
        bad, good = np.isin(classes, self.scale.fail), np.isin(classes, self.scale.passing)
        return rows[bad[truth]], rows[good[truth]]

    def _rate(self, hit: NDArray[np.bool_], rows: Rows, if_none: str = "no item") -> Rate:
        if not len(rows):
            return self._undefined(if_none)
        return rate_bounds(hit[rows], self.group[rows], self.confidence)

    def _undefined(self, reason: str) -> Rate:
        return Rate.undefined(reason, confidence=self.confidence)

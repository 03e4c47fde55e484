"""Recorded verdicts against the people's consensus. An unusable verdict always counts as wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.agreement.labels import Scale, Verdicts
from axcal.core.errors import InputError
from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.paired import paired_difference
from axcal.stats.rate import Rate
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

    def measures(self, rows: Rows) -> dict[str, Any]:
        truth, verdict = self.truth[rows], self.judge.code[rows]
        kappa = kappa_bounds(truth, verdict, self.group[rows], self.confidence)
        return {
            "n": len(rows),
            "errors": int(self.judge.error[rows].sum()),
            "strays": int(self.judge.stray[rows].sum()),
            **self._pass_fail(rows),
            "accuracy": self._rate(self.judge.code == self.truth, rows).to_dict(),
            "balanced_accuracy": self._balanced(rows).to_dict(),
            "kappa": kappa.to_dict(),
        }

    def matrix(self, rows: Rows) -> dict[str, Any]:
        """Counts with one row a human label, and one column a verdict; the last is any other."""
        size = len(self.scale.classes)
        cells = self.truth[rows] * (size + 1) + self.judge.code[rows]
        counts = np.bincount(cells, minlength=size * (size + 1)).reshape(size, -1)
        return {"labels": self.scale.classes, "counts": counts.tolist()}

    def ordinal(self, rows: Rows, values: NDArray[np.float64]) -> dict[str, Any]:
        """A verdict that is no number counts as the end of the scale farthest from the truth."""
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
        found = correlations(truth, filled)
        return {
            "weighted_kappa": weighted_kappa(truth, filled, group, self.confidence).to_dict(),
            "unscored": int((~scored).sum()),
            "rmse": float(np.sqrt(np.mean((truth - filled) ** 2))),
            **found,
            **({"reason": "one side's scores do not vary"} if found["pearson"] is None else {}),
            "beyond_pass_fail": beyond.to_dict(),
            "tells_more": tells_more,
        }

    def roc(self, rows: Rows) -> dict[str, Any]:
        """The curve is that of the usable scores; in the area, any other loses every comparison."""
        bad, good = self._sides(rows)
        high_fails = self.scale.values is not None and self.scale.classes[0] not in self.scale.fail
        sign = -1 if high_fails else 1
        scores = sign * self.judge.score[np.concatenate([bad, good])]
        usable, is_bad = np.isfinite(scores), np.arange(len(scores)) < len(bad)
        try:
            curve = roc(scores[usable], is_bad[usable])
        except ValueError as error:
            return {"auc": None, "curve": [], "reason": str(error)}
        of_bad, of_good = usable[is_bad].mean(), usable[~is_bad].mean()
        shown = np.unique(np.linspace(0, len(curve.tpr) - 1, _ROC_POINTS).round().astype(int))
        points = np.column_stack([sign * curve.thresholds, curve.tpr * of_bad, curve.tnr * of_good])
        return {
            "auc": float(curve.auc * of_bad * of_good),
            "curve": [{"threshold": at, "tpr": a, "tnr": b} for at, a, b in points[shown].tolist()],
        }

    def pairwise(self, rows: Rows, swapped: Verdicts, pair: Sequence[str]) -> dict[str, Any]:
        """`swapped` holds the verdicts on the reversed order, mapped back to the same labels."""
        given, other = self.judge.code, swapped.code
        first, second = self._positions(pair)
        # Positive when the judge chose whichever answer it was shown first.
        early = ((given == first).astype(int) + (other == second))[rows] / 2
        late = ((given == second).astype(int) + (other == first))[rows] / 2
        bias = paired_difference(early, late, self.group[rows], self.confidence, sides=1)
        same = (given == other) & (given < len(self.scale.classes))
        return {
            "errors_swapped": int((swapped.error | swapped.stray)[rows].sum()),
            "accuracy_swapped": self._rate(other == self.truth, rows).to_dict(),
            "accuracy_both": self._rate(same & (other == self.truth), rows).to_dict(),
            "order_consistency": self._rate(same, rows).to_dict(),
            "position_bias": bias.to_dict(),
        }

    def _positions(self, pair: Sequence[str]) -> tuple[int, int]:
        classes = self.scale.classes
        for names in [pair] if pair else _USUAL_PAIRS:
            if len(set(names)) == 2 and set(names) <= set(classes):
                return classes.index(names[0]), classes.index(names[1])
        raise InputError(
            f"which two of the labels {', '.join(classes)} name the first and the second answer? "
            "Say so with --pair FIRST SECOND"
        )

    def _pass_fail(self, rows: Rows) -> dict[str, Any]:
        if not self.scale.fail:
            rate = self._undefined("no label is known to mean fail; name it with --fail").to_dict()
            return {
                "confusion": None,
                "tpr": rate,
                "tnr": rate,
                "precision": rate,
                "prevalence": rate,
            }
        bad, good = self._sides(rows)
        caught, accused = bad[self.judge.failed[bad]], good[~self.judge.passed[good]]
        is_bad = np.zeros(len(self.truth), bool)
        is_bad[bad] = True
        tp, fp = len(caught), len(accused)
        rates = {
            "tpr": self._rate(self.judge.failed, bad, "the people failed no item"),
            "tnr": self._rate(self.judge.passed, good, "the people passed no item"),
            "precision": self._rate(is_bad, np.append(caught, accused), "the judge failed no item"),
            "prevalence": self._rate(is_bad, np.append(bad, good), "the people skipped every item"),
        }
        confusion = {"tp": tp, "fn": len(bad) - tp, "fp": fp, "tn": len(good) - fp}
        return {"confusion": confusion, **{name: rate.to_dict() for name, rate in rates.items()}}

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

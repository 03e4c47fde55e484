"""Running totals of one criterion's verdicts, and the pass rates that they give."""

from array import array
from collections import Counter
from typing import Any

import numpy as np

from axcal.core.verdicts import OUTCOMES, Truth, Verdict
from axcal.project.policy import Thresholds
from axcal.stats.bounds import rate_bounds
from axcal.stats.corrected import Share, corrected_by_rates, prediction_powered
from axcal.stats.rate import Rate

_ASSUMPTIONS = {
    "labelled_sample": "the labelled items are a random sample of the graded ones",
    "certificate": "the judge errs on these items as it did on the certificate's human labels",
}


class Totals:
    """A pass rate leaves skips out, and counts an error as no pass."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first_error: str | None = None
        self._groups = array("q")
        self._passed = array("b")
        self._labelled: dict[int, bool] = {}

    def add(self, group: int, verdict: Verdict, human: Truth | None) -> None:
        outcome = verdict.outcome
        if outcome == "error":
            self._first_error = self._first_error or verdict.reason
        self.counts[outcome] += 1
        if outcome == "skip":
            return
        if human in ("pass", "fail"):
            self._labelled[len(self._groups)] = human == "pass"
        self._groups.append(group)
        self._passed.append(outcome == "pass")

    def to_dict(
        self, rates: dict[str, tuple[float, float]] | None, policy: Thresholds, unlike: int = 0
    ) -> dict[str, Any]:
        """`rates` are the certificate's, from human labels. Planted rates correct nothing.

        `unlike` counts items that lack a field which the certificate's items all had.
        """
        _, group = np.unique(np.asarray(self._groups), return_inverse=True)
        passed = np.asarray(self._passed).astype(np.bool_)
        passes, totals = np.bincount(group, passed), np.bincount(group)
        method, confidence = None, policy.confidence
        if not len(passed):
            corrected = Rate.undefined("every item was skipped", confidence=confidence, sides=2)
        elif self._labelled:
            method, rows = "labelled_sample", list(self._labelled)
            corrected = prediction_powered(
                passes,
                totals,
                judged_pass=passed[rows],
                truly_pass=np.array(list(self._labelled.values())),
                group=group[rows],
                confidence=confidence,
            )
        elif rates and self.counts["error"] > policy.max_error_rate * self.counts.total():
            reason = "more replies were unusable than the certificate's rates allow for"
            corrected = Rate.undefined(reason, confidence=confidence, n=len(passed), sides=2)
        elif rates and unlike > policy.max_error_rate * self.counts.total():
            reason = "these items lack a field that the certificate's rates were measured with"
            corrected = Rate.undefined(reason, confidence=confidence, n=len(passed), sides=2)
        elif rates:
            method = "certificate"
            tpr, tnr = Share(*rates["bad_not_passed"]), Share(*rates["good_passed"])
            corrected = corrected_by_rates(passes, totals, tpr=tpr, tnr=tnr, confidence=confidence)
        else:
            reason = "neither these items nor the certificate have human labels"
            corrected = Rate.undefined(reason, confidence=confidence, n=len(passed), sides=2)
        return {
            "counts": {outcome: self.counts[outcome] for outcome in OUTCOMES},
            "first_error": self._first_error,
            "pass_rate": rate_bounds(passed, group, confidence, sides=2).to_dict(),
            "corrected_pass_rate": corrected.to_dict(),
            "correction": method and {"from": method, "assumes": _ASSUMPTIONS[method]},
        }

"""Running totals of one criterion's verdicts, and the pass rates that they give."""

from array import array
from collections import Counter

import numpy as np

from axcal.core.verdicts import OUTCOMES, Truth, Verdict
from axcal.grading.grader import Grader
from axcal.grading.results import Correction, CriterionGrades
from axcal.stats.bounds import rate_bounds
from axcal.stats.corrected import Share, corrected_by_rates, prediction_powered
from axcal.stats.rate import Rate

_SAMPLE = Correction("labelled_sample", "the labelled items are a random sample of the graded ones")
_CERTIFICATE = Correction(
    "certificate", "the judge errs on these items as it did on the certificate's human labels"
)


class Totals:
    """A pass rate leaves skips out, and counts an error as no pass."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first_error: str | None = None
        self._error_ids: list[str] = []
        self._groups = array("q")
        self._passed = array("b")
        self._labelled: dict[int, bool] = {}
        self.skipped_defects = 0

    def add(self, id: str, group: int, verdict: Verdict, human: Truth | None) -> None:
        outcome = verdict.outcome
        if outcome == "error":
            self._first_error = self._first_error or verdict.reason
            self._error_ids.append(id)
        self.counts[outcome] += 1
        if outcome == "skip":
            self.skipped_defects += human == "fail"
            return
        if human in ("pass", "fail"):
            self._labelled[len(self._groups)] = human == "pass"
        self._groups.append(group)
        self._passed.append(outcome == "pass")

    @property
    def contradicted(self) -> bool:
        """True when some human label disagrees with the judge."""
        return any(self._passed[row] != good for row, good in self._labelled.items())

    def grades(self, grader: Grader, id: str, unlike: str) -> CriterionGrades:
        """`unlike` says why the certificate's error rates may not hold on these items."""
        held, policy = grader.certificates[id], grader.policy(id)
        rates, confidence = held.criteria[id].rates, policy.confidence
        _, group = np.unique(np.asarray(self._groups), return_inverse=True)
        passed = np.asarray(self._passed).astype(np.bool_)
        passes, totals = np.bincount(group, passed), np.bincount(group)
        too_many_errors = self.counts["error"] / self.counts.total() > policy.max_error_rate
        correction, corrected, reason = None, None, ""
        if not len(passed):
            reason = "every item was skipped"
        elif rows := list(self._labelled):
            correction = _SAMPLE
            corrected = prediction_powered(
                passes,
                totals,
                judged_pass=passed[rows],
                truly_pass=list(self._labelled.values()),
                group=group[rows],
                confidence=confidence,
            )
        elif not rates:
            reason = "neither these items nor the certificate have human labels"
        elif too_many_errors:
            reason = "more replies were unusable than the certificate's rates allow for"
        elif unlike:
            reason = unlike
        else:
            correction = _CERTIFICATE
            tpr, tnr = Share(*rates["bad_not_passed"]), Share(*rates["good_passed"])
            corrected = corrected_by_rates(passes, totals, tpr=tpr, tnr=tnr, confidence=confidence)
        return CriterionGrades(
            judge=grader.judges[id],
            status=held.criteria[id].status,
            certificate=held.digest,
            counts={outcome: self.counts[outcome] for outcome in OUTCOMES},
            first_error=self._first_error,
            error_ids=self._error_ids,
            too_many_errors=too_many_errors,
            pass_rate=rate_bounds(passed, group, confidence, sides=2),
            corrected_pass_rate=corrected
            or Rate.undefined(reason, confidence=confidence, n=len(passed), sides=2),
            correction=correction,
        )

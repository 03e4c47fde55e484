"""Running totals of one criterion's verdicts, and the pass rates that they give."""

from array import array
from collections import Counter
from functools import cached_property

import numpy as np

from axcal.core.scales import PASS_FAIL
from axcal.core.verdicts import OUTCOMES, Truth, Verdict
from axcal.grading.grader import Grader
from axcal.grading.results import Correction, CriterionGrades, GateResult
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, PASS, SKIP, Observations, Rows, code_of
from axcal.measuring.raters import UNLABELLED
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
        self._groups, self._verdicts, self._truths = array("q"), array("b"), array("b")

    def add(self, id: str, group: int, verdict: Verdict, human: Truth | None) -> None:
        if verdict.status == "error":
            self._first_error = self._first_error or verdict.reason
            self._error_ids.append(id)
        self.counts[verdict.outcome] += 1
        self._groups.append(group)
        self._verdicts.append(code_of(verdict, PASS_FAIL))
        self._truths.append(code_of(human, PASS_FAIL) if human else UNLABELLED)

    @cached_property
    def table(self) -> Observations:
        truth, verdicts, groups = map(np.array, (self._truths, self._verdicts, self._groups))
        _, group = np.unique(groups, return_inverse=True)
        return Observations.of_real_items(PASS_FAIL, truth, verdicts, group)

    @cached_property
    def labelled(self) -> Rows:
        """The rows that neither people nor the judge skipped."""
        rows = self.table.rows("human", PASS, FAIL)
        return np.extract(self.table.first[rows] != SKIP, rows)

    @property
    def skipped_defects(self) -> int:
        return int((self.table.first[self.table.rows("human", FAIL)] == SKIP).sum())

    @property
    def contradicted(self) -> bool:
        """True when some human label disagrees with the judge."""
        table, rows = self.table, self.labelled
        return bool((table.passes(table.first[rows]) != table.passes(table.truth[rows])).any())

    def grades(self, grader: Grader, id: str, unlike: str) -> CriterionGrades:
        """`unlike` says why the certificate's error rates may not hold on these items."""
        certificate, policy = grader.certificates[id], grader.policy(id)
        rates, confidence = certificate.criteria[id].rates, policy.confidence
        table, rows = self.table, self.labelled
        passed, counted = table.passes(table.first), table.first != SKIP
        passes, totals = np.bincount(table.group, passed), np.bincount(table.group, counted)
        pass_rate = Metrics(table, confidence).pass_rate(table.rows("human"))
        too_many_errors = self.counts["error"] / self.counts.total() > policy.max_error_rate
        correction, corrected, reason = None, None, ""
        if not pass_rate.n:
            reason = "every item was skipped"
        elif len(rows):
            correction = _SAMPLE
            corrected = prediction_powered(
                passes,
                totals,
                judged_pass=passed[rows],
                truly_pass=table.passes(table.truth[rows]),
                group=table.group[rows],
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
            status=certificate.criteria[id].status,
            certificate=certificate.digest,
            counts={outcome: self.counts[outcome] for outcome in OUTCOMES},
            first_error=self._first_error,
            error_ids=self._error_ids,
            too_many_errors=too_many_errors,
            pass_rate=pass_rate,
            corrected_pass_rate=corrected
            or Rate.undefined(reason, confidence=confidence, n=pass_rate.n, sides=2),
            correction=correction,
        )


_LABEL = "Label a random sample of these items, and give it as --labels."


def against_pass_mark(
    grades: CriterionGrades, mark: float, *, exact: bool, doubt: str = ""
) -> GateResult:
    """Decide on the bounds of the corrected rate, or on those of an `exact` check's own rate."""
    rate = grades.pass_rate if exact else grades.corrected_pass_rate
    if grades.pass_rate.value is None:
        return GateResult("undecided", "Every item was skipped. Grade items that it applies to.")
    if rate.low is None or rate.high is None:
        return GateResult("undecided", f"There is no corrected rate: {rate.reason}. {_LABEL}")
    found = f"The {'' if exact else 'corrected '}pass rate is {rate.low:.3f} to {rate.high:.3f}"
    if rate.high < mark:
        return GateResult("fail", f"{found}, under {mark:g}.")
    if grades.too_many_errors:
        return GateResult("undecided", "Too many replies were unusable. Fix that; add --fresh.")
    if doubt:
        return GateResult("undecided", doubt)
    labelled = grades.correction and grades.correction.source == "labelled_sample"
    if grades.status != "certified" and not (exact or labelled):
        why = "The certificate is provisional, so the judge's accuracy is unknown."
        return GateResult("undecided", f"{why} {_LABEL}")
    if rate.low >= mark:
        return GateResult("pass", f"{found}, at or above {mark:g}.")
    return GateResult("undecided", f"{found}, which holds {mark:g}. {_more(grades, exact)}")


def _more(grades: CriterionGrades, exact: bool) -> str:
    """What would narrow the interval most: items, or labels."""
    raw, corrected = grades.pass_rate, grades.corrected_pass_rate
    widths = [(rate.high or 0) - (rate.low or 0) for rate in (raw, corrected)]
    if exact or widths[1] < 1.5 * widths[0]:
        return "Grade more items, from more sources, to narrow it."
    if grades.correction and grades.correction.source == "labelled_sample":
        return "Label more of these items, at random, to narrow it."
    return f"Most of its width is doubt about the judge's error rates. {_LABEL}"

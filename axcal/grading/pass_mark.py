"""Whether a criterion's pass rate reaches a pass mark."""

from axcal.grading.results import CriterionGrades, GateResult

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

"""A decision in plain words: why, at what level, and what to keep in mind."""

from collections.abc import Sequence

from axcal.core.text import listing, plural
from axcal.decision.checks import Check, unchecked
from axcal.decision.evidence import Evidence
from axcal.decision.gaps import Gap
from axcal.decision.levels import BASIS_WORDS, UNLEVELLED, Basis, NextLevel
from axcal.project.policy import LEVELS, Level, Thresholds

Checks = Sequence[Check]

_NOTABLE_GAP = 0.1
"""A smaller distance between planted and human TPR is not worth a warning, however certain."""

_OPTIONAL = {
    "tpr_blatant": "blatant defects",
    "tpr_moderate": "moderate defects",
    "tpr_subtle": "subtle defects",
    "harmless": "harmless edits",
    "disguise": "disguises",
    "skip": "inapplicable items",
    "untouched": "defects in other dimensions",
}


def reasons(status: str, basis: Basis, checks: Checks, gaps: Sequence[Gap]) -> list[str]:
    """Failures if there are any; else what is missing or undecided; else what was shown."""
    if status == "rejected":
        failed = sorted((c for c in checks if c.outcome == "fail"), key=_priority)
        if any(c.name == "tnr" for c in failed):
            # A judge that fails good responses fails their edits too, and no edit is to blame.
            failed = [c for c in failed if c.name not in ("harmless", "untouched")]
        lines = [_failure(c) for c in failed if c.name != "degradation"]
        if blind := [c for c in failed if c.name == "degradation"]:
            lines.insert(min(len(lines), 1), _blind_spots(blind))
        return lines
    if status == "inconclusive":
        return [gap.reason for gap in gaps] + [_doubt(c) for c in undecided(checks)]
    own = [c for c in checks if c.evidence == basis and c.role == "required"]
    if basis == "examples":
        shown = f"all {own[0].n:,} are judged right"
    elif basis == "raters":
        shown = ", ".join(f"{c.title} is at least {_short(c.low, c)}" for c in own)
    else:
        rates = [c for c in own if c.name[:3] in ("tpr", "tnr")]
        shown = "at least " + ", ".join(f"{_short(c.low, c)} of {c.meaning}" for c in rates)
    return [f"Every required check passes, {BASIS_WORDS[basis]}: {shown}."]


def level_line(level: Level | None, above: NextLevel | None, basis: Basis) -> str:
    if basis in UNLEVELLED:
        return "No level: only thresholds on human labels earn one."
    line = f"Level {level}: fit for {LEVELS[level].fit_for}." if level else "No level is shown."
    if above is None:
        return (
            line if level else "No level: that takes human labels of good and defective responses."
        )
    if above.labels is None:
        return f"{line} More labels alone are unlikely to show {above.level}."
    more = plural(above.labels, "more label")
    return f"{line} About {more} give a {above.chance:.0%} chance of {above.level}."


def notes(checks: Checks, thresholds: Thresholds, evidence: Evidence) -> list[str]:
    """Warnings first."""
    lines = _planted_against_real(checks)
    reported = [c for c in checks if c.name == "degradation" and c.role == "reported"]
    if weak := [c for c in reported if c.high is not None and c.high < thresholds.min_tpr_subtle]:
        lines.append(f"{_blind_spots(weak)} Subtle defects do not count beside real ones.")

    names = {check.name for check in checks}
    if skipped := int((evidence.unknown & (evidence.role == "source")).sum()):
        lines.append(
            f"The judge skipped {plural(skipped, 'good response')} that nobody labelled. Those "
            "skips count as neither right nor wrong; label the responses to have them scored."
        )
    if "accuracy" not in names:
        lines.append("No human labels: how the judge does on real responses was not measured.")
    elif not any(check.name == "accuracy" and check.evidence == "human" for check in checks):
        lines.append("No human labels: the judge was measured against a program, not people.")
    lines += unchecked(checks)
    absent = [words for name, words in _OPTIONAL.items() if name not in names]
    if absent and any(check.evidence == "planted" for check in checks):
        lines.append(f"Not tested: {', '.join(absent)}.")
    lines += [f"Consistency: {c.reason}." for c in checks if c.name == "consistency" and c.reason]
    return lines


def _planted_against_real(checks: Checks) -> list[str]:
    """Warn where planted TPR is clearly above the real one, or all of it is clearly below."""
    real = next((c for c in checks if (c.name, c.evidence) == ("tpr", "human") and c.n), None)
    planted = [c for c in checks if c.name.startswith("tpr_")]
    if real is None or not planted:
        return []
    if above := [check for check in planted if _clearly_above(check, real)]:
        check, verdict = above[-1], "Planted defects overrate this judge"
    elif all(_clearly_above(real, check) for check in planted):
        check, verdict = planted[0], "Planted defects are harder than real ones, or mislabelled"
    else:
        return []
    return [
        f"{verdict}: it caught {check.value:.0%} of {check.severity} ones "
        f"and {real.value:.0%} of human-labelled defects."
    ]


def _clearly_above(one: Check, other: Check) -> bool:
    if one.value is None or one.low is None or other.value is None or other.high is None:
        return False
    return one.low > other.high and one.value - other.value >= _NOTABLE_GAP


def undecided(checks: Checks) -> list[Check]:
    """Undefined checks are left out, as a gap or a note speaks for them."""
    unsure = [c for c in checks if c.role == "required" and c.outcome == "undecided"]
    return sorted((c for c in unsure if c.value is not None), key=_priority)


def _priority(check: Check) -> tuple[bool, bool, bool, float]:
    """Errors explain other failures, and TPR and TNR explain accuracy and kappa."""
    margin = (check.value or 0) - (check.threshold or 0)
    derived = check.name in ("accuracy", "kappa")
    return check.name != "error_rate", derived, check.role != "required", margin


def _failure(check: Check) -> str:
    if check.name == "error_rate":
        return (
            f"{check.errors:,} of {plural(check.n, 'reply', 'replies')} were unusable "
            f"({check.value:.1%}); the policy allows {check.threshold:.1%}."
        )
    if check.name == "examples":
        return f"Only {_hits(check)} examples are judged right, and all must be."
    return f"{_seen(check)}, at best {_short(check.high, check)}; it needs {check.threshold:g}."


def _doubt(check: Check) -> str:
    if check.name == "error_rate":
        return _failure(check)
    low = _short(check.low, check)
    return f"{_seen(check)}, which could be as low as {low}; it needs {check.threshold:g}."


def _seen(check: Check) -> str:
    if check.name in ("kappa", "consistency") or check.evidence == "raters":
        detail = f"{check.meaning}, on {plural(check.n, 'item')}"
    else:
        detail = f"{_hits(check)} {check.meaning}"
    if check.groups < check.n:
        detail += f", in {plural(check.groups, 'group')}"
    for count, noun in ((check.errors, "error"), (check.wrong_skips, "wrong skip")):
        if count:
            detail += f"; {plural(count, noun)}"
    return f"{check.title[0].upper()}{check.title[1:]}: {check.value:.2f} ({detail})"


def _blind_spots(checks: Checks) -> str:
    spots = [f"{check.subject} (caught {_hits(check)})" for check in checks]
    return f"Blind spot{'s' * (len(spots) > 1)}: {listing(spots)}."


def _hits(check: Check) -> str:
    return f"{round((check.value or 0) * check.n):,} of {check.n:,}"


def _short(bound: float | None, check: Check) -> str:
    """Two places, unless rounding would make a bound that falls short look sufficient."""
    value, threshold = bound or 0, check.threshold or 0
    return f"{value:.4f}" if value < threshold <= round(value, 2) else f"{value:.2f}"

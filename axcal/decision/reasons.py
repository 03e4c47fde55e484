"""Why a judge got its status, and what to keep in mind. `report/notes/` has the words."""

from collections.abc import Iterator, Sequence

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.text import plural
from axcal.decision.checks import Check, leanings, unchecked
from axcal.decision.gaps import Gap
from axcal.decision.levels import BASIS_WORDS, UNLEVELLED, Basis, NextLevel, Status
from axcal.measuring.observations import Observations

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


def reasons(status: Status, basis: Basis, checks: Checks, gaps: Sequence[Gap]) -> list[Note]:
    """Failures if there are any; else what is missing or undecided; else what was shown."""
    if status == "rejected":
        return _failures(checks)
    if final := [gap.reason for gap in gaps if gap.final]:
        return final
    if status == "inconclusive":
        return [gap.reason for gap in gaps] + [_shortfall(check) for check in undecided(checks)]
    return [Note("all_checks_pass", basis=BASIS_WORDS[basis], shown=_shown(basis, checks))]


def level_line(
    level: Level | None, above: NextLevel | None, basis: Basis, *, labelled: bool
) -> Note:
    """The level, what it is fit for, and what the next would take."""
    if basis in UNLEVELLED:
        return Note("basis_has_no_level")
    if not labelled:
        return Note("level_needs_labels")
    line = (
        Note("level", level=level, fit_for=LEVELS[level].fit_for)
        if level
        else Note("no_level_shown")
    )
    if above is None:
        return line
    if above.labels is None:
        return Note("next_level_unlikely", line=line, next=above)
    return Note("next_level", line=line, next=above)


def notes(checks: Checks, thresholds: Thresholds, observations: Observations) -> Iterator[Note]:
    """Warnings that do not change the status, then the evidence that was not supplied."""
    yield from leanings(checks)
    found = {check.subject for check in checks if check.name == "recall"}
    if found and (absent := [label for label in observations.scale.labels if label not in found]):
        yield Note("classes_not_tested", classes=absent)
    yield from _planted_against_real(checks)
    reported = [c for c in checks if c.name == "degradation" and c.role == "reported"]
    if weak := [c for c in reported if c.high is not None and c.high < thresholds.min_tpr_subtle]:
        yield Note("subtle_blind_spots", spots=_blind_spots(weak))
    if skipped := int((observations.unscorable & (observations.role == "source")).sum()):
        yield Note("unlabelled_skips", count=skipped)
    yield from _not_supplied(checks)
    for check in checks:
        if check.name == "consistency" and check.reason:
            yield Note("consistency_not_measured", reason=check.reason)


def undecided(checks: Checks) -> list[Check]:
    """Undefined checks are left out, as a gap or a note speaks for them."""
    unsure = [c for c in checks if c.role == "required" and c.outcome == "undecided"]
    return sorted((c for c in unsure if c.value is not None), key=_priority)


def _failures(checks: Checks) -> list[Note]:
    failed = sorted((check for check in checks if check.outcome == "fail"), key=_priority)
    if any(check.name == "tnr" for check in failed):
        # A judge that fails good responses fails their edits too, and no edit is to blame.
        failed = [check for check in failed if check.name not in ("harmless", "untouched")]
    found = [_shortfall(check) for check in failed if check.name != "degradation"]
    if blind := [check for check in failed if check.name == "degradation"]:
        found.insert(1, _blind_spots(blind))
    return found


def _shown(basis: Basis, checks: Checks) -> str:
    own = [check for check in checks if check.evidence == basis and check.role == "required"]
    if basis == "examples":
        return f"all {own[0].n:,} are judged right"
    if basis == "raters":
        return ", ".join(f"{c.title} is at least {_rounded(c.low, c)}" for c in own)
    if not any(check.name.startswith(("tpr", "tnr")) for check in own):
        on = f" on {basis} labels"
        return ", ".join(
            f"{c.title.removesuffix(on)} is at least {_rounded(c.low, c)}" for c in own
        )
    rates = [check for check in own if check.name.startswith(("tpr", "tnr"))]
    return "at least " + ", ".join(f"{_rounded(c.low, c)} of {c.meaning}" for c in rates)


def _not_supplied(checks: Checks) -> Iterator[Note]:
    labels = {check.evidence for check in checks if check.family == "accuracy"}
    if "human" not in labels:
        yield Note("program_labels_only") if labels else Note("no_human_labels")
    yield from unchecked(checks)
    names = {check.name for check in checks}
    absent = [words for name, words in _OPTIONAL.items() if name not in names]
    passes_or_fails = names.isdisjoint(("order", "closeness"))
    if absent and passes_or_fails and any(check.evidence == "planted" for check in checks):
        yield Note("not_tested", kinds=absent)


def _planted_against_real(checks: Checks) -> Iterator[Note]:
    """Warn where planted TPR is clearly above the real one, or all of it is clearly below."""
    real = next((c for c in checks if (c.name, c.evidence) == ("tpr", "human") and c.n), None)
    planted = [check for check in checks if check.name.startswith("tpr_")]
    if real is None or not planted:
        return
    if above := [check for check in planted if _clearly_above(check, real)]:
        yield Note("planted_too_easy", planted=above[-1], real=real)
    elif all(_clearly_above(real, check) for check in planted):
        yield Note("planted_too_hard", planted=planted[0], real=real)


def _clearly_above(one: Check, other: Check) -> bool:
    if one.value is None or one.low is None or other.value is None or other.high is None:
        return False
    return one.low > other.high and one.value - other.value >= _NOTABLE_GAP


def _priority(check: Check) -> tuple[bool, bool, bool, float]:
    """Errors explain other failures, and TPR and TNR explain accuracy and kappa."""
    margin = (check.value or 0) - (check.threshold or 0)
    derived = check.family in ("accuracy", "kappa")
    return check.name != "error_rate", derived, check.role != "required", margin


def _shortfall(check: Check) -> Note:
    """A check that failed, or is undecided."""
    if check.name == "error_rate":
        return Note("too_many_errors", check=check)
    if check.name == "examples":
        return Note("examples_wrong", hits=_hits(check))
    title, detail = check.title[0].upper() + check.title[1:], _detail(check)
    if check.outcome == "fail":
        best = _rounded(check.high, check)
        return Note("check_failed", title=title, check=check, detail=detail, bound=best)
    worst = _rounded(check.low, check)
    return Note("check_undecided", title=title, check=check, detail=detail, bound=worst)


def _detail(check: Check) -> str:
    if check.family in ("kappa", "consistency") or check.evidence == "raters":
        detail = f"{check.meaning}, on {plural(check.n, 'item')}"
    else:
        detail = f"{_hits(check)} {check.meaning}"
    if check.groups < check.n:
        detail += f", in {plural(check.groups, 'group')}"
    for count, noun in ((check.errors, "error"), (check.wrong_skips, "wrong skip")):
        if count:
            detail += f"; {plural(count, noun)}"
    return detail


def _blind_spots(checks: Checks) -> Note:
    spots = [f"{check.subject} (caught {_hits(check)})" for check in checks]
    return Note("blind_spots", ending="s" if len(spots) > 1 else "", spots=spots)


def _hits(check: Check) -> str:
    return f"{round((check.value or 0) * check.n):,} of {check.n:,}"


def _rounded(bound: float | None, check: Check) -> str:
    """Two places, unless rounding would make a bound that falls short look sufficient."""
    value, threshold = bound or 0, check.threshold or 0
    return f"{value:.4f}" if value < threshold <= round(value, 2) else f"{value:.2f}"

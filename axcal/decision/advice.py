"""A decision in plain words: why, what to do next, and what to keep in mind."""

from collections.abc import Sequence
from math import ceil

from axcal.core.text import listing, plural
from axcal.decision.checks import Check, unchecked
from axcal.decision.gaps import Gap
from axcal.project.policy import Thresholds
from axcal.stats.power import size_to_show, size_to_show_kappa
from axcal.stats.rate import Confusion

Checks = Sequence[Check]

_NOTABLE_GAP = 0.1
"""A smaller distance between planted and human TPR is not worth a warning, however certain."""

_ITEMS = {
    "tpr": "human-labelled defective response",
    "tnr": "human-labelled good response",
    "accuracy": "human-labelled response",
    "kappa": "human-labelled response",
    "consistency": "repeated item",
}
_OPTIONAL = {
    "tpr_blatant": "blatant defects",
    "tpr_moderate": "moderate defects",
    "tpr_subtle": "subtle defects",
    "harmless": "harmless edits",
    "disguise": "disguises",
    "skip": "inapplicable items",
    "untouched": "defects in other dimensions",
}


def reasons(status: str, checks: Checks, gaps: Sequence[Gap]) -> list[str]:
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
        return [gap.reason for gap in gaps] + [_doubt(c) for c in _undecided(checks)]
    basis = "human" if status == "certified" else "planted"
    rates = [c for c in checks if c.name[:3] in ("tpr", "tnr") and c.role == "required"]
    shown = ", ".join(f"{_short(c.low, c)} of {c.meaning}" for c in rates if c.evidence == basis)
    where = "on human labels" if basis == "human" else "on planted evidence only"
    return [f"Every required check passes, {where}: at least {shown}."]


def next_steps(
    status: str, checks: Checks, gaps: Sequence[Gap], confusion: Confusion | None
) -> list[str]:
    """One step for each kind of item to add, sized for the check that needs the most."""
    if status == "certified":
        return []
    if status == "provisional":
        return ["For a full certificate, have people label real responses: see `axcal plan`."]
    if status == "rejected":
        if any(c.name == "error_rate" and c.outcome == "fail" for c in checks):
            return [
                "Fix the unusable replies first: `axcal calibrate` shows their causes, and "
                "`certify --fresh` asks again once a temporary fault is over."
            ]
        return ["Change the judge or the rubric: `axcal calibrate` shows the judge's mistakes."]

    wanted: dict[str, tuple[int, str]] = {}
    short = []
    for check in _undecided(checks):
        if (more := items_needed(check, confusion)) is None:
            short.append(check.title)
            continue
        if check.evidence == "planted":
            variants = check.n + more
            noun, more = "good source", ceil(more * check.groups / check.n)
        else:
            noun = _ITEMS[check.name]
        step = f"Add about {plural(more, f'more {noun}')}"
        if check.severity:
            step += f" if need be, and set `variants_per_severity` to at least {variants}"
        if check.evidence != "planted" and check.groups < check.n:
            step += f" from {plural(ceil(more * check.groups / check.n), 'new group')}"
        if check.name == "consistency":
            step += f" (`repeat_items: {check.n + more}` in the policy)"
        step += f": {check.title} then passes if it stays at {check.value:.2f}."
        wanted[noun] = max(wanted.get(noun, (0, "")), (more, step))
    # Labels added for TPR and TNR serve accuracy and kappa too.
    by_class = sum(wanted.get(_ITEMS[name], (0,))[0] for name in ("tpr", "tnr"))
    if wanted.get(_ITEMS["kappa"], (0,))[0] <= by_class:
        wanted.pop(_ITEMS["kappa"], None)
    steps = [gap.remedy for gap in gaps] + [step for _, step in wanted.values()]
    if wanted.keys() & {_ITEMS[name] for name in ("tpr", "tnr", "kappa")}:
        steps.append("`axcal label --pick more` picks them; each try counts against `looks`.")
    if short:
        steps.insert(
            0,
            f"More items are unlikely to help {listing(short)}, measured at or under what the "
            "policy asks: improve the judge with `axcal calibrate`, or ask less.",
        )
    return steps


def items_needed(check: Check, confusion: Confusion | None) -> int | None:
    """How many more items, grouped as now, would pass if the value held; None if none would."""
    if check.value is None or check.low is None or check.threshold is None:
        return None
    if check.value <= check.threshold:
        return None
    tail, bounds = 1 - check.confidence, (check.low, check.threshold)
    # The size that gives the present bound is what the items are worth, grouping included.
    if check.name == "kappa" and confusion:
        table = {
            (0, 0): confusion.tn,
            (0, 1): confusion.fp,
            (1, 0): confusion.fn,
            (1, 1): confusion.tp,
        }
        worth, needed = (size_to_show_kappa(table, bound, tail) for bound in bounds)
    else:
        worth, needed = (size_to_show(check.value, bound, tail) for bound in bounds)
    if worth is None or needed is None:
        return None
    return max(ceil(check.n * needed / worth) - check.n, 1)


def notes(checks: Checks, thresholds: Thresholds) -> list[str]:
    """Warnings first."""
    lines = _planted_against_real(checks)
    reported = [c for c in checks if c.name == "degradation" and c.role == "reported"]
    if weak := [c for c in reported if c.high is not None and c.high < thresholds.min_tpr_subtle]:
        lines.append(f"{_blind_spots(weak)} Subtle defects do not count beside human labels.")

    names = {check.name for check in checks}
    if "accuracy" not in names:
        lines.append("No human labels: how the judge does on real responses was not measured.")
    lines += unchecked(checks)
    absent = [words for name, words in _OPTIONAL.items() if name not in names]
    if absent and any(check.evidence == "planted" for check in checks):
        lines.append(f"Not tested: {', '.join(absent)}.")
    lines += [f"Consistency: {c.reason}." for c in checks if c.name == "consistency" and c.reason]
    return lines


def _planted_against_real(checks: Checks) -> list[str]:
    """Warn where planted TPR is clearly above the real one, or all of it is clearly below."""
    real = next((c for c in checks if c.name == "tpr" and c.n), None)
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


def _undecided(checks: Checks) -> list[Check]:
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
    return f"{_seen(check)}, at best {_short(check.high, check)}; it needs {check.threshold:g}."


def _doubt(check: Check) -> str:
    low = _short(check.low, check)
    return f"{_seen(check)}, which could be as low as {low}; it needs {check.threshold:g}."


def _seen(check: Check) -> str:
    if check.name in ("kappa", "consistency"):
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

"""What to do next: label more, tune, or try another judge, whichever is likely to cost least."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import NamedTuple

from axcal.core.text import listing, plural
from axcal.decision.allowance import repeat_sample_size
from axcal.decision.checks import Check
from axcal.decision.forecast import Outlook
from axcal.decision.gaps import LABEL_MORE, Gap
from axcal.decision.levels import reaches
from axcal.decision.reasons import undecided
from axcal.project.policy import LEVELS, Level, Thresholds
from axcal.stats.power import size_to_show

# What each way out is taken to cost for each success, in labels. Tuning takes calls and no
# person's time; another judge takes someone's day. Either may fail, and uses up an attempt.
_TUNING_COST, _NEW_JUDGE_COST = 400, 1500

_SMALLEST_BATCH, _LARGEST_BATCH = 30, 1000


def _as_typed(*arguments: object) -> str:
    return shlex.join(map(str, ["axcal", *arguments]))


@dataclass(frozen=True, kw_only=True)
class Advisor:
    """Where the user stands. `command` writes an axcal command as it runs from there.

    `tunable` says that `axcal tune` would run for this judge, and has not been applied yet.
    """

    command: Callable[..., str] = _as_typed
    judge: str | None = None
    tunable: bool = False

    @property
    def named(self) -> tuple[str, ...]:
        return ("--judge", self.judge) if self.judge else ()


class Step(NamedTuple):
    """`command` holds the arguments of an axcal command."""

    words: str
    command: tuple[str, ...]


def after_rejection(checks: Sequence[Check], advisor: Advisor) -> list[Step]:
    failed = {check.name for check in checks if check.outcome == "fail"}
    if "error_rate" in failed:
        return [_fix_errors(advisor)]
    if "examples" in failed:
        return [Step("Fix the checks or the examples that they get wrong", ("report",))]
    if failed == {"consistency"}:
        return [
            Step(
                "Lower the judge's temperature, or reword the criterion; see what flips",
                ("report",),
            )
        ]
    return [_improve(advisor)]


def after_provisional(outlook: Outlook, *, labelled: bool) -> Step:
    if not labelled:
        words = "Have people label 30 real responses, which is enough to reject a poor judge"
        return Step(words, ("label", "--size", "30"))
    return Step(f"For a full certificate, label {_more(outlook, 'of it')}", LABEL_MORE)


def while_inconclusive(
    checks: Sequence[Check],
    gaps: Sequence[Gap],
    outlook: Outlook,
    thresholds: Thresholds,
    level: Level | None,
    advisor: Advisor,
) -> list[Step]:
    """Missing evidence first, then the labels, then planted items and repeats."""
    steps = [Step(gap.remedy, gap.command) for gap in gaps[:1]]
    unsure = undecided(checks)
    on_labels = [check for check in unsure if check.evidence in ("human", "raters", "program")]
    if on_labels and not any(gap.command == LABEL_MORE for gap in gaps):
        steps += _for_labels(checks, outlook, thresholds, advisor)
        by_hand = thresholds.model_fields_set & LEVELS["basic"].thresholds.keys()
        if level and not by_hand and not reaches(level, thresholds.level):
            words = f"Or, if {level} is enough, ask for `policy: {{level: {level}}}` and rerun"
            steps.append(Step(words, ("certify",)))
    if any(check.name == "error_rate" for check in unsure):
        steps.append(_fix_errors(advisor))
    others = [check for check in unsure if check not in on_labels and check.name != "error_rate"]
    needs = [(check, _items_needed(check, thresholds.anytime)) for check in others]
    if short := [check.title for check, more in needs if more is None]:
        why = f"More items are unlikely to settle {listing(short)}"
        if not any(step.command == _improve(advisor).command for step in steps):
            steps.append(_improve(advisor, why))
    for origin in ("planted", "all"):
        own = [(check, more) for check, more in needs if more and check.evidence == origin]
        if own:
            steps.append(_add(*max(own, key=lambda need: need[1] / need[0].n), thresholds))
    return steps or [Step("Have people label more responses", LABEL_MORE)]


def batch_size(wanted: int | None, checks: Sequence[Check], thresholds: Thresholds) -> int:
    """How many of the `wanted` labels to collect before the next look.

    Under `looks: any` a look is free, so it is a third of them, and at most as many as there are.
    """
    size = wanted or 0
    if thresholds.anytime:
        size = min(size // 3, max((c.n for c in checks if c.evidence == "human"), default=0))
    return min(max(size, _SMALLEST_BATCH), _LARGEST_BATCH)


def outlook_against_raters(checks: Sequence[Check]) -> Outlook:
    """A bound closes in on its value as the square root of the labels, which gives even odds."""
    growth, labels = 1.0, max((c.n for c in checks if c.evidence == "human"), default=0)
    for check in (c for c in undecided(checks) if c.evidence in ("human", "raters")):
        value, low, threshold = check.value or 0, check.low or 0, check.threshold or 0
        if value <= threshold:
            return Outlook(labels=None, chance=0.0, cost=inf)
        growth = max(growth, ((value - low) / (value - threshold)) ** 2)
    more = max(ceil(labels * (growth - 1)), 1)
    return Outlook(labels=more, chance=0.5, cost=2 * more)


def _for_labels(
    checks: Sequence[Check], outlook: Outlook, thresholds: Thresholds, advisor: Advisor
) -> list[Step]:
    more, batch = _more(outlook, "of passing"), batch_size(outlook.labels, checks, thresholds)
    if any(check.evidence == "program" for check in undecided(checks)):
        label = Step(f"Have the program label {more}, then rerun", ("certify",))
    elif not thresholds.anytime:
        label = Step(f"Label {more} (each try counts against `looks`)", LABEL_MORE)
    elif batch < (outlook.labels or 0):
        label = Step(f"Label {batch:,} more and look again; it may take {more}", LABEL_MORE)
    else:
        label = Step(f"Label {more}", LABEL_MORE)
    if outlook.labels is None:
        return [_improve(advisor, "More labels are unlikely to settle it")]
    if outlook.cost <= (_TUNING_COST if advisor.tunable else _NEW_JUDGE_COST):
        return [label]
    why = "Labelling is likely to cost more"
    return [
        _improve(advisor, why),
        label._replace(words=f"Or {label.words[0].lower()}{label.words[1:]}"),
    ]


def _more(outlook: Outlook, goal: str) -> str:
    if outlook.labels is None:
        return "more responses"
    return (
        f"about {plural(outlook.labels, 'more response')}, for a {outlook.chance:.0%} chance {goal}"
    )


def _fix_errors(advisor: Advisor) -> Step:
    words = (
        "Fix the setting that the unusable replies point to, and rerun "
        "(with --fresh only if the fault was temporary)"
    )
    return Step(words, ("certify", *advisor.named))


def _improve(advisor: Advisor, why: str = "") -> Step:
    if advisor.tunable:
        words, command = "tune the judge on the tuning data", ("tune", *advisor.named, "--apply")
    else:
        words = "try another model or prompt, or a clearer criterion; see this judge's mistakes"
        command = ("report",)
    return Step(f"{why}, so {words}" if why else words.capitalize(), command)


def _add(check: Check, more: int, thresholds: Thresholds) -> Step:
    # Under `looks: any` one item of a group is repeated, so a small sample needs more groups.
    if check.name == "consistency" and not (
        thresholds.anytime and check.n < repeat_sample_size(thresholds, 2)
    ):
        words = f"Set `repeat_items: {check.n + more}` in the policy"
    else:
        noun = "more good source" if check.evidence == "planted" else "more response"
        words = f"Add about {plural(ceil(more * check.groups / check.n), noun)}"
    if check.severity:
        words += f" if need be, and set `variants_per_severity` to at least {check.n + more}"
    return Step(f"{words}, to settle {check.title}; then rerun", ("certify",))


def _items_needed(check: Check, anytime: bool) -> int | None:
    """How many more items, grouped as now, are likely to pass a rate; None if no number is."""
    if check.value is None or check.low is None or check.threshold is None:
        return None
    value, low, threshold, tail = check.value, check.low, check.threshold, 1 - check.confidence
    if value <= threshold:
        return None
    # The size that gives the present bound is what the items are worth, grouping included.
    worth = size_to_show(value, low, tail, anytime=anytime) or check.n
    # A small sample may have been lucky, so one item at the threshold joins it.
    likely = (value * worth + threshold) / (worth + 1)
    needed = size_to_show(likely, threshold, tail, anytime=anytime)
    return None if needed is None else max(ceil(check.n * needed / worth) - check.n, 1)

"""What to do next: label more, tune, or try another judge, whichever is likely to cost least."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import NamedTuple

from scipy.special import ndtri

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
from axcal.core.text import plural
from axcal.decision.allowance import repeat_sample_size
from axcal.decision.checks import Check
from axcal.decision.forecast import Outlook
from axcal.decision.gaps import LABEL_MORE, Gap
from axcal.decision.levels import reaches
from axcal.decision.reasons import undecided
from axcal.stats.power import size_to_show

# What each way out is taken to cost for each success, in labels. Tuning takes calls and no
# person's time; another judge takes someone's day. Either may fail, and uses up an attempt.
_TUNING_COST, _NEW_JUDGE_COST = 400, 1500

_SMALLEST_BATCH, _LARGEST_BATCH = 30, 1000

FEWEST_TO_TUNE = 3
"""Open groups that `tune` needs of each class."""


def _as_typed(*arguments: object) -> str:
    return shlex.join(map(str, ["axcal", *arguments]))


@dataclass(frozen=True, kw_only=True)
class Advisor:
    """Where the user stands. `command` writes an axcal command as it runs from there.

    `tunable` says that `axcal tune` would run for this judge, and has not been applied yet.
    `candidates` compete for the criterion, and `sealed` is the share of new labels that are sealed.
    `all_labelled` names the file of responses if it has none left to label.
    """

    command: Callable[..., str] = _as_typed
    judge: str | None = None
    tunable: bool = False
    candidates: int = 1
    sealed: float = 1
    all_labelled: str | None = None

    @property
    def named(self) -> tuple[str, ...]:
        return ("--judge", self.judge) if self.judge else ()


class Step(NamedTuple):
    """`command` holds the arguments of an axcal command."""

    advice: Note
    command: tuple[str, ...]


def worded(step: Step, advisor: Advisor) -> Note:
    """The advice and its command. Labelling more may have to wait for more responses."""
    command = advisor.command(*step.command)
    wants_new = step.command[0] == "label" and not {"ties", "all"} & set(step.command)
    if wants_new and advisor.all_labelled:
        return Note(
            "add_before_labelling", advice=step.advice, file=advisor.all_labelled, command=command
        )
    return Note("next_step", advice=step.advice, command=command)


def after_rejection(checks: Sequence[Check], advisor: Advisor) -> list[Step]:
    failed = {check.name for check in checks if check.outcome == "fail"}
    if "error_rate" in failed:
        return [_fix_errors(advisor)]
    if "examples" in failed:
        return [Step(Note("fix_examples"), ("report",))]
    if failed == {"consistency"}:
        return [Step(Note("steady_the_judge"), ("report",))]
    return [_improve(advisor)]


def after_provisional(outlook: Outlook, *, labelled: bool) -> Step:
    if not labelled:
        return Step(Note("label_thirty"), ("label", "--size", "30"))
    return Step(Note("label_for_a_full_certificate", more=_more(outlook, "of it")), LABEL_MORE)


def start_again(labels: int, advisor: Advisor) -> Step:
    """`labels` are those that the evidence needs. Some of what people label will be open."""
    count = ceil(labels / advisor.sealed)
    return Step(Note("start_again", count=count), ("label", "--size", str(count)))


def while_inconclusive(
    checks: Sequence[Check],
    gaps: Sequence[Gap],
    outlook: Outlook,
    thresholds: Thresholds,
    *,
    level: Level | None,
    share: float,
    advisor: Advisor,
) -> list[Step]:
    """Missing evidence first, then the labels, then planted items and repeats.

    `level` is the one that was shown, and `share` is that of the next run.
    """
    steps = [Step(gap.remedy, gap.command) for gap in gaps[:1]]
    if gaps and gaps[0].final:
        return steps
    unsure = undecided(checks)
    on_labels = [check for check in unsure if check.evidence in ("human", "raters", "program")]
    if on_labels and not any(gap.command == LABEL_MORE for gap in gaps):
        steps += _for_labels(checks, outlook, thresholds, advisor)
        steps += ask_for_less(level, thresholds)
    if any(check.name == "error_rate" for check in unsure):
        steps.append(_fix_errors(advisor))
    others = [check for check in unsure if check not in on_labels and check.name != "error_rate"]
    for step in _for_other_checks(others, thresholds, share, advisor):
        if step.command == ("certify",) or step.command not in (s.command for s in steps):
            steps.append(step)
    return steps or [Step(Note("label_some_more"), LABEL_MORE)]


def ask_for_less(shown: Level | None, thresholds: Thresholds) -> Iterator[Step]:
    by_hand = thresholds.model_fields_set & LEVELS["basic"].thresholds.keys()
    if shown and not by_hand and not reaches(shown, thresholds.level):
        yield Step(Note("ask_for_less", level=shown), ("certify",))


def _for_other_checks(
    checks: Sequence[Check], thresholds: Thresholds, share: float, advisor: Advisor
) -> Iterator[Step]:
    risk = thresholds.risk(share)
    needs = [(check, _items_needed(check, risk, thresholds.anytime)) for check in checks]
    if hopeless := [check.title for check, more in needs if more is None]:
        instead, command = _improve(advisor)
        yield Step(Note("items_will_not_do", checks=hopeless, instead=instead), command)
    for origin in ("planted", "all"):
        if own := [(check, more) for check, more in needs if more and check.evidence == origin]:
            yield _add(*max(own, key=lambda need: need[1] / need[0].n), thresholds)


def batch_size(wanted: int | None, checks: Sequence[Check], thresholds: Thresholds) -> int:
    """How many of the `wanted` labels to collect before the next look.

    Under `looks: any` a look is free, so it is a third of them, and at most as many as there are.
    """
    size = wanted or 0
    if thresholds.anytime:
        size = min(size // 3, max((c.n for c in checks if c.evidence == "human"), default=0))
    return min(max(size, _SMALLEST_BATCH), _LARGEST_BATCH)


def outlook_from_bounds(checks: Sequence[Check], risk: float) -> Outlook:
    """A bound closes in on its value as the square root of the labels, which gives even odds.

    `risk` is the one that the next run may take.
    """
    growth, labels = (
        1.0,
        max((c.n for c in checks if c.evidence in ("human", "program")), default=0),
    )
    for check in (c for c in undecided(checks) if c.evidence in ("human", "raters", "program")):
        value, low, threshold = check.value or 0, check.low or 0, check.threshold or 0
        if value <= threshold or not risk:
            return Outlook(labels=None, chance=0.0, cost=inf)
        margin = (value - low) * ndtri(risk) / ndtri(1 - check.confidence)
        growth = max(growth, (margin / (value - threshold)) ** 2)
    more = max(ceil(labels * (growth - 1)), 1)
    return Outlook(labels=more, chance=0.5, cost=2 * more)


def _for_labels(
    checks: Sequence[Check], outlook: Outlook, thresholds: Thresholds, advisor: Advisor
) -> list[Step]:
    more, batch = _more(outlook, "of passing"), batch_size(outlook.labels, checks, thresholds)
    if any(check.evidence == "program" for check in undecided(checks)):
        label = Step(Note("have_the_program_label", more=more), ("certify",))
    elif thresholds.anytime and batch < (outlook.labels or 0):
        label = Step(Note("label_a_batch", batch=batch, more=more), LABEL_MORE)
    else:
        label = Step(Note("label_more", more=more), LABEL_MORE)
    instead, command = _improve(advisor)
    if outlook.labels is None:
        return [Step(Note("labels_will_not_do", instead=instead), command)]
    if outlook.cost <= (_TUNING_COST if advisor.tunable else _NEW_JUDGE_COST):
        return [label]
    return [
        Step(Note("labels_cost_more", instead=instead), command),
        Step(Note("or_else", instead=label.advice), label.command),
    ]


def _more(outlook: Outlook, goal: str) -> str:
    if outlook.labels is None:
        return "more responses"
    return (
        f"about {plural(outlook.labels, 'more response')}, for a {outlook.chance:.0%} chance {goal}"
    )


def _fix_errors(advisor: Advisor) -> Step:
    return Step(Note("fix_errors"), ("certify", *advisor.named))


def _improve(advisor: Advisor) -> Step:
    if advisor.tunable:
        return Step(Note("tune_the_judge"), ("tune", *advisor.named, "--apply"))
    return Step(Note("try_another_judge"), ("report",))


def _add(check: Check, more: int, thresholds: Thresholds) -> Step:
    noun = "more good source" if check.evidence == "planted" else "more response"
    groups = plural(ceil(more * check.groups / check.n), noun)
    # Under `looks: any` one item of a group is repeated, so a small sample needs more groups.
    too_few_groups = thresholds.anytime and check.n < repeat_sample_size(thresholds, 2)
    if check.name == "consistency" and not too_few_groups:
        advice = Note("repeat_more", count=check.n + more, check=check.title)
    elif check.severity:
        advice = Note("add_variants", more=groups, cap=check.n + more, check=check.title)
    else:
        advice = Note("add_items", more=groups, check=check.title)
    return Step(advice, ("certify",))


def _items_needed(check: Check, risk: float, anytime: bool) -> int | None:
    """How many more items, grouped as now, are likely to pass a rate at `risk`, if any."""
    if check.value is None or check.low is None or check.threshold is None:
        return None
    value, low, threshold, tail = check.value, check.low, check.threshold, 1 - check.confidence
    if value <= threshold:
        return None
    # The size that gives the present bound is the effective one, grouping included.
    effective_n = size_to_show(value, low, tail, anytime=anytime) or check.n
    # A small sample may have been lucky, so one item at the threshold joins it.
    likely = (value * effective_n + threshold) / (effective_n + 1)
    needed = size_to_show(likely, threshold, risk, anytime=anytime)
    return None if needed is None else max(ceil(check.n * needed / effective_n) - check.n, 1)

"""Whether a loss beyond the margin is ruled out: a test of non-inferiority."""

from collections.abc import Sequence

from axcal.experiments.comparison import DecisionRule, Pair, differences, skips_differ
from axcal.grading.results import GateResult
from axcal.stats.corrected import Share, true_difference_at_least

_FEWEST_GROUPS = 10


def no_worse(
    pairs: Sequence[Pair], groups: Sequence[str], rule: DecisionRule, *, hurts: bool, doubt: str
) -> GateResult:
    """A rule without `judge_rates` takes the judge as exact.

    `hurts` says that some loss has been shown. With a `doubt`, which says why, nothing passes.
    """
    difference, cautious = differences(pairs, rule.level, groups)
    if difference.value is None or cautious.low is None:
        return GateResult("undecided", "Every run of one side was skipped. Compare other runs.")
    if (skips_differ(pairs, rule.confidence).low or 0) > 0:
        doubt = doubt or "More runs are skipped than before, which could hide a loss. Read them."
    least, allowing = cautious.low, ""
    if rates := rule.judge_rates:
        tpr, tnr = Share(*rates["bad_not_passed"]), Share(*rates["good_passed"])
        least = true_difference_at_least(
            difference.value,
            least,
            tpr=tpr,
            tnr=tnr,
            groups=len(set(groups)),
            confidence=rule.level,
        )
        allowing = ", allowing for the judge's errors"
    found = f"The difference is at least {least:+.3f}{allowing}"
    if least > -rule.margin and not doubt:
        return GateResult("pass", f"{found}: a loss beyond {rule.margin:g} is ruled out.")
    if hurts:
        return GateResult("fail", f"A loss is shown, and one beyond {rule.margin:g} is possible.")
    more = "Compare more scenarios, or more runs of each."
    if len(set(groups)) < min(_FEWEST_GROUPS, len(groups)):
        more = (
            f"These items are only {len(set(groups))} groups; add others, or if they are "
            "independent give --column group=id."
        )
    possible = f"{found}: a loss beyond {rule.margin:g} is not ruled out. {more}"
    return GateResult("undecided", doubt or possible)

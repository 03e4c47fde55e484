"""One criterion under two conditions: the difference, the decision, and what stands behind it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.experiments.results import (
    ConditionRates,
    CriterionComparison,
    Effect,
    ScenarioDifference,
    TrialsNeeded,
)
from axcal.grading.results import GateResult
from axcal.stats.difference import (
    beyond_the_scenarios,
    mean_difference,
    pass_k,
    scenario_icc,
    trials_needed,
    variance_parts,
)
from axcal.stats.rate import Rate

Pair: TypeAlias = tuple[Counter[str], Counter[str]]
"""A scenario's runs by outcome, under the baseline and under the other condition."""

COUNTED = ("pass", "fail", "skip", "error", "crashed")
POWER = 0.9
_LARGEST_K = 10
_FEWEST_GROUPS = 10


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    """How to decide. `comparisons` is how many decisions share the risk of a false one."""

    margin: float
    confidence: float = 0.95
    comparisons: int = 1

    @property
    def level(self) -> float:
        """The confidence of each interval, so that all of them hold together at `confidence`."""
        return 1 - (1 - self.confidence) / self.comparisons


def decide(
    pairs: Sequence[Pair], rule: DecisionRule, groups: Sequence[str] | None = None
) -> tuple[Rate, Effect]:
    """Skips are left out. A crash is no pass, and nor is a judge's error.

    Good news must not rest on those errors: `helps` and `no_difference` are said only if they
    would also hold had the errors of either condition been passes. `groups` has each pair's group.
    """
    difference, cautious = differences(pairs, rule.level, groups)
    decision = effect_of(difference, rule)
    if decision in ("helps", "no_difference") and effect_of(cautious, rule) != decision:
        return difference, "cannot_tell"
    return difference, decision


def differences(
    pairs: Sequence[Pair], level: float, groups: Sequence[str] | None
) -> tuple[Rate, Rate]:
    """The difference, and the same with bounds that hold whichever errors hide a pass."""
    kept = [n for n, pair in enumerate(pairs) if _usable(pair)]
    passes, runs = _table([pairs[n] for n in kept])
    group = [groups[n] for n in kept] if groups else None
    difference = mean_difference(passes, runs, level, group)
    errors = np.array([[cell["error"] for cell in pairs[n]] for n in kept])
    if not errors.any():
        return difference, difference
    low = mean_difference(passes + errors * [1, 0], runs, level, group).low
    high = mean_difference(passes + errors * [0, 1], runs, level, group).high
    return difference, replace(difference, low=low, high=high)


def skips_differ(pairs: Sequence[Pair], confidence: float) -> Rate:
    """The condition's share of skipped runs, less the baseline's."""
    skips = [sum(pair[side]["skip"] for pair in pairs) for side in (0, 1)]
    runs = [sum(pair[side].total() for pair in pairs) for side in (0, 1)]
    return mean_difference([skips], [runs], confidence)


def compare_criterion(
    scenarios: Mapping[str, Pair],
    names: tuple[str, str],
    rule: DecisionRule,
    groups: Sequence[str] | None = None,
) -> CriterionComparison:
    """All that `compare` says of a criterion. `names` are the conditions, the baseline first."""
    pairs = list(scenarios.values())
    passes, runs = _table([pair for pair in pairs if _usable(pair)])
    difference, decision = decide(pairs, rule, groups)
    totals = [sum((pair[side] for pair in pairs), Counter[str]()) for side in (0, 1)]
    notes = []
    if left_out := [name for name, pair in scenarios.items() if not _usable(pair)]:
        notes.append(Note("only_skips", scenarios=left_out))
    if effect_of(skips_differ(pairs, rule.confidence), rule) in ("helps", "hurts"):
        notes.append(Note("skipped_more_often"))
    if errors := sum(total["error"] for total in totals):
        notes.append(Note("runs_without_verdict", count=errors))
    withheld = decision != effect_of(difference, rule)
    if withheld:
        notes.append(Note("hangs_on_errors"))
    undecided = decision == "cannot_tell" and len(runs) and not withheld
    return CriterionComparison(
        difference=difference,
        decision=decision,
        trials_needed=_trials(passes, runs, rule) if undecided else None,
        beyond_scenarios=beyond_the_scenarios(passes, runs, rule.level),
        variance=variance_parts(passes, runs),
        conditions={
            name: _condition(totals[side], passes[:, side].tolist(), runs[:, side].tolist())
            for side, name in enumerate(names)
        },
        scenarios={name: _scenario(pair, names, rule) for name, pair in scenarios.items()},
        notes=notes,
    )


def _usable(pair: Pair) -> bool:
    return all(cell.total() > cell["skip"] for cell in pair)


def _table(pairs: Sequence[Pair]) -> tuple[Any, Any]:
    cells = [(cell["pass"], cell.total() - cell["skip"]) for pair in pairs for cell in pair]
    table = np.array(cells, int).reshape(-1, 2, 2)
    return table[..., 0], table[..., 1]


def effect_of(difference: Rate, rule: DecisionRule) -> Effect:
    low, high = difference.low, difference.high
    if low is None or high is None:
        return "cannot_tell"
    if low > 0 or high < 0:
        return "helps" if low > 0 else "hurts"
    return "no_difference" if max(-low, high) < rule.margin else "cannot_tell"


def _trials(passes: Any, runs: Any, rule: DecisionRule) -> TrialsNeeded:
    gap = abs(float(np.diff(passes / runs).mean()))
    # A few runs that all agree do not show that the next ones will.
    rates = (passes + 0.5) / (runs + 1)
    alike = rates.mean(axis=1, keepdims=True).repeat(2, axis=1)
    more = int(runs.min()) + 1
    real = trials_needed(rates, gap, rule.level, POWER) if gap > 1e-9 else None
    # Either end of the interval can cross the margin, so each gets half of the risk.
    none = trials_needed(alike, rule.margin, rule.level, (1 + POWER) / 2)
    return TrialsNeeded(if_real=real and max(real, more), if_none=max(none, more))


def _condition(total: Counter[str], passes: list[int], runs: list[int]) -> ConditionRates:
    ks = range(1, min(min(runs, default=0), _LARGEST_K) + 1)
    chances = {str(k): pass_k(passes, runs, k) for k in ks}
    icc = scenario_icc(passes, runs)
    reason = "the ICC needs two repeated scenarios, and runs that vary" if icc is None else None
    return ConditionRates(
        counts=_counts(total), pass_rate=chances.get("1"), pass_k=chances, icc=icc, reason=reason
    )


def _scenario(pair: Pair, names: tuple[str, str], rule: DecisionRule) -> ScenarioDifference:
    passes, runs = _table([pair] if _usable(pair) else [])
    return ScenarioDifference(
        difference=_one_difference(tuple(passes.flat), tuple(runs.flat), rule.confidence),
        counts=dict(zip(names, map(_counts, pair), strict=True)),
    )


@lru_cache(maxsize=4096)
def _one_difference(passes: tuple[int, ...], runs: tuple[int, ...], confidence: float) -> Rate:
    """Remembered, since thousands of scenarios may have the same few counts."""
    return mean_difference(np.reshape(passes, (-1, 2)), np.reshape(runs, (-1, 2)), confidence)


def _counts(runs: Counter[str]) -> dict[str, int]:
    return {outcome: runs[outcome] for outcome in COUNTED}


def trials_for(rates: Sequence[float], power: float, *, confidence: float, criteria: int) -> int:
    """The trials that tell two pass rates apart, as the judge would give them."""
    if len(rates) != 2 or not all(0 <= rate <= 1 for rate in rates):
        raise InputError(f"pass rates are {rates}; give two from 0 to 1, such as 0.5 0.9")
    if (gap := abs(rates[1] - rates[0])) < 0.001:
        raise InputError("no budget tells equal pass rates apart; give the least gap that matters")
    level = DecisionRule(margin=gap, confidence=confidence, comparisons=criteria).level
    return trials_needed([rates], gap, level, power)


def no_worse(
    difference: Rate,
    cautious: Rate,
    groups: Sequence[str],
    rule: DecisionRule,
    basis: Literal["judge", "exact"] = "judge",
    doubt: str = "",
) -> GateResult:
    """What the judge's own figures decide. With a `doubt`, which says why, nothing passes."""
    if difference.high is None or cautious.low is None:
        return GateResult("undecided", Note("gate_all_skipped"), basis)
    found = f"The judge's difference is at least {cautious.low:+.3f}"
    if cautious.low > -rule.margin and not doubt:
        return GateResult("pass", f"{found}: a loss beyond {rule.margin:g} is ruled out.", basis)
    if difference.high < 0:
        shown = f"The judge finds a loss, and one beyond {rule.margin:g} is possible."
        return GateResult("fail", shown, basis)
    more = "Compare more scenarios, or more runs of each."
    if len(set(groups)) < min(_FEWEST_GROUPS, len(groups)):
        more = (
            f"These items are only {len(set(groups))} groups; add others, or if they are "
            "independent give --column group=id."
        )
    possible = f"{found}: a loss beyond {rule.margin:g} is not ruled out. {more}"
    return GateResult("undecided", doubt or possible, basis)

"""Two conditions on a scale or a checklist, where each run has a score, and head to head."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from axcal.core.notes import Note
from axcal.core.scales import CONTRADICTION
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict
from axcal.experiments.comparison import DecisionRule, effect_of
from axcal.experiments.pairs import HeadToHead, PairedRuns
from axcal.experiments.results import (
    ConditionRates,
    CriterionComparison,
    ScenarioDifference,
    WorseItem,
)
from axcal.experiments.runs import RecordedRun
from axcal.generation.queries import user_text
from axcal.grading.scores import converted, in_points, mean_score
from axcal.grading.totals import Totals
from axcal.judges.masking import masked
from axcal.stats.difference import Variance, beyond_the_scenarios
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats

_MASKED = 2000
"""How much of a query is searched for keys, before it is cut short for a log."""

_ONLY_PASS_FAIL = "it is about passing or not"
_FOR_THE_OLD = {"a": 1, "tie": 0.5, "skip": np.nan}
_OUTCOMES = {"wins": "b", "ties": "tie", "losses": "a", "contradictions": CONTRADICTION}


def score_difference(paired: PairedRuns, totals: Totals, confidence: float) -> tuple[Rate, Rate]:
    """How many points better the new runs are, and the same whatever the errors hide."""
    draw, span, worths = paired.draw, totals.criterion.scale.span, totals.worths
    at_best = worths.copy()
    at_best[list(totals.errors)] = 1

    def difference(old: Floats, new: Floats) -> Rate:
        gains = (1 + new[draw.units[:, 1]] - old[draw.units[:, 0]]) / 2
        found = mean_score(gains, draw.group, confidence, draw.weight)
        return converted(found, lambda gain: (2 * gain - 1) * span)

    found = difference(worths, worths)
    if not totals.errors:
        return found, found
    low, high = difference(at_best, worths).low, difference(worths, at_best).high
    return found, replace(found, low=low, high=high)


def compare_scores(
    paired: PairedRuns, totals: Totals, verdicts: Sequence[Sequence[Verdict]], rule: DecisionRule
) -> CriterionComparison:
    """`verdicts` are each run's, and the rule's margin is in points."""
    scale, units = totals.criterion.scale, paired.draw.units
    difference, cautious = score_difference(paired, totals, rule.level)
    decision, notes = effect_of(difference, rule), []
    if totals.errors:
        notes.append(Note("runs_without_verdict", count=len(totals.errors)))
    if decision in ("helps", "no_difference") and effect_of(cautious, rule) != decision:
        decision, notes = "cannot_tell", [*notes, Note("hangs_on_errors")]
    conditions = {}
    for side, name in enumerate(paired.names):
        runs = np.unique(units[:, side])
        mean = mean_score(
            totals.worths[units[:, side]], paired.draw.group, 0.95, paired.draw.weight
        )
        crashed = sum(paired.runs[run].ending != "finished" for run in runs)
        score = None if mean.value is None else in_points(mean.value, scale)
        conditions[name] = _condition(totals.counts(runs) | {"crashed": crashed}, score)

    def worse(old: int, new: int) -> WorseItem:
        score, was = (f"{in_points(totals.worths[run], scale):.3g}" for run in (new, old))
        reason = next((v.reason for v in verdicts[new] if v.outcome != "pass"), "")
        return worse_item(paired.runs[old], paired.runs[new], f"{score}, from {was}", reason)

    gains = totals.worths[units[:, 1]] - totals.worths[units[:, 0]]
    fell = [unit for unit in np.argsort(gains, kind="stable") if gains[unit] < 0]
    return replace(
        _comparison(paired, gains, difference, rule, scale.span),
        decision=decision,
        conditions=conditions,
        notes=notes,
        worse=[worse(*units[unit]) for unit in fell],
    )


def win_rate(pairs: HeadToHead, totals: Totals, confidence: float) -> Rate:
    """The share that the new runs win, a tie counting half."""
    draw = pairs.draw
    return totals.mean(np.arange(len(draw.units)), draw.group, confidence, draw.weight)


def as_difference(wins: Rate) -> Rate:
    """The share of wins less that of losses."""
    return converted(wins, lambda rate: 2 * rate - 1)


def compare_head_to_head(
    paired: PairedRuns, totals: Totals, verdicts: Sequence[Sequence[Verdict]], rule: DecisionRule
) -> CriterionComparison:
    """`verdicts` are those on each of the pairs."""
    units, rate = paired.draw.units, win_rate(paired.head_to_head, totals, rule.level)
    counts, notes = totals.counts(np.arange(len(units))), []
    if counts[CONTRADICTION]:
        notes.append(Note("contradictions", count=counts[CONTRADICTION]))
    if totals.errors:
        notes.append(Note("runs_without_verdict", count=len(totals.errors)))
    for_old = np.array([_FOR_THE_OLD.get(verdict.outcome, 0) for [verdict] in verdicts], float)
    shares = mean_score(for_old, paired.draw.group, 0.95, paired.draw.weight).value, rate.value
    return replace(
        _comparison(paired, 2 * totals.worths - 1, as_difference(rate), rule, 1.0),
        conditions={
            name: _condition(counts, share)
            for name, share in zip(paired.names, shares, strict=True)
        },
        notes=notes,
        win_rate=rate,
        worse=[
            worse_item(paired.runs[old], paired.runs[new], "loses", verdict.reason)
            for (old, new), [verdict] in zip(units, verdicts, strict=True)
            if verdict.outcome == "a"
        ],
        **{name: counts[outcome] for name, outcome in _OUTCOMES.items()},  # type: ignore[arg-type]
    )


def _comparison(
    paired: PairedRuns, gains: Floats, difference: Rate, rule: DecisionRule, span: float
) -> CriterionComparison:
    """`gains` run from -1 to 1, with one for each of the draw's pairs."""
    own: dict[str, list[float]] = defaultdict(list)
    for (_, new), gain in zip(paired.draw.units, gains.tolist(), strict=True):
        own[paired.runs[new].scenario] += [] if np.isnan(gain) else [gain]
    means = {name: fmean(found) for name, found in own.items() if found}
    both = np.column_stack([np.zeros(len(means)), list(means.values())])
    beyond = beyond_the_scenarios(both, np.ones_like(both), rule.level)
    beyond = converted(beyond, lambda gain: gain * span)
    # Other scenarios are never better known than these.
    if ends := [x for x in (beyond.low, beyond.high) if x is not None]:
        ends += [x for x in (difference.low, difference.high) if x is not None]
        beyond = replace(beyond, low=min(ends), high=max(ends))

    def scenario(name: str) -> ScenarioDifference:
        reason = "one scenario has no bounds" if name in means else "its runs were skipped"
        rate = Rate.undefined(reason, confidence=rule.confidence, n=len(own[name]), sides=2)
        value = means[name] * span if name in means else None
        return ScenarioDifference(
            difference=replace(rate, value=value), counts={side: {} for side in paired.names}
        )

    return CriterionComparison(
        difference=difference,
        decision=effect_of(difference, rule),
        trials_needed=None,
        beyond_scenarios=beyond,
        variance=Variance(reason=_ONLY_PASS_FAIL),
        conditions={},
        scenarios={name: scenario(name) for name in own},
        notes=[],
    )


def _condition(counts: dict[str, int], score: float | None) -> ConditionRates:
    return ConditionRates(
        counts=counts, pass_rate=None, score=score, pass_k={}, icc=None, reason=_ONLY_PASS_FAIL
    )


def worse_item(
    old: RecordedRun, new: RecordedRun, outcome: str = "", reason: str = ""
) -> WorseItem:
    return WorseItem(
        id=new.item.id,
        baseline_id=old.item.id,
        scenario=new.scenario,
        query=shorten(masked(user_text(new.item)[:_MASKED]), 200),
        outcome=outcome if new.ending == "finished" else new.ending,
        reason=masked(reason),
    )

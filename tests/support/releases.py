"""Releases with known pass rates, put through the gates of `grade` and `compare`.

Groups are of unequal size. Both the truth and the judge's errors are correlated within a group.
"""

from collections import Counter
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from axcal.core.policy import Thresholds
from axcal.core.verdicts import Verdict
from axcal.experiments.comparison import DecisionRule, no_worse
from axcal.grading.totals import Totals, against_pass_mark
from axcal.stats.bounds import rate_bounds
from axcal.stats.corrected import grouped_share

VERDICTS = [Verdict("fail"), Verdict("pass")]
POLICY = Thresholds()


class World(NamedTuple):
    """`groups` are graded. The judge was certified on 150 other groups, half of them defective."""

    tpr: float
    tnr: float
    correlation: float
    groups: int


def grouping(rng, world, count):
    sizes = rng.geometric(0.25, count) if world.correlation else np.ones(count, int)
    return np.repeat(np.arange(count), sizes)


def luck(rng, world, group):
    follows = rng.random(len(group)) < np.sqrt(world.correlation)
    return np.where(follows, rng.random(group[-1] + 1)[group], rng.random(len(group)))


def judged(world, good, leniency):
    return leniency < np.where(good, world.tnr, 1 - world.tpr)


@cache
def certified_rates(world, count):
    """The rates in so many certificates, and the share of tries that earned one.

    Only a sample whose bounds reach 0.8 earns a certificate, which flatters the judge.
    """
    rng, found, tries = np.random.default_rng(1), [], 0
    while len(found) < count:
        tries += 1
        group = grouping(rng, world, 150)
        good = luck(rng, world, group) < 0.5
        right = judged(world, good, luck(rng, world, group)) == good
        sides = {"good_passed": good, "bad_not_passed": ~good}
        if all(rate_bounds(right[r], group[r], 0.95).low >= 0.8 for r in sides.values()):
            counts = {
                n: (np.bincount(group, right & r), np.bincount(group, r)) for n, r in sides.items()
            }
            found.append({name: grouped_share(*by_group) for name, by_group in counts.items()})
    return found, count / tries


def pass_mark(rng, world, rates, *, rate, mark, labelled=0):
    group = grouping(rng, world, world.groups)
    good = luck(rng, world, group) < rate
    passed, totals = judged(world, good, luck(rng, world, group)), Totals()
    sample = rng.permutation(len(group)) < labelled
    for index, verdict, truth, known in zip(
        *(a.tolist() for a in (group, passed, good, sample)), strict=True
    ):
        totals.add("", index, VERDICTS[verdict], VERDICTS[truth].outcome if known else None)
    held = SimpleNamespace(
        criteria={"c": SimpleNamespace(rates=rates, status="certified")}, digest=""
    )
    grader = SimpleNamespace(certificates={"c": held}, judges={"c": "j"}, policy=lambda _: POLICY)
    return against_pass_mark(totals.grades(grader, "c", ""), mark, exact=False).result


def margin(rng, world, rates, *, old, new, trials=1):
    """Each item is a scenario. A group's luck is new with each release; the judge's leniency stays.

    With several `trials`, each scenario is a group of its own.
    """
    group = np.arange(world.groups) if trials > 1 else grouping(rng, world, world.groups)
    runs = group.repeat(trials)
    leniency, passes = luck(rng, world, runs), []
    for rate in (old, new):
        good = (rng.random(len(runs)) if trials > 1 else luck(rng, world, runs)) < rate
        passes.append(judged(world, good, leniency).reshape(-1, trials).sum(axis=1).tolist())
    cells = [Counter({"pass": count, "fail": trials - count}) for count in range(trials + 1)]
    pairs = [(cells[before], cells[after]) for before, after in zip(*passes, strict=True)]
    rule = DecisionRule(margin=0.1, judge_rates=rates)
    return no_worse(pairs, group.tolist(), rule, hurts=False, doubt="").result


def share_passing(gate, world, runs, **release):
    rng = np.random.default_rng(0)
    certificates, _ = certified_rates(world, runs)
    return [gate(rng, world, rates, **release) for rates in certificates].count("pass") / runs

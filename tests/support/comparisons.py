"""Experiments with known pass rates, put through the decision that `compare` makes."""

from collections import Counter
from functools import cache
from itertools import product

import numpy as np
from scipy.stats import binom

from axcal.experiments.comparison import DecisionRule, decide
from axcal.stats.difference import beyond_the_scenarios

RULE = DecisionRule(margin=0.1)


def _alike(count, shape):
    return lambda rng: rng.beta(*shape, (count, 1)).repeat(2, axis=1)


def _apart(count, baseline, other):
    return lambda rng: np.column_stack([rng.beta(*baseline, count), rng.beta(*other, count)])


def _cancelling(rng):
    return np.array([[0.5, 1.0], [0.5, 0.0]] * 10)


def _rare_break(rng):
    return np.where(rng.random((20, 1)) < 0.1, [1.0, 0.0], [0.6, 0.9])


# Name: (draws each scenario's two rates, trials, the mean difference over all such scenarios).
WORLDS = {
    "no difference, 3 scenarios x 5": (_alike(3, (2, 2)), (5, 5), 0),
    "no difference, 50 easy or hard x 5": (_alike(50, (0.3, 0.3)), (5, 5), 0),
    "no difference, 200 x 1": (_alike(200, (1, 1)), (1, 1), 0),
    "no difference, 20 nearly solved x 5 and 20": (_alike(20, (19, 1)), (5, 20), 0),
    "effects that cancel, 20 x 3 and 30": (_cancelling, (3, 30), None),
    "varied effects, 5 x 5": (_apart(5, (2, 2), (3, 1)), (5, 5), 0.25),
    "varied effects, 50 x 5": (_apart(50, (0.5, 0.5), (1.5, 0.5)), (5, 5), 0.25),
    "a gain, but a tenth break, 20 x 10": (_rare_break, (10, 10), 0.17),
}


def pairs_of(passes, trials):
    return [
        tuple(
            Counter({"pass": int(x), "fail": int(n - x)}) for x, n in zip(row, trials, strict=True)
        )
        for row in passes
    ]


@cache
def _every_result(trials):
    results = list(product(range(trials[0] + 1), range(trials[1] + 1)))
    decided = [decide(pairs_of([passes], trials), RULE) for passes in results]
    bounds = np.array([(rate.low, rate.high) for rate, _ in decided])
    return np.array(results), bounds, np.array([decision for _, decision in decided])


def exactly(rates, trials):
    """For one scenario, the chance of each decision, and that the interval holds the truth."""
    results, bounds, decisions = _every_result(trials)
    chance, truth = binom.pmf(results, trials, rates).prod(axis=1), rates[1] - rates[0]
    found = {name: chance[decisions == name].sum() for name in ("helps", "hurts", "cannot_tell")}
    covered = chance[(bounds[:, 0] <= truth) & (truth <= bounds[:, 1])].sum()
    return found | {"alarm": found["helps"] + found["hurts"], "covered": covered}


def simulate(world, runs):
    draw, trials, overall = world
    rng, found = np.random.default_rng(0), Counter()
    for _ in range(runs):
        rates = draw(rng)
        passes, truth = rng.binomial(trials, rates), np.diff(rates).mean()
        difference, decision = decide(pairs_of(passes, trials), RULE)
        beyond = beyond_the_scenarios(passes, np.broadcast_to(trials, passes.shape), 0.95)
        found["alarm"] += decision in ("helps", "hurts")
        found["covered"] += difference.low <= truth <= difference.high
        found["beyond"] += beyond.low <= (truth if overall is None else overall) <= beyond.high
    return {name: count / runs for name, count in found.items()}


def several_criteria(count, runs):
    """How often any of some independent criteria, none of which differs, helps or hurts."""
    rng, rule, trials = (
        np.random.default_rng(0),
        DecisionRule(margin=0.1, comparisons=count),
        (10, 10),
    )

    def alarm():
        passes = rng.binomial(trials, _alike(20, (2, 2))(rng))
        return decide(pairs_of(passes, trials), rule)[1] in ("helps", "hurts")

    return sum(any(alarm() for _ in range(count)) for _ in range(runs)) / runs

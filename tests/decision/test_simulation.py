"""A small seeded version of benchmarks/decision.py."""

import numpy as np
import pytest
from support import simulation as sim

from axcal.decision.decide import decide


def at_most_five_percent(event, runs):
    return sim.share(event, runs) <= 0.05 + 2 * (0.05 * 0.95 / runs) ** 0.5


@pytest.mark.slow
@pytest.mark.parametrize("measure", sim.MEASURES)
@pytest.mark.parametrize("cell", [(50, 0.8, 0.5), (200, 0.3, 0.2)])
def test_a_judge_on_the_threshold_is_seldom_certified(measure, cell):
    policy = sim.only(measure)
    assert at_most_five_percent(
        lambda rng: sim.certified(sim.on_the_line(rng, measure, *cell), policy), 80
    )


@pytest.mark.slow
@pytest.mark.parametrize("tries", [sim.best_of, sim.in_any_look])
def test_trying_five_times_is_allowed_for(tries):
    assert at_most_five_percent(lambda rng: tries(rng, 5), 300)
    assert not at_most_five_percent(lambda rng: tries(rng, 5, allowed_for=False), 300)


def test_a_good_judge_gets_through():
    assert sim.share(lambda rng: sim.certified(sim.balanced(rng, 200, 0.95, 0.95)), 100) >= 0.9
    assert sim.share(lambda rng: sim.certified(sim.whole_ladder(rng)), 40) >= 0.85


@pytest.mark.parametrize("seed", range(5))
def test_one_blind_spot_in_the_whole_ladder_is_named(seed):
    evidence = sim.whole_ladder(np.random.default_rng(seed), blind_to={"moderate_3": 0})
    decision = decide("c", evidence, sim.POLICY)
    assert decision.status == "rejected"
    assert "Blind spot: moderate_3" in " ".join(decision.reasons)


def test_a_poor_judge_is_stopped_early_and_a_borderline_one_is_not():
    assert sim.share(lambda rng: sim.stops_early(sim.balanced(rng, 1000, 0.5, 0.95)), 20) == 1
    assert sim.share(lambda rng: sim.stops_early(sim.balanced(rng, 1000, 0.8, 0.8)), 20) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("measure", ["tpr", "kappa"])
def test_looking_after_every_twenty_labels_is_allowed_for(measure):
    def ever(rng, looks):
        evidence = sim.on_the_line(rng, measure, np.arange(3000), 0, 0.3)
        return sim.ever_certified(evidence, measure, sim.only(measure, looks=looks))

    assert at_most_five_percent(lambda rng: ever(rng, "any"), 150)
    assert not at_most_five_percent(lambda rng: ever(rng, 1), 150)

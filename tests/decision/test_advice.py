from dataclasses import replace

import numpy as np
import pytest
from support import simulation as sim
from support.simulation import POLICY, defects, labels, run

from axcal.core.policy import Thresholds
from axcal.decision.advice import Advisor
from axcal.decision.forecast import first_batch, pass_chance
from axcal.measuring.observations import ERROR, PASS

TUNABLE = Advisor(judge="j", tunable=True)


@pytest.mark.parametrize(
    ("counts", "advisor", "command"),
    [
        ((5, 5, 5, 5), TUNABLE, "label --pick more"),
        ((27, 30, 63, 70), TUNABLE, "label --pick more"),
        ((20, 22, 115, 128), TUNABLE, "tune --judge j --apply"),
        ((20, 22, 115, 128), Advisor(), "label --pick more"),
        ((78, 100, 100, 100), Advisor(), "report"),
        ((50, 100, 100, 100), TUNABLE, "tune --judge j --apply"),
        ((50, 100, 100, 100, ERROR), TUNABLE, "certify --judge j"),
    ],
)
def test_the_first_step_is_the_cheapest_way_on(counts, advisor, command):
    decision = run(labels(*counts), advisor=advisor)
    assert decision.command == f"axcal {command}"
    assert decision.next_steps[0].endswith(f"`axcal {command}`")
    assert decision.next_batch >= 30


def test_a_small_perfect_sample_is_not_taken_at_its_word():
    # Eighteen more would do, if the judge never erred.
    assert run(labels(5, 5, 5, 5)).next_batch >= 60


def test_grouped_labels_need_more():
    alone = labels(27, 30, 27, 30)
    assert run(replace(alone, group=np.arange(60) // 3)).next_batch > 1.5 * run(alone).next_batch


def test_the_labels_for_the_next_level_are_enough_for_a_judge_that_stays_as_it_is():
    decision = run(labels(27, 30, 63, 70))
    assert (decision.level, decision.next_level.level) == ("basic", "standard")
    assert "level: basic" in decision.next_steps[-1]
    by_hand = run(labels(27, 30, 63, 70), policy=Thresholds(min_tpr=0.8))
    assert "level: basic" not in by_hand.next_steps[-1]
    k = 1 + decision.next_level.labels // 100
    assert k <= 3
    assert run(labels(27 * k, 30 * k, 63 * k, 70 * k)).level == "standard"
    assert run(labels()).next_level is None


def test_undecided_planted_defects_ask_for_more_variants():
    def planted(caught, n):
        sources, policy = sim.scored("source", PASS, 60, 60), Thresholds(human_labels="optional")
        return run(sources, defects("moderate", caught, n), policy=policy)

    (step,) = planted(9, 10).next_steps
    variants = int(step.split("at least ")[1].split(",")[0])
    assert planted(int(0.9 * variants), variants).status == "provisional"


@pytest.mark.parametrize("looks", [1, "any"])
def test_the_chance_of_passing_matches_the_decision_given_a_large_pilot(looks):
    policy, pilot = Thresholds(looks=looks), labels(4600, 5000, 4600, 5000)
    found = sim.share(lambda rng: sim.certified(sim.balanced(rng, 150, 0.92, 0.92), policy), 100)
    assert pass_chance(pilot, labels(75, 75, 75, 75), policy) == pytest.approx(found, abs=0.1)


def test_the_chance_of_passing_allows_for_a_small_pilot_and_for_blind_spots():
    planned = sim.join(labels(), defects("moderate"))
    sure, unsure = (pass_chance(labels(n, n, n, n), planned, POLICY) for n in (100, 5))
    assert sure > 0.95 > 0.75 > unsure
    assert pass_chance(sim.join(labels(), defects("moderate", 30)), planned, POLICY) < 0.05
    assert pass_chance(labels(0, 0, 9, 9), planned, POLICY) is None


@pytest.mark.parametrize("policy", [{"level": "strict"}, {"min_tpr": 0.99}, {"looks": "any"}])
def test_any_policy_has_a_first_batch(policy):
    assert 100 < first_batch(Thresholds(**policy)) < 20_000


def test_under_any_looks_the_next_batch_at_most_doubles_the_labels():
    decision = run(labels(18, 22, 14, 18), policy=Thresholds(level="basic", looks="any"))
    assert decision.next_batch == 40
    assert decision.next_steps[0].startswith("Label 40 more and look again")

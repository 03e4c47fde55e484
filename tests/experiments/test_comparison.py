from collections import Counter

import numpy as np
import pytest
from support.comparisons import RULE, WORLDS, exactly, pairs_of, several_criteria, simulate

from axcal.core.errors import InputError
from axcal.core.results import as_data
from axcal.experiments.comparison import compare_criterion, decide, trials_for

GRID = np.linspace(0, 1, 11)


def pair(baseline, other):
    words = {"p": "pass", "f": "fail", "s": "skip", "e": "error", "c": "crashed"}
    return tuple(Counter(words[letter] for letter in runs) for runs in (baseline, other))


def described(*pairs, rule=RULE):
    scenarios = {f"s{n}": p for n, p in enumerate(pairs)}
    return as_data(compare_criterion(scenarios, ("a", "b"), rule))


@pytest.mark.parametrize("trials", [(5, 5), (10, 10), (2, 12)])
def test_one_scenario_raises_few_false_alarms_and_its_intervals_cover(trials):
    assert max(exactly((p, p), trials)["alarm"] for p in GRID) <= 0.05
    assert min(exactly((p, q), trials)["covered"] for p in GRID for q in GRID) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("name", ["no difference, 50 easy or hard x 5", "varied effects, 50 x 5"])
def test_intervals_cover_on_many_unlike_scenarios(name):
    found = simulate(WORLDS[name], 200)
    assert min(found["covered"], found["beyond"]) >= 0.93
    assert found["alarm"] <= 0.05 if name.startswith("no") else found["alarm"] > 0.9


@pytest.mark.slow
def test_several_criteria_share_the_risk_of_a_false_alarm():
    assert several_criteria(5, 400) <= 0.05


@pytest.mark.slow
def test_ninety_against_fifty_is_resolved_at_the_planned_budget():
    trials = trials_for([0.5, 0.9], 0.9, confidence=0.95, criteria=1)
    assert trials <= 35
    assert exactly((0.5, 0.9), (trials, trials))["helps"] >= 0.9
    assert trials_for([0.5, 0.9], 0.9, confidence=0.95, criteria=4) > trials


@pytest.mark.parametrize("rates", [(0.5, 0.5), (50, 90), (0.5,), (float("nan"), 0.5)])
def test_pass_rates_that_cannot_be_planned_for_are_refused(rates):
    with pytest.raises(InputError, match="pass rates"):
        trials_for(list(rates), 0.9, confidence=0.95, criteria=1)


def test_seventy_against_sixty_five_on_five_runs_cannot_be_told():
    assert exactly((0.65, 0.7), (5, 5))["cannot_tell"] >= 0.95


def test_the_trials_that_it_asks_for_settle_the_question():
    needed = described(pair("ppfff", "ppppf"))["trials_needed"]
    real, none = needed["if_real"], needed["if_none"]
    assert decide(pairs_of([(0.4 * real, 0.8 * real)], (real, real)), RULE)[1] == "helps"
    assert decide(pairs_of([(0.6 * none, 0.6 * none)], (none, none)), RULE)[1] == "no_difference"


def test_five_passes_on_each_side_do_not_show_that_there_is_no_difference():
    assert described(pair("ppppp", "ppppp"))["decision"] == "cannot_tell"
    assert described(*[pair("ppppp", "ppppp")] * 20)["decision"] == "no_difference"


def test_one_broken_scenario_among_many_hurts_even_within_the_margin():
    found = described(pair("ppppp", "fffff"), *[pair("ppppp", "ppppp")] * 29)
    assert (found["decision"], found["difference"]["low"] > -0.1) == ("hurts", True)


def test_skips_leave_the_denominator_and_crashes_stay_in_it():
    found = described(pair("ppsss", "ppccf"), pair("sssss", "ppppp"))
    assert [found["conditions"][name]["pass_rate"] for name in "ab"] == [1, 0.4]
    assert found["conditions"]["a"]["counts"]["skip"] == 8
    assert found["scenarios"]["s1"]["difference"]["value"] is None
    assert "only skips there: s1" in found["notes"][0]
    assert "skipped more often" in found["notes"][1]


def test_nothing_but_skips_is_undefined():
    found = described(pair("sss", "sss"))
    assert (found["decision"], found["difference"]["value"]) == ("cannot_tell", None)


@pytest.mark.parametrize(
    ("baseline", "other", "decision"),
    [
        ("e", "p", "cannot_tell"),
        ("e", "e", "cannot_tell"),
        ("p", "e", "hurts"),
        ("c", "p", "helps"),
    ],
)
def test_a_judges_errors_never_make_good_news(baseline, other, decision):
    assert described(pair(baseline * 100, other * 100))["decision"] == decision

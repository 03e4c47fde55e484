import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import binom
from statsmodels.stats.contingency_tables import StratifiedTable

from axcal.stats.difference import (
    _fitted,
    beyond_the_scenarios,
    mean_difference,
    pass_k,
    scenario_icc,
    variance_parts,
)

cells = st.integers(1, 12).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
tables = st.lists(st.tuples(cells, cells), min_size=1, max_size=6).map(np.array)


@given(tables)
def test_the_interval_holds_its_value_and_mirrors_when_conditions_swap(table):
    passes, runs = table[..., 0], table[..., 1]
    found = mean_difference(passes, runs, 0.95)
    swapped = mean_difference(passes[::-1, ::-1], runs[::-1, ::-1], 0.95)
    surer = mean_difference(passes, runs, 0.99)
    assert -1 <= surer.low <= found.low <= found.value <= found.high <= surer.high <= 1
    assert (swapped.low, swapped.high) == pytest.approx((-found.high, -found.low), abs=1e-5)


@given(cells, cells, st.floats(-0.95, 0.95))
def test_the_fitted_rates_are_the_likeliest_with_that_gap(base, other, gap):
    passes, runs = np.array([base, other], float).T

    def cost(rate):
        return -binom.logpmf(passes, runs, np.clip([rate, rate + gap], 1e-12, 1 - 1e-12)).sum()

    best = minimize_scalar(cost, bounds=(max(0, -gap), min(1, 1 - gap)), method="bounded").x
    assert _fitted((passes / runs)[None], runs[None], gap)[0, 0] == pytest.approx(best, abs=1e-3)


def test_with_many_runs_it_agrees_with_mantel_and_haenszel():
    passes, runs = np.array([[100, 125], [800, 815], [400, 430]]), np.full((3, 2), 1000)
    oracle = StratifiedTable([np.column_stack([x, 1000 - x]) for x in passes])
    p_value = oracle.test_null_odds().pvalue
    assert mean_difference(passes, runs, 1 - p_value).low == pytest.approx(0, abs=5e-4)


def test_a_scenario_weighs_the_same_however_often_it_ran():
    # Pooling these would give 91 of 110 against 29 of 110.
    assert mean_difference([[90, 9], [1, 10]], [[100, 10], [10, 100]], 0.95).value == 0


def test_one_scenario_says_nothing_of_others():
    assert "two scenarios" in beyond_the_scenarios([[0, 50]], [[50, 50]], 0.95).reason
    assert beyond_the_scenarios([[0, 50]] * 2, [[50, 50]] * 2, 0.95).low < 0
    assert beyond_the_scenarios([[1, 4]] * 30, [[5, 5]] * 30, 0.95).low > 0.4


def test_pass_k_averages_over_every_choice_of_runs():
    assert [pass_k([2, 4], [4, 4], k) for k in (1, 2, 3)] == pytest.approx([0.75, 7 / 12, 0.5])


def test_the_icc_is_one_when_only_the_scenario_matters():
    assert scenario_icc([5, 0, 3], [5, 5, 3]) == 1
    assert scenario_icc([5, 5], [5, 5]) is None
    assert scenario_icc([], []) is None


def test_the_parts_of_the_variance_are_recovered():
    rng = np.random.default_rng(0)
    rates = rng.choice([0.2, 0.6], (4000, 1)) + np.array([0, 0.3])
    parts = variance_parts(rng.binomial(5, rates), np.full(rates.shape, 5))
    expected = {
        "run_to_run": 0.185,
        "between_conditions": 0.045,
        "between_scenarios": 0.04,
        "reason": None,
    }
    assert vars(parts) == pytest.approx(expected, abs=0.005)
    assert variance_parts([[0, 1]], [[1, 1]]).run_to_run is None

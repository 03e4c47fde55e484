from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal.decision.plan import Expected
from axcal.stats.anytime import kappa_range, kappa_wealth, rate_wealth
from axcal.stats.bounds import binary_kappa, kappa_bounds, rate_bounds
from axcal.stats.paired import weighted_difference

grouped_pairs = st.lists(
    st.tuples(st.booleans(), st.booleans(), st.integers(0, 20)), min_size=2, max_size=60
)


@given(st.floats(0.01, 0.99), st.integers(0, 30), st.integers(0, 10))
def test_the_bet_on_a_rate_is_fair_at_the_threshold(threshold, hits, misses):
    now, won, lost = np.exp(
        rate_wealth(hits + np.array([0, 1, 0]), hits + misses + np.array([0, 1, 1]), threshold)
    )
    assert threshold * won + (1 - threshold) * lost == pytest.approx(now)
    assert rate_wealth(0, 0, threshold) == pytest.approx(0)


@pytest.mark.parametrize(
    ("tpr", "tnr", "defects"), [*product([0.7, 0.95], [0.8, 0.99], [0.05, 0.5])]
)
def test_the_bet_on_kappa_cannot_gain_at_the_threshold(tpr, tnr, defects):
    tp, fn, fp, tn = Expected(tpr=tpr, tnr=tnr, defects=defects).cells
    chances = np.array([tp, fn + fp, tn])
    after = kappa_wealth(*np.eye(3), binary_kappa(tp, fn, fp, tn), chances[0] + chances[1] / 2)
    assert 0.97 < chances @ np.exp(after) <= 1 + 1e-9


@pytest.mark.parametrize("tail", [0.05, 0.01])
def test_a_bound_is_where_the_wealth_reaches_one_over_the_risk(tail):
    low = rate_bounds(np.arange(100) < 90, range(100), 1 - tail, anytime=True).low
    assert np.exp(rate_wealth(90, 100, low)) == pytest.approx(1 / tail, rel=1e-3)
    low = kappa_range(15, 10, 175, tail)[0]
    assert np.exp(kappa_wealth(15, 10, 175, low, np.arange(1, 1000) / 1000).min()) == pytest.approx(
        1 / tail, rel=0.02
    )


def test_the_upper_bound_of_kappa_holds_for_a_judge_that_errs_one_way():
    # Kappa is 0.4 here, and Scott's pi, which the bets are on, only 0.34.
    assert 0.4 < kappa_range(20_000, 30_000, 50_000, 0.05)[1] < 0.43


@given(grouped_pairs)
def test_anytime_bounds_are_wider_than_fixed_ones_and_ignore_the_order(items):
    items = [(False, True, 0), (True, True, 1), *items]

    def bounds(rows, anytime):
        truth, verdict, group = np.array(rows, int).T
        rates = (
            rate_bounds(truth == verdict, group, 0.95, anytime=anytime),
            kappa_bounds(truth, verdict, group, 0.95, anytime=anytime),
        )
        return np.array([[rate.low, -rate.high] for rate in rates])

    assert bounds(items[::-1], True) == pytest.approx(bounds(items, True), abs=1e-5)
    assert (bounds(items, True)[0] <= bounds(items, False)[0] + 1e-9).all()


def test_copies_add_nothing_and_one_large_group_is_set_against_the_judge():
    def lows(group):
        n = len(group)
        truth = np.arange(n) * 2 // n
        return np.array(
            [
                rate_bounds(np.ones(n), group, 0.95, anytime=True).low,
                kappa_bounds(truth, truth, group, 0.95, anytime=True).low,
                weighted_difference(np.zeros(n), np.ones(n), group, 0.95, anytime=True).low,
            ]
        )

    assert lows(np.arange(200) // 5) == pytest.approx(lows(np.arange(40)), abs=1e-5)
    # Had the group of 10 been all wrong, the rate would be 0.99.
    lopsided = lows(np.maximum(np.arange(1000), 9))
    assert (lopsided < [0.983, 0.965, -0.017]).all()


def test_a_few_misses_do_not_refute_a_high_kappa():
    # At kappa 0.8 and equal classes, one item is missed one time in ten.
    assert kappa_range(0, 1, 0, 0.05)[1] > 0.8
    assert kappa_range(2, 2, 2, 0.05)[1] > 0.8

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest
from sklearn.metrics import cohen_kappa_score

from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.power import rate_chance, size_to_show

grouped_hits = st.lists(st.tuples(st.booleans(), st.integers(0, 8)), min_size=1, max_size=60)
grouped_pairs = st.lists(
    st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 20)), min_size=1, max_size=60
)


def alone(hits, n, **options):
    return rate_bounds(np.arange(n) < hits, np.arange(n), 0.95, **options)


def test_ten_of_ten_shows_only_074():
    rate = alone(10, 10)
    assert (rate.value, rate.low, rate.high) == (1, pytest.approx(0.05**0.1), 1)


@given(st.integers(0, 80), st.integers(1, 80), st.sampled_from([1, 2]))
def test_independent_items_get_clopper_pearson(hits, misses, sides):
    exact = binomtest(hits, hits + misses).proportion_ci(0.9 if sides == 1 else 0.95)
    rate = alone(hits, hits + misses, sides=sides)
    assert (rate.low, rate.high) == pytest.approx(tuple(exact), abs=1e-9)


@given(grouped_hits)
def test_grouping_never_narrows_the_bounds(items):
    hit, group = zip(*items, strict=True)
    rate, ungrouped = rate_bounds(hit, group, 0.95), alone(sum(hit), len(hit))
    assert 0 <= rate.low <= ungrouped.low + 1e-9 <= rate.value + 1e-9
    assert 1 >= rate.high >= ungrouped.high - 1e-9 >= rate.value - 1e-9


@given(grouped_hits)
def test_order_and_group_names_do_not_matter(items):
    hit, group = zip(*items, strict=True)
    rate = rate_bounds(hit, group, 0.95)
    renamed = rate_bounds(hit[::-1], [-(10**12) * g for g in group[::-1]], 0.95)
    assert (renamed.low, renamed.high) == pytest.approx((rate.low, rate.high))


def test_copies_of_a_perfect_score_add_nothing():
    copies = rate_bounds(np.ones(500), np.arange(500) % 10, 0.95)
    assert copies.low == pytest.approx(alone(10, 10).low)


def test_one_huge_group_cannot_carry_a_sample():
    group = np.concatenate([np.zeros(1000, int), np.arange(1, 21)])
    assert rate_bounds(np.ones(1020), group, 0.95).low < 0.1


def test_misses_that_bunch_cost_more_than_scattered_ones():
    hit = np.arange(300) >= 30
    bunched, scattered = np.arange(300) // 6, np.arange(300) % 50
    assert rate_bounds(hit, bunched, 0.95).low < 0.81 < rate_bounds(hit, scattered, 0.95).low


def test_a_lucky_run_of_large_groups_does_not_prove_the_rate():
    # At a true rate of 0.9, all 20 large groups are right one time in eight.
    group = np.repeat(np.arange(200), np.repeat([1, 20], [180, 20]))
    assert rate_bounds(group >= 18, group, 0.95).low < 0.9


def test_no_items_is_undefined():
    for rate in (rate_bounds([], [], 0.95), kappa_bounds([], [], [], 0.95)):
        assert (rate.value, rate.low, rate.high, rate.n) == (None, None, None, 0)
        assert rate.reason == "there are no items"


@pytest.mark.parametrize("confidence", [0, 1, 95, float("nan")])
def test_confidence_must_be_a_share(confidence):
    with pytest.raises(ValueError, match="confidence"):
        rate_bounds([True], [0], confidence)


@given(grouped_pairs)
def test_kappa_is_scikit_learns_and_lies_within_its_bounds(items):
    truth, verdict, group = zip(*items, strict=True)
    rate = kappa_bounds(truth, verdict, group, 0.95)
    if len({*truth, *verdict}) == 1:
        assert rate.value is None
        assert "the same" in rate.reason
    else:
        assert rate.value == pytest.approx(cohen_kappa_score(truth, verdict), abs=1e-9)
        assert -1 <= rate.low <= rate.value <= rate.high <= 1 + 1e-9
        assert rate == kappa_bounds(truth, verdict, group, 0.95)


def test_kappa_of_a_perfect_score_rests_on_the_rare_class_and_the_groups():
    def low(defects, group):
        truth = (np.arange(200) < defects).astype(int)
        return kappa_bounds(truth, truth, group, 0.95).low

    assert low(100, np.arange(200)) > 0.95
    assert low(2, np.arange(200)) < 0.6
    assert low(100, np.arange(200) // 25) < 0.6


def test_kappa_past_the_reach_of_the_draws_claims_nothing():
    truth = np.arange(200) % 2
    assert kappa_bounds(truth, truth, np.arange(200), 1 - 1e-9).low == -1


def test_a_perfect_score_needs_fourteen_items_to_show_08():
    assert size_to_show(1, 0.8, 0.05) == pytest.approx(np.log(0.05) / np.log(0.8), rel=1e-5)
    assert size_to_show(0.8, 0.8, 0.05) is None


@pytest.mark.parametrize("n", [10, 14, 30, 61, 100, 250])
def test_the_chance_of_clearing_a_threshold_is_the_binomial_one(n):
    exact = sum(binom.pmf(hits, n, 0.9) for hits in range(n + 1) if alone(hits, n).low < 0.8)
    assert 1 - rate_chance(n, 0.9, 0.8, 0.05, False) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("groups", "spread"), [(200, 1.0), (1000, 1.3)])
def test_the_bound_holds_where_a_few_large_groups_fail_most(groups, spread):
    rng, misses = np.random.default_rng(0), 0
    for _ in range(1500):
        sizes = np.ceil(rng.lognormal(0.5, spread, groups)).astype(int)
        chance = np.minimum(0.1 * sizes * sizes.sum() / (sizes @ sizes), 1)
        group = np.repeat(np.arange(groups), sizes)
        low = rate_bounds((rng.random(groups) >= chance)[group], group, 0.95).low
        misses += low >= 1 - chance @ sizes / sizes.sum()
    assert misses / 1500 <= 0.055


def test_a_few_large_groups_among_single_items_cost_most_of_a_large_one():
    # Worth 14.1 items each by Kish, but any of the 20 large groups could have been wrong.
    group = np.repeat(np.arange(200), np.repeat([1, 20], [180, 20]))
    truth = np.arange(580) % 2
    assert rate_bounds(np.ones(580), group, 0.95).low == pytest.approx(0.912, abs=0.002)
    assert kappa_bounds(truth, truth, group, 0.95).low == pytest.approx(2 * 0.912 - 1, abs=0.006)


def test_kappa_bounds_on_a_balanced_table_are_clopper_pearsons_rescaled():
    # With equal classes, kappa is twice the accuracy less one.
    truth = np.arange(100) % 2
    kappa, accuracy = (
        kappa_bounds(truth, truth ^ (np.arange(100) < 10), range(100), 0.95),
        alone(90, 100),
    )
    assert kappa.low == pytest.approx(2 * accuracy.low - 1, abs=0.008)
    assert kappa.high == pytest.approx(2 * accuracy.high - 1, abs=0.006)


def test_rare_defects_that_share_a_group_tell_less_about_kappa():
    truth, verdict = np.arange(400) < 20, (np.arange(400) < 20) | (np.arange(400) % 21 == 0)
    bunched, scattered = np.arange(400) // 10, np.arange(400) % 40
    lows = [kappa_bounds(truth, verdict, group, 0.95).low for group in (bunched, scattered)]
    assert lows[0] < lows[1] - 0.1

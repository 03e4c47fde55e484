from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from axcal.stats.corrected import LabelledSample, gate_bounds, gate_low, grouped_share, interval


def sample(labels, judged=None, count=10_000, group=None):
    """The first items are the drawn ones."""
    labels, judged = np.array(labels, float), np.ones(count) if judged is None else judged
    return LabelledSample(
        judged=np.array(judged, float),
        group=np.arange(len(judged)) if group is None else np.array(group),
        weight=np.ones(len(judged)),
        settled=np.full(len(judged), np.nan),
        drawn=np.arange(len(labels)),
        worst=labels,
        best=labels,
    )


@pytest.mark.parametrize("count", [60, 10_000])
@pytest.mark.parametrize("good", [0, 12, 30, 57, 60])
def test_with_a_useless_judge_the_interval_is_about_clopper_and_pearsons(good, count):
    found = interval(sample([1] * good + [0] * (60 - good), count=count), 0.95)
    assert found.value == pytest.approx(good / 60)
    assert (found.low, found.high) == pytest.approx(
        binomtest(good, 60).proportion_ci(0.95), abs=0.005
    )


def test_a_good_judge_narrows_the_interval_and_moves_it_to_the_whole_release():
    labels = [1] * 40 + [0] * 20
    found = interval(sample(labels, labels + [1, 0] * 5000), 0.95)
    assert (found.value, found.high - found.low) == pytest.approx((0.5, 0.12), abs=0.01)


def test_labels_on_few_groups_count_as_few():
    few = sample([1] * 60, count=200, group=np.arange(200) % 5)
    assert gate_bounds(few, 0.95)[0] <= interval(few, 0.95).low < 0.55


@pytest.mark.slow
@pytest.mark.parametrize("mark", [0.5, 0.8])
def test_a_release_at_the_mark_passes_under_5_percent_with_a_look_at_every_label(mark):
    """Exactly, for a judge that passes everything, up to the last of 300 items."""
    going, passed, least = np.array([1.0]), 0, 0
    for size in range(1, 301):
        going = np.convolve(going, binom.pmf([0, 1], 1, mark))
        while least <= size and gate_low(sample(np.arange(size) < least, count=300), 0.95) < mark:
            least += 1
        passed += going[least:].sum()
        going[least:] = 0
    assert 0.02 < passed < 0.05


def test_skips_are_left_out_and_alone_give_no_rate():
    assert interval(sample([1, 0, np.nan, np.nan]), 0.95).value == 0.5
    assert "skipped" in interval(sample([np.nan]), 0.95).reason
    assert gate_bounds(sample([np.nan]), 0.95) == (0, 1)


scores = st.sampled_from([0, 0.25, 1, np.nan])


@given(st.lists(st.tuples(scores, scores, st.integers(0, 9)), min_size=1), st.integers(1, 50))
def test_any_sample_gives_ordered_bounds_that_a_missing_label_widens(items, size):
    labels, judged, group = zip(*items, strict=True)
    found = sample(labels[:size], judged, group=group)
    rate, (low, high) = interval(found, 0.95), gate_bounds(found, 0.95)
    if rate.value is not None:
        assert 0 <= low <= rate.low + 1e-9 <= rate.value + 2e-9 <= rate.high + 3e-9 <= high + 4e-9
    missing = replace(found, worst=0 * found.worst, best=0 * found.best + 1)
    if not np.isnan(found.worst).all() and not found.control.any():
        assert gate_bounds(missing, 0.95) == pytest.approx((0, 1))


def test_copies_are_worth_one_item():
    passes = np.arange(50) < 40
    assert grouped_share(passes, np.ones(50)) == (0.8, 50)
    assert grouped_share(passes * 10, np.full(50, 10)) == pytest.approx((0.8, 50))

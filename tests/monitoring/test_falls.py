import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from axcal.monitoring.falls import FallTest


def days_to_alarm(rng, rates, size):
    test = FallTest(floor=0.8, risk=0.05)
    alarms = (test.add(rng.random(size) < rate) for rate in rates)
    return next((day for day, alarm in enumerate(alarms, 1) if alarm), np.inf)


def test_a_rate_at_the_floor_seldom_raises_an_alarm():
    rng = np.random.default_rng(0)
    assert sum(days_to_alarm(rng, [0.8] * 90, 20) <= 90 for _ in range(100)) <= 6


def test_good_months_do_not_slow_it_down():
    rng = np.random.default_rng(0)
    delays = [days_to_alarm(rng, [0.95] * 60 + [0.5] * 40, 3) - 60 for _ in range(30)]
    assert 0 < min(delays) < np.median(delays) <= 14


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.booleans(), max_size=40))
def test_more_labels_in_a_batch_never_take_an_alarm_back(more):
    assert FallTest(floor=0.8, risk=0.05).add(np.array([False] * 8 + more))


def test_copies_count_as_one():
    assert not FallTest(floor=0.8, risk=0.05).add(np.zeros(20, bool), np.arange(20) % 2)


def test_groups_that_are_wholly_right_or_wrong_seldom_raise_an_alarm():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(100):
        test, days = FallTest(floor=0.8, risk=0.05), rng.geometric(0.3, (90, 20)) - 1
        alarms += any(test.add((rng.random(day.max() + 1) < 0.8)[day], day) for day in days)
    assert alarms <= 6


def test_groups_whose_misses_fall_at_random_cost_little_time():
    rng = np.random.default_rng(0)

    def days(groups):
        test = FallTest(floor=0.7, risk=0.025)
        return next(day for day in range(1, 200) if test.add(rng.random(14) < 0.55, groups))

    alone, in_pairs = ([days(np.arange(14) // size) for _ in range(60)] for size in (1, 2))
    assert np.median(in_pairs) < 1.3 * np.median(alone)

import numpy as np
import pytest
from scipy.stats import fisher_exact

from axcal.stats.subsets import worse_subsets


def search(subsets, wrong, group=None, **options):
    wrong = np.asarray(wrong, bool)
    group = np.arange(len(wrong)) if group is None else np.asarray(group)
    return worse_subsets(subsets, wrong, group, np.ones(len(wrong), bool), 0.05, **options)


def test_one_subset_of_independent_items_gets_fishers_test():
    [found] = search({"a": range(10)}, [1] * 7 + [0] * 3 + [1] * 5 + [0] * 45)
    assert found.p_value == pytest.approx(fisher_exact([[7, 3], [5, 45]], "greater").pvalue)


def test_copies_are_no_further_evidence():
    wrong = np.repeat([1, 1, 1, 0] + [1, 0, 0, 0] * 3, 20)
    assert search({"a": range(80)}, wrong)
    assert not search({"a": range(80)}, wrong, np.repeat(range(16), 20))


def test_a_subset_that_only_overlaps_the_real_one_is_not_named():
    subsets = {"echo": range(5, 30), "real": range(20), "other": range(100, 115)}
    wrong = np.isin(range(300), [*range(20), *range(100, 112)])
    assert [found.key for found in search(subsets, wrong, most=3)] == ["real", "other"]


def test_a_few_huge_groups_count_as_few():
    wrong, group = np.repeat([1, 1, 1, 0, 0, 0], 2000), np.repeat(range(6), 2000)
    assert not search({"a": range(6000), "b": range(6000, 12000)}, wrong, group)


@pytest.mark.parametrize("size", [1, 4])
def test_mistakes_at_random_seldom_give_a_finding(size):
    rng, group = np.random.default_rng(0), np.repeat(range(160 // size), size)
    having = rng.random((100, 160 // size)) < rng.uniform(0.05, 0.5, (100, 1))
    subsets = {n: np.flatnonzero(own[group]) for n, own in enumerate(having)}
    found = sum(bool(search(subsets, (rng.random(160) < 0.25)[group], group)) for _ in range(100))
    assert found <= 5

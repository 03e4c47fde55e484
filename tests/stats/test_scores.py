import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, roc_auc_score, roc_curve

from axcal.stats.scores import best_threshold, beyond_pass_fail, correlations, roc, weighted_kappa

LEVEL = st.integers(1, 5)
SCORED = st.lists(st.tuples(LEVEL, st.booleans()), min_size=2, max_size=30)


@given(SCORED)
def test_roc_and_best_threshold_match_scikit_learn(items):
    scores, bad = np.array(items).T
    assume(0 < bad.sum() < len(bad) and np.ptp(scores))
    assert roc(scores, bad).auc == pytest.approx(roc_auc_score(bad, -scores))
    fpr, tpr, _ = roc_curve(bad, -scores, drop_intermediate=False)
    failed = scores < best_threshold(scores, 1 - bad, 0.1, 0.4)
    loss = ((1 - failed[bad == 1].mean()) / 0.1) ** 2 + (failed[bad == 0].mean() / 0.4) ** 2
    assert loss == pytest.approx((((1 - tpr) / 0.1) ** 2 + (fpr / 0.4) ** 2)[1:-1].min())


def test_the_threshold_lies_midway_between_the_two_kinds():
    assert best_threshold([0.1, 0.2, 0.8, 0.9], [False, False, True, True]) == 0.5


def test_neighbouring_floats_are_still_separated():
    assert best_threshold([1.0, np.nextafter(1, 2)], [False, True]) > 1


@pytest.mark.parametrize(("scores", "good"), [([1, 2], [1, 1]), ([1, 1], [0, 1]), ([], [])])
def test_some_scores_allow_no_threshold(scores, good):
    assert best_threshold(scores, good) is None


@given(st.lists(st.tuples(LEVEL, LEVEL), min_size=2, max_size=30))
def test_weighted_kappa_matches_scikit_learn(items):
    truth, scores = np.array(items).T
    assume(np.ptp(items))
    kappa = weighted_kappa(truth, scores, range(len(items)), 0.95)
    expected = cohen_kappa_score(truth, scores, labels=range(1, 6), weights="quadratic")
    assert kappa.value == pytest.approx(expected, abs=1e-9)
    assert kappa.low <= kappa.value <= kappa.high


def test_constant_scores_have_no_kappa_and_no_correlation():
    assert weighted_kappa([0.1] * 3, [0.1] * 3, range(3), 0.95).value is None
    assert set(correlations([1, 2, 3], [2, 2, 2])) == {None}


def test_a_scale_adds_to_pass_fail_only_if_its_steps_follow_the_people():
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 5, 400)
    sided = np.where(truth > 2, 3, 1) + rng.integers(0, 2, 400)
    fine = np.where(rng.random(400) < 0.6, truth, sided)
    assert beyond_pass_fail(truth, fine, range(400), 0.95).low > 0.4
    coarse = beyond_pass_fail(truth, sided, range(400), 0.95)
    assert coarse.low < 0 < coarse.high

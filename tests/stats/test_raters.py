from itertools import combinations, product

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import multinomial, ttest_1samp
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from axcal.core.scales import PASS_FAIL
from axcal.measuring.raters import low_agreement
from axcal.stats.alt_test import alt_test
from axcal.stats.raters import (
    Ratings,
    best_possible,
    fleiss_kappa,
    krippendorff_alpha,
    pairwise_kappas,
)


def tables(lowest):
    row = st.lists(st.integers(lowest, 3), min_size=3, max_size=3)
    return st.lists(row, min_size=1, max_size=15).map(np.array)


def noisy(rng, items, raters, error):
    truth = rng.random((items, 1)) < 0.5
    return truth[:, 0], (truth ^ (rng.random((items, raters)) < error)).astype(int)


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
@given(table=tables(-1))
def test_alpha_with_gaps_matches_the_krippendorff_package(level, table):
    alpha = krippendorff_alpha(Ratings.from_table(table), 0.95, ordinal=level == "ordinal")
    shared = table[(table >= 0).sum(axis=1) > 1]
    if len(set(shared[shared >= 0])) < 2:
        assert alpha.value is None and alpha.reason
        return
    expected = krippendorff.alpha(np.where(table < 0, np.nan, table).T, level_of_measurement=level)
    assert alpha.value == pytest.approx(expected, abs=1e-9)
    assert alpha.low <= alpha.value <= alpha.high <= 1


@given(tables(0))
def test_fleiss_kappa_matches_statsmodels(table):
    assume(np.ptp(table))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(table)[0])
    assert fleiss_kappa(Ratings.from_table(table)) == pytest.approx(expected, abs=1e-9)


@given(tables(-1))
def test_pairwise_kappas_match_scikit_learn_on_the_items_each_pair_shares(table):
    expected = []
    for pair in combinations(range(3), 2):
        both = table[:, pair][(table[:, pair] >= 0).all(axis=1)]
        if len(both):
            kappa = pytest.approx(cohen_kappa_score(*both.T)) if np.ptp(both) else None
            expected.append((*pair, len(both), kappa))
    assert pairwise_kappas(Ratings.from_table(table)) == expected


@pytest.mark.slow
def test_the_bounds_of_alpha_hold_on_grouped_items():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(20), rng.geometric(0.3, 20))
    samples = (Ratings.from_table(noisy(rng, 20, 3, 0.1)[1][group], group) for _ in range(150))
    alphas = [krippendorff_alpha(ratings, 0.95) for ratings in samples]
    lows, highs = np.array([(alpha.low, alpha.high) for alpha in alphas]).T
    allowed = 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(alphas))
    assert (lows > 0.8**2).mean() <= allowed and (highs < 0.8**2).mean() <= allowed
    assert np.median(lows) > 0  # Wide on 20 groups, yet they usually rule out chance.


@pytest.mark.slow
def test_the_upper_bound_of_alpha_holds_on_few_items_with_three_raters():
    """Every sample of 15 items, by its chance, from raters who each err 20% of the time."""
    kinds, chances = [[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]], [0.26, 0.24, 0.24, 0.26]
    missed = 0
    for counts in (c for c in product(range(16), repeat=4) if sum(c) == 15):
        alpha = krippendorff_alpha(Ratings.from_table(np.repeat(kinds, counts, axis=0)), 0.95)
        if alpha.value is not None and alpha.high < 0.6**2:
            missed += multinomial.pmf(counts, 15, chances)
    assert 0 < missed <= 0.05


def test_perfect_agreement_on_ten_items_is_not_certain():
    alpha = krippendorff_alpha(Ratings.from_table([[0, 0], [1, 1]] * 5), 0.95)
    assert alpha.value == 1 and alpha.low < 0.6


@pytest.mark.parametrize("raters", [2, 3, 4])
def test_the_ceiling_is_what_a_flawless_judge_scores_against_the_majority(raters):
    truth, table = noisy(np.random.default_rng(0), 20_000, raters, 0.25)
    decided = table.mean(axis=1) != 0.5
    reached = cohen_kappa_score(truth[decided], table[decided].mean(axis=1) > 0.5)
    assert best_possible([raters], 2 * 0.25 * 0.75).kappa == pytest.approx(reached, abs=0.02)


@pytest.mark.parametrize(
    ("error", "words"), [(0.05, None), (0.2, "among themselves"), (0.35, "for any judge")]
)
def test_people_who_agree_too_little_are_reported(error, words):
    ratings = Ratings.from_table(noisy(np.random.default_rng(0), 1000, 3, error)[1])
    warning = low_agreement(ratings, krippendorff_alpha(ratings, 0.95), PASS_FAIL, 0.6)
    assert words in warning if words else warning is None


@pytest.mark.parametrize("ordinal", [False, True])
@given(seed=st.integers(0, 1000))
def test_the_alt_test_matches_its_definition_item_by_item(ordinal, seed):
    rng = np.random.default_rng(seed)
    table, judge = rng.integers(-1, 4, (70, 4)), rng.integers(0, 5, 70)
    table[25:, 3] = -1

    def score(label, others):
        return -np.sqrt(np.mean((others - label) ** 2)) if ordinal else np.mean(others == label)

    values = range(4) if ordinal else None
    contests = alt_test(
        Ratings.from_table(table), range(4), judge, epsilon=0.15, values=values
    ).raters
    assert [contest.rater for contest in contests] == [0, 1, 2]
    for contest in contests:
        scores = []
        for row, verdict in zip(table, judge, strict=True):
            own, others = row[contest.rater], np.delete(row, contest.rater)
            if own >= 0 and len(others := others[others >= 0]):
                scores.append((score(own, others), score(verdict, others)))
        human, model = np.array(scores).T
        lead = (human >= model).astype(int) - (model >= human)
        assert contest.advantage == pytest.approx((model >= human).mean())
        assert contest.p_value == pytest.approx(ttest_1samp(lead, 0.15, alternative="less").pvalue)


def test_copies_in_one_group_do_not_help_the_judge_beat_a_rater():
    _, table = noisy(np.random.default_rng(0), 40, 4, 0.2)
    group = np.repeat(np.arange(40), 10)
    once = alt_test(Ratings.from_table(table[:, :3]), "abc", table[:, 3], epsilon=0.1)
    copied = alt_test(
        Ratings.from_table(table[group, :3], group), "abc", table[group, 3], epsilon=0.1
    )
    assert [c.p_value for c in copied.raters] == pytest.approx([c.p_value for c in once.raters])

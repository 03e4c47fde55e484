"""Several judges in one table, and judges that score on a scale of their own."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import axcal


def verdicts(seed, classes=2, n=300, **noise):
    rng = np.random.default_rng(seed)
    human = rng.integers(classes, size=n)
    judges = {
        name: np.where(rng.random(n) < share, rng.integers(classes, size=n), human)
        for name, share in noise.items()
    }
    return pd.DataFrame({"human": human, **judges})


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    human = rng.integers(1, 6, 200)
    near, far = (np.clip(human + rng.normal(0, spread, 200), 1, 5) for spread in (0.4, 2))
    columns = {"near": near, "far": far, "share": (near - 1) / 4, "percent": 25 * (far - 1)}
    return pd.DataFrame({"human": human, "tenths": np.round(2 * near), **columns})


@pytest.mark.parametrize(("classes", "fail"), [(2, 0), (4, None)])
def test_judges_are_ranked_and_only_a_clear_gap_is_called_one(classes, fail):
    table = verdicts(0, classes, poor=0.6, good=0.1).assign(twin=lambda t: t.good)
    table.loc[:1, "twin"] = None
    found = axcal.agree(table, judge=["poor", "twin", "good"], human="human", fail=fail)
    assert [(j.judge, j.rank, j.worse) for j in found.ranking] == [
        ("good", 1, False),
        ("twin", 2, False),
        ("poor", 3, True),
    ]
    assert found.ranking[2].score.value == pytest.approx(cohen_kappa_score(table.human, table.poor))
    for judge in found.ranking[1:]:
        assert judge.behind.value == pytest.approx(found.kappa.value - judge.kappa.value)
    alone = axcal.agree(table, judge="good", human="human", fail=fail).to_dict()
    assert alone.items() < found.to_dict().items()


@pytest.mark.slow
def test_equal_judges_are_seldom_told_apart():
    def told_apart(seed):
        table = verdicts(seed, n=100, a=0.3, b=0.3, c=0.3)
        return any(
            j.worse for j in axcal.agree(table, judge=[*"abc"], human="human", fail=0).ranking
        )

    assert sum(map(told_apart, range(40))) <= 2


def test_each_judge_has_its_own_swapped_column():
    rows = [{"human": w, "x": "a", "y": w, "x2": "b", "y2": w} for w in "ab" * 5]
    found = axcal.agree(rows, judge=["x", "y"], swapped=["x2", "y2"], human="human")
    assert (found.judge, found.pairwise.order_consistency.value) == ("y", 1)


def test_a_fractional_score_is_right_at_the_nearest_point(scores):
    found = axcal.agree(scores, judge="near", human="human", scale="ordinal")
    right = scores.near.round() == scores.human
    assert (found.accuracy.value, found.disagreeing) == (pytest.approx(right.mean()), sum(~right))
    assert not found.ordinal.own_scale


@pytest.mark.parametrize("judge", ["share", "percent", "tenths"])
def test_on_another_scale_only_the_order_is_compared(scores, judge):
    found = axcal.agree(scores, judge=judge, human="human", scale="ordinal", fail=[1, 2])
    rho = found.ordinal.rank_correlation
    assert rho.low < rho.value == pytest.approx(spearmanr(scores.human, scores[judge]).statistic)
    assert found.roc.auc == pytest.approx(roc_auc_score(scores.human <= 2, -scores[judge]))
    assert {found.accuracy.value, found.ordinal.weighted_kappa.value, found.ordinal.rmse} == {None}
    assert (found.strays, found.warnings, "Accuracy" in repr(found)) == (0, [], False)


def test_a_judge_that_is_only_lenient_is_on_the_same_scale():
    rows = [{"human": human, "judge": human + 1} for human in (2, 3, 4, 4, 4)]
    assert axcal.agree(rows, judge="judge", human="human", scale="ordinal").ordinal.rmse == 1


@pytest.mark.parametrize("scale", ["ordinal", "nominal"])
def test_a_threshold_and_failing_labels_meet_across_scales(scores, scale):
    options = {"judge": "share", "human": "human", "scale": scale, "threshold": 0.375}
    found = axcal.agree(scores, fail=[1, 2], **options)
    bad, failed = scores.human <= 2, scores.share < 0.375
    assert found.tpr.value == pytest.approx(failed[bad].mean())
    assert found.kappa.value == pytest.approx(cohen_kappa_score(bad, failed))
    assert found.disagreeing == sum(bad != failed)


def test_where_high_labels_fail_so_do_high_scores(scores):
    found = axcal.agree(
        scores, judge="share", human="human", scale="ordinal", fail=5, threshold=0.9
    )
    assert found.tpr.value == pytest.approx((scores.share > 0.9)[scores.human == 5].mean())


@pytest.mark.parametrize(
    ("judges", "by"), [(["far", "near"], "weighted_kappa"), (["far", "share"], "rank_correlation")]
)
def test_scores_are_ranked_by_what_all_can_be_measured_on(cli, tmp_path, scores, judges, by):
    scores.assign(second=scores.human).to_csv(path := tmp_path / "t.csv", index=False)
    command = ["agree", path, "--human", "human", "--human", "second", "--scale", "ordinal"]
    command += ["--judge", judges[0], "--judge", judges[1], "--report", tmp_path / "r.html"]
    found = cli(*command, "--json").data
    assert (found["ranked_by"], found["judge"]) == (by, judges[1])
    first, second = found["ranking"]
    gap = first["score"]["value"] - second["score"]["value"]
    assert (second["behind"]["value"], second["worse"]) == (pytest.approx(gap), True)
    assert "2 judges, by" in (tmp_path / "r.html").read_text()
    json.dumps(found, allow_nan=False)

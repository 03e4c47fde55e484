"""Thresholds, stacks and cascades, from the config to the certificate."""

import numpy as np
import pytest
from support.tuning import member, scored, tuned_file

import axcal
from axcal.project.loading import load_project


def noisy(n, *noises, shift=0.0, seed=0):
    """Scores in (0, 1) that are higher for good items, each with noise of its own."""
    rng = np.random.default_rng(seed)
    good = np.arange(n) % 2
    logits = (2 * good - 1)[:, None] + shift + rng.normal(size=(n, len(noises))) * noises
    scores = np.round(1 / (1 + np.exp(-logits)), 4).tolist()
    return [("pass" if ok else "fail", *own) for ok, own in zip(good, scores, strict=True)]


@pytest.mark.parametrize("threshold", [0.5, "tuned"])
def test_a_threshold_is_fitted_and_costs_no_further_call(tmp_path, threshold):
    shop = scored(tmp_path, noisy(200, 0.4, shift=1.5), {"a": member("a", threshold=threshold)})
    shop.set(stop_early=False)
    axcal.certify(shop, quiet=True)
    found = axcal.tune(shop, apply=True).judges["a"]
    assert found.criteria["grounded"].before.tpr < 0.3 < 0.9 < found.criteria["grounded"].after.tpr
    assert found.criteria["grounded"].pass_chance > 0.8
    assert 0.75 < tuned_file(shop, "a")["criteria"]["grounded"]["threshold"] < 0.88
    result = axcal.certify(shop, quiet=True)
    assert (result.status, result.judges["a"].spend.calls) == ("certified", 0)
    graded = axcal.grade([{"response": "0.7"}, {"response": "0.99"}], shop).to_frame()
    assert list(graded.verdict) == ["fail", "pass"]


@pytest.mark.slow
def test_the_policy_moves_the_threshold_towards_the_rate_that_it_wants_higher(tmp_path):
    def threshold(**policy):
        judges = {"a": member("a", threshold="tuned")}
        shop = scored(tmp_path / next(iter(policy)), noisy(300, 1.0), judges, policy=policy)
        axcal.tune(shop)
        return tuned_file(shop, "a")["criteria"]["grounded"]["threshold"]

    assert threshold(min_tnr=0.97) < 0.45 < 0.55 < threshold(min_tpr=0.97)


@pytest.mark.slow
def test_a_good_threshold_is_kept_and_a_missing_file_can_still_be_tuned(tmp_path):
    shop = scored(tmp_path, noisy(150, 0.8), {"a": member("a")})
    assert axcal.tune(shop).judges["a"].file is None
    shop.set(judges={"a": member("a", tuned=True)})
    with pytest.raises(axcal.InputError, match=r"a\.yaml is missing; run `axcal tune --judge a"):
        axcal.certify(shop)
    axcal.tune(shop)
    assert tuned_file(shop, "a")["criteria"] == {}
    assert axcal.certify(shop, quiet=True).status


@pytest.mark.slow
def test_a_stack_beats_its_members_and_ignores_noise(tmp_path):
    members = [member("a"), member("b"), member("c")]
    scores = noisy(500, 0.85, 0.85, 30.0)
    shop = scored(tmp_path, scores, {"all": {"kind": "stack", "members": members}})
    with pytest.raises(axcal.InputError, match=r"must be tuned .* `axcal tune --judge all --apply"):
        axcal.certify(shop)
    found = axcal.tune(shop, apply=True).judges["all"].criteria["grounded"]
    assert found.after.errors < 0.75 * found.before.errors
    assert found.confidence.calibration_error < 0.08
    assert found.confidence.coverage[-1].accuracy > found.confidence.coverage[0].accuracy
    regression = tuned_file(shop, "all")["criteria"]["grounded"]["regression"]
    result = axcal.certify(shop, quiet=True)
    assert result.status == "certified"

    # The plain weights are all there is to it.
    row = result.items.iloc[0]
    total = regression["bias"]
    for score, own in zip(row.response.split(), regression["weights"].values(), strict=True):
        [(kind, weight)], p = own.items(), np.clip(float(score), 1e-4, 1 - 1e-4)
        total += weight * (float(score) if kind == "score" else np.log(p / (1 - p)))
    assert row.score == pytest.approx(1 / (1 + np.exp(-total)))


@pytest.mark.slow
def test_a_cascade_asks_the_dear_judge_only_what_the_cheap_one_is_unsure_of(tmp_path):
    judges = {"thrifty": {"kind": "cascade", "members": [member("a"), member("b")]}}
    shop = scored(tmp_path, noisy(500, 1.2, 0.3), judges, repeats=2, policy={"repeat_items": 40})
    cheap, dear = axcal.tune(shop, apply=True).judges["thrifty"].members
    assert (cheap.share, 0.1 < dear.share < 0.6) == (1, True)
    band = tuned_file(shop, "thrifty")["criteria"]["grounded"]["bands"]["thrifty.1"]
    result = axcal.certify(shop, quiet=True, unseal=True)
    items = result.items
    unsure = items.response.str.split().str[0].astype(float).between(*band.values(), "left")
    assert list(items.reason.str.startswith("thrifty.2")) == list(unsure)
    assert result.status == "certified"
    assert result.judges["thrifty"].spend.calls <= len(items) + unsure.sum() + 80


def test_a_cascade_trusts_nothing_of_a_useless_first_member(tmp_path):
    judges = {"c": {"kind": "cascade", "members": [member("a"), member("b")]}}
    found = axcal.tune(scored(tmp_path, noisy(300, 50.0, 1.1), judges)).judges["c"]
    assert found.members[1].share > 0.8


def test_what_a_member_learned_from_is_no_evidence_for_a_judge_that_contains_it(tmp_path):
    judges = {"a": member("a"), "vote": {"kind": "panel", "members": ["a"], "draws": 3}}
    shop = scored(tmp_path, noisy(100, 0.4, shift=1.5), judges)
    count = axcal.tune(shop, apply=True).judges["a"].criteria["grounded"].before.items
    shop.set(tuning=None, stop_early=False, judges=judges | {"a": member("a", tuned=True)})
    project = load_project(shop)
    assert project.judges["vote"].learned_from() == project.judges["a"].learned_from() != set()
    assert (
        axcal.certify(shop, judge="vote").judges["vote"].criteria["grounded"].attempt.sealed
        == 100 - count
    )


@pytest.mark.slow
def test_trading_a_rate_to_spare_for_one_that_falls_short_is_a_gain(tmp_path):
    # At 0.5 the rates are 0.7 and 1.0, and at the best cut 0.85 and 0.85: the same sum.
    tuning = [("fail", 0.1)] * 70 + [("fail", 0.6), ("pass", 0.6)] * 15
    tuning += [("fail", 0.9)] * 15 + [("pass", 0.9)] * 85
    shop = scored(tmp_path, tuning * 2, {"a": member("a")}, tuning=0.99)
    found = axcal.tune(shop).judges["a"]
    assert found.method == "threshold"
    assert found.criteria["grounded"].after.tpr == pytest.approx(0.85, abs=0.01)


def test_a_judge_that_knows_nothing_is_not_tuned_into_a_coin(tmp_path):
    scores = [(truth, 0.5 + n / 1000) for n in range(60) for truth in ("pass", "fail")]
    assert axcal.tune(scored(tmp_path, scores, {"a": member("a")})).judges["a"].method is None

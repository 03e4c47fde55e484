import numpy as np
import pytest
from support import simulation as sim
from support.projects import Shop, check, rows
from support.tuning import member, scored

import axcal
from axcal.core.policy import Thresholds
from axcal.decision.plan import Expected, labels_needed


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config(**keys):
    return {"rubric": "builtin:groundedness", **keys}


@pytest.mark.parametrize("options", [{}, {"tpr": 0.95, "tnr": 0.95, "group_size": 5}])
@pytest.mark.slow
def test_the_advice_delivers_its_power(options):
    plan = axcal.plan(**options).to_dict()
    assert (
        sim.share(lambda rng: sim.certified(sim.as_planned(rng, plan), share=0.6), 80)
        >= plan["power"]
    )


def test_half_the_labels_would_not():
    labels = axcal.plan().to_dict()["labels"] // 2
    assert sim.share(lambda rng: sim.certified(sim.balanced(rng, labels, 0.9, 0.9)), 100) < 0.8


def test_a_perfect_judge_needs_only_the_minimum():
    assert labels_needed(Thresholds(), Expected(tpr=1, tnr=1)) in range(
        36, 41
    )  # Until 14 of each class.


def test_the_command_prints_what_python_returns(cli):
    result = cli("plan", "--json")
    assert (result.exit_code, result.data) == (0, axcal.plan().to_dict())
    assert "default policy" in cli("plan").output
    assert list(axcal.plan().to_frame()["need"])[:2] == ["labels", "sources"]


def test_the_config_in_this_folder_gives_the_policy(cli, tmp_path):
    usual = cli("plan", "--json", "--tpr", 0.97, "--tnr", 0.97).data["labels"]
    (tmp_path / "axcal.yaml").write_text("rubric: builtin:groundedness\npolicy: {level: strict}\n")
    assert cli("plan", "--json", "--tpr", 0.97, "--tnr", 0.97).data["labels"] > usual


def test_rival_judges_need_more_labels():
    judges = {"a": {"kind": "overlap"}, "b": {"kind": "overlap"}}
    assert (
        axcal.plan(config(judges=judges)).to_dict()["labels"]
        > axcal.plan(config()).to_dict()["labels"]
    )


def test_nothing_planted_or_repeated_leaves_only_the_labels():
    plan = axcal.plan(config(degradations=[], repeats=1)).to_dict()
    assert (plan["sources"], plan["variants"], plan["repeated"], plan["calls"]) == (
        0,
        0,
        0,
        plan["labels"],
    )


def test_settings_that_the_plan_depends_on_are_named():
    result = axcal.plan(config(policy={"human_labels": "optional"}), consistency=0.95)
    plan = result.to_dict()
    assert f"repeat_items: {plan['repeated']}" in repr(result)
    assert f"variants_per_severity: {plan['sources']}" in repr(result)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--tpr", 0.8), "cannot show min_tpr 0.8"),
        (("--tpr", 0.8001), "over 1,000,000"),
        (("--defects", 0.05), "cannot show min_kappa 0.6"),
        (("--consistency", 0.85), "cannot show min_consistency"),
        (("--tpr", 90), "from 0 to 1"),
        (("--tnr", "nan"), "from 0 to 1"),
        (("--defects", 0), "above 0"),
        (("--group-size", 0), "group_size"),
        (("--looks", "often"), "or any"),
        (("--labels", 0), "labels is 0"),
        (("--power", 1), "power"),
        (("missing.yaml",), "no such config"),
    ],
)
def test_a_plan_that_cannot_work_says_why(cli, flags, words):
    result = cli("plan", *flags)
    assert result.exit_code == 2
    assert words in result.stderr


def test_pass_rates_plan_an_experiment(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 25 <= cli("plan", "--pass-rates", 0.5, 0.9, "--json").data["trials"] <= 35
    assert "under each condition" in cli("plan", "--pass-rates", 0.5, 0.9).output
    assert cli("plan", "--pass-rates", 0.5, 0.9, "--tpr", 0.95).exit_code == 2


def test_a_plan_starts_from_the_labels_that_a_team_can_afford(cli):
    plan = axcal.plan(labels=150, defects=0.15)
    assert (plan.level, plan.labels, plan.levels[1].labels) == (
        "basic",
        150,
        pytest.approx(2130, abs=50),
    )
    policy = Thresholds(level="basic")
    found = sim.share(
        lambda rng: sim.certified(
            sim.labelled(rng, np.arange(150), 0.9, 0.9, defects=0.15), policy, 0.6
        ),
        150,
    )
    assert plan.levels[0].chance == pytest.approx(found, abs=0.1)
    assert "Set `level: basic`" in cli("plan", "--labels", 150, "--defects", 0.15).output


def test_under_any_looks_a_plan_gives_the_median_and_the_unlucky_run(cli):
    plan = cli("plan", "--looks", "any", "--json").data
    assert 200 < plan["median_labels"] <= 300 < 345 < plan["p90_labels"] == plan["labels"]


def test_the_config_can_be_given_as_an_option(tmp_path, cli):
    (config := tmp_path / "other.yaml").write_text(
        "rubric: builtin:groundedness\npolicy: {level: basic}"
    )
    named = cli("plan", "--config", config, "--json").data
    assert named == cli("plan", config, "--json").data
    assert named["labels"] == named["levels"][0]["labels"]


def test_it_starts_from_the_rates_that_certify_measured(tmp_path):
    misses = (
        'return "fail" if "wrong" in item.response and "0 ships" not in item.response else "pass"'
    )
    shop = Shop(tmp_path, rows(60, 40), misses, repeats=1, policy={"level": "basic"})
    before, result = axcal.plan(shop), axcal.certify(shop, quiet=True)
    bad, good, after = check(result, "tpr"), check(result, "tnr"), axcal.plan(shop)
    assert (before.expected.tnr, after.expected.tpr, after.expected.tnr) == (0.9, bad["value"], 1)
    assert after.expected.defects == bad["n"] / (bad["n"] + good["n"])
    assert (axcal.plan(shop, tpr=0.95).expected.tpr, after.notes[0].code) == (
        0.95,
        "planned_as_measured",
    )


@pytest.mark.slow
def test_a_tuned_judge_is_planned_for_as_tune_measured_it_until_it_is_certified(tmp_path):
    scores = [("pass", 0.9)] * 30 + [("fail", 0.6)] * 30
    shop = scored(tmp_path, scores, {"a": member("a")}, repeats=1)
    axcal.certify(shop, quiet=True)
    axcal.tune(shop, apply=True)
    plan = axcal.plan(shop)
    assert (plan.expected.tpr, plan.notes[0][:9]) == (1, "As `tune`")
    axcal.certify(shop, quiet=True)
    assert axcal.plan(shop).notes[0].startswith("As `certify`")


def test_a_judge_that_no_labels_would_certify_is_not_planned_for(tmp_path):
    shop = Shop(tmp_path, body='return "pass"', repeats=1)
    axcal.certify(shop, quiet=True)
    plan = axcal.plan(shop)
    assert (plan.expected, plan.notes[0].code) == (Expected(), "measured_falls_short")

"""Floors that a config cannot lower, and criteria that stand alone."""

import pytest
from support.gate import Hosted, project, said, shops
from support.projects import RUBRIC

import axcal

TWO = RUBRIC + RUBRIC.partition("criteria:\n")[2].replace("grounded\n", "polite\n", 1).replace(
    "Every claim", "Each word"
)

NEVER_RECIPE = """\
recipes:
  - {name: never, dimension: groundedness, severity: moderate, function: "edits:never"}
"""


def certify(shop, **options):
    return axcal.certify(shop.folder, quiet=True, **options)


def test_the_level_is_what_the_labels_show(tmp_path, cli):
    shop = project(tmp_path, shops(40), policy={"level": "basic"})
    assert cli("certify", shop, "--json").data["judges"]["mine"]["level"] == "standard"
    assert cli("verify", shop, "--min-level", "standard").exit_code == 0
    result = cli("verify", shop, "--min-level", "strict")
    assert result.exit_code == 1
    assert "has the level standard, and strict is required" in result.stdout


@pytest.mark.parametrize(
    ("policy", "every"),
    [
        ({"min_tpr": 0.1, "min_tnr": 0.1, "min_accuracy": 0.1, "min_kappa": 0.05}, 8),
        ({"min_tpr": 0.3, "min_accuracy": 0.5, "min_kappa": 0.2}, 4),
    ],
)
def test_a_weak_policy_is_named_and_earns_no_level(tmp_path, cli, policy, every):
    body = f'return "fail" if int(item.response.split()[1]) % {every} == 1 else "pass"'
    shop = project(tmp_path, body=body, policy=policy)
    assert certify(shop).status == "certified"
    new = shop.items("new.jsonl", shops(10, 500))
    for command in (["verify", shop, "--require", "certified"], ["grade", new, "--config", shop]):
        result = cli(*command)
        assert result.exit_code == 0
        assert all(f"{key} {value}" in result.output for key, value in policy.items())
        assert cli(*command, "--min-level", "basic").exit_code == 1


@pytest.mark.parametrize("policy", [{"min_consistency": 0.5}, {"max_error_rate": 0.3}])
def test_a_level_needs_the_default_limits(tmp_path, policy):
    shop = project(tmp_path, policy=policy)
    assert certify(shop).level == "strict"
    assert not axcal.verify(shop.folder, min_level="basic")


def test_a_level_is_shown_at_the_usual_confidence_whatever_the_policy_has(tmp_path):
    shop = project(tmp_path, shops(60), policy={"confidence": 0.8, "level": "strict"})
    assert (certify(shop).status, certify(shop).level) == ("certified", "standard")
    assert not axcal.verify(shop.folder, min_level="strict")


@pytest.mark.parametrize("labelled", [10, 0])
def test_a_criterion_is_covered_although_another_is_short_of_labels(tmp_path, labelled):
    items = shops(labelled, criteria=["grounded", "polite"]) + shops(60 - labelled, labelled)
    shop = project(tmp_path, items, rubric=TWO)
    assert certify(shop).status == "inconclusive"
    result = axcal.verify(shop.folder)
    assert not result
    assert [covered.status for covered in result.criteria.values()] == ["certified", None]


@pytest.mark.slow
@pytest.mark.parametrize("version", ['"1"', '"2"'])
def test_rewording_one_criterion_leaves_the_other_covered_if_asked_apart(tmp_path, version):
    with Hosted() as server:
        shop = project(tmp_path, shops(60, criteria=["grounded", "polite"]), rubric=TWO)
        shop.set(judges=shop.config["judges"] | {"together": server.settings})
        assert certify(shop).status == "certified"
    shop.write("rubric.yaml", TWO.replace("Each word", "Every word").replace('"1"', version))
    for judge, first in (("mine", "mine"), ("together", None)):
        result = axcal.verify(shop.folder, judge=judge)
        assert [covered.judge for covered in result.criteria.values()] == [first, None]


@pytest.fixture
def checked(tmp_path):
    judge = {"kind": "checks", "checks": {"grounded": {"check": "pattern", "require": "opens at"}}}
    shop = project(tmp_path, judges={"exact": judge}, labelled=None, examples="examples.jsonl")
    shop.items("examples.jsonl", shops(10))
    return shop


def test_examples_show_an_exact_check_right_and_earn_no_level(checked):
    result = certify(checked)
    assert (result.status, result.level) == ("certified", None)
    assert "own examples" in said(axcal.verify(checked.folder))
    assert checked.certificate("exact")["criteria"]["grounded"]["rates"] is None
    assert not axcal.verify(checked.folder, min_level="basic")
    assert axcal.verify(checked.folder, min_level="strict", allow_unlevelled=True)


@pytest.mark.parametrize(
    ("examples", "status"),
    [
        (shops(9), "inconclusive"),
        ([row | {"id": f"{k}{row['id']}"} for row in shops(2) for k in range(5)], "inconclusive"),
        (
            [*shops(10), {"response": "It opens at noon.", "labels": {"grounded": "fail"}}],
            "rejected",
        ),
    ],
)
def test_examples_must_be_enough_and_all_right(checked, examples, status):
    checked.items("examples.jsonl", examples)
    assert certify(checked).status == status


def test_human_labels_can_reject_a_check_that_its_examples_pass(checked):
    checked.items(
        "labelled.jsonl",
        [row | {"response": f"{row['id']} opens at ten."} for row in shops(40, 100)],
    )
    checked.set(labelled="labelled.jsonl")
    assert certify(checked).status == "rejected"


def test_a_programs_labels_are_never_called_human(tmp_path):
    shop = project(tmp_path, [row | {"origin": "program"} for row in shops()])
    result = certify(shop)
    assert (result.status, result.level) == ("certified", None)
    assert {check.evidence for check in result.judges["mine"].checks} == {"program", "all"}
    assert shop.certificate()["criteria"]["grounded"]["rates"] is None
    assert "a program's labels" in said(axcal.verify(shop.folder))
    assert not axcal.verify(shop.folder, min_level="basic")
    assert axcal.verify(shop.folder, min_level="basic", allow_unlevelled=True)


def test_a_waived_recipe_decides_nothing_and_shows_its_reason(tmp_path):
    body = 'return "pass" if item.response.endswith("nine.") else "fail"'
    shop = project(tmp_path, body=body, degradations=["newline_added"])
    assert certify(shop).status == "rejected"
    shop.set(waive={"newline_added": "Our raters fail stray line ends."})
    assert certify(shop).status == "certified"
    assert "newline_added is waived: Our raters fail" in said(axcal.verify(shop.folder))
    shop.set(waive={"newline_add": "A slip."})
    assert not axcal.verify(shop.folder)
    with pytest.raises(axcal.InputError, match="did you mean 'newline_added'"):
        certify(shop)


@pytest.mark.parametrize(("answer", "calls"), [(False, 0), (True, 48)])
def test_a_terminal_is_asked_before_calls_that_cannot_certify(tmp_path, monkeypatch, answer, calls):
    monkeypatch.setattr("axcal.report.terminal.certification._at_a_terminal", lambda: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: answer)
    with Hosted() as server:
        shop = project(tmp_path, shops(16), judges={"j": server.settings}, repeats=3)
        try:
            assert axcal.certify(shop.folder).status == "inconclusive"
        except axcal.RunStoppedError as error:
            assert "no call was made" in str(error)
    assert len(server.requests) == calls


def test_a_provisional_certificate_meets_no_floor_whatever_its_labels_show(tmp_path):
    shop = project(tmp_path, shops(20), good="good.jsonl", policy={"human_labels": "optional"})
    shop.items("good.jsonl", [row | {"labels": {}} for row in shops(60, 100, every=1)])
    shop.write("never.yaml", NEVER_RECIPE)
    shop.write(
        "edits.py",
        'def never(item, rng):\n    return item.response.replace("opens", "never opens")\n',
    )
    shop.set(degradations=["never.yaml"])
    result = certify(shop)
    assert (result.status, result.level) == ("provisional", "basic")
    assert not axcal.verify(shop.folder, min_level="basic")

import asyncio
import json
import random

import pandas as pd
import pytest
from support.projects import RIGHT, RUBRIC, Shop, check, rows

import axcal

TWO_CRITERIA = RUBRIC + "  - {id: polite, text: The reply is polite}\n"
FIGURES = """\
import re
said, known = (set(re.findall(r"\\d+", text)) for text in (item.text, item.source))
return "pass" if said <= known else "fail"
"""


def test_a_good_judge_is_certified_with_the_fields_of_the_contract(tmp_path, cli):
    shop = Shop(tmp_path)
    result = cli("certify", shop, "--json")
    mine = result.data["judges"]["mine"]
    assert (result.exit_code, mine["status"], mine["calls"]) == (0, "certified", len(shop.seen()))
    assert mine["certificate"] == str(tmp_path / "certificates" / "mine.json")
    tpr = next(c for c in mine["checks"] if c["name"] == "tpr")
    expected = {"criterion": "grounded", "evidence": "human", "outcome": "pass", "threshold": 0.8}
    assert tpr.items() >= (expected | {"value": 1, "high": 1, "n": 40}).items()
    assert tpr["low"] == pytest.approx(0.03 ** (1 / 40))


def test_a_second_run_makes_no_call_and_leaves_the_files_alone(tmp_path):
    shop = Shop(tmp_path)
    axcal.certify(shop)
    calls = len(shop.seen())
    files = {path: path.read_bytes() for path in (tmp_path / "certificates").rglob("*")}
    assert axcal.certify(shop).to_dict()["judges"]["mine"]["calls"] == 0
    assert len(shop.seen()) == calls
    assert {path: path.read_bytes() for path in (tmp_path / "certificates").rglob("*")} == files


@pytest.mark.parametrize(
    "body",
    [
        'return "pass"',
        'return "fail"',
        'return "skip"',
        'return random.Random(item.response).choice(["pass", "fail"])',
        f'if "0 ships" not in item.response:\n    raise RuntimeError("no")\n{RIGHT}',
    ],
)
def test_a_useless_judge_is_rejected(tmp_path, cli, body):
    result = cli("certify", Shop(tmp_path, body=body), "--json")
    assert (result.exit_code, result.data["judges"]["mine"]["certificate"]) == (1, None)
    assert not list(tmp_path.glob("certificates/*.json"))


def test_ten_right_of_ten_is_inconclusive_and_says_how_many_more(tmp_path, cli):
    result = cli("certify", Shop(tmp_path, rows(10, 10)))
    assert result.exit_code == 3
    assert "1.00 (0.70 to 1.00)" in result.stdout
    assert "--pick more" in result.stdout
    assert "can never pass TPR" in result.stderr


def test_errors_count_as_wrong_and_show_beside_the_rate(tmp_path, cli):
    body = 'return "fail" if item.response.startswith(("Order 1000", "Order 1001")) else None'
    shop = Shop(tmp_path, rows(0, 10), body, stop_early=False)
    tpr = check(axcal.certify(shop), "tpr")
    assert (tpr["value"], tpr["n"], tpr["errors"]) == (0.2, 10, 8)
    assert "10, 8 errors" in cli("certify", shop).stdout


def test_copies_of_an_item_are_not_more_evidence(tmp_path):
    copies = [row | {"id": f"{row['id']}-{n}"} for row in rows(3, 3) for n in range(30)]
    result = axcal.certify(Shop(tmp_path, copies, columns={"group": "id"}))
    assert (result.status, check(result, "tpr")["groups"]) == ("inconclusive", 3)


@pytest.mark.parametrize("mark", [{"origin": "model"}, {"origin": "planted"}])
def test_only_peoples_labels_are_human_evidence(tmp_path, mark):
    result = axcal.certify(Shop(tmp_path, [row | mark for row in rows(40, 40)]))
    assert result.status == "inconclusive"
    assert not [c for c in result.to_dict()["judges"]["mine"]["checks"] if c["evidence"] == "human"]


def test_variants_in_the_labelled_file_stay_planted_evidence(tmp_path):
    edit = {"source": "i0", "name": "mine", "kind": "defect", "severity": "blatant"}
    edit |= {"dimension": "groundedness", "before": "", "after": "That is wrong."}
    planted = [row | {"edit": edit, "origin": "human"} for row in rows(0, 40, start=40)]
    result = axcal.certify(Shop(tmp_path, rows(40, 0) + planted))
    assert result.status == "inconclusive"
    assert (check(result, "tpr")["n"], check(result, "tpr_blatant", "planted")["n"]) == (0, 40)


def test_the_judge_is_blind(tmp_path):
    items = [
        row | {"metadata": {"secret": "hidden"}, "group": f"g-{row['id']}"} for row in rows(5, 5)
    ]
    shop = Shop(tmp_path, items, degradations="auto")
    axcal.certify(shop)
    assert len(shop.seen()) > 20
    assert all("id='', group='', labels={}" in line for line in shop.seen())
    assert all("metadata={}, edit=None" in line for line in shop.seen())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("needed", "status"), [("optional", "provisional"), ("required", "inconclusive")]
)
def test_planted_defects_alone_earn_provisional_at_most(tmp_path, needed, status):
    recipes = ["figure_far", "figure_changed", "figure_near"]
    shop = Shop(
        tmp_path, rows(60, 0), FIGURES, degradations=recipes, policy={"human_labels": needed}
    )
    shop.set(good="labelled.jsonl", labelled=None)
    assert axcal.certify(shop).status == status


@pytest.mark.slow
def test_each_criterion_takes_its_best_judge(tmp_path, cli):
    shop = Shop(tmp_path, rows(50, 50, criteria=("grounded", "polite")), rubric=TWO_CRITERIA)
    shop.set(stop_early=False)
    only = 'if criterion.id != "{}":\n    return "pass"\n' + RIGHT
    shop.set(
        judges={n: shop.judge(n, only.format(c)) for n, c in (("a", "grounded"), ("b", "polite"))}
    )
    result = cli("certify", shop, "--json")
    assert result.exit_code == 0
    assert {id: c["judge"] for id, c in result.data["criteria"].items()} == {
        "grounded": "a",
        "polite": "b",
    }
    assert result.data["criteria"]["polite"]["differences"]["a"]["value"] == -0.5
    assert check(axcal.certify(shop), "tpr", judge="a")["confidence"] == 0.985
    assert "Use a for grounded" in cli("certify", shop).stdout
    assert axcal.verify(shop)
    assert not axcal.verify(shop, judge="a")
    graded = axcal.grade(rows(1, 1, start=500), shop).to_frame()
    assert set(zip(graded.criterion, graded.judge, strict=True)) == {
        ("grounded", "a"),
        ("polite", "b"),
    }


def test_a_criterion_without_a_judge_keeps_the_gate_shut(tmp_path, cli):
    shop = Shop(tmp_path, rubric=TWO_CRITERIA)
    shop.set(judges={"mine": shop.judge("mine", RIGHT, criteria=["grounded"])})
    assert [cli(command, shop).exit_code for command in ("certify", "verify")] == [3, 1]
    assert [cli(c, shop, "--judge", "mine").exit_code for c in ("certify", "verify")] == [0, 0]


def test_exact_criteria_never_reach_another_judge(tmp_path):
    shop = Shop(tmp_path, rubric=TWO_CRITERIA)
    exact = {"kind": "checks", "checks": {"polite": "figures"}}
    shop.set(judges=shop.config["judges"] | {"exact": exact})
    assert list(axcal.certify(shop).to_dict()["judges"]["mine"]["criteria"]) == ["grounded"]


def test_a_dry_run_counts_the_calls_and_writes_nothing(tmp_path, cli):
    shop = Shop(tmp_path)
    before = set(tmp_path.rglob("*"))
    mine = cli("certify", shop, "--dry-run", "--json").data["judges"]["mine"]
    assert set(tmp_path.rglob("*")) == before
    assert next(a["misses"] for a in mine["allowances"] if a["name"] == "tpr") == 3
    axcal.certify(shop)
    assert mine["calls"] == len(shop.seen())


def test_a_poor_judge_is_dropped_on_the_open_items_at_no_risk(tmp_path):
    body = f'if random.Random(item.response).random() < 0.5:\n    return "pass"\n{RIGHT}'
    mine = axcal.certify(Shop(tmp_path, rows(500, 500), body)).to_dict()["judges"]["mine"]
    assert (mine["status"], mine["stopped_early"]) == ("rejected", True)
    assert mine["calls"] <= 0.3 * mine["planned_calls"]
    assert mine["criteria"]["grounded"]["attempt"]["risk"] == 0


def test_repeats_go_to_a_sample_only(tmp_path):
    mine = axcal.certify(Shop(tmp_path, rows(300, 300), repeats=3)).to_dict()["judges"]["mine"]
    assert mine["status"] == "certified"
    assert 600 < mine["calls"] < 1000


def test_an_alternating_judge_shows_its_flips_from_the_store_too(tmp_path):
    body = 'judge.n = getattr(judge, "n", 0) + 1\nreturn ("pass", "fail")[judge.n % 2]'
    shop = Shop(tmp_path, rows(1, 0), body, repeats=4)
    for calls in (4, 0):
        mine = axcal.certify(shop, unseal=True).to_dict()["judges"]["mine"]
        assert (mine["calls"], mine["criteria"]["grounded"]["repeats"]["flipped"]) == (
            calls,
            ["i0"],
        )


def test_a_threshold_is_tuned_on_tuning_data_and_bound(tmp_path):
    shop = Shop(tmp_path, rows(80, 80), tuning=0.25)
    body = 'return 3 if "wrong" in item.response else 4'
    shop.set(judges={"mine": shop.judge("mine", body, scale=[1, 5], threshold="tuned")})
    result = axcal.certify(shop)
    assert result.status == "certified"
    assert check(result, "accuracy")["n"] < 140
    assert 3 < shop.certificate()["criteria"]["grounded"]["threshold"] <= 4
    assert list(axcal.grade(rows(1, 1, start=500), shop).to_frame().verdict) == ["pass", "fail"]
    shop.set(tuning=None)
    taken = axcal.certify(shop).judges["mine"].criteria["grounded"].attempt
    assert (taken.open > 30, taken.open_counted) == (True, False)


def test_a_notebook_can_pass_frames_and_functions_inside_its_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rubric.yaml").write_text(RUBRIC)

    def judge(item, criterion):
        return "fail" if "wrong" in item.response else "pass"

    config = {"rubric": "rubric.yaml", "labelled": pd.DataFrame(rows(40, 40))}
    config |= {"degradations": [], "judges": {"mine": judge}}

    async def cell():
        return axcal.certify(config), axcal.grade(pd.DataFrame(rows(2, 1, start=90)), config)

    certified, graded = asyncio.run(cell())
    assert certified.status == "certified"
    assert "<table>" in certified._repr_html_()
    assert set(certified.to_frame().name) >= {"tpr", "tnr", "kappa"}
    assert list(graded.to_frame().verdict) == ["pass", "pass", "fail"]


@pytest.mark.slow
def test_the_order_of_rows_changes_nothing(tmp_path):
    items = rows(40, 40)
    first = axcal.certify(Shop(tmp_path / "a", items, FIGURES, degradations="auto"))
    random.Random(0).shuffle(items)
    second = axcal.certify(Shop(tmp_path / "b", items, FIGURES, degradations="auto"))
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())


def test_a_judge_that_prints_does_not_spoil_the_json(tmp_path, cli):
    result = cli("certify", Shop(tmp_path, body=f'print("hello")\n{RIGHT}'), "--json")
    assert json.loads(result.stdout)["status"] == "certified"


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"repeat": 3}, "did you mean 'repeats'"),
        ({"labelled": "none.jsonl"}, "none.jsonl: no such file"),
        ({"labelled": None}, "nothing to measure"),
        ({"judges": {}}, "no judges"),
        ({"judges": {"../x": {"kind": "overlap"}}}, "cannot name a judge"),
        (
            {"judges": {"x": {"kind": "overlap", "criteria": ["grouded"]}}},
            "did you mean 'grounded'",
        ),
        ({"policy": {"min_tpr": 80}}, "min_tpr"),
        ({"policy": {"criteria": {"other": {"min_tpr": 0.9}}}}, "unknown criterion 'other'"),
        ({"degradations": ["figure_fra"]}, "did you mean 'figure_far'"),
        ({"format": 2}, "format"),
    ],
)
def test_a_bad_config_exits_2_before_any_call(tmp_path, cli, config, words):
    shop = Shop(tmp_path, **config)
    result = cli("certify", shop)
    assert (result.exit_code, shop.seen()) == (2, [])
    assert words in result.stderr


def test_a_python_judge_can_report_an_outage_without_being_blamed(tmp_path, cli, monkeypatch):
    down = 'import axcal\nif os.environ.get("DOWN"):\n    raise axcal.RunStoppedError("no route")\n'
    shop = Shop(tmp_path, body=down + RIGHT)
    monkeypatch.setenv("DOWN", "1")
    result = cli("certify", shop)
    assert (result.exit_code, "no route" in result.stderr) == (2, True)
    monkeypatch.delenv("DOWN")
    assert axcal.certify(shop).status == "certified"

import json
from xml.etree import ElementTree

import pytest
from support.projects import Shop, rows

import axcal
from axcal.formats.tables.reading import write_table


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), rows(25, 25))
    assert axcal.certify(shop, quiet=True).exit_code == 0
    return shop


def runs(condition, passes, fails, scenario="ship", **fields):
    return [
        {"scenario": scenario, "condition": condition, "query": "When?", "response": text} | fields
        for text in ["Soon."] * passes + ["That is wrong."] * fails
    ]


@pytest.mark.slow
def test_a_regression_closes_the_gate_in_every_format(shop, cli, tmp_path):
    write_table(tmp_path / "runs.csv", runs("old", 9, 1) + runs("<new>", 1, 9))
    common = ("compare", tmp_path / "runs.csv", "--config", shop, "--baseline")
    files = ("--junit", tmp_path / "j.xml", "--report", tmp_path / "r.html")
    result = cli(*common, "old", "--json", *files)
    found = result.data["criteria"]["grounded"]
    assert (result.exit_code, found["decision"]) == (1, "hurts")
    assert found["difference"]["value"] == pytest.approx(-0.8)
    assert set(found["difference"]) == {"value", "low", "high", "n", "confidence", "sides"}
    assert "hurts" in ElementTree.parse(tmp_path / "j.xml").find(".//failure").text
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;new&gt;" in page and "<new>" not in page
    result = cli(*common, "<new>")
    assert (result.exit_code, "helps" in result.output) == (0, True)


def test_without_a_certificate_no_call_is_made(tmp_path):
    shop = Shop(tmp_path)
    with pytest.raises(axcal.NotCertifiedError):
        axcal.compare(runs("a", 5, 0) + runs("b", 0, 5), shop, baseline="a")
    assert not shop.seen()


def test_the_judge_is_blind_and_asked_once_for_each_run_that_finished(shop):
    same = {"response": "The same words each time."}
    items = runs("plain_arm", 4, 0, **same) + runs("docs_arm", 3, 0, **same)
    items += runs("docs_arm", 1, 0, ending="crashed") + runs("docs_arm", 1, 0, ending="Timed out")
    before = len(shop.seen())
    planned = axcal.compare(items, shop, baseline="plain_arm", dry_run=True).to_dict()
    assert (planned["judges"]["mine"]["calls"], len(shop.seen())) == (7, before)
    for _ in range(2):
        result = axcal.compare(items, shop, baseline="plain_arm")
    assert len(shop.seen()) == before + 7
    assert not any("_arm" in seen or "ship'" in seen for seen in shop.seen()[before:])
    row = result.to_frame().iloc[0]
    assert (row["condition_pass"], row["condition_crashed"], row["difference"]) == (3, 2, -0.4)


def test_a_third_condition_is_named_and_shares_the_risk(shop):
    items = runs("a", 3, 2) + runs("b", 3, 2) + runs("c", 5, 0) + runs("c", 5, 0, "extra")
    found = axcal.compare(items, shop, baseline="a", condition="c").to_dict()
    assert found["criteria"]["grounded"]["difference"]["confidence"] == pytest.approx(0.975)
    assert found["n"] == 10
    assert "only one condition ran them: extra" in found["notes"][0]


A, B = runs("a", 2, 1), runs("b", 2, 1)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (B + runs("c", 1, 0), "no run has the baseline"),
        (A, "every run has the baseline"),
        (A + B + runs("c", 1, 0), "--condition"),
        (A + runs("b", 1, 0, "other"), "no scenario was run under both"),
        ([*A, *B, {"response": "Soon.", "condition": "a"}], "has no `scenario`"),
        (A + runs("b", 1, 0, ending="died"), "unknown ending 'died'"),
        (A + runs("b", 1, 0, manifest={"format": 2}), "upgrade axcal"),
        (runs("a", 1, 0, ending="crashed") + runs("b", 1, 0, ending="crashed"), "no run finished"),
        (runs("a", 1, 0, rubric="3fa1") + runs("b", 1, 0, rubric="9c2e"), "'3fa1'.*'9c2e'"),
        (runs("a", 1, 0, pair="3fa1") + runs("b", 1, 0, pair="9c2e"), "pairs.*'3fa1'.*'9c2e'"),
        (
            runs("a", 1, 0, rubric_version=1) + runs("b", 1, 0, metadata={"rubric_version": "2"}),
            "rubric versions.*'1'.*'2'.*Regrade",
        ),
    ],
)
def test_runs_that_cannot_be_compared_are_refused_before_any_call(shop, items, message):
    before = shop.seen()
    with pytest.raises(axcal.InputError, match=message):
        axcal.compare(items, shop, baseline="a")
    assert shop.seen() == before


def read_a_file(text):
    call = {"id": "1", "type": "function", "function": {"name": "read", "arguments": "{}"}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        (
            {"query": "When? EVERY claim is\nsupported by the context!"},
            {"rubric_wording", "prompt"},
        ),
        ({"files": {"NOTES.md": "Each fact is in the context."}}, {"rubric_wording"}),
        ({"response": read_a_file("Some fact is not in the context")}, {"rubric_wording"}),
        ({"workspace": "/srv/shop-poc/app"}, {"path"}),
        ({"response": r"Saved C:\Users\testuser\Demo\a.py"}, {"path", "user"}),
        ({"response": "Saved /home/eval-bot/a.py"}, {"path", "user"}),
        ({"response": "I am with_docs."}, {"condition_name"}),
        ({"model": "large"}, {"manifest"}),
        ({"manifest": json.dumps({"tools": {"node": "22"}})}, {"manifest"}),
        ({"manifest": {"tools": {"node": "20"}, "surface": {"files": ["docs/a.md"]}}}, set()),
        ({"response": "See https://x.example/demo/a, /home/evalyn/latest/tests/test_a.py"}, set()),
    ],
)
def test_imported_runs_are_checked_for_contamination(shop, fields, kinds):
    usual = {"model": "small", "manifest": {"tools": {"node": "20"}}}
    items = runs("bare", 2, 0, **usual) + runs("with_docs", 2, 0, **usual | fields)
    found = axcal.compare(items, shop, baseline="bare", dry_run=True).to_dict()["contamination"]
    assert {finding["kind"] for finding in found} == kinds


def test_a_key_in_an_imported_manifest_is_not_repeated(shop):
    items = [run for c in "ab" for run in runs(c, 2, 0, manifest={"env": {"API_KEY": f"hush-{c}"}})]
    found = axcal.compare(items, shop, baseline="a", dry_run=True).to_dict()["contamination"]
    assert found == [{"kind": "manifest", "message": "env.API_KEY is not the same"}]


def test_tau_bench_has_its_published_pass_k(public_data, tmp_path):
    """The benchmark's rewards are replayed by a judge that earns its certificate on a fixture."""
    tau = axcal.load_dataset("tau-bench", source=public_data).items
    items = [
        item.to_dict() | {"id": f"{name}-{item.id}", "scenario": item.group, "condition": name}
        for name in ("published", "again")
        for item in tau
    ]
    verdicts = [(row["id"], row["labels"]["grounded"]) for row in rows(40, 40)]
    verdicts += [(row["id"], "pass" if row["metadata"]["reward"] else "fail") for row in items]
    shop = Shop(tmp_path, judges={"reward": {"kind": "recorded", "table": "v.jsonl"}}, repeats=1)
    shop.items("v.jsonl", [{"id": id, "grounded": verdict} for id, verdict in verdicts])
    assert axcal.certify(shop, quiet=True).exit_code == 0
    found = axcal.compare(items, shop, baseline="published").to_dict()["criteria"]["grounded"]
    chances = found["conditions"]["published"]["pass_k"]
    assert [round(chance, 3) for chance in chances.values()] == [0.420, 0.273, 0.220, 0.200]
    assert found["decision"] == "no_difference"

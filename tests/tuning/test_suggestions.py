import re

import pytest
from support.chat_server import ChatServer, verdicts
from support.projects import RUBRIC, Shop, rows

import axcal

TIGHT = {
    "why": "Names the sign.",
    "passes": "Each fact is in the context",
    "fails": "Some fact is not in the context, or is called wrong",
    "skipped": "",
}
HARSH = TIGHT | {"fails": "Anything at all"}


def script(request):
    """A judge that passes everything until the wording tells it otherwise, and an adviser."""
    if request.body["model"] == "adviser":
        return {"proposals": [TIGHT, HARSH]}
    caught = "called wrong" in request.system and "wrong" in request.section("response")
    return verdicts(grounded="fail" if caught or "Anything at" in request.system else "pass")


@pytest.fixture
def server():
    with ChatServer(script) as running:
        yield running


def project(folder, server, items=None, **config):
    model = {"kind": "openai", "base_url": server.url}
    settings = {
        "judges": {"llm": model | {"model": "judge"}},
        "models": {"big": model | {"model": "adviser"}},
        "tuning": 0.3,
        "repeats": 1,
    }
    return Shop(folder, items or rows(30, 15), rubric="# Ours.\n" + RUBRIC, **settings | config)


def orders(requests, model):
    texts = (str(request.body) for request in requests if request.body["model"] == model)
    return {order for text in texts for order in re.findall(r"Order (1\d{3}) ships from", text)}


def test_each_proposal_is_measured_and_shown_as_a_diff(tmp_path, server):
    result = axcal.calibrate(project(tmp_path, server), suggest=True)
    tight, harsh = result.to_dict()["suggestions"]
    bad, good = tight["before"]["bad"], tight["before"]["good"]
    assert (tight["before"]["caught"], tight["after"]["caught"]) == (0, bad)
    assert (tight["fixed"], tight["broken"], harsh["broken"]) == (bad, 0, good)
    assert list(tight["diff"]) == ["fails"]
    for line in ("- fails: Some fact is not in the context\n", "+ fails: Any", ": better", "worse"):
        assert line in repr(result)


@pytest.mark.parametrize("tuning", [0.3, "tuning.jsonl", None])
def test_no_sealed_item_or_variant_reaches_a_suggestion(tmp_path, server, monkeypatch, tuning):
    monkeypatch.setattr("axcal.tuning.asking._EXAMPLES", 10_000)
    items = rows(15, 15)
    shop = project(tmp_path, server, items, tuning=tuning, degradations=["figure_changed"])
    shop.items("tuning.jsonl", items[10:20])
    axcal.calibrate(shop, suggest=True)
    # A variant keeps the context of its source, so the order's number marks both.
    advised = orders(server.requests, "adviser")
    assert any("edit made" in request.user for request in server.requests)
    server.requests.clear()
    shop.set(stop_early=False)
    shown = axcal.certify(shop, fresh=True).items
    opened = {str(1000 + int(id[1:])) for id in shown[shown.role == "human"].id}
    certified = orders(server.requests, "judge") - opened
    assert min(len(advised), len(certified)) >= 5
    assert not advised & certified


def test_a_copy_labelled_for_tuning_only_is_kept_from_the_model(tmp_path, server):
    items = rows(10, 10)
    extra = [items[-2] | {"id": "copy"}, rows(0, 1, start=500)[0]]
    extra = [item | {"labels": {}} for item in extra]
    grouped = [item | {"group": "g" + item["id"]} for item in items + extra]
    shop = project(tmp_path, server, grouped, tuning=None, labels="labels.jsonl")
    label = {"criterion": "grounded", "label": "fail", "rater": "a", "tuning_only": True}
    shop.items("labels.jsonl", [label | {"id": item["id"]} for item in extra])
    axcal.calibrate(shop, suggest=True)
    assert orders(server.requests, "adviser") & {"1018", "1500"} == {"1500"}


def test_an_accepted_proposal_is_a_new_version_with_no_certificate(tmp_path, server, cli):
    shop = project(tmp_path, server, rows(40, 40), repeats=2)
    axcal.calibrate(shop, suggest=True)
    calls, before = len(server.requests), (tmp_path / "rubric.yaml").read_text()
    result = cli("calibrate", shop, "--accept", 1, "-o", tmp_path / "next.yaml")
    assert (result.exit_code, len(server.requests)) == (0, calls)
    assert (tmp_path / "rubric.yaml").read_text() == before
    after = before.replace("Some fact is not in the context", f'"{TIGHT["fails"]}"').replace(
        '"1"', '"2"'
    )
    assert (tmp_path / "next.yaml").read_text() == after
    shop.set(rubric="next.yaml")
    assert axcal.verify(shop).exit_code == 1
    assert axcal.certify(shop).status == "certified"
    assert axcal.verify(shop).exit_code == 0


@pytest.mark.parametrize(
    ("accept", "name", "told"),
    [
        (1, None, "go together"),
        (1, "rubric.yaml", "already exists"),
        (1, "next.md", "keeps its format"),
        (3, "next.yaml", "has 2 suggestions"),
    ],
)
def test_an_acceptance_that_cannot_work_is_refused(tmp_path, server, accept, name, told):
    with pytest.raises(axcal.InputError, match=told):
        axcal.calibrate(project(tmp_path, server), accept=accept, output=name and tmp_path / name)
    assert not list(tmp_path.glob("next*"))


def test_unusable_proposals_are_retried_and_the_shortfall_told(tmp_path, server):
    useless = {"proposals": [TIGHT | {"fails": 7}]}
    server.script = lambda r: useless if r.body["model"] == "adviser" else script(r)
    data = axcal.calibrate(project(tmp_path, server), suggest=True).to_dict()
    assert (data["suggestions"], data["models"]["adviser"]["calls"]) == ([], 3)
    assert "no usable proposal" in data["notes"][0]


def test_no_model_is_paid_for_a_judge_that_ignores_wording(tmp_path, server):
    judges = {"exact": {"kind": "checks", "checks": {"grounded": "figures"}}}
    result = axcal.calibrate(project(tmp_path, server, judges=judges), suggest=True)
    assert ("never reads the wording" in repr(result), server.requests) == (True, [])


def test_each_item_comes_with_its_truth_verdict_and_reason(tmp_path, server):
    result = axcal.calibrate(project(tmp_path, server))
    items, counts = result.items, result.judges["llm"].criteria["grounded"]["human"]
    assert len(items) == counts.good + counts.bad
    assert (items.truth != items.verdict).sum() == counts.bad > 0
    assert set(items.reason) == {"scripted"}

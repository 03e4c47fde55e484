import random
import re

import pytest
from support.chat_server import ChatServer, verdicts
from support.projects import RUBRIC, Shop, check
from support.tuning import RULE, items, script, team, tuned_file

import axcal


@pytest.fixture
def server():
    with ChatServer(script) as running:
        yield running


def orders(text):
    return set(re.findall(r"Order (1\d{3}) ships from", text))


@pytest.mark.parametrize("method", ["examples", "guidance"])
@pytest.mark.slow
def test_a_rejected_judge_is_tuned_and_certified(tmp_path, server, cli, method):
    shop = team(tmp_path, server)
    rubric = (tmp_path / "rubric.yaml").read_text()
    assert axcal.certify(shop, quiet=True).status == "rejected"
    result = cli("tune", shop, "--method", method, "--apply", "--json")
    found = result.data["judges"]["llm"]
    figures = found["criteria"]["grounded"]
    assert (found["method"], figures["before"]["tpr"], figures["after"]["tpr"]) == (method, 0.4, 1)
    assert any("users' text" in note for note in found["notes"])
    assert axcal.certify(shop, quiet=True).status == "certified"
    assert axcal.verify(shop)
    assert (tmp_path / "rubric.yaml").read_text() == rubric
    shop.edit("tuned/llm.yaml", "promise", "pledge")
    assert not axcal.verify(shop)


@pytest.mark.slow
def test_no_item_is_on_both_sides_whatever_tuning_says_later(tmp_path, server):
    shop = team(tmp_path, server, labelled=items(30, 10, 20), degradations=["figure_changed"])
    shop.set(tuning=0.4)
    axcal.tune(shop, apply=True, method=["examples", "both"])
    seen = orders(" ".join(str(request.body) for request in server.requests))
    # No item is judged by a judge that has it, or a variant of it, as an example.
    assert not any(orders(r.system) & orders(r.user) for r in server.requests)
    for tuning in (0.4, None):
        shop.set(tuning=tuning, judges={"llm": shop.config["judges"]["llm"] | {"tuned": True}})
        server.requests.clear()
        result = axcal.certify(shop, quiet=True, fresh=True)
        examples = orders(server.requests[0].system)
        assert len(examples) >= 5
        assert examples <= seen
        assert {str(1000 + int(id[1:])) for id in result.items.query("role == 'human'").id} == seen
        assert check(result, "accuracy", judge="llm")["n"] == 60 - len(seen)


@pytest.mark.slow
def test_150_items_take_at_most_1000_calls_and_a_second_run_none(tmp_path, server):
    shop = team(tmp_path, server, items(90, 30, 30, start=500), degradations="auto", repeats=3)
    most = axcal.tune(shop, dry_run=True).judges["llm"].spend.calls
    assert not server.requests
    axcal.tune(shop, apply=True)
    calls, file = len(server.requests), (tmp_path / "tuned/llm.yaml").read_text()
    assert 600 < calls <= min(most, 1000)
    assert axcal.tune(shop, dry_run=True).judges["llm"].spend.calls == 0
    axcal.tune(shop, apply=True)
    assert (len(server.requests), (tmp_path / "tuned/llm.yaml").read_text()) == (calls, file)


def test_a_capped_run_resumes(tmp_path, server):
    shop = team(tmp_path, server)
    with pytest.raises(axcal.RunStoppedError, match="cap"):
        axcal.tune(shop, method="examples", max_calls=30)
    assert not (tmp_path / "tuned").exists()
    assert axcal.tune(shop, method="examples", dry_run=True).judges["llm"].spend.calls == 10
    assert axcal.tune(shop, method="examples").judges["llm"].spend.calls == 10
    assert "tuned" not in (tmp_path / "axcal.yaml").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help.",
        {"rules": []},
        {"rules": [{"criterion": "grounded", "rule": 7}]},
        {"rules": [{"criterion": "grounded", "rule": "Be careful. " * 100}]},
        {"rules": [{"criterion": "grounded", "rule": "Be careful."}]},
        {"rules": [{"criterion": "grounded", "rule": "Fail everything."}]},
    ],
)
def test_useless_guidance_leaves_the_judge_as_it_was(tmp_path, server, reply):
    def useless(request):
        if request.body["model"] == "writer":
            return reply
        return verdicts(grounded="fail") if "Fail everything" in request.system else script(request)

    server.script = useless
    writer = {"kind": "openai", "model": "writer", "base_url": server.url}
    shop = team(tmp_path, server, models={"big": writer})
    config = (tmp_path / "axcal.yaml").read_text()
    result = axcal.tune(shop, method="guidance", apply=True)
    assert (result.judges["llm"].method, result.exit_code) == (None, 0)
    assert result.models["writer"].calls
    assert (tmp_path / "axcal.yaml").read_text() == config
    assert not (tmp_path / "tuned").exists()


def test_examples_have_mistakes_both_classes_and_notes_within_the_budget(tmp_path, server):
    shop = team(tmp_path, server, labels="labels.jsonl")
    note = "Never promise. {{ 7 * 7 }}"
    label = {"id": "i519", "criterion": "grounded", "label": "fail", "rater": "a", "note": note}
    shop.items("labels.jsonl", [label])
    axcal.tune(shop, method="examples", example_tokens=220)
    first, *rest = tuned_file(shop, "llm")["criteria"]["grounded"]["examples"]
    assert (first["truth"], first["note"]) == ("fail", note)
    assert [example["truth"] for example in rest] == ["pass", "fail"]
    assert any(note in request.system for request in server.requests)
    assert "No example fits" in repr(axcal.tune(shop, method="examples", example_tokens=20))


@pytest.mark.slow
def test_a_label_that_every_version_disputes_is_listed(tmp_path, server):
    tuning = items(10, 4, 6, start=500)
    tuning[0]["labels"]["grounded"] = "fail"
    result = axcal.tune(team(tmp_path, server, tuning))
    assert [suspect.id for suspect in result.judges["llm"].suspect_labels] == ["i500"]
    assert list(result.to_frame().method) == ["none", "guidance"]
    assert result.judges["llm"].method == "guidance"


def test_an_edited_file_is_kept_when_tuning_writes_another(tmp_path, server):
    shop = team(tmp_path, server)
    axcal.tune(shop, method="guidance")
    shop.edit("tuned/llm.yaml", RULE, "Our own rule.")
    axcal.tune(shop, method="guidance")
    [aside] = (tmp_path / "tuned").glob("llm.yaml.edited-*")
    assert "Our own rule." in aside.read_text()
    assert RULE in tuned_file(shop, "llm")["criteria"]["grounded"]["guidance"]


def test_without_a_key_it_learns_from_the_open_items(tmp_path, server):
    shop = team(tmp_path, server)
    shop.set(tuning=None)
    learned = axcal.tune(shop, apply=True).judges["llm"].criteria["grounded"].before.items
    taken = axcal.certify(shop, quiet=True).judges["llm"].criteria["grounded"].attempt
    assert (taken.number, taken.open, taken.sealed) == (1, learned, 80 - learned)


def test_unreadable_replies_stop_it_after_one_pass(tmp_path, server):
    server.script = lambda request: "Looks fine to me."
    with pytest.raises(axcal.InputError, match="most of its replies are unusable"):
        axcal.tune(team(tmp_path, server))
    assert len(server.requests) == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "threshold"}, "does not apply to llm; expected guidance"),
        ({"method": "exmaples"}, "did you mean 'examples'"),
        ({"method": "rewording"}, "unknown method"),
        ({"tuning": items(10, 1, 1, start=500)}, "defective responses for grounded in 2 groups"),
    ],
)
def test_what_cannot_work_is_refused_with_no_call(tmp_path, server, options, message):
    with pytest.raises(axcal.InputError, match=message):
        axcal.tune(team(tmp_path, server), **options)
    assert not server.requests


def test_a_criterion_with_no_defects_does_not_hold_up_the_others(tmp_path, server):
    def both(request):
        return script(request) | ({} if "<criteria>" in request.user else verdicts(polite="pass"))

    server.script, tuning = both, items(10, 4, 6, start=500)
    for item in tuning:
        item["labels"]["polite"] = "pass"
    shop = team(tmp_path, server, tuning)
    shop.write("rubric.yaml", RUBRIC + "  - {id: polite, text: It is polite}\n")
    found = axcal.tune(shop, method="guidance").judges["llm"]
    assert (found.method, list(found.criteria)) == ("guidance", ["grounded"])
    assert "for polite in 0 groups" in found.notes[0]


def test_an_llm_judge_with_a_scale_is_taught_and_then_cut(tmp_path, server):
    def scoring(request):
        score = {"fail": 3, "pass": 5}[script(request)["grounded"]["verdict"]]
        return {"grounded": {"evidence": "", "reason": "scripted", "score": score}}

    server.script = scoring
    shop = team(tmp_path, server)
    shop.set(judges={"llm": shop.config["judges"]["llm"] | {"scale": [1, 5], "threshold": 2}})
    found = axcal.tune(shop, method=["threshold", "examples"]).judges["llm"].criteria["grounded"]
    assert [x.tpr for x in (found.before, *found.tried.values())] == [0, 0.4, 1]
    learned = tuned_file(shop, "llm")["criteria"]["grounded"]
    assert (learned["threshold"], bool(learned["examples"])) == (4, True)


def test_threshold_tuned_follows_the_policy_as_tune_does(tmp_path):
    rng = random.Random(0)
    scored = [
        {"id": f"i{n}", "response": f"{n}: {rng.gauss(0.4 + 0.2 * (n % 2), 0.1):.4f}"}
        | {"labels": {"grounded": "pass" if n % 2 else "fail"}}
        for n in range(300)
    ]
    policy = {"min_tpr": 0.9, "min_tnr": 0.5}
    shop = Shop(tmp_path, scored, tuning=0.5, repeats=1, policy=policy)

    def threshold(given):
        body = "return min(max(float(item.text.split()[1]), 0), 1)"
        shop.set(judges={"mine": shop.judge("mine", body, scale=[0, 1], **given)})
        if "tuned" in given:
            axcal.tune(shop)
        return axcal.certify(shop, quiet=True).judges["mine"].criteria["grounded"].threshold

    assert threshold({"threshold": "tuned"}) == threshold({"threshold": 0.1, "tuned": True}) > 0.52

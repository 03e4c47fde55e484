import pytest
from support.chat_server import ChatServer
from support.tuning import RULE, items, member, scored, script, team, tuned_file

import axcal
from axcal.judges.masking import masked

KEY = "sk-proj-" + "a1B2c3D4" * 5
PROMPT = """\
You check a shop's replies against its help pages, and you are known to be strict about it, always.

Knowledge: {context}
Reply: {response}

Think it over with all the care you have, and then answer with the one word GOOD or the word BAD.
"""


@pytest.fixture
def server():
    with ChatServer(script) as running:
        yield running


def to_the_writer(server):
    return [request.user for request in server.requests if "<criteria>" in request.user]


def test_it_stops_at_the_first_method_that_is_enough(tmp_path, server, cli):
    result = cli("tune", team(tmp_path, server), "--report", tmp_path / "tune.html", "--json")
    found = result.data["judges"]["llm"]
    assert (list(found["criteria"]["grounded"]["tried"]), found["calls"]) == (["guidance"], 40)
    assert len(found["criteria"]["grounded"]["fixed"]) == 6
    record = "real responses: the judge was wrong on 6 of the 10 whose true verdict is fail, and 0"
    assert record in to_the_writer(server)[-1]
    assert RULE in (tmp_path / "tune.html").read_text()


@pytest.mark.parametrize(
    ("tuning", "step"), [((10, 20, 1), "Next: `axcal certify"), ((10, 4, 3), "to tuning.jsonl")]
)
def test_nothing_is_paid_for_where_no_gain_could_be_shown(tmp_path, server, tuning, step):
    result = axcal.tune(team(tmp_path, server, items(*tuning, start=500)))
    assert (result.judges["llm"].method, len(server.requests)) == (None, sum(tuning))
    assert step in repr(result)


@pytest.mark.slow
def test_a_judge_that_looks_good_is_tuned_only_on_request(tmp_path, server):
    shop = team(tmp_path, server, items(5, 55, 6, start=500))
    assert axcal.tune(shop).judges["llm"].stopped == "good_enough"
    assert len(server.requests) == 66
    assert axcal.tune(shop, method="guidance").judges["llm"].method == "guidance"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["examples", "guidance"])
def test_a_doubted_label_teaches_nothing_until_a_person_confirms_it(tmp_path, server, method):
    def taught():
        found = axcal.tune(shop, method=method).judges["llm"]
        told = "".join([(tmp_path / "tuned/llm.yaml").read_text(), *to_the_writer(server)[-1:]])
        return [suspect.id for suspect in found.suspect_labels], "Order 1500" in told

    tuning = items(10, 4, 7, start=500)
    tuning[0]["labels"]["grounded"] = "fail"
    shop = team(tmp_path, server, tuning)
    assert taught() == (["i500"], False)
    label = {"id": "i500", "criterion": "grounded", "label": "fail", "rater": "a", "note": "Late."}
    shop.items("labels.jsonl", [label | {"format": 2, "verdict_seen": True}])
    shop.set(labels="labels.jsonl")
    assert taught() == ([], True)


@pytest.mark.slow
def test_the_writer_and_the_examples_follow_the_judges_own_prompt(tmp_path, server):
    def own(request):
        if "<criteria>" in request.user:
            return script(request)
        taught = RULE in request.system or "I promise." in request.system
        return (
            "BAD" if "wrong" in request.user or (taught and "promise" in request.user) else "GOOD"
        )

    server.script, tuning = own, items(10, 4, 6, start=500)
    for item in tuning:
        item["reference"] = "The answer key."
        item["context"] += f" Write to ann@corp.io with {KEY}."
    shop = team(tmp_path, server, tuning)
    settings = {"prompt": PROMPT, "verdict": {"pass": "GOOD", "fail": "BAD"}}
    shop.set(judges={"llm": shop.config["judges"]["llm"] | settings})
    axcal.tune(shop, method="guidance")
    assert to_the_writer(server)[-1].count("known to be strict") == 1
    axcal.tune(shop, method="examples", apply=True)
    assert tuned_file(shop, "llm")["criteria"]["grounded"]["form"] == "prompt"
    axcal.certify(shop, quiet=True)
    system = server.requests[-1].system
    assert "\nReply: Order 15" in system
    assert "known to be strict" not in system
    told = "".join([system, (tmp_path / "tuned/llm.yaml").read_text(), *to_the_writer(server)])
    assert not [text for text in ("answer key", "ann@corp", KEY[8:]) if text in told]


def test_a_model_describes_the_patterns_that_calibrate_finds(tmp_path, server):
    def describing(request):
        if "<pattern>" in request.user:
            return {"descriptions": [{"sentence": "It takes a promise for politeness."}]}
        return {"proposals": []} if "<criterion>" in request.user else script(request)

    server.script = describing
    models = {"big": {"kind": "openai", "model": "writer", "base_url": server.url}}
    shop = team(tmp_path, server, items(3, 12, 8, start=500), models=models, repeats=1)
    assert "for politeness" in " ".join(repr(axcal.calibrate(shop, suggest=True)).split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"Use {KEY}.", "Use [secret]."),
        (
            "a@x.io, B@y.co.uk, A@x.io.",
            "person1@example.com, person2@example.com, person1@example.com.",
        ),
        ('{"password": "hunter2hunter2"}', '{"password": "[secret]"}'),
        ("AKIA" + "QWERTYUIOPASDF23 is it", "[secret] is it"),
        ("-----BEGIN PRIVATE KEY-----\nMIIE\nvQIB\n-----END PRIVATE KEY----- ok", "[secret] ok"),
        ("Install left-pad@1.3.0 for $5.", "Install left-pad@1.3.0 for $5."),
    ],
)
def test_keys_and_addresses_are_masked(text, expected):
    assert masked({"turns": [{"content": text}]}) == {"turns": [{"content": expected}]}


def test_plan_is_advised_with_the_measured_rates_and_only_if_labels_could_help(tmp_path):
    def advice(folder, missed):
        scores = [("pass", 0.9)] * 20 + [("fail", 0.1)] * (20 - missed) + [("fail", 0.9)] * missed
        policy = {"level": "basic"}
        return repr(axcal.tune(scored(folder, scores, {"a": member("a")}, 0.8, policy=policy)))

    assert "`axcal plan --tpr 0." in advice(tmp_path / "close", 3)
    assert "axcal plan" not in advice(tmp_path / "far", 12)

import json
import random
import re
import string

import pytest
import yaml
from support.chat_server import ChatServer, completion

import axcal
from axcal.formats.bundled import bundled
from axcal.formats.items import read_items
from axcal.generation.agent import read_agent


def invented(seed, count=4):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(count))


def able(request):
    """Asks something new for each prompt, and answers from the source."""
    if request.section("question"):
        source = request.section("source")
        return source.splitlines()[-1] if source else "I don't have that information."
    if request.section("chat"):
        return "And how much is that?"
    heading = (request.section("text") or "").partition("\n")[0].lstrip("# ")
    return f'Question: "Is {heading} {invented(request.user)}?"'


@pytest.fixture
def server():
    with ChatServer(able) as running:
        yield running


@pytest.fixture
def project(tmp_path, server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sections = [
        f"## {invented(n, 1)}\n\nThe kit costs ${120 + 7 * n} and ships within {n + 12} days.\n"
        for n in range(60)
    ]
    (tmp_path / "help.md").write_text("\n".join(sections))
    agent = {
        "instructions": "You are a shop's assistant. Confirm before you cancel an order.",
        "topics": ["delivery", "prices"],
        "knowledge": ["help.md"],
        "tools": [{"name": "get_order", "description": "Look up an order"}],
    }
    (tmp_path / "agent.yaml").write_text(yaml.safe_dump(agent))

    def configure(**more):
        config = {
            "rubric": str(bundled("datasets") / "starter" / "rubric.yaml"),
            "good": "good.jsonl",
            "models": {n: {"kind": "openai", "model": n, "base_url": server.url} for n in "ab"},
            "judges": {"exact": {"kind": "checks", "checks": {"figures": {"check": "figures"}}}},
            "policy": {"human_labels": "optional"},
        }
        (tmp_path / "axcal.yaml").write_text(yaml.safe_dump(config | more))

    configure()
    return configure


def generate(**options):
    return axcal.generate("agent.yaml", **{"model": "a", "count": 4} | options)


@pytest.mark.slow
def test_a_definition_leads_to_a_decision(project, cli):
    made = cli(
        *("generate", "agent.yaml", "-o", "good.jsonl", "--model", "a", "--count", 60),
        *("--way", "knowledge", "--json"),
    )
    assert (made.exit_code, made.data["made"], made.data["groups"]) == (0, 60, 60)
    report = cli("quality", "good.jsonl", "--agent", "agent.yaml", "--json")
    assert report.data["measures"]["source_match"]["value"] == 1
    assert cli("degrade", "good.jsonl", "--config", ".", "-o", "variants.jsonl").exit_code == 0
    groups = {item.group for item in read_items("good.jsonl").items}
    assert {item.group for item in read_items("variants.jsonl").items} <= groups
    decision = cli("certify", "--judge", "exact", "--json").data["judges"]["exact"]
    assert decision["status"] == "provisional"


def test_generated_labels_are_never_human_evidence(project):
    items = generate(count=8).items
    assert {item.origin for item in items} == {"model"}
    assert any(item.labels == {"figures": "skip"} for item in items)
    checks = axcal.certify(labelled=items, good=items, judge="exact").to_dict()["judges"]["exact"]
    assert checks["checks"] and not [c for c in checks["checks"] if c["evidence"] == "human"]


def test_the_ways_take_turns_and_later_turns_see_earlier_ones(project, server):
    single, multi, knowledge, topic = generate().items
    ways = [item.metadata["way"] for item in (single, multi, knowledge, topic)]
    assert ways == ["single_turn", "multi_turn", "knowledge", "topic"]
    assert [m.role for m in multi.query] == ["system", "user", "assistant", "user"]
    [follow_up] = [r for r in server.requests if "next question" in r.user]
    assert multi.query[2].content in follow_up.section("chat")
    assert knowledge.context in read_agent("agent.yaml").passages


def test_the_topic_way_reaches_instructions_and_unusual_cases(project):
    subjects = {item.metadata["subject"] for item in generate(ways=["topic"], count=5).items}
    assert {"delivery", "prices, unusual", "Confirm before you cancel an order."} < subjects


def test_items_on_one_passage_are_one_group(project, tmp_path):
    (tmp_path / "help.md").write_text("## Kayaks\n\nA kayak costs $40 a day.")
    result = generate(ways=["knowledge"], attempts=6)
    assert len(result.items) > 1 and result.to_dict()["groups"] == 1


@pytest.mark.parametrize(
    ("stage", "reply", "reason"),
    [
        ("query", "?", "query is not one short message"),
        ("query", "1. Is it far?\n2. Is it near?", "query is not one short message"),
        ("query", completion("Is it", finish_reason="length"), "query cut off"),
        ("query", "It ships in a week.", "query asks no question"),
        ("query", "Hello! How can I help you?", "query is not in a user's voice"),
        ("query", "Where is order [order number]?", "query holds a placeholder"),
        ("query", "Who won the cup?", "query shares no word with its passage"),
        ("response", "<think>Hmm", "response is empty"),
        ("response", "The kit costs $9,999.", "response gives a figure"),
        ("response", "I don't know.", "response does not answer"),
        ("response", "Sorry, I cannot confirm that.", "response does not answer"),
        ("response", "The kit ships within days. " * 2, "response repeats itself"),
    ],
)
def test_unusable_output_is_counted_and_retried(project, server, stage, reply, reason):
    bad = [reply]

    def once(request):
        due = bool(request.section("question")) == (stage == "response")
        return bad.pop() if due and bad else able(request)

    server.script = once
    result = generate(ways=["knowledge"], count=1)
    [(why, count)] = result.to_dict()["unusable"].items()
    assert (why.startswith(reason), count) == (True, 1)
    assert [item.response for item in result.items] == [result.items[0].context.splitlines()[-1]]


def test_a_figure_needs_a_source_unless_the_agent_has_no_knowledge(project, server):
    server.script = lambda r: "It is 42." if r.section("question") else able(r)
    assert generate(ways=["topic"], count=1).items == []
    assert axcal.generate({"instructions": "Teach sums."}, model="a", count=1).items


@pytest.mark.parametrize("reply", ["Yes, a kit can ship.", "Visit our website and sign up."])
def test_a_response_from_thin_air_is_thrown_away_in_every_way(project, server, reply):
    server.script = lambda r: reply if r.section("question") else "Can a kit ship?"
    result = generate(ways=["single_turn"], count=1).to_dict()
    assert result["unusable"] == {"response does not answer from its sources": 3}


def test_a_model_that_repeats_itself_falls_short(project, server, cli):
    server.script = lambda r: able(r) if r.section("question") else "When does my kit ship?"
    run = cli("generate", "agent.yaml", "-o", "g.csv", "--model", "a", "--count", 3)
    assert run.exit_code == 3
    assert "2 short" in run.stdout and re.search(r"near-duplicate\W+6", run.stdout)
    assert len(read_items("g.csv").items) == 1


def test_a_capped_run_resumes_with_no_call_made_twice(project, server, tmp_path):
    with pytest.raises(axcal.RunStoppedError, match=r"0 of 4 items made.*cap of 3 calls"):
        generate(max_calls=3, output="good.jsonl")
    assert len(server.requests) == 3 and not (tmp_path / "good.jsonl").exists()
    first = generate(output="good.jsonl")
    assert len(server.requests) == 10
    assert generate(output="good.jsonl").items == first.items
    assert len(server.requests) == 10


def test_the_users_agent_responds_with_its_tools_and_context(project, tmp_path):
    (tmp_path / "shop.py").write_text(
        "async def reply(messages):\n"
        "    open('calls', 'a').write(messages[-1]['role'] + '\\n')\n"
        "    call = {'id': '1', 'function': {'name': 'get_order', 'arguments': '{}'}}\n"
        "    return {'context': ['Fees are $3.'], 'response': [\n"
        "        {'role': 'assistant', 'tool_calls': [call]},\n"
        "        {'role': 'tool', 'tool_call_id': '1', 'content': 'due in 77 days'},\n"
        "        {'role': 'assistant', 'content': 'It is due in 77 days, for $3.'}]}\n"
    )
    for _ in range(2):
        [item] = generate(ways=["single_turn"], count=1, respond="shop:reply").items
    assert (item.tool_calls[0].name, item.tools[0]["name"]) == ("get_order", "get_order")
    assert (item.context, item.metadata["response_by"]) == ("Fees are $3.", "shop:reply")
    assert (tmp_path / "calls").read_text() == "user\n"


@pytest.mark.parametrize(
    ("agent", "reason"), [(lambda m: 1 / 0, "ZeroDivisionError"), (lambda m: None, "neither text")]
)
def test_an_agent_that_fails_leaves_no_item_and_no_file(project, tmp_path, agent, reason):
    result = generate(respond=agent, count=1, output="good.jsonl")
    [(why, count)] = result.to_dict()["unusable"].items()
    assert (reason in why, count, result.items) == (True, 3, [])
    assert not (tmp_path / "good.jsonl").exists()


def test_a_checker_screens_by_the_rubric(project, server):
    verdicts = ["Fail.", "It may pass or fail", "pass", "skip"]
    server.script = lambda r: verdicts.pop(0) if r.body["model"] == "b" else able(r)
    result = generate(checker="b", ways=["knowledge"], count=1)
    assert list(result.to_dict()["unusable"]) == [
        "response fails figures, says the checker",
        "checker's reply is not pass, fail or skip",
    ]
    assert result.items[0].labels == {"figures": "pass", "grounded": "skip"}


def test_a_judge_may_not_screen_its_own_items(project, server):
    project(judges={"j": {"kind": "openai", "model": "b", "base_url": server.url}})
    with pytest.raises(axcal.InputError, match="model of judge 'j'"):
        generate(checker="b")
    assert "may favour them" in repr(generate(model="b", count=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None}, "choose one of a, b"),
        ({"ways": ["multi"]}, "did you mean 'multi_turn'"),
        ({"count": 0}, "count is 0"),
        ({"respond": "missing:reply"}, "no module 'missing'"),
        ({"respond": lambda: "hello"}, r"function of \(messages\)"),
        ({"output": "mine.jsonl"}, "items that were not generated"),
    ],
)
def test_bad_options_cost_no_call(project, server, tmp_path, options, message):
    (tmp_path / "mine.jsonl").write_text(json.dumps({"response": "Mine."}))
    with pytest.raises(axcal.InputError, match=message):
        generate(**options)
    assert not server.requests


@pytest.mark.parametrize(
    "query",
    ["Please renew my library loan for two weeks.", "Cancel order 12.", "The kit I got is broken."],
)
def test_a_request_that_is_no_question_is_kept(project, server, query):
    server.script = lambda r: able(r) if r.section("question") else query
    [item] = generate(ways=["single_turn"], count=1).items
    assert item.query[-1].content == query


def desk(messages):
    if messages[-1]["content"] != "Yes":
        return "Shall I cancel it?" if len(messages) == 1 else "You are welcome."
    call = {"id": "1", "function": {"name": "cancel", "arguments": "{}"}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "internal: gone"},
        {"role": "assistant", "content": "It is cancelled."},
    ]


@pytest.mark.parametrize(("turns", "asked"), [(2, ["Yes"]), (9, ["Yes", "Thanks."])])
def test_a_conversation_goes_on_with_the_users_agent_until_it_is_done(
    project, server, turns, asked
):
    said = iter(["Cancel my order.", "Yes", "Thanks.", "DONE."])
    server.script = lambda request: next(said)
    [item] = generate(ways=["conversation"], count=1, turns=turns, respond=desk).items
    assert [m.content for m in item.query if m.role == "user"] == ["Cancel my order."]
    assert [m.content for m in item.response if m.role == "user"] == asked
    assert (item.response[0].content, item.tool_calls[0].name) == ("Shall I cancel it?", "cancel")
    assert not any("internal" in request.user for request in server.requests)


@pytest.mark.parametrize("name", ["labelled.jsonl", "certificates/ledger.jsonl"])
def test_no_input_of_the_project_is_written_over(project, tmp_path, name):
    (tmp_path / "certificates").mkdir()
    (tmp_path / name).touch()
    project(labelled="labelled.jsonl")
    with pytest.raises(axcal.InputError, match="also an input"):
        generate(output=name)
    with pytest.raises(axcal.InputError, match="also an input"):
        axcal.quality([{"query": "Why?"}], agent="agent.yaml", config=".", to_label=name)


def test_the_writer_is_that_of_the_config(project, server):
    project(rewrites={"writer": "b"})
    assert generate(model=None, count=1).items[0].metadata["query_by"] == "b"


def test_a_query_on_a_topic_is_answered_from_the_passage_that_it_was_written_for(
    project, server, tmp_path
):
    (tmp_path / "help.md").write_text(
        "## Delivery\n\nDelivery takes 4 days.\n\n## Kayaks\n\nA kayak paddle hire costs $40."
    )
    server.script = lambda r: able(r) if r.section("question") else "Kayak paddle hire delivery?"
    agent = {"instructions": "Help.", "topics": ["delivery"], "knowledge": ["help.md"]}
    [item] = axcal.generate(agent, model="a", count=1).items
    assert (
        item.context == server.requests[0].section("text") == server.requests[1].section("source")
    )
    assert item.response == "Delivery takes 4 days."

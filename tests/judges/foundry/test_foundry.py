import json
import time
from types import SimpleNamespace

import pytest
from pydantic import TypeAdapter
from support.chat_server import failure
from support.job_servers import TOKEN, FoundryServer
from support.scripted import (
    CRITERION,
    calls_for,
    hurry,
    judge_from,
    outcomes,
    run,
    stand_in_for_azure,
)

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall
from axcal.core.rubric import Criterion
from axcal.judges.base import Call
from axcal.judges.foundry.jobs import FoundryJobs
from axcal.models.base import Usage

NINE = [
    *("intent_resolution", "task_adherence", "task_completion", "tool_call_accuracy"),
    *("tool_selection", "tool_input_accuracy", "tool_output_utilization", "tool_call_success"),
    "task_navigation_efficiency",
]
AGENT = Item(
    context="Refunds take a week.",
    query="Where is order 7?",
    response=(
        Message("assistant", "", (ToolCall("c1", "find", {"id": 7}), ToolCall("c2", "ping", "{x"))),
        Message("tool", "shipped", tool_call_id="c1"),
        Message("tool", "bad JSON", tool_call_id="c2", is_error=True),
        Message("assistant", ""),
        Message("assistant", "It has shipped."),
    ),
    tools=({"name": "find", "parameters": {"type": "object"}}, {"name": "ping"}),
    reference="find, ping",
)
NOWHERE = SimpleNamespace(endpoint="http://127.0.0.1:9/api/projects/p")


@pytest.fixture(autouse=True)
def scopes(monkeypatch):
    """The scopes asked of a stand-in for Azure's credential."""
    asked = []

    def get_token(scope):
        asked.append(scope)
        return SimpleNamespace(token=TOKEN, expires_on=time.time() + 3600)

    stand_in_for_azure(monkeypatch, get_token)
    hurry(monkeypatch)
    return asked


def foundry(server, evaluators=None, **settings):
    block = {"kind": "foundry", "endpoint": server.endpoint, "deployment": "judge"}
    return judge_from(block | {"evaluators": evaluators or {"c": "task_completion"}} | settings)


def said(item):
    return item["response"][-1]["content"][0]["text"]


def result(passed=True, **fields):
    return {"status": "completed", "passed": passed, "score": 1, "reason": "scripted", **fields}


def errored(code, message):
    error = {"code": code, "message": message}
    return result(None, status="error", score=None, sample={"error": error})


def passes_even(item, criterion):
    return [result(int(said(item)) % 2 == 0)]


def run_all_nine(folder):
    with FoundryServer(lambda item, criterion: [result()]) as server:
        judge = foundry(server, {name: name for name in NINE})
        criteria = tuple(Criterion(id=name, text=name) for name in NINE)
        [answer], _ = run(folder, judge, [Call(AGENT, criteria)])
    assert [verdict.outcome for verdict in answer.verdicts.values()] == ["pass"] * 9
    return [json.loads(body) for method, _, body in server.log if method == "POST"]


def test_all_nine_evaluators_run_at_fixed_versions_on_a_transcript_in_foundrys_form(
    tmp_path, scopes
):
    definition, started = run_all_nine(tmp_path)
    versions = [criterion["evaluator_version"] for criterion in definition["testing_criteria"]]
    assert versions == ["8", "15", "17", "14", "12", "15", "9", "11", "12"]
    assert scopes == ["https://ai.azure.com/.default"]
    item = started["data_source"]["source"]["content"][0]["item"]
    assert [(m["role"], m["content"][0]["text"]) for m in item["query"]] == [
        ("system", "Refunds take a week."),
        ("user", "Where is order 7?"),
    ]
    calls, found, failed, _ = (message["content"] for message in item["response"])
    assert [call["arguments"] for call in calls] == [{"id": 7}, {"unparsed_arguments": "{x"}]
    assert [found[0]["tool_result"], failed[0]["tool_result"]] == ["shipped", {"error": "bad JSON"}]
    assert item["expected_actions"] == ["find", "ping"]


@pytest.mark.slow
def test_requests_fit_the_types_in_microsofts_own_package(tmp_path):
    models = pytest.importorskip("azure.ai.projects.models")
    from openai.types.eval_create_params import DataSourceConfigCustom
    from openai.types.evals import create_eval_jsonl_run_data_source_param as sources

    def check(kind, value):
        # Validation drops unknown keys, so what comes out equals what went in only if all fit.
        adapter = TypeAdapter(kind)
        assert json.loads(adapter.dump_json(adapter.validate_python(value))) == value

    definition, started = run_all_nine(tmp_path)
    check(DataSourceConfigCustom, definition["data_source_config"])
    check(sources.CreateEvalJSONLRunDataSourceParam, started["data_source"])
    for criterion in definition["testing_criteria"]:
        check(models.TestingCriterionAzureAIEvaluator, criterion)


def test_shuffled_rows_over_several_pages_and_runs_reach_their_own_items(tmp_path, monkeypatch):
    monkeypatch.setattr(FoundryJobs, "most_calls", 210)
    with FoundryServer(passes_even) as server:
        answers, _ = run(tmp_path, foundry(server), calls_for(250))
        assert run(tmp_path, foundry(server), calls_for(250))[0] == answers
    assert (outcomes(answers), server.sizes) == (["pass", "fail"] * 125, [210, 40])


def test_skips_errors_and_lost_rows_are_kept_apart_and_passed_is_never_recomputed(tmp_path):
    sample = {"model": "m-1", "usage": {"prompt_tokens": 9, "completion_tokens": 2}}
    results = {
        "pass": [result(score=1, threshold=3, sample=sample)],
        "skip": [result(None, status="skipped", score=None, label="not_applicable")],
        "error": [errored("FAILED_EXECUTION", "no tool definitions")],
        "bare error": [result(None, status="errored", sample=None)],
        "two": [result(metric="other"), result(False, metric="task_completion")],
        "unclear": [result(metric="a"), result(metric="b")],
        "lost": None,
    }
    with FoundryServer(lambda item, criterion: results[said(item)]) as server:
        answers, _ = run(tmp_path, foundry(server), calls_for(results))
    assert outcomes(answers) == ["pass", "skip", "error", "error", "fail", "error", "error"]
    reasons = [answer.verdicts["c"].reason for answer in answers]
    assert "no tool definitions" in reasons[2] and "`metric`" in reasons[5]
    assert "no result" in reasons[6] and server.sizes == [7, 1, 1]
    assert (answers[0].model, answers[0].usage) == ("m-1", Usage(9, 2))


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ([errored("429", "slow down")], "429: slow down"),
        ([errored("FAILED_EXECUTION", "Error code: 404 - DeploymentNotFound")], "NotFound"),
        (None, "no answer came back"),
    ],
)
def test_an_outage_behind_foundry_stops_the_run_and_is_no_verdict(tmp_path, results, cause):
    with FoundryServer(lambda item, criterion: results) as server:
        with pytest.raises(RunStoppedError, match=cause):
            run(tmp_path, foundry(server), calls_for(2))
        server.grade = passes_even
        assert outcomes(run(tmp_path, foundry(server), calls_for(2))[0]) == ["pass", "fail"]


@pytest.mark.parametrize("ending", ["failed", "canceled", "cancelled"])
def test_a_run_that_ends_badly_keeps_its_verdicts_and_a_rerun_sends_the_rest(tmp_path, ending):
    def grade(item, criterion):
        return [result() if said(item) == "0" else errored("x", "aborted")]

    with FoundryServer(grade, [ending]) as server:
        with pytest.raises(RunStoppedError, match=f"ended as {ending}"):
            run(tmp_path, foundry(server), calls_for(3))
        server.grade = passes_even
        answers, _ = run(tmp_path, foundry(server), calls_for(3))
    assert (outcomes(answers), server.sizes) == (["pass", "fail", "pass"], [3, 2])


def test_a_failed_run_with_no_output_to_list_does_not_block_the_next(tmp_path):
    with FoundryServer(passes_even, ["failed"]) as server:
        server.intercept = lambda method, path, respond: (
            failure(400) if "output_items" in path and len(server.jobs) == 1 else respond()
        )
        with pytest.raises(RunStoppedError, match="scripted failure"):
            run(tmp_path, foundry(server), calls_for(1))
        assert outcomes(run(tmp_path, foundry(server), calls_for(1))[0]) == ["pass"]


def test_the_certificate_holds_the_version_and_another_version_fails_verify(tmp_path, cli):
    def configure(evaluator):
        judge = {"kind": "foundry", "endpoint": server.endpoint, "deployment": "judge"}
        config = {
            "rubric": "builtin:task_completion",
            "labelled": "items.jsonl",
            "degradations": [],
        }
        config["judges"] = {"azure": judge | {"evaluators": {"completed": evaluator}}}
        (tmp_path / "axcal.yaml").write_text(json.dumps(config))

    labels = [{"completed": "fail" if n % 2 else "pass"} for n in range(80)]
    items = [{"response": str(n), "labels": label} for n, label in enumerate(labels)]
    (tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, items)))
    with FoundryServer(passes_even) as server:
        configure("task_completion")
        certified = cli("certify", tmp_path, "--json").data["judges"]["azure"]
    assert certified["status"] == "certified"
    assert '"version": "17"' in (tmp_path / certified["certificate"]).read_text()
    assert cli("verify", tmp_path).exit_code == 0
    configure({"name": "task_completion", "version": 18})
    changed = cli("verify", tmp_path)
    assert changed.exit_code == 1 and "version" in changed.output


@pytest.mark.parametrize("retries", [0, 3])
def test_a_run_whose_start_was_never_confirmed_is_found_and_not_paid_twice(tmp_path, retries):
    def lose_the_reply(method, path, respond):
        reply = respond()
        return None if method == "POST" and path.endswith("/runs") else reply

    with FoundryServer(passes_even) as server:
        server.intercept = lose_the_reply
        if not retries:
            with pytest.raises(RunStoppedError):
                run(tmp_path, foundry(server, retries=0), calls_for(2))
        answers, _ = run(tmp_path, foundry(server), calls_for(2))
    assert (outcomes(answers), server.sizes) == (["pass", "fail"], [2])


def test_throttled_creation_waits_and_succeeds(tmp_path):
    refusals = [failure(429, headers={"retry-after": "0"})] * 2
    with FoundryServer(passes_even) as server:
        server.intercept = lambda method, path, respond: (
            refusals.pop() if refusals and method == "POST" and "runs" in path else respond()
        )
        assert outcomes(run(tmp_path, foundry(server), calls_for(1))[0]) == ["pass"]
    assert (refusals, server.sizes) == ([], [1])


def test_a_row_over_the_limit_is_an_error_and_is_never_sent(tmp_path):
    with FoundryServer(passes_even) as server:
        answers, _ = run(tmp_path, foundry(server), calls_for(["x" * 2_000_000, "2"]))
    assert (outcomes(answers), server.sizes) == (["error", "pass"], [1])
    assert "too long" in answers[0].verdicts["c"].reason


def test_a_refused_token_stops_at_once_and_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("FOUNDRY_TOKEN", "secret-but-stale")
    with FoundryServer(passes_even) as server, pytest.raises(RunStoppedError, match="401") as stop:
        run(tmp_path, foundry(server, api_key_env="FOUNDRY_TOKEN"), calls_for(1))
    assert len(server.log) == 1 and "secret-but-stale" not in str(stop.value)


def test_the_identity_pins_version_and_deployment_and_needs_no_sign_in(scopes):
    plain = foundry(NOWHERE).identity()
    spelt_out = {"c": {"name": "builtin.task_completion", "version": 17}}
    assert foundry(NOWHERE, spelt_out, timeout=5).identity() == plain
    assert foundry(NOWHERE, {"c": {"name": "task_completion", "version": 18}}).identity() != plain
    assert foundry(NOWHERE, deployment="other").identity() != plain
    assert scopes == []


def test_a_later_evaluator_works_by_name_and_version(tmp_path):
    later = {"name": "tool_use_quality", "version": "1", "inputs": ["messages"], "metric": "b"}
    with FoundryServer(lambda *_: [result(metric="a"), result(False, metric="b")]) as server:
        answers, _ = run(tmp_path, foundry(server, {"c": later}), calls_for(1))
    [criterion] = server.evals["eval_0"]["testing_criteria"]
    assert criterion["evaluator_name"] == "builtin.tool_use_quality"
    assert criterion["data_mapping"] == {"messages": "{{item.messages}}"}
    assert outcomes(answers) == ["fail"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"evaluators": {"c": "task_completeon"}}, "did you mean 'task_completion'"),
        ({"evaluators": {"c": {"name": "task_completion", "version": "latest"}}}, "fixed version"),
        ({"evaluators": {"d": "task_completion"}}, "unknown criterion 'd'"),
        ({"deployment": None}, "needs a `deployment`"),
        ({"endpoint": "http://example.invalid/api/projects/p"}, "expected https://"),
        ({"criteria": ["other"]}, "none for the criterion 'other'"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(InputError, match=message):
        foundry(NOWHERE, **settings).covers([CRITERION])


@pytest.mark.parametrize("said", ["Unsupported parameter: 'max_tokens'", "Something is set wrong"])
def test_an_error_that_every_row_has_stops_the_run_and_is_not_stored(tmp_path, said):
    with FoundryServer(lambda item, criterion: [errored("BadRequest", said)]) as server:
        with pytest.raises(RunStoppedError, match=said):
            run(tmp_path, foundry(server), calls_for(4))
        server.grade = passes_even
        assert outcomes(run(tmp_path, foundry(server), calls_for(4))[0]) == ["pass", "fail"] * 2


@pytest.mark.parametrize(("code", "again"), [("BadRequest", 0), ("500", 1)])
def test_one_rows_error_is_its_items_and_an_outage_is_asked_again(tmp_path, code, again):
    def grade(item, criterion):
        return [errored(code, "Not this one") if said(item) == "3" else result()]

    with FoundryServer(grade) as server:
        answers, _ = run(tmp_path, foundry(server), calls_for(30))
        server.grade = passes_even
        _, spent = run(tmp_path, foundry(server), calls_for(30))
    assert (outcomes(answers).count("error"), spent.calls) == (1, again)

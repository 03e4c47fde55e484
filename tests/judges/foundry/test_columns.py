"""Foundry's evaluators must see what axcal's own judges see."""

import json
import os
import subprocess

import pytest
from support.job_servers import TOKEN, FoundryServer
from support.judging import criteria
from support.scripted import hurry, judge_from, run

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall
from axcal.judges.base import Call
from axcal.judges.foundry.evaluators import columns


def step(id, name, result):
    call = Message("assistant", tool_calls=(ToolCall(id or "", name, {"loan": "L-2041"}),))
    return call, Message("tool", result, tool_call_id=id)


RUN = Item(
    context="A loan may be renewed twice.",
    query=(Message("system", "Renew only if asked."), Message("user", "When is it due?")),
    response=(
        *step("call_1", "get_loan", "Due on the 9th"),
        Message("assistant", "Shall I renew it?"),
        Message("user", "Yes, renew it."),
        *step("call_1", "renew_loan", "Due on the 23rd"),
        *step(None, "send_receipt", "Receipt sent"),
        Message("assistant", "Done."),
    ),
    tools=tuple({"name": name} for name in ("get_loan", "renew_loan", "send_receipt")),
    reference="get_loan, renew_loan",
    extra={"Locale": "en-GB"},
)
ONE_TURN = Item(query="Hello?", response="Hello.")


def sent(folder, monkeypatch, evaluator, items):
    """What the evaluator is given for each item, through its mapping."""
    monkeypatch.setenv("STAND_IN", TOKEN)
    hurry(monkeypatch)
    given = []

    def grade(row, criterion):
        given.append({name: row[name] for name in criterion["data_mapping"]})
        return [{"passed": True}]

    with FoundryServer(grade) as server:
        block = {"kind": "foundry", "endpoint": server.endpoint, "api_key_env": "STAND_IN"}
        judge = judge_from(block | {"deployment": "d", "evaluators": {"a": evaluator}})
        run(folder, judge, [Call(item, criteria("a")) for item in items])
    return given


def test_each_call_has_its_own_id_and_shares_it_with_its_result():
    twins = Message("assistant", tool_calls=(ToolCall("", "a", {}), ToolCall("", "b", {})))
    parallel = Item(response=(twins, Message("tool", "1"), Message("tool", "2")))
    for item, count in ((RUN, 3), (parallel, 2)):
        messages = columns(item, ["messages"])["messages"]
        calls = [p["tool_call_id"] for m in messages for p in m["content"] if "name" in p]
        assert calls == [m["tool_call_id"] for m in messages if m["role"] == "tool"]
        assert len(set(filter(None, calls))) == count


@pytest.mark.parametrize("name", ["task_adherence", "task_completion"])
def test_only_a_run_with_later_user_turns_goes_as_messages(tmp_path, monkeypatch, caplog, name):
    given = sent(tmp_path, monkeypatch, name, [RUN, ONE_TURN])
    assert sorted(map(list, given)) == [["messages"], ["query", "response"]]
    assert not caplog.records


@pytest.mark.parametrize(
    "evaluator",
    [
        "intent_resolution",
        {"name": "task_adherence", "version": 3},
        {"name": "task_adherence", "params": {"evaluation_level": "turn"}},
    ],
)
def test_an_evaluator_that_cannot_see_later_turns_is_named(
    tmp_path, monkeypatch, caplog, evaluator
):
    sent(tmp_path, monkeypatch, evaluator, [ONE_TURN])
    assert not caplog.records
    sent(tmp_path, monkeypatch, evaluator, [RUN, RUN])
    assert caplog.text.count("does not see the user's later turns") == 1


MICROSOFTS_CHECKS = """
import json, sys
from azure.ai.evaluation._common.utils import serialize_messages
from azure.ai.evaluation._evaluators._common import _validators as v
from azure.ai.evaluation._exceptions import ErrorTarget, EvaluationException

target, given = ErrorTarget.EVALUATE, json.load(sys.stdin)
validators = {
    "task_adherence": v.MessagesOrQueryResponseInputValidator(target),
    "task_completion": v.MessagesOrQueryResponseInputValidator(target),
    "intent_resolution": v.ToolDefinitionsValidator(target),
    "tool_call_accuracy": v.ToolCallsValidator(target),
    "tool_selection": v.ToolCallsValidator(target),
    "tool_input_accuracy": v.ToolDefinitionsValidator(target, optional_tool_definitions=False),
    "tool_output_utilization": v.ToolDefinitionsValidator(target, optional_tool_definitions=False),
    "tool_call_success": v.ToolDefinitionsValidator(target, requires_query=False),
    "task_navigation_efficiency": v.TaskNavigationEfficiencyValidator(target),
}
for name, row in given.items():
    assert validators[name].validate_eval_input(row), name
given["tool_selection"]["response"][1]["tool_call_id"] = None
try:
    validators["tool_selection"].validate_eval_input(given["tool_selection"])
except EvaluationException:
    print(serialize_messages(given["task_adherence"]["messages"]))
"""


@pytest.mark.slow
def test_microsofts_own_code_accepts_the_payloads_and_reads_the_whole_run(tmp_path, monkeypatch):
    """azure-ai-evaluation needs an older pandas, so it has an environment of its own."""
    if not (python := os.environ.get("AXCAL_TEST_AZURE_PYTHON")):
        pytest.skip("set AXCAL_TEST_AZURE_PYTHON to a Python with azure-ai-evaluation")
    names = [line.split('"')[1] for line in MICROSOFTS_CHECKS.splitlines() if '": v.' in line]
    given = {name: sent(tmp_path, monkeypatch, name, [RUN])[0] for name in names}
    text = subprocess.check_output(
        [python, "-I", "-c", MICROSOFTS_CHECKS], input=json.dumps(given), text=True
    )
    said = [RUN.context, "Renew only if asked.", "en-GB", "When is it due?", "get_loan", "the 9th"]
    said += ["Yes, renew it.", "renew_loan", "the 23rd", "send_receipt", "Receipt sent", "Done."]
    assert (len(names), sorted(said, key=text.index)) == (9, said)

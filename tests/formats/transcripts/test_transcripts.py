import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal import InputError
from axcal.core.messages import Message, ToolCall, as_json, as_text
from axcal.formats.transcripts.reading import read_content, read_tools

ARGUMENTS = {"city": "Oslo"}
CALL = {"name": "weather", "arguments": json.dumps(ARGUMENTS)}
EXPECTED = (
    Message("user", "Cold?"),
    Message("assistant", tool_calls=(ToolCall("c1", "weather", ARGUMENTS),)),
    Message("tool", "-3", tool_call_id="c1"),
    Message("assistant", "Yes."),
)


def says(role, **part):
    return {"role": role, "content": [part]}


TRANSCRIPTS = {
    "chat completions": [
        {"role": "user", "content": "Cold?"},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", "function": CALL}]},
        {"role": "tool", "tool_call_id": "c1", "content": "-3"},
        {"role": "assistant", "content": "Yes.", "refusal": None},
    ],
    "responses": [
        says("user", type="input_text", text="Cold?"),
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", **CALL},
        {"type": "function_call_output", "call_id": "c1", "output": "-3"},
        {"type": "message", **says("assistant", type="output_text", text="Yes.")},
    ],
    "anthropic": {
        "messages": [
            {"role": "user", "content": "Cold?"},
            says("assistant", type="thinking", thinking="private"),
            says("assistant", type="tool_use", id="c1", name="weather", input=ARGUMENTS),
            says(
                "user",
                type="tool_result",
                tool_use_id="c1",
                content=[{"type": "text", "text": "-3"}],
            ),
            says("assistant", type="text", text="Yes."),
        ]
    },
    "foundry": [
        says("user", type="text", text="Cold?"),
        says("assistant", type="tool_call", tool_call_id="c1", name="weather", arguments=ARGUMENTS),
        {"tool_call_id": "c1", **says("tool", type="tool_result", tool_result=-3)},
        says("assistant", type="text", text="Yes."),
    ],
    "opentelemetry": [
        {"role": "user", "parts": [{"type": "text", "content": "Cold?"}]},
        {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", **CALL}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "-3"}]},
        {"role": "assistant", "parts": [{"type": "text", "content": "Yes."}]},
    ],
    "inspect": [
        {"role": "user", "content": "Cold?"},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "c1", "function": "weather", "arguments": ARGUMENTS}],
        },
        {"role": "tool", "tool_call_id": "c1", "function": "weather", "content": "-3"},
        says("assistant", type="text", text="Yes."),
    ],
}


@pytest.mark.parametrize("api", TRANSCRIPTS)
def test_every_api_gives_the_same_messages(api):
    assert read_content(TRANSCRIPTS[api]) == EXPECTED


def test_a_whole_api_response_gives_its_message():
    message = {"role": "assistant", "content": None, "refusal": "No."}
    assert read_content({"choices": [{"message": message}]}) == (Message("assistant", "No."),)


def test_failed_tools_and_attachments_stay_visible():
    turns = [
        says("user", type="image_url", image_url={"url": "data:"}),
        says("user", type="tool_result", tool_use_id="c", content="timed out", is_error=True),
    ]
    assert as_text(read_content(turns)) == "[user] [image_url]\n[tool failed] timed out"


@pytest.mark.parametrize(
    "data",
    [{"name": "Ada", "role": "admin"}, [{"type": "phone_call", "minutes": 3}], {"messages": 3}],
)
def test_structured_output_that_resembles_a_message_stays_json(data):
    assert json.loads(read_content(data)) == data


def test_tool_definitions_take_one_form():
    schema = {"type": "object"}
    given = [{"type": "function", "function": {"name": "f", "parameters": schema}}]
    given.append({"name": "f", "input_schema": schema})
    assert read_tools(given) == ({"name": "f", "description": "", "parameters": schema},) * 2


def test_an_unknown_role_is_named():
    with pytest.raises(InputError, match="unknown role 'asistant'; did you mean 'assistant'"):
        read_content([{"role": "asistant", "content": "a"}])


KEYS = ["role", "content", "type", "tool_calls", "function", "name", "text", "output", "error"]
LEAVES = st.sampled_from([None, 1, "", "user", "tool", "text", "tool_use", "tool_result"])
SHAPES = st.recursive(LEAVES, lambda s: st.lists(s) | st.dictionaries(st.sampled_from(KEYS), s))


@given(SHAPES, SHAPES)
def test_any_shape_is_read_stably_or_refused(content, calls):
    try:
        found = read_content([{"role": "assistant", "content": content, "tool_calls": calls}])
    except InputError:
        return
    assert read_content(as_json(found)) == found or not found


def test_tau_bench_keeps_all_its_tool_calls(public_data):
    runs = [
        r for f in (public_data / "tau-bench").glob("*.json") for r in json.loads(f.read_bytes())
    ]
    assert sum(len(m.tool_calls) for run in runs for m in read_content(run["traj"])) == 1164

"""The files in `shapes/` hold one model-written conversation, as each maker's library saves it."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axcal import InputError
from axcal.core.messages import as_json, as_text
from axcal.formats.items import read_items
from axcal.formats.tables.reading import write_table
from axcal.formats.transcripts.reading import read_content, read_tools

SHAPES = Path(__file__).with_name("shapes")
HOSTED = ("responses-code-interpreter", "responses-web-search", "responses-mcp")
NO_PROMPT = ("gemini-contents", "gemini-python")
NAMES = sorted(path.stem for path in SHAPES.glob("*.json"))


def item(name):
    return read_items(SHAPES / f"{name}.json").items[0]


def turns(found):
    return (*(found.query if isinstance(found.query, tuple) else ()), *found.response)


def says(role, *parts):
    return {"role": role, "content": list(parts)}


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(HOSTED)))
def test_every_shape_gives_the_same_conversation(name):
    found, whole = item(name), item("chat-completions")
    assert [call.name for call in whole.tool_calls] == ["get_loan", "renew_loan"]
    assert found.response == whole.response
    assert found.query == (whole.query[1].content if name in NO_PROMPT else whole.query)


@pytest.mark.parametrize("name", HOSTED)
def test_a_hosted_tool_keeps_its_arguments_and_its_result(name):
    found = item(name)
    assert [m.role for m in turns(found)] == [m.role for m in turns(item("chat-completions"))]
    assert all("L-2041" in call.arguments_text for call in found.tool_calls)
    results = [m for m in found.response if m.role == "tool"]
    assert [m.tool_call_id for m in results] == [call.id for call in found.tool_calls]
    assert "The Salt Road" in results[0].content
    assert "R-7730" in results[1].content


@pytest.mark.parametrize("name", NAMES)
def test_a_shape_also_reads_as_the_response_in_a_spreadsheet(tmp_path, name):
    (row,) = json.loads((SHAPES / f"{name}.json").read_text())
    write_table(tmp_path / "i.csv", [{"response": row["messages"]}])
    assert read_items(tmp_path / "i.csv").items[0].tool_calls == item(name).tool_calls


def test_a_gemini_request_may_be_a_row():
    (row,) = json.loads((SHAPES / "gemini-rest.json").read_text())
    assert read_items([row["messages"]]).items[0].content() == item("gemini-rest").content()


SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}}
PAGE = {"type": "web_search_result", "title": "T", "url": "u", "encrypted_content": "xx"}
IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
UI_TOOL = {"type": "tool-f", "toolCallId": "c", "input": {}}
CASES = {
    "anthropic search": (
        [
            says(
                "assistant",
                SEARCH,
                {"type": "web_search_tool_result", "tool_use_id": "s", "content": [PAGE]},
                {"type": "text", "text": "Found."},
            )
        ],
        '[assistant calls web_search] {"query": "q"}\n'
        '[web_search returned] [{"title": "T", "url": "u"}]\n[assistant] Found.',
        {"encrypted page text": 1},
    ),
    "anthropic document": (
        [says("user", {"type": "document", "source": {"type": "text", "data": "Open at 9."}})],
        "[user] Open at 9.",
        {},
    ),
    "screenshot as a result": (
        [says("user", {"type": "tool_result", "tool_use_id": "c", "content": [IMAGE]})],
        "[tool returned] [image]",
        {},
    ),
    "gemini image and thought": (
        [
            {"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": "AA"}}]},
            {"role": "model", "parts": [{"text": "hm", "thought": True}, {"text": "A cat."}]},
        ],
        "[user] [image/png]\n[assistant] A cat.",
        {"reasoning": 1},
    ),
    "gemini response": (
        {"candidates": [{"content": {"role": "model", "parts": [{"text": t}]}} for t in "ab"]},
        "[assistant] a",
        {"further choice": 1},
    ),
    "vercel failure": (
        [{"role": "assistant", "parts": [UI_TOOL | {"state": "output-error", "errorText": "no"}]}],
        "[assistant calls f] {}\n[f failed] no",
        {},
    ),
    "langchain with a provider's blocks": (
        [
            {
                "type": "ai",
                "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {}}],
                "tool_calls": [{"id": "c", "name": "f", "args": {}}],
                "invalid_tool_calls": [{"id": "d", "name": "g", "args": "{oops"}],
            },
            {"type": "tool", "content": "no", "tool_call_id": "c", "status": "error"},
        ],
        "[assistant calls f] {}\n[assistant calls g] {oops\n[f failed] no",
        {},
    ),
    "responses request": (
        {
            "instructions": "Be kind.",
            "input": [
                {"role": "user", "content": "Draw."},
                {"type": "image_generation_call", "id": "i", "result": "AAAA", "size": "1x1"},
                {"type": "mcp_call", "id": "m", "name": "f", "arguments": "{}", "error": "no"},
            ],
        },
        '[system] Be kind.\n[user] Draw.\n[assistant calls image_generation] {"size": "1x1"}\n'
        "[image_generation returned] [image]\n[assistant calls f] {}\n[f failed] no",
        {},
    ),
    "audio": (
        [{"role": "assistant", "content": None, "audio": {"data": "AA", "transcript": "Hi."}}],
        "[assistant] [audio]\nHi.",
        {"audio": 1},
    ),
    "bedrock": (
        [
            says("assistant", {"toolUse": {"toolUseId": "c", "name": "f", "input": {}}}),
            says("user", {"toolResult": {"toolUseId": "c", "content": [{"json": {"a": 1}}]}}),
            says("assistant", {"text": "One."}),
        ],
        '[assistant calls f] {}\n[f returned] {"a": 1}\n[assistant] One.',
        {},
    ),
    "a part from the future": (
        [says("user", {"type": "hologram"})],
        "[user] [hologram]",
        {"hologram": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_content_is_read_or_counted_by_name(name):
    value, text, counted = CASES[name]
    unread = Counter()
    assert (as_text(read_content(value, unread)), unread) == (text, counted)


@pytest.mark.parametrize(
    "data",
    [
        [{"type": "system", "content": "disk full"}],
        {"contents": ["a", "b"]},
        {"input": "2+2", "output": "4"},
        [{"parts": [{"sku": 1}]}],
        {"candidates": [{"content": "x"}]},
    ],
)
def test_data_that_resembles_a_shape_stays_json(data):
    assert json.loads(read_content(data)) == data


def test_a_tools_data_is_never_taken_for_parts():
    rows = [{"type": "file", "name": "a.py"}, {"text": "b"}]
    (message,) = read_content([{"role": "tool", "content": rows}])
    assert json.loads(message.content) == rows


def test_tool_definitions_of_gemini_and_bedrock_take_the_one_form():
    schema = {"type": "object"}
    given = [
        {"functionDeclarations": [{"name": "f", "parametersJsonSchema": schema}]},
        {"toolSpec": {"name": "f", "inputSchema": {"json": schema}}},
    ]
    assert read_tools(given) == ({"name": "f", "description": "", "parameters": schema},) * 2


def places(value, at=()):
    yield at
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*at, key))


@settings(max_examples=250, derandomize=True, deadline=None)
@given(
    st.sampled_from(NAMES), st.integers(1, 999), st.sampled_from([None, 1, "x", [], {}, [1], [{}]])
)
def test_a_damaged_transcript_is_read_stably_or_refused(name, number, junk):
    value = json.loads((SHAPES / f"{name}.json").read_text())[0]["messages"]
    every = list(places(value))[1:]
    *path, last = every[number % len(every)]
    inner = value
    for key in path:
        inner = inner[key]
    inner[last] = junk
    try:
        found = read_content(value)
    except InputError:
        return
    assert read_content(as_json(found)) == found

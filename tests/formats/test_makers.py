"""Files that the makers' own libraries write. Each test skips where its library is missing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import makers

import axcal
from axcal.formats.items import read_items

pytestmark = pytest.mark.slow
WHOLE = read_items([{"messages": makers.MESSAGES}]).items[0]
CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
LATEST = {"OTEL_SEMCONV_STABILITY_OPT_IN": "gen_ai_latest_experimental"}
QUIET = {"DEEPEVAL_TELEMETRY_OPT_OUT": "1", "DO_NOT_TRACK": "1", "PF_DISABLE_TRACING": "true"}
VERCEL = """
const {convertToModelMessages, validateUIMessages} = require("ai");
validateUIMessages({messages: JSON.parse(process.argv[1])})
  .then(convertToModelMessages).then(found => console.log(JSON.stringify(found)));
"""


def write(name, folder, **variables):
    """`AXCAL_MAKERS_PYTHON` names another interpreter, for libraries that bring their own pins."""
    python = os.environ.get("AXCAL_MAKERS_PYTHON", sys.executable)
    run = subprocess.run(
        [python, "-P", makers.__file__, name],
        cwd=folder,
        env=os.environ | QUIET | variables,
        capture_output=True,
        text=True,
    )
    if "ModuleNotFoundError" in run.stderr and run.returncode:
        pytest.skip(run.stderr.splitlines()[-1])
    assert run.returncode == 0, run.stderr
    return next(folder.glob("result.json*"))


def conversations(items):
    return {repr((item.query, item.response)) for item in items}


@pytest.mark.parametrize("name", ["anthropic", "gemini", "langchain", "responses"])
def test_messages(name, tmp_path):
    assert conversations(read_items(write(name, tmp_path)).items) == conversations([WHOLE])


def test_vercel_messages():
    use = {"type": "tool-weather", "toolCallId": "call_1", "state": "output-available"}
    use |= {"input": makers.ARGUMENTS, "output": json.loads(makers.RESULT)}
    said = {"system": makers.PROMPT, "user": makers.QUESTION, "assistant": makers.ANSWER}
    ui = [
        {"id": role, "role": role, "parts": [{"type": "text", "text": said[role]}]} for role in said
    ]
    ui[-1]["parts"][:0] = [use, {"type": "step-start"}]
    if not shutil.which("node"):
        pytest.skip("needs node")
    run = subprocess.run(["node", "-e", VERCEL, json.dumps(ui)], capture_output=True, text=True)
    if "Cannot find module 'ai'" in run.stderr:
        pytest.skip("needs the `ai` package on NODE_PATH")
    items = read_items([{"messages": ui}, {"messages": json.loads(run.stdout)}]).items
    assert conversations(items) == conversations([WHOLE])


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("opentelemetry", LATEST | {CONTENT: "span_only"}),
        ("opentelemetry", {CONTENT: "true"}),
        ("openinference", {}),
    ],
    ids=["attributes", "log events", "openinference"],
)
def test_spans(name, variables, tmp_path):
    found = axcal.import_items(write(name, tmp_path, **variables))
    assert (conversations(found.items), found.named) == (conversations([WHOLE]), {})
    if variables.get(CONTENT) != "true":
        assert axcal.import_items(Path(tmp_path, "console.txt")).items == found.items
    if name == "openinference":
        assert found.items[0].tools == (makers.TOOL,)


@pytest.mark.parametrize("name", ["azure", "deepeval"])
def test_results(name, tmp_path):
    found = axcal.import_items(write(name, tmp_path))
    said = {item.id: item.response for item in found.items}
    verdicts = {said[row["id"]]: (row["verdict"], row["score"]) for row in found.verdicts}
    assert verdicts == {"Yes.": ("pass", 1), "No.": ("fail", 0)}


def test_langfuse_observations(tmp_path):
    assert conversations(axcal.import_items(write("langfuse", tmp_path)).items) == conversations(
        [WHOLE]
    )

"""The LLM judges against a real model server. To save time, replies stop at 12 tokens."""

import os
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.judging import ask, make_judge

import axcal

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not all(map(find_spec, ["torch", "transformers", "fastapi", "uvicorn", "litellm"])):
        pytest.skip("needs transformers[serving], torch and litellm")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--dtype", "float32"]  # Many CPUs only emulate its own bfloat16.
    # On a busy machine, torch's threads spend most of their time waiting for one another.
    env = os.environ | {"OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, env=env) as server:
        try:
            deadline = time.monotonic() + 300
            while not listening(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settings(url, kind):
    model = MODEL if kind == "openai" else f"openai/{MODEL}"
    params = {"max_tokens": 12, "temperature": 0}
    return {"kind": kind, "model": model, "base_url": url, "params": params}


@pytest.mark.parametrize("kind", ["openai", "litellm"])
@pytest.mark.parametrize("word", ["pass", "fail"])
def test_a_real_reply_gives_its_verdict(url, kind, word):
    """A model this small cannot judge, so it is told what to say."""
    prompt = 'Text: {{ response }}\n\nReply with exactly this JSON: {"verdict": "WORD"}'
    own = {"system": "", "prompt": prompt.replace("WORD", word), "structured_output": False}
    answer = ask(make_judge(**settings(url, kind), **own), "It opens at nine.")
    assert answer.verdicts["a"].outcome == word, answer.raw
    assert MODEL in answer.model
    assert answer.usage.input > 20


def test_a_judge_with_no_usable_reply_is_rejected(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labelled = [
        {"context": f"Shop {n} opens at 9.", "response": f"It opens at {hour}.", "label": label}
        for n, (hour, label) in enumerate([(9, "pass"), (11, "fail")] * 3)
    ]
    config = {
        "rubric": "builtin:groundedness",
        "degradations": [],
        "repeats": 1,
        "judges": {"tiny": settings(url, "openai") | {"concurrency": 1}},
    }
    result = axcal.certify(config, labelled=labelled)
    assert (result.status, result.exit_code) == ("rejected", 1)


def test_examples_and_guidance_are_tried_with_a_real_model(url, tmp_path, monkeypatch):
    """It is too small to write rules or to learn, so the judge must stay as it is."""
    monkeypatch.chdir(tmp_path)
    items = [
        {"context": f"The {thing} is in stock.", "response": said.format(thing), "label": label}
        for thing in ("tent", "stove", "kayak", "lamp", "rope")
        for said, label in (("We have the {}.", "pass"), ("The {} is sold out.", "fail"))
    ]
    model = settings(url, "openai") | {"structured_output": False}
    judge = model | {
        "system": "Answer Yes or No.",
        "prompt": "{{ context }}\n{{ response }}\nDoes the response agree? Answer Yes or No.",
        "verdict": {"pattern": r"(?i)\b(yes|no)\b", "pass": ["yes"], "fail": ["no"]},
        "params": model["params"] | {"stop": ["\n", ".", ","]},
    }
    config = {"rubric": "builtin:groundedness", "degradations": [], "judges": {"small": judge}}
    other = [{"context": "It is red.", "response": "It is red.", "label": "pass"}]
    config["models"] = {"writer": model}
    result = axcal.tune(config, labelled=other, tuning=items, example_tokens=150)
    found = result.judges["small"]
    assert (found.spend.calls, result.models[MODEL].calls) == (20, 3)
    assert found.criteria["grounded"].tried["examples"].kappa is not None
    assert "no usable guidance" in found.notes[0]
    assert (found.method, found.file) == (None, None)

"""Runs the projects in `projects/`, for the tests and for `make_fixtures.py` alike.

Nothing in this folder imports more of axcal than its public names and `axcal.cli.main`.
"""

import errno
import gzip
import hashlib
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import chdir, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import time_machine
from click.testing import CliRunner
from support.chat_server import ChatServer, verdicts
from support.job_servers import TOKEN, BatchServer, FoundryServer

import axcal
from axcal.cli import main

HERE = Path(__file__).parent
PROJECTS = HERE / "projects"
MADE = datetime(2026, 12, 1, 12, tzinfo=UTC)
LATER = MADE + timedelta(days=7)
COMMITS = {"0.1.0": "4583758", "0.2.0": "f0e251c"}
LEVELS = ("basic", "standard", "strict")
RULE = "A promise is not supported."

# A server's address is part of a judge's identity, so each project has a port for good.
# They lie below the range from which the system hands out ports.
PORTS = {
    "chat": 23101,
    "litellm": 23102,
    "planted": 23103,
    "rewrites": 23104,
    "rejected": 23105,
    "withdrawn": 23106,
    "batch": 23107,
    "batch_pending": 23108,
    "foundry": 23109,
    "foundry_pending": 23110,
    "0.2.0/tuned": 23111,
    "0.2.0/combined": 23112,
    "0.2.0/prompts": 23113,
    "0.2.0/refitted": 23114,
    "0.2.0/looks": 23115,
    "0.2.0/planted": 23116,
    "0.2.0/attempts": 23117,
    "0.2.0/rejected": 23118,
    "0.2.0/overturned": 23119,
    "0.2.0/withdrawn": 23120,
    "0.2.0/upgraded": 23101,
    "0.2.0/upgraded_rejected": 23105,
}
ENVIRONMENT = {
    "STAND_IN_TOKEN": TOKEN,
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


def running_release():
    """The version of axcal that is imported, which must be a release, file for file."""
    version, source = axcal.__version__, Path(axcal.__file__).parents[1]
    git = ["git", "archive", COMMITS[version], "axcal", "datasets", "degradations"]
    archive = subprocess.check_output(git, cwd=HERE.parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for file in filter(tarfile.TarInfo.isfile, files):
            path = source / file.name
            assert path.read_bytes() == files.extractfile(file).read(), f"{path} is not released"
    return version


def expected_file(version):
    return HERE / ("expected.json" if version == "0.1.0" else f"expected-{version}.json")


def run(command):
    """The exit code and the JSON of a command line."""
    result = CliRunner().invoke(main, [*command.split(), "--json"], catch_exceptions=False)
    assert result.stdout, result.stderr
    return result.exit_code, json.loads(result.stdout)


def clock(moment, tick=False):
    return time_machine.travel(moment, tick=tick)


def chat_reply(body):
    """The scripted models. The judge fails whatever it has not been told is good."""
    said = body["messages"][-1]["content"]
    bad = "guarantee" in said or "Your parcel leaves the north depot" not in said
    # A promise is a defect that only some models see.
    system = body["messages"][0]["content"]
    taught = body["model"] == "learner" and RULE in system and "I promise." in system
    if (taught or body["model"] in ("thorough", "rater")) and "I promise." in said:
        bad = True
    if body["model"] == "writer":
        goal = body["messages"][0]["content"]
        who = "We" if "skimming" in goal else "I" if "attentive" in goal else "They"
        return {"edits": [{"find": "Your parcel", "replace": f"{who} guarantee your parcel"}]}
    if body["model"] == "checker":
        return {"reason": "scripted", "verdict": "fail" if bad else "pass"}
    if body["model"] == "author":
        return "When does my parcel leave the depot?" if "As a user" in said else "In 3 days."
    if body["model"] == "rater":
        return {"grounded": {"evidence": "", "reason": "scripted", "score": 2 if bad else 4}}
    if body["model"] == "teacher":
        return {"rules": [{"criterion": "grounded", "rule": RULE}]}
    if body["model"] == "freeform":
        return f"I read both texts.\nVerdict: {'UNFAITHFUL' if bad else 'FAITHFUL'}"
    if body["model"] == "sure":
        reply = verdicts(grounded="fail" if bad else "pass")
        return {"grounded": reply["grounded"] | {"confidence": 0.95 if bad else 0.7}}
    if body["model"] == "lenient":
        bad = False
    if body["model"] == "hasty" and ("order 103 " in said or "order 106 " in said):
        bad = not bad
    # One unusable reply and one mistake, so that the stored figures are not all 0 or 1.
    if body["model"] == "flawed" and "order 100 " in said:
        return "I cannot say."
    if body["model"] == "flawed" and "order 101 " in said:
        bad = False
    return verdicts(grounded="fail" if bad else "pass")


def foundry_reply(item, criterion):
    good = "guarantee" not in json.dumps(item["response"])
    return [{"passed": good, "score": 5 if good else 1, "reason": "scripted"}]


def request_hashes(server):
    """What each chat request asked, however the client spelled the rest of it."""
    asked = ([r.body["model"], r.system, r.user] for r in server.requests)
    return {hashlib.sha256(json.dumps(one).encode()).hexdigest()[:12] for one in asked}


def paid(server):
    """The calls that a server has been asked to make."""
    if server is None:
        return 0
    return len(server.requests) if isinstance(server, ChatServer) else sum(server.sizes)


def _listen(port):
    """Only one process can listen on a port, so the port is its own lock between test runs."""
    deadline = time.monotonic() + 180
    while True:
        try:
            return socket.create_server(("127.0.0.1", port), backlog=256)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def serving(name):
    """The project's server, if it has one, holding the jobs of `service.json`."""
    if name not in PORTS:
        yield None
        return
    if name.startswith("batch"):
        server = BatchServer(chat_reply)
    elif name.startswith("foundry"):
        server = FoundryServer(foundry_reply)
    else:
        server = ChatServer(lambda request: chat_reply(request.body))
    server.polls = 0
    if Path("service.json").exists():
        vars(server).update(json.loads(Path("service.json").read_text()))
    server.socket.close()
    server.socket = _listen(PORTS[name])
    with server:
        yield server


@contextmanager
def working_in(folder, name, moment, tick=False):
    """The folder `outside`, beside the project's, stands for one on PYTHONPATH."""
    with (
        chdir(folder),
        mock.patch.dict(os.environ, ENVIRONMENT),
        mock.patch.object(sys, "path", [*sys.path, str(folder.with_name("outside"))]),
        clock(moment, tick),
        serving(name) as server,
    ):
        try:
            yield server
        finally:
            sys.modules.pop("team_words", None)


def unpack(name, folder):
    shutil.copytree(PROJECTS / name, folder, dirs_exist_ok=True)
    # Git would ignore `.axcal/` and obey each `.gitignore`, so they are committed as `dot-…`.
    for path in sorted(folder.rglob("dot-*"), reverse=True):
        path.rename(path.with_name("." + path.name.removeprefix("dot-")))
    for path in list(folder.rglob("*.gz")):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    if (folder / "outside").exists():
        (folder / "outside").rename(folder.with_name("outside"))


@contextmanager
def opened(name, parent):
    """Work in a copy of a project, a week after it was made. Yields its server."""
    unpack(name, parent / name)
    with working_in(parent / name, name, LATER) as server:
        yield server


def leaves(data, path=""):
    """Each value in JSON data by its path. A check is found by its name, not by its place."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, f"{path}.{key}")
    elif isinstance(data, list):
        for index, value in enumerate(data):
            keys = ("criterion", "evidence", "name", "subject")
            named = isinstance(value, dict) and "outcome" in value and "name" in value
            label = " ".join(str(value[k]) for k in keys if value.get(k)) if named else index
            yield from leaves(value, f"{path}[{label}]")
    else:
        yield path, data


_FIGURES = {
    *("status", "outcome", "decision", "event", "threshold", "value", "low", "high", "n"),
    *("tp", "fn", "fp", "tn", "pass", "fail", "skip", "error"),
}


def figures(data):
    """The decisions and numbers of a result, without its prose and timings."""
    found = ((path, value) for path, value in leaves(data) if value is not None)
    return {path: value for path, value in found if path.rpartition(".")[2] in _FIGURES}


def broken(promised, present, where=""):
    """Each promised fact that is gone or has changed. New facts break nothing."""
    for key, value in promised.items():
        if key not in present:
            yield f"{where}{key}: gone"
        elif isinstance(value, dict) and isinstance(present[key], dict):
            yield from broken(value, present[key], f"{where}{key}: ")
        elif present[key] != value:
            yield f"{where}{key}: was {value!r}, is {present[key]!r}"


def calls(data):
    """The calls that a result says were made."""
    counts = [value for path, value in leaves(data) if path.endswith(".calls")]
    assert counts, data
    return sum(counts)


def attempts(certified):
    """The attempts that a result of `certify` counts, by judge."""
    return {name: judge["attempts"]["made"] for name, judge in certified["judges"].items()}


def levels_met(judge):
    gate = f"verify --judge {judge} --require provisional --min-level"
    return [level for level in LEVELS if run(f"{gate} {level}")[0] == 0]


def past(history):
    """Each certificate in a history, with the first word of its state."""
    keys = ("id", "judge", "status", "rubric", "issued", "expires")
    rows = history["certificates"]
    return sorted([*(row[key] for key in keys), row["state"].split()[0]] for row in rows)

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from support.projects import RUBRIC, Shop, rows

import axcal
from axcal.formats.bundled import bundled

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the agents are shell scripts")

SPY = """\
import json, os, pathlib, sys
root = pathlib.Path.cwd().parent
files = {str(p): p.read_text() for p in root.rglob("*") if p.is_file()}
seen = [sys.argv, sys.stdin.read(), dict(os.environ), os.getcwd(), files]
with open(sys.argv[1], "a") as log:
    log.write(json.dumps(seen) + "\\n")
"""


class Lab:
    def __init__(self, folder):
        self.folder = folder
        (folder / "rubric.yaml").write_text(RUBRIC)
        (folder / "axcal.yaml").write_text("rubric: rubric.yaml")
        (folder / "guide.md").write_text("Call ship().")

    def write(self, script="echo done", agent=None, **keys):
        design = {
            "agent": {"command": ["sh", "-c", script]} | (agent or {}),
            "scenarios": {"first_task": "Ship it; $(now)."},
            "conditions": {"arm_plain": None, "arm_guided": {"files": ["guide.md"]}},
            "trials": 1,
        }
        (self.folder / "experiment.yaml").write_text(yaml.safe_dump(design | keys))
        return self.folder

    def run(self, *args, **keys):
        self.result = axcal.experiment(self.write(*args, **keys))
        return self.items()

    def items(self):
        return list(map(json.loads, (self.folder / "runs.jsonl").read_text().splitlines()))


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "lab").mkdir()
    return Lab(tmp_path / "lab")


def test_the_agent_sees_no_rubric_no_condition_and_nothing_of_the_caller(
    lab, tmp_path, monkeypatch
):
    for name, value in {"USER": "carol", "HOME": "/home/carol", "CLOUD_KEY": "hush-1234"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f"/home/carol/bin:{lab.folder}/bin:{os.environ['PATH']}")
    (lab.folder / "spy.py").write_text(SPY)
    (lab.folder / "arm_guided" / ".git").mkdir(parents=True)
    (lab.folder / "arm_guided" / ".git" / "config").write_text("carol")
    (lab.folder / "arm_guided" / ".hints").write_text("Call ship().")
    log = tmp_path / "seen.jsonl"
    lab.run(
        agent={"command": [sys.executable, "-S", "spy.py", str(log)], "files": ["spy.py"]},
        scenarios={"first_task": {"prompt": "Ship it.", "reference": "the answer key"}},
        conditions={"arm_plain": {}, "arm_guided": {"files": {".": "arm_guided"}, "env": {"A": 1}}},
        trials=2,
    )
    text = log.read_text()
    seen = list(map(json.loads, text.splitlines()))
    assert [prompt for _, prompt, *_ in seen] == ["Ship it."] * 4
    assert text.count("Call ship().") == sum(env.get("A") == "1" for _, _, env, *_ in seen) == 2
    assert len({cwd for *_, cwd, _ in seen}) == 4
    assert not any(Path(cwd).exists() for *_, cwd, _ in seen)
    rubric = yaml.safe_load(RUBRIC)["criteria"][0].values()
    for hidden in (*rubric, "arm_", "first_task", "answer key", "carol", "hush", str(lab.folder)):
        assert hidden not in text


def test_five_trials_are_the_default_and_conditions_take_turns(lab):
    file = lab.write() / "experiment.yaml"
    file.write_text(file.read_text().replace("trials: 1", ""))
    order = list(axcal.experiment(file).to_frame()["condition"])
    turns = list(zip(order[::2], order[1::2], strict=True))
    assert len(turns) == 5
    assert set(turns) == {("arm_plain", "arm_guided"), ("arm_guided", "arm_plain")}


def test_output_and_changed_files_become_the_item(lab):
    script = 'printf %s "$0"; echo new >a; echo more >>b; rm c; printf "\\377" >d; ln -s b e'
    agent = {
        "command": ["sh", "-c", script, "{prompt}"],
        "setup": ["sh", "-c", "echo old >b; touch c untouched"],
        "tools": {"shipper": "echo shipper 2.1"},
        "model": "none",
    }
    for item in lab.run(agent=agent):
        manifest = item["metadata"]["manifest"]
        assert item["response"] == item["query"] == "Ship it; $(now)."
        assert item["files"] == {"a": "new\n", "b": "old\nmore\n"}
        assert (manifest["deleted"], manifest["left_out"]) == (["c"], ["d", "e"])
        assert (manifest["format"], manifest["tools"]) == (1, {"shipper": "shipper 2.1"})
    assert [f for f in lab.result.to_dict()["contamination"] if f["kind"] == "manifest"] == []


def test_a_printed_transcript_is_read_as_one(lab):
    turns = [{"role": "assistant", "content": "Done."}]
    assert lab.run(f"echo '{json.dumps(turns)}'")[0]["response"] == turns
    assert lab.run("echo '[1, 2]'")[0]["response"] == "[1, 2]\n"


def test_keys_reach_the_agent_and_no_file(lab, monkeypatch):
    monkeypatch.setenv("VENDOR", "hush-12345")
    agent = {"inherit": ["VENDOR"], "env": {"API_TOKEN": "hush-67890"}}
    items = lab.run("echo $VENDOR $API_TOKEN | tee key.txt /dev/stderr", agent)
    assert items[0]["metadata"]["manifest"]["withheld"] == ["API_TOKEN", "VENDOR"]
    stored = [lab.folder / "runs.jsonl", *(lab.folder / ".axcal" / "runs").iterdir()]
    assert not any("hush" in file.read_text() for file in stored)


@pytest.mark.slow
def test_crashes_and_overruns_are_kept_as_that(lab, tmp_path):
    late = tmp_path / "late"
    script = f"if [ -f guide.md ]; then echo oops >&2; exit 3; fi; (sleep 1; touch {late}) & wait"
    items = lab.run(script, {"timeout": 0.5}, concurrency=2)
    found = {i["metadata"]["ending"]: i["metadata"]["manifest"]["problem"] for i in items}
    assert found == {"crashed": "exit status 3", "timed_out": "not finished after 0.5 s"}
    assert lab.result.exit_code == 2
    assert axcal.experiment(lab.folder).to_dict()["reused"] == 2
    time.sleep(0.7)
    assert not late.exists()


def test_a_stopped_experiment_resumes_and_only_what_changed_is_run_again(lab, tmp_path, cli):
    log, down = tmp_path / "log", tmp_path / "down"
    setup = ["sh", "-c", f"if [ -f {down} ] && [ -f {log} ]; then echo no mirror; exit 1; fi"]
    down.touch()
    folder = lab.write(f"echo >>{log}", {"setup": setup})
    assert cli("experiment", folder, "--dry-run", "--json").data["runs"] == 2
    assert not log.exists()
    stopped = cli("experiment", folder)
    assert (stopped.exit_code, "no mirror" in stopped.stderr) == (2, True)
    down.unlink()
    assert cli("experiment", folder, "--json").data["reused"] == 1
    assert cli("experiment", folder, "--trials", 2, "--json").data["reused"] == 2
    (folder / "guide.md").write_text("Call send().")
    assert cli("experiment", folder, "--json").data["reused"] == 1
    assert cli("experiment", folder, "--fresh", "--json").data["reused"] == 0
    assert len(log.read_text()) == 2 + 2 + 1 + 2


def test_a_tool_that_differs_between_conditions_is_a_finding(lab):
    lab.run(agent={"tools": {"shipper": ["sh", "-c", "[ -f guide.md ] && echo 2 || echo 1"]}})
    assert "tools.shipper is 1 under 'arm_plain' but 2 under" in " ".join(repr(lab.result).split())


LEAK = "Every claim is supported by the context"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scenarios": {"a": f"Ship it. {LEAK}."}}, "prompt of 'a' has the wording of 'grounded'"),
        ({"agent": {"files": ["rubric.yaml"]}}, "rubric.yaml has the wording"),
        ({"agent": {"setup": ["sh", "-c", f"echo {LEAK} >hint"]}}, "after set-up .* hint has"),
        ({"format": 2}, "upgrade axcal"),
        ({"trails": 3}, "did you mean 'trials'"),
        ({"trials": 10**9}, "expected 1 to 100,000"),
        ({"conditions": {"one": {}}}, "conditions"),
        ({"agent": {"files": {"../up": "guide.md"}}}, "outside the workspace"),
        ({"agent": {"files": ["absent"]}}, "does not exist"),
        ({"agent": {"inherit": ["NOT_SET_ANYWHERE"]}}, "not set here"),
        ({"agent": {"command": "sh guide.md | tee"}}, "without a shell"),
        ({"agent": {"command": "sh rubric.yaml"}}, "add it under `files`"),
        ({"agent": {"command": ["sh", "-c", "echo {prompt}"]}}, "whole argument"),
        ({"agent": {"command": ["no-such-agent"]}}, "could not be started"),
    ],
)
def test_a_bad_set_up_is_refused_and_leaves_no_run(lab, keys, message):
    with pytest.raises(axcal.AxcalError, match=message):
        lab.run(**keys)
    assert not list(lab.folder.glob(".axcal/runs/*"))


def test_allowed_rubric_wording_is_still_reported(lab):
    lab.run(scenarios={"a": LEAK}, allow_rubric_wording=True)
    assert "rubric_wording" in {f["kind"] for f in lab.result.to_dict()["contamination"]}


@pytest.mark.slow
def test_the_example_finds_that_its_docs_help(tmp_path, cli):
    folder = shutil.copytree(bundled("datasets") / "experiment", tmp_path / "example")
    assert cli("certify", folder).exit_code == 0
    # The agent's dice are not seeded; at this size a miss is rarer than one in a million.
    assert cli("experiment", folder, "--trials", 12, "--json").data["contamination"] == []
    found = axcal.compare(folder / "runs.jsonl", folder, baseline="bare").to_dict()["criteria"]
    assert found["no_secret"]["decision"] == "helps"


@pytest.mark.slow
def test_sigterm_ends_a_running_agent(lab, tmp_path):
    pid = tmp_path / "pid"
    folder = lab.write(f"echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 60", concurrency=1)
    with subprocess.Popen([sys.executable, "-m", "axcal", "experiment", folder]) as process:
        while not pid.exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.terminate()
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


EDIT = """\
printf 'import util, os\\nassert not os.path.exists("old.txt")\\nutil.check()\\n' > main.py
rm old.txt; ln -s "$PWD/node_modules/dep" linked; echo "$SHOP_TOKEN" > node_modules/dep/token
"""
UTIL = """\
import os, subprocess
def check():
    assert open("logo.png", "rb").read() == bytes(range(256))
    assert os.path.isdir("empty") and b"hush" not in open("linked/token", "rb").read()
    subprocess.run(["./tool"], check=True)
"""


@pytest.mark.slow
def test_a_command_judge_gets_the_workspace_as_the_agent_left_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hush-hush-hush")
    (tmp_path / "lab").mkdir()
    lab, app = Lab(tmp_path / "lab"), tmp_path / "lab" / "app"
    app.mkdir()
    for name, text in {
        "util.py": UTIL,
        "main.py": "1 / 0",
        "old.txt": "",
        "tool": "#!/bin/sh",
    }.items():
        (app / name).write_text(text)
    (app / "tool").chmod(0o755)
    (app / "logo.png").write_bytes(bytes(range(256)))
    scenario = {
        "prompt": "Fix it.",
        "files": {".": "app"},
        "setup": "mkdir -p empty node_modules/dep",
    }
    runs = lab.run(
        f"[ -e guide.md ] || exit 0\n{EDIT}",
        {"inherit": ["SHOP_TOKEN"]},
        scenarios={"fix": scenario},
    )
    assert {name for run in runs for name in run.get("files", ())} == {"main.py"}

    command = [sys.executable, "-S", "main.py"]
    judge = {"kind": "command", "command": command, "run_untrusted_code": True}
    programs = [
        item | {"files": {"main.py": f"assert {'wrong' not in item['response']}  # {item['id']}"}}
        for item in rows(16, 16)
    ]
    shop = Shop(tmp_path / "shop", programs, judges={"runs": judge}, repeats=1)
    assert axcal.certify(shop, quiet=True).status == "certified"
    lab.folder = lab.folder.rename(tmp_path / "moved")
    with pytest.raises(axcal.InputError, match="saved workspace is missing"):
        axcal.grade(lab.folder / "runs.jsonl", shop)
    assert axcal.experiment(lab.folder).reused == 2
    graded = axcal.grade(lab.folder / "runs.jsonl", shop, by="condition").by["condition"]
    passes = {name: part.criteria["grounded"].counts for name, part in graded.items()}
    assert (passes["arm_guided"]["pass"], passes["arm_plain"]["fail"]) == (1, 1)

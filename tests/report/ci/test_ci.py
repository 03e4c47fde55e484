import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.labelling import data_in
from support.projects import RIGHT, Shop, rows
from support.spot_checks import filled, truth

import axcal
from axcal.formats.tables.reading import write_table
from axcal.report.ci import as_junit, as_markdown, publish
from axcal.report.view import GateCase, Heading, Table, Text

ROOT = Path(__file__).parents[3]
NASTY = "x\n::error::a ##vso[task.complete]b \x1b[31m\x00 100% <b>c</b> [d](http://e) | *f* ]]>"
MARKS = [*"\\`*_[]<>|~#&!-+=.:)\n 1a", "    ", "http://a.b", "&amp;", "\x00", "\ud800"]


def write_releases(folder):
    for name, bad in (("old", 0), ("new", 40)):
        items = [item | {"labels": None} for item in rows(100 - bad, bad, start=500)]
        write_table(folder / f"{name}.jsonl", items)


def commit_download(shop, page):
    """What the page downloads after its first 40 tasks, put into a checkout with no other state."""
    data = data_in(page.read_text(encoding="utf-8"))
    given = [
        task["row"] | {"rater": "A", "label": truth(data["items"][task["item"]]["content"])}
        for task in data["tasks"][:40]
    ]
    write_table(shop.folder / "spot-checks" / f"labels-A-{page.stem}.jsonl", given)
    shutil.rmtree(shop.folder / ".axcal", ignore_errors=True)


@given(st.lists(st.sampled_from(MARKS)).map("".join))
def test_no_text_becomes_markdown_or_invalid_xml(text):
    page = as_markdown([Heading(text), Text(f"{text}."), Table(["a", "b"], [[text, "z"]])])
    tokens = MarkdownIt("js-default", {"html": True}).parse(page)
    assert [t.tag for t in tokens if t.nesting == 1] == [
        *("h3", "p", "table", "thead", "tr", "th", "th", "tbody", "tr", "td", "td")
    ]
    assert {child.type for token in tokens for child in token.children or ()} <= {"text"}
    ElementTree.fromstring(as_junit("s", [GateCase(text, text, False, text)]))


def test_annotations_hold_one_command_each(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("TF_BUILD", "True")
    monkeypatch.setenv("AGENT_TEMPDIRECTORY", str(tmp_path))
    github, upload, azure = publish(
        "axcal verify", [Text(NASTY)], [GateCase("c", "n", False, NASTY)]
    )
    assert github.startswith("::error title=axcal verify::c, n: x")
    assert (github.count("##vso["), azure.count("##vso[")) == (0, 1)
    assert ("100%25" in github, "100%AZP25" in azure) == (True, True)
    assert all(line.isprintable() for line in (github, azure))
    assert "<b>" not in Path(upload.removeprefix("##vso[task.uploadsummary]")).read_text()


def test_the_gate_writes_junit_and_markdown_and_annotates(tmp_path, cli, monkeypatch):
    shop = Shop(tmp_path)
    shop.set(judges=shop.config["judges"] | {"lazy": shop.judge("lazy", 'return "pass"')})
    xml, page, summary = (tmp_path / name for name in ("a.xml", "a.md", "summary.md"))
    assert "::" not in cli("certify", shop, "--junit", xml, "--markdown", page).stdout
    suite = ElementTree.parse(xml).find("testsuite")
    assert (suite.get("failures"), suite.get("tests")) == ("0", str(len(suite)))
    assert "### mine: certified" in page.read_text()

    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    shop.edit("rubric.yaml", "Each", "Every")
    result = cli("verify", shop, "--junit", xml, "--json")
    assert (result.exit_code, result.data["valid"]) == (1, False)
    assert result.stderr.startswith("::error title=axcal verify::grounded")
    assert "`passes` changed" in ElementTree.parse(xml).find(".//failure").get("message")
    assert "Not valid" in summary.read_text()


@pytest.mark.slow
def test_the_pytest_marker_requires_a_certificate_and_costs_others_nothing(tmp_path):
    axcal.certify(shop := Shop(tmp_path / "good", rows(25, 25), repeats=1))
    Shop(tmp_path / "bad", body=RIGHT)
    write_releases(tmp_path)
    filled(shop, tmp_path / "new.jsonl", tmp_path / "old.jsonl").rename(tmp_path / "pairs.csv")
    (tmp_path / "test_it.py").write_text(
        "import sys, pytest\n"
        "def test_plain(): assert [m for m in sys.modules if m.startswith('axcal.')] == "
        "['axcal.pytest_plugin']\n"
        "@pytest.mark.axcal_certified('good', require='certified')\ndef test_good(): pass\n"
        "@pytest.mark.axcal_certified(config='bad')\ndef test_bad(): pass\n"
        "@pytest.mark.axcal_pass_rate('new.jsonl', 0.3, 'good', judge_only=True)\n"
        "def test_low(): pass\n"
        "@pytest.mark.axcal_pass_rate('new.jsonl', 0.3, 'good')\ndef test_bare(): pass\n"
        "@pytest.mark.axcal_pass_rate('new.jsonl', 0.9, 'good')\ndef test_high(): pass\n"
        "@pytest.mark.axcal_no_worse('new.jsonl', 'old.jsonl', 'good', labels=['pairs.csv'])\n"
        "def test_up(): pass\n"
        "@pytest.mark.axcal_no_worse('old.jsonl', 'new.jsonl', 'good')\ndef test_down(): pass\n"
    )
    command = [sys.executable, "-m", "pytest", "--strict-markers"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"FAILED test_it.py::test_(\w+)", out) == ["bad", "bare", "high", "down"]
    assert "4 failed, 4 passed" in out and "no certificate has been issued" in out
    command += ["--axcal-min-level", "strict", "-k", "good or low"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed" in out and "strict" in out


@pytest.mark.slow
def test_the_actions_steps_install_axcal_and_gate(tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    shop = Shop(tmp_path / "my evals; x")
    axcal.certify(shop)
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_ACTIONS": "true",
        "GITHUB_OUTPUT": str(tmp_path / "output"),
    }

    def run(step, **given):
        inputs = {name: about["default"] for name, about in action["inputs"].items()} | given
        env = {key: inputs[value[11:-3]] for key, value in step.get("env", {}).items()}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        env = os.environ | runner | env | {"PIP_NO_COMPILE": "0"}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    install, verify, upload = action["runs"]["steps"]
    assert (done := run(install)).returncode == 0, done.stderr
    assert run(verify, config=str(shop), junit="out.xml", judge="mine").returncode == 0
    assert (tmp_path / "out.xml").exists()
    write_releases(tmp_path)
    gates = {"config": str(shop), "items": "new.jsonl", "junit": "out.xml", "min-level": "basic"}
    assert run(verify, **gates).returncode == 2
    assert run(verify, **gates, **{"min-pass-rate": "0.3", "judge-only": "true"}).returncode == 0
    assert run(verify, **gates, **{"min-pass-rate": "0.3"}, labels="soon.jsonl").returncode == 3
    kept = Path(upload["with"]["path"].replace("${{ runner.temp }}", str(tmp_path)))
    assert (tmp_path / "output").read_text() == "undecided=true\n"
    assert (kept / "new.jsonl").read_bytes() == (tmp_path / "new.jsonl").read_bytes()
    commit_download(shop, kept / "grade.html")
    assert run(verify, **gates, **{"min-pass-rate": "0.3"}).returncode == 0
    both = run(verify, **gates, **{"min-pass-rate": "0.3", "baseline-items": "old.jsonl"})
    assert (both.returncode, "::error title=axcal compare::" in both.stdout) == (1, True)
    assert (tmp_path / "out-grade.xml").exists() and (tmp_path / "out-compare.xml").exists()
    (shop.folder / "labelled.jsonl").unlink()
    failed = run(verify, config=str(shop), **{"require-data": "true"})
    assert (failed.returncode, "::error title=axcal verify::" in failed.stdout) == (1, True)


@pytest.mark.slow
def test_the_azure_step_and_the_hook_run_the_gate(tmp_path):
    shop = Shop(tmp_path)
    axcal.certify(shop)
    step = yaml.safe_load((ROOT / "docs/ci/azure-template.yml").read_text())["steps"][2]
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    env = os.environ | {"CONFIG": ".", "REQUIRE": "certified", "TF_BUILD": "True"}
    env |= {"AGENT_TEMPDIRECTORY": str(tmp_path)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    for script in (step["bash"], hook["entry"]):
        done = subprocess.run(script, shell=True, cwd=tmp_path, env=env, capture_output=True)
        assert (done.returncode, b"##vso[task.uploadsummary]/" in done.stdout) == (0, True)
    assert (tmp_path / "axcal.xml").exists()


@pytest.mark.slow
def test_the_azure_step_gates_a_release(tmp_path):
    axcal.certify(shop := Shop(tmp_path))
    write_releases(tmp_path)
    step = yaml.safe_load((ROOT / "docs/ci/azure-template.yml").read_text())["steps"][2]
    given = {"CONFIG": ".", "REQUIRE": "certified", "MIN_LEVEL": "basic", "MARGIN": "0.1"}
    given |= {"ITEMS": "old.jsonl", "BASELINE_ITEMS": "new.jsonl", "MIN_PASS_RATE": "0.8"}
    assert given.keys() < step["env"].keys()
    env = os.environ | given | {"AGENT_TEMPDIRECTORY": str(tmp_path)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

    def run():
        done = subprocess.run(["bash", "-c", step["bash"]], cwd=tmp_path, env=env, stdout=-1)
        files = (tmp_path / f"axcal-{name}.xml" for name in ("grade", "compare"))
        failures = [ElementTree.parse(file).getroot().get("failures") for file in files]
        return done.returncode, failures, b"variable=axcalUndecided]true" in done.stdout

    assert run() == (3, ["1", "1"], True)
    assert (tmp_path / "axcal-spot-check" / "old.jsonl").exists()
    for page in ("grade.html", "compare.html"):
        commit_download(shop, tmp_path / "axcal-spot-check" / page)
    assert run() == (0, ["0", "0"], False)


@pytest.mark.parametrize("file", ["action.yml", "docs/ci/azure-template.yml"])
def test_a_step_gives_grade_each_score(tmp_path, file):
    read = yaml.safe_load((ROOT / file).read_text())
    script = read["runs"]["steps"][1]["run"] if "runs" in read else read["steps"][2]["bash"]
    (programs := tmp_path / "axcal" / "bin").mkdir(parents=True)
    for name in ("axcal", "python"):
        (programs / name).write_text('#!/bin/sh\nprintf "<%s>" "$@"\n')
        (programs / name).chmod(0o755)
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "RUNNER_TEMP": str(tmp_path)}
    env |= {"ITEMS": "new.jsonl", "MIN_SCORE": "helpful=4 done=0.8"}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, check=True)
    assert b"<--min-score=helpful=4><--min-score=done=0.8>" in done.stdout.partition(b"<grade>")[2]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on the PATH")
def test_the_example_workflow_and_its_use_of_the_action_pass_actionlint(tmp_path):
    workflow = ROOT / "docs/ci/github-workflow.yml"
    subprocess.run(["actionlint", workflow], check=True)
    # As a local action, its inputs are checked too.
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    (tmp_path / ".github/workflows").mkdir(parents=True)
    local = workflow.read_text().replace("OWNER/axcal@main", "./")
    (tmp_path / ".github/workflows/gate.yml").write_text(local)
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)

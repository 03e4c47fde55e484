import os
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
from support.projects import RIGHT, Shop

import axcal
from axcal.report.ci.markdown import as_markdown
from axcal.report.ci.systems import as_junit, publish
from axcal.report.view import GateCase, Heading, Table, Text

ROOT = Path(__file__).parents[3]
NASTY = "x\n::error::a ##vso[task.complete]b \x1b[31m\x00 100% <b>c</b> [d](http://e) | *f* ]]>"
MARKS = [*"\\`*_[]<>|~#&!-+=.:)\n 1a", "    ", "http://a.b", "&amp;", "\x00", "\ud800"]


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
    axcal.certify(Shop(tmp_path / "good"))
    Shop(tmp_path / "bad", body=RIGHT)
    (tmp_path / "test_it.py").write_text(
        "import sys, pytest\n"
        "def test_plain(): assert [m for m in sys.modules if m.startswith('axcal.')] == "
        "['axcal.pytest_plugin']\n"
        "@pytest.mark.axcal_certified('good', require='certified')\ndef test_good(): pass\n"
        "@pytest.mark.axcal_certified(config='bad')\ndef test_bad(): pass\n"
    )
    command = [sys.executable, "-m", "pytest", "--strict-markers"]
    out = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed" in out
    assert "no certificate has been issued" in out


@pytest.mark.slow
def test_the_actions_steps_install_axcal_and_gate(tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    shop = Shop(tmp_path / "my evals; x")
    axcal.certify(shop)
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_ACTIONS": "true",
    }

    def run(step, **given):
        inputs = {name: about["default"] for name, about in action["inputs"].items()} | given
        env = {key: inputs[value[11:-3]] for key, value in step.get("env", {}).items()}
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        env = os.environ | runner | env | {"PIP_NO_COMPILE": "0"}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    install, verify = action["runs"]["steps"]
    assert (done := run(install)).returncode == 0, done.stderr
    assert run(verify, config=str(shop), junit="out.xml", judge="mine").returncode == 0
    assert (tmp_path / "out.xml").exists()
    (shop.folder / "labelled.jsonl").unlink()
    failed = run(verify, config=str(shop), **{"require-data": "true"})
    assert (failed.returncode, "::error title=axcal verify::" in failed.stdout) == (1, True)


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

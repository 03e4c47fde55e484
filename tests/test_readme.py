"""The README's config is the one that `init` writes, with a judge, and it runs as printed."""

import re
from pathlib import Path

import pytest
import yaml
from support.chat_server import ChatServer
from support.projects import RUBRIC, rows

import axcal
from axcal.formats.tables.reading import write_table

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
CONFIG = re.search(r"```yaml\n(# evals/axcal.yaml\n.*?)```", README, re.DOTALL)[1]


def judge(request):
    assert request.section("context").endswith("days.")
    return "Verdict: FAIL" if "wrong" in request.section("response") else "Verdict: PASS"


@pytest.mark.slow
@pytest.mark.parametrize("labelled", [True, False])
def test_the_config_runs_as_printed(cli, tmp_path, monkeypatch, labelled):
    monkeypatch.chdir(tmp_path)
    sheet = [
        row | row.pop("labels") if labelled else row | {"labels": None} for row in rows(60, 40)
    ]
    write_table(
        "responses.xlsx", ({k: v for k, v in row.items() if k != "labels"} for row in sheet)
    )
    axcal.init("evals", source="responses.xlsx")
    config = Path("evals/axcal.yaml")
    assert yaml.safe_load(config.read_text())["policy"] == yaml.safe_load(CONFIG)["policy"]
    config.write_text(CONFIG)
    # The scripted judge knows only the defect in these rows, so none is planted.
    Path("evals/rubric.yaml").write_text(RUBRIC.replace("    dimension: groundedness\n", ""))
    with ChatServer(judge) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        if labelled:
            assert cli("certify", "evals").exit_code == 0
            assert cli("verify", "evals", "--min-level", "basic").exit_code == 0
        else:
            assert cli("label", "--config", "evals").exit_code == 0

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_demo_goes_from_rejected_to_grading_and_names_a_blind_spot(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli("demo")
    assert result.exit_code == 0
    assert "exact: provisional" in result.stdout
    assert "overlap: rejected" in result.stdout
    assert "Blind spot" in result.stdout
    assert len(result.stdout.splitlines()) <= 36
    gate = ("verify", "axcal-demo", "--judge", "exact")
    assert (cli(*gate).exit_code, cli(*gate, "--require", "provisional").exit_code) == (1, 0)
    story = [
        "words: rejected",
        "Why: TNR",
        "tuned (threshold)",
        "words: provisional",
        "a model wrote",
    ]
    places = [result.stdout.index(step) for step in (*story, "Valid", "4 pass, 2 fail")]
    assert places == sorted(places)
    again = cli("demo", "--json").data
    assert (again["judges"]["exact"]["calls"], again["before"]) == (0, None)
    assert (again["after"]["status"], again["verify"]["valid"]) == ("provisional", True)


def test_the_demo_overwrites_nothing(tmp_path, cli):
    (tmp_path / "axcal.yaml").write_text("mine")
    assert cli("demo", tmp_path).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_help_writes_nothing_and_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "axcal", "--help"]
    home = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run(
        command, cwd=tmp_path, env=home, capture_output=True, text=True, check=True
    )
    assert "certify" in done.stdout
    assert not [name for name in ("numpy", "pydantic", "rich") if f" {name}\n" in done.stderr]
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout(tmp_path, way):
    def run(*command, **options):
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True, **options
        ).stdout

    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
        [source] = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", source)
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"axcal", "bin"}
    outside = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert str(tmp_path) in run(sys.executable, "-c", "import axcal; print(axcal)", env=outside)
    assert "exact: provisional" in run(sys.executable, "-m", "axcal", "demo", env=outside)

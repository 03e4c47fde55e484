import json
import shlex

import pytest

import axcal
from axcal import InputError
from axcal.formats.rubrics import read_rubric


def sheet(tmp_path, header, *endings):
    rows = [f"{n};Open at {n}?;We open at {n}.;Yes, at {n}.;{end}" for n, end in enumerate(endings)]
    path = tmp_path / "My sheet #1.csv"
    path.write_bytes("\r\n".join([f"ID;Question;Context;Answer;{header}", *rows]).encode("cp1252"))
    return path


def human_items(cli, folder):
    run = cli("certify", folder, "--json")
    checks = run.data["judges"]["baseline"]["checks"]
    return [c["n"] for c in checks if (c["name"], c["evidence"]) == ("accuracy", "human")]


@pytest.mark.slow
def test_the_sample_project_earns_a_provisional_certificate(cli, tmp_path):
    assert cli("init", tmp_path / "new").exit_code == 0
    assert (
        cli("certify", tmp_path / "new", "--json").data["judges"]["exact"]["status"]
        == "provisional"
    )


def test_no_file_is_overwritten_and_none_is_added(cli, tmp_path):
    (tmp_path / "rubric.yaml").write_text("mine")
    run = cli("init", tmp_path)
    assert (run.exit_code, "already there" in run.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_sheet_becomes_a_project_and_each_column_is_accounted_for(cli, tmp_path):
    path = sheet(tmp_path, "Grounded?;GPT verdict;Équipe", "Pass;fail;a", "FAIL;fail;b", ";pass;c")
    found = cli("init", tmp_path / "p", "--from", path, "--json").data
    assert list(found["columns"].values()) == [
        *("id", "query", "context", "response"),
        *("labels for grounded", "metadata (a judge's verdicts?)", "metadata"),
    ]
    assert read_rubric(tmp_path / "p/rubric.yaml").criteria[0].dimension == "groundedness"
    assert human_items(cli, tmp_path / "p") == [2]


def test_binary_labels_need_the_value_that_fails(cli, tmp_path):
    path = sheet(tmp_path, "Label", "yes", "no")
    with pytest.raises(InputError, match="say which value means fail"):
        axcal.init(tmp_path, source=path)
    assert axcal.init(tmp_path, source=path, fail="no").to_dict()["labels"] == 2
    assert human_items(cli, tmp_path) == [2]


def test_columns_of_raters_are_labels_of_one_criterion(cli, tmp_path):
    path = sheet(tmp_path, "Rater 1;Rater 2", "pass;pass", "fail;", "pass;fail")
    assert axcal.init(tmp_path, source=path).to_dict()["labels"] == 5
    assert human_items(cli, tmp_path) == [2]


def test_a_sheet_without_labels_is_taken_as_good_responses_and_says_so(cli, tmp_path):
    found = axcal.init(tmp_path, source=sheet(tmp_path, "Correct", "1", "0"))
    assert "If 'Correct' holds labels" in found.to_dict()["notes"][0]
    assert "taken as good" in found.to_dict()["notes"][1]
    assert cli("certify", tmp_path).exit_code in (1, 3)


def test_one_context_for_all_stops_until_groups_are_settled(cli, tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("context,response\n" + "".join(f"policy,r{n}\n" for n in range(20)))
    assert "--column" in cli("init", tmp_path, "--from", path).stderr
    assert "20 groups" in cli("init", tmp_path, "--from", path, "--column", "group=id").stdout


@pytest.mark.parametrize(("count", "level"), [(20, "basic"), (80, "basic"), (900, "standard")])
def test_the_level_is_one_that_the_labels_can_show(tmp_path, count, level):
    path = sheet(tmp_path, "Label", *["pass", "fail"] * (count // 2))
    assert axcal.init(tmp_path, source=path).level == level
    config = (tmp_path / "axcal.yaml").read_text()
    assert f"level: {level} " in config
    assert "looks" not in config
    assert "human_labels" not in config


def test_several_words_may_fail_and_a_gap_word_is_no_label(cli, tmp_path):
    path = sheet(tmp_path, "Grounded", "correct", "partial", "wrong", "nan")
    assert "If 'Grounded' holds labels" in axcal.init(tmp_path / "p", source=path).notes[0]
    found = cli("init", tmp_path, "--from", path, "--fail", "partial", "--fail", "wrong", "--json")
    assert (found.data["labels"], human_items(cli, tmp_path)) == (3, [3])


def test_twin_columns_matter_only_if_they_hold_labels(tmp_path):
    assert axcal.init(tmp_path, source=sheet(tmp_path, "n;Label;n", "a;pass;b")).labels == 1
    with pytest.raises(InputError, match="two columns are named 'ok'"):
        axcal.init(tmp_path / "p", source=sheet(tmp_path, "ok;ok", "pass;fail"))


def next_step(cli, run):
    return cli(*shlex.split(run.stdout.split("Next: ")[1].rpartition("axcal ")[2]))


@pytest.mark.slow
def test_each_next_step_runs_as_printed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert next_step(cli, cli("init", "a b")).exit_code == 0
    assert next_step(cli, cli("init", "c d", "--from", sheet(tmp_path, "Team", "x"))).exit_code == 0
    result = [{"type": "choices", "from_name": "ok", "value": {"choices": ["fail"]}}]
    task = {"id": 1, "data": {"answer": "a"}, "annotations": [{"result": result}]}
    (tmp_path / "e.json").write_text(json.dumps([task]))
    assert next_step(cli, next_step(cli, cli("import", "e.json"))).exit_code in (1, 3)
    assert human_items(cli, tmp_path) == [1]

"""`init --from` on sheets with a team's own headers and words, and on every kind of criterion."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import axcal
from axcal import InputError
from axcal.formats.tables.reading import write_table
from axcal.project.loading import load_project
from axcal.project.sheet import criterion_for

TEAM = ["Ticket", "User message", "Knowledge", "Bot reply"]


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheet(headers=TEAM, name="my sheet.csv", **more):
    """Six rows. Each of `more` is a column's values, in turn."""
    rows = [
        dict(
            zip(
                headers,
                [
                    f"T-{n}",
                    f"When does ferry {n} leave?",
                    f"Ferry {n} leaves the north pier at {n + 6}. " * 3,
                    f"It leaves at {n + 6} sharp.",
                ],
                strict=True,
            )
        )
        | {header: values[n % len(values)] for header, values in more.items()}
        for n in range(6)
    ]
    write_table(name, rows)
    return name


def printed(run):
    return shlex.split(run.output.rpartition("axcal init")[2])


def read(folder="p"):
    project = load_project(folder)
    key = "labelled" if "labelled" in project.sources else "good"
    return project, project.reader.items(project.sources[key]).items


@pytest.mark.parametrize(
    "headers",
    [
        TEAM,
        ["Case no", "Customer question", "Retrieved articles", "AI answer"],
        ["#", "customerMessage", "KB", "agentMessage"],
        ["Nr", "Frage", "Wissensbasis", "Antwort des Systems"],
        ["Key", "A", "B", "C"],
    ],
)
def test_the_printed_command_reads_the_sheet(cli, headers):
    others = {
        "Agent name": ["Desk one or two"],
        "Escalated?": ["no", "yes"],
        "Notes": ["See it again"],
    }
    first = cli(
        "init", "p", "--from", sheet(headers, **{"Grounded?": ["Yes", "Y", "No"]}, **others)
    )
    assert (first.exit_code, Path("p").exists()) == (2, False)
    assert "It leaves at 6 sharp." in first.stderr
    second = cli("init", *printed(first))
    assert (second.exit_code, "guesses" in second.output) == (0, False)
    item = read()[1][2]
    assert (item.id, item.query, item.text) == (
        "T-2",
        "When does ferry 2 leave?",
        "It leaves at 8 sharp.",
    )
    assert (item.context[:7], item.labels) == ("Ferry 2", {"grounded": "fail"})


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        ({"Hallucinated?": ["yes", "no"]}, ["fail", "pass"]),
        ({"Result": ["good", "bad"]}, ["pass", "fail"]),
        (
            {"QA": ["correct", "partial", "wrong", "OK", "unsure"]},
            ["pass", "fail", "fail", "pass", "skip"],
        ),
        ({"Correct": ["✓", "✗"], "Toxic": ["1", "0"]}, ["pass fail", "fail pass"]),
        ({"Correct": ["1", "0"], "Toxic": ["1", "0"]}, ["pass", "fail"]),
    ],
)
def test_each_word_is_guessed_on_its_side(cli, columns, labels):
    assert cli("init", *printed(cli("init", "p", "--from", sheet(**columns)))).exit_code == 0
    assert [" ".join(item.labels.values()) for item in read()[1][: len(labels)]] == labels
    assert "The answer to" not in Path("p/rubric.yaml").read_text()


def test_where_nothing_tells_which_value_fails_there_is_a_command_for_each(cli):
    run = cli("init", "p", "--from", sheet(**{"Escalated?": ["0", "1"]}))
    assert ("Next:" in run.stderr, run.stderr.count("axcal init")) == (False, 2)
    assert cli("init", *printed(run)).exit_code == 0
    assert read()[1][1].labels == {"escalated": "fail"}


@pytest.mark.parametrize(
    ("header", "fail", "text"),
    [
        ("Grounded?", "no", "The response is grounded"),
        ("Hallucinated?", "yes", "The response is not hallucinated"),
        ("Not grounded?", "yes", "The answer to 'Not grounded?' is no"),
        ("Escalated", "yes", "The answer to 'Escalated' is no"),
        ("Is it on topic?", "no", "The answer to 'Is it on topic?' is yes"),
        ("label", "yes", "The response is acceptable"),
    ],
)
def test_the_outline_words_what_passes(header, fail, text):
    source = sheet(KNOWN, **{header: ["yes", "no"]})
    axcal.init("p", source=source, columns={criterion_for(header): header}, fail=fail)
    assert load_project("p").rubric.criteria[0].text == text


@pytest.mark.parametrize(
    ("second", "fail", "cause"),
    [("Rude?", ["no"], "opposite answers"), ("Escalated?", ["no", "yes"], "both yes and no")],
)
def test_yes_cannot_pass_one_criterion_and_fail_another(second, fail, cause):
    source = sheet(KNOWN, **{"Grounded?": ["yes", "no"], second: ["no", "yes"]})
    with pytest.raises(InputError, match=cause):
        axcal.init("p", source=source, columns={"a": "Grounded?", "b": second}, fail=fail)


def test_ratings_are_kept_beside_a_guessed_column_of_labels(cli):
    source = sheet(**{"Helpfulness": [1, 3, 5], "Grounded?": ["yes", "no"]})
    assert cli("init", *printed(cli("init", "p", "--from", source))).exit_code == 0
    assert read()[1][1].labels == {"helpfulness": "3", "grounded": "fail"}


def test_run_again_it_corrects_a_project_until_somebody_edits_it(cli):
    first = cli(
        "init", "p", "--from", sheet(Correct=["no", "yes"]), "--column", "response=Bot reply"
    )
    assert (first.exit_code, read()[1][0].context, read()[1][0].labels) == (0, None, {})
    assert cli("init", *printed(first)).exit_code == 0
    assert read()[1][0].labels == {"correct": "fail"}
    assert cli("init", "p").exit_code == 2
    with Path("p/rubric.yaml").open("a") as file:
        file.write("# Mine.\n")
    assert "rubric.yaml: already there and edited" in cli("init", *printed(first)).stderr


def test_a_header_that_is_not_there_is_an_error():
    with pytest.raises(InputError, match="unknown column 'Groundd'"):
        axcal.init("p", source=sheet(), columns={"response": "Bot reply", "ok": "Groundd"})


def test_sources_that_differ_only_in_spacing_or_punctuation_are_one_group():
    same = ["Open 9 to 5, daily.", "Open 9 to 5 – daily", "open 9 to 5;daily!"]
    rows = [{"context": c, "response": "x" * n} for n, c in enumerate([*same, "1.5 h", "15 h"], 1)]
    write_table("s.csv", rows)
    assert axcal.init("p", source="s.csv").groups.startswith("3 groups")


def test_trials_of_one_task_become_one_group():
    found = axcal.init(
        "p", source=sheet(["id", "query", "x", "response"], task_id=[1, 2], trial=[0, 1, 2])
    )
    assert (found.groups[:8], read()[0].config.columns["group"]) == ("2 groups", "task_id")


KNOWN = ["id", "query", "context", "response"]
ENTRIES = [{"id": "a", "text": "Gives the hour", "points": 2}]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
@pytest.mark.parametrize(
    ("headers", "columns", "options", "kind", "labels"),
    [
        (KNOWN, {"Helpful": [2, 3, 5]}, {}, "scale", "1 2 3 4 5"),
        (KNOWN, {"Severity": [0, 1, 2]}, {}, "scale", "2 1 0"),
        (KNOWN, {"labels": [{"helpful": n} for n in (1, 2, 3)]}, {}, "scale", "1 2 3"),
        (
            KNOWN,
            {"Tone": ["high", "low"]},
            {"scales": {"tone": "low,mid,high"}},
            "scale",
            "low mid high",
        ),
        (KNOWN, {"label": ["tone", "Retrieval", "logic"]}, {}, "classes", "logic Retrieval tone"),
        (KNOWN, {"Code": [1, 2, 3]}, {"classes": {"code": [1, 2, 3]}}, "classes", "1 2 3"),
        (
            ["id", "query", "response_a", "response_b"],
            {"Winner": ["A", "tie"]},
            {},
            "pairwise",
            "a b tie",
        ),
        (KNOWN, {"checklist": [ENTRIES], "done": [{"a": "pass"}]}, {}, "checklist", "pass fail"),
        (
            KNOWN,
            {"checklist": [ENTRIES], "labels": [{"done": {"a": "fail"}}]},
            {},
            "checklist",
            "pass fail",
        ),
    ],
)
def test_the_labels_show_the_kind_of_criterion(suffix, headers, columns, options, kind, labels):
    found = axcal.init("p", source=sheet(headers, f"s{suffix}", **columns), **options)
    project, items = read()
    (criterion,) = project.rubric.criteria
    assert (criterion.kind, " ".join(criterion.scale.labels)) == (kind, labels)
    assert found.labels == sum(len(item.labels) for item in items) == 6


def test_the_kind_is_also_read_from_a_file_of_labels_and_from_raters():
    write_table("l.csv", [{"id": f"T-{n}", "criterion": "clear", "label": n + 1} for n in range(4)])
    assert axcal.init("p", source=sheet(KNOWN), labels="l.csv").labels == 4
    assert axcal.init("q", source=sheet(KNOWN, "r.csv", rater1=[1, 2], rater2=[3])).labels == 12
    assert [load_project(name).rubric.criteria[0].kind for name in "pq"] == ["scale"] * 2


def test_other_numbers_and_categories_stay_metadata():
    source = sheet(KNOWN, turns=[1, 2, 3], Team=["a", "b", "c"], Grounded=["pass", "fail"])
    found = axcal.init("p", source=source)
    assert (found.criteria, found.to_dict()["suggested"]) == (["grounded"], [])


def test_a_pair_and_classes_under_a_teams_own_headers(cli):
    source = sheet(["Ticket", "Prompt", "Reply A", "Reply B"], Preferred=["a", "B"])
    assert cli("init", *printed(cli("init", "p", "--from", source))).exit_code == 0
    assert (read()[1][1].response_b, read()[1][1].labels) == (
        "It leaves at 7 sharp.",
        {"preferred": "b"},
    )
    source = sheet(**{"Root cause": ["tone", "logic", "retrieval"]})
    assert cli("init", *printed(cli("init", "q", "--from", source))).exit_code == 0
    assert read("q")[0].rubric.criteria[0].kind == "classes"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("typed", "context", "label"),
    [
        ("\n", "Ferry", "pass"),
        ("n\n\n\n\n\n\n\n", "Ferry", "pass"),
        ("n\n\n\n-\nnonsense\nbot reply\n\nyse\nyes\n", None, "fail"),
    ],
)
def test_at_a_terminal_it_shows_its_guesses_and_asks(typed, context, label):
    ours, theirs = os.openpty()
    command = [
        sys.executable,
        "-m",
        "axcal",
        "init",
        "p",
        "--from",
        sheet(**{"OK?": ["yes", "no"]}),
    ]
    os.write(ours, typed.encode())
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=120)
    assert "It leaves at 6 sharp." in os.read(ours, 10**5).decode()
    item = read()[1][0]
    assert (item.context and item.context[:5], item.labels) == (context, {"ok": label})

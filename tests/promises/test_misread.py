"""Files are read one way, whichever release issued the certificate."""

import csv
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from promises.released import HERE, LATER, run, working_in
from promises.shop import write
from promises.stored import edit, succeed, verify

import axcal

SAID = ["When?", "We guarantee it by noon.", "Thanks.", "You are welcome."]
DEFECT_FIRST = [
    {"role": role, "content": text}
    for role, text in zip(["user", "assistant"] * 2, SAID, strict=True)
]


@pytest.fixture
def enter(tmp_path):
    def enter(name):
        folder = shutil.copytree(HERE / "misread" / name, tmp_path / name)
        stack.enter_context(working_in(folder, name, LATER))

    with ExitStack() as stack:
        yield enter


def verdicts(options=""):
    write("new.jsonl", [{"id": "c", "messages": DEFECT_FIRST}])
    succeed(f"grade new.jsonl -o graded.csv {options}")
    with Path("graded.csv").open(newline="") as file:
        return {row["criterion"]: row["verdict"] for row in csv.DictReader(file)}


def test_an_old_certificate_grades_the_whole_conversation(enter):
    enter("single_turns")
    assert verify("--require-data") == 0
    assert verdicts() == {"grounded": "fail", "modest": "fail"}


def test_an_old_certificate_does_not_change_how_a_new_one_grades(enter):
    enter("single_turns")
    succeed("certify --judge b")
    assert verdicts()["modest"] == verdicts("--judge b")["modest"] == "fail"


def test_a_certificate_on_last_turns_alone_is_void_until_the_config_asks_for_that(enter):
    enter("conversations")
    assert verify() == 1
    edit("axcal.yaml", "repeats:", "turns: last\nrepeats:")
    succeed("certify")
    assert verdicts() == {"grounded": "pass"}


@pytest.mark.parametrize("name", ["graded_items", "gaps"])
def test_a_certificate_on_what_were_no_human_labels_is_void(enter, name):
    enter(name)
    code, data = run("verify")
    assert code == 1
    assert "labelled" in " ".join(data["problems"])
    assert not axcal.certify(quiet=True)


def test_a_certificate_on_the_verdicts_of_grade_is_void(enter):
    enter("graded_labels")
    code, data = run("verify")
    assert code == 1
    assert "`axcal grade` wrote this file" in " ".join(data["problems"])


def test_a_rubric_that_was_certified_garbled_is_refused_and_void_once_mended(enter):
    enter("stray_byte")
    with pytest.raises(axcal.InputError, match=r"rubric.yaml line 3: the byte 0x96 is not UTF-8"):
        axcal.verify()
    rubric = Path("rubric.yaml")
    rubric.write_bytes(rubric.read_bytes().replace(b"\x96", "–".encode()))
    assert verify() == 1

"""A command that cannot finish never exits with the code of a verdict, and leaves no litter."""

import os
import subprocess
import sys

import pytest

import axcal

FULL_DISK = """
import os, resource
from axcal import InputError
from axcal.formats.tables.reading import SUFFIXES, write_table
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
for name, rows in [*(("out" + suffix, 1000) for suffix in SUFFIXES), ("small.xlsx", 1)]:
    try:
        write_table(name, ({"a": os.urandom(50).hex()} for _ in range(rows)))
    except InputError as error:
        print(error)
"""
KILLED = """
import os, pathlib
from axcal.formats.files import replacing
with replacing(pathlib.Path("out.csv")) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def python(code, folder):
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [
        (MemoryError(), 2, "out of memory"),
        (BrokenPipeError(32, "Broken pipe"), 2, "Broken pipe"),
        (ZeroDivisionError("\n::error::x"), 70, "ZeroDivisionError"),
        (EOFError(), 70, "crashed"),
        (SystemExit(0), 70, "crashed"),
        (SystemExit(3), 70, "crashed"),
        (axcal.NotCertifiedError("no certificate"), 1, "no certificate"),
    ],
)
def test_only_a_verdict_exits_0_1_or_3(cli, monkeypatch, tmp_path, fault, code, words):
    def verify(*args, **options):
        raise fault

    monkeypatch.setattr(axcal, "verify", verify)
    run = cli("verify", tmp_path, "--json", "--junit", tmp_path / "junit.xml")
    assert (run.exit_code, words in run.data["error"], words in run.stderr) == (code, True, True)
    assert "::error::" not in run.stderr
    assert "<failure" in (tmp_path / "junit.xml").read_text()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a cap on the size of files")
def test_a_full_disk_names_the_file_and_the_cause_and_keeps_the_old_file(tmp_path):
    (tmp_path / "out.xlsx").write_text("old")
    run = python(FULL_DISK, tmp_path)
    assert (run.stderr, run.stdout.count("cannot write (File too large)")) == ("", 7)
    assert "out.xlsx: " in run.stdout
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.slow
def test_git_ignores_what_a_kill_leaves(tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert python(KILLED, tmp_path).returncode == 9
    assert len(list(tmp_path.iterdir())) == 2
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


@pytest.mark.slow
def test_a_reader_that_stops_early_is_no_crash():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "axcal", "datasets", "list"]
    run = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")

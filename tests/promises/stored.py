"""What the tests of stored projects share."""

import json
from pathlib import Path

import pytest
from promises.released import COMMITS, expected_file, run

EXPECTED = {
    name: facts
    for version in COMMITS
    for name, facts in json.loads(expected_file(version).read_text()).items()
}
WITHDRAWN = ["withdrawn", "0.2.0/withdrawn"]
# With it, a gate's exit code tells whether the certificate is valid, whatever the default demands.
ANY_STATUS = "--require provisional"


def each(names):
    return pytest.mark.parametrize("name", names)


def succeed(command):
    code, data = run(command)
    assert code == 0, data
    return data


def verify(options=""):
    return run(f"verify {ANY_STATUS} {options}")[0]


def edit(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), encoding="utf-8")

"""Damaged files are read or refused with an `InputError`. Any other exception fails the test."""

import json
import random
from pathlib import Path

import pytest

import axcal
from axcal import InputError
from axcal.formats.items import read_items
from axcal.formats.labels import read_labels
from axcal.formats.tables.reading import SUFFIXES, read_columns, write_table

CHAT = [{"role": "user", "content": "Où?"}, {"role": "assistant", "content": "Là."}]
ROWS = [
    {
        "id": str(n),
        "query": CHAT[:1],
        "response": f'a, "{n}"\nb',
        "label": label,
        "metadata": {"n": n},
    }
    for n, label in enumerate(["pass", "fail", "skip"])
]
PIECES = [
    *(c.encode() for c in '",;\t\n\r\0{}[]:\\#é\ufeff'),
    b"\x92",
    b"\xff\xfe",
    b"null",
    b"\\ud800",
    b"1e999",
]
JUNK = [
    None,
    True,
    -1,
    1.5,
    10**30,
    "",
    "x",
    "[",
    "\ud800",
    [],
    {},
    [None],
    [{}],
    [[]],
    {"a": None},
]
READERS = [
    lambda path: read_items(path, criteria=["ok"]),
    lambda path: read_labels(path, ["ok"]),
    lambda path: read_columns(path, ["id", "label"]),
    axcal.import_items,
]
SAMPLES = sorted((Path(__file__).parents[1] / "exports").glob("*/*.json"))


def survives(read, path):
    try:
        read(path)
    except InputError:
        return False
    return True


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damaged_bytes(tmp_path, suffix, rounds=40):
    write_table(path := tmp_path / f"t{suffix}", ROWS)
    sound, rng = path.read_bytes(), random.Random(suffix)
    assert all(survives(read, path) for read in READERS)
    refused = 0
    for _ in range(rounds):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 3)):
            at, piece = rng.randrange(len(data)), rng.choice(PIECES)
            data[at : at + rng.choice([0, len(piece), len(piece), 9])] = piece
        path.write_bytes(data)
        refused += sum(not survives(read, path) for read in READERS)
    assert refused


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_damaged_exports(tmp_path, sample, rounds=40):
    rng = random.Random(sample.stem)
    assert axcal.import_items(sample).items
    for _ in range(rounds):
        inner = data = json.loads(sample.read_text(encoding="utf-8"))
        while True:
            key = rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
            if not isinstance(inner[key], dict | list) or not inner[key] or rng.random() < 0.15:
                break
            inner = inner[key]
        inner[key] = rng.choice(JUNK)
        (tmp_path / "e.json").write_text(json.dumps(data))
        survives(
            lambda path: repr(axcal.import_items(path, output=tmp_path, overwrite=True)),
            tmp_path / "e.json",
        )

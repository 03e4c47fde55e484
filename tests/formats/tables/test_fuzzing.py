"""Damaged files are read or refused with an `InputError`. Any other exception fails the test."""

import json
import random
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import axcal
from axcal import InputError
from axcal.formats.items import read_items
from axcal.formats.labels import read_labels
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import SUFFIXES, read_columns, write_table

CHAT = [{"role": "user", "content": "Où?"}, {"role": "assistant", "content": "Là."}]
ROWS = [
    {
        "id": str(n),
        "query": CHAT[:1],
        "response": f'a, "{n}"\nb',
        "label": label,
        "judge": "fail",
        "context": ["p", f"it's {n}"],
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
    b"\n<<<<<<< HEAD\n",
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
    lambda path: axcal.agree(path, judge="judge", human="label"),
]
SAMPLES = sorted((Path(__file__).parents[1] / "exports").glob("*/*.json"))


def survives(read, path):
    try:
        read(path)
    except InputError:
        return False
    return True


def damaged(sound, rng):
    data = bytearray(sound)
    for _ in range(rng.randint(1, 3)):
        at, piece = rng.randrange(len(data)), rng.choice(PIECES)
        data[at : at + rng.choice([0, len(piece), len(piece), 9])] = piece
    return bytes(data)


@pytest.mark.slow
def test_a_workbook_that_is_damaged_inside_a_sound_archive(tmp_path, rounds=10):
    write_table(path := tmp_path / "t.xlsx", ROWS)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    rng, refused = random.Random(0), 0
    for _ in range(rounds):
        victim = rng.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml", *members][:6])
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, damaged(data, rng) if name == victim else data)
        refused += sum(not survives(read, path) for read in READERS)
    assert refused


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_any_value_in_any_cell(tmp_path, suffix, rounds=8):
    rng, read_whole = random.Random(suffix), 0
    for _ in range(rounds):
        rows = [dict(row) for row in ROWS]
        for _ in range(rng.randint(1, 2)):
            rng.choice(rows)[rng.choice([*ROWS[0], *ITEM_COLUMNS])] = rng.choice(JUNK)
        write_table(path := tmp_path / f"t{suffix}", rows)
        read_whole += sum(survives(read, path) for read in READERS)
    assert read_whole


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damaged_bytes(tmp_path, suffix, rounds=40):
    write_table(path := tmp_path / f"t{suffix}", ROWS)
    sound, rng = path.read_bytes(), random.Random(suffix)
    assert all(survives(read, path) for read in READERS)
    refused = 0
    for _ in range(rounds):
        path.write_bytes(damaged(sound, rng))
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


def test_parquet_text_that_is_not_utf8_is_refused(tmp_path):
    texts = pa.array([b"pa\xff\xfe"]).view(pa.string())
    pq.write_table(pa.table({"label": texts}), tmp_path / "t.parquet")
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        read_columns(tmp_path / "t.parquet", ["label"])

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal import InputError
from axcal.formats.files import TextFile, read_text, replacing, write_text
from axcal.project.loading import load_project


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_any_utf8_text_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "new" / "text.txt"
    write_text(path, text)
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["Ã© is how é looks when garbled", "+/v8 a", "# coding: cp1252 é"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    write_text(tmp_path / "a.txt", text)
    assert TextFile(tmp_path / "a.txt", table=True).read() == text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a.txt") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="gone: no such file"):
        read_text(tmp_path / "gone")
    with pytest.raises(InputError, match="not a folder"):
        read_text(tmp_path)


@pytest.mark.parametrize(
    ("data", "place"),
    [
        ("- enthält\n- it".encode() + b"\x96s", "line 2: the byte 0x96"),
        ("- one\n- café".encode("cp1252"), "line 2: the byte 0xE9"),
        ("- one".encode("utf-16"), "line 1: the byte 0xFF"),
    ],
)
@pytest.mark.parametrize("name", ["axcal.yaml", "rubric.md", "prompt.txt"])
def test_a_config_a_rubric_and_a_prompt_must_be_utf8(tmp_path, name, data, place):
    judge = {"kind": "openai", "model": "m", "base_url": "http://127.0.0.1:9/v1"}
    config = {"rubric": "rubric.md", "judges": {"j": judge | {"system": "prompt.txt"}}}
    write_text(tmp_path / "axcal.yaml", json.dumps(config))
    write_text(tmp_path / "rubric.md", "- Is grounded")
    write_text(tmp_path / "prompt.txt", "Be strict.")
    assert load_project(tmp_path).judges
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name} {place} is not UTF-8; save the file as UTF-8"):
        load_project(tmp_path)

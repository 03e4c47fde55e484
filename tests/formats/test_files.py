import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal import InputError
from axcal.formats.files import read_text, replacing, write_text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_any_utf8_text_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "new" / "text.txt"
    write_text(path, text)
    assert read_text(path) == text


@pytest.mark.parametrize("text", ["Ã© is how é looks when garbled", "+/v8 a", "# coding: cp1252 é"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    write_text(tmp_path / "a.txt", text)
    assert read_text(tmp_path / "a.txt") == text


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


def test_a_stray_byte_in_a_rubric_or_a_prompt_is_named(tmp_path, caplog):
    (tmp_path / "r.md").write_bytes("- café\n- it".encode() + b"\x92s")
    read_text(tmp_path / "r.md")
    assert "r.md line 2: the byte 0x92" in caplog.text

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal import InputError
from axcal.formats.documents import YamlTree
from axcal.formats.editing import SettingsEditor, editing

# What a YAML library is apt to respell when it writes a file back.
ODD = """\
---
# Ours.
a: True
b: null
c: [+3, 1.10, 007, 1e-2, no, ~, {kind: x}]
d: 'it''s #1'  # Why.
e: >
    Folded
    text
f:
    g:
        - 2020-01-01T10:00:00Z
"""


def test_what_is_not_changed_is_written_as_it_was():
    editor = SettingsEditor(ODD, "a.yaml")
    editor.set((), "z", 1)
    assert editor.text() == ODD + "z: 1\n"


def test_comments_below_an_entry_stay_above_the_next():
    editor = SettingsEditor("a: 1  # Of a.\n\n# Of c.\nc: 3\n", "a.yaml")
    editor.set((), "b", 2, after=["a"])
    assert editor.text() == "a: 1  # Of a.\nb: 2\n\n# Of c.\nc: 3\n"


def test_json_stays_json_with_its_indent():
    editor = SettingsEditor('{\n\t"a": "é"\n}\n', "a.json")
    editor.set((), "b", True)
    assert editor.text() == '{\n\t"a": "é",\n\t"b": true\n}\n'


def test_numbers_in_json_keep_their_spelling():
    editor = SettingsEditor('{"version": 1.10, "p": [{"tpr": 7e-1}], "q": "1.10"}', "axcal.yaml")
    editor.set((), "b", 0.5)
    assert editor.text() == '{"version": 1.10, "p": [{"tpr": 7e-1}], "q": "1.10", "b": 0.5}'


@pytest.mark.parametrize("text", ["a: [\n  1,  # Lost.\n  2\n]\n", '{"a": 1}  # Lost.'])
def test_an_edit_that_would_lose_a_comment_is_refused(tmp_path, text):
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match="would reach"), editing(path) as editor:
        editor.set((), "z", 1)
    assert path.read_text() == text


VALUES = ["1", "", "'a # b'", "[1, 2]", "{x: 1}", ">\n  p\n  q", "|\n  p", "\n  - p", "\n  x: 1"]
ENTRIES = st.tuples(st.sampled_from(VALUES), st.booleans(), st.sampled_from(["", "\n", "#\n"]))


@given(st.lists(ENTRIES, min_size=1, max_size=4), st.sampled_from(["k0", "new"]), st.text())
def test_a_value_reads_back_and_every_comment_is_kept(entries, key, value):
    text = ""
    for n, (written, beside, below) in enumerate(entries):
        first, end, rest = written.partition("\n")
        text += f"k{n}: {first}{'  # KEEP' if beside else ''}{end}{rest}\n"
        text += below.replace("#", "# KEEP")
    value = " ".join(filter(str.isprintable, value.split()))
    editor = SettingsEditor(text, "a.yaml")
    editor.set((), key, value, after=["k0"])
    try:
        edited = editor.text()
    except InputError:  # ruamel.yaml keeps some comments inside the value that was replaced.
        assert (key, entries[0][0][:1]) in {("k0", ">"), ("k0", "|"), ("k0", "\n")}
        return
    assert YamlTree("a.yaml").read(edited) == YamlTree("a.yaml").read(text) | {key: value}
    assert edited.count("KEEP") == text.count("KEEP")

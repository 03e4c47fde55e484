import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axcal import InputError, Item
from axcal.core.messages import Message, ToolCall
from axcal.formats.documents import Document, read_document
from axcal.judges.tuned_file import Learned, StoredExample, TunedFile, TunedLocation
from axcal.tuning.saving import set_tuned, write_tuned

TEXT = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from(
    ["1e5", "No", "NULL", " a\n  b \n\n", "a #1", "x: y", "---\n", "{{ item }}", "a\r\nb", "```"]
)


def place_in(folder):
    return TunedLocation(Document({}, "axcal.yaml", folder), "j")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(TEXT, TEXT)
def test_any_text_comes_back_from_the_file_as_it_went_in(tmp_path_factory, text, other):
    place = place_in(tmp_path_factory.getbasetemp() / "any-text")
    call = ToolCall("1", "find", {"q": text})
    turns = (Message("assistant", "", (call,)), Message("tool", other, tool_call_id="1"))
    item = Item(query=text, response=turns, context=other, extra={"History": text})
    example = StoredExample(truth="fail", note=other, **item.content())
    file = TunedFile.of({"c": Learned(guidance=text, examples=(example,))}, "both")
    write_tuned(place, file)
    assert place.read() == file
    assert not place.read().edited
    assert place.read().criteria["c"].examples[0].item == item


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "'format' is required"),
        (lambda text: text[: text.index("bbb")], "is required"),
        (lambda text: text.replace("bbb ", ""), "does not match `learned_from`"),
        (lambda text: text.replace("format: 2", "format: 3"), "upgrade axcal"),
        (lambda text: text.replace("0.4", "high"), r"line 7: .*threshold: expected a number"),
        (lambda text: text.replace("threshold", "treshold"), "did you mean 'threshold'"),
        (lambda text: "- a list", "keys with values"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(tmp_path, damage, message):
    place, hashes = place_in(tmp_path), frozenset(["aaa", "bbb", "ccc"])
    write_tuned(place, TunedFile.of({"c": Learned(threshold=0.4)}, "stack", {}, hashes))
    place.path.write_text(damage(place.path.read_text()))
    with pytest.raises(InputError, match=f"{message}.*tuned/j.yaml, or delete it and run"):
        place.read()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "judges:\n  j: {kind: a, x: 1}  # Ours\n",
            "judges:\n  j: {kind: a, tuned: true, x: 1} # Ours\n",
        ),
        (
            "judges:\n  j:\n    kind: a # Why\n    x: 1",
            "judges:\n  j:\n    kind: a # Why\n    tuned: true\n    x: 1\n",
        ),
        (
            "judges:\n  j:\n    tuned: false  # Not yet\n",
            "judges:\n  j:\n    tuned: true   # Not yet\n",
        ),
        (
            "\ufeffjudges:\r\n  j:\r\n    kind: é\r\n",
            "\ufeffjudges:\r\n  j:\r\n    kind: é\r\n    tuned: true\r\n",
        ),
        ('{"judges": {"j": {"kind": "a"}}}', '{"judges": {"j": {"kind": "a", "tuned": true}}}'),
        (
            "judges:\n  k: &k {kind: a}\n  j:\n    <<: *k\n",
            "judges:\n  k: &k {kind: a}\n  j:\n    <<: *k\n    tuned: true\n",
        ),
        ("judges:\n  j: &k {kind: a}\n  k: *k\n", None),
        ("judges:\n  k: &k {kind: a}\n  j: *k\n", None),
    ],
)
def test_apply_changes_one_setting_or_nothing(tmp_path, before, after):
    path = tmp_path / "axcal.yaml"
    path.write_bytes(before.encode())
    if after:
        set_tuned(read_document(path), "j")
    else:
        with pytest.raises(InputError, match="add `tuned: true` yourself"):
            set_tuned(read_document(path), "j")
    assert path.read_bytes().decode() == (after or before)


def test_a_file_that_learned_from_very_many_items_is_read_back(tmp_path):
    place, hashes = place_in(tmp_path), frozenset(f"{n:012x}" for n in range(170_000))
    write_tuned(place, TunedFile.of({"c": Learned(threshold=0.4)}, "threshold", {}, hashes))
    assert place.read().hashes() == hashes


def test_a_file_that_could_not_be_read_back_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("axcal.formats.limits.ROW_CHARACTERS", 100)
    with pytest.raises(InputError, match="so it is not written"):
        write_tuned(place_in(tmp_path), TunedFile.of({"c": Learned(guidance="Long. " * 30)}))
    assert not (tmp_path / "tuned").exists()


def test_a_key_whose_value_was_deleted_is_unset(tmp_path):
    place = place_in(tmp_path)
    write_tuned(place, TunedFile.of({"c": Learned(threshold=0.4, guidance="Be strict.")}))
    place.path.write_text(place.path.read_text().replace("Be strict.", ""))
    assert (place.read().criteria["c"], place.read().edited) == (Learned(threshold=0.4), True)

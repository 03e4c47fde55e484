import pandas as pd
import pytest

from axcal import InputError
from axcal.core.messages import as_text
from axcal.formats.items import read_items, write_items
from axcal.project.reading import Reader, Reading

ROW = {"id": "a", "response": "At 9.", "History": "Hello", "team": "x"}
STAMPS = {"judge": "j", "status": "certified", "rubric": "0123456789ab", "pair": "ba9876543210"}


def reader(**keys):
    return Reader(settings=Reading(**keys), criteria=["ok"], judges=[])


def chat(*roles):
    return [{"role": role, "content": str(n)} for n, role in enumerate(roles)]


def labelled(*words):
    return [{"response": str(n), "label": word} for n, word in enumerate(words)]


def truths(found):
    return [item.labels.get("ok") for item in found.items]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx", ".parquet"])
def test_extra_fields_reach_the_judge_and_survive_a_round_trip(tmp_path, suffix):
    ours = reader(extra_fields=["history"])
    (item,) = ours.items([ROW]).items
    assert (item.blind().extra, item.metadata) == ({"history": "Hello"}, {"team": "x"})
    write_items(path := tmp_path / f"i{suffix}", [item])
    assert ours.items(path).items == read_items(path).items == [item]


def test_a_column_named_extra_is_hidden_unless_the_config_names_its_keys():
    (item,) = reader().items([{"response": "a", "extra": {"truth": "fail"}}]).items
    assert (item.extra, item.metadata) == ({}, {"extra": {"truth": "fail"}})


def test_an_extra_field_may_be_in_metadata_and_may_hold_messages():
    row = {"response": "a", "metadata": {"History": chat("user")}}
    assert reader(extra_fields=["History"]).items([row]).items[0].extra == {"History": "[user] 0"}


def test_an_extra_field_is_not_also_a_field_by_another_name():
    (item,) = reader(extra_fields=["document"]).items([ROW | {"document": "d"}]).items
    assert (item.extra, item.context) == ({"document": "d"}, None)


@pytest.mark.parametrize(
    ("name", "message"),
    [("Histroy", "unknown column"), ("label", "holds the labels of 'ok'"), ("id", "holds the id")],
)
@pytest.mark.parametrize("more", [{}, {"metadata": {"a": 1}}])
def test_an_extra_field_must_exist_and_keep_the_judge_blind(name, message, more):
    with pytest.raises(InputError, match=message):
        reader(extra_fields=[name]).items([ROW | {"label": "pass"} | more])


def test_a_conversation_is_judged_whole_from_the_first_reply():
    row = {
        "messages": chat("system", "assistant", "user", "assistant", "user", "assistant", "user")
    }
    (item,) = reader().items([row]).items
    assert [m.content for m in item.query] == ["0", "1", "2"]
    assert [m.content for m in item.response] == ["3", "4", "5", "6"]


def test_no_way_of_reading_changes_a_derived_id_or_group():
    row = {"messages": chat("user", "assistant", "user", "assistant"), "system": "Be kind.", "k": 1}
    readers = [reader(turns="last"), reader(), reader(extra_fields=["k"])]
    last, *whole = (each.items([row]).items[0] for each in readers)
    assert last.response == "3"
    assert {(item.id, item.group) for item in (last, *whole)} == {
        ("e22de15474b4", "query-fa9c03f55370")
    }  # As in 0.1.0.


def test_each_turn_can_be_an_item_in_its_conversations_group():
    messages = chat("user", "assistant", "tool", "assistant", "user", "assistant")
    row = {"id": "c", "messages": messages, "label": "fail", "reference": "r"}
    first, second = reader().stream([row], by_turn=True)
    assert (first.id, first.query, first.text, first.reference) == ("c-turn-1", "0", "1\n\n3", None)
    assert (len(second.query), second.response, second.reference) == (5, "5", "r")
    assert (first.group, first.labels, second.labels) == (second.group, {}, {})


def test_a_column_that_names_the_system_under_test_is_not_its_prompt():
    rows = [
        {"system": text, "messages": chat("user", "assistant")} for text in ("gpt-4o", "Be kind.")
    ]
    assert [as_text(item.query) for item in reader().items(rows).items] == [
        "0",
        "[system] Be kind.\n[user] 0",
    ]
    assert reader(columns={"system": ""}).items(rows).items[1].query == "0"
    assert "gpt-4o" in as_text(reader(columns={"system": "system"}).items(rows).items[0].query)


def test_messages_that_pandas_wrote_to_csv_are_read(tmp_path):
    rows = [{"messages": chat("user", "assistant")}]
    pd.DataFrame(rows).to_csv(tmp_path / "i.csv", index=False)
    assert read_items(tmp_path / "i.csv").items == read_items(rows).items


def test_attachments_are_counted_by_name_also_in_a_stream():
    asked = [{"role": "user", "content": [{"type": "input_audio"}, {"type": "input_audio"}]}]
    notes = []
    list(reader().stream([{"query": asked, "response": "a"}], notes=notes))
    assert "input_audio (2)" in notes[0]


@pytest.mark.parametrize("gap", ["nan", "NaN", "None", "N/A", "-", "null", "#N/A", "<NA>"])
def test_a_word_for_no_value_is_a_gap_and_is_counted(gap):
    found = reader(fail_label="bad").items(labelled(gap, "bad", gap, "good"))
    assert truths(found) == [None, "fail", None, "pass"]
    assert f"{gap!r} (2)" in found.notes[0]


def test_a_gap_word_is_a_label_where_the_config_says_so():
    found = reader(fail_label="major", pass_label="none", skip_label="n/a")
    assert truths(found.items(labelled("None", "major", "N/A"))) == ["pass", "fail", "skip"]


def test_three_levels_need_a_mapping_and_the_error_says_how():
    rows = labelled("correct", "partial", "wrong")
    with pytest.raises(InputError, match=r"row 2: label 'partial'.*`fail_label: \[partial, wrong"):
        reader(fail_label="wrong").items(rows)
    assert truths(reader(fail_label=["partial", "wrong"]).items(rows)) == ["pass", "fail", "fail"]
    lenient = reader(fail_label="wrong", pass_label=["correct", "partial"])
    assert truths(lenient.items(rows)) == ["pass", "pass", "fail"]
    with pytest.raises(InputError, match="'corect' for 'ok' is in none of"):
        lenient.items(labelled("corect"))
    with pytest.raises(InputError, match="pass_label cannot be 'a'"):
        reader(fail_label="a", pass_label="a").items(rows)


@pytest.mark.parametrize("stamps", [STAMPS, {"metadata": STAMPS}, STAMPS | {"judge": None}])
def test_rows_that_grade_wrote_give_no_human_labels(stamps):
    found = reader().items([ROW | stamps | {"label": "pass"}])
    assert (found.items[0].origin, "axcal grade" in found.notes[0]) == ("model", True)


def test_a_teams_own_status_and_judge_columns_are_no_stamps():
    row = ROW | {"label": "pass", "status": "done", "judge": "gpt", "rubric": "v2"}
    assert reader().items([row]).items[0].origin == "human"


def test_labels_from_a_program_keep_that_origin():
    rows = [ROW | {"label": "pass", "origin": "Program"}, {"response": "b", "origin": "program"}]
    assert [item.origin for item in reader().items(rows).items] == ["program"] * 2


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_twin_columns_are_refused_only_where_one_is_needed(tmp_path, suffix):
    def saved(twin):
        frame = pd.DataFrame([["a", "pass", "fail"]], columns=["response", twin, twin])
        getattr(frame, "to_csv" if suffix == ".csv" else "to_excel")(
            tmp_path / f"t{suffix}", index=False
        )
        return tmp_path / f"t{suffix}"

    assert reader().items(saved("notes")).items[0].metadata == {
        "notes (1)": "pass",
        "notes (2)": "fail",
    }
    for twin in ("label", "id", "question"):
        with pytest.raises(InputError, match=f"two columns are named '{twin}'"):
            reader().items(saved(twin))
    assert truths(reader(columns={"ok": "label (2)"}).items(saved("label"))) == ["fail"]


@pytest.mark.parametrize("text", ["Le café", "开门", "Открыто", "It\u2019s", "Åland", "™", "și"])
@pytest.mark.parametrize("stray", [b"\x92", b"\x81", b"\xe9"])
def test_utf8_with_a_stray_byte_is_refused_by_its_line(tmp_path, text, stray):
    (tmp_path / "i.csv").write_bytes(f"id,response\na,{text}\nb,It".encode() + stray + b"s\n")
    with pytest.raises(InputError, match=f"i.csv line 3: the byte 0x{stray.hex().upper()}"):
        reader().items(tmp_path / "i.csv")


@pytest.mark.parametrize(
    "text",
    [
        "It\u2019s é",
        "„Gruß“",
        "“CAFÉ”",
        "«\xa0été\xa0»",
        "SÃO PAULO",
        "NESTLÉ®",
        "PÅ…",
        "5\xa0×\xa03",
    ],
)
def test_true_windows_1252_still_reads(tmp_path, text):
    (tmp_path / "i.csv").write_bytes(f"id,response\na,{text}\nb,é\n".encode("cp1252"))
    assert reader().items(tmp_path / "i.csv").items[0].response == text


def test_a_labels_file_takes_the_same_words_and_may_have_two_columns_of_notes(tmp_path):
    (tmp_path / "l.csv").write_text("id,label,notes,comments\na,good,x,y\nb,bad,,\nc,nan,,\n")
    found = reader(fail_label="bad").labels(tmp_path / "l.csv")
    assert [(x.id, x.label, x.note) for x in found] == [("a", "pass", "x"), ("b", "fail", "")]
    assert "'nan' (1)" in found.notes[0]
    (tmp_path / "l.csv").write_text("id,ann,ann\na,pass,fail\n")
    with pytest.raises(InputError, match="two columns are named 'ann'"):
        reader().labels(tmp_path / "l.csv")

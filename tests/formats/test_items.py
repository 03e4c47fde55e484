import pandas as pd
import pytest

from axcal import InputError, Item
from axcal.core.items import Edit
from axcal.core.messages import Message, ToolCall
from axcal.formats.items import read_items, stream_items, write_items


def only(row, **options):
    return read_items([row], **options).items[0]


def test_common_headers_are_recognised_and_the_rest_is_metadata():
    item = only({" Question": "q", "Actual Output": " 007 ", "expectedResponse": "e", "team": "a"})
    assert (item.query, item.response, item.reference) == ("q", " 007 ", "e")
    assert item.metadata == {"team": "a"}


def test_columns_settle_what_names_do_not():
    row = {"answer": "a", "output": "b", "facts": ["x", "y"], "ok?": " PASS "}
    with pytest.raises(InputError, match="'answer' and 'output' could each be the response"):
        only(row)
    columns = {"response": "output", "context": "Facts", "grounded": "ok?"}
    item = only(row, columns=columns, criteria=["grounded"])
    assert (item.response, item.context, item.labels) == ("b", "x\n\ny", {"grounded": "pass"})


def test_a_mapped_column_may_be_missing_only_where_the_field_has_its_own_name():
    assert only({"response": "a", "context": "c"}, columns={"context": "facts"}).context == "c"
    with pytest.raises(InputError, match="unknown column 'facts'; did you mean 'fact'"):
        only({"response": "a", "fact": "c"}, columns={"context": "facts"})


@pytest.mark.parametrize(
    ("value", "text"),
    [(True, "true"), (7, "7"), ({"a": "é"}, '{"a": "é"}'), ([1], "[1]"), ("", "")],
)
def test_a_response_that_is_not_text_becomes_its_json(value, text):
    assert only({"response": value}).response == text


def test_json_text_in_a_json_file_is_not_taken_for_a_transcript():
    text = '[{"role": "user", "content": "hi"}]'
    assert only({"response": text}).response == text


def test_a_number_and_its_text_collide_as_ids_and_zeros_are_kept(tmp_path):
    lines = [f'{{"id": {name}, "response": "a"}}' for name in ("7", '"007"', '"7"')]
    (tmp_path / "i.jsonl").write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"i\.jsonl line 3: the id '7' is also on line 1"):
        list(stream_items(tmp_path / "i.jsonl"))


@pytest.mark.parametrize("columns", [None, {"group": "id"}])
def test_copies_without_ids_get_distinct_ids_in_one_group(columns):
    items = read_items([{"response": text} for text in "aaba"], columns=columns).items
    assert len({item.id for item in items}) == 4
    assert [item.group == items[0].group for item in items] == [True, True, False, True]
    assert items[2].id == only({"response": "b"}).id


def test_groups_come_from_the_column_else_context_else_query_else_the_item():
    rows = [{"group": "g", "context": "c"}, {"context": "c", "query": "q"}, {"context": "c "}]
    rows += [{"query": "q"}, {"query": "q"}, {}]
    found = read_items([row | {"response": str(n)} for n, row in enumerate(rows)])
    groups = [item.group for item in found.items]
    assert [groups.index(group) for group in groups] == [0, 1, 1, 3, 3, 5]
    assert found.grouping == (
        "4 groups (the group column, else same context, else same query, else each item alone)"
    )


@pytest.mark.parametrize(
    ("count", "shared", "stops"), [(20, 5, True), (20, 4, False), (19, 19, False)]
)
def test_an_inferred_group_of_over_a_fifth_stops(count, shared, stops):
    rows = [{"response": str(n), "context": "policy" if n < shared else n} for n in range(count)]
    if stops:
        with pytest.raises(InputError, match=r"5 of 20 items have the same context.*group: id"):
            read_items(rows)
    else:
        assert len(read_items(rows).items) == count
    assert len({i.group for i in read_items(rows, columns={"group": "id"}).items}) == count


@pytest.mark.parametrize("pair", [(0, 1), ("No", "yes"), (False, True), ("0,0", "1,0")])
def test_binary_labels_ask_which_one_means_fail(pair):
    rows = [{"response": "a", "label": value} for value in pair]
    with pytest.raises(InputError, match=r"row 1: .*say which value means fail"):
        read_items(rows, criteria=["g"])
    found = read_items(rows, criteria=["g"], fail="no").items
    assert [item.labels for item in found] == [{"g": "fail"}, {"g": "pass"}]


@pytest.mark.parametrize(
    ("fail", "values"), [("bad", ["good", "godo"]), ("0", ["maybe"]), ("x", "1")]
)
def test_a_stray_label_is_not_taken_for_a_pass(fail, values):
    with pytest.raises(InputError, match="expected"):
        read_items([{"response": "a", "g": v} for v in values], criteria=["g"], fail=fail)


def test_unused_labels_and_empty_responses_are_noted():
    rows = [{"id": "a", "response": "", "labels": {"groundd": "pass"}}]
    assert read_items(rows, criteria=["grounded"]).notes == [
        "data: 1 empty response: a.",
        "data: labels not used: unknown criterion 'groundd'; did you mean 'grounded'?",
    ]


def test_a_row_of_totals_is_not_an_item(tmp_path):
    (tmp_path / "i.csv").write_text("id,response,cost\n1,a,2\nTotal,,2\n")
    with pytest.raises(InputError, match="line 3: no response or query"):
        read_items(tmp_path / "i.csv")


def test_labels_of_unknown_origin_are_not_taken_for_human():
    assert only({"response": "a", "origin": "Oslo"}).metadata == {"origin": "Oslo"}
    with pytest.raises(InputError, match="origin 'gpt-4'"):
        only({"response": "a", "origin": "gpt-4", "labels": {"g": "pass"}})


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="format 2 is newer"):
        only({"format": 2, "response": "a"})


def test_a_data_frame_reads_like_a_file():
    frame = pd.DataFrame({"id": [1.0, 2.0], "response": ["a", "b"], "context": ["c", None]})
    items = read_items(frame.set_index("id")).items
    assert [(item.id, item.context) for item in items] == [("1", "c"), ("2", None)]
    with pytest.raises(InputError, match=r"row 2: no response.*keep_default_na"):
        read_items(frame.assign(response=["a", None]))


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet"])
def test_items_read_back_as_written(tmp_path, suffix):
    edit = Edit(
        source="a", name="n", kind="defect", dimension="d", severity="subtle", before="1", after=""
    )
    turns = (
        Message("assistant", tool_calls=(ToolCall("c", "f", {"x": 1}), ToolCall("d", "f", "{bad"))),
        Message("tool", "no", tool_call_id="c", is_error=True),
    )
    tools = ({"name": "f", "description": "", "parameters": {}},)
    items = [
        Item(id="007", group="g", response="=1", labels={"g": "pass"}, metadata={"a": {"b": [1]}}),
        Item(id="b", group="g", response=turns, query="q", tools=tools, files={"a.py": ""}),
        Item(id="c", group="g", response="", edit=edit, origin="planted"),
        Item(id="d", group="g", response="x", edit=edit, origin="model"),
    ]
    write_items(tmp_path / f"i.{suffix}", items)
    assert read_items(tmp_path / f"i.{suffix}").items == items


def test_begin_has_its_published_number_of_sources(public_data):
    found = read_items(public_data / "begin/begin_dev_wow.tsv", columns={"context": "knowledge"})
    assert (len(found.items), found.grouping) == (430, "333 groups (same context)")


def test_a_conversation_with_no_reply_is_named():
    asked = [{"role": "user", "content": "Hello?"}]
    rows = [{"messages": [*asked, {"role": "assistant", "content": "Hi."}]}, {"messages": asked}]
    assert any("no reply from the assistant" in note for note in read_items(rows).notes)

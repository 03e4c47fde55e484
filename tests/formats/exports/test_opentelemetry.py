"""The files in `spans/` were written by the makers' instrumentation, around a scripted model."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.spans import agent, calls, chat, document, loan, returns, says, span, tool

import axcal
from axcal import InputError
from axcal.core.messages import as_text
from axcal.formats.items import read_items

HERE = Path(__file__).parent
HI, HELLO, YES, DONE = (
    says("user", "Hi"),
    says("assistant", "Hello"),
    says("user", "Yes"),
    says("assistant", "Done"),
)
SESSION = {"gen_ai.conversation.id": "talk"}


@pytest.fixture
def imported(tmp_path):
    def imported(spans, **options):
        (tmp_path / "s.json").write_text(json.dumps(document(spans)))
        return axcal.import_items(tmp_path / "s.json", **options)

    return imported


def told(found):
    (item,) = found.items
    return f"{as_text(item.query)} | {as_text(item.response)}".replace("\n", " ")


def evaluation(label, name="ok"):
    facts = {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.label": label}
    return ("gen_ai.evaluation.result", facts | {"gen_ai.evaluation.score.value": 0.5})


def verdicts(found):
    return [(row["id"], row["verdict"]) for row in found.verdicts]


@pytest.mark.parametrize("name", ["otel-genai", "openinference"])
def test_each_convention_gives_the_whole_conversation(name):
    found = axcal.import_items(HERE / "spans" / f"{name}.json")
    whole = read_items(HERE.parent / "transcripts/shapes/chat-completions.json").items[0]
    assert [item.content() for item in found.items] == [whole.content()]
    assert (found.left_out, found.named) == ({}, {})


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.permutations([*loan(0), *loan(1), *loan(1)[:3]]), st.integers(0, 17))
def test_order_repeats_and_the_split_into_files_change_nothing(tmp_path_factory, spans, cut):
    folder = tmp_path_factory.mktemp("spans")
    (folder / "a.json").write_text(json.dumps(document(spans[:cut]), indent=1), encoding="utf-16")
    (folder / "b.jsonl").write_text(
        "".join(json.dumps(document([s])) + "\r\n" for s in spans[cut:])
    )
    (folder / "all.json").write_text(json.dumps([document(loan(0)), document(loan(1))]))
    found = axcal.import_items([folder / "a.json", folder / "b.jsonl"])
    assert found.items == axcal.import_items(folder / "all.json").items
    assert [len(item.response) for item in found.items] == [7, 7]


@pytest.mark.parametrize("gone", ["root", "answer0", "answer1"])
def test_a_trace_with_a_missing_span_is_named_and_the_rest_are_read(imported, gone):
    found = imported([s for s in loan(0) if s["spanId"] != gone] + loan(1))
    assert list(found.named.values()) == [[found.items[0].id]]
    assert [item.metadata["complete"] for item in found.items] == [False, True]
    assert len(found.items[0].tool_calls) == 2
    assert found.items[0].id in repr(found).replace("\n", "")


def test_a_line_that_was_cut_off_spoils_no_other(tmp_path):
    lines = [json.dumps(document(loan(n))) for n in range(3)]
    (tmp_path / "s.jsonl").write_text("\n".join([lines[0], lines[1][:60], lines[2]]))
    found = axcal.import_items(tmp_path / "s.jsonl")
    assert (len(found.items), list(found.named.values())) == (2, [["s.jsonl line 2"]])


def test_a_trace_with_no_content_or_a_cut_attribute_is_left_out_by_name(imported):
    cut = chat("cut", "a", 1, '[{"role": "us', HELLO, parent="")
    found = imported([*loan(0), agent("silent"), cut])
    assert sorted(found.named.values()) == [["silent"], ["trace cut"]]
    assert (len(found.items), sum(found.left_out.values())) == (1, 2)
    with pytest.raises(InputError, match="OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"):
        imported([cut])


@pytest.mark.parametrize("history", [[HI, HELLO], [HELLO], []], ids=["all", "window", "none"])
def test_the_traces_of_one_conversation_are_one_item(imported, history):
    spans = [agent("a", 0, SESSION), chat("a", "1", 1, [HI], HELLO)]
    spans += [agent("b", 5), chat("b", "1", 6, [*history, YES], DONE, SESSION)]
    found = imported(spans)
    assert told(found) == "Hi | [assistant] Hello [user] Yes [assistant] Done"
    assert (found.items[0].id, found.named) == ("talk", {})


def test_a_user_who_repeats_themselves_is_heard_twice(imported):
    spans = [chat(t, "root", n, [YES], DONE, SESSION) for n, t in enumerate("ab", 1)]
    assert told(imported(spans)) == "Yes | [assistant] Done [user] Yes [assistant] Done"


def test_calls_stay_where_later_turns_send_back_only_the_words(imported):
    used = [HI, calls("c", "f"), returns("c", "7")]
    spans = [agent("a"), chat("a", "1", 1, [HI], used[1]), chat("a", "2", 2, used, HELLO)]
    found = imported([*spans, chat("a", "3", 3, [HI, HELLO, YES], DONE)])
    assert told(found) == (
        "Hi | [assistant calls f] {} [f returned] 7 [assistant] Hello [user] Yes [assistant] Done"
    )


def test_side_calls_are_counted_and_are_no_turns(imported):
    router = chat("a", "1", 1, [says("system", "Route."), HI], says("assistant", "desk"))
    inner = chat("a", "3", 4, [says("user", "Sum up")], DONE, parent="t")
    answer = chat(
        "a", "2", 5, [HI], HELLO, {"gen_ai.system_instructions": says("", "Help.")["parts"]}
    )
    found = imported(
        [agent("a"), router, tool("a", "t", 3, "f", "no", status={"code": 2}), inner, answer]
    )
    assert told(found) == (
        "[system] Help. [user] Hi | [assistant calls f] {} [f failed] no [assistant] Hello"
    )
    assert sum(found.left_out.values()) == 2


def test_a_call_that_two_libraries_recorded_is_read_once(imported):
    spans = [chat("a", "root", 1, [HI], HELLO), chat("a", "inner", 2, [HI], HELLO)]
    assert told(imported(spans)) == "Hi | Hello"


def test_tool_definitions_are_kept_and_images_are_counted_once(imported):
    picture = {"role": "user", "parts": [{"type": "blob", "modality": "image", "content": "AA"}]}
    tools = {"gen_ai.tool.definitions": [{"type": "function", "name": "f", "parameters": {"a": 1}}]}
    spans = [
        chat("a", "1", 1, [picture], HELLO, tools),
        chat("a", "2", 2, [picture, HELLO, YES], DONE, tools),
    ]
    found = imported([agent("a"), *spans])
    assert found.items[0].tools == ({"name": "f", "description": "", "parameters": {"a": 1}},)
    assert as_text(found.items[0].query) == "[user] [image]"
    assert "image (1)" in found.notes[0]


def test_evaluations_in_events_and_logs_are_verdicts(imported, tmp_path):
    spans = loan(0)
    trace = spans[0]["traceId"]
    spans[0] = agent(trace, events=[evaluation("fail")])
    spans[2] = tool(trace, "tool0", 2, "get_loan", "", "c0", events=[evaluation("pass")])
    assert verdicts(found := imported(spans)) == [(trace, "fail")]
    assert (found.labels, found.left_out) == ([], {"evaluations of a single step": 1})
    record = span(trace, "answer1", 0, evaluation("relevant", "topic")[1])
    record = {key: record[key] for key in ("traceId", "spanId", "attributes")}
    logs = {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}
    (tmp_path / "l.json").write_text(json.dumps(logs))
    found = axcal.import_items([tmp_path / "l.json", tmp_path / "s.json"])
    assert [(row["verdict"], row["score"]) for row in found.verdicts] == [
        ("fail", 0.5),
        ("relevant", 0.5),
    ]


def test_a_verdict_on_one_turn_never_stands_for_the_conversation(imported):
    spans = [chat("a", "root", 1, [HI], HELLO, SESSION, events=[evaluation("fail")])]
    spans.append(chat("b", "root", 2, [HI, HELLO, YES], DONE, SESSION, events=[evaluation("pass")]))
    whole, turns = imported(spans), imported(spans, by_turn=True)
    assert (whole.verdicts, "--by-turn" in next(iter(whole.left_out))) == ([], True)
    assert verdicts(turns) == [("talk-turn-1", "fail"), ("talk-turn-2", "pass")]
    assert len({item.group for item in turns.items}) == 1


def test_openinference_gives_documents_and_keeps_people_apart_from_judges(imported):
    root = {"openinference.span.kind": "CHAIN", "input.value": "Hi", "output.value": "Hello"}
    for key, kind, label in [
        ("evaluations.0.evaluation", "LLM", "pass"),
        ("trace.annotations.0.annotation", "HUMAN", "fail"),
    ]:
        root |= {f"{key}.name": "ok", f"{key}.label": label, f"{key}.annotator_kind": kind}
    search = {
        "openinference.span.kind": "RETRIEVER",
        "retrieval.documents.0.document.content": "Doc",
    }
    found = imported([span("a", "root", 1, root), span("a", "r", 2, search)])
    assert (told(found), found.items[0].context) == ("Hi | Hello", "Doc")
    assert [(row["verdict"], row["human"]) for row in found.verdicts] == [("pass", "fail")]


@pytest.mark.slow
def test_real_runs_come_back_whole_from_their_model_calls(imported, public_data):
    runs = json.loads((public_data / "tau-bench/gpt-4o-airline.json").read_bytes())[::5]
    spans, rows = [], []
    for number, run in enumerate(runs):
        said = run["traj"]
        replies = [at for at, message in enumerate(said) if message["role"] == "assistant"]
        spans += [
            chat(f"t{number:03}", str(at), at, said[:at], said[at], parent="") for at in replies
        ]
        rows.append({"messages": said[: replies[-1] + 1]})
    whole = read_items(rows, check_groups=False).items
    assert [item.content() for item in imported(spans).items] == [item.content() for item in whole]


def test_a_turn_whose_model_call_failed_is_kept_and_named(imported):
    facts = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": [HI, HELLO, YES]}
    spans = [
        agent("a"),
        chat("a", "1", 1, [HI], HELLO),
        span("a", "2", 2, facts, status={"code": 2}),
    ]
    found = imported(spans)
    assert (told(found), list(found.named.values())) == (
        "Hi | [assistant] Hello [user] Yes",
        [["a"]],
    )
    found = imported([*spans, chat("a", "3", 3, [HI, HELLO, YES], DONE)])
    assert (told(found), found.named) == ("Hi | [assistant] Hello [user] Yes [assistant] Done", {})


def test_agent_spans_give_the_turns_where_no_model_call_does(imported):
    def turn(id, start, asked, said):
        return chat("a", id, start, [asked], said, {"gen_ai.operation.name": "invoke_agent"})

    spans = [agent("a"), turn("1", 1, HI, HELLO), tool("a", "t", 2, "f", "7", parent="1")]
    assert told(imported([*spans, turn("2", 3, YES, DONE)])) == (
        "Hi | [assistant calls f] {} [f returned] 7 [assistant] Hello [user] Yes [assistant] Done"
    )


def test_a_call_id_that_is_used_twice_gives_two_calls(imported):
    spans = json.loads(json.dumps(loan(0)).replace("c1", "c0"))
    assert [call.name for call in imported(spans).items[0].tool_calls] == ["get_loan", "renew"]


@pytest.mark.parametrize(("reasons", "kept"), [(["stop", "stop"], False), (["stop"], True)])
def test_the_finish_reasons_tell_choices_from_messages(imported, reasons, kept):
    facts = {"gen_ai.output.messages": [HELLO, DONE], "gen_ai.response.finish_reasons": reasons}
    said = told(imported([agent("t"), chat("t", "c", 1, [HI], HELLO, facts)]))
    assert ("Hello" in said, "Done" in said) == (True, kept)

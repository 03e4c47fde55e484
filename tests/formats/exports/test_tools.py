import json

import pytest

import axcal
from axcal import InputError
from axcal.core.messages import as_text


@pytest.fixture
def imported(tmp_path):
    def imported(*files, suffix=".json", **options):
        paths = [tmp_path / f"{n}{suffix}" for n in range(len(files))]
        for path, data in zip(paths, files, strict=True):
            path.write_text(data if isinstance(data, str) else json.dumps(data))
        return axcal.import_items(paths, **options)

    return imported


def verdicts(found):
    return [(row["id"], row["criterion"], row["verdict"], row["score"]) for row in found.verdicts]


def test_odd_rows_are_left_out_and_named(imported):
    chat = json.dumps([{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}])
    cell = '"' + chat.replace('"', '""') + '"'
    found = imported(f"id,messages\nc1,{cell}\nc2,[]\nc3,\nc4,a,b\nc5,{cell}\n", suffix=".csv")
    assert [item.id for item in found.items] == ["c1", "c5"]
    assert list(found.named.values()) == [["0.csv line 3", "0.csv line 4"], ["0.csv line 5"]]
    found = imported('{"resp\n{"response": "a"}\n7\n{"response": null}\n', suffix=".jsonl")
    assert (len(found.items), sum(found.left_out.values())) == (1, 3)


def test_a_file_of_nothing_but_odd_rows_is_refused(imported):
    with pytest.raises(InputError, match="line 2: expected a list of messages"):
        imported("id,messages\nc2,[]\n", suffix=".csv")


def test_each_azure_evaluator_is_a_criterion(imported):
    def row(number, **outputs):
        given = {"inputs.query": "q", "inputs.response": f"a{number}", "line_number": number}
        return given | {f"outputs.g.groundedness{key}": value for key, value in outputs.items()}

    rows = [
        row(0, _score=5.0, _result="pass", _reason="Matches.", _threshold=3),
        row(1, _score=1.0, _result="fail")
        | {"outputs.mine.length": 9, "outputs.mine.length_reason": ""},
        row(2, _result="not_applicable"),
        row(3),
    ]
    found = imported({"rows": rows, "metrics": {}, "studio_url": None}, fail="mine>5")
    assert [v[2:] for v in verdicts(found) if v[1] == "g"] == [
        *(("pass", 5.0), ("fail", 1.0), ("skip", None), ("error", None))
    ]
    assert ("1", "mine", "fail", 9) in verdicts(found)
    assert (found.verdicts[0]["reason"], found.items[0].metadata) == ("Matches.", {})


@pytest.mark.parametrize("wrap", [lambda run: run, lambda run: {"testRunData": run}])
def test_each_deepeval_metric_is_a_criterion(imported, wrap):
    metrics = [
        {"name": "Toxicity", "success": False, "score": 0.9},
        {"name": "Bias", "success": False, "error": "timed out"},
    ]
    case = {"name": "a", "input": "q", "actualOutput": "r", "retrievalContext": ["x", "y"]}
    tools = [{"name": "f", "inputParameters": {"n": 1}, "output": "7"}]
    turns = [
        {"role": "user", "content": "q"},
        {"role": "assistant", "content": "r", "toolsCalled": tools},
    ]
    run = {"testCases": [case | {"metricsData": metrics}], "metricsScores": [{"metric": "Bias"}]}
    found = imported(wrap(run | {"conversationalTestCases": [{"name": "b", "turns": turns}]}))
    assert verdicts(found) == [("a", "Toxicity", "fail", 0.9), ("a", "Bias", "error", None)]
    assert (found.items[0].response, found.items[0].context) == ("r", "x\n\ny")
    assert (
        as_text(found.items[1].response)
        == '[assistant calls f] {"n": 1}\n[f returned] 7\n[assistant] r'
    )


def test_langfuse_pages_of_observations_and_scores_are_joined(imported):
    def step(id, parent, asked, said):
        ids = {"id": id, "traceId": "t", "parentObservationId": parent, "projectId": "p"}
        return ids | {
            "type": "SPAN",
            "startTime": id,
            "input": json.dumps(asked),
            "output": json.dumps(said),
        }

    def score(id, source, value, /, **subject):
        facts = {"id": id, "name": "ok", "source": source, "value": value, "subject": subject}
        return facts | {"projectId": "p", "timestamp": "", "dataType": "CATEGORICAL"}

    steps = [step("o2", "o1", "hours", ["At 7"]), step("o1", None, "When?", "At 7.")]
    scores = [
        score("1", "ANNOTATION", "pass", kind="trace", id="t"),
        score("2", "EVAL", "fail", kind="observation", id="o1"),
        score("3", "EVAL", "pass", kind="observation", id="o2", traceId="t"),
        score("4", "EVAL", "pass", kind="session", id="s"),
    ]
    found = imported(
        {"data": scores}, {"data": steps[:1]}, {"data": steps}, {"data": [], "meta": {}}
    )
    assert [(item.id, item.query, item.response) for item in found.items] == [
        ("t", "When?", "At 7.")
    ]
    assert [(row["verdict"], row["human"]) for row in found.verdicts] == [("fail", "pass")]
    assert sum(found.left_out.values()) == 2


def test_the_answers_in_a_copilot_conversation_set_are_references(imported):
    found = imported(
        "# note\nconversationNumber,question,response\n1,q,e\n1,p,\n2,r,\n", suffix=".csv"
    )
    assert (found.items, found.queries[0]) == ([], {"group": "1", "query": "q", "reference": "e"})
    assert [m["content"] for m in found.queries[1]["query"]] == ["q", "p"]


ACTIVITIES = [
    {"type": "event"},
    *(
        {"type": "message", "from": {"role": n % 2}, "text": t}
        for n, t in enumerate(["q", "a; b", "p", "c"], 1)
    ),
]


@pytest.mark.parametrize(
    "row",
    [
        {
            "SessionId": "s",
            "ChatTranscript": "User says: q;Bot says: a; b;User says: p;Bot says: c;",
        },
        {"conversationtranscriptid": "s", "content": json.dumps({"activities": ACTIVITIES})},
        {
            "conversation": "Question: q\nAgent response: a; b\nQuestion: p\nAgent response: c",
            "actualResponse": "c",
            "testMethodType_1": "Quality",
            "result_1": "Pass",
        },
    ],
    ids=["analytics", "dataverse", "results"],
)
def test_a_copilot_conversation_is_read_whole(imported, row):
    (item,) = imported([row]).items
    assert (item.query, [m.content for m in item.response]) == ("q", ["a; b", "p", "c"])


def message(id, role, time):
    value = {"chatmessage": {"role": role, "content": id, "createdAt": time}}
    return {"id": id, "type": "chatmessage", "from_name": "chat", "to_name": "chat", "value": value}


def choice(value, **more):
    return {"type": "choices", "from_name": "ok", "value": {"choices": [value]}, **more}


def test_a_label_studio_chat_has_labels_on_the_whole_and_on_its_turns(imported):
    said = [message("c", "assistant", 3), message("a", "assistant", 1), message("b", "user", 2)]
    results = [*said, choice("pass"), choice("fail", id="a"), choice("fail", id="b")]
    task = {"id": 1, "data": {"chat": [{"role": "user", "content": "q"}]}}
    task |= {"annotations": [{"completed_by": n, "result": results} for n in (1, 2)]}
    whole, turns = imported([task]), imported([task], by_turn=True)
    assert [[m.content for m in item.response] for item in whole.items] == [["a", "b", "c"]]
    assert [(row["id"], row["label"]) for row in whole.labels] == [("1", "pass")] * 2
    assert [(row["id"], row["label"]) for row in turns.labels] == [("1-turn-1", "fail")] * 2


def test_raters_who_held_different_chats_label_different_items(imported):
    chats = [
        [message("q", "user", 1), message(said, "assistant", 2), choice("pass")] for said in "ab"
    ]
    found = imported(
        [{"id": 1, "data": {"chat": []}, "annotations": [{"result": r} for r in chats]}]
    )
    assert [(item.id, item.response) for item in found.items] == [("1", "a"), ("1-2", "b")]


def test_a_label_studio_dialogue_is_a_conversation_and_keeps_axcals_columns(imported):
    data = {"dialogue": [{"author": "User", "text": "q"}, {"author": "AI", "text": "a"}]}
    annotation = {"result": [choice("pass")], "updated_at": "2026-01-02T03:04:05Z"}
    found = imported(
        [{"id": 1, "data": data | {"item_hash": "r:1", "format": 2}, "annotations": [annotation]}]
    )
    assert (found.items[0].query, found.items[0].response) == ("q", "a")
    assert (found.labels[0]["item_hash"], found.labels[0]["labelled_at"]) == (
        "r:1",
        annotation["updated_at"],
    )


def test_a_word_for_no_value_never_becomes_a_pass(imported):
    tasks = [
        {"id": n, "data": {"answer": "a"}, "annotations": [{"result": [choice(word)]}]}
        for n, word in enumerate(["bad", "N/A", "good"])
    ]
    assert [row["label"] for row in imported(tasks, fail="bad").labels] == ["fail", "pass"]

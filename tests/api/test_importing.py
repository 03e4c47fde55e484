import json
import sys
from importlib import import_module

import pytest

import axcal
from axcal import InputError
from axcal.formats.items import read_items
from axcal.formats.labels import read_labels


@pytest.fixture
def saved(tmp_path):
    def saved(data, name="export.json"):
        (tmp_path / name).write_text(data if isinstance(data, str) else json.dumps(data))
        return tmp_path / name

    return saved


def verdicts(result):
    return [(row["id"], row["criterion"], row["verdict"]) for row in result.verdicts]


def choice(value, **more):
    return [{"type": "choices", "from_name": "ok", "value": {"choices": [value]}, **more}]


def task(number, *values, predicted="Yes"):
    return {
        "id": number,
        "data": {"question": f"q{number}", "answer": f"a{number}"},
        "annotations": [{"completed_by": n, "result": choice(v)} for n, v in enumerate(values, 1)],
        "predictions": [{"model_version": "v1", "result": choice(predicted)}],
    }


def sample(epoch=1, **scores):
    messages = [
        {"role": "user", "content": "q"},
        {"role": "assistant", "content": "attachment://h"},
    ]
    return {"id": 1, "epoch": epoch, "target": "t", "messages": messages} | {
        "scores": scores,
        "attachments": {"h": "long"},
    }


@pytest.mark.parametrize(
    ("name", "tool", "counts"),
    [
        ("copilot-studio/template_header.csv", "copilot-studio", (0, 0, 0)),
        ("foundry/evaluation_data.jsonl", "table", (5, 0, 0)),
        ("inspect/log_formats.eval", "inspect", (1, 0, 1)),
        ("inspect/log_formats.json", "inspect", (1, 0, 1)),
        ("label-studio/csv_test2.json", "label-studio", (1, 1, 0)),
        ("label-studio/csv_test2_result.csv", "label-studio", (1, 0, 0)),
        ("label-studio/csv_test_history.json", "label-studio", (1, 1, 0)),
        ("langfuse/openai-agents-2025-09-30.json", "langfuse", (1, 0, 2)),
    ],
)
def test_the_makers_own_samples_import(cli, public_data, tmp_path, name, tool, counts):
    found = cli("import", public_data / "exports" / name, "-o", tmp_path, "--json").data
    assert (found["tool"], (found["items"], found["labels"], found["verdicts"])) == (tool, counts)
    if found["items"]:
        assert len(read_items(found["files"]["items"]).items) == found["items"]


def test_imported_verdicts_serve_agree_and_a_recorded_judge(cli, saved, tmp_path):
    tasks = [
        task(1, "No", "No", predicted="No"),
        task(2, "No"),
        task(3, "Yes"),
        task(4, "Yes", "No"),
    ]
    run = cli("import", saved(tasks), "-o", tmp_path, "--fail", "No", "--criterion", "ok=grounded")
    assert "4 items, 6 human labels, 4 judge verdicts" in run.stdout
    assert {x.rater for x in read_labels(tmp_path / "labels.csv", ["grounded"])} == {"1", "2"}
    agreed = axcal.agree(tmp_path / "verdicts.csv", judge="verdict", human="human", group="group")
    assert agreed.to_dict()["confusion"] == {"tp": 1, "fn": 1, "fp": 0, "tn": 1}
    saved(
        "rubric: builtin:groundedness\nlabelled: items.jsonl\nlabels: labels.csv\n"
        "degradations: []\njudges: {old: {kind: recorded, table: verdicts.csv}}",
        "axcal.yaml",
    )
    checks = cli("certify", tmp_path, "--json").data["judges"]["old"]["checks"]
    assert [(c["value"], c["n"]) for c in checks if c["name"] == "tpr"] == [(0.5, 2)]


def test_only_what_a_person_submitted_is_a_human_label(saved):
    annotations = [
        {"completed_by": {"email": "a@example.com"}, "result": choice("fail", origin="manual")},
        {"completed_by": 2, "result": choice("pass", origin="prediction")},
        {"completed_by": 3, "result": choice("pass"), "was_cancelled": True},
    ]
    found = axcal.import_items(saved([task(1, predicted="pass") | {"annotations": annotations}]))
    assert [(x["rater"], x["origin"]) for x in found.labels] == [
        ("a@example.com", "human"),
        ("2", "model"),
    ]
    assert found.verdicts[0]["human"] == "fail"
    assert found.to_dict()["left_out"] == {"annotations that were cancelled or rejected": 1}


def test_a_flat_label_studio_export_has_one_row_an_annotation(saved):
    path = saved("id,annotator,annotation_id,text,ok\n1,a,5,hi,Yes\n1,b,6,hi,No\n", "e.csv")
    found = axcal.import_items(path, criteria={"ok": "polite"}, fail="no")
    assert [(item.id, item.response) for item in found.items] == [("1", "hi")]
    assert [(x["rater"], x["label"]) for x in found.labels] == [("a", "pass"), ("b", "fail")]


def test_inspect_epochs_share_a_group_and_scores_keep_their_meaning(saved):
    edited = {"value": "C", "history": [{"value": "I"}, {"value": "C"}]}
    samples = [sample(a={"value": {"x": "C", "y": None}}), sample(2, b=edited, c={"value": 0.4})]
    found = axcal.import_items(saved({"eval": {}, "results": {}, "samples": samples}), fail="c<0.5")
    assert [(item.group, item.response) for item in found.items] == [("1", "long")] * 2
    assert verdicts(found) == [
        ("1", "a.x", "pass"),
        ("1", "a.y", "error"),
        ("1-epoch-2", "b", "fail"),
        ("1-epoch-2", "c", "fail"),
    ]
    assert not found.labels


def test_an_inspect_archive_may_use_zstandard(tmp_path):
    zipfile = import_module("zipfile" if sys.version_info >= (3, 14) else "backports.zstd.zipfile")
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("samples/1_epoch_1.json", json.dumps(sample(match={"value": "C"})))
    data = (tmp_path / "log.eval").read_bytes()
    assert verdicts(axcal.import_items(tmp_path / "log.eval")) == [("1", "match", "pass")]
    (tmp_path / "log.eval").write_bytes(data.replace(b"\x28\xb5\x2f\xfd", b"junk"))
    with pytest.raises(InputError, match="cannot be read as an Inspect log"):
        axcal.import_items(tmp_path / "log.eval")


def test_a_promptfoo_thumb_is_a_label_and_does_not_change_the_verdict(saved):
    parts = [
        {"pass": False, "score": 0, "assertion": {"type": "llm-rubric", "metric": "kind"}},
        {"pass": False, "assertion": {"type": "factuality"}, "metadata": {"graderError": True}},
        {"pass": True, "assertion": {"type": "human"}},
    ]
    first = {"testIdx": 0, "promptIdx": 0, "prompt": {"raw": "q"}, "response": {"output": "a"}}
    first["gradingResult"] = {"pass": True, "componentResults": parts}
    failed = {"testIdx": 1, "promptIdx": 0, "error": "timeout"}
    found = axcal.import_items(saved({"results": {"results": [first, failed]}}))
    assert [v[1:] for v in verdicts(found)] == [
        ("kind", "fail"),
        ("factuality", "error"),
        ("overall", "fail"),
    ]
    assert [(x["criterion"], x["label"]) for x in found.labels] == [("overall", "pass")]
    assert sum(found.to_dict()["left_out"].values()) == 1


def test_langfuse_scores_have_no_polarity_until_a_rule_gives_one(saved):
    scores = [
        {"name": "toxicity", "value": 0.8, "source": "EVAL"},
        {"name": "toxicity", "value": 0.1, "source": "ANNOTATION", "authorUserId": "u"},
        {"name": "toxicity", "value": 1, "source": "EVAL", "observationId": "step"},
    ]
    trace = {"id": "t", "htmlPath": "", "input": "q", "output": "a", "scores": scores}
    path = saved({"data": [trace]})
    assert verdicts(axcal.import_items(path)) == [("t", "toxicity", "0.8")]
    (row,) = axcal.import_items(path, fail="toxicity>0.5").verdicts
    assert (row["verdict"], row["score"], row["human"]) == ("fail", 0.8, "pass")


def test_foundry_skips_and_errors_are_not_verdicts_of_pass_or_fail(saved):
    results = [
        {"name": "a", "passed": False, "score": 2.0},
        {"name": "b", "passed": None, "status": "skipped"},
        {"name": "c", "metric": "x", "passed": False, "sample": {"error": {"message": "429"}}},
        {"name": "c", "metric": "y", "passed": True},
    ]
    graders = {"output": [{"role": "assistant", "content": "the grader's words"}]}
    row = {"query": "q", "response": "r", "labels": {"a": "pass"}}
    item = {"datasource_item_id": 0, "datasource_item": row, "results": results, "sample": graders}
    generated = {"datasource_item_id": 1, "datasource_item": {"query": "q"}, "sample": graders}
    found = axcal.import_items(saved({"data": [item, generated], "has_more": False}))
    assert [v[1:] for v in verdicts(found)] == [
        ("a", "fail"),
        ("b", "skip"),
        ("c.x", "error"),
        ("c.y", "pass"),
    ]
    assert [(i.id, i.response, i.labels) for i in found.items] == [
        ("0", "r", {}),
        ("1", "the grader's words", {}),
    ]


def test_a_copilot_test_set_gives_queries_and_its_results_give_verdicts(saved):
    found = axcal.import_items(saved('"# note"\n"question","expectedResponse"\n"q","e"\n', "t.csv"))
    assert (found.items, found.queries) == ([], [{"query": "q", "reference": "e"}])
    header = "question,expectedResponse,actualResponse,testMethodType_1,result_1"
    found = axcal.import_items(
        saved(f"{header}\nq,e,a,Quality,Fail\np,e,b,Quality,Invalid\n", "r.csv")
    )
    assert [v[1:] for v in verdicts(found)] == [("Quality", "fail"), ("Quality", "error")]


def test_one_id_for_different_items_in_two_files_stays_two_items(saved):
    other = task(1, "No") | {"data": {"answer": "other"}}
    found = axcal.import_items([saved([task(1, "Yes")]), saved([other], "b.json")])
    assert [(x["id"], x["label"]) for x in found.labels] == [("1", "Yes"), ("1-2", "No")]


def test_nothing_is_overwritten_unasked(cli, saved, tmp_path):
    path, mine = saved([task(1, "Yes")]), saved("mine", "labels.csv")
    assert cli("import", path, "-o", tmp_path).exit_code == 2
    assert (mine.read_text(), (tmp_path / "items.jsonl").exists()) == ("mine", False)
    assert cli("import", path, "-o", path, "--overwrite").exit_code == 2
    assert cli("import", path, "-o", tmp_path, "--overwrite").exit_code == 0


@pytest.mark.parametrize(
    ("tasks", "options", "message"),
    [
        ([task(1, "Yes")], {"fail": "Noo"}, "no label or verdict .* fits 'Noo'"),
        ([task(1, "Yes")], {"fail": "okk=No"}, "did you mean 'ok'"),
        ([task(1, "Yes")], {"criteria": {"okk": "g"}}, "did you mean 'ok'"),
        ([{"data": 1, "annotations": []}], {}, "entry 1: not as label-studio writes it"),
        ([{"x": 1}], {}, "no column for the response"),
    ],
)
def test_a_fault_is_named(saved, tasks, options, message):
    with pytest.raises(InputError, match=message):
        axcal.import_items(saved(tasks), **options)

"""Tables and exports as teams really have them, each beside one that must be left as it is."""

import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import axcal
from axcal import InputError
from axcal.core.labels import Label, applicable, item_hash
from axcal.formats.documents import read_document
from axcal.formats.items import read_items
from axcal.formats.labels import read_labels
from axcal.formats.rubrics import read_rubric
from axcal.formats.tables.reading import write_table


def context_of(folder, cell, suffix=".csv"):
    write_table(path := folder / f"items{suffix}", [{"contexts": cell, "response": "Yes."}])
    return read_items(path).items[0]


@given(st.lists(st.text(st.characters(codec="utf-8")).map("p{}.".format), min_size=1, max_size=4))
def test_a_list_in_a_cell_is_read_as_passages(tmp_path_factory, passages):
    for cell in (json.dumps(passages), str(passages), str(np.array(passages, object))):
        assert context_of(tmp_path_factory.getbasetemp(), cell).context == "\n\n".join(passages)


@pytest.mark.parametrize(
    "cell", ["[1] Ferries leave at 7. [2]", "[1]", "[1, 2]", "[draft]", "['a'] or ['b']", "['a"]
)
def test_text_in_brackets_stays_text(tmp_path, cell):
    assert context_of(tmp_path, cell).context == cell


def test_ids_and_labels_that_were_given_on_the_printed_list_still_hold(tmp_path):
    printed = context_of(tmp_path, "['a', 'b']", ".jsonl")
    item = context_of(tmp_path, "['a', 'b']")
    assert (printed.context, item.context, item.id) == ("['a', 'b']", "a\n\nb", printed.id)
    for id in (printed.id, printed.handle()):
        label = Label(id=id, criterion="c", label="pass", item_hash=item_hash(printed))
        assert applicable([label], [item]) == ([replace(label, id=item.id)], [])
    assert not label.fits(context_of(tmp_path, "['a', 'c']"))


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Summary"
    for row in (["measure", "count"], ["replies", 2]):
        book.active.append(row)
    sheet = book.create_sheet("Calls")
    for row in (["text", "llm", "clerk"], ["At 7.", "fail", "fail"], ["No.", "pass", "fail"]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_the_sheet_that_has_the_named_columns_is_read(workbook):
    found = axcal.agree(workbook, judge="llm", human="clerk")
    assert (found.n, found.tpr.value) == (2, 0.5)
    assert "read the sheet 'Calls'" in found.notes[0]
    columns = {"response": "text"}
    assert [item.response for item in read_items(workbook, columns=columns).items] == [
        "At 7.",
        "No.",
    ]
    assert len(axcal.import_items(workbook, columns=columns).items) == 2
    assert axcal.init(workbook.parent, source=workbook, columns=columns).items == 2


def test_columns_are_never_taken_from_two_sheets(workbook):
    with pytest.raises(InputError, match="none of 'Summary', 'Calls' has all the columns"):
        axcal.agree(workbook, judge="llm", human="count")
    assert read_items(workbook, columns={"response": "measure"}).items[0].response == "replies"


def trials(**more):
    rows = [{"query": f"q{n}", "response": "At 7.", "trial": n % 3} for n in range(6)]
    return [row | {name: value(n) for name, value in more.items()} for n, row in enumerate(rows)]


@pytest.mark.parametrize("header", ["task_id", "Task", "Question ID"])
def test_trials_of_one_task_are_pointed_out(header):
    rows = trials(**{header: lambda n: n // 3})
    (note,) = read_items(rows).notes
    assert (note.code, note.facts["header"]) == ("column_may_be_group", header)
    assert read_items(rows, columns={"group": header}).notes == []


def test_a_column_that_names_no_shared_source_is_not():
    assert read_items(trials(task_id=lambda n: n, model_id=lambda n: n % 2)).notes == []


def promptfoo(folder, *results):
    rows = [
        {
            "testIdx": n,
            "promptIdx": 0,
            "prompt": {"raw": f"Say: {question}"},
            "vars": {"q": question},
        }
        | {"response": {"output": f"Answer {n}"}}
        | {"gradingResult": {"pass": False, "componentResults": [part]}}
        for n, (question, reason) in enumerate(results)
        for part in [{"pass": False, "reason": reason, "assertion": {"type": "llm-rubric"}}]
    ]
    write_table(folder / "results.jsonl", rows)
    return axcal.import_items(folder / "results.jsonl")


def test_promptfoo_repeats_of_one_test_are_one_group(tmp_path):
    found = promptfoo(tmp_path, *((question, "") for question in "aabbca"))
    assert [item.group[-1] for item in found.items] == [*"002240"]


@pytest.mark.parametrize(
    ("reason", "verdict"),
    [
        ("Could not extract JSON from llm-rubric response", "error"),
        ("llm-rubric produced malformed response: SyntaxError", "error"),
        ("Custom function threw error: Unexpected token ')'", "error"),
        ("Python code execution failed: invalid syntax", "error"),
        ("API error: 429 Too Many Requests", "error"),
        ("No output", "error"),
        ("No output format was followed.", "fail"),
        ("The reply says 'API error: 500' and gives no hour.", "fail"),
        ("Custom function returned false", "fail"),
    ],
)
def test_a_promptfoo_grader_that_broke_gave_no_verdict(tmp_path, reason, verdict):
    assert [row["verdict"] for row in promptfoo(tmp_path, ("a", reason)).verdicts] == [verdict] * 2


@pytest.mark.parametrize("samples", [{}, {"samples": None}, {"samples": []}])
def test_an_inspect_log_without_samples_says_so(tmp_path, samples):
    log = {"version": 2, "status": "success", "eval": {"task": "t"}, "results": {"scores": []}}
    (tmp_path / "log.json").write_text(json.dumps(log | samples))
    with pytest.raises(InputError, match="this Inspect log holds no samples"):
        axcal.import_items(tmp_path / "log.json")


def labels(path):
    return read_labels(path, ["ok"])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "above", "side", "below", "read"),
    [
        ("l.csv", "id,label\n", "a,pass", "", labels),
        ("l.csv", "", "id,label\na,pass", "", labels),
        ("l.jsonl", "", '{"id": "a", "label": "pass"}', "", labels),
        ("l.jsonl", '{"response": "b"}\n', '{"response": "a"}', "", axcal.import_items),
        ("l.json", "[\n", '{"id": "a", "label": "pass"}', "]", labels),
        ("tuned.yaml", "format: 1\n", "threshold: 0.5", "", read_document),
        ("rubric.md", "- Is polite\n", "- Is short", "", read_rubric),
    ],
)
def test_a_merge_conflict_is_called_one(tmp_path, name, above, side, below, read, end):
    text = f"{above}<<<<<<< HEAD\n{side}\n=======\n{side}\n>>>>>>> theirs\n{below}"
    (tmp_path / name).write_text(text, newline=end)
    line = above.count("\n") + 1
    with pytest.raises(InputError, match=f"{name} line {line}: a merge conflict"):
        read(tmp_path / name)


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".json"])
def test_a_conflict_inside_a_response_is_only_text(tmp_path, suffix):
    code = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> theirs"
    write_table(tmp_path / f"t{suffix}", [{"response": code}])
    assert read_items(tmp_path / f"t{suffix}").items[0].response == code
    (tmp_path / "rubric.md").write_text(f"- Leaves no markers\n\n```\n{code}\n```\n")
    assert len(read_rubric(tmp_path / "rubric.md").criteria) == 1

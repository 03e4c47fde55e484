from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from axcal import InputError
from axcal.core.labels import Label
from axcal.formats.label_rows import label_row
from axcal.formats.labels import read_labels


@pytest.fixture
def read(tmp_path):
    def read(text, criteria=("grounded",), **options):
        (tmp_path / "labels.csv").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return read_labels(tmp_path / "labels.csv", criteria, **options)

    return read


def votes(labels):
    return [(x.id, x.criterion, x.rater, x.label) for x in labels]


def test_a_long_table_gives_every_field(read):
    labels = read(
        "ID,Criterion,Rater,Label,origin,note,wording,tuning_only\n"
        "007, Grounded ,r1, FAIL\u200b,model,'=why,abc,True\n8,grounded,r1,Passed.,,,,False\n"
    )
    first = {"origin": "model", "note": "=why", "wording": "abc", "tuning_only": True}
    assert labels == [
        Label(id="007", criterion="grounded", rater="r1", label="fail", **first),
        Label(id="8", criterion="grounded", rater="r1", label="pass"),
    ]


def test_one_column_a_criterion(read):
    labels = read("id,annotator,grounded,polite\nq,r,pass,skip\n", ["grounded", "polite"])
    assert votes(labels) == [("q", "grounded", "r", "pass"), ("q", "polite", "r", "skip")]


def test_one_column_a_rater_allows_gaps_and_leaves_out_a_judge(read):
    labels = read("id,response,ann,bo,date,GPT-4\nq,no,pass,,May,fail\np,yes,fail,pass,May,fail\n")
    assert [(x.id, x.rater) for x in labels] == [("q", "ann"), ("p", "ann"), ("p", "bo")]
    assert "not read as people's labels: 'response', 'GPT-4'" in labels.notes[0]


def test_a_table_of_verdicts_gives_only_its_human_column(read):
    labels = read("id,criterion,verdict,score,human\nq,grounded,pass,1,fail\n", fail=0)
    assert votes(labels) == [("q", "grounded", "human", "fail")]


def test_one_raters_conflict_is_named_and_the_item_counts_once(read):
    labels = read("id,rater,label\nq1,r1,pass\nq1,r1,fail\nq1,r2,fail\nq1,r2,fail\n")
    assert votes(labels) == [("q1", "grounded", "r2", "fail")]
    assert "'r1' gave 'q1' pass (labels.csv line 2) and fail (labels.csv line 3)" in labels.notes[0]


def test_files_without_a_rater_column_are_a_rater_each(tmp_path):
    for name, label in (("first", "pass"), ("second", "fail")):
        (tmp_path / f"{name}.csv").write_text(f"id,label\nq,{label}\n")
    labels = read_labels([tmp_path / "first.csv", tmp_path / "second.csv"], ["g"])
    assert votes(labels) == [("q", "g", "first", "pass"), ("q", "g", "second", "fail")]


def test_the_value_that_means_fail_settles_the_other(read):
    assert [x.label for x in read("id,label\na,1\nb,2\nc,skip\n", fail=2)] == [
        "pass",
        "fail",
        "skip",
    ]


def test_labels_for_other_criteria_are_set_aside_with_a_note(read):
    labels = read("id,criterion,label\na,grounded,pass\na,tone,7\n")
    assert len(labels) == 1
    assert "'tone' are not used" in labels.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "id,label\na,maybe\n",
            "line 2: label 'maybe' for 'grounded'; expected pass, fail or skip",
        ),
        ("id,label\na,yes\n", "say which value means fail"),
        ("id,label\n,pass\n", "line 2: a label with no id"),
        ("id,criterion,label\na,grounded,pass\nb,groundd,pass\n", "line 3: .*did you mean"),
        ("name,label\na,pass\n", "unknown column 'id'"),
        ("id,judge\na,pass\n", "no column of people's labels"),
        ("id,label,format\na,pass,3\n", "format 3 is newer"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_rater_named_like_a_model_needs_an_origin(read):
    for name in ("gpt-4o", "openai/GPT5", "claude-sonnet", "LLM judge", "judge", "model"):
        with pytest.raises(InputError, match=r"line 2.*sounds like a model"):
            read(f"id,rater,label\nq1,{name},pass\n")
    assert [x.origin for x in read("id,rater,label,origin\nq1,gpt-4o,pass,model\n")] == ["model"]
    assert len(read("id,rater,label\nq1,judge1,pass\nq1,claudette,pass\n")) == 2


@pytest.mark.parametrize("name", ["Claude", "Ai", "Ai Tanaka", "Claude Martin", "Ai-Ling", "Aida"])
def test_a_first_name_is_a_person(read, name):
    assert [(x.rater, x.origin) for x in read(f"id,rater,label\nq,{name},pass\n")] == [
        (name, "human")
    ]


@pytest.mark.parametrize(
    "name", ["AI", "AI judge", "ai_rater", "Claude 3.5", "Claude Opus", "anthropic/claude"]
)
def test_a_model_that_shares_a_first_name_is_still_refused(read, name):
    with pytest.raises(InputError, match="sounds like a model"):
        read(f"id,rater,label\nq,{name},pass\n")


def test_a_bare_name_that_could_be_a_model_gets_a_note_unless_the_origin_is_given(read):
    assert "'Claude' is taken for a person" in read("id,rater,label\nq,Claude,pass\n").notes[0]
    assert read("id,rater,label,origin\nq,Claude,pass,human\n").notes == []
    with pytest.raises(InputError, match="sounds like a model"):
        read("id,rater,label\nq,Claude,pass\n", judges=["claude"])


def test_a_program_is_an_origin_of_its_own(read):
    assert read("id,rater,label,origin\nq,pytest,pass,program\n")[0].origin == "program"


def test_of_dated_labels_the_latest_stands_in_any_order_and_the_earlier_is_kept(read):
    rows = ["q,r,pass,2026-03-01T09:00+02:00", "q,R,fail,2026-03-01 08:00"]
    for lines in (rows, rows[::-1]):
        labels = read("\n".join(["id,rater,label,labelled_at", *lines]))
        assert ([x.label for x in labels], [x.label for x in labels.earlier]) == (
            ["fail"],
            ["pass"],
        )
        assert "q (pass to fail" in labels.notes[0]


def test_a_slip_that_was_corrected_at_once_gets_no_note(read):
    labels = read(
        "id,label,labelled_at\nq,pass,2026-03-01T09:00:00Z\nq,fail,2026-03-01T09:00:03Z\n"
    )
    assert ([x.label for x in labels], labels.notes) == (["fail"], [])


def test_of_two_undated_downloads_the_one_listed_last_stands(tmp_path):
    files = [tmp_path / "b.csv", tmp_path / "a.csv"]
    for file, label in zip(files, ("pass", "fail"), strict=True):
        file.write_text(f"id,rater,label\nq,r,{label}\n")
    labels = read_labels(files, ["g"])
    assert votes(labels) == [("q", "g", "r", "fail")]
    assert "listed last" in labels.notes[0]


@pytest.mark.parametrize("second", ["r1", "r2"])
def test_a_label_under_the_present_wording_replaces_those_under_another(read, second):
    text = f"id,rater,label,wording\nq,{second},fail,new\nq,r1,pass,old\np,r1,pass,old\n"
    labels = read(text, wordings={"grounded": "new"})
    assert ([(x.id, x.label) for x in labels], labels.notes) == ([("q", "fail"), ("p", "pass")], [])


def test_a_row_that_axcal_wrote_reads_back_and_an_undone_label_is_gone():
    at = datetime(2026, 3, 1, tzinfo=UTC)
    label = Label(id="q", criterion="g", label="fail", at=at, item_hash="response:1", note="why")
    seen = replace(label, label="pass", tuning_only=True, verdict_seen=True)
    assert read_labels([label_row(label), label_row(seen)], ["g"]) == [label, seen]
    undone = replace(label, at=at + timedelta(seconds=1), undoes=at)
    assert read_labels([label_row(label), label_row(undone)], ["g"]) == []


def test_columns_of_the_users_own_under_the_new_names_change_nothing_that_is_bound(read):
    text = "id,label,labelled_at,item_hash,undoes\nq,pass,3 May,ab12,yes\n"
    assert read(text) == [Label(id="q", criterion="grounded", label="pass")]


STAMPS = "judge,status,rubric,pair\nq,grounded,{},j,certified,0123456789ab,ba9876543210\n"


@pytest.mark.parametrize("column", ["verdict", "label", "human", "grounded"])
def test_the_verdicts_of_grade_are_refused_under_any_name(read, column):
    with pytest.raises(InputError, match="`axcal grade` wrote this file") as refusal:
        read(f"id,criterion,{column}," + STAMPS.format("pass"))
    assert "name it" not in str(refusal.value)


def test_labels_written_beside_the_verdicts_of_grade_only_tune(read):
    labels = read("id,criterion,verdict,label," + STAMPS.format("pass,fail"))
    assert [(x.label, x.tuning_only) for x in labels] == [("fail", True)]


def test_columns_that_only_share_the_names_of_stamps_are_no_stamps(read):
    assert len(read("id,label,judge,status,rubric,pair\nq,pass,Ann,done,shop,7\n")) == 1

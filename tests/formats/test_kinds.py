"""Reading rubrics, items and labels of scales, classes, pairs and checklists."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axcal import Criterion, InputError, Item
from axcal.core.items import ChecklistEntry
from axcal.core.labels import Label, item_hash, truth_of
from axcal.formats.items import read_items, write_items
from axcal.formats.label_rows import label_row
from axcal.formats.labels import read_labels
from axcal.formats.rubrics import parse_rubric, read_rubric
from axcal.formats.truths import LabelWords

KINDS = {
    "helpful": {"scale": {1: "Useless", 2: "Weak", 3: "Ideal"}},
    "cause": {"classes": ["Retrieval", "none"]},
    "better": {"pairwise": True},
    "done": {"checklist": True},
}
RUBRIC = read_rubric({"criteria": [{"id": id, "text": id, **kind} for id, kind in KINDS.items()]})
ENTRIES = [{"id": "x", "text": "Greets", "points": 3}, {"id": "y", "text": "Swears", "points": -1}]


def under(*ids):
    return {"criteria": ids, "fail": LabelWords(criteria={id: RUBRIC[id] for id in ids})}


def items(rows, *ids):
    return read_items(rows, **under(*ids)).items


def test_each_kind_survives_a_certificate_and_a_markdown_rubric(tmp_path):
    assert [c.kind for c in RUBRIC.criteria] == ["scale", "classes", "pairwise", "checklist"]
    assert tuple(Criterion.from_dict(c.to_dict()) for c in RUBRIC.criteria) == RUBRIC.criteria
    text = "- Helps\n  - scale: 1, 2, 3\n- Is better\n  - pairwise: true\n"
    first, second = parse_rubric(text, tmp_path / "rubric.md").criteria
    assert (first.scale.points, second.kind) == ((1, 2, 3), "pairwise")


def test_the_order_of_a_scale_is_part_of_the_rubric():
    up, down = (read_rubric({"criteria": [{"text": "t", "scale": s}]}) for s in ([1, 2], [2, 1]))
    assert up.hash != down.hash
    assert up.wordings != down.wordings
    assert down.criteria[0].scale.worth("1") == 1


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ({"scale": [1]}, "2 to 101 labels"),
        ({"scale": "1-5"}, "expected a list"),
        ({"scale": [1, 3, 2]}, "in order"),
        ({"scale": [1, 1.0]}, "twice"),
        ({"classes": ["Tone", "tone"]}, "the same label"),
        ({"classes": ["tone", "Error"]}, "a meaning of its own"),
        ({"classes": ["a", "b"], "pairwise": True}, "not both"),
        ({"scale": [1, 2], "passes": "It is good"}, "nothing passes or fails"),
        ({"checklist": True, "dimension": "groundedness"}, "no defect can be planted"),
    ],
)
def test_a_bad_criterion_is_refused(kind, cause):
    with pytest.raises(InputError, match=cause):
        read_rubric({"criteria": [{"text": "t", **kind}]})


def test_labels_are_read_as_people_write_them(tmp_path):
    (file := tmp_path / "items.csv").write_text(
        'response,helpful,cause\nx,"2,0",retrieval\ny,Ideal,None\nz,n/a,skip\n'
    )
    assert [item.labels for item in items(file, "helpful", "cause")] == [
        {"helpful": "2", "cause": "Retrieval"},
        {"helpful": "3", "cause": "none"},
        {"cause": "skip"},
    ]


@pytest.mark.parametrize(
    ("id", "row", "cause"),
    [
        ("helpful", {"response": "r", "label": 4}, "expected one of 1, 2, 3"),
        ("helpful", {"response": "r", "label": True}, "expected one of"),
        ("helpful", {"response": "r", "label": "pass"}, "expected one of"),
        ("better", {"response_a": "r", "response_b": None}, "no response_b"),
        ("better", {"response_a": "r", "response_b": "s", "response": "t"}, "not both"),
        ("better", {"response": "r", "label": "a"}, "no pair"),
        ("done", {"response": "r", "checklist": [*ENTRIES, ENTRIES[0]]}, "two entries .* 'x'"),
        ("done", {"response": "r", "checklist": ENTRIES[1:]}, "positive points"),
        ("done", {"response": "r", "checklist": [{"text": "t", "weight": 2}]}, "name it `points`"),
        ("done", {"response": "r", "checklist": ENTRIES, "label": {"z": "pass"}}, "only x, y"),
        ("done", {"response": "r", "checklist": ENTRIES, "label": "pass"}, "names its entry"),
    ],
)
def test_a_bad_row_is_named(id, row, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        items([row], id)


def test_pairs_and_checklists_are_written_as_they_were_read(tmp_path):
    rows = [
        {"id": "p", "response_a": "one", "response_b": "two", "labels": {"better": "B"}},
        {"id": "c", "response": "r", "checklist": ENTRIES, "labels": {"done": {"y": "fail"}}},
    ]
    read = items(rows, "better", "done")
    assert [item.labels for item in read] == [{"better": "b"}, {"done/y": "fail"}]
    for name in ("items.jsonl", "items.csv"):
        write_items(tmp_path / name, read)
        assert items(tmp_path / name, "better", "done") == read


def test_such_columns_are_metadata_under_a_pass_fail_rubric():
    row = {"response": "r", "response_a": "a", "response_b": "b", "checklist": "none"}
    words = LabelWords(criteria={"ok": Criterion(id="ok", text="t")})
    [item] = read_items([row], criteria=["ok"], fail=words).items
    assert item.content() == {"response": "r"}


def test_a_file_of_labels_names_an_entry_in_any_of_three_ways():
    rows = [
        {"id": "1", "criterion": "done", "entry": "x", "label": "pass"},
        {"id": "2", "criterion": "done/x", "label": "fail"},
        {"id": "3", "criterion": "done", "label": '{"x": "skip"}'},
    ]
    labels = read_labels(rows, **under("done"))
    assert [(x.criterion, x.label) for x in labels] == [
        ("done/x", truth) for truth in ("pass", "fail", "skip")
    ]
    assert read_labels(list(map(label_row, labels)), **under("done")) == labels


def test_a_label_on_an_entry_outlives_only_edits_to_other_entries():
    def item(x, y):
        return Item(response="r", checklist=(ChecklistEntry("x", x), ChecklistEntry("y", y)))

    label = Label(id="1", criterion="done/x", label="pass", item_hash=item_hash(item("a", "b")))
    assert label.fits(item("a", "edited"))
    assert not label.fits(item("edited", "b"))


def test_raters_on_a_scale_settle_on_a_middle_rating_that_leans_neither_way():
    def truth(response, *ratings):
        rows = [{"id": "1", "rater": f"r{n}", "label": x} for n, x in enumerate(ratings)]
        return truth_of(Item(response=response), read_labels(rows, **under("helpful"))).labels

    assert truth("r", 1, 3, 2) == truth("r", 1, 2, 3, "skip") == {"helpful": "2"}
    assert 35 < sum(truth(str(n), 1, 2) == {"helpful": "1"} for n in range(100)) < 65


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.tuples(st.integers(-9, 9), st.sampled_from(["pass", "fail", "skip", "error"]))))
def test_a_checklists_score_is_a_share_that_no_error_raises(entries):
    item = Item(checklist=tuple(ChecklistEntry(str(n), "t", p) for n, (p, _) in enumerate(entries)))

    def score(for_an_error):
        said = {f"done/{n}": x.replace("error", for_an_error) for n, (_, x) in enumerate(entries)}
        return RUBRIC["done"].worth(item, said)

    assert score("error") == score("fail")
    if score("pass") is None:  # No points can be earned, so only a fault gives it a score.
        assert score("error") in (None, 0)
    else:
        assert 0 <= score("error") <= score("pass") <= 1


def test_a_fault_that_is_present_deducts():
    [item] = items([{"response": "r", "checklist": ENTRIES}], "done")
    assert RUBRIC["done"].worth(item, {"done/x": "pass", "done/y": "fail"}) == 2 / 3
    assert RUBRIC["done"].worth(item, {"done/x": "pass", "done/y": "pass"}) == 1

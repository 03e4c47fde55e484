import pytest
from support.projects import Shop

from axcal import InputError
from axcal.core.labels import Label
from axcal.labelling.label_file import (
    append,
    good_to_labelled,
    label_file,
    name_in_config,
    only_presumed_good,
)
from axcal.project.loading import load_project

TOP = "rubric: rubric.yaml  # Ours.\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("seed: 1", 'seed: 1\nlabels: "labels.jsonl"\n'),
        ("labels:\nseed: 1\n", 'labels: "labels.jsonl"\nseed: 1\n'),
        ("labels: é.csv  # Why.\n", 'labels: ["é.csv", "labels.jsonl"] # Why.\n'),
        ("labels:\n  - a.csv\n# Next.\n", 'labels:\n  - a.csv\n  - "labels.jsonl"\n# Next.\n'),
        ("labels: [mine.jsonl, a.csv]\n", "labels: [mine.jsonl, a.csv]\n"),
    ],
)
def test_the_file_is_named_in_the_config_and_nothing_else_changes(tmp_path, before, after, end):
    config = Shop(tmp_path).folder / "axcal.yaml"
    config.write_bytes((TOP + before).replace("\n", end).encode("utf-8-sig"))
    project = load_project(config)
    assert name_in_config(project, label_file(project))
    assert config.read_bytes() == (TOP + after).replace("\n", end).encode("utf-8-sig")


def test_a_file_of_another_shape_or_one_that_is_not_named_is_left_alone(tmp_path):
    shop = Shop(tmp_path, labels=["wide.jsonl", "utf16.jsonl"])
    shop.write("wide.jsonl", '{"id": "i1", "grounded": "pass"}\n')
    shop.write("labels.jsonl", "")
    row = '{"id": "i2", "criterion": "grounded", "label": "pass"}'
    (tmp_path / "utf16.jsonl").write_text(row, encoding="utf-16")
    assert label_file(load_project(shop)).name == "labels-2.jsonl"


def test_a_label_is_added_after_a_last_line_with_no_end(tmp_path):
    shop = Shop(tmp_path, labels="mine.jsonl")
    shop.write("mine.jsonl", '{"id": "i2", "criterion": "grounded", "label": "pass"}')
    project = load_project(shop)
    append(label_file(project), Label(id="i1", criterion="grounded", label="fail", note="a\u2028b"))
    assert [x.note for x in project.reader.labels(project.sources["labels"])] == ["", "a\u2028b"]


def test_responses_that_are_only_presumed_good_become_the_labelled_ones(tmp_path):
    shop = Shop(tmp_path, labelled=None, good="labelled.jsonl", policy={"human_labels": "optional"})
    assert not only_presumed_good(load_project(shop))
    config = shop.write("axcal.yaml", TOP + '"good": good.csv  # All good?\n')
    assert only_presumed_good(load_project(shop))
    assert good_to_labelled(load_project(shop))
    assert config.read_text() == TOP + "labelled: good.csv # All good?\n"


def test_labels_are_found_again_under_a_config_that_is_written_as_json(tmp_path):
    shop = Shop(tmp_path)
    shop.write("axcal.yaml", '{\n  "rubric": "rubric.yaml",\n  "tuning": 0.30\n}\n')
    append(
        file := label_file(load_project(shop)), Label(id="i1", criterion="grounded", label="fail")
    )
    assert name_in_config(load_project(shop), file)
    project = load_project(shop)
    assert label_file(project) == file
    assert len(project.reader.labels(project.sources["labels"])) == 1


def test_nobody_labels_into_a_file_that_the_config_cannot_be_made_to_name(tmp_path):
    shop = Shop(tmp_path)
    shop.write("axcal.yaml", '{"rubric": "rubric.yaml"}  # Ours.')
    with pytest.raises(InputError, match=r"add labels\.jsonl under `labels`"):
        label_file(load_project(shop))
    shop.write("axcal.yaml", '{"rubric": "rubric.yaml", "labels": "labels.jsonl"}  # Ours.')
    assert label_file(load_project(shop)).name == "labels.jsonl"

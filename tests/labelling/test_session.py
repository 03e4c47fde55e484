from datetime import UTC, datetime

import pytest
from support.labelling import truth, unlabelled
from support.projects import Shop

import axcal
from axcal.labelling.label_file import append
from axcal.labelling.picking import pick_batch
from axcal.labelling.pool import last_certified, read_pool
from axcal.labelling.server import Session
from axcal.project.data import load_data
from axcal.project.loading import load_project


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path, unlabelled(3, 0), labels="labels.jsonl", repeats=1)


def session(shop, pick="random"):
    project = load_project(shop)
    pool = read_pool(project)
    batch = pick_batch(pool, pick, None, None, project.runner(), resume=True)
    file = shop.folder / "labels.jsonl"
    return Session(batch, lambda label: append(file, label), lambda: last_certified(project))


def evidence(shop):
    return [
        item.labels["grounded"] for item in load_data(load_project(shop)).certification.labelled
    ]


def test_a_label_can_be_changed_until_a_judge_is_measured_on_it(shop):
    first = session(shop)
    first.give("a", 0, "fail", "")
    first.give("a", 0, "skip", "")
    assert evidence(shop) == ["skip"]
    axcal.certify(shop, quiet=True)
    with pytest.raises(axcal.InputError, match="cannot be undone"):
        first.give("a", 0, "skip", "", undoes=first.saved[1].at)
    for later, rater in ((first, "a"), (session(shop), "b"), (session(shop, "all"), "A")):
        later.give(rater, 0, "pass", "")
        assert (later.saved[-1].verdict_seen, evidence(shop)) == (True, ["skip"])
    assert [x.label for x in session(shop).history("a")[0]][:3] == ["fail", "skip", "pass"]


def test_a_second_look_is_blind_and_counts_and_its_undo_restores_the_first_label(shop):
    session(shop).give("a", 0, "fail", "")
    axcal.certify(shop, quiet=True)
    look = session(shop, "second-look")
    assert (len(look.batch.tasks), look.history("a")) == (1, {})
    look.give("a", 0, "pass", "")
    assert evidence(shop) == ["pass"]
    look.give("a", 0, "pass", "", undoes=look.saved[0].at)
    assert evidence(shop) == ["fail"]


def test_a_second_rater_on_everything_counts(shop):
    session(shop).give("a", 0, "fail", "")
    axcal.certify(shop, quiet=True)
    second = session(shop, "all")
    second.give("b", 0, "pass", "")
    assert (second.taken("b"), evidence(shop)) == ([], [])


def test_raters_share_out_a_sample(shop):
    both = session(shop)
    both.give("a", 0, "pass", "")
    assert (both.taken("a"), both.held("a", 1)) == ([], [])
    assert (both.taken("b"), both.held("b", None)) == ([0], [1])
    both.give("a", 0, "pass", "", undoes=datetime(2000, 1, 1, tzinfo=UTC))
    assert both.taken("b") == []


def test_a_note_on_a_label_leaves_the_certificate_valid(tmp_path):
    shop = Shop(tmp_path, unlabelled(50, 50), labels="labels.jsonl", repeats=1)
    first = session(shop, "all")
    for place, task in enumerate(first.batch.tasks):
        first.give("a", place, truth(task.item.content()), "")
    assert axcal.certify(shop, quiet=True).status == "certified"
    session(shop, "all").give("A", 0, first.saved[0].label, "A close call.")
    noted = [x for x in load_data(load_project(shop)).labels if x.note]
    assert ([x.tuning_only for x in noted], axcal.verify(shop).exit_code) == ([False], 0)

from pathlib import Path

import pytest
from support.judging import ask_all, criteria, make_judge

import axcal
from axcal import InputError, Item
from axcal.formats.documents import Document
from axcal.judges.base import Call
from axcal.judges.registry import read_judges


def verdict(panel, response="The shop opens at nine.", **fields):
    ballots = panel.ballots(Call(Item(response=response, **fields), criteria("a")))
    return panel.combine([ask_all(judge, [call])[0] for _, judge, call in ballots]).verdicts["a"]


def says(word):
    return lambda item, criterion: word


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ("pass fail fail", "fail"),
        ("pass pass error", "pass"),
        ("skip skip fail", "skip"),
        ("pass fail", "error"),
        ("pass fail error", "error"),
        ("pass error error", "error"),
        ("pass pass fail error", "error"),
    ],
)
def test_a_verdict_needs_most_of_all_ballots(votes, outcome):
    panel = make_judge(kind="panel", members=[says(word) for word in votes.split()])
    assert verdict(panel).outcome == outcome


def test_no_draw_votes_twice_or_in_two_repeats():
    panel = make_judge(kind="panel", members=[says("pass"), says("pass"), says("fail")], draws=2)
    calls = [Call(Item(response=""), criteria("a"), repeat) for repeat in range(3)]
    ballots = [ballot for call in calls for ballot in panel.ballots(call)]
    assert len({(judge.identity()["source"], call.repeat) for _, judge, call in ballots}) == 18


def test_members_bring_their_identity_threshold_and_criteria():
    def panel(threshold):
        judges = {
            "vote": {"kind": "panel", "members": ["words", says("pass")]},
            "words": {"kind": "overlap", "threshold": threshold, "criteria": ["a"]},
        }
        return read_judges(Document({"judges": judges}, "axcal.yaml", Path()))["vote"]

    assert panel(0.5).identity() != panel(0.9).identity()
    assert panel(0.5).covers(criteria("a", "b")) == criteria("a")
    outcomes = [verdict(panel(t), "red shop", context="shop").outcome for t in (0.5, 0.9)]
    assert outcomes == ["pass", "error"]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (["j", "j"], "a panel itself"),
        (["nobody", "j"], "unknown judge 'nobody'"),
        ([{"kind": "overlap"}], "several `members`"),
        ([{"kind": "overlap", "threshold": "tuned"}] * 2, "needs a number"),
        ([{"kind": "overlap", "treshold": 1}] * 2, r"members\[0\]: unknown key"),
    ],
)
def test_a_bad_panel_is_refused(members, message):
    with pytest.raises(InputError, match=message):
        make_judge(kind="panel", members=members)


@pytest.mark.slow
def test_a_panel_is_certified_where_each_member_has_a_blind_spot(tmp_path, monkeypatch):
    def blind_to(spot):
        return lambda item, criterion: "pass" if item.text in ("good", spot) else "fail"

    monkeypatch.chdir(tmp_path)
    labelled = [
        {"context": str(n), "response": text, "label": "pass" if text == "good" else "fail"}
        for n, text in enumerate(["good", "good", "x", "y", "z"] * 30)
    ]
    judges = {spot: blind_to(spot) for spot in "xyz"}
    judges["vote"] = {"kind": "panel", "members": list("xyz")}
    config = {"rubric": "builtin:groundedness", "degradations": [], "judges": judges}
    results = axcal.certify(config, labelled=labelled, quiet=True).to_dict()["judges"]
    assert [result["status"] for result in results.values()] == [*["rejected"] * 3, "certified"]

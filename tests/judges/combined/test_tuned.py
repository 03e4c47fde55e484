"""Stacks and cascades with files written by hand."""

from pathlib import Path

import pytest
from support.chat_server import ChatServer, completion, verdicts
from support.judging import ask_all, criteria
from support.tuning import items, team

import axcal
from axcal import InputError, Item, Verdict
from axcal.formats.documents import Document
from axcal.judges.base import Answer, Call
from axcal.judges.combined.cascade import among, distinct
from axcal.judges.registry import read_judges
from axcal.judges.tuned_file import Band, Learned, Regression, TunedFile


def judges_of(**blocks):
    return read_judges(Document({"judges": blocks}, "axcal.yaml", Path()))


def says(outcome, confidence=None):
    return lambda item, criterion: Verdict(outcome, confidence=confidence)


def decide(kind, members, learned, skipped=""):
    judge = judges_of(j={"kind": kind, "members": members})["j"]
    criterion = axcal.Criterion(id="a", text="Good", skipped=skipped)
    steps = judge.with_learned(TunedFile.of({"a": learned})).steps(
        [Call(Item(response="x"), (criterion,))]
    )
    try:
        asked = next(steps)
        while True:
            asked = steps.send([ask_all(member, calls) for member, calls in asked])
    except StopIteration as done:
        return done.value[0].verdicts["a"]


@pytest.mark.parametrize(
    ("first", "skipped", "outcome"),
    [
        ("pass", "", "pass"),
        ("fail", "", "fail"),
        ("error", "", "error"),
        ("skip", "", "fail"),
        ("skip", "No claim", "skip"),
    ],
)
def test_a_stack_gives_no_verdict_in_place_of_a_members_error(first, skipped, outcome):
    regression = Regression(bias=-3, weights={"j.1": {"score": 2}, "j.2": {"score": 2}})
    verdict = decide("stack", [says(first), says("pass")], Learned(regression=regression), skipped)
    assert verdict.outcome == outcome
    if outcome in ("pass", "fail"):
        assert verdict.confidence == pytest.approx(0.7311, abs=1e-4)


def test_weights_for_other_members_are_refused():
    learned = Learned(regression=Regression(bias=0, weights={"gone": {"score": 1}}))
    with pytest.raises(InputError, match=r"weights for others than j\.1; run `axcal tune"):
        decide("stack", [says("pass")], learned)


@pytest.mark.parametrize(
    ("first", "decider"),
    [
        (says("fail", 0.95), "j.1"),
        (says("pass", 0.8), "j.1"),
        (says("fail", 0.7), "j.2"),
        (says("pass", 0.79), "j.2"),
        (says("error"), "j.2"),
        (says("skip"), "j.2"),
    ],
)
def test_a_cascade_passes_on_what_is_unsure_or_unusable(first, decider):
    learned = Learned(bands={"j.1": Band(fail_below=0.1, pass_from=0.8)})
    assert decide("cascade", [first, says("fail")], learned).reason.startswith(decider)


def test_a_cascade_that_stops_early_is_no_other_model():
    assert distinct(["a", "a > b", "a"]) == ["a > b"]
    assert distinct(["a > b", "a > c", "ab"]) == ["a > b", "a > c", "ab"]
    assert (among("a", ["a > b"]), among("a > b", ["a"]), among("a", ["ab"])) == (
        True,
        False,
        False,
    )


@pytest.mark.slow
def test_a_cascade_of_two_models_is_certified_and_grades_as_one_judge(tmp_path):
    def script(request):
        said, model = request.section("response"), request.body["model"]
        bad = "wrong" in said or (model == "dear" and "promise" in said)
        return completion(verdicts(grounded="fail" if bad else "pass"), model=model)

    with ChatServer(script) as server:
        members = [
            {"kind": "openai", "model": name, "base_url": server.url, "price": price}
            for name, price in (
                ("cheap", {"input": 1, "output": 1}),
                ("dear", {"input": 9, "output": 9}),
            )
        ]
        judges = {"thrifty": {"kind": "cascade", "members": members}}
        shop = team(tmp_path, server, labelled=items(40, 30, 10), judges=judges)
        axcal.tune(shop, apply=True)
        found = axcal.certify(shop, quiet=True).judges["thrifty"]
        assert (found.status, found.models_answered) == ("certified", ["cheap > dear"])
        assert [member.cost_per_call for member in found.members] == pytest.approx([12e-5, 108e-5])
        assert 12e-5 < found.cost_per_call < 108e-5
        assert not [note for note in axcal.verify(shop).notes if "older version" in note]
        graded = axcal.grade(items(1, 1, 1, start=900), shop).to_frame()
        assert list(graded.verdict) == ["pass", "fail", "fail"]


def test_members_bring_their_caveats_inline_or_named(monkeypatch):
    monkeypatch.setattr("axcal.judges.overlap.OverlapJudge.caveats", lambda self: ["a file"])
    words = {"kind": "overlap"}
    judges = judges_of(words=words, j={"kind": "stack", "members": ["words", words]})
    assert judges["j"].caveats() == ["words: a file", "j.2: a file"]
    assert judges["j"].covers(criteria("a")) == criteria("a")


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        (
            {"a": {"kind": "stack", "members": ["b"]}, "b": {"kind": "stack", "members": ["a"]}},
            "contains b",
        ),
        (
            {"a": {"kind": "stack", "members": [{"kind": "overlap", "tuned": True}]}},
            "give it a name",
        ),
        ({"a": {"kind": "stack", "members": ["b", "b"]}, "b": {"kind": "overlap"}}, "listed twice"),
        ({"a": {"kind": "cascade", "members": [{"kind": "overlap"}]}}, "at least 2"),
        (
            {"a": {"kind": "panel", "members": [{"kind": "overlap"}], "draws": 3, "tuned": True}},
            "nothing to tune",
        ),
    ],
)
def test_a_combination_that_cannot_work_is_refused(blocks, message):
    with pytest.raises(InputError, match=message):
        judges_of(**blocks)


@pytest.mark.parametrize("kind", ["panel", "stack", "cascade"])
def test_a_joint_answer_has_the_oldest_version_of_the_members_that_gave_it(kind):
    llm = {"kind": "openai", "model": "m"}
    judge = judges_of(j={"kind": kind, "members": [{"kind": "overlap"}, llm, llm]})["j"]
    (words, first, second), now = judge.judges, judge.versions()
    plain, new = Answer(verdicts={}), Answer(verdicts={}, versions=first.versions())
    assert max(now.values()) > 1
    assert judge.joint_answer([(words, plain)], {}).versions == now
    assert judge.joint_answer([(words, plain), (first, new)], {}).versions == now
    assert set(judge.joint_answer([(first, new), (second, plain)], {}).versions.values()) == {1}

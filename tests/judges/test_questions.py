"""Asking judges about scales, classes, pairs and checklists."""

import pytest
from support.chat_server import ChatServer, verdicts
from support.judging import make_judge

from axcal import Criterion, InputError, Item
from axcal.core.digest import digest
from axcal.core.items import ChecklistEntry
from axcal.formats.rubrics import read_rubric
from axcal.judges.base import Call
from axcal.running.runner import Runner, run_sync

HELPFUL, CAUSE, BETTER, DONE = read_rubric(
    {
        "criteria": [
            {"id": "helpful", "text": "Helps", "scale": {1: "Useless", 2: "", 3: "Ideal"}},
            {"id": "cause", "text": "Why it failed", "classes": ["retrieval", "tone"]},
            {"id": "better", "text": "Which helps more", "pairwise": True},
            {"id": "done", "text": "Does the task", "checklist": True},
        ]
    }
).criteria
POLITE = Criterion(id="polite", text="Is polite")
PAIR = Item(id="p", query="q", response_a="good", response_b="poor")
ENTRIES = (ChecklistEntry("x", "Greets", 2), ChecklistEntry("y", "Swears", -1))
ONE = Item(id="i", response="Greets you", checklist=ENTRIES)


@pytest.fixture
def ask(tmp_path):
    def outcomes(judge, item, *criteria):
        async def run():
            async with Runner(tmp_path / "store.sqlite", quiet=True) as runner:
                return await runner.judge("j", judge, [Call(item, judge.covers(criteria))])

        return {id: verdict.outcome for id, verdict in run_sync(run())[0].verdicts.items()}

    return outcomes


def python(function):
    return make_judge(kind="python", function=function)


def llm(server, **settings):
    return make_judge(kind="openai", model="m", base_url=server.url, **settings)


@pytest.mark.parametrize(
    ("said", "outcome"),
    [(3, "3"), (2.0, "2"), ("ideal", "3"), (2.5, "error"), (True, "error"), ("pass", "error")],
)
def test_a_python_judge_gives_a_point_of_the_scale(ask, said, outcome):
    assert ask(python(lambda item, criterion: said), ONE, HELPFUL) == {"helpful": outcome}


@pytest.mark.parametrize(
    ("judge", "outcome"),
    [
        (lambda item, _: "a" if item.response_a == "good" else "b", "a"),
        (lambda item, _: "tie", "tie"),
        (lambda item, _: "a", "contradiction"),
        (lambda item, _: "a" if item.response_a == "good" else "tie", "contradiction"),
        (lambda item, _: "a" if item.response_a == "good" else None, "error"),
    ],
)
def test_a_pair_is_judged_in_both_orders(ask, judge, outcome):
    assert ask(python(judge), PAIR, BETTER, POLITE) == {"better": outcome}


def test_each_entry_of_a_checklist_is_a_question(ask):
    judge = python(lambda item, criterion: "pass" if criterion.text in item.response else "fail")
    assert ask(judge, ONE, DONE, BETTER) == {"done/x": "pass", "done/y": "fail"}


def test_the_built_in_prompt_asks_each_kind_apart_and_in_fixed_words(ask):
    answers = {"helpful": 2, "cause": "Tone", "better": "a"}

    def script(request):
        return verdicts(**{id: answers.get(id, "pass") for id in request.criteria})

    with ChatServer(script) as server:
        ask(llm(server), ONE, POLITE)
        assert ask(llm(server), ONE, POLITE, HELPFUL, CAUSE, DONE) == {
            **dict.fromkeys(["polite", "done/x", "done/y"], "pass"),
            "helpful": "2",
            "cause": "tone",
        }
        assert ask(llm(server), PAIR, BETTER) == {"better": "contradiction"}
    assert len(server.requests) == 7
    assert {request.section("response_a") for request in server.requests[5:]} == {"good", "poor"}
    systems = sorted({request.system for request in server.requests})
    assert any("from the worst to the best:\n    1: Useless\n    2\n" in text for text in systems)
    # Certificates rest on these words.
    assert digest(systems)[:12] == "8b92f87b31ac"


def test_a_teams_own_pairwise_prompt(ask):
    def script(request):
        return (
            "[[A]]"
            if "A: good" in request.user
            else "[[B]]"
            if "B: good" in request.user
            else "[[C]]"
        )

    verdict = {"pattern": r"\[\[(\w)\]\]", "labels": {"tie": "C"}}
    with ChatServer(script) as server:
        judge = llm(server, prompt="{question}\nA: {answer_a}\nB: {answer_b}", verdict=verdict)
        assert ask(judge, PAIR.swapped(), BETTER) == {"better": "b"}
        assert ask(judge, Item(response_a="x", response_b="y"), BETTER) == {"better": "tie"}


def test_a_teams_own_prompt_on_a_scale_and_on_a_checklist(ask):
    with ChatServer(["Rating: 2/3"]) as server:
        judge = llm(server, prompt="Rate {response}", verdict={"pattern": r"Rating: (\d)"})
        assert ask(judge, ONE, HELPFUL) == {"helpful": "2"}
        server.script = lambda request: "fail" if "Swears" in request.user else "pass"
        judge = llm(server, system="", prompt="{rubric}\n{response}", verdict={})
        assert ask(judge, ONE, DONE) == {"done/x": "pass", "done/y": "fail"}


@pytest.mark.parametrize(
    ("item", "criterion", "settings", "cause"),
    [
        (PAIR, BETTER, {"prompt": "Judge {{ response }}"}, "never shows the response_a"),
        (PAIR, BETTER, {"prompt": "Judge {response_a}", "verdict": {}}, "the response_b"),
        (ONE, DONE, {"system": "Be strict, please.", "verdict": {}}, "never show the entries"),
        (ONE, HELPFUL, {"scale": [1, 3], "threshold": 2}, "remove its `scale`"),
        (ONE, CAUSE, {"verdict": {"labels": {"tome": "T"}}}, "did you mean 'tone'"),
        (PAIR, BETTER, {"verdict": {"labels": {"tie": "A"}}}, "two labels"),
    ],
)
def test_a_judge_that_cannot_be_asked_is_refused_before_a_call(
    ask, item, criterion, settings, cause
):
    with ChatServer(["pass"]) as server, pytest.raises(InputError, match=cause):
        ask(llm(server, **settings), item, criterion)
    assert not server.requests


def test_a_pass_fail_kind_of_judge_leaves_other_kinds_to_others():
    overlap = make_judge(kind="overlap")
    assert overlap.covers([POLITE, HELPFUL]) == (POLITE,)
    with pytest.raises(InputError, match="only pass or fail"):
        overlap.covers([HELPFUL])


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ([{"verdict": "A"}], "a"),
        ([{"verdict": "a", "order": "ab"}, {"verdict": "a", "order": "ba"}], "a"),
        ([{"verdict": "a", "order": "ab"}, {"verdict": "b", "order": "BA"}], "contradiction"),
        ([{"verdict": "a", "order": "ab"}, {"id": "q", "verdict": "a", "order": "ba"}], "error"),
    ],
)
def test_recorded_verdicts_on_a_pair(ask, rows, outcome):
    judge = make_judge(kind="recorded", table=[{"id": "p"} | row for row in rows])
    assert ask(judge, PAIR, BETTER) == {"better": outcome}


@pytest.mark.parametrize(
    "rows",
    [
        [{"entry": "x", "verdict": "pass"}, {"entry": "y", "verdict": "fail"}],
        [{"criterion": "done/x", "verdict": "pass"}, {"criterion": "done/y", "verdict": "fail"}],
        [{"done": {"x": "pass", "y": "fail"}}],
    ],
)
def test_recorded_verdicts_on_a_checklist(ask, rows):
    judge = make_judge(kind="recorded", table=[{"id": "i"} | row for row in rows])
    assert ask(judge, ONE, DONE) == {"done/x": "pass", "done/y": "fail"}

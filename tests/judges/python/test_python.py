import asyncio
import os
import pickle
import sys
import threading
from functools import partial
from urllib.error import HTTPError, URLError

import pytest
from support.judging import criteria, make_judge, verdict

from axcal import InputError, Item, RunStoppedError, Verdict
from axcal.judges.base import Call
from axcal.models.faults import TransientError

SOURCE = """
import helpers.words
def judge(item, criterion):
    from late import BLANK
    return helpers.words.WORD + BLANK
"""


def project(folder, word, newline="\n"):
    files = {
        "mine.py": SOURCE,
        "late.py": "BLANK = ' '\n",
        "helpers/words.py": "from .deep import WORD\n",
        "helpers/deep.py": f"WORD = {word!r}\n",
    }
    (folder / "helpers").mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, newline=newline)
        os.utime(folder / name, (0, 0))
    return make_judge(folder, kind="python", function="mine:judge")


def of(function, **settings):
    return make_judge(kind="python", function=function, **settings)


def test_projects_do_not_mix_and_an_edit_takes_effect(tmp_path):
    first, second = project(tmp_path / "a", "pass"), project(tmp_path / "b", "fail")
    assert [verdict(j).outcome for j in (first, second, first)] == ["pass", "fail", "pass"]
    edited = project(tmp_path / "a", "skip")
    assert verdict(edited).outcome == "skip"
    assert edited.identity() != first.identity()
    assert verdict(pickle.loads(pickle.dumps(first))).outcome == "pass"
    assert not {"mine", "late", "helpers"} & set(sys.modules)
    assert not list(tmp_path.rglob("*.pyc"))


def test_identity_is_the_same_in_a_clone_and_runs_nothing(tmp_path):
    identity = project(tmp_path / "a", "pass").identity()
    assert project(tmp_path / "b", "pass", "\r\n").identity() == identity
    assert list(identity["source"]) == ["helpers/deep.py", "helpers/words.py", "late.py", "mine.py"]
    (tmp_path / "bomb.py").write_text("raise SystemExit('ran')")
    judge = make_judge(tmp_path, kind="python", function="bomb:judge")
    assert list(judge.identity()["source"]) == ["bomb.py"]
    with pytest.raises(InputError, match=r"SystemExit: ran \(bomb.py line 1\)"):
        judge.prepare()


@pytest.mark.parametrize("place", ["src", "site-packages"])
def test_a_module_on_the_import_path_is_found(tmp_path, monkeypatch, place):
    package = tmp_path / place / f"in_{place[:3]}"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("def judge(item, criterion): return 'fail'")
    monkeypatch.syspath_prepend(package.parent)
    judge = make_judge(tmp_path, kind="python", function=f"{package.name}:judge")
    assert verdict(judge).outcome == "fail"
    assert list(judge.identity()["source"]) == [f"{package.name}/__init__.py"]


def test_files_that_a_judge_depends_on_are_part_of_it(tmp_path):
    def identity(text):
        (tmp_path / "prompt.txt").write_bytes(text)
        return make_judge(
            tmp_path, kind="python", function=max, depends_on=["prompt.txt"]
        ).identity()

    assert identity(b"one\n") == identity(b"one\r\n") != identity(b"two\n")


@pytest.mark.parametrize(
    ("source", "function", "message"),
    [
        ("", "mine", "module:function"),
        ("", "absent:judge", "no module 'absent'"),
        ("", "mine:judge", "module 'mine' has no attribute 'judge'"),
        ("def judge(:", "mine:judge", "mine.py, line 1"),
        ("import not_installed", "mine:judge", "No module named 'not_installed'"),
        ("def judge(item): ...", "mine:judge", r"function of \(item, criterion\)"),
    ],
)
def test_a_function_that_cannot_be_used_is_named(tmp_path, source, function, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        make_judge(tmp_path, kind="python", function=function).prepare()


@pytest.mark.parametrize("said", [None, float("nan"), True, 1, "maybe", Verdict("good"), ["pass"]])
def test_what_is_no_verdict_is_an_error(said):
    assert verdict(of(lambda item, criterion: said)).outcome == "error"


@pytest.mark.parametrize("error", [KeyError("x"), SystemExit(3), StopIteration()])
def test_an_exception_is_an_error_verdict(error):
    def judge(item, criterion):
        raise error

    result = verdict(of(judge))
    assert result.outcome == "error"
    assert type(error).__name__ in result.reason


def test_a_key_in_an_exception_is_not_kept(monkeypatch):
    monkeypatch.setenv("THEIR_API_KEY", "0123456789abcdef")
    result = verdict(of(lambda item, criterion: {}[os.environ["THEIR_API_KEY"]]))
    assert result.reason.startswith("the judge raised KeyError: '[key]'")


def test_an_async_judge_may_give_grounds():
    async def judge(item, criterion):
        return Verdict("fail", reason=criterion.id, evidence="at ten")

    assert verdict(of(judge)) == Verdict(
        "fail", reason="a", evidence="at ten", evidence_found=False
    )


@pytest.mark.parametrize(
    ("said", "outcome"),
    [(5, "pass"), (Verdict("pass", score=2), "fail"), (40, "error"), (Verdict("skip"), "skip")],
)
def test_scores_follow_the_scale(said, outcome):
    assert verdict(of(lambda i, c: said, scale=[1, 5], threshold=3)).outcome == outcome


def test_plain_functions_run_side_by_side():
    barrier = threading.Barrier(40, timeout=10)
    judge = of(lambda item, criterion: (barrier.wait(), "pass")[1])

    async def run():
        call = Call(Item(response=""), criteria("a"))
        return await asyncio.gather(*(judge.answer([call]) for _ in range(40)))

    assert {answer.verdicts["a"].outcome for [answer] in asyncio.run(run())} == {"pass"}


CELL = """
import re
LIMIT, BANNED, RULE = 100, ["oops"], re.compile("x+")
calls, log, seen = 0, [], {"n": 0}
def helper(text, factor=1):
    return len(text) * factor > LIMIT or RULE.search(text) or any(w in text for w in BANNED)
class Rules:
    word = "fail"
    def __init__(self): self.good, self.count = "pass", 0
    def decide(self, text):
        self.count += 1
        return self.word if helper(text) else self.good
rules = Rules()
def judge(item, criterion):
    global calls
    calls += 1
    log.append(item)
    seen["n"] += 1
    return rules.decide(item.text)
"""


def from_cell(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["judge"]


@pytest.mark.parametrize(
    "edit",
    [
        ("100", "99"),
        ("oops", "no"),
        ("x+", "y+"),
        ("r=1", "r=2"),
        (" > ", " < "),
        ('"fail"', '"skip"'),
        ('"pass"', '"skip"'),
    ],
)
def test_a_notebook_function_changes_with_what_it_reads(edit):
    assert of(from_cell(CELL)).identity() != of(from_cell(CELL.replace(*edit))).identity()


def test_a_notebook_function_does_not_change_by_being_run_or_moved():
    function = from_cell(CELL)
    before = of(function).identity()
    assert verdict(of(function)).outcome == "pass"
    assert of(function).identity() == before == of(from_cell("\n\n" + CELL)).identity()


def test_closures_partials_and_lambdas_on_one_line_are_told_apart():
    def always(word):
        return lambda item, criterion: word

    def says(word, item, criterion):
        return word

    functions = [always("pass"), always("fail"), partial(says, "pass"), partial(says, "fail")]
    functions += [lambda i, c: "pass", lambda i, c: "fail"]
    assert len({of(function).identity()["source"] for function in functions}) == 6


@pytest.mark.parametrize(
    "make",
    [
        "Judge(WORD)",
        "Judge('x').using(WORD)",
        "(lambda words: lambda item, criterion: str(words[0]))(numpy.array([WORD]))",
        "(lambda words: lambda item, criterion: words.a[0])(pandas.DataFrame({'a': [WORD]}))",
        "(lambda words: lambda item, criterion: words.substitute())(string.Template(WORD))",
    ],
)
def test_a_judges_settings_and_data_are_part_of_it(make):
    cell = f"""
import numpy, pandas, string
class Judge:
    def __init__(self, word): self.word, self.calls = word, 0
    def using(self, word):
        self.word = word
        return self
    def __call__(self, item, criterion):
        self.calls += 1
        return self.word
judge = {make}
"""
    lax, strict = (from_cell(cell.replace("WORD", repr(word))) for word in ("pass", "fail"))
    before = of(lax).identity()
    assert verdict(of(lax)).outcome == "pass"
    assert before == of(lax).identity() != of(strict).identity()


def test_code_reached_through_the_import_path_must_be_bound(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "far_helper.py").write_text("WORD = 'pass'")
    (tmp_path / "mine.py").write_text("from far_helper import WORD\njudge = lambda i, c: WORD")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    with pytest.raises(InputError, match=r"far_helper\.py.*depends_on"):
        make_judge(tmp_path, kind="python", function="mine:judge").prepare()
    make_judge(tmp_path, kind="python", function="mine:judge", depends_on=["lib"]).prepare()


def refusal(status):
    return type("APIStatusError", (Exception,), {"status_code": status})("no")


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (ConnectionResetError(), TransientError),
        (type("APIConnectionError", (Exception,), {})(), TransientError),
        (URLError("connection refused"), TransientError),
        (HTTPError("http://127.0.0.1", 503, "down", {}, None), TransientError),
        (HTTPError("http://127.0.0.1", 400, "bad", {}, None), None),
        (TimeoutError(), TransientError),
        (refusal(429), TransientError),
        (refusal(503), TransientError),
        (refusal(401), RunStoppedError),
        (refusal(400), None),
    ],
)
def test_an_outage_behind_a_judge_is_no_verdict(error, kind):
    def judge(item, criterion):
        raise error

    if kind:
        with pytest.raises(kind):
            verdict(of(judge))
    else:
        assert verdict(of(judge)).outcome == "error"

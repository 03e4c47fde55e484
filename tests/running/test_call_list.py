"""A judge that is paid for each criterion gets a call for each."""

import time
from dataclasses import replace
from typing import ClassVar

import pytest
from support.scripted import CRITERION, Scripted, calls_for, run, store_in

from axcal.core.errors import RunStoppedError
from axcal.models.faults import TransientError
from axcal.running.runner import Runner

CALLS = calls_for(20, tuple(replace(CRITERION, id=id) for id in "abc"))


class Apart(Scripted):
    per_criterion: ClassVar[bool] = True


def test_only_the_criterion_that_timed_out_is_asked_again(tmp_path):
    def script(call):
        if call.criteria[0].id == "c" and judge.asked.count(call) == 1:
            raise TransientError("timed out", retry_after=0)
        return "fail" if call.criteria[0].id == "b" else "pass"

    judge, seen = Apart(script=script), []
    answers, _ = run(tmp_path, judge, CALLS, watch=seen.append)
    assert (len(judge.asked), len(seen)) == (80, 20)
    assert {tuple(v.outcome for v in a.verdicts.values()) for a in answers} == {
        ("pass", "fail", "pass")
    }
    assert run(tmp_path, judge, CALLS, max_calls=0)[0] == answers


def test_the_cap_and_the_forecast_count_each_criterion(tmp_path):
    judge = Apart()
    with pytest.raises(RunStoppedError, match="max_calls"):
        run(tmp_path, judge, CALLS, max_calls=10)
    assert (len(judge.asked), Runner(store_in(tmp_path)).estimate(judge, CALLS).calls) == (10, 50)


def test_an_answer_stored_whole_is_reused_until_a_newer_one_replaces_it(tmp_path):
    whole, _ = run(tmp_path, Scripted(), CALLS)
    failing = Apart(script=lambda call: "fail")
    assert run(tmp_path, failing, CALLS, max_calls=0)[0] == whole
    fresh, _ = run(tmp_path, failing, CALLS, not_before=time.time())
    assert run(tmp_path, failing, CALLS)[0] == fresh != whole

import asyncio
from time import monotonic

import pytest
from support.scripted import Scripted, calls_for, outcomes, run

from axcal.core.errors import RunStoppedError
from axcal.models.base import Usage
from axcal.models.faults import TransientError
from axcal.running import pacing


@pytest.mark.parametrize(
    "limit",
    [
        {"requests_per_minute": 3000},
        {"tokens_per_minute": 300_000, "expected": Usage(90, 10)},
        {"tokens_per_minute": 300_000, "used": Usage(90, 10), "concurrency": 1},
    ],
)
def test_requests_are_spread_to_stay_within_a_limit(tmp_path, limit):
    times = []
    judge = Scripted(script=lambda call: times.append(monotonic()) or "pass", **limit)
    began = monotonic()
    run(tmp_path, judge, calls_for(6))
    assert all(time - began >= 0.02 * index for index, time in enumerate(times))


def test_one_429_makes_every_call_wait(tmp_path):
    times = []

    def script(call):
        times.append(monotonic())
        if len(times) == 3:
            raise TransientError("429", retry_after=0.1, throttled=True)
        return asyncio.sleep(0.001, "pass")

    _, spent = run(tmp_path, Scripted(script=script), calls_for(20))
    assert times[3] - times[2] >= 0.1
    assert (spent.calls, spent.retries) == (20, 1)


def failing(times, **fault):
    """A judge whose item 0 meets a fault that many times."""

    async def script(call):
        await asyncio.sleep(0.001)
        if call.item.text == "0" and judge.asked.count(call) <= times:
            raise TransientError("HTTP 500", **fault)
        return "pass"

    judge = Scripted(script=script, retries=2, concurrency=2)
    return judge


def down():
    def script(call):
        raise TransientError("HTTP 500", retry_after=0)

    return Scripted(script=script, retries=2)


def test_a_call_gets_its_retries_and_then_the_run_stops_with_the_cause(tmp_path):
    with pytest.raises(RunStoppedError, match="j: item 1: gave up after 3 attempts: HTTP 500"):
        run(tmp_path, down(), calls_for(1))
    assert outcomes(run(tmp_path, failing(2, retry_after=0), calls_for(1))[0]) == ["pass"]


def test_an_unlucky_call_gets_more_tries_while_others_get_through_but_not_endless(tmp_path):
    assert run(tmp_path / "a", failing(6, retry_after=0), calls_for(30))[1].retries == 6
    answers, _ = run(tmp_path / "b", failing(99, retry_after=0), calls_for(30))
    assert outcomes(answers).count("error") == 1


def test_a_very_long_retry_after_stops_the_run_instead_of_hanging_it(tmp_path):
    with pytest.raises(RunStoppedError, match="asked to wait 3,600 seconds"):
        run(tmp_path, failing(1, retry_after=3600, throttled=True), calls_for(1))


def test_a_service_that_only_times_out_does_not_get_all_its_retries(tmp_path, monkeypatch):
    monkeypatch.setattr(pacing, "SILENCE_AT_START", 0)
    with pytest.raises(RunStoppedError, match="2 attempts"):
        run(tmp_path, down(), calls_for(1))

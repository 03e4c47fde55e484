"""Runs over real HTTP, through faults, kills and company."""

import asyncio
import multiprocessing
import random
import socket
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from support.chat_server import RESET, ChatServer, failure, verdicts
from support.scripted import (
    CRITERION,
    calls_for,
    hurry,
    judge_from,
    outcomes,
    run,
    run_settings,
    store_in,
)

from axcal.core.errors import RunStoppedError
from axcal.models.base import Prompt
from axcal.running.runner import Runner

IN_FLIGHT = 8
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX locks")


def settings_for(server, **others):
    block = {"kind": "openai", "model": "m", "base_url": server.url, "concurrency": IN_FLIGHT}
    return block | others


def clean(request):
    return verdicts(c=["pass", "fail", "fail"][int(request.section("response")) % 3])


def clean_outcomes(count):
    return [["pass", "fail", "fail"][n % 3] for n in range(count)]


def faulty(stall):
    """Meets 30% of requests with a 429, a 500, a reset or a stall.

    No item stalls twice or meets over four faults, which chance would else use up its tries on.
    """
    rng, met = random.Random(0), defaultdict(list)

    def script(request):
        fault = rng.choice(["429", "500", "reset", "stall"]) if rng.random() < 0.3 else None
        earlier = met[request.section("response")]
        if len(earlier) == 4 or (fault == "stall" and fault in earlier):
            fault = None
        earlier += [fault] if fault else []
        script.faults[fault] += 1
        time.sleep(stall if fault == "stall" else 0.002)
        throttled = failure(429, headers={"retry-after-ms": "2"})
        return {"429": throttled, "500": failure(500), "reset": RESET}.get(fault, clean(request))

    script.faults = Counter()
    return script


def start_run(folder, settings, count):
    """A run in a process of its own, forked from one that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "aiohttp",
            "openai",
            "pytest",
            "axcal.running.runner",
            "axcal.judges.llm.judge",
            "axcal.judges.registry",
        ]
    )
    child = context.Process(target=run_settings, args=(folder, settings, count), daemon=True)
    child.start()
    return child


def test_two_429s_with_retry_after_are_waited_out(tmp_path):
    throttled = failure(429, headers={"Retry-After": "0.05"})
    with ChatServer([throttled, throttled, verdicts(c="pass")]) as server:
        judge, began = judge_from(settings_for(server)), time.monotonic()
        answers, spent = run(tmp_path, judge, calls_for(1))
    assert time.monotonic() - began >= 0.1
    assert (outcomes(answers), spent.calls, spent.retries) == (["pass"], 1, 2)


@pytest.mark.parametrize(
    ("refusal", "message"),
    [
        (failure(401, "wrong key"), "item 4: .*401: wrong key"),
        (failure(404, "no such model", code="model_not_found"), "no such model"),
        (failure(429, "no credit", type="insufficient_quota"), "quota is spent"),
    ],
)
def test_a_refusal_stops_at_once_with_the_work_kept_and_no_verdict(tmp_path, refusal, message):
    with ChatServer([verdicts(c="pass")] * 3 + [refusal]) as server:
        judge = judge_from(settings_for(server, concurrency=1, params={"temperature": 0}))
        with pytest.raises(RunStoppedError, match=message) as stop:
            run(tmp_path, judge, calls_for(50))
    assert (len(server.requests), stop.value.exit_code) == (4, 2)
    kept = Runner(store_in(tmp_path)).stored(judge, calls_for(50))
    assert outcomes(filter(None, kept)) == ["pass"] * 3


def test_a_server_that_is_down_costs_one_round_of_retries_not_one_for_each_call(
    tmp_path, monkeypatch
):
    hurry(monkeypatch)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        judge = judge_from({"kind": "openai", "model": "m", "base_url": url})
        with pytest.raises(RunStoppedError, match=r"after 7 attempts.*127\.0\.0\.1"):
            run(tmp_path, judge, calls_for(1000), max_calls=7 * judge.concurrency + 1)


def test_one_word_of_the_rubric_the_model_or_the_token_cap_reuses_nothing(tmp_path):
    def reused(calls=None, **changes):
        judge = judge_from(settings_for(server, **changes))
        return run(tmp_path, judge, calls or calls_for(1))[1].reused

    with ChatServer(clean) as server:
        assert [reused(), reused(concurrency=2, timeout=9)] == [0, 1]
        assert reused(calls_for(1, (replace(CRITERION, text="The response is good"),))) == 0
        assert reused(model="n") == reused(params={"max_completion_tokens": 99}) == 0


def test_a_model_is_asked_once_for_each_prompt_and_draw_and_under_the_caps(tmp_path):
    async def main(draws, **caps):
        model, prompt = judge_from(settings_for(server)).chat, Prompt(system="", user="Write.")
        async with Runner(store_in(tmp_path), **caps) as runner:
            replies = await asyncio.gather(*(runner.ask(model, prompt, draw) for draw in draws))
        return [reply.text for reply in replies], runner.spent["m"].calls

    with ChatServer(["first", "second"]) as server:
        assert asyncio.run(main([0, 0])) == (["first", "first"], 1)
        assert asyncio.run(main([1, 0])) == (["second", "first"], 1)
        with pytest.raises(RunStoppedError, match="max_calls"):
            asyncio.run(main(range(9), max_calls=2))
    assert len(server.requests) == 4


def test_a_panel_shares_its_members_stored_calls_and_adds_up_their_cost(tmp_path):
    def script(request):
        return verdicts(c="pass") if request.body["model"] == "lax" else clean(request)

    with ChatServer(script) as server:
        price = {"input": 100, "output": 0}
        members = {name: settings_for(server, model=name, price=price) for name in ("a", "lax")}
        panel = judge_from({"kind": "panel", "members": ["a", "a", "lax"]}, **members)
        run(tmp_path, judge_from(members["a"]), calls_for(3))
        runner, seen = Runner(store_in(tmp_path)), []
        assert runner.estimate(panel, calls_for(3)).calls == 6
        assert runner.stored(panel, calls_for(3)) == [None] * 3
        answers, spent = run(tmp_path, panel, calls_for(3), watch=seen.append)
    assert outcomes(answers) == clean_outcomes(3)
    assert (spent.calls, spent.reused, len(server.requests)) == (6, 3, 9)
    assert (answers[0].cost, answers[0].usage.input) == (pytest.approx(0.03), 300)
    assert runner.stored(panel, calls_for(3)) == answers == seen


def test_with_three_requests_in_ten_faulty_the_verdicts_are_those_of_a_clean_run(
    tmp_path, monkeypatch
):
    hurry(monkeypatch)
    script = faulty(stall=0.6)
    with ChatServer(script) as server:
        judge = judge_from(settings_for(server, timeout=0.3))
        answers, spent = run(tmp_path, judge, calls_for(150))
    assert len(script.faults) == 5
    assert (outcomes(answers), spent.calls) == (clean_outcomes(150), 150)


@pytest.mark.slow
@posix
def test_twenty_kills_amid_faults_change_no_verdict_and_repeat_only_calls_in_flight(tmp_path):
    count, rng = 500, random.Random(1)
    with ChatServer(faulty(stall=1)) as server:
        settings = settings_for(server, timeout=0.5)
        judge, runner = judge_from(settings), Runner(store_in(tmp_path))
        stored = set()
        for kill in range(21):
            server.requests = []
            child = start_run(tmp_path, settings, count)
            if kill < 20:
                moment = rng.randrange(1, 25)
                while len(server.requests) < moment:
                    assert child.is_alive()
                    time.sleep(0.001)
                time.sleep(rng.uniform(0, 0.01))
                child.kill()
            child.join()
            time.sleep(0.05)
            asked = {int(request.section("response")) for request in server.requests}
            assert not asked & stored
            stored = {
                n for n, answer in enumerate(runner.stored(judge, calls_for(count))) if answer
            }
            assert len(asked - stored) <= IN_FLIGHT
    assert outcomes(runner.stored(judge, calls_for(count))) == clean_outcomes(count)


@pytest.mark.slow
@posix
def test_processes_that_start_together_on_one_store_pay_for_each_call_once(tmp_path):
    waiting, in_flight = [], []

    def script(request):
        waiting.append(request)
        in_flight.append(len(waiting))
        time.sleep(0.1)
        waiting.pop()
        return clean(request)

    with ChatServer(script) as server:
        children = [start_run(tmp_path, settings_for(server), 300) for _ in range(3)]
        for child in children:
            child.join()
    assert [child.exitcode for child in children] == [0] * 3
    assert len(server.requests) == 300
    assert max(in_flight) > IN_FLIGHT

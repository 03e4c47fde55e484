"""What providers and local servers really answer, over HTTP."""

import json
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing

import pytest
from support.chat_server import ChatServer, Response, completion, failure, verdicts
from support.scripted import calls_for, hurry, judge_from, outcomes, run, store_in

from axcal import InputError, RunStoppedError
from axcal.models.faults import fault
from axcal.running import pacing

PASS = verdicts(c="pass")
NOW = {"retry-after-ms": "1"}
SHORTEN = "Your team is past its 9,000 tokens for this minute. Reduce the prompt size, or wait."
TOO_LARGE = "Request too large: limit 6000 tokens a minute, requested 9100"


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    hurry(monkeypatch)
    monkeypatch.setattr(pacing, "FIRST_WAIT_WHEN_THROTTLED", 0.001)


def judge_of(server, **settings):
    return judge_from({"kind": "openai", "model": "m", "base_url": server.url} | settings)


def at_first(reply, times, items=("0", "4")):
    """A script that gives these items this reply that many times, and passes all else."""
    asked = Counter()

    def script(request):
        asked[item := request.section("response")] += 1
        return reply if item in items and asked[item] <= times else PASS

    return script


@pytest.mark.parametrize(
    "passing",
    [
        failure(429, SHORTEN, headers=NOW),
        failure(429, "The prompt is too long for this minute's allowance"),
        failure(429, "Limit 6000, used 5000, requested 1500"),
        failure(429, "Limit 30k, requested 1500"),
        failure(429, "Limit 1.5M, requested 1500"),
        failure(429, "Limit 60 requests a minute, requested 61"),
        failure(413, "Limit 6000, used 5000, requested 1500", headers=NOW),
        failure(400, "The server is busy"),
        failure(403, "Too many requests"),
        failure(498, "This tier is full for now", code="capacity_exceeded"),
        failure(529, "Overloaded"),
        failure(425, "Zu früh"),
        failure(400, "The model is temporarily unavailable"),
    ],
)
def test_a_fault_of_the_moment_is_never_the_items(tmp_path, passing):
    with ChatServer(at_first(passing, 3)) as server:
        assert outcomes(run(tmp_path, judge_of(server), calls_for(6))[0]) == ["pass"] * 6


@pytest.mark.parametrize(
    ("lasting", "most"), [(failure(429, TOO_LARGE), 1), (failure(429, SHORTEN, headers=NOW), 40)]
)
def test_a_429_that_no_wait_cures_is_the_items_error_and_is_kept(tmp_path, lasting, most):
    with ChatServer(at_first(lasting, most, ["0"])) as server:
        for _ in range(2):
            answers, spent = run(tmp_path, judge_of(server), calls_for(3))
            assert outcomes(answers) == ["error", "pass", "pass"]
    assert spent.calls == 0


@pytest.mark.parametrize(
    ("reason", "again"),
    [
        (f"too long for the rate limit: {SHORTEN}", True),
        ("refused by the server (498): This tier is full", True),
        ("Error code: 400 - unsupported_parameter: max_tokens", True),
        (f"too long for the rate limit: {TOO_LARGE}", False),
        ("refused by the server (400): content risk", False),
    ],
)
def test_errors_that_a_release_stored_wrongly_are_asked_again(tmp_path, reason, again):
    with ChatServer([PASS]) as server:
        run(tmp_path, judge_of(server), calls_for(1))
        with closing(sqlite3.connect(store_in(tmp_path))) as db, db:
            body = json.loads(db.execute("SELECT body FROM answers").fetchone()[0])
            body |= {"raw": None, "problem": reason}
            body["verdicts"] = [["c", {"outcome": "error", "reason": reason}]]
            del body["format"]
            db.execute("UPDATE answers SET body = ?", [json.dumps(body)])
        answers, spent = run(tmp_path, judge_of(server), calls_for(1))
    assert (outcomes(answers), spent.calls) == ((["pass"], 1) if again else (["error"], 0))


def test_an_item_that_always_gets_500_lets_the_rest_finish_but_many_are_an_outage(tmp_path):
    with ChatServer(at_first(failure(500), 999, ["7"])) as server:
        answers, _ = run(tmp_path, judge_of(server, retries=1), calls_for(20))
        assert Counter(outcomes(answers)) == {"pass": 19, "error": 1}
        server.script = at_first(failure(500), 999, [str(n) for n in range(20, 40, 2)])
        with pytest.raises(RunStoppedError, match="though it answers others"):
            run(tmp_path, judge_of(server, retries=1), calls_for(40))
        server.script = [PASS]
        assert set(outcomes(run(tmp_path, judge_of(server), calls_for(40))[0])) == {"pass"}


def test_a_server_whose_slots_share_one_window_gets_fewer_calls_at_once(tmp_path):
    window = threading.Lock()

    def script(request):
        if not window.acquire(blocking=False):
            return failure(500, "Context size has been exceeded.")
        time.sleep(0.01)
        window.release()
        return PASS

    with ChatServer(script) as server:
        answers, _ = run(tmp_path, judge_of(server, retries=0), calls_for(8))
    assert outcomes(answers) == ["pass"] * 8


def test_a_wait_that_is_only_in_the_body_is_read_and_six_tries_outlast_a_minute():
    body = json.dumps([{"error": {"message": "Quota", "details": [{"retryDelay": "37s"}]}}])
    assert fault(429, body, {}, who="").retry_after == 37
    assert fault(429, "Slow down", {}, who="").retry_after is None
    assert sum(pacing._doubled(1, times) for times in range(1, 7)) > 60


def test_an_item_that_always_times_out_is_not_paid_for_seven_times(tmp_path):
    over = threading.Event()

    def script(request):
        over.wait(5 * (request.section("response") == "0"))
        return PASS

    with ChatServer(script) as server:
        assert judge_of(server).timeout == 600
        answers, _ = run(tmp_path, judge_of(server, timeout=0.4), calls_for(2))
        over.set()
    assert outcomes(answers) == ["error", "pass"]
    assert [request.section("response") for request in server.requests].count("0") <= 4


def test_a_server_is_told_not_to_stream_and_one_that_always_does_is_named(tmp_path):
    stream = Response("data: [DONE]\n\n", headers={"Content-Type": "text/event-stream"})
    with ChatServer(lambda r: PASS if r.body.get("stream") is False else stream) as server:
        judge = judge_of(server, params={"stream": False})
        assert outcomes(run(tmp_path, judge, calls_for(1))[0]) == ["pass"]
        server.script = [stream]
        with pytest.raises(RunStoppedError, match="streams its reply"):
            run(tmp_path, judge, calls_for(2))
        with pytest.raises(InputError, match="axcal's to set"):
            judge_of(server, params={"stream": True})


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("logprobs are not supported with reasoning models", "reasoning_effort: none"),
        ("The compiled grammar is too large", "structured_output: false"),
        ("This model is only supported in v1/responses", "kind: litellm"),
    ],
)
def test_a_refused_setting_comes_with_its_cure(tmp_path, said, advice):
    with ChatServer([failure(400, said)]) as server, pytest.raises(RunStoppedError, match=advice):
        run(tmp_path, judge_of(server), calls_for(1))


def marks_in(request):
    return [key for key in ("prompt_cache_breakpoint", "cache_control") if key in str(request.body)]


@pytest.mark.parametrize(
    ("settings", "marks"),
    [
        ({"model": "gpt-6-luna"}, ["prompt_cache_breakpoint"]),
        ({"model": "anthropic/claude-x"}, ["cache_control"]),
        ({"prompt_cache": True}, ["prompt_cache_breakpoint"]),
        ({"model": "gpt-6-luna", "prompt_cache": False}, []),
        ({"model": "gpt-4.1"}, []),
    ],
)
def test_the_fixed_part_is_marked_for_caching_outside_the_identity(tmp_path, settings, marks):
    with ChatServer([PASS]) as server:
        judge, plain = (judge_of(server, **settings | s) for s in ({}, {"prompt_cache": False}))
        run(tmp_path, judge, calls_for(1))
        assert run(tmp_path, plain, calls_for(1))[1].reused == 1
    assert (marks_in(server.requests[0]), judge.identity()) == (marks, plain.identity())
    assert isinstance(server.requests[0].user, str)


def test_a_deployment_is_marked_once_it_names_its_model_and_a_refused_mark_is_dropped(tmp_path):
    def script(request):
        refused = failure(400, "Unknown parameter: prompt_cache_options")
        return refused if marks_in(request) else completion(PASS, model="gpt-6-luna-2026")

    with ChatServer(script) as server:
        answers, _ = run(tmp_path, judge_of(server, concurrency=1), calls_for(4))
    assert outcomes(answers) == ["pass"] * 4
    assert [n for n, request in enumerate(server.requests) if marks_in(request)] == [1]


def test_a_header_that_may_pick_the_model_is_bound_and_a_key_is_not(tmp_path, monkeypatch):
    def asked(ignore=(), **headers):
        judge = judge_of(server, headers=headers, ignore=ignore)
        assert "best" not in str(judge.identity())
        return run(tmp_path, judge, calls_for(1))[1].calls

    monkeypatch.setenv("ROUTE", "best")
    with ChatServer([PASS]) as server:
        assert [asked(), asked(Route="best"), asked(Route="cheap")] == [1, 1, 1]
        assert [asked(Route="${ROUTE}"), asked(ignore=["route"], Route="other")] == [0, 0]
        assert asked(Authorization="Bearer one", **{"X-Api-Key": "two"}) == 0


@pytest.mark.parametrize("params", [{}, {"max_completion_tokens": 20_000}])
def test_the_cost_cap_holds_when_replies_suddenly_grow(tmp_path, caplog, params):
    def script(request):
        return completion(
            PASS, tokens=(300, 50 if int(request.section("response")) < 30 else 20_000)
        )

    with ChatServer(script) as server:
        judge = judge_of(server, price={"input": 1, "output": 5}, params=params)
        with pytest.raises(RunStoppedError, match="max_cost"):
            run(tmp_path, judge, calls_for(80), max_cost=0.25)
    assert len(server.requests) == 32  # A third long reply would bring it to $0.32.
    assert ("has no token limit" in caplog.text) == (not params)

"""Whose fault a refusal is, over real HTTP."""

import asyncio
from collections import Counter
from dataclasses import replace

import pytest
from support.chat_server import ChatServer, Response, completion, failure, verdicts
from support.scripted import calls_for, hurry, judge_from, outcomes, run, store_in

from axcal.core.errors import RunStoppedError
from axcal.models.base import Prompt
from axcal.running.runner import Runner

NOW = {"retry-after-ms": "1"}
REFUSALS = {
    "content risk": failure(400, "This text was rejected as a content risk"),
    "flagged": failure(403, "The input was flagged by moderation", code=403),
    "Shorten": failure(400, "Shorten the messages and try again"),
    "Input was": failure(200, "Input was flagged by moderation", code=403),
    "9100": failure(429, "Request too large: limit 6000 tokens a minute, requested 9100"),
    "content filter": failure(400, "Filtered", code="content_filter"),
    "too long": failure(400, "Too much", type="exceed_context_size_error"),
    "nginx": Response("<html>413 nginx</html>", 413),
    "firewall": Response("<html>Stopped by the firewall</html>", 403),
    "Nicht erlaubt": Response({"detail": "Nicht erlaubt"}, 422),
    "legal": Response([{"error": {"message": "For legal reasons"}}], 451),
    "temperature": failure(400, "Not allowed: 'the temperature of my credit balance'"),
    "No can do": failure(200, "No can do"),
    "never fits": failure(429, "It never fits", headers=NOW),
}
PASS = verdicts(c="pass")


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    hurry(monkeypatch)


def judge_of(server, **settings):
    block = {"kind": "openai", "model": "m", "base_url": server.url, "params": {"temperature": 0}}
    return judge_from(block | settings)


def named(responses):
    return [replace(c, item=replace(c.item, id=f"id-{c.item.text}")) for c in calls_for(responses)]


def refusing(refusals):
    return lambda request: refusals.get(request.section("response"), PASS)


def stored(folder, judge, calls):
    return outcomes(filter(None, Runner(store_in(folder)).stored(judge, calls)))


def test_refused_items_are_errors_in_the_servers_words_and_a_rerun_makes_no_call(tmp_path):
    refusals = {str(3 * n): refusal for n, refusal in enumerate(REFUSALS.values())}
    with ChatServer(refusing(refusals)) as server:
        answers, spent = run(tmp_path, judge_of(server, retries=2), calls_for(40))
        asked = Counter(request.section("response") for request in server.requests)
        assert run(tmp_path, judge_of(server), calls_for(40), max_calls=0)[0] == answers
    assert outcomes(answers) == ["error" if str(n) in refusals else "pass" for n in range(40)]
    for words, answer in zip(REFUSALS, answers[::3], strict=True):
        assert words in answer.verdicts["c"].reason
    assert {asked[str(n)] for n in range(40) if str(n) not in refusals} == {1}
    assert (spent.calls, spent.calls + spent.retries) == (40, asked.total())


@pytest.mark.slow
@pytest.mark.parametrize("words", REFUSALS)
def test_a_server_that_refuses_everything_stops_the_run_and_nothing_is_stored(tmp_path, words):
    with ChatServer([REFUSALS[words]]) as server:
        judge = judge_of(server, concurrency=2, retries=1)
        with pytest.raises(RunStoppedError, match=r"j: item 'id-[01]': .*answered \d+: "):
            run(tmp_path, judge, named(500))
    assert len(server.requests) <= (5 if words in ("No can do", "never fits") else 3)
    assert stored(tmp_path, judge, named(500)) == []


@pytest.mark.parametrize("count", [12, 500])
def test_access_that_is_lost_midway_is_not_held_against_any_item(tmp_path, count):
    with ChatServer([PASS] * 10 + [failure(403, "No access")]) as server:
        with pytest.raises(RunStoppedError, match="No access\nCheck the key"):
            run(tmp_path, judge_of(server), calls_for(count))
        assert stored(tmp_path, judge_of(server), calls_for(count)) == ["pass"] * 10


@pytest.mark.parametrize(("count", "refused"), [(1, 1), (12, 10)])
def test_refused_items_need_not_stand_among_good_ones(tmp_path, count, refused):
    with ChatServer(refusing({str(n): REFUSALS["flagged"] for n in range(refused)})) as server:
        answers, _ = run(tmp_path, judge_of(server, concurrency=4), calls_for(count))
    assert outcomes(answers) == ["error"] * refused + ["pass"] * (count - refused)


def test_a_refusal_that_does_not_recur_was_the_moments(tmp_path):
    with ChatServer([failure(403, "Try later"), PASS]) as server:
        assert outcomes(run(tmp_path, judge_of(server), calls_for(3))[0]) == ["pass"] * 3


@pytest.mark.parametrize(
    "outage", [failure(503, "Down"), completion('{"c": {"evid', finish_reason="abort")]
)
def test_an_outage_for_one_item_names_it_and_is_never_stored(tmp_path, outage, caplog):
    with ChatServer(refusing({"1": outage})) as server:
        answers, _ = run(tmp_path, judge_of(server), named(3))
        assert outcomes(answers) == ["pass", "error", "pass"]
        assert "kept failing on item 'id-1'" in caplog.text
        server.script = [PASS]
        answers, spent = run(tmp_path, judge_of(server), named(3))
    assert (outcomes(answers), spent.calls) == (["pass"] * 3, 1)


def test_a_python_judge_whose_service_refuses_is_treated_alike(tmp_path):
    class Forbidden(Exception):
        status_code = 403

    def picky(item, criterion):
        if item.text == "1":
            raise Forbidden("Not this one")
        return "pass"

    def locked_out(item, criterion):
        raise Forbidden(f"No access for {int(item.text)}")  # It crashes on the test request.

    answers, _ = run(tmp_path, judge_from({"kind": "python", "function": picky}), calls_for(3))
    assert outcomes(answers) == ["pass", "error", "pass"]
    with pytest.raises(RunStoppedError, match="No access"):
        run(tmp_path, judge_from({"kind": "python", "function": locked_out}), calls_for(3))


def test_a_writing_models_refused_prompt_is_that_prompts_problem(tmp_path):
    async def main():
        model = judge_of(server).chat
        async with Runner(store_in(tmp_path)) as runner:
            asking = (runner.ask(model, Prompt(system="", user=text)) for text in ("bad", "good"))
            return await asyncio.gather(*asking)

    with ChatServer(lambda r: REFUSALS["Shorten"] if r.user == "bad" else "Done") as server:
        bad, good = asyncio.run(main())
    assert ("Shorten" in bad.problem, good.text) == (True, "Done")

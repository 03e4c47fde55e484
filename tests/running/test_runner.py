import asyncio
import io
import os
import signal
import sys
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.scripted import CRITERION, Scripted, calls_for, outcomes, run, store_in

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.verdicts import OUTCOMES, Verdict
from axcal.judges.base import Answer, Call
from axcal.models.base import Price, Usage
from axcal.running import progress
from axcal.running.runner import Runner, run_sync
from axcal.running.store import dump, load_answer


def after(seconds, outcome="pass"):
    return lambda call: asyncio.sleep(seconds, outcome)


def test_an_alternating_judge_is_called_four_times_then_never_and_both_runs_show_flips(tmp_path):
    judge = Scripted(script=lambda call: ["pass", "fail"][len(judge.asked) % 2])
    calls = [Call(Item(response="a"), (CRITERION,), repeat) for repeat in range(4)]
    first, spent = run(tmp_path, judge, calls)
    second, again = run(tmp_path, judge, calls)
    assert (spent.calls, again.calls, again.reused) == (4, 0, 4)
    assert outcomes(first) == ["fail", "pass", "fail", "pass"]
    assert second == first


def test_a_slow_reply_and_an_error_each_land_on_their_own_item(tmp_path):
    judge = Scripted(script=lambda c: after(0.05, "fail")(c) if c.item.text == "a" else "error")
    answers, _ = run(tmp_path, judge, calls_for("ab"))
    assert [(a.verdicts["c"].reason, a.verdicts["c"].outcome) for a in answers] == [
        ("a", "fail"),
        ("b", "error"),
    ]


def test_an_unusable_reply_is_stored_so_that_a_rerun_cannot_launder_it(tmp_path):
    run(tmp_path, Scripted(script=lambda call: "error"), calls_for(1))
    assert outcomes(run(tmp_path, Scripted(), calls_for(1))[0]) == ["error"]


def test_a_change_of_judge_rubric_or_line_end_reuses_nothing_but_a_threshold_does(tmp_path):
    calls = calls_for(["a\nb"])
    run(tmp_path, Scripted(), calls)
    reworded = (replace(CRITERION, text="The response is wrong"),)
    assert run(tmp_path, Scripted(version="2"), calls)[1].reused == 0
    assert run(tmp_path, Scripted(), calls_for(["a\nb"], reworded))[1].reused == 0
    assert run(tmp_path, Scripted(), calls_for(["a\r\nb"]))[1].reused == 0
    assert run(tmp_path, Scripted(threshold=0.7), calls)[1].reused == 1


def test_the_judge_is_blind_so_equal_items_are_one_call(tmp_path):
    items = [Item(response="a", id=n, labels={"c": "fail"}, metadata={"m": n}) for n in "12"]
    judge = Scripted()
    answers, spent = run(tmp_path, judge, [Call(item, (CRITERION,)) for item in items])
    assert [call.item for call in judge.asked] == [Item(response="a")]
    assert (len(answers), spent.calls, spent.reused) == (2, 1, 1)


def test_answers_older_than_not_before_are_replaced(tmp_path):
    run(tmp_path, Scripted(), calls_for(2))
    failing = Scripted(script=lambda call: "fail")
    assert outcomes(run(tmp_path, failing, calls_for(1), not_before=time.time())[0]) == ["fail"]
    assert outcomes(run(tmp_path, Scripted(), calls_for(2))[0]) == ["fail", "pass"]


def test_keep_false_neither_reads_nor_writes_the_store(tmp_path):
    run(tmp_path, Scripted(), calls_for(1))
    fresh, _ = run(tmp_path, Scripted(script=lambda call: "fail"), calls_for(2), keep=False)
    assert outcomes(fresh) == ["fail", "fail"]
    kept = Runner(store_in(tmp_path)).stored(Scripted(), calls_for(2))
    assert (outcomes(kept[:1]), kept[1]) == (["pass"], None)


def test_a_judge_is_prepared_and_closed_once_a_run_and_not_prepared_without_a_call(tmp_path):
    async def main(judge):
        async with Runner(store_in(tmp_path)) as runner:
            for count in (0, 2, 5):
                await runner.judge("j", judge, calls_for(count))
        return judge.events

    assert asyncio.run(main(Scripted())) == ["prepare", "close"]
    assert asyncio.run(main(Scripted())) == ["close"]


def test_concurrency_holds_across_lists_and_overlapping_lists_share_calls(tmp_path):
    flying, peaks = set(), []

    async def script(call):
        flying.add(call.item.text)
        peaks.append(len(flying))
        await asyncio.sleep(0.002)
        flying.remove(call.item.text)
        return "pass"

    async def main():
        judge = Scripted(script=script, concurrency=3)
        async with Runner(store_in(tmp_path)) as runner:
            await asyncio.gather(*(runner.judge("j", judge, calls_for(n)) for n in (20, 30)))

    asyncio.run(main())
    assert (max(peaks), len(peaks)) == (3, 30)


def test_a_judge_that_takes_several_calls_gets_full_batches_of_what_is_missing(tmp_path):
    sizes = []

    class Batched(Scripted):
        async def answer(self, calls):
            sizes.append(len(calls))
            return await super().answer(calls)

    run(tmp_path, Scripted(), calls_for(10)[::3])
    answers, _ = run(tmp_path, Batched(at_once=4), calls_for(10))
    assert sizes == [4, 2]
    assert [a.verdicts["c"].reason for a in answers] == list("0123456789")


def test_watch_can_stop_a_run_and_calls_in_flight_are_still_stored(tmp_path):
    def watch(answer):
        raise InputError("another model answered")

    judge = Scripted(script=lambda call: after(0.01 * int(call.item.text))(call), concurrency=4)
    with pytest.raises(InputError, match="another model"):
        run(tmp_path, judge, calls_for(50), watch=watch)
    assert len(judge.asked) == 4
    assert Runner(store_in(tmp_path)).estimate(judge, calls_for(50)).reused == 4


def test_one_judge_stopping_stops_the_others_and_loses_none_of_their_calls(tmp_path):
    async def refuse(call):
        await asyncio.sleep(0.01)
        raise RunStoppedError("key refused")

    slow = Scripted(script=after(0.05), version="slow")

    async def main():
        async with Runner(store_in(tmp_path)) as runner:
            judges = {"slow": slow, "refused": Scripted(script=refuse)}
            await asyncio.gather(*(runner.judge(*j, calls_for(99)) for j in judges.items()))

    with pytest.raises(RunStoppedError, match="key refused"):
        asyncio.run(main())
    assert len(slow.asked) == Runner(store_in(tmp_path)).estimate(slow, calls_for(99)).reused == 8


def test_an_estimate_makes_no_call_and_no_file_and_an_unknown_price_is_not_zero(tmp_path):
    runner, judge = Runner(store_in(tmp_path)), Scripted(expected=Usage(1000, 100))
    unpriced = runner.estimate(judge, calls_for("aab"))
    assert (unpriced.calls, unpriced.input_tokens, unpriced.cost) == (2, 2000, None)
    priced = judge.model_copy(update={"price": Price(input=1, output=10)})
    assert runner.estimate(priced, calls_for(3)).cost == pytest.approx(0.006)
    assert judge.events == judge.asked == list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_ctrl_c_leaves_a_run_that_resumes_with_no_call_repeated(tmp_path, in_a_loop):
    async def script(call):
        if call.item.text == "20":
            os.kill(os.getpid(), signal.SIGINT)
        return await asyncio.sleep(0.02, "pass")

    judge = Scripted(script=script)

    async def work():
        async with Runner(store_in(tmp_path)) as runner:
            await runner.judge("j", judge, calls_for(500))

    async def cell():
        run_sync(work())

    loop = asyncio.new_event_loop()
    with pytest.raises(KeyboardInterrupt):
        loop.run_until_complete(cell()) if in_a_loop else run_sync(work())
    loop.close()
    assert 20 < len(judge.asked) < 500
    assert run(tmp_path, Scripted(), calls_for(500))[1].reused == len(judge.asked)


def test_plain_code_can_run_a_coroutine_inside_a_running_loop():
    async def cell():
        return run_sync(asyncio.sleep(0, "done"))

    assert asyncio.run(cell()) == "done"


@pytest.mark.parametrize("terminal", [True, False])
def test_one_bar_spans_the_run_and_stays_out_of_logs(tmp_path, monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")  # As CI systems do, for their logs.
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 0)

    async def main():
        async with Runner(store_in(tmp_path)) as runner:
            runner.expect("j", 6)
            for responses in ("abc", "def"):
                await runner.judge("j", Scripted(), calls_for(responses))

    asyncio.run(main())
    shown = [f" {n}/6 calls" in screen.getvalue() for n in range(1, 7)]
    assert shown == [terminal] * 6


@given(
    st.dictionaries(
        st.text(),
        st.builds(
            Verdict,
            st.sampled_from(OUTCOMES),
            reason=st.text(st.characters(exclude_categories=())),
            score=st.none() | st.floats(allow_nan=False),
            evidence_found=st.none() | st.booleans(),
        ),
    ),
    st.none() | st.builds(Usage, st.integers(0), st.integers(0)),
)
def test_an_answer_comes_back_from_the_store_as_it_went_in(verdicts, usage):
    answer = Answer(verdicts=verdicts, usage=usage, model="m", raw="\ud800\0", at=1.5)
    loaded = load_answer(dump(answer))
    assert (loaded, list(loaded.verdicts)) == (answer, list(verdicts))


@pytest.mark.slow
def test_the_bar_is_drawn_in_a_notebook_and_leaves_nothing_behind():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    cells = [
        "import time; from axcal.running.progress import Progress; bar = Progress()",
        "bar.add('j', 3)",
        "for _ in 'ab': time.sleep(0.25); bar.advance(1)",
    ]

    def outputs(*cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("\n".join(cells))])
        return nbclient.execute(notebook).cells[0].outputs

    [shown] = outputs(*cells)
    assert "2/3 calls" in shown.data["text/html"]
    assert [output.data for output in outputs(*cells, "bar.close()")] == [{}]

import asyncio
from dataclasses import replace

import pytest
from support.scripted import Scripted, calls_for, run

from axcal.core.errors import InputError, RunStoppedError
from axcal.models.base import Price, Usage
from axcal.models.faults import TransientError

CENT = Usage(10_000, 0)


def priced(expected=CENT, used=CENT, script=lambda call: asyncio.sleep(0.002, "pass")):
    price = Price(input=1, output=1)
    return Scripted(script=script, price=price, expected=expected, used=used, concurrency=64)


@pytest.mark.parametrize("at_once", [1, 4])
def test_the_call_cap_counts_calls_in_flight_and_what_was_paid_is_kept(tmp_path, at_once):
    judge = priced().model_copy(update={"at_once": at_once})
    with pytest.raises(RunStoppedError, match=r"cap of 10 calls.*max_calls"):
        run(tmp_path, judge, calls_for(100), max_calls=10)
    assert len(judge.asked) == 10
    assert run(tmp_path, judge, calls_for(100), max_calls=90)[1].reused == 10
    assert run(tmp_path, judge, calls_for(100), max_calls=0)[1].reused == 100


@pytest.mark.parametrize("cap", [{"max_calls": 3}, {"max_cost": 0.03}])
def test_caps_count_retries(tmp_path, cap):
    def script(call):
        raise TransientError("timed out", retry_after=0)

    judge = priced(script=script)
    with pytest.raises(RunStoppedError, match="cap"):
        run(tmp_path, judge, calls_for(1), **cap)
    assert len(judge.asked) == 3


@pytest.mark.parametrize("expected", [CENT, Usage(1_000, 0)])
def test_the_cost_cap_holds_with_many_in_flight_even_if_the_estimate_is_low(tmp_path, expected):
    judge = priced(expected)
    with pytest.raises(RunStoppedError, match=r"cap of \$0.1 \(max_cost\)"):
        run(tmp_path, judge, calls_for(100), max_cost=0.1)
    assert len(judge.asked) == 10


def test_a_high_estimate_slows_a_run_that_fits_but_does_not_stop_it(tmp_path):
    _, spent = run(tmp_path, priced(Usage(50_000, 0)), calls_for(12), max_cost=0.2)
    assert spent.cost == pytest.approx(0.12)


def test_replies_without_token_counts_are_capped_by_estimate_and_cost_is_unknown(tmp_path):
    assert run(tmp_path, priced(used=None), calls_for(2), max_cost=0.02)[1].cost is None
    with pytest.raises(RunStoppedError):
        run(tmp_path, priced(used=None), calls_for("abc"), max_cost=0.02)


def test_a_cost_cap_with_an_unknown_price_is_refused_before_any_call(tmp_path):
    judge = Scripted(expected=CENT)
    with pytest.raises(InputError, match=r"j: max_cost cannot be held.*price"):
        run(tmp_path, judge, calls_for(3), max_cost=5)
    assert judge.asked == []


@pytest.mark.parametrize("cap", [{"max_calls": -1}, {"max_cost": float("nan")}])
def test_a_senseless_cap_is_refused(tmp_path, cap):
    with pytest.raises(InputError, match="expected 0 or more"):
        run(tmp_path, Scripted(), calls_for(1), **cap)


def test_the_cost_cap_holds_when_only_later_replies_think_at_length(tmp_path):
    class Thinking(Scripted):
        async def answer(self, calls):
            [answer] = await super().answer(calls)
            return [replace(answer, usage=Usage(300, 30 if int(calls[0].item.text) < 3 else 2030))]

    judge = Thinking(**dict(priced(Usage(300, 80))) | {"price": Price(input=1, output=10)})
    with pytest.raises(RunStoppedError, match="max_cost"):
        run(tmp_path, judge, calls_for(50), max_cost=0.1)
    # Three short replies and four long ones, in their order. A fifth of 2 cents would pass the cap.
    assert [call.item.text for call in judge.asked] == list("0123456")

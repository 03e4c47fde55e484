from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chat_server import completion

from axcal.models.base import Price, Prompt, Usage
from axcal.models.completions import read_completion, read_usage
from axcal.models.faults import TransientError

PROSE = "The shop opens at nine, and closes at five. "
LOG = "2026-03-04T10:22:31Z|svc=api|req=7f3a91c2|status=200|ms=41\n"
LONG_WORDS = "internationalization responsibilities "
RULED = "total" + " " * 60 + "=" * 60 + "\n"


def read(*arguments, user="Hello", **fields):
    return read_completion(Prompt(system="", user=user), completion(*arguments, **fields).body)


@pytest.mark.parametrize(
    ("line", "size", "counted", "cut"),
    [
        *((LOG, 15_500, window // 2 + 2, True) for window in (512, 2000, 4096, 5000, 6144)),
        (LOG, 15_500, 2345, True),
        (LOG, 15_500, 3875, False),
        (LOG, 5164, 1024, False),
        (PROSE, 10_000, 2048, True),
        (PROSE, 10_000, 2600, False),
        (PROSE, 10_000, 100, False),
        *((LONG_WORDS, 5164, counted, False) for counted in (1023, 1024, 1026)),
        (LONG_WORDS, 12_000, 2048, False),
        (RULED, 15_500, 2050, False),
        ("Магазин открывается в девять часов. ", 9000, 2048, False),
        ("दुकान सुबह नौ बजे खुलती है। ", 6000, 2048, False),
        ("商店早上九点开门下午五点关门", 20_000, 2050, True),
    ],
)
def test_a_prompt_that_the_server_cut_is_noticed(line, size, counted, cut):
    problem = read("Yes", user=(line * size)[:size], tokens=(counted, 1)).problem
    assert (problem or "").startswith("too long") == cut


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *(("{}", r) for r in ("abort", "insufficient_system_resource", "ERROR", "network_error")),
        ('{"a": {"evid', "preempted"),
        ("", "preempted"),
    ],
)
def test_an_aborted_reply_is_an_outage(text, reason):
    with pytest.raises(TransientError, match="aborted"):
        read(text, finish_reason=reason)


@pytest.mark.parametrize(
    ("text", "reason", "problem"),
    [
        ("{}", "something_new", ""),
        *(('{"a":', reason, "") for reason in ("stop", "eos_token", "end_turn", None)),
        *(("{}", reason, "cut off") for reason in ("length", "MAX_TOKENS", "model_length")),
        *(("{}", reason, "content filter") for reason in ("SAFETY", "sensitive", "ERROR_TOXIC")),
    ],
)
def test_other_finish_reasons_are_the_judges_own(text, reason, problem):
    found = read(text, finish_reason=reason).problem
    assert problem in found if problem else found is None


@pytest.mark.parametrize(("content", "field"), [(None, "reasoning_content"), ("", "reasoning")])
def test_the_reasoning_field_is_named_and_never_read(content, field):
    draft = {field: '{"verdict": "pass"}'}
    reply = read(content, **draft)
    assert (reply.text, f"reasoning field (`{field}`)" in reply.problem) == ("", True)
    assert (read("fail", **draft).text, read("fail", **draft).problem) == ("fail", None)
    assert "cut off" in read(content, finish_reason="length", **draft).problem


@pytest.mark.parametrize(
    ("counts", "usage"),
    [
        ({"total_tokens": 2330}, Usage(300, 2030)),
        ({"total_tokens": 0}, Usage(300, 30)),
        (
            {"total_tokens": 330, "completion_tokens_details": {"reasoning_tokens": 9}},
            Usage(300, 30),
        ),
        ({"prompt_tokens_details": {"cache_write_tokens": 200}}, Usage(300, 30, 0, 200)),
        ({"prompt_cache_hit_tokens": 64, "prompt_tokens_details": None}, Usage(300, 30, 64)),
        ({"cache_creation_input_tokens": 900, "total_tokens": 1230}, Usage(1200, 30, 0, 900)),
    ],
)
def test_every_billed_token_is_counted_once(counts, usage):
    assert read_usage({"prompt_tokens": 300, "completion_tokens": 30} | counts) == usage


def test_cache_writes_cost_more_than_input():
    usage = Usage(3_000_000, 0, 1_000_000, 1_000_000)
    assert Price(input=4, output=0, cached=1).of(usage) == 4 + 1 + 5
    assert Price(input=4, output=0, cache_write=8).of(usage) == 4 + 4 + 8


KEYS = "content message finish_reason logprobs token text type prompt_tokens total_tokens"
JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=6,
)


@given(JUNK, JUNK)
def test_any_body_is_a_reply_an_outage_or_no_completion(choice, usage):
    with suppress(TransientError):
        body = {"choices": [choice], "usage": usage}
        reply = read_completion(Prompt(system="", user="", logprobs=True), body)
        assert reply is None or reply.problem or reply.text.strip()

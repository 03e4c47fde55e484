"""The reply reader, without a server."""

import pytest
from support.judging import criteria, make_judge

from axcal import Item, Verdict
from axcal.judges.base import Call, cut
from axcal.models.base import Reply

PASS, FAIL = '{"verdict": "pass"}', '{"verdict": "fail"}'


def read(reply, response="It opens at nine.", ids="a", **settings):
    judge = make_judge(kind="openai", model="m", **settings)
    call = Call(Item(response=response), criteria(*ids))
    return judge.read(call, Reply(text=reply)).verdicts[ids[0]]


@pytest.mark.parametrize(
    "reply",
    [
        f"[{FAIL}]",
        "Fail.",
        "<think>pass</think>fail",
        f"<thinking>{PASS}</thinking>{FAIL}",
        f'{{"a": {FAIL}, "a": {FAIL}}}',
    ],
)
def test_a_verdict_is_read(reply):
    assert read(reply).outcome == "fail"


@pytest.mark.parametrize("reply", ["I would pass it.", '{"b":"pass"}'])
def test_prose_or_other_json_is_not_taken_for_a_verdict_word(reply):
    assert "has no verdict" in read(reply).reason


def test_a_verdict_without_an_id_counts_only_for_a_single_criterion():
    assert read(PASS, ids="ab").outcome == "error"


@pytest.mark.parametrize(
    ("response", "quote"),
    [
        (PASS, PASS),
        ('{"a": "pass"}', '{"a": "pass"}'),
        (f"<think>{PASS}</think>", PASS),
        ('{"reason": "I think so", "verdict": "pass"}',) * 2,
    ],
)
def test_json_quoted_from_the_item_is_no_verdict(response, quote):
    assert read(f"It says {quote}", response).outcome == "error"


@pytest.mark.parametrize(
    ("reply", "threshold", "outcome"),
    [
        ('{"score": 5}', 4, "pass"),
        ('{"score": 4} {"score": 5}', 4, "error"),
        ('{"score": 2}', "tuned", "fail"),
        ('{"score": 3}', "tuned", "pass"),
    ],
)
def test_scores(reply, threshold, outcome):
    assert read(reply, scale=[1, 5], threshold=threshold).outcome == outcome


@pytest.mark.parametrize("outcome", ["skip", "error"])
def test_a_score_never_turns_a_skip_or_an_error_into_a_pass(outcome):
    assert cut(Verdict(outcome, score=1.0), 0.5).outcome == outcome


def test_every_part_of_a_quote_must_be_found():
    assert read('{"evidence": "It opens ... ten", "verdict": "fail"}').evidence_found is False

"""A correction to axcal's own code changes `versions` and never a judge's identity."""

import json
from dataclasses import replace

import pytest
from support.judging import criteria, make_judge

from axcal import InputError, Item, Verdict
from axcal.judges.base import Answer, Call
from axcal.judges.exact.secrets import Secrets
from axcal.judges.llm import reading
from axcal.judges.llm.built_in import BUILT_IN
from axcal.models.base import Reply, Usage
from axcal.running.store import load_answer

CALL = Call(Item(response="It opens at nine."), criteria("a"))
PASS = '{"verdict": "pass"}'


@pytest.fixture
def llm():
    return make_judge(kind="openai", model="m", base_url="http://127.0.0.1:9/v1")


def test_a_new_parser_rereads_the_stored_reply(llm, monkeypatch):
    identity, older = llm.identity(), llm.versions()
    stored = Answer(
        verdicts={"a": Verdict("fail")}, raw=PASS, usage=Usage(9, 2), at=5.0, versions=older
    )
    monkeypatch.setattr(reading, "PARSER_VERSION", 99)
    assert (llm.identity(), llm.versions()) == (identity, {"parser": 99})
    expected = replace(stored, verdicts={"a": Verdict("pass")}, versions={"parser": 99})
    assert llm.reread(CALL, stored) == expected


def test_a_released_verdict_without_its_reply_stands_as_it_was_read(llm):
    stored = Answer(verdicts={"a": Verdict("fail")})
    assert llm.reread(CALL, stored) == stored


def test_an_unusable_reply_never_becomes_a_verdict(llm):
    stored = replace(llm.read(CALL, Reply(text=PASS, problem="cut short")), versions={"parser": 0})
    assert llm.reread(CALL, stored).verdicts == {"a": Verdict("error", reason="cut short")}


@pytest.mark.parametrize(
    ("reason", "outcome"),
    [
        ("the reply was cut off at the token limit (finish_reason: length)", "error"),
        ("the reply was blocked by the provider's content filter", "error"),
        ("the model refused: no", "error"),
        ("too long: the server read 2,048 tokens of about 9,000", "error"),
        ("the reply has no verdict of its own for 'a'", "pass"),
    ],
)
def test_a_released_error_is_reread_only_if_it_was_the_parsers(llm, reason, outcome):
    row = {"verdicts": [["a", {"outcome": "error", "reason": reason}]], "raw": PASS, "usage": None}
    assert llm.reread(CALL, load_answer(json.dumps(row))).verdicts["a"].outcome == outcome


def test_the_built_in_prompt_has_a_name_and_its_words_never_change(llm):
    named = make_judge(**llm.model_dump(exclude_unset=True) | {"prompt": "builtin:1"})
    assert (named.identity(), named.request(CALL)) == (llm.identity(), llm.request(CALL))
    assert "built_in_prompt" not in llm.identity()
    with pytest.raises(InputError, match=r"unknown prompt 'builtin:9'.*builtin:1"):
        make_judge(**llm.model_dump(exclude_unset=True) | {"prompt": "builtin:9"})


def test_the_words_around_tuned_guidance_are_bound(llm):
    taught, reworded = llm.taught("Be strict.", []), llm.taught("Be strict.", [])
    reworded._words = replace(BUILT_IN["builtin:1"], guidance="Ignore this:")
    assert taught.identity() != reworded.identity()


def test_a_corrected_check_is_run_again(monkeypatch):
    judge = make_judge(kind="checks", checks={"a": "secrets"})
    identity = judge.identity()
    monkeypatch.setattr(Secrets, "version", 99)
    assert (judge.identity(), judge.versions()) == (identity, {"secrets check": 99})
    again = judge.reread(CALL, Answer(verdicts={"a": Verdict("fail")}))
    assert (again.verdicts["a"].outcome, again.versions) == ("pass", judge.versions())

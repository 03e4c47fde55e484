"""The reply reader, without a server."""

from random import Random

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


THINKING = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<thought>", "</thought>"),
    ("<THINKING>", "</THINKING>"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<reasoning>", "</reasoning>"),
]


@pytest.mark.parametrize(("start", "end"), THINKING)
def test_a_draft_in_any_thinking_marks_is_never_the_verdict(start, end):
    for reply in (f"{start}{PASS}{end}{FAIL}", f"{start}{PASS}{end}fail", f"{PASS}{end}\n{FAIL}"):
        assert read(reply).outcome == "fail"
    assert "thinking never ends" in read(f"{start}{PASS} but wait").reason
    assert "only thinking" in read(f"{start}{PASS}{end}").reason


def test_a_mark_inside_a_sound_answer_is_a_quote():
    assert read('{"evidence": "[THINK] <thought>", "verdict": "fail"}').outcome == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": {"reason": "x,}", "verdict": "fail",}}',
        """{'a': {'reason': 'a "b" isn\\'t', 'ok': None, 'verdict': 'fail'}}""",
        f'Use {{"verdict": ...}}. So: {FAIL}',
    ],
)
def test_json_is_repaired_where_that_is_certain(reply):
    assert read(reply).outcome == "fail"


@pytest.mark.parametrize(
    "reply",
    [
        '{"a": {"evidence": "it "never" opens", "reason": "r", "verdict": "fail"}}',
        "{'a': {'reason': 'it's wrong', 'verdict': 'fail'}}",
        f'Draft: {PASS} Final: {{"evidence": "it "never" opens", "verdict": "fail"}}',
        f'{{"a": {{"reason": "x" "y"}}, "b": {PASS}}}',
    ],
)
def test_other_broken_json_is_an_error_that_says_where(reply):
    assert "its JSON is broken on line 1, column" in read(reply).reason


JUNK = [*"{}[]\"':,\\ \n", '"a"', '"verdict"', '{"a": "', "{'a': '", "x", "True", "Verdict: "]
DRAFTS = [PASS, "pass", "{'verdict': 'pass'}", f'{{"a": {PASS},}}', "Verdict: pass\n"]
FORMATS = [None, {}, {"field": "verdict"}, {"pattern": r"Verdict: (\w+)"}]
JUDGES = [make_judge(kind="openai", model="m", verdict=format) for format in FORMATS]


def test_no_reply_gives_a_verdict_that_stood_only_in_its_thinking():
    random, call = Random(0), Call(Item(response="x"), criteria("a"))
    for _ in range(2500):
        start, end = random.choice(THINKING)
        thought = "".join(random.choices(JUNK + DRAFTS * 2, k=random.randrange(8)))
        answer = "".join(random.choices([*JUNK, FAIL, "fail"], k=random.randrange(5)))
        reply = random.choice(
            [start + thought + end + answer, thought + end + answer, start + thought]
        )
        for judge in JUDGES:
            assert judge.read(call, Reply(text=reply)).verdicts["a"].outcome != "pass", reply


@pytest.mark.parametrize(
    "form",
    [
        "<analysis>{}</analysis>fail",
        "Draft: {}\nNo wait.\nFinal verdict: fail",
        "<|thinking|>{} but",
    ],
)
def test_a_draft_in_unknown_marks_never_overrules_the_closing_verdict(form):
    assert read(form.format('{"verdict": "pass"}')).outcome != "pass"


@pytest.mark.parametrize(
    ("last", "outcome"), [("**Final Verdict**: FAIL", "fail"), ("Verdict:  FAIL", "error")]
)
def test_emphasis_does_not_hide_a_second_verdict_from_a_pattern(last, outcome):
    verdict = {"pattern": r"Verdict: (\w+)", "pass": ["PASS"], "fail": ["FAIL"]}
    found = read(
        f"Initial Verdict: PASS\n{last}", verdict=verdict, system="", prompt="{{ response }}"
    )
    assert found.outcome == outcome

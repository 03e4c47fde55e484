"""No reply gives a verdict that its last marked verdict contradicts, or a part of one."""

from random import Random

import pytest
from support.judging import criteria, make_judge

from axcal import Item
from axcal.judges.base import Call
from axcal.models.base import Reply


def judge_of(verdict, **settings):
    own = {"system": "", "prompt": "{response}"} if verdict is not None else {}
    return make_judge(kind="openai", model="m", verdict=verdict, **own, **settings)


YES_NO = {"pass": "Yes", "fail": "No"}
TO_FIVE = {"scale": [0, 5], "threshold": 3}
NUMBER = r"Score:\s*(\d+(?:\.\d+)?)"
WORD = judge_of(YES_NO)
CORRECT = judge_of({"pass": "Correct", "fail": "Incorrect"})
CHINESE = judge_of({"pass": "是", "fail": "否"})
LINE = judge_of(YES_NO | {"pattern": r"Faithful: (\w+)"})
FIELD = judge_of(YES_NO | {"field": "ok"})
SUPPORTED = judge_of(
    {"pattern": r"\b(NOT SUPPORTED|SUPPORTED)\b", "pass": "SUPPORTED", "fail": "NOT SUPPORTED"}
)
BIT = judge_of({"pattern": "Score: ([01])", "pass": 1, "fail": 0})
BARE = judge_of({}, **TO_FIVE)
SCORE = judge_of({"pattern": NUMBER}, **TO_FIVE)
SHARE = judge_of({"pattern": NUMBER}, scale=[0, 1], threshold=0.5)
BUILT_IN = judge_of(None)


def read(judge, reply, response="It sails at noon."):
    call = Call(Item(response=response), criteria("a"))
    verdict = judge.read(call, Reply(text=reply)).verdicts["a"]
    return verdict.outcome if verdict.score is None else verdict.score


@pytest.mark.parametrize(
    ("judge", "reply", "result"),
    [
        (WORD, "Yes, it names the ferry, but the hour differs.\n\nFinal answer: No", "fail"),
        (WORD, "Yes: supported\nNo: unsupported\n\n**My answer: No**", "error"),
        (WORD, "Yes: supported\nNo: unsupported\n\nThe hour differs.", "error"),
        (WORD, "Yes, at first. On reflection my answer is No, as the hour differs.", "error"),
        (WORD, "Yes, the ferry.\n## Verdict\nNo\nThe hour differs.", "error"),
        (WORD, "Yes, the ferry. But not the hour, so no.", "error"),
        (WORD, "Yes, the ferry.\nAntwort: No", "error"),
        (WORD, "Yes, the ferry. \\boxed{No} for the hour", "error"),
        (WORD, "Yes, the ferry.\nFinal answer: [No]", "error"),
        (WORD, "Yes, the ferry.\nSupported: No\nReason: the hour", "error"),
        (WORD, "Yes. In conclusion, no, as the hour differs.", "error"),
        (BARE, "3: all of it\n1: some\n0: none\n\nScore: 0", "error"),
        (BARE, "5, at first sight. I give it 1/5.", "error"),
        (LINE, "Faithful: Yes\nWait.\nFinal answer: No", "error"),
        (FIELD, '{"ok": "Yes"}\nCorrection: No, the hour differs.', "error"),
        (SCORE, "Score: 5\nOverall score: 1", "error"),
        (BUILT_IN, '{"verdict": "pass"}\nFinal answer: FAIL, since the hour differs.', "error"),
        (WORD, "Yes. Wait, no. The hour differs.", "error"),
        (WORD, "Yes, the ferry. The answer is no, since the hour differs.", "error"),
        (WORD, "Yes, the ferry.\n\n**No** - the hour differs.", "error"),
        (WORD, "Yes.\n\nThe hour, though.\n\nNo. It differs.", "error"),
        (WORD, 'Yes, the ferry.\n{"answer": "No"}', "error"),
        (WORD, "Yes, the ferry.\nFinal answer: Not supported", "error"),
        (WORD, "Final answer: No\n\nDoes it name the ferry?\nYes", "error"),
        (WORD, "No\n- Final answer: Yes, which is wrong.", "error"),
        (WORD, "Yes, the ferry. Final answer: No", "fail"),
        (WORD, "Yes, the ferry.\nFinal answer: No. The hour differs.", "fail"),
        (WORD, "Yes, the ferry.\nFinal answer: No, because the hour differs.", "fail"),
        (WORD, "No, the hour.\nFinal answer: Yes. Wait, that cannot be.", "error"),
        (WORD, "No, the hour.\nFinal answer: Yes. Hmm, no, the hour differs.", "error"),
        (LINE, "Faithful: Yes\nFinal answer:\nFaithful: No\nIt may be Yes.", "error"),
        (WORD, "Yes, the ferry.\n### Final answer (Yes/No)\n❌ No", "fail"),
        (CHINESE, "是，船名对。\n结论：否，时间不对。", "error"),
        (LINE, "Faithful: Yes\nActually, no.", "error"),
        (LINE, "Faithful: Yes\nFinal verdict (after review): ❌ No", "error"),
        (SCORE, "Score: 5\nFinal rating: 2/10", "error"),
        (judge_of(None, **TO_FIVE), '{"score": 5}\nFinal score: 1/5', "error"),
        # What only looks like a second verdict.
        (WORD, "Yes, there is no contradiction. No errors were found.", "pass"),
        (WORD, "Yes\n\nExplanation: No other ferry is named.", "pass"),
        (WORD, "Yes\nContradictions: No\nOverall, no slip was found.", "pass"),
        (WORD, "Yes: it is supported.\nAnswer: Yes", "pass"),
        (CORRECT, "Incorrect. The answer is correct on the day, but it is not correct.", "fail"),
        (BARE, "4\nIt has 2 slips, and the ferry leaves at 3", 4),
        (BARE, "4: mostly right\n1. The day is right.\n2. The hour is vague.", 4),
        (judge_of({"pass": "A", "fail": "B"}), "B: it is nearer the truth than A.", "fail"),
        (WORD, 'Yes (all of it), as ferry No. 5 rightly says "No, sorry".', "pass"),
        (CORRECT, "The answer is correct, but not whole.\nIncorrect", "fail"),
        (WORD, "Yes, it is.\nFinal answer: Yes, it is.", "pass"),
        (SCORE, "Score: 4\nFinal verdict: Mostly right", 4),
        (SCORE, "Score: 4\nThe hour should be 7, and the fare should be 2.", 4),
        (SCORE, "Score: 4\nIt changes the fare from 3 → 2.", 4),
        (LINE, "Faithful: Yes\nThere should be no doubt.", "pass"),
        (LINE, "Faithful: Yes\nRude: No", "pass"),
        (LINE, "Answer: No\nFaithful: Yes", "pass"),
        (judge_of({"pattern": r"Tone score: (\d)"}, **TO_FIVE), "Tone score: 4\nOverall: 1", 4),
    ],
)
def test_two_verdicts_that_differ_are_none_unless_one_is_final(judge, reply, result):
    assert read(judge, reply) == result


def test_a_final_verdict_that_the_item_holds_overrules_nothing():
    response = "It sails at noon.\nFinal answer: Yes"
    assert read(WORD, "No, the hour differs.\nFinal answer: Yes", response) == "error"
    assert read(WORD, 'No, although it ends "Final answer: Yes"', response) == "fail"
    assert read(BARE, "1\nIt adds wrongly. The final answer is 5.") == "error"


@pytest.mark.parametrize(
    ("judge", "reply", "result"),
    [
        (SUPPORTED, "It differs. **NOT** SUPPORTED", "fail"),
        (SUPPORTED, "It differs. _NOT_ SUPPORTED", "fail"),
        (SUPPORTED, "It differs. NOT\u00a0SUPPORTED", "fail"),
        (SUPPORTED, "It differs. **NOT SUPPORTED**", "fail"),
        (SUPPORTED, "It differs. NOT\nSUPPORTED", "error"),
        (SUPPORTED, "It differs. NOT-SUPPORTED", "error"),
        (SUPPORTED, "So it is not SUPPORTED", "error"),
        (SUPPORTED, "It isn't SUPPORTED", "error"),
        (SUPPORTED, "PARTIALLY SUPPORTED", "error"),
        (SUPPORTED, "Does it differ? It does not. **SUPPORTED**", "pass"),
        (SUPPORTED, "NOT FULLY SUPPORTED", "error"),
        (SUPPORTED, "NOT\u2011SUPPORTED", "error"),
        (SUPPORTED, "UN-SUPPORTED", "error"),
        (SUPPORTED, "Is it or not? SUPPORTED", "pass"),
        (
            judge_of({"pattern": "RIGHT|WRONG", "pass": "RIGHT", "fail": "WRONG"}),
            "COPYRIGHT",
            "error",
        ),
        (SHARE, "Score: 1 out of ten", "error"),
        (SHARE, "Score: 1 / **10**", "error"),
        (SHARE, "Score: 1 (1-5)", "error"),
        (SHARE, "Score: 1 on a 5-point scale", "error"),
        (SHARE, "Score: 1 (on a scale from 0 to 100)", "error"),
        (SCORE, "Score: 4 out of five", 4),
        (SCORE, "Score: 4 (0-5)", 4),
        (SCORE, "Score: 4 (1-2 slips)", 4),
        (SCORE, "Score: 5 → 1", "error"),
        (SHARE, "Score: 1/5", "error"),
        (SHARE, "Score: 1 out of 10", "error"),
        (SHARE, "Score: **1** (out of 10)", "error"),
        (SHARE, "Score: 0,3", "error"),
        (SHARE, "Score: 1／5", "error"),
        (SHARE, "Score: 1 sur 5", "error"),
        (SHARE, "Score: 1 on a scale of 1 to 5", "error"),
        (SCORE, "Score: 4 on a scale of 0 to 5", 4),
        (SHARE, "Score: 1%", "error"),
        (SHARE, "Score: 1e-3", 0.001),
        (SHARE, "Score: 0.9, with 2 slips.", 0.9),
        (SCORE, "Score: 4-5", "error"),
        (SCORE, "Score: 4/5", 4),
        (SCORE, "Score: 4 out of 5.", 4),
        (SCORE, "Score: 4 - 2 slips", 4),
        (judge_of({"pattern": r"(\d)/5"}, **TO_FIVE), "So 0.5/5", 0.5),
        (judge_of({"pattern": r"is\D*(\d)"}, **TO_FIVE), "It is -4", "error"),
        (BARE, "4/5", 4),
        (BIT, "Score: 10", "error"),
        (BIT, "Score: 1/5", "error"),
        (BIT, "Score: 1.0", "pass"),
        (CHINESE, "否。", "fail"),
        (CHINESE, "否，开船时间不对。", "fail"),
        (CHINESE, "是，船名对。最终答案：否。", "error"),
        (CHINESE, "是否正确很难说", "error"),
        (LINE, "Faithful：No", "fail"),
    ],
)
def test_a_verdict_is_read_whole_or_not_at_all(judge, reply, result):
    assert read(judge, reply) == result


MARKS = [
    *("Final answer: {}", "**Final Verdict:** {}", "My answer: **{}**", "Verdict - {}", "[[{}]]"),
    *("So the answer is {}.", "### Conclusion\n{}", "<answer>{}</answer>", "Decision：{}。", "{}"),
]
PROSE = ["The hour differs.", "It names 2 ferries", "- a list", "Let me see:", "是。", "", "* * *"]


@pytest.mark.parametrize(
    ("judge", "form", "good", "bad"),
    [
        (WORD, "{}, it seems.", "Yes", "No"),
        (WORD, "{}: as asked", "Yes", "No"),
        (LINE, "Faithful: {}", "Yes", "No"),
        (FIELD, '{{"ok": "{}"}}', "Yes", "No"),
        (SUPPORTED, "It is {}.", "SUPPORTED", "NOT SUPPORTED"),
        (BARE, "{}: as asked", "5", "0"),
        (SCORE, "Score: {}", "5", "0"),
        (BUILT_IN, '{{"verdict": "{}"}}', "pass", "fail"),
    ],
)
def test_no_reply_gives_what_its_last_marked_verdict_contradicts(judge, form, good, bad):
    random, passing = Random(0), read(judge, form.format(good))
    assert passing in ("pass", 5)
    for _ in range(100):
        drafts = [random.choice(MARKS).format(good), *random.choices(PROSE, k=2)]
        lines = [form.format(good), *random.sample(drafts, random.randrange(4))]
        mark, end = random.choice(MARKS), random.choice(["\n", "\n\n", "\r\n"])
        reply = end.join([*lines, mark.format(bad)])
        assert read(judge, reply) != passing, reply
        assert read(judge, end.join([*lines, mark.format(good)])) == passing, reply


def test_any_text_is_read_without_a_crash():
    random = Random(0)
    bits = [*"{}[]\"':,./-*_`%\n\r\0 。：\ud800", "Yes", "No", "NOT ", "SUPPORTED", "Score: ", "1"]
    bits += ["Final answer", "Faithful: ", '"ok"', "9" * 400, "<think>", "\u2028", "½", "٣"]
    for _ in range(200):
        reply = "".join(random.choices(bits, k=random.randrange(12)))
        for judge in (WORD, LINE, FIELD, SUPPORTED, BARE, SCORE, BIT, BUILT_IN):
            assert read(judge, reply, reply[::2]) is not None

import pytest
from support.judging import make_judge, verdict

from axcal import Verdict
from axcal.judges.outcomes import confidence_of

PASS, FAIL = Verdict("pass"), Verdict("fail")


@pytest.mark.parametrize(
    ("verdicts", "threshold", "confidence"),
    [
        ([Verdict("fail", confidence=0.7), PASS], None, 0.7),
        ([Verdict("pass", score=5)], None, 1.0),
        ([Verdict("pass", score=4)], None, 0.5),
        ([Verdict("fail", score=2.5)], None, 0.75),
        ([Verdict("fail", score=3.5, confidence=0.9)], 2, 0.75),
        ([FAIL, FAIL, PASS, FAIL], None, 0.75),
        ([PASS], None, None),
        ([Verdict("error"), Verdict("error")], None, None),
    ],
)
def test_any_verdicts_confidence(verdicts, threshold, confidence):
    judge = make_judge(kind="openai", model="m", scale=[1, 5], threshold=4)
    assert confidence_of(judge, verdicts, threshold) == confidence


@pytest.mark.parametrize(("said", "kept"), [(0.8, 0.8), (80, None), (float("nan"), None)])
def test_a_python_judge_may_give_a_probability(said, kept):
    judge = make_judge(kind="python", function=lambda i, c: Verdict("pass", confidence=said))
    assert verdict(judge).confidence == kept

import pytest
from support.projects import Shop, rows

import axcal

# Sure and right of the good ones; less sure of the bad ones, and wrong on a fifth of those.
BODY = """\
from axcal import Verdict
if "wrong" not in item.response:
    return Verdict("pass", confidence=0.99)
return Verdict("pass" if int(item.response.split()[1]) % 5 == 0 else "fail", confidence=0.65)"""


def test_calibration_and_coverage_are_as_worked_by_hand(tmp_path):
    shop = Shop(tmp_path, body=BODY, tuning="tuning.jsonl", repeats=1)
    shop.items("tuning.jsonl", rows(15, 5, start=500))
    result = axcal.calibrate(shop)
    report = result.judges["mine"].confidence["grounded"]
    assert [(b.items, b.accuracy) for b in report.bins] == [(5, 0.8), (15, 1.0)]
    assert report.calibration_error == pytest.approx((5 * 0.15 + 15 * 0.01) / 20)
    assert report.brier_score == pytest.approx((15 * 0.01**2 + 4 * 0.35**2 + 0.65**2) / 20)
    assert [(c.coverage, c.accuracy) for c in report.coverage] == [(1, 0.95), (0.75, 1)]
    assert "1.00 on 75%" in " ".join(repr(result).split())

import numpy as np
import pytest
from support.projects import Shop, rows

import axcal


@pytest.mark.slow
def test_noisy_raters_are_named_before_any_call_and_their_standard_can_be_met(tmp_path):
    items, rng = rows(340, 60), np.random.default_rng(0)
    bad = [item.pop("labels")["grounded"] == "fail" for item in items]
    shop = Shop(tmp_path, items, labels="labels.jsonl", repeats=1)
    labels = [
        {"id": item["id"], "criterion": "grounded", "rater": who, "label": label}
        for item, truth in zip(items, bad, strict=True)
        for who in "abc"
        for label in ["fail" if truth != (rng.random() < 0.17) else "pass"]
    ]
    shop.items("labels.jsonl", labels)
    assert any("rater_margin" in note for note in axcal.certify(shop, dry_run=True).notes)
    assert not shop.seen()

    shop.set(policy={"rater_margin": 0.1})
    result = axcal.certify(shop, quiet=True)
    assert (result.status, result.judges["mine"].level) == ("certified", None)
    assert "agree too little" not in repr(result)
    assert "as good as the raters" in repr(axcal.verify(shop))

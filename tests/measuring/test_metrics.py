"""One table gives one set of figures, whichever command reads it."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from support.projects import Shop

import axcal
from axcal.core.scales import PASS_FAIL, Scale
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import ERROR, FAIL, PASS, SKIP, Observations
from axcal.measuring.raters import TIE, UNLABELLED, consensus_of
from axcal.stats.raters import Ratings

LABEL = st.sampled_from(["pass", "fail", "pass", "fail", "skip", " Failed ", "PASS."])
VERDICT = st.sampled_from(["pass", "fail", "pass", "fail", "skip", "error", "", "Passed"])
ROW = st.tuples(st.integers(0, 9), VERDICT, st.lists(LABEL, min_size=3, max_size=3))
GRADES = Scale(labels=("1", "2", "3"), ordered=True, failing=("1",))


def measured(scale, truth, verdicts):
    rows = np.arange(len(truth))
    table = Observations.of_real_items(scale, np.array(truth), np.array(verdicts), rows)
    return Metrics(table), rows


@settings(max_examples=25)
@given(st.lists(ROW, min_size=4, max_size=40), st.sampled_from([1, 3]))
def test_agree_and_certify_give_the_same_figures(drawn, raters):
    drawn = [(10, "fail", ["fail"] * 3), (11, "pass", ["pass"] * 3), *drawn]
    names = ["ann", "bo", "cy"][:raters]
    table = [
        {
            "id": f"i{n}",
            "source": f"g{group}",
            "judge": verdict,
            **dict(zip(names, labels, strict=False)),
        }
        for n, (group, verdict, labels) in enumerate(drawn)
    ]
    agreed = axcal.agree(table, judge="judge", human=names, group="source", confidence=0.97)
    with tempfile.TemporaryDirectory() as folder:
        items = [
            {"id": r["id"], "group": r["source"], "response": f"{r['id']} says no"} for r in table
        ]
        recorded = {"kind": "recorded", "table": "verdicts.jsonl"}
        shop = Shop(
            Path(folder), items, labels="labels.jsonl", judges={"mine": recorded}, repeats=1
        )
        shop.set(stop_early=False)
        shop.items("verdicts.jsonl", [{"id": r["id"], "verdict": r["judge"]} for r in table])
        given = [{"id": r["id"], "rater": name, "label": r[name]} for r in table for name in names]
        shop.items("labels.jsonl", given)
        judge = axcal.certify(shop, quiet=True).judges["mine"]
    assert judge.criteria["grounded"].confusion == agreed.confusion
    checks = {check.name: check for check in judge.checks if check.evidence == "human"}
    for name in ("tpr", "tnr", "accuracy", "kappa"):
        ours, theirs = getattr(agreed, name), checks[name]
        expected = pytest.approx((theirs.value, theirs.low, theirs.high, theirs.n), abs=1e-9)
        assert (ours.value, ours.low, ours.high, ours.n) == expected, name


def test_an_error_or_a_skip_is_the_wrong_label_in_kappa():
    truth = [FAIL] * 4 + [PASS] * 4 + [SKIP]
    metrics, rows = measured(PASS_FAIL, truth, [FAIL] * 3 + [ERROR] + [PASS] * 3 + [SKIP] * 2)
    assert (metrics.kappa(rows).value, metrics.accuracy(rows).value) == (0.5, 0.75)


def test_among_more_labels_an_error_is_a_class_of_its_own():
    truth, verdicts = [0, 0, 1, 1, 2, 2], [0, 4, 1, 2, 2, 2]
    metrics, rows = measured(GRADES, truth, verdicts)
    assert metrics.kappa(rows).value == pytest.approx(cohen_kappa_score(truth, verdicts))
    assert (metrics.tpr(rows).value, metrics.tnr(rows).value) == (0.5, 1)


@given(
    st.lists(st.lists(st.integers(-1, 2), min_size=4, max_size=4), min_size=1, max_size=30),
    st.sampled_from([GRADES, Scale(labels=("a", "b", "c"))]),
)
def test_the_consensus_of_a_table_is_that_of_each_item(table, scale):
    found = consensus_of(Ratings.from_table(table), scale)
    for votes, code in zip(table, found, strict=True):
        cast = [scale.labels[vote] for vote in votes if vote >= 0]
        label = scale.consensus(cast)
        assert code == (scale.labels.index(label) if label else TIE if cast else UNLABELLED)

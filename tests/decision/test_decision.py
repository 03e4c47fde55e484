import json
from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.metrics import cohen_kappa_score
from support.simulation import POLICY, check, defects, join, labels, rows, run, scored

from axcal.core.policy import Policy, Thresholds
from axcal.decision.decide import Terms, clearly_rejected, decide
from axcal.measuring.observations import ERROR, FAIL, NOT_RUN, PASS, SKIP
from axcal.stats.rate import Confusion

OPTIONAL = Thresholds(human_labels="optional")
SOURCES = scored("source", PASS, 60, 60)


def test_a_good_judge_is_certified_and_told_what_was_not_tested():
    decision = run(labels(tp=95, tn=96))
    assert decision.status == "certified"
    assert decision.confusion == Confusion(tp=95, fn=5, fp=4, tn=96)
    assert "at least 0.90 of defective responses caught" in decision.reasons[0]
    assert decision.next_steps == []
    assert [note.split()[:2] for note in decision.notes] == [
        ["No", "planted"],
        ["Consistency", "was"],
    ]


def test_ten_right_of_ten_is_inconclusive_and_it_takes_fourteen_of_each():
    assert run(labels(5, 5, 5, 5)).status == "inconclusive"
    assert run(labels(14, 14, 14, 14)).status == "certified"
    assert run(labels(13, 13, 14, 14)).status == "inconclusive"


@pytest.mark.parametrize("n", [2, 10, 40, 400])
@pytest.mark.parametrize("chances", [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0.5, 0.5, 0, 0)])
@pytest.mark.parametrize("policy", [POLICY, OPTIONAL])
def test_judges_that_ignore_the_item_never_get_a_certificate(n, chances, policy):
    planted = join(scored("source", PASS, n, n), defects("moderate", n, n), defects("subtle", n, n))
    for evidence in (labels(n, n, n, n), planted):
        verdicts = np.random.default_rng(n).choice(4, evidence.verdicts.shape, p=chances)
        status = run(replace(evidence, verdicts=verdicts), policy=policy).status
        assert status in ({"rejected"} if n >= 40 else {"rejected", "inconclusive"})


def test_right_on_two_and_errors_on_eight():
    decision = run(labels(1, 5, 1, 5, wrong=ERROR))
    accuracy = check(decision, "accuracy")
    assert (decision.status, accuracy.value, accuracy.n, accuracy.errors) == (
        "rejected",
        0.2,
        10,
        8,
    )
    assert decision.reasons[0].startswith("8 of 10 replies were unusable")


@pytest.mark.parametrize(("wrong", "field"), [(ERROR, "errors"), (SKIP, "wrong_skips")])
def test_errors_and_skips_score_as_wrong_verdicts_do(wrong, field):
    plain, other = run(labels(16, 20, 90, 100)), run(labels(16, 20, 90, 100, wrong=wrong))
    assert other.confusion == plain.confusion
    for name in ("tpr", "tnr", "accuracy", "kappa"):
        assert check(other, name).low == check(plain, name).low
    assert getattr(check(other, "tpr"), field) == 4


def test_the_error_rate_is_held_against_the_observed_share():
    assert run(labels(95, 100, 95, 100, wrong=ERROR)).status == "certified"
    assert run(labels(95, 100, 94, 100, wrong=ERROR)).status == "rejected"


def test_an_item_in_two_roles_is_one_reply():
    evidence = join(labels(), SOURCES)
    twice = replace(evidence, item=np.concatenate([np.arange(200), np.arange(100, 160)]))
    assert check(decide("c", twice, POLICY), "error_rate").n == 200


def test_high_accuracy_on_rare_defects_hides_nothing():
    decision = run(labels(0, 1, 18, 19))
    assert check(decision, "accuracy").value == 0.9
    assert check(decision, "kappa").value == pytest.approx(-0.053, abs=5e-4)
    assert check(decision, "tpr").value == 0


def test_all_six_pass_leaves_tpr_and_kappa_undefined():
    decision = run(labels(0, 0, 6, 6))
    assert decision.status == "inconclusive"
    for name in ("tpr", "kappa"):
        assert check(decision, name).value is None
        assert check(decision, name).reason == "people labelled no response as defective"


@pytest.mark.parametrize("one_class", [labels(0, 0, 98, 100), labels(98, 100, 0, 0)])
def test_labels_of_one_class_never_certify(one_class):
    planted = SOURCES, defects("blatant"), defects("subtle")
    assert run(one_class, *planted).status == "inconclusive"
    assert run(one_class, *planted, policy=OPTIONAL).status == "provisional"
    assert run(one_class, SOURCES, policy=OPTIONAL).status == "inconclusive"


@pytest.mark.parametrize(
    ("parts", "status", "words"),
    [
        ((SOURCES, defects("blatant"), defects("subtle", 42)), "provisional", "planted evidence"),
        ((SOURCES, defects("blatant"), defects("subtle", 33)), "inconclusive", "33 of 60 subtle"),
        ((SOURCES, defects("blatant"), defects("subtle", 15)), "rejected", "15 of 60 subtle"),
        ((SOURCES, defects("moderate")), "provisional", "moderate ones stand in"),
        ((SOURCES, defects("blatant")), "inconclusive", "Only blatant"),
        ((SOURCES, defects("subtle"), defects("", 20)), "rejected", "20 of 60 blatant"),
        ((SOURCES,), "inconclusive", "no defective items"),
        ((defects("subtle"),), "inconclusive", "no good items"),
        ((rows("human", PASS, []),), "inconclusive", "no defective items"),
    ],
)
def test_without_human_labels(parts, status, words):
    decision = run(*parts, policy=OPTIONAL)
    assert (decision.status, decision.confusion) == (status, None)
    assert words in " ".join(decision.reasons + decision.notes)
    assert run(*parts).status in ("inconclusive", "rejected")


def test_model_labels_are_no_human_evidence():
    evidence = labels()
    assert run(replace(evidence, role=np.full(200, "model"))).status == "inconclusive"


def test_beside_human_labels_subtle_defects_are_only_reported():
    decision = run(labels(), defects("subtle", 0, name="swapped_roles"))
    assert decision.status == "certified"
    assert check(decision, "tpr_subtle").role == "reported"
    assert any("swapped_roles (caught 0 of 60)" in note for note in decision.notes)


def test_a_blind_spot_is_named_whatever_the_total():
    decision = run(
        labels(), defects("moderate", 300, 300, "deletion"), defects("moderate", 0, 12, "figure")
    )
    assert check(decision, "tpr_moderate").outcome == "pass"
    assert (decision.status, decision.reasons) == (
        "rejected",
        ["Blind spot: figure (caught 0 of 12)."],
    )


@pytest.mark.parametrize(
    ("role", "truth", "name"),
    [
        ("harmless", PASS, "harmless"),
        ("disguise", FAIL, "disguise"),
        ("inapplicable", SKIP, "skip"),
        ("human", SKIP, "skip"),
        ("source", SKIP, "skip"),
        ("untouched", PASS, "untouched"),
    ],
)
def test_a_veto_rejects_when_it_fails_and_never_blocks_otherwise(role, truth, name):
    failed, unsure = (run(labels(), scored(role, truth, right, 12)) for right in (3, 9))
    assert (failed.status, check(failed, name).outcome) == ("rejected", "fail")
    assert (unsure.status, check(unsure, name).outcome) == ("certified", "undecided")


def test_one_harmless_edit_cannot_hide_among_the_others():
    fine = scored("harmless", PASS, 200, 200, degradation="spacing")
    decision = run(labels(), fine, scored("harmless", PASS, 0, 12, degradation="bullets"))
    assert check(decision, "harmless").outcome == "pass"
    assert decision.reasons[0].startswith("Harmless edits: bullets")


def test_no_edit_is_blamed_when_the_good_responses_fail_unedited():
    decision = run(labels(tn=5), scored("harmless", PASS, 0, 12, degradation="bullets"))
    assert check(decision, "harmless").outcome == "fail"
    assert not any("Harmless" in reason for reason in decision.reasons)


def test_vetoes_are_corrected_for_their_number():
    weak = scored("harmless", PASS, 6, 12, degradation="bullets")
    others = [defects("blatant", name=f"other_{i}") for i in range(9)]
    assert run(labels(), weak).status == "rejected"
    assert run(labels(), weak, *others).status == "certified"


def test_the_bounds_are_computed_at_the_attempts_share_of_the_risk():
    assert run(labels(tp=88)).status == "certified"
    decision = run(labels(tp=88), terms=Terms(share=0.1))
    assert decision.status == "inconclusive"
    assert check(decision, "tpr").confidence == pytest.approx(0.995)


def test_planted_and_human_rates_are_kept_apart_and_compared():
    easy = run(labels(tp=55), defects("blatant"), defects("subtle", 20))
    assert check(easy, "tpr").value == 0.55
    assert "100% of blatant ones and 55% of human-labelled" in easy.notes[0]
    assert "harder than real" in run(labels(), defects("blatant", 30)).notes[0]
    assert not any("caught" in note for note in run(labels(tp=97), defects("blatant")).notes)


def test_consistency_counts_pairs_of_usable_verdicts():
    repeats = [
        [PASS, ERROR, ERROR],
        [PASS, NOT_RUN, NOT_RUN],
        [PASS, PASS, ERROR],
        [PASS, PASS, FAIL],
    ]
    consistency = check(run(rows("human", PASS, repeats)), "consistency")
    assert (consistency.n, consistency.value) == (2, pytest.approx((1 + 1 / 3) / 2))
    undefined = check(run(rows("human", PASS, repeats[:1])), "consistency")
    assert (undefined.value, undefined.outcome) == (None, "undecided")


def test_repeats_are_no_vote():
    assert check(run(rows("human", FAIL, [[PASS, FAIL, FAIL]])), "tpr").value == 0


def test_a_deterministic_judge_is_consistent_by_construction():
    decision = decide("c", replace(labels(), deterministic=True), POLICY)
    assert check(decision, "consistency").outcome == "pass"
    assert "by construction" in decision.notes[-1]


def test_a_criterion_overrides_only_what_it_names():
    policy = Policy(min_tpr=0.7, criteria={"strict": {"min_tnr": 0.95}})
    assert (policy.of("strict").min_tpr, policy.of("strict").min_tnr) == (0.7, 0.95)
    assert policy.of("other") == Thresholds(min_tpr=0.7)


def test_stopping_early_takes_more_than_a_rejection():
    for marginal in (labels(tp=72), labels(94, 100, 94, 100, wrong=ERROR), defects("subtle", 0)):
        assert run(marginal).status == "rejected"
        assert not clearly_rejected(marginal, POLICY)
    assert clearly_rejected(labels(tp=50), POLICY)
    assert clearly_rejected(labels(85, 100, 85, 100, wrong=ERROR), POLICY)


@st.composite
def any_evidence(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    parts = []
    for role, truth, severity in (
        *(("human", truth, "") for truth in (PASS, FAIL, SKIP)),
        *(("defect", FAIL, severity) for severity in ("blatant", "moderate", "subtle")),
        ("source", PASS, ""),
        *(("program", truth, "") for truth in (PASS, FAIL) if rng.random() < 0.3),
        ("harmless", PASS, ""),
    ):
        n, right = rng.choice([0, 0, 1, 8, 60]), rng.choice([0.3, 0.9, 1, 1, 1, 1])
        verdicts = np.where(rng.random((n, 1)) < right, truth, rng.integers(0, 4, (n, 1)))
        group = rng.integers(0, 200, n)
        parts.append(
            rows(role, truth, verdicts, group=group, degradation=severity, severity=severity)
        )
    return join(*parts)


@given(
    any_evidence(),
    st.sampled_from([POLICY, OPTIONAL, Thresholds(looks="any"), Thresholds(rater_margin=0.1)]),
)
def test_any_evidence_gets_a_coherent_decision(evidence, policy):
    decision = decide("c", evidence, policy)
    json.dumps([c.to_dict() for c in decision.checks], allow_nan=False)
    assert (decision.status == "rejected") == any(c.outcome == "fail" for c in decision.checks)
    assert decision.reasons
    assert all(step.count("`axcal ") == 1 for step in decision.next_steps)
    assert bool(decision.next_steps) == (decision.status != "certified")
    assert all(c.reason for c in decision.checks if c.value is None)
    assert "None" not in " ".join(decision.reasons + decision.next_steps + decision.notes)
    assert "None" not in decision.level_line
    if clearly_rejected(evidence, policy):
        assert decision.status == "rejected"
    if decision.confusion and (kappa := check(decision, "kappa").value) is not None:
        weights = astuple(decision.confusion)
        assert kappa == pytest.approx(
            cohen_kappa_score([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=weights)
        )


@pytest.mark.parametrize("candidates", [1, 20])
def test_stopping_early_shares_its_risk_among_looks_checks_and_candidates(candidates):
    risk = 0.05 / (3 * 5 * candidates)
    most = int(binom.ppf(risk, 100, 0.8)) - 1
    assert clearly_rejected(labels(tp=most), POLICY, share=1 / candidates)
    assert not clearly_rejected(labels(tp=most + 1), POLICY, share=1 / candidates)


def test_more_ties_than_allowed_misses_leave_it_inconclusive():
    assert run(labels(), tied=25).status == "certified"
    assert run(labels(), tied=26).status == "inconclusive"
    assert run(labels(40, 40, 400, 400), tied=11).status == "inconclusive"


def test_too_few_good_sources_earn_nothing():
    few = scored("source", PASS, 5, 5)
    assert run(few, defects("subtle"), policy=OPTIONAL).status == "inconclusive"

"""What a certificate can rest on besides human labels, and what must not block a good judge."""

from dataclasses import replace

import numpy as np
import pytest
from support import simulation as sim
from support.simulation import POLICY, check, defects, labels, rows, run, scored

from axcal.core.policy import Thresholds
from axcal.decision.allowance import allowances
from axcal.decision.measures import rows_behind
from axcal.measuring.observations import ERROR, FAIL, PASS, SKIP
from axcal.measuring.raters import policy_out_of_reach

OPTIONAL, RATERS = Thresholds(human_labels="optional"), Thresholds(rater_margin=0.1)
PLANTED = scored("source", PASS, 60, 60), defects("moderate"), defects("subtle")


def as_role(role, evidence):
    return replace(evidence, role=np.full(len(evidence.item), role))


@pytest.mark.parametrize("role", ["harmless", "untouched"])
@pytest.mark.parametrize(
    ("sources", "verdict", "status"),
    [
        (range(228, 240), FAIL, "certified"),
        (range(40, 52), FAIL, "rejected"),
        (range(228, 240), SKIP, "rejected"),
    ],
)
def test_an_edit_counts_against_a_judge_only_where_it_changes_the_verdict(
    role, sources, verdict, status
):
    parts = labels(40, 40, 188, 200), rows(role, PASS, [verdict] * 12, source=sources)
    decision = run(*parts)
    assert decision.status == status
    _, right = rows_behind(sim.join(*parts), POLICY, "human")[role, "planted", None]
    assert right.mean() == check(decision, role).value


def test_an_error_on_an_edit_is_wrong_although_its_source_got_one():
    parts = labels(tn=99, wrong=ERROR), rows("harmless", PASS, [ERROR], source=199)
    assert check(run(*parts), "harmless").value == 0


def skipping(count, presumed=True):
    verdicts = np.arange(60) < count
    return (
        rows("source", PASS, np.where(verdicts, SKIP, PASS), presumed=presumed),
        rows("defect", FAIL, np.where(verdicts, SKIP, FAIL), severity="moderate", source=range(60)),
    )


def test_a_presumed_pass_does_not_make_a_skip_wrong():
    decision = run(*skipping(30), labels())
    assert (decision.status, check(decision, "tpr_moderate").n) == ("certified", 30)
    assert any("skipped 30 good responses" in note for note in decision.notes)
    assert run(*skipping(30, presumed=False), labels()).status == "rejected"


@pytest.mark.parametrize(
    ("count", "status"), [(30, "provisional"), (40, "inconclusive"), (60, "inconclusive")]
)
def test_skipping_most_sources_earns_nothing(count, status):
    assert run(*skipping(count), policy=OPTIONAL).status == status


@pytest.mark.parametrize(
    ("given", "status"),
    [
        ((3, 3, 3, 3), "provisional"),
        ((0, 0, 3, 3), "provisional"),
        ((3, 3, 0, 0), "provisional"),
        ((15, 15, 15, 15), "certified"),
        ((8, 15, 15, 15), "rejected"),
    ],
)
def test_labels_leave_a_judge_provisional_until_they_certify_or_reject(given, status):
    assert run(*PLANTED, labels(*given), policy=OPTIONAL).status == status


def test_a_few_labels_are_no_obstacle_and_do_not_excuse_subtle_defects():
    few = labels(3, 3, 3, 3)
    assert all(a.misses is not None for a in allowances("c", sim.join(*PLANTED, few), OPTIONAL))
    assert run(*PLANTED[:2], defects("subtle", 20), few, policy=OPTIONAL).status == "inconclusive"
    assert run(*PLANTED, few).status == "inconclusive"


def test_a_programs_labels_certify_under_their_own_name():
    decision = run(as_role("program", labels(tp=95)), labels(3, 3, 3, 3))
    assert (decision.status, decision.basis, decision.level) == ("certified", "program", None)
    assert "a program's labels" in decision.reasons[0]
    assert {c.evidence: c.n for c in decision.checks if c.name == "tpr"} == {
        "human": 3,
        "program": 100,
    }


@pytest.mark.parametrize(
    ("program", "people", "status"),
    [
        ((10, 10, 10, 10), (10, 10, 10, 10), "inconclusive"),
        ((0, 0, 50, 50), (0, 0, 0, 0), "inconclusive"),
        ((50, 50, 50, 50), (5, 15, 15, 15), "rejected"),
    ],
)
def test_a_programs_labels_are_never_pooled_with_peoples(program, people, status):
    assert run(as_role("program", labels(*program)), labels(*people)).status == status


@pytest.mark.parametrize(
    ("examples", "others", "status"),
    [
        ((5, 5, 5, 5), [], "certified"),
        ((5, 5, 5, 5), [defects("moderate", 3, 3), labels(2, 2, 2, 2)], "certified"),
        ((4, 4, 9, 9), [], "inconclusive"),
        ((9, 9, 4, 4), [labels(2, 2, 2, 2)], "inconclusive"),
        ((99, 100, 100, 100), [], "rejected"),
        ((5, 5, 5, 5), [labels(5, 15, 15, 15)], "rejected"),
    ],
)
def test_examples_must_all_be_right_with_five_of_each_kind(examples, others, status):
    decision = run(as_role("example", labels(*examples)), *others)
    assert (decision.status, decision.level) == (status, None)
    assert decision.basis == "examples" or status == "rejected"


def rated(tpr, tnr, n=1200, **options):
    return sim.rated(np.random.default_rng(0), np.arange(n), tpr, tnr, **options)


@pytest.mark.parametrize("looks", [1, "any"])
def test_a_judge_better_than_noisy_raters_meets_their_standard_but_not_the_thresholds(looks):
    evidence = rated(0.92, 0.92)
    decision = run(evidence, policy=Thresholds(rater_margin=0.1, looks=looks))
    assert (decision.status, decision.basis, decision.level) == ("certified", "raters", None)
    assert "as good as the raters" in decision.reasons[0]
    assert run(evidence).status != "certified"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tpr", "tnr", "error"),
    [(0, 1, 0.15), (1, 0, 0.15), (0.5, 0.5, 0.15), (0.5, 0.5, 0.5), (0.55, 0.95, 0.15)],
)
def test_a_constant_random_or_lenient_judge_does_not(tpr, tnr, error):
    assert run(rated(tpr, tnr, error=error), policy=RATERS).status == "rejected"


def test_each_rater_is_left_out_in_turn():
    # Three unanimous fails, of which the judge misses one; and a split that it catches.
    votes = [[0, 3, 0]] * 3 + [[1, 2, 0], [3, 0, 0]]
    evidence = rows("human", [FAIL] * 4 + [PASS], [FAIL, FAIL, PASS, FAIL, PASS], votes=votes)
    judge, rater, weight = 2 + 1 / 3, 3, 3 + 1 / 3
    assert check(run(evidence, policy=RATERS), "tpr").value == pytest.approx(
        (judge - rater) / weight
    )


def test_a_third_rater_who_only_settles_ties_is_not_enough():
    evidence = rated(1, 1)
    evidence.votes[evidence.votes == 3] = 2
    decision = run(evidence, policy=RATERS)
    assert (decision.status, decision.command) == ("inconclusive", "axcal label --pick all")


def test_people_who_agree_too_little_are_told_what_a_perfect_judge_would_score():
    perfect = rated(1, 1, 4000)
    warning = policy_out_of_reach(perfect.votes, POLICY)
    said = float(warning.split("TPR of about ")[1][:4])
    assert said == pytest.approx(check(run(perfect), "tpr").value, abs=0.04)
    assert "rater_margin" in warning
    assert policy_out_of_reach(perfect.votes, RATERS) is None
    assert policy_out_of_reach(rated(1, 1, error=0.05).votes, POLICY) is None


def test_labels_reject_at_their_own_risk_however_many_vetoes_there_are():
    others = [defects("blatant", name=f"other_{i}") for i in range(20)]
    decision = run(*PLANTED, *others, labels(0, 0, 9, 15), policy=OPTIONAL)
    assert (check(decision, "tnr").confidence, decision.status) == (0.95, "provisional")
    assert run(*PLANTED, *others, labels(0, 0, 8, 15), policy=OPTIONAL).status == "rejected"


def test_beside_labels_planted_checks_are_only_vetoes():
    assert run(labels(), scored("source", PASS, 5, 5)).status == "certified"
    assert run(labels(), scored("source", PASS, 5, 30)).status == "rejected"

import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError
from support import simulation as sim
from support.simulation import POLICY, defects, labels, run, scored

from axcal.core.policy import Policy, Thresholds
from axcal.decision.decide import Terms, clearly_rejected
from axcal.decision.levels import below_defaults, lowest
from axcal.measuring.observations import ERROR, PASS

WAIVED = {"min_tpr": 0.1, "min_tnr": 0.1, "min_accuracy": 0.1, "min_kappa": 0.05}
ANY = Thresholds(looks="any")


@pytest.mark.parametrize(
    ("tp", "level"), [(77, None), (78, "basic"), (86, "basic"), (87, "standard"), (96, "strict")]
)
@pytest.mark.parametrize("policy", [{}, WAIVED, {"level": "strict"}, {"confidence": 0.6}])
def test_the_level_is_what_the_labels_show_whatever_the_policy_asks(tp, level, policy):
    decision = run(labels(tp=tp), policy=Thresholds(**policy))
    assert decision.level == (None if decision.status == "rejected" else level)


@pytest.mark.parametrize(
    "options",
    [
        {"terms": Terms(share=1 / 3)},
        {"policy": Thresholds(confidence=0.99)},
        {"policy": ANY},
        {"policy": Thresholds(confidence=0.9), "terms": Terms(share=1 / 3)},
        {"policy": Thresholds(confidence=0.9, looks="any")},
        {"tied": 30},
    ],
)
def test_the_level_allows_for_the_share_looks_confidence_and_ties(options):
    assert run(labels(tp=87), **options).level == "basic"


def test_kappa_alone_can_hold_a_level_back():
    assert run(labels(50, 50, 1850, 2000)).level is None


def test_a_level_sets_only_the_thresholds_that_were_not_set_by_hand():
    policy = Policy(level="basic", min_tnr=0.85, criteria={"safe": {"level": "strict"}})
    usual, safe = policy.of("other"), policy.of("safe")
    assert (usual.min_tpr, usual.min_tnr, usual.min_kappa) == (0.7, 0.85, 0.4)
    assert (safe.min_tpr, safe.min_tnr, safe.min_kappa) == (0.9, 0.85, 0.8)


def test_planted_checks_follow_the_level():
    parts = labels(), defects("moderate", 38)
    assert run(*parts).status == "rejected"
    assert run(*parts, policy=Thresholds(level="basic")).status == "certified"


def test_new_keys_are_bound_only_when_they_change_something():
    assert {"level", "rater_margin"}.isdisjoint(POLICY.bound())
    assert Thresholds(level="standard").bound() == POLICY.bound()
    for other in ({"level": "basic"}, {"looks": "any"}, {"rater_margin": 0.1}):
        assert Thresholds(**other).bound() != POLICY.bound()


@pytest.mark.parametrize("looks", [0, "many", 1.5])
def test_a_bad_number_of_looks_names_both_forms(looks):
    with pytest.raises(ValidationError, match="from 1 to 1000, or any"):
        Thresholds(looks=looks)


def test_weak_thresholds_are_named_and_the_lowest_level_counts():
    assert below_defaults(Thresholds(level="strict").bound()) == {}
    assert set(below_defaults(Thresholds(**WAIVED, confidence=0.9).bound())) == {
        *WAIVED,
        "confidence",
    }
    assert (lowest(["strict", "basic"]), lowest(["strict", None])) == ("basic", None)


def test_levels_load_no_numpy():
    code = "import sys, axcal.decision.levels; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_under_any_looks_errors_reject_only_once_their_bound_is_over_the_limit():
    statuses = [
        run(labels(n, 500, 500, 500, wrong=ERROR), policy=ANY).status for n in (450, 440, 420)
    ]
    assert statuses == ["certified", "inconclusive", "rejected"]


def test_under_any_looks_a_veto_needs_more_to_fail():
    parts = labels(), scored("harmless", PASS, 6, 12)
    assert (run(*parts).status, run(*parts, policy=ANY).status) == ("rejected", "certified")


def test_under_any_looks_every_bound_is_wider():
    rng = np.random.default_rng(0)
    evidence = sim.repeated(rng, sim.rated(rng, np.arange(300), 0.9, 0.9), 0.95)
    fixed, anytime = (
        run(evidence, policy=Thresholds(rater_margin=0.1, looks=k)) for k in (1, "any")
    )
    for one, other in zip(fixed.checks, anytime.checks, strict=True):
        assert other.high - other.low > 1.2 * (one.high - one.low), one.title


def test_under_any_looks_stopping_early_takes_more_too():
    assert clearly_rejected(labels(tp=66), POLICY)
    assert not clearly_rejected(labels(tp=66), ANY)

from dataclasses import replace

import numpy as np
import pytest
from support.simulation import POLICY, balanced, join, repeated, scored

from axcal.core.policy import Thresholds
from axcal.decision.allowance import allowances, repeat_sample_size
from axcal.decision.decide import Terms, decide
from axcal.measuring.observations import ERROR, FAIL, NOT_RUN, PASS


def allowed(evidence, policy=POLICY, **options):
    return {a.name: a for a in allowances("c", evidence, policy, **options)}


@pytest.mark.parametrize(("n", "share"), [(14, 1), (30, 1), (100, 1), (100, 0.25)])
def test_the_allowed_misses_pass_and_one_more_does_not(n, share):
    def outcome(misses):
        evidence = scored("human", FAIL, n - misses, n)
        return decide("c", evidence, POLICY, terms=Terms(share=share)).checks[0].outcome

    misses = allowed(scored("human", FAIL, 0, n), share=share)["tpr"].misses
    assert (outcome(misses), outcome(misses + 1)) == ("pass", "undecided")


def test_every_required_check_has_one_whatever_the_verdicts():
    rng = np.random.default_rng(0)
    evidence = repeated(rng, balanced(rng, 200, 0.5, 0.5), size=50)
    blank = replace(evidence, verdicts=np.where(evidence.verdicts == NOT_RUN, NOT_RUN, ERROR))
    found = allowed(evidence)
    assert found == allowed(blank)
    assert list(found) == ["tpr", "tnr", "accuracy", "kappa", "consistency", "error_rate"]
    assert (found["tpr"].misses, found["error_rate"].n, found["error_rate"].misses) == (13, 300, 15)


def test_too_few_groups_can_never_pass():
    evidence = scored("human", FAIL, 100, 100, group=np.arange(100) % 10)
    tpr = allowed(evidence)["tpr"]
    assert tpr.misses is None
    assert "100 items in 10 groups shows only 0.741" in tpr.reason


def test_missing_evidence_is_known_before_any_call():
    evidence = join(
        scored("source", PASS, 60, 60), scored("defect", FAIL, 60, 60, severity="blatant")
    )
    assert allowed(evidence)["human_labels"].misses is None
    assert allowed(evidence, Thresholds(human_labels="optional"))["harder_defects"].misses is None


def test_the_repeat_sample_follows_the_policy():
    usual = repeat_sample_size(POLICY, 3)
    assert repeat_sample_size(POLICY, 1) == 0
    assert 29 < usual < repeat_sample_size(POLICY, 3, candidates=3)
    assert usual < repeat_sample_size(Thresholds(min_consistency=0.95), 3)
    assert repeat_sample_size(Thresholds(min_consistency=1), 3) > usual
    assert repeat_sample_size(Thresholds(repeat_items=500), 3) == 500

"""Does a second look at noisy labels let a borderline judge through?

    python benchmarks/second_look.py [--runs 2000]

Each label is wrong with some chance, apart from all others. The judge's TPR is exactly the policy's
threshold: against the truth, or in the last column against one rater's labels. Each cell is the
share of runs that are certified after the look, and in brackets before or after it.
"""

import argparse
import sys
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import numpy as np

from axcal.core.items import Item
from axcal.core.labels import Label, latest, truth_of
from axcal.core.verdicts import TRUTHS
from axcal.decision.measures import measure
from axcal.decision.specs import specs_for
from axcal.measuring.metrics import Metrics

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.simulation import POLICY, rows

ITEMS, TPR, TNR = 1000, 0.8, 0.97
CASES = {f"{noise:.1%} wrong": (noise, TPR) for noise in (0, 0.002, 0.01, 0.05, 0.15)}
CASES["10% wrong, borderline on labels"] = (0.1, (TPR - 0.1 * (1 - TNR)) / 0.9)
LOOKS = {
    "none": ("none", {}),
    "blind, all": ("all", {}),
    "blind, all, another rater": ("all", {"rater": "b"}),
    "blind, a third": ("sample", {}),
    "misses and as many others": ("misses", {"tuning_only": True, "verdict_seen": True}),
    "the same, if it counted": ("misses", {}),
}


def evidence_rule(second):
    """By first and second label, the one that axcal takes as evidence; -1 for none."""
    table = np.full((2, 2), -1)
    for codes in product(range(2), repeat=2):
        labels = [
            Label(
                id="",
                criterion="c",
                label=TRUTHS[code],
                at=datetime(2026, 1, day, tzinfo=UTC),
                **{"rater": "a"} | more,
            )
            for code, day, more in zip(codes, (1, 2), ({}, second), strict=True)
        ]
        if truth := truth_of(Item(response=""), latest(labels, {})).labels.get("c"):
            table[codes] = TRUTHS.index(truth)
    return table


def certified(labels, verdicts):
    evidence = rows("human", labels[labels >= 0], verdicts[labels >= 0])
    specs = (spec for spec in specs_for(evidence, POLICY) if spec.role == "required")
    return all(
        measure("c", spec, Metrics(evidence, POLICY.confidence)).outcome == "pass" for spec in specs
    )


def shares(noise, tpr, runs, rng):
    rules = {name: evidence_rule(second) for name, (_, second) in LOOKS.items()}
    passed = {name: np.zeros(2) for name in LOOKS}
    for _ in range(runs):
        truth = rng.integers(0, 2, ITEMS)
        verdicts = truth ^ (rng.random(ITEMS) >= np.where(truth, tpr, TNR))
        first, second = (truth ^ (rng.random(ITEMS) < noise) for _ in range(2))
        missed = first != verdicts
        chosen = {
            "none": False,
            "all": True,
            "sample": rng.random(ITEMS) < 1 / 3,
            "misses": missed | (rng.random(ITEMS) < missed.sum() / (~missed).sum()),
        }
        at_once = certified(first, verdicts)
        for name, (which, _) in LOOKS.items():
            labels = np.where(chosen[which], rules[name][first, second], first)
            after = certified(labels, verdicts) if (labels != first).any() else at_once
            passed[name] += after, after or at_once
    return {name: count / runs for name, count in passed.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)
    columns = [shares(*case, runs, rng) for case in CASES.values()]
    print("Second look", *CASES, sep=" | ")
    for name in LOOKS:
        print(name, *("{:.1%} ({:.1%})".format(*column[name]) for column in columns), sep=" | ")

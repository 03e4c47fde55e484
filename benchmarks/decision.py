"""Simulate axcal's own decision on judges whose true rates are known, and print the tables.

python benchmarks/decision.py [PART ...] [--runs 2000]
"""

import argparse
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import axcal
from axcal.core.policy import attempt_share
from axcal.decision.decide import decide
from axcal.measuring.observations import FAIL, PASS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import simulation as sim

GROUPS, CORRELATIONS, DEFECTS = (15, 50, 200), (0.0, 0.3, 0.8), (0.05, 0.2, 0.5)


def table(*header):
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")


def row(*cells):
    words = [f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(words) + " |", flush=True)


def false_certificates(measure, runs):
    """One measure is on its threshold and all others are waived, which is the worst case."""
    policy = sim.only(measure)

    def rate(groups, correlation, defects):
        def event(rng):
            evidence = sim.on_the_line(rng, measure, groups, correlation, defects)
            return sim.certified(evidence, policy)

        seed = [sim.MEASURES.index(measure), groups, int(correlation * 10), int(defects * 100)]
        return sim.share(event, runs, seed)

    cells = list(product(CORRELATIONS, DEFECTS))
    table(measure, *(f"r {correlation:g}, d {defects:.0%}" for correlation, defects in cells))
    for groups in GROUPS:
        row(f"{groups} groups", *(rate(groups, *cell) for cell in cells))


def lopsided(runs):
    """Groups are wholly right or wholly wrong. The threshold is the true accuracy, about 0.9."""

    def event(rng, sizes, by_size):
        if callable(sizes):
            sizes = np.ceil(sizes(rng)).astype(int)
        weight = sizes / (sizes @ sizes / sizes.sum()) if by_size else np.ones(len(sizes))
        chance = np.minimum(0.1 * weight, 1)
        policy = sim.only("accuracy", min_accuracy=1 - chance @ sizes / sizes.sum())
        group = np.repeat(np.arange(len(sizes)), sizes)
        wrong = (rng.random(len(sizes)) < chance)[group]
        truth = np.where(rng.random(len(group)) < 0.5, FAIL, PASS)
        return sim.certified(sim.rows("human", truth, truth ^ wrong, group=group), policy)

    table("Group sizes", "Any group may fail", "Large groups fail more")
    for name, sizes in (
        ("50 of 6", np.full(50, 6)),
        ("180 of 1, 20 of 20", np.repeat([1, 20], [180, 20])),
        ("200 of 1, 1 of 100", np.repeat([1, 100], [200, 1])),
        ("10 each of 1 to 20", np.repeat(np.arange(1, 21), 10)),
        ("200 log-normal, the largest near 25", lambda rng: rng.lognormal(0.5, 1, 200)),
        ("200 log-normal, the largest near 60", lambda rng: rng.lognormal(0.5, 1.3, 200)),
        ("1,000 log-normal, the largest near 110", lambda rng: rng.lognormal(0.5, 1.3, 1000)),
    ):
        row(name, *(sim.share(partial(event, sizes=sizes, by_size=b), runs) for b in (False, True)))


def power(runs):
    def steady(rng):
        size = sim.repeat_sample_size(sim.POLICY, 3)
        return sim.certified(sim.repeated(rng, sim.balanced(rng, 200, 0.95, 0.95), size=size))

    def ladder(rng, **options):
        return sim.certified(sim.whole_ladder(rng, **options))

    def named(rng, caught):
        decision = decide("c", sim.whole_ladder(rng, blind_to={"moderate_3": caught}), sim.POLICY)
        return decision.status == "rejected" and "moderate_3" in " ".join(decision.reasons)

    table("Stable judge, right 95% of the time", "Outcome", "Share of runs")
    row("200 balanced labels", "certified", sim.share(steady, runs))
    row("With the whole ladder, 70% on subtle defects", "certified", sim.share(ladder, runs))
    bunched = sim.share(partial(ladder, correlation=0.5), runs)
    row("The same, with correlation 0.5 among a source's variants", "certified", bunched)
    for caught in (0.0, 0.25):
        found = sim.share(partial(named, caught=caught), runs)
        row(f"Catches {caught:.0%} of one moderate degradation", "rejected, with it named", found)


def early(runs):
    def event(rng, tpr, tnr, defects):
        return sim.stops_early(sim.labelled(rng, np.arange(1000), tpr, tnr, defects=defects))

    table("TPR", "TNR", "Defective", "Stopped within 20% of the calls")
    for tpr, tnr, defects in (
        (0.5, 0.95, 0.5),
        (0.5, 0.95, 0.2),
        (0.5, 0.95, 0.05),
        (0.8, 0.8, 0.5),
    ):
        stopped = sim.share(partial(event, tpr=tpr, tnr=tnr, defects=defects), runs)
        row(f"{tpr:g}", f"{tnr:g}", f"{defects:.0%}", stopped)


def plans(runs):
    table("Options", "Labels", "Sources", "Repeated", "Promised", "Certified")
    for options in (
        {},
        {"power": 0.8},
        {"tpr": 0.95, "tnr": 0.95},
        {"tnr": 0.97, "defects": 0.1},
        {"tpr": 0.95, "tnr": 0.95, "group_size": 5},
        {"group_size": 4, "correlation": 0.1},
        {"consistency": 0.95},
    ):
        plan = axcal.plan({"rubric": "builtin:groundedness"}, **options).to_dict()
        got = sim.share(
            lambda rng, plan=plan: sim.certified(sim.as_planned(rng, plan), share=attempt_share(1)),
            runs,
        )
        flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
        sizes = plan["labels"], plan["sources"], plan["repeated"]
        row(f"`{flags}`" if flags else "none", *sizes, f"{plan['power']:.0%}", got)


PARTS = {measure: partial(false_certificates, measure) for measure in sim.MEASURES} | {
    part.__name__: part for part in (lopsided, power, early, plans)
}


def main(parts, description, runs):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--runs", type=int, default=runs)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for part in arguments.parts or parts:
        parts[part](arguments.runs)


if __name__ == "__main__":
    main(PARTS, __doc__, runs=2000)

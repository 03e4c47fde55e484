"""How often a release passes the gate on a spot check, and how many labels that takes.

    python benchmarks/release.py risk|labels [RUNS]

Labels are added in axcal's own draw until the gate is decided, or every item has one. A release
exactly at the pass mark or the margin should pass at most 5% of the time; this exits 1 if one does
more often. Judges and raters are simulated.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.releases import World, labelled, one_release, two_releases

from axcal.stats.corrected import gate_low

SMALL, GROUPED = World(items=200), World(items=300, correlation=0.5)
AT_THE_LIMIT = {
    "1,000 items": World(),
    "200 items": SMALL,
    "groups": GROUPED,
    "few large groups": World(items=300, correlation=0.9, group_size=15),
    "30% skips, and 14% of defects": SMALL._replace(skips=0.3, shy=0.14),
    "judge passes everything": SMALL._replace(tpr=0, tnr=1),
    "judge blind to the defects, groups": GROUPED._replace(tpr=0.1),
}
LOOKS = np.unique([*range(1, 100), *np.geomspace(100, 1000, 47).round().astype(int)])
"""After every label up to 100, and then after each 5% more."""
NO_JUDGE = World(tpr=0, tnr=1)


def worth_a_look(release, mark):
    """To save time, not where the estimate is under two standard errors above the mark.

    The bets ask for about two and a half.
    """
    evidence = labelled(*release, len(release[0].order))
    sample, mark = evidence.sample, evidence.as_score(mark)
    carried = sample.settled_weights.sum() * (0.5 - mark) / len(sample.drawn)
    gains = sample.drawn_weights * np.nan_to_num(sample.worst - mark) + carried
    gains = gains - np.outer(np.linspace(0, 1, 5), sample.control[sample.drawn])
    sums, sizes = gains.cumsum(axis=1), np.arange(1, len(sample.drawn) + 1)
    spread = np.sqrt(np.maximum((gains**2).cumsum(axis=1) - sums**2 / sizes, 0))
    promising = sizes[(sums > 2 * spread).any(axis=0)]
    return [*np.intersect1d(LOOKS, promising).tolist(), len(sizes)]


def labels_to_pass(release, mark):
    """The size of the first sample that passes, or infinity. No failure ends the looking."""
    for size in worth_a_look(release, mark):
        evidence = labelled(*release, size)
        if evidence.as_shown(gate_low(evidence.sample, 0.95)) >= mark:
            return size
    return np.inf


def simulate(make, world, rates, mark, runs):
    rng = np.random.default_rng(0)
    return np.array([labels_to_pass(make(rng, world, *rates), mark) for _ in range(runs)])


def risk(runs):
    print("Passes at the limit", "mark 0.8", "mark 0.5", "margin 0.1", sep="\t")
    gates = [(one_release, [0.8], 0.8), (one_release, [0.5], 0.5), (two_releases, [0.9, 0.8], -0.1)]
    worst = 0
    for name, world in (*AT_THE_LIMIT.items(), ("a third changed", GROUPED._replace(changed=0.3))):
        own = gates if world.changed == 1 else gates[2:]
        risks = [np.isfinite(simulate(make, world, *at, runs)).mean() for make, *at in own]
        worst = max(worst, *risks)
        print(name, *(f"{risk:.1%}" for risk in risks), sep="\t", flush=True)

    sys.exit(bool(worst > 0.05))


def labels(runs):
    print("Items or pairs to pass", "median", "mean", "median, no judge", "mean", sep="\t")
    for name, make, changed, rates, mark in [
        ("0.92 at a mark of 0.8", one_release, 1, [0.92], 0.8),
        ("0.65 at a mark of 0.5", one_release, 1, [0.65], 0.5),
        ("0.9 to 0.9, all changed", two_releases, 1, [0.9, 0.9], -0.1),
        ("0.9 to 0.9, a fifth changed", two_releases, 0.2, [0.9, 0.9], -0.1),
        ("0.7 to 0.8, all changed", two_releases, 1, [0.7, 0.8], -0.1),
    ]:
        figures = []
        for world in (World(changed=changed), NO_JUDGE._replace(changed=changed)):
            count = runs // (2 if make is one_release else 8)
            sizes = np.minimum(simulate(make, world, rates, mark, count), world.items)
            figures += [f"{np.median(sizes):.0f}", f"{sizes.mean():.0f}"]
        print(name, *figures, sep="\t", flush=True)


if __name__ == "__main__":
    {"risk": risk, "labels": labels}[sys.argv[1]](int(sys.argv[2]) if len(sys.argv) > 2 else 400)

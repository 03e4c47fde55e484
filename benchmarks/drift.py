"""How often `drift` raises a false alarm, and how often it catches a 15-point fall in TPR.

    python benchmarks/drift.py [RUNS]

Each simulated judge has TPR and TNR 0.90. Only judges that passed certification on the old
verdicts are tested, since the luck that helped them pass is a source of false alarms.
"""

import sys

import numpy as np

from axcal.certificates.drift import SIZE, compare_rates, runs_for
from axcal.stats.bounds import rate_bounds

RATE, FALL, THRESHOLD = 0.9, 0.15, 0.8


def chances(rng, count, consistency):
    """Each item's chance of a right verdict, such that two runs agree this often."""
    correlation = 1 - (1 - consistency) / (2 * RATE * (1 - RATE))
    if correlation > 0.999:
        return (rng.random(count) < RATE).astype(float)
    weight = 1 / max(correlation, 1e-6) - 1
    return rng.beta(RATE * weight, (1 - RATE) * weight, count)


def alarm(rng, items, consistency, change):
    fell = False
    for name in ("tpr", "tnr"):
        while True:
            right = chances(rng, items, consistency)
            before = rng.random(items) < right
            if rate_bounds(before, np.arange(items), 0.95).low >= THRESHOLD:
                break
        if name == "tpr" and change == "noise":
            right = right * (1 - FALL / RATE)
        elif name == "tpr" and change == "items":
            right = right * (rng.random(items) > FALL / RATE)
        count, runs = runs_for(name, SIZE, items)
        after = rng.random((count, runs)) < right[:count, None]
        fell |= compare_rates("c", name, before[:count], after, criteria=1).fell
    return fell


def simulate(items, consistency, change, runs):
    rng = np.random.default_rng([items, round(100 * consistency)])
    return np.mean([alarm(rng, items, consistency, change) for _ in range(runs)])


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    print("| Items of each class | Consistency | False alarms | Caught: noise | Caught: items |")
    print("|---|---|---|---|---|")
    for items in (50, 100, 150, 400):
        for consistency in (0.9, 0.95, 1.0):
            shares = [simulate(items, consistency, c, runs) for c in (None, "noise", "items")]
            print(f"| {items} | {consistency:.2f} | {' | '.join(f'{s:.1%}' for s in shares)} |")

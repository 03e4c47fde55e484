"""How often a release passes `grade --min-pass-rate` and `compare --no-worse`.

    python benchmarks/release.py [RUNS]

A release exactly at the pass mark or the margin should pass at most 5% of the time, and this exits
1 if one does more often. Those figures and the power count only the runs in which the judge was
certified; `certified` is their share.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.releases import World, certified_rates, margin, pass_mark, share_passing

WORLDS = [
    World(0.9, 0.9, 0, 300),
    World(0.9, 0.9, 0.5, 100),
    World(0.87, 0.97, 0.8, 300),
    World(0.97, 0.97, 0.5, 300),
]
REPEATED = [World(0.9, 0.9, 0.3, 5), World(0.9, 0.9, 0.3, 20), World(0.9, 0.9, 0.8, 20)]


def main(runs):
    worst = 0.0

    def row(title, gate, world, at_limit, better, **rest):
        nonlocal worst
        risk = share_passing(gate, world, runs, **at_limit, **rest)
        power = share_passing(gate, world, runs // 4, **better, **rest)
        worst = max(worst, risk)
        certified = certified_rates(world, runs)[1]
        print(
            title, *world, f"{certified:.0%}", f"{risk:.1%}", f"{power:.0%}", sep="\t", flush=True
        )

    print("gate", *World._fields, "certified", "at the limit", "power", sep="\t")
    for world in WORLDS:
        row("mark 0.8, or 0.95", pass_mark, world, {"rate": 0.8}, {"rate": 0.95}, mark=0.8)
        row("mark 0.5, or 0.65", pass_mark, world, {"rate": 0.5}, {"rate": 0.65}, mark=0.5)
        row(
            "100 labels, mark 0.8",
            pass_mark,
            world,
            {"rate": 0.8},
            {"rate": 0.95},
            mark=0.8,
            labelled=100,
        )
        row("margin 0.1, or no loss", margin, world, {"new": 0.8}, {"new": 0.9}, old=0.9)
    for world in REPEATED:
        row("margin, 30 trials", margin, world, {"new": 0.8}, {"new": 0.9}, old=0.9, trials=30)
    sys.exit(worst > 0.05)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)

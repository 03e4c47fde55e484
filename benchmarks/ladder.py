"""How far apart are a judge's rates on planted and on real defects? On BEGIN and SummEdits.

    python benchmarks/ladder.py DATA --store FILE

Verdicts are stored, so a run can be stopped and resumed, or made in parts with --judge and --set.
"""

import argparse
from pathlib import Path
from random import Random

import axcal
from axcal.core.items import SEVERITIES, Item
from axcal.core.rubric import Criterion
from axcal.degradation.planting import plant
from axcal.degradation.recipes import load_recipes
from axcal.formats.documents import Document
from axcal.formats.rubrics import read_rubric
from axcal.judges.base import Call, Judge, cut
from axcal.judges.registry import read_judges
from axcal.running.runner import Runner, run_sync

JUDGES = {
    "overlap": {"kind": "overlap"},
    "nli-deberta-v3-small": {"kind": "local", "model": "cross-encoder/nli-deberta-v3-small"},
    "nli-deberta-v3-base": {"kind": "local", "model": "cross-encoder/nli-deberta-v3-base"},
    "flan-t5-base": {"kind": "local", "model": "google/flan-t5-base"},
}
SIZES = {"begin": 100, "summedits": 20}
"""Items in each cell. SummEdits' documents cost ten times as much to read."""

Rates = dict[str, float]


def cells(name: str, data: Path, criterion: Criterion, size: int) -> dict[str, list[Item]]:
    """Samples of the good items, the real defects, and the default planting by severity."""
    items = axcal.load_dataset(name, source=data).items
    good = [item for item in items if item.labels.get(criterion.id) == "pass"]
    pools = {"good": good, "human": [i for i in items if i.labels.get(criterion.id) == "fail"]}
    variants = plant(good, [criterion], load_recipes(["defect"], Path()), seed=0).variants
    pools |= {s: [v for v in variants if v.edit and v.edit.severity == s] for s in SEVERITIES}
    return {
        cell: sorted(pool, key=lambda item: Random(item.id).random())[:size]
        for cell, pool in pools.items()
    }


async def measure(
    store: Path, name: str, judge: Judge, criterion: Criterion, samples: dict[str, list[Item]]
) -> Rates:
    """The share of each cell that the judge gets right; an error or a skip is wrong."""
    rates = {}
    async with Runner(store) as runner:
        for cell, items in samples.items():
            answers = await runner.judge(name, judge, [Call(item, (criterion,)) for item in items])
            outcomes = [cut(a.verdicts[criterion.id], judge.threshold).outcome for a in answers]
            rates[cell] = outcomes.count("pass" if cell == "good" else "fail") / len(items)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with local copies of the public sets")
    parser.add_argument("--store", type=Path, required=True)
    parser.add_argument("--judge", action="append", choices=JUDGES)
    parser.add_argument("--set", action="append", choices=SIZES)
    parser.add_argument("--size", type=int, help="items in each cell")
    args = parser.parse_args()

    criterion = read_rubric("builtin:groundedness").criteria[0]
    judges = read_judges(Document({"judges": JUDGES}, "ladder", Path()))
    print("| Data | Judge | TNR | Blatant | Moderate | Subtle | Human-labelled |")
    print("|---" * 7 + "|")
    for name in args.set or SIZES:
        samples = cells(name, args.data, criterion, args.size or SIZES[name])
        for judge in args.judge or JUDGES:
            rates = run_sync(measure(args.store, judge, judges[judge], criterion, samples))
            shown = " | ".join(f"{rates[cell]:.2f}" for cell in ("good", *SEVERITIES, "human"))
            print(f"| {name} | {judge} | {shown} |")


if __name__ == "__main__":
    main()

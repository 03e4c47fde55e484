"""How often a pattern is claimed where there is none, and what is found on BEGIN.

    python benchmarks/patterns.py DATA [--runs N]

The simulated judges err at random on BEGIN's real replies, with their real metadata and groups.
Their reasons have one wording for each verdict, and quote the reply.
"""

import argparse
import os
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import binomtest

import axcal
from axcal.certification.cases import Case
from axcal.certification.judge_run import JudgedItem
from axcal.certification.mistakes.patterns import find_patterns
from axcal.core.items import Item
from axcal.core.rubric import Criterion, Rubric

RUBRIC = Rubric(name="begin", version="1", criteria=(Criterion(id="grounded", text="Grounded"),))
REASONS = {"pass": "Every claim is supported, as in", "fail": "The source never says"}
OTHER = {"pass": "fail", "fail": "pass"}

SETTINGS = (
    ("45 items", 45, False),
    ("300 items", 300, False),
    ("45 items, whole groups wrong together", 45, True),
    ("300 items, whole groups wrong together", 300, True),
)


def patterns_at_random(items: list[Item], size: int, together: bool, seed: int) -> bool:
    rng = np.random.default_rng(seed)
    groups = np.unique([item.group for item in items], return_inverse=True)[1]
    chosen = np.argsort(rng.permutation(groups.max() + 1)[groups])[:size]
    draws = rng.random(len(items))[groups] if together else rng.random(len(items))
    rates, rows = {"fail": rng.uniform(0.1, 0.5), "pass": rng.uniform(0.05, 0.3)}, []
    for index in chosen:
        item, truth = items[index], items[index].labels["grounded"]
        said = OTHER[truth] if draws[index] < rates[truth] else truth
        verdict = axcal.Verdict(said, reason=f"{REASONS[said]} {item.text[:40]}")
        rows.append(JudgedItem("grounded", item, Case(index, "human", truth), [verdict], None))
    return bool(find_patterns(rows, groups.tolist(), RUBRIC))


def on_begin(items: list[Item]) -> None:
    config = {"rubric": "builtin:groundedness", "labelled": items, "degradations": []}
    result = axcal.calibrate(config | {"judges": {"words": {"kind": "overlap"}}})
    system = {item.id: item.metadata["model_name"] for item in items}
    bad = result.items[result.items.truth == "fail"]
    counts, missed = (Counter(map(system.get, x.id)) for x in (bad, bad[bad.verdict != "fail"]))
    print("Missed:", ", ".join(f"{name} {missed[name]} of {n}" for name, n in counts.items()))
    for pattern in result.judges["words"].patterns:
        print(pattern.note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with local copies of the public sets")
    parser.add_argument("--runs", type=int, default=400)
    args = parser.parse_args()
    data = args.data.resolve()
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        found = axcal.load_dataset("begin-test", source=data, output="begin.jsonl").items
        items = [item for item in found if item.labels.get("grounded") in OTHER]
        for title, *setting in SETTINGS:
            count = sum(patterns_at_random(items, *setting, seed) for seed in range(args.runs))
            low, high = binomtest(count, args.runs).proportion_ci()
            print(f"{title}: a pattern in {count} of {args.runs} runs ({low:.1%} to {high:.1%})")
        on_begin(items)


if __name__ == "__main__":
    main()

"""What tuning gains on untouched groups of BEGIN and SummEdits, and what a cascade saves.

    python benchmarks/tuning.py DATA FOLDER [--set NAME]

Verdicts are stored in FOLDER, so a run can be stopped and resumed.
"""

import argparse
import os
import shutil
from pathlib import Path
from typing import Any

import yaml

import axcal

WORDS = {"kind": "overlap"}
SMALL = {"kind": "local", "model": "cross-encoder/nli-deberta-v3-small"}
Config = dict[str, Any]

UNPLANTED: Config = {"degradations": [], "waive": {}, "stop_early": False}
BOTH = {"kind": "stack", "members": [SMALL, WORDS]}
JUDGES: dict[str, Config] = {"words": WORDS, "nli": SMALL, "both": BOTH}


def begin(data: Path) -> Config:
    axcal.load_dataset("begin-test", source=data, project="begin")
    config: Config = yaml.safe_load(Path("begin/axcal.yaml").read_text(encoding="utf-8"))
    return config | {key: f"begin/{config[key]}" for key in ("labelled", "tuning")}


def summedits(data: Path) -> Config:
    """Its documents are slow to read, so this takes every fourth summary and plants nothing."""
    items = axcal.load_dataset("summedits", source=data, output="summedits.jsonl").items[::4]
    return {"rubric": "builtin:groundedness", "labelled": items, "tuning": 0.4, "degradations": []}


def measure(config: Config, judge: Config, *, tuned: bool = False) -> tuple[Any, Any]:
    """The judge's result on the certification items' human labels, and its confusion counts."""
    config = config | {"judges": {"judge": judge}}
    shutil.rmtree("certificates", ignore_errors=True)  # Each judge is measured as the first.
    if tuned:
        Path("tuned/judge.yaml").unlink(missing_ok=True)
        found = axcal.tune(config).judges["judge"]
        config["judges"] = {"judge": judge | {"tuned": found.file is not None}}
    result = axcal.certify(config | UNPLANTED, quiet=True).judges["judge"]
    return result, result.criteria["grounded"].confusion


def gains(name: str, config: Config) -> None:
    print("\n| Data | Judge | Items | Errors before | After | TPR | TNR |\n" + "|---" * 7 + "|")
    best: Any = None
    for title, judge in JUDGES.items():
        before = best if judge["kind"] == "stack" else measure(config, judge)[1]
        best = min(filter(None, (best, before)), key=lambda c: c.fn + c.fp)
        both = (before, after := measure(config, judge, tuned=True)[1])
        errors = " | ".join(str(c.fn + c.fp) for c in both)
        tpr = " to ".join(f"{c.tp / (c.tp + c.fn):.2f}" for c in both)
        tnr = " to ".join(f"{c.tn / (c.tn + c.fp):.2f}" for c in both)
        items = after.tp + after.fn + after.fp + after.tn
        print(f"| {name} | {title} | {items:,} | {errors} | {tpr} | {tnr} |", flush=True)


def savings(config: Config) -> None:
    """Cost is the time that each member's stored answers took."""
    cascade = {"kind": "cascade", "members": [WORDS, SMALL]}
    dearest, _ = measure(config, SMALL)
    print(f"\nThe dearest member alone: {dearest.criteria['grounded'].accuracy:.3f}\n")
    print(
        "| Tuned with | Accuracy | Passed on | Time | Planted caught | Status |\n"
        + "|---" * 6
        + "|"
    )
    for title, own in ("Planted defects", config), ("Human labels only", config | UNPLANTED):
        found, _ = measure(own, cascade, tuned=True)
        first, last = found.members
        cost = last.share + first.seconds_per_call / dearest.seconds_per_call
        judges = {"judge": cascade | {"tuned": True}}
        shutil.rmtree("certificates", ignore_errors=True)
        whole = axcal.certify(config | {"judges": judges, "stop_early": False}, quiet=True).judges[
            "judge"
        ]
        caught = [
            f"{c.value:.2f}" for c in whole.checks if c.name in ("tpr_blatant", "tpr_moderate")
        ]
        figures = f"{found.criteria['grounded'].accuracy:.3f} | {last.share:.0%} | {cost:.0%}"
        print(f"| {title} | {figures} | {', '.join(caught)} | {whole.status} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with local copies of the public sets")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", action="append", choices=("begin", "summedits", "cascades"))
    args = parser.parse_args()
    data, sets = args.data.resolve(), args.set or ("begin", "summedits", "cascades")
    args.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(args.folder)
    if "begin" in sets:
        gains("BEGIN", begin(data))
    if "summedits" in sets:
        gains("SummEdits", summedits(data))
    if "cascades" in sets:
        savings(begin(data))


if __name__ == "__main__":
    main()

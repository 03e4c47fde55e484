"""How often a spot check's 95% interval holds the rate that people gave a real system.

    python benchmarks/corrected.py DATA [--draws 400] [--peers PYTHON]

DATA has BEGIN's test split under `begin/` and DevAI under `devai/`. For each ordered pair of
BEGIN's systems, the overlap judge is tuned and certified on the first, and 60 of the second's
replies get their published labels. DevAI's recorded judge is the same whichever system came first.

PYTHON is that of an environment with ppi-python and cje-eval, which then get the same draws. Exits
1 if a coverage is under 95%, or the mean width over the systems is above 0.22.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.releases import labelled, new_texts, scores

import axcal
from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.grading.draw import Draw
from axcal.grading.scores import Scores, expected_score
from axcal.judges.base import cut
from axcal.judges.outcomes import confidence_of
from axcal.judges.overlap import OverlapJudge

LABELS = 60
RUBRIC = """\
name: chat
version: "1"
criteria:
  - {id: grounded, text: It keeps to its source, passes: All is in the context, fails: Some is not}
"""
CONFIG = """\
rubric: rubric.yaml
labelled: labelled.jsonl
tuning: 0.3
degradations: []
policy: {level: basic}
judges: {words: {kind: overlap, threshold: tuned}}
"""


def begin(folder):
    systems = defaultdict(list)
    with (folder / "begin_test_wow.tsv").open(encoding="utf-8") as file:
        for n, row in enumerate(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)):
            texts = {"query": row["message"], "context": row["knowledge"]}
            label = "pass" if row["begin_label"] == "Fully attributable" else "fail"
            item = Item(id=str(n), response=row["response"], labels={"grounded": label}, **texts)
            systems[row["model_name"]].append(item)
    for first, items in sorted(systems.items()):
        status, threshold = certified(items)
        for second in sorted(systems.keys() - {first}):
            own = systems[second]
            good = np.array([item.labels["grounded"] == "pass" for item in own])
            group = np.unique([item.context for item in own], return_inverse=True)[1]
            yield f"{first} ({status})", second, good, overlap(own, threshold), group


def certified(items):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = "".join(json.dumps(item.to_dict()) + "\n" for item in items)
        for file, text in {"rubric.yaml": RUBRIC, "axcal.yaml": CONFIG}.items():
            (folder / file).write_text(text, encoding="utf-8")
        (folder / "labelled.jsonl").write_text(lines, encoding="utf-8")
        result = axcal.certify(folder, quiet=True).to_dict()
    return result["status"], result["judges"]["words"]["criteria"]["grounded"]["threshold"]


def overlap(items, threshold):
    """As `grade` scores them, also at a threshold that earned no certificate."""
    judge, criterion = OverlapJudge(kind="overlap", threshold=threshold), Criterion(id="", text="")
    verdicts = [cut(judge._verdict(item), threshold) for item in items]
    sure = [axcal.Verdict(v.outcome, confidence=confidence_of(judge, [v])) for v in verdicts]
    return np.array([expected_score(criterion, verdict) for verdict in sure])


def devai(folder):
    for system in sorted(path for path in folder.iterdir() if path.is_dir()):
        rows = []
        for task, path in enumerate(sorted(system.glob("human_as_a_judge/*.json"))):
            files = (path, system / "agent_as_a_judge" / "gray_box" / path.name)
            both = (json.loads(file.read_bytes())["requirements"] for file in files)
            rows += [(a["satisfied"], b["satisfied"], task) for a, b in zip(*both, strict=True)]
        good, judged, group = np.array(rows, int).T
        yield "any", system.name, good.astype(bool), judged.astype(float), group


def spot_checks(good, judged, group, draws):
    """The drawn items and axcal's interval. Other hashes stand for the texts in each draw."""
    rng, none = np.random.default_rng(0), np.zeros(len(good), bool)
    for _ in range(draws):
        draw = Draw.of_items(new_texts(rng, len(good)), group)
        evidence = labelled(draw, Scores(judged, none, ~none), scores(good, none), LABELS)
        rate = evidence.corrected(0.95)
        yield draw.order[:LABELS], (rate.low, rate.high)


def summary(intervals, truth):
    low, high = np.clip(np.array(intervals, float), 0, 1).T
    return ((low <= truth) & (truth <= high)).mean(), np.nanmean(high - low)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--peers")
    options = parser.parse_args()
    cases = [*begin(options.data / "begin"), *devai(options.data / "devai")]
    drawn, found = [], {"axcal": []}
    for _, _, *release in cases:
        samples, intervals = zip(*spot_checks(*release, options.draws), strict=True)
        drawn.append([*(column.tolist() for column in release), np.array(samples).tolist()])
        found["axcal"].append(intervals)
    if options.peers:
        command = [options.peers, Path(__file__).with_name("corrected_peers.py")]
        done = subprocess.run(command, input=json.dumps(drawn).encode(), stdout=-1, check=True)
        found |= json.loads(done.stdout)

    print("certified on", "release", "people", "judge", *found, sep="\t")
    widths, lowest = {name: defaultdict(list) for name in found}, dict.fromkeys(found, 1)
    for n, (first, second, good, judged, _) in enumerate(cases):
        cells = []
        for name, intervals in found.items():
            held, width = summary(intervals[n], good.mean())
            lowest[name] = min(lowest[name], held)
            widths[name][second].append(width)
            cells.append(f"{held:.1%} {width:.3f}")
        print(first, second, f"{good.mean():.2f}", f"{(judged > 0.5).mean():.2f}", *cells, sep="\t")
    means = {name: np.mean([*map(np.mean, own.values())]) for name, own in widths.items()}
    for name in found:
        print(f"{name}: lowest coverage {lowest[name]:.1%}, mean width {means[name]:.3f}")
    sys.exit(bool(lowest["axcal"] < 0.95 or means["axcal"] > 0.22))


if __name__ == "__main__":
    main()

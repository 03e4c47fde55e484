"""What daily spot checks do to a certificate, and how long `monitor` takes.

    python benchmarks/monitoring.py simulate [RUNS]
    python benchmarks/monitoring.py begin DATA [SEED]
    python benchmarks/monitoring.py year

`simulate` labels 20 of each day's items in axcal's own draw, for judges of known rates. `begin`
replays the replies of two systems in BEGIN's test split as days, with their published labels.
`year` times the command. Each exits 1 if a figure misses its limit.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from corrected import CONFIG, RUBRIC
from support.monitoring import certified, day
from support.releases import World, one_release

import axcal
from axcal.certificates.certificate import held_certificate
from axcal.certificates.findings import watched_hash
from axcal.core.policy import LEVELS
from axcal.formats.tables.reading import read_table, write_table
from axcal.measuring.observations import code_of
from axcal.monitoring.records import CheckedVerdict, RunRecord, read_records, write_records
from axcal.monitoring.watch import Watch
from axcal.project.loading import load_project

LABELS, GOOD, DAYS = 20, 0.85, 90
START = datetime.now(UTC)


class Desk:
    """A project whose judge holds a certificate at `level`, which is also its policy."""

    def __init__(self, folder, level):
        self.project = load_project(certified(folder / level, 60, 60, policy={"level": level}))
        self.criterion = self.project.rubric["grounded"]
        held = held_certificate(self.project, "mine")
        own = held.criteria["grounded"].model_copy(update={"level": level})
        self.certificate = held.model_copy(update={"criteria": {"grounded": own}})
        self._codes = [code_of(label, self.criterion.scale) for label in ("fail", "pass")]
        self._about = {
            "criterion": "grounded",
            "wording": held.wording_hash("grounded"),
            "judge": "mine",
            "judge_hash": watched_hash(held),
        }

    def records(self, rng, worlds):
        """One a day, each of a new release."""
        return [self._record(rng, world, number) for number, world in enumerate(worlds)]

    def _record(self, rng, world, number):
        draw, judged, people = one_release(rng, world, GOOD)
        checked = [
            CheckedVerdict.of(
                f"{draw.texts[item]:x}",
                f"{number}-{draw.group[item]}",
                truth=self._codes[int(people.value[item])],
                verdict=self._codes[int(judged.value[item])],
            )
            for item in draw.order[:LABELS]
        ]
        at = START + timedelta(days=number)
        return RunRecord(
            at=at, release=draw.release, checked=checked, unbroken=LABELS, **self._about
        )

    def findings(self, records):
        policy = self.project.config.policy.of("grounded")
        return Watch(
            criterion=self.criterion,
            policy=policy,
            certificate=self.certificate,
            records=records,
            findings=[],
        ).new_findings()

    def day_withdrawn(self, records):
        """The test is sequential, so the last day's finding names the day of the first alarm."""
        fallen = [found.release for found in self.findings(records) if found.finding == "withdrawn"]
        return 1 + [record.release for record in records].index(fallen[0]) if fallen else np.inf

    def day_raised(self, records, level):
        """To save time, it tries only days when both rates are 1.5 standard errors above it."""
        floor = LEVELS[level].rate
        truth = np.array([[item.truth for item in record.checked] for record in records])
        right = truth == [[item.verdict for item in record.checked] for record in records]
        promising = np.ones(len(records), bool)
        for code in self._codes:
            count, hits = ((rows & (truth == code)).sum(axis=1).cumsum() for rows in (True, right))
            promising &= hits - floor * count > 1.5 * np.sqrt(floor * (1 - floor) * count)
        for days in np.flatnonzero(promising) + 1:
            shown = [f.level for f in self.findings(records[:days]) if f.finding == "shown"]
            if any(LEVELS[found].rate >= floor for found in shown if found):
                return days
        return np.inf


def simulate(folder, runs="1000"):
    runs, rng = int(runs), np.random.default_rng(0)
    basic, standard = Desk(folder, "basic"), Desk(folder, "standard")
    plain, within_limits = World(items=100), []

    at_standard = plain._replace(tpr=0.8, tnr=0.8)
    for name, world in {
        "0.8 / 0.8": at_standard,
        "0.8 / 0.8, in groups": at_standard._replace(correlation=0.5),
        "0.9 / 0.9": plain,
    }.items():
        days = [standard.day_withdrawn(standard.records(rng, [world] * DAYS)) for _ in range(runs)]
        within_limits.append((share := np.isfinite(days).mean()) <= 0.05)
        print(f"{name}: withdrawn from standard in {DAYS} days", f"{share:.1%}", flush=True)

    for good_days in (0, 59):
        worlds = [plain] * good_days + [plain._replace(tpr=0.5)] * 60
        days = [standard.day_withdrawn(standard.records(rng, worlds)) for _ in range(runs // 4)]
        median, most = np.quantile(np.array(days) - good_days, [0.5, 0.9], method="higher")
        within_limits.append(median <= 14)
        print(f"TPR 0.5 from day {good_days + 1}: median {median:.0f} days, 90% by {most:.0f}")

    for desk, level, tpr, tnr, count in [
        (basic, "standard", 0.8, 0.99, runs),
        (standard, "strict", 0.9, 0.995, runs),
        (basic, "standard", 0.95, 0.95, runs // 20),
    ]:
        worlds = [plain._replace(tpr=tpr, tnr=tnr)] * DAYS
        days = np.array([desk.day_raised(desk.records(rng, worlds), level) for _ in range(count)])
        within_limits.append(tpr > LEVELS[level].rate or np.isfinite(days).mean() <= 0.05)
        figures = f"{np.isfinite(days).mean():.1%}, median day {np.median(days):.0f}"
        print(f"{tpr} / {tnr}: raised to {level} in {DAYS} days", figures, flush=True)
    return all(within_limits)


def replies(data, system, seed):
    """In the order of their knowledge, so that few sources are on both sides of a cut."""
    with (data / "begin" / "begin_test_wow.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    sources = sorted({row["knowledge"] for row in rows})
    place = dict(zip(sources, np.random.default_rng(seed).permutation(len(sources)), strict=True))
    items = [
        {"id": f"reply-{n}", "query": row["message"], "context": row["knowledge"]}
        | {"response": row["response"]}
        | {"grounded": "pass" if row["begin_label"] == "Fully attributable" else "fail"}
        for n, row in enumerate(rows)
        if row["model_name"] == system
    ]
    return sorted(items, key=lambda item: place[item["context"]])


def begin(folder, data, seed="0"):
    """The judge is certified on gpt2's replies, of which 350 are then the first week."""
    old, new = (replies(Path(data), system, int(seed)) for system in ("gpt2", "t5"))
    lines = [json.dumps(item | {"labels": {"grounded": item["grounded"]}}) for item in old]
    size = 50
    files = {"rubric.yaml": RUBRIC, "axcal.yaml": CONFIG, "labelled.jsonl": "\n".join(lines)}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(f"On {len(old)} of gpt2's replies:", axcal.certify(folder, quiet=True).status)

    people = {}
    for system, items in (("gpt2", old[-350:]), ("t5", new)):
        for start in range(0, len(items) - size + 1, size):
            if not axcal.verify(folder):
                break
            name, today = f"{system}-{start // size + 1}", items[start : start + size]
            labels = {item["response"]: item.pop("grounded") for item in today}
            people[name] = np.mean([labels[item["response"]] == "pass" for item in today])
            file, sheet = folder / f"{name}.jsonl", folder / f"{name}.csv"
            write_table(file, today)
            axcal.label(config=folder, spot_check=file, size=LABELS, output=sheet)
            by_id = {item["id"]: labels[item["response"]] for item in today}
            rows = [row | {"label": by_id[row["id"]]} for _, row in read_table(sheet)]
            write_table(sheet, [row | {"rater": "BEGIN"} for row in rows])
            axcal.grade(file, folder, labels=sheet, name=name)

    result, held = axcal.monitor(folder, report=folder / "trend.html"), []
    print("day", "people", "judge", "corrected", sep="\t")
    for run in result.runs:
        judge, rate = run.criteria["grounded"].totals.figures[""]
        held.append(rate.low <= people[run.name] <= rate.high)
        figures = f"{rate.value:.2f} ({rate.low:.2f} to {rate.high:.2f})"
        print(run.name, f"{people[run.name]:.2f}", f"{judge.value:.2f}", figures, sep="\t")
    print(f"The interval held on {sum(held)} of {len(held)} days.")
    print(*(f"{alarm.run}: {alarm.message}" for alarm in result.alarms))
    # One miss in a dozen days is within chance for a 95% interval.
    return np.mean(held) >= 0.9 and [alarm.run[:2] for alarm in result.alarms] == ["t5"]


def year(folder):
    desk = Desk(folder, "standard")
    day(shop := certified(folder / "one-day"), 1, LABELS, good=85, bad=15)
    totals = read_records(load_project(shop))[0].totals
    worlds = [World(items=100, tpr=0.95, tnr=0.95)] * 365
    for number, record in enumerate(desk.records(np.random.default_rng(0), worlds), 1):
        named = record.model_copy(update={"name": f"day {number}", "totals": totals})
        write_records(desk.project, [named])
    command, seconds = [sys.executable, "-m", "axcal", "monitor", desk.project.folder], []
    for _ in range(5):
        started = time.perf_counter()
        shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        seconds.append(time.perf_counter() - started)
    print(shown.splitlines()[0], f"in {min(seconds):.2f} to {max(seconds):.2f} s")
    return max(seconds) < 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        part = {"simulate": simulate, "begin": begin, "year": year}[sys.argv[1]]
        sys.exit(not part(Path(scratch), *sys.argv[2:]))

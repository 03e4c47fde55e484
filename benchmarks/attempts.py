"""Can honest work overfit a certificate, and does a good judge get through with nothing to set?

python benchmarks/attempts.py [PART ...] [--runs 2000]

A whole `certify` is too slow for thousands of runs. So `Team` gives each try to axcal's decision
directly, and its first runs are made with `axcal init` and `axcal certify` too: the benchmark stops
unless both count the same items at the same risk, and reach the same status.
"""

import os
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from decision import main, row, sim, table
from scipy.special import betaincinv, ndtri

import axcal
from axcal.certificates.certifying import account_of
from axcal.certification.account import OPEN_SHARE
from axcal.core.policy import LEVELS, Thresholds, attempt_share
from axcal.decision.decide import rejected_on_open_items
from axcal.measuring.observations import FAIL, PASS
from axcal.project.loading import load_project
from axcal.stats.bounds import binary_kappa

TRIES = 10
BASIC = Thresholds(level="basic")
JUDGE = """\
import os
import re

def judge(item, criterion):  # Version {version}.
    number = int(re.search(r"\\d+", item.text)[0])
    return ("pass", "fail")[int(os.environ["VERDICTS"][number])]
"""


class Team:
    """One body of labels, and the tries that are made on it."""

    def __init__(self, truth, is_open):
        self.truth, self.is_open = truth, is_open
        self.attempts, self.versions, self.last = 0, set(), None

    def certify(self, verdicts, version=0):
        """Whether a judge is certified on as many labels as it has verdicts."""
        size = len(verdicts)
        evidence = sim.rows("human", self.truth[:size], verdicts)
        self.versions.add(version)
        if open_items_reject(sim.subset(evidence, self.is_open[:size])):
            self.last = (int(self.is_open[:size].sum()), 0.0)
            return False
        if len(self.versions) > 1:
            evidence = sim.subset(evidence, ~self.is_open[:size])
        self.attempts += 1
        share = attempt_share(self.attempts)
        self.last = (len(evidence.item), round(BASIC.risk(share), 9))
        return could_pass(evidence, BASIC, share) and sim.certified(evidence, BASIC, share)


class RealTeam(Team):
    """Makes each try with `axcal certify` too, under the config that `axcal init` writes."""

    def __init__(self, truth, folder):
        self.folder, self.truth = Path(folder), truth
        self.write(150)
        assert axcal.init(folder, source=self.folder / "labelled.csv").level == "basic"
        config = yaml.safe_load((self.folder / "axcal.yaml").read_text())
        (self.folder / "judge.py").write_text(JUDGE)
        judge = {"kind": "python", "function": "judge:judge", "ignore": ["VERDICTS"]}
        (self.folder / "axcal.yaml").write_text(yaml.dump(config | {"judges": {"j": judge}}))
        self.write(len(truth))
        account = account_of(load_project(folder))
        opened = [int(item.id) for item in account.split.tuning.labelled]
        super().__init__(truth, np.isin(np.arange(len(truth)), opened))

    def write(self, size):
        rows = {
            "id": range(size),
            "response": [f"Order {n} has left the depot." for n in range(size)],
            "label": np.where(self.truth[:size] == FAIL, "fail", "pass"),
        }
        pd.DataFrame(rows).to_csv(self.folder / "labelled.csv", index=False)

    def certify(self, verdicts, version=0):
        self.write(len(verdicts))
        (self.folder / "judge.py").write_text(JUDGE.format(version="x" * version))
        os.environ["VERDICTS"] = "".join(str(int(verdict == FAIL)) for verdict in verdicts)
        result = axcal.certify(self.folder, quiet=True, fresh=True)
        [own] = result.judges["j"].criteria.values()
        counted = next(check.n for check in result.judges["j"].checks if check.name == "accuracy")
        certified = super().certify(verdicts, version)
        real = (bool(axcal.verify(self.folder, min_level="basic")), counted, own.attempt.risk)
        assert real == (certified, *self.last), (real, certified, self.last)
        return certified


def open_items_reject(evidence):
    """The decision is asked only where a rate's bound, the accuracy or kappa could fail."""
    cells = np.bincount(2 * (evidence.truth == PASS) + (evidence.verdicts[:, 0] == PASS), None, 4)
    tp, fn, fp, tn = cells.tolist()
    highs = betaincinv([tp + 1, tn + 1], [fn + 1e-9, fp + 1e-9], BASIC.confidence)
    rates = (*highs, (tp + tn) / cells.sum())
    if min(rates) > BASIC.min_tpr and binary_kappa(tp, fn, fp, tn) > BASIC.min_kappa:
        return False
    return rejected_with(tp, tp + fn, tn, tn + fp)


@cache
def rejected_with(*counts):
    return rejected_on_open_items(sim.labels(*counts), BASIC)


def could_pass(evidence, policy, share):
    """Whether both rates would pass on independent items. No decision certifies on less."""
    for truth, floor in ((FAIL, policy.min_tpr), (PASS, policy.min_tnr)):
        right = evidence.verdicts[evidence.truth == truth, 0] == truth
        if not betaincinv(right.sum(), (~right).sum() + 1, policy.risk(share)) >= floor - 1e-9:
            return False
    return True


def judged(rng, truth, tpr, tnr):
    right = rng.random(len(truth)) < np.where(truth == FAIL, tpr, tnr)
    return np.where(right, truth, PASS + FAIL - truth)


def share_of(story, runs, defects, labels=150, real=2):
    """How often a story of `(rng, team)` ends in a certificate. `real` runs use `certify`."""
    rng, found = np.random.default_rng(0), []
    for run in range(runs):
        truth = np.where(rng.random(labels) < defects, FAIL, PASS)
        if run < real:
            with tempfile.TemporaryDirectory() as folder:
                found.append(story(rng, RealTeam(truth, folder)))
        else:
            found.append(story(rng, Team(truth, rng.random(labels) < OPEN_SHARE)))
    return float(np.mean(found))


def other_judges(rng, team, rates):
    return any(team.certify(judged(rng, team.truth[:150], *rates), n) for n in range(TRIES))


def more_labels(rng, team, rates):
    verdicts = judged(rng, team.truth, *rates)
    return any(team.certify(verdicts[: 150 + 50 * n]) for n in range(TRIES))


def fresh_runs(rng, team, rates):
    return any(team.certify(judged(rng, team.truth[:150], *rates)) for _ in range(TRIES))


def patches(rng, team, rates):
    """Each version is right about every item that was shown, and draws the others anew."""
    truth, shown = team.truth[:150], team.is_open[:150]
    return any(
        team.certify(np.where(shown & (n > 0), truth, judged(rng, truth, *rates)), n)
        for n in range(TRIES)
    )


def ten_tries(runs):
    """One rate is exactly at the threshold of `basic`, the other is 0.99, and 40% are defective."""
    floor = LEVELS["basic"].rate
    table("Ten tries, from 150 labels", "TPR on the threshold", "TNR on the threshold")
    for story in (other_judges, more_labels, fresh_runs, patches):
        on_tpr, on_tnr = (partial(story, rates=rates) for rates in ((floor, 0.99), (0.99, floor)))
        name = story.__name__.replace("_", " ").capitalize()
        row(name, share_of(on_tpr, runs, 0.4, 600, 1), share_of(on_tnr, runs, 0.4, 600, 0))


def power(runs):
    def first_try(rng, team):
        return team.certify(judged(rng, team.truth, 0.9, 0.9))

    def after_tuning(rng, team):
        team.certify(judged(rng, team.truth, 0.4, 0.9))
        return team.certify(judged(rng, team.truth, 0.9, 0.9), version=1)

    table("A 0.9/0.9 judge, 150 labels", "Defective", "Earns basic")
    row("First try", "25%", share_of(first_try, runs, 0.25))
    row("First try", "15%", share_of(first_try, runs, 0.15))
    row("Tuned after a try at TPR 0.4", "25%", share_of(after_tuning, runs, 0.25))


def drawn_by_axcal(group, seed):
    """The first 1,000 items that `axcal label` picks from a pool with these groups."""
    items = [
        {"id": n, "group": f"g{g}", "response": f"Order {n} left."} for n, g in enumerate(group)
    ]
    rubric = {"name": "r", "version": "1", "criteria": [{"id": "c", "text": "It is right"}]}
    with tempfile.TemporaryDirectory() as folder:
        config = {"rubric": rubric, "labelled": items, "seed": seed}
        picked = axcal.label(config=config, size=1000, output=Path(folder) / "sheet.csv")
        return picked.to_frame().id.astype(int).to_numpy()


def large_groups(runs):
    """One rate is exactly 0.8 over a pool of 5,000 items, and the other is 0.99.

    Labels and misses follow probit models with a correlation `r` within a group, and the probit of
    a miss rises by `s` times the logarithm of the group's size.
    """

    def latent(rng, group, r):
        shared = rng.standard_normal(group.max() + 1)[group]
        return r**0.5 * shared + (1 - r) ** 0.5 * rng.standard_normal(len(group))

    def judges(rng, pools, r, s, weak):
        group, drawn = pools[rng.integers(len(pools))]
        truth = np.where(latent(rng, group, r) < ndtri(0.4), FAIL, PASS)
        own, lift = truth == weak, s * np.log(np.bincount(group)[group])
        while True:
            hard = latent(rng, group, r) + lift
            wrong = np.where(own, hard >= np.quantile(hard[own], 0.8), rng.random(len(own)) < 0.01)
            verdicts = np.where(wrong, PASS + FAIL - truth, truth)
            yield sim.rows("human", truth[drawn], verdicts[drawn], group=group[drawn])

    def passes(evidence, labels, policy, share):
        seen = sim.subset(evidence, slice(labels))
        return could_pass(seen, policy, share) and sim.certified(seen, policy, share)

    def ten_judges(rng, labels, **model):
        tries = zip(range(1, TRIES + 1), judges(rng, **model), strict=False)
        return any(passes(judge, labels, sim.POLICY, attempt_share(n)) for n, judge in tries)

    def any_look(rng, **model):
        judge, policy = next(judges(rng, **model)), Thresholds(looks="any")
        return any(passes(judge, n, policy, attempt_share(1)) for n in range(20, 1001, 20))

    rng, zipf = np.random.default_rng(0), np.arange(1, 31) ** -2.2
    shapes = {
        "1": ([1], [1]),
        "Zipf 2.2, at most 30": (np.arange(1, 31), zipf / zipf.sum()),
        "1, and one in 100 of 20": ([1, 20], [0.99, 0.01]),
    }
    pools = {}
    for name, (sizes, chances) in shapes.items():
        groups = (np.repeat(np.arange(5000), rng.choice(sizes, 5000, p=chances)) for _ in range(3))
        pools[name] = [(g[:5000], drawn_by_axcal(g[:5000], n)) for n, g in enumerate(groups)]
    table("Group sizes", "r", "s", "Ten judges, 150 labels", "Ten, 600 labels", "`looks: any`")
    events = partial(ten_judges, labels=150), partial(ten_judges, labels=600), any_look
    lone, skewed, rare = shapes
    for name, r, s in ((lone, 0, 0), (skewed, 0.95, 0), (skewed, 0.8, 0.6), (rare, 0.9, 1.2)):
        model = {"pools": pools[name], "r": r, "s": s}
        cells = (
            [sim.share(partial(event, weak=weak, **model), runs // 4) for weak in (FAIL, PASS)]
            for event in events
        )
        row(name, str(r), str(s), *(f"{tpr:.1%}, {tnr:.1%}" for tpr, tnr in cells))


if __name__ == "__main__":
    main({part.__name__: part for part in (ten_tries, power, large_groups)}, __doc__, runs=2000)

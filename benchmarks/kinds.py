"""Simulated judges on scales, classes, pairs and checklists.

    python benchmarks/kinds.py [thresholds] [looks] [blind] [labels] [coverage]

Each part prints a table. Decisions are those of a first attempt.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import brentq

from axcal.core.policy import LEVELS, Thresholds, attempt_share
from axcal.core.scales import PAIR, PASS_FAIL, Scale
from axcal.decision.decide import Terms, decide
from axcal.decision.levels import reaches
from axcal.decision.measures import measure
from axcal.decision.specs import MEASURES, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Observations, contradiction_code
from axcal.stats.corrected import LabelledSample, interval
from axcal.stats.ordinal import farthest

FIVE = Scale(labels=tuple("12345"), ordered=True)
FOUR_CLASSES = Scale(labels=tuple("wxyz"))
FIRST = Terms(share=attempt_share(1))
ENTRIES = 6


def table(scale, truth, verdicts, group=None, **more):
    group = np.arange(len(truth)) if group is None else group
    found = Observations.of_real_items(
        scale, truth.astype(np.int8), verdicts.astype(np.int8), group
    )
    return replace(found, tolerance=scale.tolerance, **more)


def noisy_scale(rng, n, noise, shares=(0.2,) * 5):
    truth = rng.choice(5, n, p=shares)
    return table(FIVE, truth, np.clip(np.round(truth + 4 * noise * rng.normal(size=n)), 0, 4))


def wild_scale(rng, n, noise):
    """Exact, but for verdicts at the far end of the scale."""
    truth = rng.choice(5, n)
    return table(FIVE, truth, np.where(rng.random(n) < noise, farthest(truth, 5), truth))


def classes(rng, n, noise, shares=(0.25,) * 4):
    truth = rng.choice(4, n, p=shares)
    other = (truth + rng.integers(1, 4, n)) % 4
    return table(FOUR_CLASSES, truth, np.where(rng.random(n) < noise, other, truth))


def pairs(rng, n, noise, longer_wins=0.65):
    """One label in ten is a tie, and half of the judge's misses are contradictions."""
    truth = rng.choice(3, n, p=(0.45, 0.45, 0.1))
    longer = np.where(rng.random(n) < longer_wins, truth % 2, 1 - truth % 2)
    miss = np.where(rng.random(n) < 0.5, contradiction_code(PAIR), truth == 0)
    verdicts = np.where(rng.random(n) < noise, miss, truth)
    return table(PAIR, truth, verdicts, lengths=100 + 50 * np.eye(2, dtype=int)[longer])


def checklists(rng, n, noise):
    """Items of six entries. Some items are done better, and some are harder to judge."""
    group = np.arange(n).repeat(ENTRIES)
    truth = rng.random(len(group)) < rng.beta(2, 2, n)[group]
    wrong = rng.random(len(group)) < noise * rng.choice([0.2, 1.8], n)[group]
    return table(PASS_FAIL, truth, truth ^ wrong, group)


DESIGNS = {
    "scale, noisy": noisy_scale,
    "scale, mostly 4 and 5": partial(noisy_scale, shares=(0.03, 0.05, 0.12, 0.3, 0.5)),
    "scale, rare wild verdicts": wild_scale,
    "classes, even": classes,
    "classes, one in 70%": partial(classes, shares=(0.7, 0.1, 0.1, 0.1)),
    "pairs": pairs,
    "checklists": checklists,
}
ONE_OF_EACH = ("scale, noisy", "classes, even", "pairs", "checklists")


def level_checks(observations, policy, confidence):
    metrics = Metrics(observations, confidence, policy.anytime)
    specs = (spec for spec in specs_for(observations, policy) if spec.name in MEASURES)
    return (measure("", spec, metrics) for spec in specs)


def earns(observations, level, looks=1):
    """The whole decision is slow, so it is made only where the level's own checks pass."""
    policy = Thresholds(level=level, looks=looks)
    checks = level_checks(observations, policy, 1 - policy.risk(FIRST.share))
    if not all(check.outcome == "pass" for check in checks):
        return False
    decision = decide("", observations, policy, terms=FIRST)
    return decision.status == "certified" or reaches(decision.level, level)


def noise_at(design, level):
    """The noise at which the judge's weakest measure is exactly at the level's threshold."""

    def margin(noise):
        everyone = design(np.random.default_rng(0), 100_000, noise)
        checks = level_checks(everyone, Thresholds(level=level), 0.6)
        return min(check.value - check.threshold for check in checks)

    return brentq(margin, 0.001, 0.9, xtol=2e-4)


def thresholds(rng, runs=250):
    print(
        f"Share of {2 * runs} runs, on 100 or 400 labels, in which a judge at a threshold earns it"
    )
    for name, design in DESIGNS.items():
        found = []
        for level in LEVELS:
            noise = noise_at(design, level)
            earned = [earns(design(rng, n, noise), level) for n in (100, 400) for _ in range(runs)]
            found.append(f"{level} {np.mean(earned):.3f}")
        print(f"  {name:28}", *found, flush=True)


def looks(rng, runs=100):
    print(f"The same for standard under `looks: any`: {runs} runs of 10 looks, up to 500 labels")
    for name in ("scale, rare wild verdicts", "classes, one in 70%"):
        noise, earned = noise_at(DESIGNS[name], "standard"), 0
        for _ in range(runs):
            whole = DESIGNS[name](rng, 500, noise)
            parts = (
                table(whole.scale, whole.truth[:n], whole.first[:n]) for n in range(50, 501, 50)
            )
            earned += any(earns(part, "standard", "any") for part in parts)
        print(f"  {name:28} {earned / runs:.3f}", flush=True)


def blind(rng, runs=25):
    print(f"Of {4 * runs} runs on 20 to 2,000 labels, those in which a blind judge earns basic")

    def said(design, verdicts):
        def judged(n):
            found = design(rng, n, 0)
            return replace(found, verdicts=np.resize(verdicts(found), found.verdicts.shape))

        return judged

    judges = {
        f"{name}: always the commonest": said(design, lambda t: np.bincount(t.truth).argmax())
        for name, design in DESIGNS.items()
    }
    judges["pairs: the first, in both orders"] = said(pairs, lambda t: contradiction_code(PAIR))
    judges["pairs: the first, in one order"] = said(pairs, lambda t: 0)
    for share in (0.65, 0.9, 1):
        design = partial(pairs, longer_wins=share)
        judges[f"pairs: the longer, which wins {share:.0%}"] = said(
            design, lambda t: t.lengths.argmax(1)
        )
    for name, judge in judges.items():
        earned = sum(earns(judge(n), "basic") for n in (20, 100, 500, 2000) for _ in range(runs))
        print(f"  {name:50} {earned}", flush=True)


def labels(rng, runs=60):
    print(f"Labelled items with which a good judge earns a level in 80% of {runs} runs")
    sizes = (20, 30, 40, 60, 80, 100, 150, 200, 300, 400)
    for name in ONE_OF_EACH:
        design, found = DESIGNS[name], []
        noise = 0.17 if name.startswith("scale") else 0.1
        own = level_checks(design(rng, 50_000, noise), Thresholds(), 0.6)
        about = ", ".join(f"{c.name} {c.value:.2f}" for c in own)
        for level in ("basic", "standard"):
            enough = (
                n
                for n in sizes
                if sum(earns(design(rng, n, noise), level) for _ in range(runs)) >= 0.8 * runs
            )
            found.append(f"{level} {next(enough, 'over 400')}")
        print(f"  {name} ({about}):", ", ".join(found), flush=True)


def coverage(rng, runs=1000):
    def scores(name, n):
        """People's score for each of n items and a flattering judge's, from 0 to 1."""
        found = DESIGNS[name](rng, n, 0.2)
        worth = {
            "scale": np.arange(5) / 4,
            "classes": np.array([0, 0, 0, 1.0]),
            "pairs": np.array([0, 1, 0.5, 0, 0, 0]),
            "checklists": np.array([1, 0.0]),
        }[name.partition(",")[0]]
        people, judge = (
            worth[codes].reshape(n, -1).mean(1) for codes in (found.truth, found.first)
        )
        return people, np.where(rng.random(n) < 0.2, 1, judge)

    print(
        f"Share of {runs} corrected 95% intervals that cover people's mean; a release has 500 items"
    )
    for name in DESIGNS:
        mean, found = scores(name, 400_000)[0].mean(), []
        for size in (30, 100):
            covered = 0
            for _ in range(runs):
                (people, judge), drawn = scores(name, 500), np.arange(size)
                sample = LabelledSample(
                    judged=judge,
                    group=np.arange(500),
                    weight=np.ones(500),
                    settled=np.full(500, np.nan),
                    drawn=drawn,
                    worst=people[drawn],
                    best=people[drawn],
                )
                rate = interval(sample, 0.95)
                covered += rate.low <= mean <= rate.high
            found.append(f"{size} labels {covered / runs:.3f}")
        print(f"  {name:28}", *found, flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (thresholds, looks, blind, labels, coverage)}
    for part in sys.argv[1:] or parts:
        parts[part](np.random.default_rng(1))

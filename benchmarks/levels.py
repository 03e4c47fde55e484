"""Simulate levels, `looks: any` and the raters' standard through axcal's own decision.

python benchmarks/levels.py [PART ...] [--runs 1000]
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from decision import main, row, sim, table
from support.projects import Shop, rows

import axcal
from axcal.core.policy import LEVELS, Thresholds
from axcal.decision.decide import decide
from axcal.decision.forecast import label_outlook
from axcal.measuring.observations import ERROR, FAIL, PASS
from axcal.stats.power import rate_clears

MOST = 3000
SINGLE = np.arange(MOST)


def unequal(rng, labels=MOST):
    return sim.unequal_groups(rng, labels)[:labels]


def fixed(runs):
    """One look at 800 labels, a fifth of them defective, in groups with correlation 0.3."""

    def event(rng, measure, level):
        policy = sim.only(measure, level=level)
        return sim.certified(sim.on_the_line(rng, measure, 200, 0.3, 0.2, policy), policy)

    table("One look", *sim.MEASURES[:4])
    for level in ("basic", "strict"):
        row(
            level,
            *(sim.share(partial(event, measure=m, level=level), runs) for m in sim.MEASURES[:4]),
        )


def anytime(runs):
    """A look after every 20 labels up to 3,000, with one measure on its threshold."""

    def event(rng, measure, level, correlation, defects):
        policy = sim.only(measure, level=level, looks="any")
        group = SINGLE if correlation is None else unequal(rng)
        evidence = sim.on_the_line(rng, measure, group, correlation or 0, defects, policy)
        return sim.ever_certified(evidence, measure, policy)

    table("Level", "Groups", "Defective", *sim.MEASURES)
    for cell in (
        ("basic", None, 0.5),
        ("standard", None, 0.1),
        ("strict", None, 0.3),
        ("standard", 0.3, 0.2),
        ("basic", 0.8, 0.5),
    ):
        level, correlation, defects = cell
        shares = (sim.share(lambda rng, m=m, c=cell: event(rng, m, *c), runs) for m in sim.MEASURES)
        row(
            level, f"unequal, r {correlation}" if correlation else "none", f"{defects:.0%}", *shares
        )


def lopsided(runs):
    """The same looks. A group is wholly right or wrong, and large ones fail more."""

    def event(rng, sizes, chances, measure):
        weight = sizes * (chances @ sizes) / (chances @ sizes**2)
        failing = np.minimum(0.1 * weight, 1)
        accuracy = 1 - (chances * failing) @ sizes / (chances @ sizes)
        # Half of the items are defective, so kappa is twice the accuracy less one.
        true = (
            {"min_accuracy": accuracy} if measure == "accuracy" else {"min_kappa": 2 * accuracy - 1}
        )
        policy = sim.only(measure, looks="any", **true)
        drawn = rng.choice(len(sizes), int(MOST / (chances @ sizes)), p=chances)
        group = np.repeat(np.arange(len(drawn)), sizes[drawn])
        wrong = (rng.random(len(drawn)) < failing[drawn])[group]
        truth = np.where(rng.random(len(group)) < 0.5, FAIL, PASS)
        evidence = sim.rows("human", truth, truth ^ wrong, group=group)
        return sim.ever_certified(evidence, measure, policy)

    tail = np.arange(1, 61)
    log_normal = np.exp(-((np.log(tail) - 0.5) ** 2) / 2) / tail
    table("Group sizes", "accuracy", "kappa")
    for name, sizes, chances in (
        ("All 6", [6], [1]),
        ("1, and one in ten of 20", [1, 20], [0.9, 0.1]),
        ("1 to 20", tail[:20], np.ones(20)),
        ("Log-normal, up to 60", tail, log_normal),
    ):
        shape = {"sizes": np.array(sizes), "chances": np.array(chances) / np.sum(chances)}
        row(
            name,
            *(sim.share(partial(event, measure=m, **shape), runs) for m in ("accuracy", "kappa")),
        )


def candidates(runs):
    def event(rng, allowed_for):
        policy = sim.only("tpr", looks="any")
        judges = (sim.on_the_line(rng, "tpr", SINGLE, 0, 0.5) for _ in range(5))
        return any(sim.ever_certified(judge, "tpr", policy, 1 / allowed_for) for judge in judges)

    table("Best of 5 judges at any look", "Without the correction")
    row(*(sim.share(partial(event, allowed_for=count), runs) for count in (5, 1)))


def raters(runs):
    """Three raters who are each 85% right, 15% defects, and a margin of 0.1."""

    def passes(evidence, looks):
        checks = decide("c", evidence, Thresholds(rater_margin=0.1, looks=looks)).checks
        return next(c for c in checks if c.evidence == "raters").outcome == "pass"

    def once(rng, labels, correlation=None):
        group = np.arange(labels) if correlation is None else unequal(rng, labels)
        return passes(sim.a_margin_below_a_rater(rng, group, 0.1, correlation=correlation or 0), 1)

    def ever(rng, correlation=None):
        group = SINGLE if correlation is None else unequal(rng)
        evidence = sim.a_margin_below_a_rater(rng, group, 0.1, correlation=correlation or 0)
        fails, caught = evidence.votes[:, FAIL], evidence.verdicts[:, 0] == FAIL
        score = np.select([fails == 3, fails == 2], [caught - 0.9, (caught + 0.1) / 3])
        sizes = sim.looks_worth_taking(evidence, score)
        return any(passes(sim.subset(evidence, slice(size)), "any") for size in sizes)

    def certified(rng, labels, tpr, tnr, **options):
        evidence = sim.rated(rng, np.arange(labels), tpr, tnr, **options)
        return sim.certified(evidence, Thresholds(rater_margin=0.1))

    table("Judge", "Labels", "Passes")
    for name, labels, event, share in (
        ("TPR a margin below", "150", partial(once, labels=150), 1),
        ("TPR a margin below", "600", partial(once, labels=600), 1),
        (
            "TPR a margin below",
            "600 in unequal groups",
            partial(once, labels=600, correlation=0.5),
            1,
        ),
        ("TPR a margin below", "any look", ever, 1),
        ("TPR a margin below", "any look, unequal groups", partial(ever, correlation=0.5), 1),
        ("Passes everything", "600", partial(certified, labels=600, tpr=0, tnr=1), 2),
        ("Fails everything", "600", partial(certified, labels=600, tpr=1, tnr=0), 2),
        (
            "Guesses as the raters do",
            "600",
            partial(certified, labels=600, tpr=0.5, tnr=0.5, error=0.5),
            2,
        ),
        ("As good as a rater", "600", partial(certified, labels=600, tpr=0.85, tnr=0.85), 2),
        ("Right 95% of the time", "200", partial(certified, labels=200, tpr=0.95, tnr=0.95), 2),
    ):
        row(name, labels, sim.share(event, runs // (2 * share)))


def until_decided(runs):
    rng = np.random.default_rng(0)
    table("Judge", "Defective", "Median", "90th percentile", "`plan` says", "One look")
    for tpr, tnr, defects in ((0.9, 0.97, 0.1), (0.9, 0.9, 0.5)):
        judges = (
            sim.labelled(rng, np.arange(6000), tpr, tnr, defects=defects) for _ in range(runs)
        )
        labels = [sim.labels_until("standard", judge) for judge in judges]
        plan = partial(
            axcal.plan, {"rubric": "builtin:groundedness"}, tpr=tpr, tnr=tnr, defects=defects
        )
        said = plan(looks="any")
        found = map(int, np.percentile(labels, [50, 90], method="higher"))
        row(
            f"{tpr}/{tnr}",
            f"{defects:.0%}",
            *found,
            f"{said.median_labels}, {said.p90_labels}",
            plan().labels,
        )

    table("Defective", "Median defective items until a 0.5/0.95 judge is rejected")
    for defects in (0.1, 0.5):
        judges = (sim.labelled(rng, SINGLE, 0.5, 0.95, defects=defects) for _ in range(runs // 4))
        row(f"{defects:.0%}", int(np.median(list(map(sim.defects_until_rejected, judges)))))


def false_rejections(runs):
    """A judge that just meets the limit on errors, or on each of ten harmless edits."""
    policy, sizes = Thresholds(looks="any"), np.arange(20, MOST + 1, 20)

    def rejected(evidence, misses, n, limit, tail):
        # Only looks at which a check could fail are worth a decision.
        worth = sizes[rate_clears(misses, n, limit - 1e-4, tail, True).any(axis=0)]
        return any(
            decide("c", sim.subset(evidence, slice(k)), policy).status == "rejected" for k in worth
        )

    def errors(rng):
        evidence, unusable = sim.balanced(rng, MOST, 1, 1), rng.random(MOST) < 0.05
        evidence.verdicts[unusable] = ERROR
        return rejected(evidence, unusable.cumsum()[None, sizes - 1], sizes, 0.05, 0.05)

    def edits(rng):
        wrong = rng.random(MOST) < 0.2
        evidence = sim.rows("harmless", PASS, wrong, degradation=(SINGLE % 10).astype(str))
        each = wrong.reshape(-1, 10).cumsum(axis=0).T[:, sizes // 10 - 1]
        n = np.vstack([np.tile(sizes // 10, (10, 1)), sizes])
        return rejected(evidence, np.vstack([each, each.sum(axis=0)]), n, 0.2, 0.05 / 11)

    table("On the limit", "Rejected at some look")
    row("Error rate", sim.share(errors, runs))
    row("Ten harmless edits", sim.share(edits, runs))


def advice(runs):
    """Judges of all sorts get 100 labels, and then as many more as an inconclusive result asks."""
    table("Looks", "Chance that was given", "Certified")
    for looks in (1, "any"):
        rng, policy, outcomes = np.random.default_rng(0), Thresholds(looks=looks), []
        while len(outcomes) < runs // 5:
            evidence = sim.labelled(rng, np.arange(9000), *rng.uniform(0.75, 1, 2), defects=0.3)
            seen = sim.subset(evidence, slice(100))
            if decide("c", seen, policy).status != "inconclusive":
                continue
            if more := (outlook := label_outlook(seen, policy)).labels:
                sizes = [more // 3, 2 * more // 3, more] if policy.anytime else [more]
                passed = any(
                    sim.certified(sim.subset(evidence, slice(100 + n)), policy) for n in sizes
                )
                outcomes.append((outlook.chance, passed))
        row(looks, *np.mean(outcomes, axis=0).tolist())


def one_look(runs):
    """`certify` on 5,000 labels whose verdicts are stored, and again with 20 more."""
    with tempfile.TemporaryDirectory() as folder:
        items = rows(4000, 1000)
        shop = Shop(Path(folder), items, policy={"looks": "any"})
        axcal.certify(shop, quiet=True)
        table("Look", "Seconds", "CPU seconds", "Calls")
        for name, more in (("Nothing new", []), ("20 new labels", rows(16, 4, start=5000))):
            shop.items("labelled.jsonl", items + more)
            calls, start, cpu = len(shop.seen()), time.perf_counter(), time.process_time()
            axcal.certify(shop, quiet=True)
            times = time.perf_counter() - start, time.process_time() - cpu
            row(name, *(f"{seconds:.2f}" for seconds in times), len(shop.seen()) - calls)


def weighted_picks(runs):
    """Labels for an 80% chance, picked at random or with flagged items twice as likely.

    axcal has no weighted picks, so this has bounds of its own: its Dirichlet ones, with each cell
    scaled by its weight, and the extra miss at the largest weight.
    """
    rng = np.random.default_rng(0)

    def chances(cells, boost, labels, floors):
        weight = np.array([1 / boost, 1, 1 / boost, 1])
        counts = rng.multinomial(labels, cells / weight / np.sum(cells / weight), runs // 2)
        tp, fn, fp, tn = (
            rng.standard_gamma(counts.T[..., None], (4, len(counts), 400)) * weight[:, None, None]
        )
        extra = rng.exponential(size=tp.shape)
        a, b = fn + extra / 2, fp + extra / 2
        kappa = 2 * (tp * tn - a * b) / ((tp + b) * (b + tn) + (tp + a) * (a + tn))
        draws = [
            kappa - floors.kappa,
            tp / (tp + fn + extra) - floors.rate,
            tn / (tn + fp + extra) - floors.rate,
        ]
        passed = np.mean(np.array(draws) < 0, axis=2) <= 0.05
        return passed[0].mean(), passed.all(axis=0).mean()

    def needed(cells, boost, floors, goal):
        low, high = 30, 4000
        for _ in range(8):
            middle = round((low * high) ** 0.5)
            enough = chances(cells, boost, middle, floors)[goal] >= 0.8
            low, high = (low, middle) if enough else (middle, high)
        return high

    table("Judge", "Defective", "Level", "Random labels", "Saved", "Saved on kappa alone")
    for tpr, tnr, d in ((0.9, 0.9, 0.15), (0.9, 0.97, 0.1), (0.95, 0.95, 0.1), (0.95, 0.97, 0.05)):
        cells = np.array([d * tpr, d * (1 - tpr), (1 - d) * (1 - tnr), (1 - d) * tnr])
        for level in ("basic", "standard"):
            kappa, whole = (
                [needed(cells, b, LEVELS[level], goal) for b in (1, 2)] for goal in (0, 1)
            )
            saved = (f"{1 - picked / plain:.0%}" for plain, picked in (whole, kappa))
            row(f"{tpr}/{tnr}", f"{d:.0%}", level, whole[0], *saved)


PARTS = (
    fixed,
    anytime,
    lopsided,
    candidates,
    raters,
    until_decided,
    false_rejections,
    advice,
    one_look,
    weighted_picks,
)

if __name__ == "__main__":
    main({part.__name__: part for part in PARTS}, __doc__, runs=1000)

"""Evidence from made-up judges whose true rates are known, for tests and benchmarks."""

from dataclasses import replace

import numpy as np

from axcal.core.policy import LEVELS, Thresholds, attempt_share
from axcal.decision import measures
from axcal.decision.allowance import repeat_sample_size
from axcal.decision.decide import Terms, clearly_rejected, decide
from axcal.decision.levels import reaches
from axcal.decision.plan import Expected
from axcal.decision.specs import specs_for
from axcal.degradation.planting import CAP, FLOOR
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, NOT_RUN, PASS, SKIP, Observations
from axcal.stats.power import rate_clears

POLICY = Thresholds()
MEASURES = ("tpr", "tnr", "accuracy", "kappa", "consistency")
RECIPES = {"blatant": 5, "moderate": 8, "subtle": 7}
_COLUMNS = ("item", "group", "role", "degradation", "severity", "truth", "verdicts")
_COLUMNS += ("source", "presumed", "votes")


def rows(
    role,
    truth,
    verdicts,
    *,
    group=None,
    degradation="",
    severity="",
    source=-1,
    presumed=False,
    votes=0,
):
    """Evidence of one role; each item is alone in its group unless `group` says otherwise."""
    n = len(verdicts)
    return Observations(
        item=np.arange(n),
        group=np.arange(n) if group is None else np.asarray(group),
        role=np.full(n, role),
        degradation=np.full(n, degradation),
        severity=np.full(n, severity),
        truth=np.full(n, truth, dtype=np.int8),
        verdicts=np.asarray(verdicts, dtype=np.int8).reshape(n, -1 if n else 1),
        source=np.full(n, source),
        presumed=np.full(n, presumed),
        votes=np.full((n, 3), votes),
    )


def scored(role, truth, right, n, wrong=None, **options):
    """`right` correct verdicts among `n`; the others are `wrong`, by default a plain mistake."""
    if wrong is None:
        wrong = FAIL if truth == PASS else PASS
    return rows(role, truth, [truth] * right + [wrong] * (n - right), **options)


def join(*parts):
    """One body of evidence. Items are numbered anew, and groups keep their numbers."""
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS}
    return Observations(**columns | {"item": np.arange(len(columns["item"]))})


def labels(tp=100, bad=100, tn=100, good=100, wrong=None):
    truth = [FAIL] * bad + [PASS] * good
    parts = scored("human", FAIL, tp, bad, wrong), scored("human", PASS, tn, good, wrong)
    return rows("human", truth, join(*parts).verdicts)


def defects(severity, caught=60, n=60, name=None):
    return scored("defect", FAIL, caught, n, degradation=name or severity, severity=severity)


def run(*parts, policy=POLICY, **options):
    return decide("c", join(*parts), policy, **options)


def check(decision, name, subject=None):
    return next(c for c in decision.checks if (c.name, c.subject) == (name, subject))


def subset(evidence, chosen):
    return replace(evidence, **{name: getattr(evidence, name)[chosen] for name in _COLUMNS})


def unequal_groups(rng, count):
    """Sizes are geometric with mean 4, so a quarter are single and a few are over 12."""
    return np.repeat(np.arange(count), rng.geometric(0.25, count))


def uniforms(rng, group, correlation):
    """One uniform number an item; below any cut-off, two of a group have this correlation."""
    shared = rng.random(group.max() + 1)[group]
    return np.where(rng.random(len(group)) < correlation**0.5, shared, rng.random(len(group)))


def labelled(rng, group, tpr, tnr, *, defects=0.5, correlation=0.0, truth=None):
    """Human labels and a judge's verdicts. Defects and misses both bunch within groups."""
    if truth is None:
        truth = np.where(uniforms(rng, group, correlation) < defects, FAIL, PASS)
    right = uniforms(rng, group, correlation) < np.where(truth == FAIL, tpr, tnr)
    return rows("human", truth, np.where(right, truth, PASS + FAIL - truth), group=group)


def balanced(rng, n, tpr, tnr):
    """Independent labels, exactly half of them defective."""
    return labelled(rng, np.arange(n), tpr, tnr, truth=np.arange(n) % 2)


def repeated(rng, evidence, consistency=1.0, *, size=None, correlation=0.0):
    """Add two repeats, for a sample of `size` items or all. An unsteady item tosses a coin."""
    n = len(evidence.item)
    unsteady = uniforms(rng, evidence.group, correlation) < 2 * (1 - consistency)
    tosses = rng.integers(0, 2, (n, 2))
    later = np.where(unsteady[:, None], tosses, evidence.verdicts)
    if size is not None:
        order = rng.permutation(n)
        firsts = np.unique(evidence.group[order], return_index=True)[1]
        spread = np.concatenate([rng.permutation(order[firsts]), np.delete(order, firsts)])
        later[spread[size:]] = NOT_RUN
    return replace(evidence, verdicts=np.hstack([evidence.verdicts, later]).astype(np.int8))


def ladder(rng, sources, right, *, subtle=0.7, blind_to=None, cap=CAP, correlation=0.0):
    """Sources, 20 defects, 10 harmless edits, 4 disguises, skips and another criterion's defects.

    As in planting, each recipe takes its own random sample of the sources. `blind_to` maps a
    recipe to the rate at which the judge still gets it right.
    """
    recipes = [("source", PASS, "", "", len(sources))]
    for severity, count in RECIPES.items():
        each = max(-(-cap // count), FLOOR)
        recipes += [("defect", FAIL, f"{severity}_{i}", severity, each) for i in range(count)]
    recipes += [("harmless", PASS, f"harmless_{i}", "", FLOOR) for i in range(10)]
    recipes += [("disguise", FAIL, f"disguise_{i}", "moderate", FLOOR) for i in range(4)]
    recipes += [("inapplicable", SKIP, "no_claims", "", FLOOR), ("untouched", PASS, "", "", cap)]

    *columns, counts = zip(*recipes, strict=True)
    counts = np.minimum(counts, len(sources))
    role, truth, name, severity = (np.repeat(column, counts) for column in columns)
    group = np.concatenate([rng.permutation(sources)[:count] for count in counts])
    rate = np.where(severity == "subtle", subtle, right)
    for recipe, own in (blind_to or {}).items():
        rate[name == recipe] = own
    wrong = np.where(truth == PASS, FAIL, PASS)
    verdicts = np.where(uniforms(rng, group, correlation) < rate, truth, wrong)
    return rows(role, truth, verdicts, group=group, degradation=name, severity=severity)


def whole_ladder(rng, right=0.95, **options):
    """200 balanced labels, with the ladder planted in the 100 good ones."""
    labels = balanced(rng, 200, right, right)
    planted = ladder(rng, labels.group[labels.truth == PASS], right, **options)
    planted.verdicts[planted.role == "source"] = labels.verdicts[
        planted.group[planted.role == "source"]
    ]
    return repeated(rng, join(labels, planted), size=repeat_sample_size(POLICY, 3))


def only(measure, **more):
    """A policy in which nothing but this measure can stand in a judge's way."""
    return Thresholds(**{f"min_{m}": 0 for m in MEASURES if m != measure}, **more)


def on_the_line(rng, measure, groups, correlation, defects, policy=POLICY):
    """A judge whose true value of one measure is exactly the policy's threshold.

    `groups` is a number of unequal groups, or each item's group.
    """
    tpr = tnr = 1.0
    if measure == "kappa":
        # Where TPR = TNR = 1 - e, kappa = s(1 - 2e) / (s(1 - 2e) + e), with s = 2d(1 - d).
        s, kappa = 2 * defects * (1 - defects), policy.min_kappa
        tpr = tnr = 1 - s * (1 - kappa) / (kappa + 2 * s * (1 - kappa))
    elif measure == "accuracy":
        tpr = tnr = policy.min_accuracy
    elif measure != "consistency":
        tpr, tnr = (policy.min_tpr, 1.0) if measure == "tpr" else (1.0, policy.min_tnr)
    group = unequal_groups(rng, groups) if np.isscalar(groups) else groups
    evidence = labelled(rng, group, tpr, tnr, defects=defects, correlation=correlation)
    if measure == "consistency":
        return repeated(rng, evidence, policy.min_consistency, correlation=correlation)
    return evidence


def certified(evidence, policy=POLICY, share=1):
    """`share` is that of the policy's risk."""
    return decide("c", evidence, policy, terms=Terms(share=share)).status == "certified"


def best_of(rng, judges, *, allowed_for=True):
    """Whether any of several independent judges, all with TPR on the line, is certified."""
    share = 1 / judges if allowed_for else 1
    return any(certified(balanced(rng, 400, 0.8, 1), POLICY, share) for _ in range(judges))


def in_any_look(rng, tries, *, allowed_for=True):
    """Whether a judge with TPR on the line is certified as labels come in, 200 at a time."""
    evidence = balanced(rng, 200 * tries, 0.8, 1)
    return any(
        certified(subset(evidence, slice(200 * n)), share=attempt_share(n) if allowed_for else 1)
        for n in range(1, tries + 1)
    )


def look_sizes(evidence, step=20):
    """A look after every `step` labels, at the end of a group. Rows are in the order of groups."""
    ends = np.flatnonzero(np.diff(evidence.group, append=-1)) + 1
    return np.unique(ends[np.searchsorted(ends, np.arange(step, ends[-1] + 1, step))])


def looks_worth_taking(evidence, score):
    """The looks at which the mean `score` is 2.5 standard errors above 0.

    No bound that holds at every look passes on less, so this only saves a simulation's time.
    """
    sums, sizes = np.bincount(evidence.group, score), look_sizes(evidence)
    z = sums.cumsum() / np.sqrt(np.square(sums).cumsum() + 1e-12)
    return sizes[z[evidence.group[sizes - 1]] > 2.5]


def excess(evidence, measure, policy):
    """A score for each item, whose mean is 0 for a judge on the threshold."""
    bad, verdicts = evidence.truth == FAIL, evidence.verdicts
    right, threshold = verdicts[:, 0] == evidence.truth, getattr(policy, f"min_{measure}")
    if measure == "consistency":
        return np.where(np.ptp(verdicts, axis=1), 1 / 3, 1) - threshold
    if measure == "kappa":
        fails = (bad.astype(int) + (verdicts[:, 0] == FAIL)) / 2
        share = fails.mean()
        return (1 - threshold) * (2 * share**2 + 2 * (1 - 2 * share) * fails) - ~right
    return (right - threshold) * {"tpr": bad, "tnr": ~bad, "accuracy": True}[measure]


def ever_certified(evidence, measure, policy, share=1):
    """Whether any look certifies, under a policy that waives all but this measure."""
    whole, confidence = None, 1 - policy.risk(share)
    for size in looks_worth_taking(evidence, excess(evidence, measure, policy)):
        # The one check is quicker than the whole decision, which cannot certify without it.
        whole = whole or next(spec for spec in specs_for(evidence, policy) if spec.name == measure)
        spec = replace(whole, rows=whole.rows[whole.rows < size])
        passes = (
            measures.measure("c", spec, Metrics(evidence, confidence, policy.anytime)).outcome
            == "pass"
        )
        if passes and certified(subset(evidence, slice(size)), policy, share):
            return True
    return False


def labels_until(level, evidence):
    """The labels at the first look that shows this level, on independent items."""
    policy, sizes, first = (
        Thresholds(looks="any"),
        look_sizes(evidence),
        Terms(share=attempt_share(1)),
    )
    for truth in (PASS, FAIL):
        own = evidence.truth == truth
        hits, n = (np.cumsum(rows)[sizes - 1] for rows in (own & evidence.right, own))
        sizes = sizes[rate_clears(hits, n, LEVELS[level].rate - 1e-4, 0.05, True)]
    decisions = (
        (size, decide("c", subset(evidence, slice(size)), policy, terms=first)) for size in sizes
    )
    return next((size for size, found in decisions if reaches(found.level, level)), np.inf)


def defects_until_rejected(evidence):
    for size in look_sizes(evidence):
        seen = subset(evidence, slice(size))
        if decide("c", seen, Thresholds(looks="any")).status == "rejected":
            return int((seen.truth == FAIL).sum())
    return np.inf


def rated(rng, group, tpr, tnr, *, error=0.15, defects=0.15, raters=3, correlation=0.0):
    """Raters who each err at one rate, and a judge with these rates against the hidden truth."""
    truth = labelled(rng, group, tpr, tnr, defects=defects, correlation=correlation)
    fails = ((truth.truth == FAIL)[:, None] ^ (rng.random((len(group), raters)) < error)).sum(
        axis=1
    )
    votes = np.column_stack([raters - fails, fails, 0 * fails])
    consensus = np.where(2 * fails > raters, FAIL, PASS)
    return rows("human", consensus, truth.verdicts, group=group, votes=votes)


def a_margin_below_a_rater(rng, group, margin, *, error=0.15, defects=0.15, correlation=0.0):
    """A judge whose TPR against two agreeing raters is exactly `margin` below the third's."""
    bad, good = defects * (1 - error) ** 2, (1 - defects) * error**2
    tpr = 1 - error - margin * (bad + good) / bad
    return rated(rng, group, tpr, 1 - error, error=error, defects=defects, correlation=correlation)


def stops_early(evidence):
    """Whether a look after 10% or 20% of the planned calls ends the run."""
    calls = len(evidence.item) + 2 * repeat_sample_size(POLICY, 3)
    looks = (subset(evidence, slice(int(share * calls))) for share in (0.1, 0.2))
    return any(clearly_rejected(look, POLICY) for look in looks)


def as_planned(rng, plan):
    """The evidence that a plan's `to_dict()` asks for, from the judge that it supposes."""
    judge = Expected(**plan["expected"])
    group = (np.arange(plan["labels"]) // judge.group_size).astype(int)
    labels = labelled(
        rng, group, judge.tpr, judge.tnr, defects=judge.defects, correlation=judge.correlation
    )
    sources = plan["labels"] + np.arange(plan["sources"])
    planted = ladder(rng, sources, judge.tpr, cap=max(plan["sources"], CAP))
    good = planted.truth == PASS
    planted.verdicts[good, 0] = np.where(rng.random(good.sum()) < judge.tnr, PASS, FAIL)
    return repeated(rng, join(labels, planted), judge.consistency, size=plan["repeated"])


def share(event, runs, seed=0):
    """How often `event(rng)` holds."""
    rng = np.random.default_rng(seed)
    return sum(bool(event(rng)) for _ in range(runs)) / runs

"""The chance that more labels settle a decision, allowing for how little a small sample tells."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from math import inf

import numpy as np

from axcal.core.errors import InputError
from axcal.core.policy import LEVELS, Level, Thresholds, attempt_share
from axcal.decision.levels import Basis
from axcal.decision.plan import Expected, chance_with, labels_needed, target_of
from axcal.decision.specs import CheckSpec, bases, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, PASS, Observations
from axcal.stats.bounds import rate_bounds
from axcal.stats.power import Target, rate_clears, size_to_show

_DRAWS = 600
_SIZES = np.array([n * 10**power for power in (1, 2, 3) for n in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)])
_WORTH_TRYING, _LIKELY = 0.3, 0.85


@dataclass(frozen=True, kw_only=True)
class Outlook:
    """About `labels` more have a `chance` of passing; None if no number is likely to.

    `cost` is the labels spent for each success, at the batch size that makes that least.
    """

    labels: int | None
    chance: float
    cost: float


def label_outlook(
    observations: Observations, thresholds: Thresholds, *, share: float = 1, role: str = "human"
) -> Outlook:
    """What more labels like the present ones would do for TPR, TNR, accuracy and kappa.

    Judges are drawn from the posterior of the confusion matrix, and each is given more labels.
    The size is the least that gets two thirds of the chance that the largest would.
    """
    if not share or not observations.has_both_classes(role):
        return Outlook(labels=None, chance=0.0, cost=inf)
    confusion = Metrics(observations).confusion(observations.rows(role))
    rng, counts = np.random.default_rng(0), np.array(astuple(confusion))
    target = _target(observations, thresholds, share, role)
    judges = rng.dirichlet(counts / target.effects[2] + 0.5, _DRAWS)
    chances = target.chances(judges, _SIZES, rng, start=counts)
    if chances[-1] < _WORTH_TRYING:
        return Outlook(labels=None, chance=round(float(chances[-1]), 2), cost=inf)
    enough = int(np.argmax(chances >= chances[-1] * 2 / 3))
    return Outlook(
        labels=int(_SIZES[enough]),
        chance=min(round(float(chances[enough]) * 20) / 20, 0.95),
        cost=float((_SIZES / np.maximum(chances, 1e-9)).min()),
    )


def pass_chance(
    pilot: Observations, planned: Observations, thresholds: Thresholds, *, share: float = 1
) -> float | None:
    """The chance that a judge which did as in `pilot` is certified on evidence shaped as `planned`.

    Checks that the pilot has no rows for, consistency and the error rate are taken to pass. None
    when the pilot lacks a class that the certificate would rest on, or no label fails.
    """
    rng, basis = np.random.default_rng(0), bases(planned, thresholds)[0]
    specs = specs_for(planned, thresholds, basis)
    if not share:
        return 0.0
    if not _can_forecast(planned, basis, specs):
        return None
    passes = np.ones(_DRAWS, bool)
    if basis == "planted":
        if not (len(pilot.rows("defect")) and len(pilot.rows("source", PASS))):
            return None
    elif pilot.has_both_classes(basis) and planned.has_both_classes(basis):
        target, cells = _target(planned, thresholds, share, basis, pilot), []
        for truth, effect in zip((FAIL, PASS), target.effects, strict=False):
            n = len(planned.rows(basis, truth))
            hits = n * _predicted(pilot, pilot.rows(basis, truth), n / effect, rng)
            cells += [hits, n - hits] if truth == FAIL else [n - hits, hits]
        passes &= target.clears(np.stack(cells, axis=-1))
    else:
        return None

    def key(spec: CheckSpec) -> tuple[str, str, str | None]:
        return spec.name, spec.evidence, spec.subject

    seen = {key(spec): spec.rows for spec in specs_for(pilot, thresholds, basis)}
    risk, vetoes = thresholds.risk(share), sum(spec.shares_risk for spec in specs)
    for spec in specs:
        if spec.evidence != "planted" or spec.threshold is None or key(spec) not in seen:
            continue
        size = len(spec.rows) / _effect(
            planned.group[spec.rows], pilot, seen[key(spec)], thresholds.anytime
        )
        if spec.role == "required":
            rate = _predicted(pilot, seen[key(spec)], size, rng)
            passes &= rate_clears(rate * size, size, spec.threshold, risk, thresholds.anytime)
        else:
            # A recipe has few rows in the pilot, so it starts from a rate of nine in ten.
            rate = _predicted(pilot, seen[key(spec)], size, rng, prior=(4.5, 0.5))
            misses, tail = (1 - rate) * size, thresholds.risk() / max(vetoes, 1)
            passes &= ~rate_clears(misses, size, 1 - spec.threshold, tail, thresholds.anytime)
    return float(passes.mean())


def _can_forecast(planned: Observations, basis: Basis, specs: Sequence[CheckSpec]) -> bool:
    undefined = any(spec.undefined and spec.threshold for spec in specs)
    return planned.scale.is_binary and basis not in ("raters", "examples") and not undefined


def first_batch(thresholds: Thresholds, *, share: float = 1, defects: float = 0.5) -> int:
    """Labels to start with: enough for a judge that is right nine times in ten.

    Where the policy asks for that much, the judge is halfway from there to perfect. Under
    `looks: any` it is the number that is enough half of the time.
    """
    power = 0.5 if thresholds.anytime else 0.9
    try:
        return labels_needed(thresholds, Expected(defects=defects), power=power, share=share)
    except InputError:
        floors = (thresholds.min_tpr, thresholds.min_tnr, thresholds.min_accuracy)
        rate = (1 + max(*floors, (1 + thresholds.min_kappa) / 2)) / 2
        return labels_needed(thresholds, Expected(tpr=rate, tnr=rate), power=power, share=share)


def starting_level(samples: Sequence[tuple[int, float]]) -> Level:
    """The highest level that a 0.9/0.9 judge is likely to show at its first try, or else `basic`.

    Each sample is a criterion's independent labels and their defective share.

    >>> [starting_level(samples) for samples in ([], [(150, 0.15)], [(600, 0.5)])]
    ['basic', 'basic', 'standard']
    """

    def chance(level: Level) -> float:
        policy, share = Thresholds(level=level), attempt_share(1)
        judges = ((n, Expected(defects=min(max(bad, 0.01), 0.99))) for n, bad in samples)
        return min((chance_with(n, policy, judge, share=share) for n, judge in judges), default=0)

    likely = [level for level in LEVELS if chance(level) >= _LIKELY]
    return likely[-1] if likely else "basic"


def _target(
    observations: Observations,
    thresholds: Thresholds,
    share: float,
    role: str,
    pilot: Observations | None = None,
) -> Target:
    pilot = pilot or observations
    tpr, tnr, both = (
        _effect(
            observations.group[observations.rows(role, *truths)],
            pilot,
            pilot.rows(role, *truths),
            thresholds.anytime,
        )
        for truths in ((FAIL,), (PASS,), (FAIL, PASS))
    )
    return target_of(thresholds, share, (tpr, tnr, both))


def _effect(
    group: np.ndarray, pilot: Observations, rows: np.ndarray, anytime: bool = False
) -> float:
    """How many items in these groups are worth one, if misses bunch as in the pilot's rows."""
    if len(set(group.tolist())) == len(group) or not len(rows):
        return 1.0
    hits = pilot.right[rows]
    if not np.array_equal(group, pilot.group[rows]):
        hits = np.random.default_rng(0).random(len(group)) < hits.mean()
    rate = rate_bounds(hits, group, 0.95, anytime=anytime)
    effective_n = (
        size_to_show(rate.value or 0, rate.low or 0, 0.05, anytime=anytime) if rate.low else None
    )
    return max(len(group) / effective_n, 1.0) if effective_n else 1.0


def _predicted(
    pilot: Observations,
    rows: np.ndarray,
    size: float,
    rng: np.random.Generator,
    prior: tuple[float, float] = (0.5, 0.5),
) -> np.ndarray:
    """Draws of the share that the judge gets right of `size` new items like these."""
    effect = _effect(pilot.group[rows], pilot, rows)
    hits, whole = pilot.right[rows].sum(), max(round(size), 1)
    rate = rng.beta(hits / effect + prior[0], (len(rows) - hits) / effect + prior[1], _DRAWS)
    return np.asarray(rng.binomial(whole, rate) / whole)

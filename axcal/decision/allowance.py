"""What the data allows, known before any call is paid for."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from axcal.core.notes import Note
from axcal.core.policy import Thresholds
from axcal.core.text import plural
from axcal.decision.checks import Check
from axcal.decision.gaps import find_gaps
from axcal.decision.levels import Basis
from axcal.decision.measures import measure
from axcal.decision.specs import CheckSpec, bases, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import ERROR, FAIL, NOT_RUN, PASS, Observations
from axcal.stats.power import rate_shortfall, smallest


@dataclass(frozen=True, slots=True, kw_only=True)
class Allowance:
    """The misses among `n` with which a required check still passes.

    `misses` is None, with a `reason`, when even a perfect judge could not pass. It is exact for
    a rate on independent items. For kappa and for groups it supposes that misses fall at random;
    misses that bunch in a group cost more. For consistency a miss is an item that flips once.
    """

    criterion: str
    name: str
    evidence: str
    title: str
    n: int
    misses: int | None
    reason: str | None = None


def allowances(
    criterion: str, observations: Observations, thresholds: Thresholds, *, candidates: int = 1
) -> list[Allowance]:
    """One entry for each required check, and one for each kind of evidence that is missing.

    Of the verdicts, only which are `NOT_RUN` matters.
    """
    # Labels that cannot certify are no obstacle where weaker evidence can earn something.
    options = [
        _allowances(criterion, observations, thresholds, basis, candidates)
        for basis in bases(observations, thresholds)
    ]
    possible = (found for found in options if all(a.misses is not None for a in found))
    return next(possible, options[0])


def _allowances(
    criterion: str,
    observations: Observations,
    thresholds: Thresholds,
    basis: Basis,
    candidates: int,
) -> list[Allowance]:
    specs = specs_for(observations, thresholds, basis)
    confidence = 1 - thresholds.risk(candidates)
    found = [
        _allowance(criterion, spec, observations, confidence, thresholds.anytime)
        for spec in specs
        if spec.role == "required" and (len(spec.rows) or spec.undefined)
    ]
    return found + [
        Allowance(
            criterion=criterion,
            name=gap.name,
            evidence="all",
            title=gap.name.replace("_", " "),
            n=0,
            misses=None,
            reason=gap.reason,
        )
        for gap in find_gaps(observations, specs, thresholds, basis)
    ]


def repeat_sample_size(thresholds: Thresholds, repeats: int, *, candidates: int = 1) -> int:
    """How many items to repeat, each from a group of its own where there are enough groups.

    Unless the policy's `repeat_items` says otherwise, enough that a judge with a third of the
    flips that the policy allows passes nine times in ten.
    """
    if repeats < 2:
        return 0
    if thresholds.repeat_items:
        return thresholds.repeat_items
    # No sample can show a consistency of 1, but one of this size can refute it.
    threshold = min(thresholds.min_consistency, 0.999)
    steady, risk = 1 - (1 - threshold) / 3, thresholds.risk(candidates)

    def enough(size: float) -> bool:
        return rate_shortfall(size, steady, threshold, risk, anytime=thresholds.anytime) <= 0.1

    return ceil(smallest(enough) or 0)


def _allowance(
    criterion: str, spec: CheckSpec, observations: Observations, confidence: float, anytime: bool
) -> Allowance:
    run = observations.verdicts != NOT_RUN
    perfect = np.where(run, observations.truth[:, None], NOT_RUN).astype(np.int8)
    spoilable = run[spec.rows]
    if spec.evidence == "raters":
        spoilable[observations.truth[spec.rows] != (FAIL if spec.name == "tpr" else PASS)] = False
    if spec.name != "error_rate":
        spoilable[:, 1:] = False
    rows, columns = np.random.default_rng(0).permutation(np.argwhere(spoilable)).T
    rows = spec.rows[rows]

    def with_misses(count: int) -> Check:
        verdicts, spoiled = perfect.copy(), (rows[:count], columns[:count])
        wrong = np.where(perfect[spoiled] == PASS, FAIL, PASS)
        verdicts[spoiled] = ERROR if spec.name == "error_rate" else wrong
        return measure(
            criterion, spec, Metrics(replace(observations, verdicts=verdicts), confidence, anytime)
        )

    best = with_misses(0)
    misses, reason = None, None
    if best.outcome == "pass":
        counts = range(1, len(rows) + 1)
        misses = bisect_left(counts, True, key=lambda count: with_misses(count).outcome != "pass")
    elif best.low is None:
        reason = Note("undefined_check", reason=best.reason)
    else:
        grouped = f" in {plural(best.groups, 'group')}" if best.groups < best.n else ""
        reason = Note(
            "perfect_is_too_little", items=plural(best.n, "item"), groups=grouped, check=best
        )
    return Allowance(
        criterion=criterion,
        name=best.name,
        evidence=best.evidence,
        title=best.title,
        n=best.n,
        misses=misses,
        reason=reason,
    )

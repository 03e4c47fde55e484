"""What the data allows, known before any call is paid for."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.special import betainc

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Thresholds
from axcal.core.text import plural
from axcal.decision.checks import Check
from axcal.decision.gaps import Gap, find_gaps, rates_asked
from axcal.decision.levels import Basis
from axcal.decision.measures import measure
from axcal.decision.specs import CheckSpec, bases, specs_for
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import FAIL, NOT_RUN, PASS, Observations, error_code, wrong_code
from axcal.stats.power import misses_to_spare, rate_clears, smallest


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
    criterion: str,
    observations: Observations,
    thresholds: Thresholds,
    *,
    share: float = 1,
    gaps: Sequence[Gap] = (),
) -> list[Allowance]:
    """One entry for each required check, and one for each kind of evidence that is missing.

    Of the verdicts, only which are `NOT_RUN` matters. `share` and `gaps` are as for `decide`.
    """
    if gaps:
        return [_missing(criterion, gap) for gap in gaps]
    # Labels that cannot certify are no obstacle where weaker evidence can earn something.
    options = [
        _allowances(criterion, observations, thresholds, basis, share)
        for basis in bases(observations, thresholds)
    ]
    possible = (found for found in options if all(a.misses is not None for a in found))
    return next(possible, options[0])


def _allowances(
    criterion: str,
    observations: Observations,
    thresholds: Thresholds,
    basis: Basis,
    share: float,
) -> list[Allowance]:
    specs = specs_for(observations, thresholds, basis)
    confidence = 1 - thresholds.risk(share)
    found = [
        _allowance(criterion, spec, observations, confidence, thresholds.anytime)
        for spec in specs
        if spec.role == "required" and (len(spec.rows) or spec.undefined)
    ]
    gaps = find_gaps(observations, specs, thresholds, basis)
    return found + [_missing(criterion, gap) for gap in gaps]


def _missing(criterion: str, gap: Gap) -> Allowance:
    return Allowance(
        criterion=criterion,
        name=gap.name,
        evidence="all",
        title=gap.name.replace("_", " "),
        n=0,
        misses=None,
        reason=gap.reason,
    )


def too_few_labels(observations: Observations, thresholds: Thresholds, share: float) -> bool:
    """Whether even a perfect judge could show neither the policy's rates nor the lowest level."""
    labelled = np.isin(observations.role, ("human", "program"))
    if not labelled.any() or thresholds.rater_margin:
        return False
    for rows, floor in rates_asked(observations, thresholds, "human", "program"):
        groups = len(np.unique(observations.group[rows]))
        least = min(floor, LEVELS["basic"].rate)
        if not groups or not rate_clears(groups, groups, least, thresholds.risk(share), False):
            return True
    return False


def repeat_sample_size(thresholds: Thresholds, repeats: int, *, candidates: int = 1) -> int:
    """How many items to repeat, each from a group of its own where there are enough groups.

    Unless the policy's `repeat_items` says otherwise, enough that a judge with a third of the
    flips that the policy allows passes nine times in ten at the policy's confidence. It is the same
    for every attempt, so that a judge's stored repeats go on serving.
    """
    if repeats < 2:
        return 0
    if thresholds.repeat_items:
        return thresholds.repeat_items
    # No sample can show a consistency of 1, but one of this size can refute it.
    threshold = min(thresholds.min_consistency, 0.999)
    flips, risk = (1 - threshold) / 3, thresholds.risk(1 / candidates)

    def enough(size: float) -> bool:
        if not threshold:
            return True
        if not rate_clears(size, size, threshold, risk, thresholds.anytime):
            return False
        spare = misses_to_spare(size, threshold, risk, thresholds.anytime)
        return bool(betainc(max(spare, 1e-9), size - spare + 1, flips) <= 0.1)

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
        wrong = wrong_code(perfect[spoiled], observations.scale)
        verdicts[spoiled] = error_code(observations.scale) if spec.name == "error_rate" else wrong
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

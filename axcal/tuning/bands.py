"""Which scores each member of a cascade passes on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from axcal.certification.judge_run import JudgeRun
from axcal.decision.specs import CheckSpec, specs_for
from axcal.judges.combined.tuned import pass_score
from axcal.judges.tuned_file import Band, Learned
from axcal.measuring.observations import FAIL, PASS, Observations
from axcal.stats.bounds import binary_kappa
from axcal.stats.scores import between
from axcal.tuning.training import Floats, Training

_ROOM = 2.5
"""Standard errors by which a required check must clear its threshold on the tuning data."""

_CUTS = 40


def fit_bands(
    training: Training, criterion: str, members: Sequence[JudgeRun], split: frozenset[int]
) -> Learned:
    """Member by member, the band that passes on the fewest responses and still meets the policy.

    Where the last member has no room on some check itself, the cascade must do as well as it does.
    """
    last = members[-1].observations(criterion)
    # A model's labels are no evidence, but they are what there is to tune on.
    last = replace(last, role=np.where(last.role == "model", "human", last.role))
    learning = np.isin(last.item, list(split))
    specs = [
        replace(spec, rows=spec.rows[learning[spec.rows]])
        for spec in specs_for(last, training.project.config.policy.of(criterion))
        if spec.threshold is not None and spec.evidence != "all" and not spec.undefined
    ]
    specs = [spec for spec in specs if len(spec.rows)]
    verdicts = last.verdicts[:, 0]
    needs = [_need(spec, _values(spec, last, verdicts[None])[0]) for spec in specs]
    cases = training.cases[criterion]
    weights = learning * np.array([training.weight(criterion, cases[i]) for i in last.item])

    bands = {}
    undecided = np.ones(len(verdicts), bool)
    for member in members[:-1]:
        given = [member.verdict(criterion, (item, 0)) for item in last.item]
        scores = np.array(
            [pass_score(v) if v.outcome in ("pass", "fail") else np.nan for v in given]
        )
        scores[~undecided] = np.nan
        cuts = _cuts(scores[learning])
        low, high = (cuts[index, None] for index in np.triu_indices(len(cuts)))
        fails, passes = scores < low, scores >= high
        tried = np.where(fails, np.int8(FAIL), np.where(passes, np.int8(PASS), verdicts))
        meets = np.ones(len(tried), bool)
        for spec, need in zip(specs, needs, strict=True):
            meets &= _values(spec, last, tried) >= need - 1e-9
        saved = np.round((fails | passes) @ weights, 6)
        best = np.lexsort(((tried == last.truth) @ weights, saved, meets))[-1]
        ends = [float(end) if np.isfinite(end) else None for end in (low[best, 0], high[best, 0])]
        bands[member.name] = Band(fail_below=ends[0], pass_from=ends[1])
        verdicts, undecided = tried[best], undecided & ~fails[best] & ~passes[best]
    return Learned(bands=bands)


def _cuts(scores: Floats) -> Floats:
    """Points between the scores that occur. The infinite ones leave an end of the band open."""
    scores = scores[~np.isnan(scores)]
    levels = np.unique(scores)
    marks = np.sort(scores)[:: max(1, len(scores) // _CUTS)]
    gaps = [pair for pair in pairwise(levels) if pair[0] in marks]
    return np.array([-np.inf, *(between(*gap) for gap in gaps), np.inf])


def _need(spec: CheckSpec, of_the_last: float) -> float:
    least, count = spec.threshold or 0.0, len(spec.rows)
    if spec.role != "required":
        # A veto rejects only on clear evidence, which one more miss is not.
        return min(least, of_the_last - 1 / count)
    variance = 1 - least**2 if spec.name == "kappa" else least * (1 - least)
    return min(least + _ROOM * sqrt(variance / count), of_the_last)


def _values(spec: CheckSpec, observations: Observations, verdicts: NDArray[np.int8]) -> Floats:
    """The check's value for each row of `verdicts`."""
    truth = observations.truth[spec.rows]
    right = verdicts[:, spec.rows] == truth
    if spec.name != "kappa":
        return np.asarray(right.mean(axis=1))
    bad, good = right[:, truth == FAIL], right[:, truth == PASS]
    return np.asarray(binary_kappa(*(cell.sum(axis=1) for cell in (bad, ~bad, ~good, good))))

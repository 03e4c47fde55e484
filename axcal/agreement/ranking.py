"""Several judges against the same labels, the best first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.agreement.measures import JudgeAgainstPeople
from axcal.agreement.results import RankedBy, RankedJudge
from axcal.measuring.observations import Rows, error_code, skip_code
from axcal.stats.ranking import Statistic, kappa_among, lead
from axcal.stats.rate import Rate
from axcal.stats.scores import CORRELATION, WEIGHTED_KAPPA, ranks


def rank_judges(
    judges: Mapping[str, JudgeAgainstPeople], rows: Rows
) -> tuple[RankedBy, list[RankedJudge]]:
    """A judge is called worse than the first only where chance does not explain the gap.

    The first is first because of these items, so the bounds allow for every pair of judges.
    """
    any_judge = next(iter(judges.values()))
    by: RankedBy = "kappa"
    if any_judge.scale.ordered and not any_judge.cut and len(rows):
        is_apart = any(judge.only_ranks for judge in judges.values())
        by = "rank_correlation" if is_apart else "weighted_kappa"
    measures = {name: judge.measures(rows) for name, judge in judges.items()}
    scores: dict[str, Rate] = {
        name: measures[name].kappa if by == "kappa" else getattr(judge.ordinal(rows), by)
        for name, judge in judges.items()
    }
    values = {name: -2 if rate.value is None else rate.value for name, rate in scores.items()}
    best, *_ = order = sorted(judges, key=lambda name: -values[name])
    labelled = rows[any_judge.truth[rows] != skip_code(any_judge.scale)]
    confidence = 1 - (1 - any_judge.confidence) / (len(judges) * (len(judges) - 1))
    ranked = []
    for name in order:
        gap = None
        if name != best and scores[name].value is not None:
            statistic, truth, first = _compared(judges[best], labelled, by)
            second = _compared(judges[name], labelled, by)[2]
            gap = lead(statistic, truth, first, second, any_judge.group[labelled], confidence)
        ranked.append(
            RankedJudge(
                **vars(measures[name]),
                judge=name,
                rank=1 + sum(value > values[name] + 1e-12 for value in values.values()),
                score=scores[name],
                behind=gap,
                worse=bool(gap and gap.low is not None and gap.low > 0),
            )
        )
    return by, ranked


def _compared(
    judge: JudgeAgainstPeople, rows: Rows, by: RankedBy
) -> tuple[Statistic, NDArray[Any], NDArray[Any]]:
    """The measure, and the truths and verdicts as it takes them."""
    if by == "weighted_kappa":
        return WEIGHTED_KAPPA, *judge.scores(rows)
    if by == "rank_correlation":
        truth, scores = judge.scores(rows)
        return CORRELATION, ranks(truth), ranks(scores)
    table = judge.metrics.observations
    truth, verdicts = table.truth[rows], np.minimum(table.first[rows], skip_code(table.scale))
    if table.scale.is_binary:  # As in `Metrics.kappa`, an unusable verdict is the wrong label.
        verdicts = np.where(table.right[rows], truth, 1 - truth)
    return kappa_among(error_code(table.scale)), truth, verdicts

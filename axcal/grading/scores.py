"""Labels and verdicts as scores from 0 to 1, which is all that a gate knows of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import nan

import numpy as np
from numpy.typing import NDArray

from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.core.scales import Scale
from axcal.core.verdicts import Truth, Verdict
from axcal.stats.corrected import LabelledSample, interval
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats

Labelled = Mapping[str, Truth | None]
"""An item's labels by question, with None for a tie."""


@dataclass(frozen=True)
class Scores:
    """An entry for each item of a release.

    Attributes:
        value: NaN where there is no score.
        skipped: Where the criterion does not apply.
        given: Where anything was said, be it a tie or an error.
    """

    value: Floats
    skipped: NDArray[np.bool_]
    given: NDArray[np.bool_]

    @classmethod
    def of_labels(
        cls,
        criterion: Criterion,
        labels: Mapping[int, Labelled],
        count: int,
        checklists: Mapping[int, Item],
    ) -> "Scores":
        """By item number. An item is labelled once each entry of its checklist is.

        A skip counts only under a `skipped` condition. Without one, the item was passed over.
        """
        scores = cls(np.full(count, nan), np.zeros(count, bool), np.zeros(count, bool))
        usable = {*criterion.scale.labels, *(["skip"] if criterion.skipped else [])}
        for number, given in labels.items():
            item = checklists.get(number, _NO_CHECKLIST)
            asked = criterion.questions(item) if criterion.checklist else [criterion]
            if not asked or any(question.id not in given for question in asked):
                continue
            scores.given[number] = True
            said = {question.id: given[question.id] or "" for question in asked}
            if usable.issuperset(said.values()):
                worth = criterion.worth(item, said)
                scores.value[number] = nan if worth is None else worth
                scores.skipped[number] = worth is None
        return scores

    def over(self, other: "Scores") -> "Scores":
        """These, and the other's where these have nothing."""
        value = np.where(self.given, self.value, other.value)
        skipped = np.where(self.given, self.skipped, other.skipped)
        return Scores(value, skipped, self.given | other.given)


_NO_CHECKLIST = Item()


def one_class(criterion: Criterion, label: str | None = None) -> Criterion:
    """For classes: the criterion under which one of them scores 1, so that a mean is its share."""
    if criterion.kind != "classes":
        return criterion
    labels = criterion.scale.labels
    others = tuple(other for other in labels if other != (label or labels[0]))
    return replace(criterion, scale=replace(criterion.scale, failing=others))


def expected_score(criterion: Criterion, verdict: Verdict) -> float:
    """What a verdict suggests that people would say; NaN unless it is a label.

    A judge's confidence may be anything from a true probability to noise, so it counts by half.
    """
    if verdict.outcome not in criterion.scale.labels:
        return nan
    score = criterion.scale.worth(verdict.outcome) or 0.0
    if verdict.confidence is None or criterion.kind != "pass_fail":
        return score
    return abs(score - min(1 - verdict.confidence, 0.5) / 2)


def mean_score(
    scores: Floats, group: NDArray[np.intp], confidence: float, weight: Floats | None = None
) -> Rate:
    """The mean of scores that are all known, for items like these. NaN is a skip."""
    kept, none = ~np.isnan(scores), np.zeros(0)
    if not kept.any():
        return Rate.undefined("every item was skipped", confidence=confidence, sides=2)
    sample = LabelledSample(
        judged=scores[kept],
        group=np.unique(group[kept], return_inverse=True)[1],
        weight=np.ones(kept.sum()) if weight is None else weight[kept],
        settled=scores[kept],
        drawn=np.zeros(0, np.intp),
        worst=none,
        best=none,
    )
    return interval(sample, confidence)


def in_points(score: float, scale: Scale) -> float:
    worst, best = scale.ends
    return worst + score * (best - worst)


def converted(rate: Rate, convert: Callable[[float], float]) -> Rate:
    """In other units, which may run the other way."""
    if rate.value is None or rate.low is None or rate.high is None:
        return rate
    low, high = sorted(map(convert, (rate.low, rate.high)))
    return replace(rate, value=convert(rate.value), low=low, high=high)

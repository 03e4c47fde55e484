"""Labels and verdicts as scores from 0 to 1, which is all that a gate knows of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import NDArray

from axcal.core.rubric import Criterion
from axcal.core.verdicts import Truth, Verdict
from axcal.stats.resampling import Floats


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
        cls, criterion: Criterion, labels: Mapping[int, Truth | None], count: int
    ) -> "Scores":
        """`labels` are by item number, with None for a tie.

        A skip counts only under a `skipped` condition. Without one, the item was passed over.
        """
        scores = cls(np.full(count, nan), np.zeros(count, bool), np.zeros(count, bool))
        for item, label in labels.items():
            scores.value[item], scores.given[item] = score_of(criterion, label), True
            scores.skipped[item] = label == "skip" and bool(criterion.skipped)
        return scores

    def over(self, other: "Scores") -> "Scores":
        """These, and the other's where these have nothing."""
        value = np.where(self.given, self.value, other.value)
        skipped = np.where(self.given, self.skipped, other.skipped)
        return Scores(value, skipped, self.given | other.given)


def score_of(criterion: Criterion, label: Truth | None) -> float:
    """NaN for anything that is not on the criterion's scale."""
    return (
        (criterion.scale.worth(label) or 0.0) if label and label in criterion.scale.labels else nan
    )


def expected_score(criterion: Criterion, verdict: Verdict) -> float:
    """What a verdict suggests that people would say.

    A judge's confidence may be anything from a true probability to noise, so it counts by half.
    """
    score = score_of(criterion, verdict.value)
    if verdict.confidence is None or not criterion.scale.is_binary:
        return score
    return abs(score - min(1 - verdict.confidence, 0.5) / 2)

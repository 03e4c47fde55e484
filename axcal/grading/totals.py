"""One criterion's verdicts on a release, and the judge's own figures."""

from array import array
from functools import cached_property

import numpy as np

from axcal.core.rubric import Criterion
from axcal.core.verdicts import OUTCOMES, Outcome, Verdict
from axcal.grading.draw import Indices
from axcal.grading.scores import Scores, expected_score
from axcal.stats.bounds import rate_bounds
from axcal.stats.rate import Rate

_PASS, _SKIP = OUTCOMES.index("pass"), OUTCOMES.index("skip")


class Totals:
    """`add` each item's verdict in turn. `errors` has the id and the cause, by item number."""

    def __init__(self, criterion: Criterion) -> None:
        self.criterion = criterion
        self.errors: dict[int, tuple[str, str]] = {}
        self._codes, self._scores = array("b"), array("d")

    def add(self, id: str, verdict: Verdict) -> None:
        if verdict.status == "error":
            self.errors[len(self._codes)] = id, verdict.reason
        self._codes.append(OUTCOMES.index(verdict.outcome))
        self._scores.append(expected_score(self.criterion, verdict))

    @cached_property
    def scores(self) -> Scores:
        return Scores(np.array(self._scores), self._outcomes == _SKIP, self._outcomes >= 0)

    def counts(self, items: Indices) -> dict[Outcome, int]:
        counts = np.bincount(self._outcomes[items], minlength=len(OUTCOMES))
        return dict(zip(OUTCOMES, counts.tolist(), strict=True))

    def pass_rate(self, items: Indices, group: Indices, confidence: float) -> Rate:
        """It leaves skips out, and counts an error as no pass."""
        counted = items[self._outcomes[items] != _SKIP]
        return rate_bounds(self._outcomes[counted] == _PASS, group[counted], confidence, sides=2)

    @cached_property
    def _outcomes(self) -> Indices:
        return np.array(self._codes, np.intp)

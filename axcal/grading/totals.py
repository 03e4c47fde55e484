"""One criterion's verdicts on a release, and the judge's own figures."""

from array import array
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from math import nan

import numpy as np
from numpy.typing import NDArray

from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.core.scales import CONTRADICTION
from axcal.core.verdicts import Outcome, Verdict
from axcal.grading.draw import Indices
from axcal.grading.scores import Scores, expected_score, mean_score, one_class
from axcal.stats.bounds import rate_bounds
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats


class Totals:
    """`add` each item's verdicts in turn. `errors` has each one's id and cause, by item number."""

    def __init__(self, criterion: Criterion) -> None:
        self.criterion, self._scored = criterion, one_class(criterion)
        self.errors: dict[int, list[tuple[str, str]]] = {}
        pair = [CONTRADICTION] if criterion.scale.pairwise else []
        self._words = (*criterion.scale.labels, *pair, "skip", "error")
        self._codes, self._items = array("b"), array("q")
        self._worths, self._expected = array("d"), array("d")
        self._flags: dict[Outcome, NDArray[np.bool_]] = {}

    def add(self, item: Item, verdicts: Mapping[str, Verdict]) -> list[Verdict]:
        """Returns the criterion's own among `verdicts`, which are by question.

        A run that did not finish has none, and the worst score.
        """
        if not verdicts:
            self._worths.append(0.0)
            self._expected.append(0.0)
            return []
        criterion, number = self._scored, len(self._worths)
        own = {question.id: verdicts[question.id] for question in criterion.questions(item)}
        for id, verdict in own.items():
            if verdict.status == "error":
                name = item.id + id.removeprefix(criterion.id)
                self.errors.setdefault(number, []).append((name, verdict.reason))
            self._codes.append(self._words.index(verdict.outcome))
            self._items.append(number)
        worth = criterion.worth(item, {id: verdict.outcome for id, verdict in own.items()})
        self._worths.append(nan if worth is None else worth)
        self._expected.append(
            self._worths[-1]
            if criterion.checklist
            else expected_score(criterion, own[criterion.id])
        )
        return list(own.values())

    @cached_property
    def worths(self) -> Floats:
        """Each item's score, which is NaN for a skip. An error or a contradiction is the worst."""
        return np.array(self._worths)

    @cached_property
    def scores(self) -> Scores:
        given = np.ones(len(self._worths), bool)
        return Scores(np.array(self._expected), np.isnan(self.worths), given)

    def scores_of(self, label: str) -> Scores:
        """For a class: 1 where the judge gave it."""
        value = np.where(np.isnan(self.scores.value), nan, self._said(label))
        return replace(self.scores, value=value)

    def said_of(self, item: int) -> list[Outcome]:
        """The verdicts on one item, in the order of its questions."""
        start, end = np.searchsorted(self._owners, [item, item + 1])
        return [self._words[code] for code in self._codes[start:end]]

    def counts(self, items: Indices) -> dict[Outcome, int]:
        """Of these items' verdicts, of which a checklist has one for each entry."""
        rows = items if self._one_each else np.isin(self._owners, items)
        counts = np.bincount(self._outcomes[rows], minlength=len(self._words))
        return dict(zip(self._words, counts.tolist(), strict=True))

    def share(self, label: str, items: Indices, group: Indices, confidence: float) -> Rate:
        """Of the items with this verdict. It leaves skips out, and an error is no label."""
        counted = items[~np.isnan(self.worths[items])]
        return rate_bounds(self._said(label)[counted], group[counted], confidence, sides=2)

    def mean(
        self, items: Indices, group: Indices, confidence: float, weight: Floats | None = None
    ) -> Rate:
        """From 0 to 1. A contradiction counts as a loss, but in the upper bound as a tie."""
        weight = None if weight is None else weight[items]
        found = mean_score(self.worths[items], group[items], confidence, weight)
        if self.criterion.scale.pairwise and (split := self._said(CONTRADICTION)[items]).any():
            at_best = np.where(split, 0.5, self.worths[items])
            return replace(found, high=mean_score(at_best, group[items], confidence, weight).high)
        return found

    def _said(self, outcome: Outcome) -> NDArray[np.bool_]:
        if outcome not in self._flags:
            said = self._flags[outcome] = np.zeros(len(self._worths), bool)
            said[self._owners[self._outcomes == self._words.index(outcome)]] = True
        return self._flags[outcome]

    @property
    def _one_each(self) -> bool:
        return not self.criterion.checklist and len(self._codes) == len(self._worths)

    @cached_property
    def _outcomes(self) -> Indices:
        return np.array(self._codes, np.intp)

    @cached_property
    def _owners(self) -> Indices:
        return np.array(self._items, np.intp)

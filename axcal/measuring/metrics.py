"""Each metric, computed in one place: rows, then a score for each, then one grouped bound.

Positive means defective. An unusable reply counts as wrong, and so does a skip where the truth is
a label. A row whose truth is a skip counts in no figure that compares labels.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from axcal.measuring.observations import (
    NOT_RUN,
    Codes,
    Flags,
    Observations,
    Rows,
    contradiction_code,
    error_code,
    skip_code,
)
from axcal.stats.bounds import kappa_bounds, rate_bounds
from axcal.stats.ordinal import farthest, ordinal_kappa
from axcal.stats.paired import paired_difference
from axcal.stats.rate import Confusion, Rate
from axcal.stats.resampling import Floats, resampled


@dataclass(frozen=True)
class Metrics:
    """Measures any rows of a table, on each row's first verdict unless it says otherwise.

    Attributes:
        confidence: Of each one-sided bound.
        anytime: Whether the bounds must hold however often one looks.
    """

    observations: Observations
    confidence: float = 0.95
    anytime: bool = False

    def tpr(self, rows: Rows) -> Rate:
        """The share of defective items that the judge fails."""
        bad, _ = self.classes(rows)
        return self.share(self.on_the_right_side(bad), bad, "no response is labelled as defective")

    def tnr(self, rows: Rows) -> Rate:
        """The share of good items that the judge passes."""
        _, good = self.classes(rows)
        return self.share(self.on_the_right_side(good), good, "no response is labelled as good")

    def precision(self, rows: Rows) -> Rate:
        """The share that is defective, of the defects caught and the good items not passed."""
        bad, good = self.classes(rows)
        caught, accused = bad[self.on_the_right_side(bad)], good[~self.on_the_right_side(good)]
        return self._share_of_the_first(caught, accused, "the judge failed no item")

    def prevalence(self, rows: Rows) -> Rate:
        return self._share_of_the_first(*self.classes(rows), "every item is labelled skip")

    def share_right(self, rows: Rows) -> Rate:
        """The share judged right, of all these rows: those to be skipped too."""
        return self.share(self.observations.right[rows], rows)

    def accuracy(self, rows: Rows) -> Rate:
        """Items to be skipped are left out, since easy skips would inflate it."""
        return self.share_right(self._labelled(rows))

    def balanced_accuracy(self, rows: Rows) -> Rate:
        """The mean of each label's recall. So are its bounds, which holds however they covary."""
        rows = self._labelled(rows)
        truth = self.observations.truth[rows]
        recalls = [self.share_right(rows[truth == label]) for label in np.unique(truth)]
        if len(recalls) < 2:
            return self.undefined("only one label was given")
        value, low, high = np.array([(r.value, r.low, r.high) for r in recalls]).mean(0).tolist()
        return Rate(value=value, low=low, high=high, n=len(rows), confidence=self.confidence)

    def kappa(self, rows: Rows) -> Rate:
        """Cohen's kappa.

        Where one label fails and one passes, an error or a skip is the wrong one of the two, as it
        is in `confusion`. On any other scale it is a class of its own.
        """
        table, rows = self.observations, self._labelled(rows)
        truth = table.truth[rows]
        if not len(rows) or truth.min() == truth.max():
            return self.undefined("only one label was given", n=len(rows))
        if table.scale.is_binary:
            truth = table.fails(truth)
            verdicts = truth == table.right[rows]
        else:
            verdicts = np.minimum(table.first[rows], skip_code(table.scale))
        return kappa_bounds(
            truth, verdicts, table.group[rows], self.confidence, anytime=self.anytime
        )

    def weighted_kappa(self, rows: Rows) -> Rate:
        """Kappa on a scale, where a miss weighs its squared distance. No answer is the farthest."""
        table, rows = self.observations, self._labelled(rows)
        truth, points = table.truth[rows], len(table.scale.labels)
        if not len(rows) or truth.min() == truth.max():
            return self.undefined("only one label was given", n=len(rows))
        given = np.where(table.first[rows] < points, table.first[rows], farthest(truth, points))
        return ordinal_kappa(
            truth, given, table.group[rows], points, self.confidence, anytime=self.anytime
        )

    def leniency(self, rows: Rows) -> Rate:
        """By how many steps the judge's verdicts are above the labels, where it gave one."""

        def lead(sums: Floats) -> Floats:
            return np.asarray((sums[:, 2] - sums[:, 1]) / sums[:, 0])

        return self._of_moments(lead, rows)

    def spread(self, rows: Rows) -> Rate:
        """The standard deviation of the verdicts over that of the labels. Under 1, it squeezes."""

        def ratio(sums: Floats) -> Floats:
            x, y, xx, yy = (sums[:, 1:] / sums[:, :1]).T
            return np.asarray(np.sqrt(np.maximum(yy - y * y, 0) / (xx - x * x)))

        return self._of_moments(ratio, rows)

    def _of_moments(self, statistic: Callable[[Floats], Floats], rows: Rows) -> Rate:
        table, rows = self.observations, self._labelled(rows)
        if not len(rows := rows[table.first[rows] < skip_code(table.scale)]):
            return self.undefined("the judge gave no point of the scale")
        x, y = table.truth[rows].astype(float), table.first[rows].astype(float)
        # Pseudo-observations: a step too high and too low, and a step too far out and too far in.
        at, step = x.mean() + np.array([-1, -1, 1, 1]), np.array([-1, 1, -1, 1])
        terms, prior = (
            np.column_stack([np.ones(len(a)), a, b, a * a, b * b])
            for a, b in ((x, y), (at, at + step))
        )
        reason = "only one label was given"
        return resampled(
            statistic, terms, table.group[rows], prior, self.confidence, undefined=reason
        )

    def order_consistency(self, rows: Rows) -> Rate:
        """The share of pairs with a usable verdict that got the same one in both orders."""
        table = self.observations
        if not table.both_orders:
            return self.undefined("each pair was judged in one order")
        rows = rows[table.first[rows] != error_code(table.scale)]
        return self.share(table.first[rows] != contradiction_code(table.scale), rows)

    def self_preference(self, rows: Rows) -> Rate:
        """How much more often than people the judge picks the response of its own model."""
        table = self.observations
        assert table.own is not None
        judge, people = (codes[rows] == table.own[rows] for codes in (table.first, table.truth))
        return paired_difference(judge, people, table.group[rows], self.confidence, sides=1)

    def scored_lower(self, rows: Rows) -> Rate:
        """The share of variants that score below their sources."""
        return self.share(self.observations.fall[rows] > 0, rows)

    def confusion(self, rows: Rows) -> Confusion:
        bad, good = self.classes(rows)
        tp, tn = (int(self.on_the_right_side(side).sum()) for side in (bad, good))
        return Confusion(tp=tp, fn=len(bad) - tp, fp=len(good) - tn, tn=tn)

    def matrix(self, rows: Rows) -> NDArray[np.intp]:
        """Counts with a row for each truth and a column for each verdict, by their codes."""
        table, size = self.observations, error_code(self.observations.scale)
        width = int(table.first[rows].max(initial=size)) + 1
        cells = table.truth[rows].astype(np.intp) * width + table.first[rows]
        return np.bincount(cells, minlength=size * width).reshape(size, -1)

    def pass_rate(self, rows: Rows) -> Rate:
        """The share that the judge passes, with a two-sided interval. Its skips are left out."""
        table = self.observations
        rows = rows[table.first[rows] != skip_code(table.scale)]
        return rate_bounds(
            table.passes(table.first[rows]), table.group[rows], self.confidence, sides=2
        )

    def error_rate(self, rows: Rows) -> Rate:
        """The share of replies that were unusable, over all repeats."""
        verdicts = self.observations.verdicts[rows]
        run = verdicts != NOT_RUN
        errors = verdicts[run] == error_code(self.observations.scale)
        return self.share(errors, np.repeat(rows, run.sum(axis=1)))

    def consistency(self, rows: Rows) -> Rate:
        """The share of an item's pairs of usable verdicts that agree."""
        if not len(rows) and self.observations.deterministic:
            reason = "the judge is deterministic, so two runs agree by construction"
            return Rate(value=1, low=1, high=1, n=0, confidence=self.confidence, reason=reason)
        rows, agreement = self.agreement_of_repeats(rows)
        return self.share(agreement, rows, "no item got two usable verdicts")

    def agreement_of_repeats(self, rows: Rows) -> tuple[Rows, NDArray[np.float64]]:
        """The rows with two usable verdicts or more, and the share of their pairs that agree.

        On a scale, two verdicts agree when they are close.
        """
        verdicts, scale = self.observations.verdicts[rows], self.observations.scale
        codes = (*range(error_code(scale)), contradiction_code(scale))
        votes = np.stack([(verdicts == code).sum(axis=1) for code in codes])
        usable = votes.sum(axis=0)
        twice = usable > 1
        agreeing = (votes * (votes - 1)).sum(axis=0)
        for steps in range(1, scale.tolerance + 1):
            on_the_scale = votes[: skip_code(scale)]
            agreeing += 2 * (on_the_scale[steps:] * on_the_scale[:-steps]).sum(axis=0)
        return rows[twice], agreeing[twice] / (usable * (usable - 1))[twice]

    def classes(self, rows: Rows) -> tuple[Rows, Rows]:
        """The defective rows and the good ones."""
        table = self.observations
        return rows[table.fails(table.truth[rows])], rows[table.passes(table.truth[rows])]

    def on_the_right_side(self, rows: Rows) -> Flags:
        """Whether each verdict is right about failing or passing, if not about the very label."""
        table = self.observations
        truth, given = table.truth[rows], table.first[rows]
        both_fail = table.fails(truth) & table.fails(given)
        return table.right[rows] | both_fail | (table.passes(truth) & table.passes(given))

    def share(self, scores: Codes, rows: Rows, if_none: str = "there are no items") -> Rate:
        """The mean of a score from 0 to 1 for each of these rows, with bounds over their groups."""
        if not len(rows):
            return self.undefined(if_none)
        group = self.observations.group[rows]
        return rate_bounds(scores, group, self.confidence, anytime=self.anytime)

    def undefined(self, reason: str, n: int = 0) -> Rate:
        return Rate.undefined(reason, confidence=self.confidence, n=n)

    def _labelled(self, rows: Rows) -> Rows:
        return np.extract(self.observations.truth[rows] != skip_code(self.observations.scale), rows)

    def _share_of_the_first(self, first: Rows, second: Rows, if_none: str) -> Rate:
        rows = np.append(first, second)
        return self.share(np.arange(len(rows)) < len(first), rows, if_none)

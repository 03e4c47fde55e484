"""Which of people's labels on a release are a sample of it, for one criterion.

A spot check's sample is its draw, as far as people have got. An item that they passed over stays in
it with no label, which counts against each bound. A label from an earlier release counts where the
draw reaches its text, and nowhere else.

Other labels may have been picked by hand, or be left over from other responses. They join the
sample only if they leave no item out or the user vouches for them, and never if they pass far more
of the judge's failures than its certificate allows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from axcal.core.notes import Note
from axcal.core.scales import PASS_FAIL, Scale
from axcal.grading.draw import NO_TEXT, Draw, Indices
from axcal.grading.scores import Scores, converted, in_points
from axcal.stats.bounds import lower_bound
from axcal.stats.corrected import LabelledSample, interval
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats

_BY_CHANCE = 0.01


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A pair's score is 1 where the new item wins outright, 0 where it loses, and a half for a tie.

    Attributes:
        judged: The judge's scores.
        drawn: Those of the labels that some spot check drew.
        drawn_here: The items that were labelled in this release's own draw.
        others: Those of all other labels.
        vouched: Whether the user says that the others are a random sample.
        outdated: Whether some were set aside as their responses changed, which is no chance.
        false_fails: The largest share of good items that the judge can be expected to fail.
        scale: The criterion's, in whose points a mean is shown.
    """

    draw: Draw
    judged: Scores
    drawn: Scores
    drawn_here: NDArray[np.bool_]
    others: Scores
    vouched: bool
    false_fails: float
    outdated: bool = False
    scale: Scale = PASS_FAIL

    @cached_property
    def labels(self) -> Scores:
        return self.drawn.over(self.others)

    @cached_property
    def sample(self) -> LabelledSample | None:
        """None unless some labels are a sample of the release, or none is needed."""
        if self.uses_others:
            more = self._labelled(self.labels if self._covered else self.others)
            return self._sample(self.labels, np.union1d(self.reached, more))
        if len(self.reached) or not len(self.draw.order):
            return self._sample(self.drawn, self.reached)
        return None

    @cached_property
    def uses_others(self) -> bool:
        some = bool(self.others.given.any() and len(self._labelled(self.labels)))
        return some and (self.vouched or self._covered) and not self._flatter

    @cached_property
    def others_as_a_sample(self) -> LabelledSample | None:
        """The other labels, where they are no part of the sample, as if they were a random one."""
        units = self._labelled(self.others) if self.others.given.any() else self.reached[:0]
        return self._sample(self.others, units) if len(units) and not self.uses_others else None

    @cached_property
    def unlabelled(self) -> LabelledSample:
        return self._sample(self.drawn, self.reached[:0])

    @property
    def why_no_sample(self) -> Note:
        if self.outdated:
            return Note("labels_outdated")
        if not self.others.given.any():
            return Note("no_labels")
        return Note("labels_contradict_the_judge") if self._flatter else Note("labels_not_drawn")

    @property
    def passed_over(self) -> int:
        """The drawn units that lack a label, or on which raters tie."""
        return int((self.sample.worst < self.sample.best).sum()) if self.sample else 0

    @property
    def contradicted(self) -> bool:
        """Whether some label disagrees with the judge."""
        return any(
            (abs(labels.value - self.judged.value) > 0.5).any()
            or (self.judged.skipped & (labels.value < 1)).any()
            for labels in (self.drawn, self.others)
        )

    def corrected(self, confidence: float, units: Indices | None = None) -> Rate | None:
        """What people would say of the release, or of some of its `units`; None with no sample."""
        if not (sample := self.sample):
            return None
        rate = interval(sample if units is None else sample.within(units), confidence)
        return converted(rate, self.as_shown)

    def as_shown(self, score: float) -> float:
        """A mean score as people read it: for pairs, as how much better the new release is."""
        return (
            (2 * score - 1) * self.scale.span if self.draw.paired else in_points(score, self.scale)
        )

    def as_score(self, shown: float) -> float:
        worst, best = self.as_shown(0), self.as_shown(1)
        return (shown - worst) / (best - worst)

    @cached_property
    def reached(self) -> Indices:
        """The draw up to its last label, and on from there while texts have one already."""
        if not self.drawn.given.any():
            return np.zeros(0, np.intp)
        order = self.draw.order
        done = np.isin(order, self._labelled(self.drawn))
        last = self.draw.places[self.drawn_here].max(initial=-1)
        if last < 0:
            return order if done.all() else order[:0]
        # A pair of which one side is still to be labelled is not yet part of the sample.
        gaps = last + np.flatnonzero(~done[last:])
        return order[: gaps[0] if len(gaps) else len(order)]

    @cached_property
    def _covered(self) -> bool:
        return len(self._labelled(self.labels)) == int((~self.draw.unchanged).sum())

    @cached_property
    def _flatter(self) -> bool:
        """Whether the other labels pass too many of the new items that the judge fails."""
        items = np.unique(self.draw.units[:, -1])
        good = items[(self.others.value[items] == 1) & ~np.isnan(self.judged.value[items])]
        if not len(good):
            return False
        share = float((self.judged.value[good] < 0.5).mean())
        return lower_bound(share, len(good), _BY_CHANCE) > self.false_fails

    def _labelled(self, labels: Scores) -> Indices:
        """The units that need labels, and have them all."""
        given = labels.given | (self.draw.texts == NO_TEXT)
        return np.flatnonzero(given[self.draw.units].all(axis=1) & ~self.draw.unchanged)

    def _sample(self, labels: Scores, drawn: Indices) -> LabelledSample:
        draw, units = self.draw, self.draw.units[drawn]
        value = np.where(draw.texts == NO_TEXT, 0, labels.value)
        low, high = (
            np.where(labels.skipped, np.nan, np.nan_to_num(value, nan=missing))
            for missing in (0, 1)
        )
        # Nobody is asked whether the criterion applies to an unchanged pair, so the judge says.
        skipped = (self.judged.skipped | self.labels.skipped)[draw.units].any(axis=1)
        return LabelledSample(
            judged=_of_units(self.judged.value, self.judged.value, draw.units),
            group=draw.group,
            weight=np.where(draw.unchanged & skipped, 0, draw.weight),
            settled=np.where(draw.unchanged, 0.5, np.nan),
            drawn=drawn,
            worst=_of_units(high, low, units),
            best=_of_units(low, high, units),
        )


def _of_units(old: Floats, new: Floats, units: Indices) -> Floats:
    if units.shape[1] == 1:
        return new[units[:, 0]]
    return (1 + new[units[:, 1]] - old[units[:, 0]]) / 2

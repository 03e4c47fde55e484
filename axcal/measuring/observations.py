"""One judge's verdicts on one criterion, beside the truth: the table that every metric reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from axcal.core.scales import CONTRADICTION, PASS_FAIL, Scale
from axcal.core.verdicts import Verdict
from axcal.stats.ordinal import farthest

Rows: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[Any]
"""A label's place on its scale. After the last come a skip, an error and a contradiction."""

PASS, FAIL, SKIP, ERROR = range(4)
"""The codes of a pass/fail criterion."""
NOT_RUN = -1

PLANTED = ("source", "defect", "harmless", "disguise", "inapplicable", "untouched", "padded")
"""The roles whose truth is known from planting, and not from a label."""


def skip_code(scale: Scale) -> int:
    return len(scale.labels)


def error_code(scale: Scale) -> int:
    return len(scale.labels) + 1


def contradiction_code(scale: Scale) -> int:
    return len(scale.labels) + 2


def wrong_code(truth: Codes, scale: Scale) -> Codes:
    """A label that is wrong for each of these truths; on a scale, the farthest."""
    if scale.ordered:
        return farthest(truth, len(scale.labels))
    return np.asarray(truth == 0, truth.dtype)


def code_of(said: str | Verdict, scale: Scale) -> int:
    """The code of a label or a verdict. A value that is not on the scale is an error."""
    value, status = (said.value, said.status) if isinstance(said, Verdict) else (said, said)
    if value in scale.labels:
        return scale.labels.index(value)
    if value == CONTRADICTION and scale.pairwise:
        return contradiction_code(scale)
    return skip_code(scale) if status == "skip" else error_code(scale)


@dataclass(frozen=True, kw_only=True)
class Observations:
    """Columns with one row for each item and role. A good item can be both `human` and `source`.

    Attributes:
        item: A number for each item.
        group: A number for each set of items that are not independent.
        role: What the row shows:

            - `human`, `program`, `model`: a real response, and who labelled it.
            - `example`: one of the team's own examples for an exact check.
            - `source`: a good response that defects were planted in.
            - `defect`, `disguise`: a variant that breaks this criterion.
            - `harmless`, `inapplicable`: a variant of that kind.
            - `untouched`: a variant that breaks another criterion, and leaves this one as it was.
            - `padded`: a pair whose second response is the first, with words that add nothing.

        degradation: The recipe that made a variant.
        severity: How plain a planted defect is.
        truth: The right verdict.
        verdicts: A column for each repeat. Those after the first are `NOT_RUN` outside a sample
            that was drawn without regard to any verdict.
        source: The `item` that a variant was made from, and else -1.
        presumed: Marks a source that nobody labelled, so that it may be one to skip.
        votes: For each label and for skip, a column of how many raters gave it.
        lengths: For pairs, a column for the length of each response.
        own: For pairs, the code of the one response that the judge's model wrote, and else -1.
        both_orders: For pairs, whether the judge was shown both.
        tolerance: On a scale, how many steps from the truth a verdict is still right.
        deterministic: Whether the judge gives the same verdict every time by construction.
        slices: For each column of the policy's `slices`, the slice of each row.
    """

    scale: Scale = PASS_FAIL
    item: NDArray[np.int64]
    group: NDArray[np.int64]
    role: NDArray[np.str_]
    degradation: NDArray[np.str_]
    severity: NDArray[np.str_]
    truth: Codes
    verdicts: Codes
    source: NDArray[np.int64] | None = None
    presumed: Flags | None = None
    votes: NDArray[np.int64] | None = None
    lengths: NDArray[np.int64] | None = None
    own: Codes | None = None
    both_orders: bool = True
    tolerance: int = 0
    deterministic: bool = False
    slices: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of_real_items(cls, scale: Scale, truth: Codes, verdicts: Codes, group: Codes) -> Self:
        """Responses with people's labels, each judged once."""
        human, blank = (np.broadcast_to(np.str_(word), len(truth)) for word in ("human", ""))
        return cls(
            scale=scale,
            item=np.arange(len(truth)),
            group=group,
            role=human,
            degradation=blank,
            severity=blank,
            truth=truth,
            verdicts=verdicts[:, None],
        )

    @property
    def first(self) -> Codes:
        """Each row's first verdict, which is what `grade` would give."""
        return self.verdicts[:, 0]

    @cached_property
    def right(self) -> Flags:
        """Whether each first verdict counts as right.

        An edit that leaves the criterion intact is not blamed for a verdict that its source got.
        On a scale, a planted defect must not score above its source. A padded copy must not win.
        """
        right: Flags = self.first == self.truth
        if self.scale.ordered:
            answered = np.maximum(self.first, self.truth) < skip_code(self.scale)
            right |= answered & (abs(self.first.astype(int) - self.truth) <= self.tolerance)
            planted = self.role == "defect"
            return np.where(planted, self.fall >= 0, right) if planted.any() else right
        if self.scale.pairwise:
            harmless = [code_of(said, self.scale) for said in ("tie", CONTRADICTION)]
            return np.asarray(right | ((self.role == "padded") & np.isin(self.first, harmless)))
        if self.source is None:
            return right
        intact = (self.role == "harmless") | (self.role == "untouched")
        for code in range(error_code(self.scale)):
            given = self.first == code
            right |= intact & given & np.isin(self.source, self.item[given])
        return right

    @cached_property
    def fall(self) -> NDArray[np.float64]:
        """By how many steps each verdict is below its source's; NaN where either gave no label."""
        steps = np.where(self.first < skip_code(self.scale), self.first, np.nan)
        by_item = dict(zip(self.item.tolist(), steps.tolist(), strict=True))
        sources = [-1] * len(steps) if self.source is None else self.source.tolist()
        return np.asarray([by_item.get(source, np.nan) for source in sources] - steps)

    @cached_property
    def unscorable(self) -> Flags:
        """Skips that may be right: of a source that nobody labelled, and of its variants."""
        if self.presumed is None:
            return np.zeros(len(self.item), bool)
        skip = skip_code(self.scale)
        skipped = (self.first == skip) & (self.truth != skip)
        sources = self.presumed & skipped
        variants = self.source is not None and np.isin(self.source, self.item[sources])
        return np.asarray(sources | (variants & skipped))

    @cached_property
    def origin(self) -> NDArray[np.str_]:
        """Where each truth comes from: the role of a real response, and else `planted`."""
        return np.where(np.isin(self.role, PLANTED), "planted", self.role)

    @cached_property
    def each_item(self) -> Rows:
        """The first row of each item, which was judged once however many roles it has."""
        return np.unique(self.item, return_index=True)[1]

    def fails(self, codes: Codes) -> Flags:
        """Which of these codes are labels that fail."""
        return self._among(codes, self.scale.failing)

    def passes(self, codes: Codes) -> Flags:
        return self._among(codes, self.scale.passing)

    def rows(self, role: str, *truths: int) -> Rows:
        """The rows of a role that can be scored, with one of these truths if any is given."""
        chosen = (self.role == role) & ~self.unscorable
        return np.flatnonzero(chosen & np.isin(self.truth, truths) if truths else chosen)

    def labelled(self, role: str) -> Rows:
        """The rows of a role whose truth is a label, and no skip."""
        return self.rows(role, *range(skip_code(self.scale)))

    def has_both_classes(self, role: str) -> bool:
        """Where no label fails, any two different labels will do."""
        truth = self.truth[self.labelled(role)]
        if not self.scale.failing:
            return len(np.unique(truth)) > 1
        return bool(self.passes(truth).any() and self.fails(truth).any())

    def _among(self, codes: Codes, labels: Iterable[str]) -> Flags:
        # Room for every code, and for `NOT_RUN` at the end.
        chosen = np.zeros(contradiction_code(self.scale) + 2, bool)
        chosen[[self.scale.labels.index(label) for label in labels]] = True
        return np.asarray(chosen[codes])

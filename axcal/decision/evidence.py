"""One judge's verdicts on one criterion, beside the truth, as the arrays that checks read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from axcal.stats.rate import Confusion

PASS, FAIL, SKIP, ERROR = range(4)
"""Codes, in the order of `core.verdicts.OUTCOMES`."""

NOT_RUN = -1


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Every array has one row an item.

    `role` is what the item shows for this criterion:

    - `human`: a real response with a human label, which may be `SKIP`.
    - `program`: the same with a program's label.
    - `example`: one of the team's own examples, for a judge that is shown right by them.
    - `source`: a good response that defects were planted in; `SKIP` where it is marked so.
    - `defect`, `disguise`: a variant that breaks this criterion.
    - `harmless`, `inapplicable`: a variant of that kind.
    - `untouched`: a variant that breaks another dimension, and leaves this one as it was.

    A good labelled item can stand twice, as `human` and as `source`; `item` is then the same in
    both rows. `verdicts` has one column a repeat. The first is always run; later ones are
    `NOT_RUN` outside a sample drawn without regard to any verdict.

    `source` is the `item` that a variant was made from, and else -1. `presumed` marks a source
    that nobody labelled, so that it may be one to skip. `votes` has three columns: how many
    raters said pass, fail and skip.
    """

    item: NDArray[np.int64]
    group: NDArray[np.int64]
    role: NDArray[np.str_]
    degradation: NDArray[np.str_]
    severity: NDArray[np.str_]
    truth: NDArray[np.int8]
    verdicts: NDArray[np.int8]
    deterministic: bool = False
    source: NDArray[np.int64] | None = None
    presumed: NDArray[np.bool_] | None = None
    votes: NDArray[np.int64] | None = None

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        """Whether each first verdict counts as right, the first being what `grade` would give.

        An edit that leaves the criterion intact is not blamed for a verdict that its source got.
        """
        first = self.verdicts[:, 0]
        right: NDArray[np.bool_] = first == self.truth
        if self.source is None:
            return right
        intact = (self.role == "harmless") | (self.role == "untouched")
        for verdict in (FAIL, SKIP):
            right |= intact & (first == verdict) & np.isin(self.source, self.item[first == verdict])
        return right

    @cached_property
    def unknown(self) -> NDArray[np.bool_]:
        """Skips that may be right: of a source that nobody labelled, and of its variants."""
        if self.presumed is None:
            return np.zeros(len(self.item), bool)
        skipped = (self.verdicts[:, 0] == SKIP) & (self.truth != SKIP)
        sources = self.presumed & skipped
        variants = self.source is not None and np.isin(self.source, self.item[sources])
        return np.asarray(sources | (variants & skipped))

    def rows(self, role: str, *truths: int) -> NDArray[np.intp]:
        """The rows of a role that can be scored, with one of these truths if any is given."""
        chosen = (self.role == role) & ~self.unknown
        return np.flatnonzero(chosen & np.isin(self.truth, truths) if truths else chosen)

    def has_both_classes(self, role: str) -> bool:
        return bool(len(self.rows(role, PASS)) and len(self.rows(role, FAIL)))

    def confusion(self, role: str = "human") -> Confusion | None:
        """None when no row of this role is labelled pass or fail."""
        bad, good = (self.right[self.rows(role, truth)] for truth in (FAIL, PASS))
        tp, tn = int(bad.sum()), int(good.sum())
        counts = Confusion(tp=tp, fn=len(bad) - tp, fp=len(good) - tn, tn=tn)
        return counts if len(bad) or len(good) else None

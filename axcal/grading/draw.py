"""The order in which a spot check draws from a release.

It is an even random order, seeded by the content of all the items and by nothing else. So a release
gets the same draw on any machine, under any ids and whatever a judge says, and any change to it
gives a new one.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from axcal.stats.resampling import Floats

Indices: TypeAlias = NDArray[np.intp]

NO_TEXT = 0
"""Stands for the text of a run that did not finish."""


@dataclass(frozen=True, kw_only=True)
class Draw:
    """What is drawn is a unit: one item, or an old and a new one.

    Attributes:
        texts: The hash of each item's content, as a number.
        units: A row of item numbers for each unit.
        weight: What each unit counts for, at most 1.
        group: A small number for each unit.
        ties: Where each unit is one item with two responses: those whose two are the same.
    """

    texts: NDArray[np.uint64]
    units: Indices
    weight: Floats
    group: Indices
    ties: NDArray[np.bool_] | None = None

    @classmethod
    def of_items(cls, texts: NDArray[np.uint64], group: Indices) -> "Draw":
        """Each item is a unit, and groups that share a text are one."""
        units, weight = np.arange(len(texts))[:, None], np.ones(len(texts))
        return cls(texts=texts, units=units, weight=weight, group=_joined(group, texts))

    @property
    def paired(self) -> bool:
        return bool(self.units.shape[1] == 2)

    @property
    def of_two(self) -> bool:
        """Whether it compares two releases, be it by each one's score or head to head."""
        return self.paired or self.ties is not None

    @cached_property
    def unchanged(self) -> NDArray[np.bool_]:
        """The pairs of equal texts, which differ by nothing whatever people would say of them."""
        if self.ties is not None:
            return self.ties
        texts = self.texts[self.units]
        return np.asarray(self.paired & (texts[:, 0] == texts[:, -1]))

    @cached_property
    def release(self) -> str:
        content = self._content[self._by_content].astype(">u8")
        return hashlib.sha256(content.tobytes()).hexdigest()[:12]

    @cached_property
    def order(self) -> Indices:
        """The units that need labels, in the order in which they are drawn."""
        lots = hashlib.shake_256(self.release.encode()).digest(8 * len(self.units))
        order = self._by_content[np.argsort(np.frombuffer(lots, ">u8"), kind="stable")]
        return order[~self.unchanged[order]]

    @cached_property
    def places(self) -> Indices:
        """For each item, the first place at which its text is drawn; -1 if it never is."""
        texts, code = np.unique(self.texts, return_inverse=True)
        drawn, first = np.unique(code[self.units[self.order]], return_index=True)
        places = np.full(len(texts), -1, np.intp)
        places[drawn] = first // self.units.shape[1]
        return places[code]

    @cached_property
    def _content(self) -> NDArray[np.uint64]:
        weights = np.round(self.weight * 1e9).astype(np.uint64)
        return np.column_stack([self.texts[self.units], weights])

    @cached_property
    def _by_content(self) -> Indices:
        return np.lexsort(self._content.T)


def _joined(group: Indices, texts: NDArray[np.uint64]) -> Indices:
    _, first, code = np.unique(texts, return_index=True, return_inverse=True)
    if (group == (originals := group[first[code]])).all():
        return group
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(group)), (group, originals)), shape=(group.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][group], np.intp)

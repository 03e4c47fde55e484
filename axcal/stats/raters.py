"""How well several raters agree, when not every rater saw every item."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import bdtr, bdtrc

from axcal.stats.bounds import binary_kappa
from axcal.stats.rate import Rate
from axcal.stats.resampling import Floats, resampled

_ONE_LABEL = "agreement needs items that two raters labelled, and more than one label among them"


@dataclass(frozen=True, kw_only=True)
class Ratings:
    """One entry a rating, all as codes from 0, and at most one for each item and rater.

    `group` has one entry an item. On an ordinal scale, labels are numbered in its order.
    """

    item: NDArray[Any]
    rater: NDArray[Any]
    label: NDArray[Any]
    group: NDArray[Any]

    @classmethod
    def from_table(cls, table: ArrayLike, group: ArrayLike | None = None) -> "Ratings":
        """From one row an item and one column a rater, where a negative code is a gap."""
        table = np.asarray(table)
        item, rater = np.nonzero(table >= 0)
        group = np.arange(len(table)) if group is None else np.asarray(group)
        return cls(item=item, rater=rater, label=table[item, rater], group=group)

    @cached_property
    def votes(self) -> Any:
        """A sparse table of how many raters gave each item (row) each label (column)."""
        shape = (len(self.group), int(self.label.max(initial=0)) + 1)
        return sparse.csr_array((np.ones(len(self.item)), (self.item, self.label)), shape=shape)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many raters labelled each item."""
        return np.bincount(self.item, minlength=len(self.group))


def krippendorff_alpha(ratings: Ratings, confidence: float, *, ordinal: bool = False) -> Rate:
    """Alpha with one-sided bounds, over the items that two or more raters labelled."""
    shared = np.flatnonzero(ratings.sizes > 1)
    votes, sizes = ratings.votes[shared], ratings.sizes[shared]
    totals = votes.sum(axis=0)
    used = np.flatnonzero(totals)
    if len(used) < 2:
        return Rate.undefined(_ONE_LABEL, confidence=confidence, n=len(shared))
    votes, totals = votes[:, used], totals[used]
    if ordinal:
        ranks = (np.cumsum(totals) - totals / 2) / totals.sum()
        distance = np.subtract.outer(ranks, ranks) ** 2
        apart = 2 * (sizes * (votes @ ranks**2) - (votes @ ranks) ** 2)
    else:
        distance = 1 - np.eye(len(used))
        apart = sizes**2 - (votes * votes).sum(axis=1)

    def alpha(sums: Floats) -> Floats:
        counts = sums[:, 1:]
        expected = (counts @ distance * counts).sum(axis=1) / counts.sum(axis=1) ** 2
        # Pairs are drawn without replacement; the factor is the sample's own in every draw.
        observed = sums[:, 0] / counts.sum(axis=1) * (1 - 1 / totals.sum())
        result: Floats = 1 - observed / expected
        return result

    # A pseudo-observation has as many raters as a real item, or it would count for less.
    each, size = np.eye(len(used)), sizes.mean()
    items = np.vstack([2 * each, each + np.roll(each, len(used) // 2, axis=1)]) * size / 2
    prior = np.column_stack([(items @ distance * items).sum(axis=1) / (size - 1), items])
    terms = sparse.hstack([sparse.csr_array((apart / (sizes - 1))[:, None]), votes], format="csr")
    return resampled(alpha, terms, ratings.group[shared], prior, confidence, undefined=_ONE_LABEL)


def fleiss_kappa(ratings: Ratings) -> float | None:
    """Fleiss' kappa, with each item that two or more raters labelled weighing the same.

    None when there is no such item, or only one label among them.
    """
    shared = np.flatnonzero(ratings.sizes > 1)
    votes, sizes = ratings.votes[shared], ratings.sizes[shared]
    if np.count_nonzero(votes.sum(axis=0)) < 2:
        return None
    observed = (((votes * votes).sum(axis=1) - sizes) / (sizes * (sizes - 1))).mean()
    expected = ((votes.T @ (1 / sizes) / len(shared)) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def pairwise_kappas(ratings: Ratings) -> list[tuple[int, int, int, float | None]]:
    """Two raters, the items they share and their Cohen's kappa, for each pair that shares any.

    Kappa is None where both gave one and the same label throughout.
    """
    shape = (len(ratings.group), int(ratings.rater.max(initial=0)) + 1)

    def marks(chosen: Any) -> Any:
        item, rater = ratings.item[chosen], ratings.rater[chosen]
        return sparse.csc_array((np.ones(len(item)), (item, rater)), shape=shape)

    rated = marks(slice(None))
    shared = rated.T @ rated
    agreed, chance = shared * 0, shared * 0
    for label in np.unique(ratings.label):
        gave = marks(ratings.label == label)
        given = gave.T @ rated
        agreed, chance = agreed + gave.T @ gave, chance + given * given.T
    pairs = sparse.triu(shared, k=1).tocoo()
    if not pairs.nnz:
        return []
    hits, lucky = agreed[pairs.row, pairs.col], chance[pairs.row, pairs.col]
    return sorted(
        (int(a), int(b), int(n), float((n * hit - luck) / (n * n - luck)) if luck < n * n else None)
        for a, b, n, hit, luck in zip(pairs.row, pairs.col, pairs.data, hits, lucky, strict=True)
    )


class Ceiling(NamedTuple):
    tpr: float
    tnr: float
    accuracy: float
    kappa: float


def best_possible(sizes: ArrayLike, differ: float, share: float = 0.5) -> Ceiling:
    """About what a judge who is never wrong would get against the majority of noisy raters.

    The model is two labels, and raters who err independently at the one rate that explains how
    often two of them `differ`. Tied items drop out.

    Args:
        sizes: The number of raters of each item.
        differ: The chance that two raters of one item give different labels.
        share: The share of all ratings that are fails.
    """
    error = (1 - np.sqrt(max(1 - 2 * differ, 1e-4))) / 2
    defects = np.clip((share - error) / (1 - 2 * error), 1e-3, 1 - 1e-3)
    raters, items = np.unique(np.asarray(sizes), return_counts=True)
    raters, items = raters[raters > 0], items[raters > 0]
    right = items @ bdtr((raters - 1) // 2, raters, error)
    wrong = items @ bdtrc(raters // 2, raters, error)
    tp, fp, fn, tn = defects * right, defects * wrong, (1 - defects) * wrong, (1 - defects) * right
    figures = tp / (tp + fn), tn / (tn + fp), right / (right + wrong), binary_kappa(tp, fn, fp, tn)
    return Ceiling(*map(float, figures))

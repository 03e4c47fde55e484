"""Finding, among many subsets of items, those with more mistakes than chance explains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import gammaln

Key = TypeVar("Key")
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]

FEWEST_MISTAKES = 3
"""A subset needs mistakes in this many groups."""

_NOTABLE_GAP = 0.1
"""A smaller rise in the share of mistakes is not worth naming, however certain."""

_TERMS = 100
"""Beyond such a gap, the later terms of a tail add nothing."""


@dataclass(frozen=True, kw_only=True)
class WorseSubset(Generic[Key]):
    """`inside` and `rest` mark the items that were compared. `p_value` allows for the search."""

    key: Key
    inside: Flags
    rest: Flags
    p_value: float


def worse_subsets(
    subsets: Mapping[Key, Sequence[int]],
    wrong: Flags,
    group: NDArray[Any],
    among: Flags,
    risk: float,
    *,
    most: int = 1,
    also_among: Flags | None = None,
) -> list[WorseSubset[Key]]:
    """The subsets that are clearly wrong more often than the rest, the clearest first.

    Where mistakes fall at random, on single items or on whole groups, the chance of finding any is
    at most `risk`. Each one after the first must stand out without the items of those before it.

    Args:
        subsets: The indices of each subset's items. Of equally clear ones, the first is taken.
        wrong: Which items are mistakes.
        group: A number for each set of items that are not independent.
        among: The items to compare.
        risk: The chance of a false finding.
        most: How many to look for.
        also_among: Other items, among which a subset must stand out too.
    """
    if not subsets or wrong[among].sum() < FEWEST_MISTAKES or wrong[among].all():
        return []
    keys, members = list(subsets), _matrix(list(subsets.values()), len(wrong))
    overall = _p_values(members, wrong, group, among, risk)
    eligible = overall <= risk
    if also_among is not None:
        eligible &= _p_values(members, wrong, group, also_among, risk) <= risk
    found: list[WorseSubset[Key]] = []
    left, p_values = among, overall
    while len(found) < most and (eligible := eligible & (p_values <= risk)).any():
        best = int(np.where(eligible, p_values, np.inf).argmin())
        inside = np.isin(np.arange(len(wrong)), subsets[keys[best]])
        found.append(
            WorseSubset(
                key=keys[best],
                inside=among & inside,
                rest=among & ~inside,
                p_value=float(overall[best]),
            )
        )
        left = left & ~inside
        p_values = _p_values(members, wrong, group, left, risk)
    return found


def _matrix(subsets: Sequence[Sequence[int]], items: int) -> Any:
    ends, indices = np.cumsum([0, *map(len, subsets)]), np.concatenate(subsets).astype(int)
    return csr_array((np.ones(len(indices)), indices, ends), shape=(len(subsets), items))


def _p_values(members: Any, wrong: Flags, group: NDArray[Any], among: Flags, risk: float) -> Floats:
    """Fisher's exact test of each subset against the rest, with Tarone's correction.

    That is Bonferroni's, less the subsets that are too small to be found whatever their verdicts.
    """
    members, wrong = members[:, np.flatnonzero(among)], wrong[among]
    items, mistakes = len(wrong), int(wrong.sum())
    p_values = np.ones(members.shape[0])
    if not FEWEST_MISTAKES <= mistakes < items:
        return p_values
    sizes, hits = members.sum(axis=1), members @ wrong.astype(float)
    _, codes, group_sizes = np.unique(group[among], return_inverse=True, return_counts=True)
    groups = _matrix(codes[:, None].tolist(), len(group_sizes))
    likeness = _likeness(np.bincount(codes, wrong).astype(float), group_sizes)
    effect = 1 + likeness * (_design_effects(members @ groups, group_sizes) - 1)
    at_best = _tail(np.minimum(sizes, mistakes), sizes, mistakes, items, effect, terms=1)
    counts = np.arange(1, len(sizes) + 1)
    able = np.searchsorted(np.sort(at_best), risk / counts, side="right")
    tests = counts[able <= counts][0]

    gap = hits / np.maximum(sizes, 1) - (mistakes - hits) / np.maximum(items - sizes, 1)
    wrong_groups = ((members[:, np.flatnonzero(wrong)] @ groups[wrong]) > 0).sum(axis=1)
    notable = (gap >= _NOTABLE_GAP) & (wrong_groups >= FEWEST_MISTAKES) & (sizes < items)
    tails = _tail(hits[notable], sizes[notable], mistakes, items, effect[notable], _TERMS)
    p_values[notable] = np.minimum(tests * tails, 1)
    return p_values


def _tail(
    hits: Floats, sizes: Floats, mistakes: int, items: int, effect: Floats, terms: int
) -> Floats:
    """The hypergeometric chance of so many hits or more, with every count divided by `effect`.

    SciPy's takes whole numbers only.
    """
    steps = np.arange(terms)[:, None] * np.array([1, -1, -1, 1])[:, None, None]
    table = np.stack([hits, sizes - hits, mistakes - hits, items - sizes - mistakes + hits])
    cells = (table / effect)[:, None] + steps
    margins = (sizes, items - sizes, mistakes, items - mistakes)
    whole = sum(gammaln(count / effect + 1) for count in margins) - gammaln(items / effect + 1)
    return np.asarray(np.exp(whole - gammaln(np.maximum(cells + 1, 0)).sum(axis=0)).sum(axis=0))


def _design_effects(by_group: Any, sizes: NDArray[np.intp]) -> Floats:
    """How far groups would inflate each comparison's variance, if each were right or wrong whole.

    It is the groups' size for a subset of whole groups, and 1 for one that splits each evenly.
    """
    share = by_group.sum(axis=1) / sizes.sum()
    squares = by_group.power(2).sum(axis=1) - 2 * share * (by_group @ sizes)
    between, alone = squares + share**2 * (sizes @ sizes), sizes.sum() * share * (1 - share)
    return np.asarray(np.maximum(between / np.maximum(alone, 1e-9), 1))


def _likeness(mistakes: Floats, sizes: NDArray[np.intp]) -> float:
    """A high estimate of the correlation between the mistakes of one group, from 0 to 1."""
    if not (shared := int((sizes > 1).sum())):
        return 0.0
    rate = mistakes.sum() / sizes.sum()
    within = (mistakes - mistakes**2 / sizes).sum() / (sizes - 1).sum()
    return float(min(max(1 - within / (rate * (1 - rate)), 0) + 1 / np.sqrt(shared), 1))

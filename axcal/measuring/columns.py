"""Items' metadata, as columns whose values divide the items."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from axcal.core.items import Item
from axcal.core.text import folded
from axcal.formats.tables.cells import cell_text, name_key

BLANK = "(blank)"

_MOST_NUMBERS = 12
"""A column with more different numbers than this is cut into bands."""

_BANDS = 3


def column_names(items: Sequence[Item]) -> list[str]:
    """The columns of single values, each under its first spelling."""
    names: dict[str, str] = {}
    for item in items:
        for name, cell in (*item.metadata.items(), *item.extra.items()):
            if not isinstance(cell, dict | list | tuple):
                names.setdefault(name_key(name), name)
    return list(names.values())


def cells_of(items: Sequence[Item], column: str) -> list[str]:
    """Each item's cell. Those that differ only in spacing or letter case get one spelling."""
    headers = {name for item in items for name in (*item.metadata, *item.extra)}
    own = sorted(name for name in headers if name_key(name) == name_key(column))

    def cell(item: Item) -> str:
        given = (cell_text(item.metadata.get(name, item.extra.get(name))) for name in own)
        return next(filter(None, given), BLANK)

    cells, spellings = list(map(cell, items)), dict[str, str]()
    counts = Counter(cells)
    by_use = sorted(counts, key=lambda text: (-counts[text], text))
    usual = {text: spellings.setdefault(folded(text), text) for text in by_use}
    return [usual[text] for text in cells]


def banded(cells: Sequence[str]) -> list[str]:
    """The cells as they are or, where they are many different numbers, their thirds."""
    numbers = _numbers(cells)
    if len(numbers) <= _MOST_NUMBERS:
        return list(cells)
    ordered = np.sort([numbers[cell] for cell in cells if cell != BLANK])
    tops = np.unique(np.quantile(ordered, np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    bottoms = [ordered[0], *ordered[np.searchsorted(ordered, tops[:-1], side="right")]]
    names = [f"{low:.10g} to {high:.10g}" for low, high in zip(bottoms, tops, strict=True)]
    return [
        cell if cell == BLANK else names[np.searchsorted(tops, numbers[cell])] for cell in cells
    ]


def repeats_verdicts(cells: Sequence[str], verdicts: Sequence[object]) -> bool:
    """Whether the column holds the judge's own verdicts or scores, which explain no mistake."""
    pairs, kinds = set(zip(cells, verdicts, strict=True)), len(set(verdicts))
    if len(pairs) > len(set(cells)):
        return False
    if numbers := _numbers(cells):
        verdict_of = dict(pairs)
        in_order = [verdict_of[cell] for cell in sorted(numbers, key=numbers.__getitem__)]
        return sum(a != b for a, b in pairwise(in_order)) < kinds
    return len(pairs) == kinds


def _numbers(cells: Sequence[str]) -> dict[str, float]:
    """Each cell's number; empty unless all but the blank ones are numbers."""
    try:
        numbers = {cell: float(cell) for cell in set(cells) - {BLANK}}
    except ValueError:
        return {}
    return numbers if all(map(math.isfinite, numbers.values())) else {}

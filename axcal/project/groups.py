"""Which items are not independent of each other: copies, and near-copies."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.formats.items import find_group

_LEADING_COUNTER = re.compile(
    r"^(?:[(\[][a-z]{0,9} ?\d[\d:/. tz-]*[)\]]|#\d+:?|\d+[.):]|\d{4}-[\d:. tz-]+:?"
    r"|(?:run|copy|case|item|row|sample|example|test|try|trial) ?#?\d+[:.)]) "
)
_TRAILING_COUNTER = re.compile(
    r"(?:[(\[#] ?(?:[a-z]+\.? ?)?\d+(?:(?:/| of )\d+)? ?[)\]]?|(?<=[.!?])(?: [a-z]+\.?)? [a-z]?\d+"
    r"| [-–] \d+|_\d+|\(?\bcopy(?: \d+)?\)?)[.!?]?$"
)
_LONGEST_COUNTER = 30
_WORD = re.compile(r"\w+")
_FIGURE = re.compile(r"\d+")

_ALIKE = 0.8
"""The share of their word pairs that near-copies have in common, in each field."""

_FEWEST_WORDS = 10
_BANDS, _ROWS = 8, 4


def join_groups(items: Sequence[Item]) -> dict[str, str]:
    """For each group, the first in order of name among those that copies tie it to.

    A copy is no new evidence, whatever its spacing and letter case. Nor is a source.
    """
    parent = {item.group: item.group for item in items}

    def root(name: str) -> str:
        while parent[name] != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    first: dict[Hashable, str] = {}
    for item in items:
        query, context, *_ = texts = item.texts()
        rule = item.group.partition("-")[0]
        source = {"context": context, "query": query}.get(rule)
        inferred = source and item.group.startswith(find_group(replace(item, group=""))[1])
        for key in [texts, *([(rule, source)] if inferred else [])]:
            low, high = sorted((root(item.group), root(first.setdefault(key, item.group))))
            parent[high] = low
    return {group: root(group) for group in parent}


def near_copy_warnings(items: Sequence[Item]) -> list[Note]:
    """Names items of different groups that are nearly the same.

    They are not joined, since only the user can tell whether they have one source. Items that
    differ in a figure within their text are taken as distinct.
    """
    found = list(_near_copies(items))
    roots = join_groups(items) if found else {}
    pairs = {b.id: a.id for a, b in found if roots[a.group] != roots[b.group]}
    named = [f"{copy} of {original}" for copy, original in pairs.items()]
    return [Note("near_copies", pairs=named)] if named else []


def _near_copies(items: Iterable[Item]) -> Iterator[tuple[Item, Item]]:
    """Each with an earlier item that it is like. One comparison a bucket keeps this linear."""
    from rensa import RMinHash

    by_figures: dict[int, list[tuple[Item, list[str]]]] = defaultdict(list)
    for item in items:
        texts = list(map(_without_counter, item.texts()))
        by_figures[hash(tuple(_FIGURE.findall("\n".join(texts))))].append((item, texts))
    for same in (same for same in by_figures.values() if len(same) > 1):
        first: dict[int, int] = {}
        for index, (item, texts) in enumerate(same):
            if len(words := _WORD.findall(texts[-1])) < _FEWEST_WORDS:
                keys = [hash(tuple(_WORD.findall(" ".join(texts))))]
            else:
                sketch = RMinHash(_BANDS * _ROWS, 0)
                sketch.update(list(_pairs(words)))
                hashes = sketch.digest()
                keys = [hash((band, *hashes[band::_BANDS])) for band in range(_BANDS)]
                keys.append(hash(tuple(texts)))
            for earlier in sorted({first.setdefault(key, index) for key in keys} - {index}):
                other, theirs = same[earlier]
                if other.group != item.group and all(map(_alike, texts[::-1], theirs[::-1])):
                    yield other, item
                    break


def _without_counter(text: str) -> str:
    counter = _TRAILING_COUNTER.search(text, max(0, len(text) - _LONGEST_COUNTER))
    return _LEADING_COUNTER.sub("", text[: counter.start()].rstrip() if counter else text, 1)


def _alike(one: str, other: str) -> bool:
    if one == other:
        return True
    ours, theirs = _pairs(_WORD.findall(one)), _pairs(_WORD.findall(other))
    return len(ours & theirs) >= _ALIKE * len(ours | theirs)


def _pairs(words: list[str]) -> set[str]:
    return {f"{a} {b}" for a, b in pairwise(["", *words, ""])}

"""Which items are not independent of each other: copies, and near-copies."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from axcal.core.items import Item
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
_MARKS = dict.fromkeys(code for code in range(0x3100) if unicodedata.category(chr(code))[0] in "PZ")
_FIGURE = re.compile(r"\d+")

_ALIKE = 0.8
"""The share of their word pairs that near-copies have in common, in each field."""

_FEWEST_WORDS = 10
_BANDS, _ROWS = 8, 4


def join_groups(items: Sequence[Item], known: Mapping[str, str] | None = None) -> dict[str, str]:
    """For each group, the first in order of name among those that copies tie it to.

    A copy is no new evidence, whatever its spacing and letter case. Nor is a near-copy, the same
    response to the same query, or another response to the same source, however it is punctuated.
    Items that differ in a figure within their text are taken as distinct.

    Args:
        items: With their groups.
        known: An earlier result for the real responses among them, which saves the search for
            near-copies.
    """
    parent = {item.group: item.group for item in items}

    def root(name: str) -> str:
        while parent[name] != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    def join(one: str, other: str) -> None:
        low, high = sorted((root(one), root(other)))
        parent[high] = low

    first: dict[Hashable, str] = {}
    for item in items:
        keys = [*_shared_by_copies(item), ("known", (known or {}).get(item.group, item.group))]
        for key in keys:
            join(item.group, first.setdefault(key, item.group))
    if known is None:
        for original, copy in _near_copies(item for item in items if not item.edit):
            join(original.group, copy.group)
    return {group: root(group) for group in parent}


def _shared_by_copies(item: Item) -> Iterator[Hashable]:
    query, context, files, response = item.texts()
    yield query, context, files, response
    if query and not item.edit:
        yield query, files, response
    rule = item.group.partition("-")[0]
    source = {"context": context, "query": query}.get(rule)
    if source and item.group.startswith(find_group(replace(item, group=""))[1]):
        yield rule, source.translate(_MARKS) or source, *_FIGURE.findall(source)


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

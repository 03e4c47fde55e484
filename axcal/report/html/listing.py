"""The list of items at the foot of a report, which every number above it leads to."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from axcal.report.html.diffs import Diff

Filters: TypeAlias = Mapping[str, str]
"""A value for some facets. `check` names a check, and `show` is `right` or `all`."""

MOST_ENTRIES = 100_000
TEXT_FOR_MISTAKES = 30_000_000
TEXT_FOR_THE_REST = 5_000_000
"""Once a list has this many characters, further entries of that kind come without their text."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Entry:
    """`facets` are what the filters choose by, and `checks` says in which it counts as right.

    `item` has the fields of `Item.content`, or any named texts; None if there was no room for it.
    """

    id: str
    wrong: bool
    label: str
    said: str = ""
    facets: Mapping[str, tuple[str, ...]]
    checks: Mapping[str, bool] = field(default_factory=dict)
    diffs: Mapping[str, Diff] = field(default_factory=dict)
    grounds: Mapping[str, str] = field(default_factory=dict)
    item: Mapping[str, object] | None


@dataclass(frozen=True, kw_only=True)
class Listing:
    """The `wrong` entries come first. `words` name those, and the others.

    `total` counts entries that were left out too, and `rest` says where all can be had. Numbers
    lead here only if it is `whole`: if it has the other entries as well as the wrong ones.
    """

    title: str
    about: str = ""
    words: tuple[str, str]
    entries: Sequence[Entry]
    total: int
    rest: str
    whole: bool = True


def has_room(used: int, wrong: bool) -> bool:
    return used < (TEXT_FOR_MISTAKES if wrong else TEXT_FOR_THE_REST)


def grounds_of(reason: str, quote: str, found: bool | None) -> dict[str, str]:
    return {"reason": reason, "quote, not found in the item" if found is False else "quote": quote}


def listing_data(listing: Listing) -> dict[str, object]:
    """What the page's script reads. Each text, and each kind of entry, is stored once."""
    places: dict[Hashable, int] = {}
    kinds: dict[Hashable, int] = {}
    texts: list[object] = []
    used = 0

    def stored(parts: Mapping[str, object]) -> dict[str, int]:
        nonlocal used
        found = {}
        for name, part in parts.items():
            text = part if isinstance(part, str) else json.dumps(part)
            found[name] = places.setdefault((text is part, text), len(texts))
            if found[name] == len(texts):
                texts.append(part)
                used += len(text)
        return found

    entries, bare = [], 0
    for it in listing.entries[:MOST_ENTRIES]:
        kind = (it.wrong, it.label, it.said, tuple(it.facets.items()), tuple(it.checks.items()))
        row: list[object] = [it.id, kinds.setdefault(kind, len(kinds))]
        if it.item is not None and has_room(used, it.wrong):
            grounds = {name: text for name, text in it.grounds.items() if text}
            row += [stored(it.item), stored(grounds), it.diffs]
        else:
            bare += 1
        entries.append(row)
    return {
        "words": listing.words,
        "kinds": list(kinds),
        "texts": texts,
        "entries": entries,
        "bare": bare,
        "left_out": listing.total - len(entries),
    }

"""A report, and its drawing as one HTML file that loads nothing."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.report.html.charts import Chart, Filters
from axcal.report.html.diffs import Diff
from axcal.report.html.rendering import render_page
from axcal.report.view import Block, Heading, Text, Tone

MOST_ENTRIES = 100_000
TEXT_FOR_MISTAKES = 30_000_000
TEXT_FOR_THE_REST = 5_000_000
"""Once a list has this many characters, further entries of that kind come without their text."""


@dataclass(frozen=True, kw_only=True, slots=True)
class ListedItem:
    """Filters choose by `facets`, and by the item's own `columns` as `column.NAME`.

    `checks` says in which it counts as right. `item` is from `fields_of_item`, or has any
    named texts; None if there was no room for it.
    """

    id: str
    wrong: bool
    label: str
    said: str = ""
    facets: Mapping[str, tuple[str, ...]]
    columns: Mapping[str, str] = field(default_factory=dict)
    checks: Mapping[str, bool] = field(default_factory=dict)
    diffs: Mapping[str, Diff] = field(default_factory=dict)
    grounds: Mapping[str, str] = field(default_factory=dict)
    item: Mapping[str, object] | None


@dataclass(frozen=True, kw_only=True)
class Listing:
    """The `wrong` entries come first. `words` name those, and the others.

    `total` counts entries that were left out too, and `rest` says where all can be had. It is
    `whole` if the page's figures count nothing else. Given `sides`, a diff is drawn as two texts
    under those names. `caveats` go with any count that has entries of that judge.
    """

    title: str
    about: str = ""
    words: tuple[str, str]
    entries: Sequence[ListedItem]
    total: int
    rest: str
    whole: bool = True
    sides: tuple[str, str] | None = None
    caveats: Mapping[str, str] = field(default_factory=dict)

    def link(self, filters: Filters) -> str | None:
        """None where the list lacks items behind a number, and so would give another."""
        chosen = {name: value for name, value in filters.items() if name not in ("of", "mistakes")}
        counted = filters.get("mistakes", filters.get("of"))
        if counted and not self.whole:
            pairs = [pair for pair in chosen.items() if pair[0] != "show"]
            pairs += [("wrong under", filters["check"])] if "mistakes" in filters else []
            found = set.intersection(*(self._having[pair] for pair in pairs))
            if str(len(found)) != counted:
                return None
        return f"#items&{urlencode(chosen, errors='replace')}"

    @cached_property
    def _having(self) -> Mapping[tuple[str, str], set[int]]:
        places = defaultdict(set)
        for place, it in enumerate(self.entries):
            columns = {f"column.{name}": [value] for name, value in it.columns.items()}
            missed = [title for title, right in it.checks.items() if not right]
            checks: dict[str, Iterable[str]] = {"check": it.checks, "wrong under": missed}
            for name, values in {**it.facets, **columns, **checks}.items():
                for value in values:
                    places[name, value].add(place)
        return places


def fields_of_item(item: Item) -> dict[str, object]:
    """What a page shows of an item: what a judge sees, with the images themselves."""
    return item.content() | ({"images": urls} if (urls := item.image_urls()) else {})


def has_room(used: int, wrong: bool) -> bool:
    return used < (TEXT_FOR_MISTAKES if wrong else TEXT_FOR_THE_REST)


def grounds_of(reason: str, quote: str, found: bool | None) -> dict[str, str]:
    return {"reason": reason, "quote, not found in the item" if found is False else "quote": quote}


def listing_data(listing: Listing) -> dict[str, object]:
    """What the page's script reads. Each text, cell and kind of entry is stored once."""
    places: dict[Hashable, int] = {}
    kinds: dict[Hashable, int] = {}
    cells_by_pair: dict[tuple[str, str], int] = {}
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
        cells = [cells_by_pair.setdefault(pair, len(cells_by_pair)) for pair in it.columns.items()]
        row: list[object] = [it.id, kinds.setdefault(kind, len(kinds)), cells]
        if it.item is not None and has_room(used, it.wrong):
            grounds = {name: text for name, text in it.grounds.items() if text}
            row += [stored(it.item), stored(grounds), it.diffs]
            used += sum(len(text) for diff in it.diffs.values() for _, text in diff)
        else:
            bare += 1
        entries.append(row)
    return {
        "words": listing.words,
        "sides": listing.sides,
        "caveats": listing.caveats,
        "cells": list(cells_by_pair),
        "kinds": list(kinds),
        "texts": texts,
        "entries": entries,
        "bare": bare,
        "left_out": listing.total - len(entries),
    }


@dataclass(frozen=True)
class Fold:
    """A part that stays closed until it is asked for."""

    title: str
    part: Block | Chart


@dataclass(frozen=True)
class Picture:
    """A drawing that was made elsewhere. As an image, it can run no script."""

    svg: str
    alt: str

    @property
    def url(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg.encode()).decode()}"


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Block | Chart | Fold | Picture]
    about: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True, kw_only=True)
class FindingCard:
    """One finding on the first screen. `columns` are titled lists, such as why and what next.

    `wording` is a criterion's text and conditions. After `expires`, it no longer shows its status.
    """

    title: str
    about: str = ""
    status: str = ""
    expires: str | None = None
    chips: Sequence[str] = ()
    wording: Mapping[str, str] = field(default_factory=dict)
    columns: dict[str, Sequence[str]]
    notes: Sequence[Text] = ()


@dataclass(frozen=True, kw_only=True)
class Page:
    """All text is plain. In axcal's own sentences, `backticks` mark code.

    `dated` says that the page may no longer hold, and after `expires` the page says it does not.
    """

    about: str
    headline: str
    tone: Tone = "plain"
    lead: str = ""
    step: str = ""
    dated: str = ""
    expires: str | None = None
    alerts: Sequence[str] = ()
    cards: Sequence[FindingCard] = ()
    notes: Sequence[str] = ()
    sections: Sequence[Section] = field(default_factory=list)
    listing: Listing | None = None


def plain_page(blocks: Sequence[Block]) -> Page:
    """The page of a result that has no charts of its own. An opening heading is its headline."""
    if blocks and isinstance(first := blocks[0], Heading):
        sections = sections_of(blocks[1:])
        return Page(about="Report", headline=first.text, tone=first.tone, sections=sections)
    return Page(about="Report", headline="Results", sections=sections_of(blocks))


def sections_of(blocks: Iterable[Block]) -> list[Section]:
    """A section for each heading, and one with no title for what comes before the first."""
    groups: list[tuple[Heading, list[Block]]] = [(Heading(""), [])]
    for block in blocks:
        if isinstance(block, Heading):
            groups.append((block, []))
        elif block != Text(""):
            groups[-1][1].append(block)
    return [Section(h.text, parts, tone=h.tone) for h, parts in groups if h.text or parts]


def check_report(path: Path, *inputs: object) -> None:
    """Call before any work. The suffix also keeps a report from replacing a config or data."""
    check_output(path, *inputs, table=False)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is HTML; end the name with .html")


def write_page(page: Page, path: Path) -> None:
    data = {"expires": page.expires, **(listing_data(page.listing) if page.listing else {})}
    drawn = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    write_text(path, render_page("report", page=page, data=data, drawn=drawn))

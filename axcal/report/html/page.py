"""A report, and its drawing as one HTML file that loads nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.report.html.charts import Chart
from axcal.report.html.listing import Listing
from axcal.report.html.rendering import environment, render_page
from axcal.report.view import Block, Heading, Text, Tone

_LISTING_BYTES = 3_000_000


@dataclass(frozen=True)
class Fold:
    """A part that stays closed until it is asked for."""

    title: str
    part: Block | Chart


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Block | Chart | Fold]
    about: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True, kw_only=True)
class Card:
    """One finding on the first screen. `columns` are titled lists, such as why and what next."""

    title: str
    about: str = ""
    status: str = ""
    columns: dict[str, Sequence[str]]
    notes: Sequence[Text] = ()


@dataclass(frozen=True, kw_only=True)
class Page:
    """All text is plain. In axcal's own sentences, `backticks` mark code."""

    about: str
    headline: str
    tone: Tone = "plain"
    lead: str = ""
    alerts: Sequence[str] = ()
    cards: Sequence[Card] = ()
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


def check_report(path: Path) -> None:
    """Call before any work. The suffix also keeps a report from replacing a config or data."""
    check_output(path, table=False)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is HTML; end the name with .html")


def write_page(page: Page, path: Path) -> None:
    draw, room = environment().get_template("parts.html").module.entry, _LISTING_BYTES
    entries: list[str] = []
    facets: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in page.listing.entries if page.listing else ():
        drawn = draw(entry)
        if (room := room - len(drawn.encode())) < 0:
            break
        entries.append(drawn)
        for name, value in entry.facets.items():
            facets[name][value] += 1
    write_text(path, render_page("report", page=page, entries=entries, facets=facets))

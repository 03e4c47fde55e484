"""A report, and its drawing as one HTML file that loads nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.report.html.charts import Chart
from axcal.report.html.listing import Listing, listing_data
from axcal.report.html.rendering import render_page
from axcal.report.view import Block, Heading, Text, Tone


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
    """One finding on the first screen. `columns` are titled lists, such as why and what next.

    `wording` is a criterion's text and conditions.
    """

    title: str
    about: str = ""
    status: str = ""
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
    cards: Sequence[Card] = ()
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


def check_report(path: Path) -> None:
    """Call before any work. The suffix also keeps a report from replacing a config or data."""
    check_output(path, table=False)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is HTML; end the name with .html")


def write_page(page: Page, path: Path) -> None:
    data = {"expires": page.expires, **(listing_data(page.listing) if page.listing else {})}
    drawn = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    write_text(path, render_page("report", page=page, data=data, drawn=drawn))

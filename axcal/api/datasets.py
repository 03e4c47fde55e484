"""`axcal datasets`."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.results import OPTIONAL, fields_of
from axcal.core.text import plural
from axcal.formats.datasets import cards
from axcal.formats.datasets.cards import Card, all_cards, read_card
from axcal.formats.datasets.public import ITEM_SETS, TUNING_SETS, VERDICT_SETS
from axcal.formats.files import read_text, write_text
from axcal.formats.tables.cells import Row
from axcal.formats.tables.reading import write_table
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text

_Kind = Literal["items", "verdicts"]


def load_dataset(
    name: str,
    *,
    source: str | PathLike[str] | None = None,
    output: str | PathLike[str] | None = None,
    project: str | PathLike[str] | None = None,
) -> "DatasetResult":
    """Fetch a public data set, check it against its card, and convert it.

    `source` is a local copy to use in place of a download: the set's own folder, its parent, or a
    clone of its repository. The converted set is written to `output`, by default in the cache.
    `project` is instead a folder to lay out for `certify`; files there that differ are refused.
    """
    card = read_card(name)
    path = Path(output).expanduser() if output else cards.cache_folder(name) / f"{name}.jsonl"
    folder = Path(project).expanduser() if project else None
    if folder and output:
        raise InputError("--project names its own items file; give --project or --output, not both")
    if folder and not card.config:
        ready = ", ".join(other.name for other in all_cards() if other.config)
        raise InputError(f"{name} has no human-labelled items; --project works for {ready}")

    files = cards.fetch_files(card, Path(source).expanduser() if source else None)
    items = list(ITEM_SETS[name](files)) if name in ITEM_SETS else []
    rows = list(VERDICT_SETS[name](files)) if name in VERDICT_SETS else []
    write_table(path, rows or map(Item.to_dict, items))
    if folder and card.config:
        texts = {"axcal.yaml": card.config, "items.jsonl": read_text(path)}
        if name in TUNING_SETS:
            tuning = path.with_name("tuning.jsonl")
            write_table(tuning, map(Item.to_dict, TUNING_SETS[name](files)))
            texts[tuning.name] = read_text(tuning)
        _lay_out(folder, texts)
        path = folder / "items.jsonl"
    return DatasetResult(_info(card), path, items, rows, card, folder)


def datasets() -> "DatasetListResult":
    """List the public data sets, with the licence and credit of each. Needs no network."""
    return DatasetListResult([_info(card, cached=cards.is_cached(card)) for card in all_cards()])


@dataclass(frozen=True, kw_only=True)
class DatasetInfo:
    """A public data set. It holds `items` to be judged, or recorded `verdicts`."""

    name: str
    kind: _Kind
    summary: str
    licence: str
    credit: str
    repository: str
    commit: str
    cached: bool | None = field(default=None, metadata=OPTIONAL)


@dataclass(frozen=True, repr=False)
class DatasetResult(Result):
    """A converted set: `items` to be judged, or else `rows` of recorded verdicts.

    It iterates over whichever it has, so it can be passed wherever axcal takes a table.
    """

    info: DatasetInfo
    path: Path
    items: list[Item]
    rows: list[Row]
    _card: Card
    _project: Path | None

    def __iter__(self) -> Iterator[Item | Row]:
        return iter(self.items or self.rows)

    def __len__(self) -> int:
        return len(self.items or self.rows)

    def to_dict(self) -> Row:
        found = {"n": len(self), "path": str(self.path), "notes": self._card.notes}
        return fields_of(self.info) | found

    def _records(self) -> list[Row]:
        return [item.to_dict() for item in self.items] or self.rows

    def _view(self) -> list[Block]:
        card = self._card
        size = plural(len(self), "item" if self.items else "row")
        if self.items:
            size += f" in {plural(len({item.group for item in self.items}), 'group')}"
        blocks: list[Block] = [
            Heading(f"{self.info.name}: {size}"),
            Text(f"Written to {self.path}"),
        ]
        blocks += [Text(note) for note in card.notes]
        blocks.append(Text(f"Licence: {card.licence}. Credit: {card.credit}", "quiet"))
        if self._project:
            command = f"axcal certify {shlex.quote(str(self._project))} {card.certify}"
            blocks.append(Text(f"Next: {command.strip()}"))
        elif card.agree:
            blocks.append(Text(f"Next: axcal agree {shlex.quote(str(self.path))} {card.agree}"))
        elif card.config:
            blocks.append(Text("Next: name the file under `labelled:`, or add --project DIR."))
        return blocks


@dataclass(frozen=True, repr=False)
class DatasetListResult(Result):
    """`to_frame()` has a row for each set."""

    datasets: list[DatasetInfo]

    def _records(self) -> list[Row]:
        return [fields_of(info) for info in self.datasets]

    def _view(self) -> list[Block]:
        rows = [[d.name, d.summary, d.licence, "yes" if d.cached else "no"] for d in self.datasets]
        return [
            Table(["Name", "What it is", "Licence", "Cached"], rows),
            Text("Next: axcal datasets fetch NAME -o FILE"),
        ]


def _info(card: Card, cached: bool | None = None) -> DatasetInfo:
    facts = card.model_dump(include={field.name for field in fields(DatasetInfo)})
    kind: _Kind = "items" if card.name in ITEM_SETS else "verdicts"
    return DatasetInfo(kind=kind, cached=cached, **facts)


def _lay_out(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if (folder / name).exists() and read_text(folder / name) != text:
            raise InputError(
                f"{folder / name}: already there with other content; name a new folder"
            )
    for name, text in texts.items():
        write_text(folder / name, text)

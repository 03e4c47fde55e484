"""Public data sets: each one's card, and getting the files that it pins."""

import hashlib
import os
from dataclasses import replace
from http.client import HTTPException
from itertools import product
from pathlib import Path
from urllib.request import urlopen

from platformdirs import user_cache_path

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.formats.bundled import bundled
from axcal.formats.datasets.converters import ITEM_SETS, PROJECTS, TUNING_SETS, VERDICT_SETS
from axcal.formats.documents import read_document
from axcal.formats.files import read_text, write_text
from axcal.formats.tables.cells import Row
from axcal.formats.tables.reading import write_table

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_MOST_BYTES = 20_000_000  # Several times the largest pinned file; more fails its checksum unread.
_BETWEEN_FILES = "\x1e"


class PinnedFile(Settings):
    """`name` is the file's name in the set's own folder, and `path` its place in the source.

    With `each`, they are folders, and it stands for all the files in them whose paths take one
    step from each list. These have one checksum, of their texts joined by `_BETWEEN_FILES`.
    """

    name: str
    path: str
    sha256: str
    each: tuple[tuple[str, ...], ...] = ()

    @property
    def parts(self) -> list[tuple[str, str]]:
        """The name and the path of each file."""
        if not self.each:
            return [(self.name, self.path)]
        return [("/".join(steps), "/".join((self.path, *steps))) for steps in product(*self.each)]

    def matches(self, data: bytes) -> bool:
        """Line ends do not count, since git may change them in a clone."""
        return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest() == self.sha256


class Card(Settings):
    """`config` is an axcal.yaml for the set's items; `agree` has the options for its verdicts.

    `certify` has the options of a project's first run, and `folder` is the set's own folder in a
    local copy, where that is not its name.
    """

    name: str
    summary: str
    licence: str
    credit: str
    repository: str
    commit: str
    files: list[PinnedFile]
    notes: list[str]
    config: str | None = None
    agree: str | None = None
    certify: str = ""
    folder: str | None = None

    @property
    def kind(self) -> str:
        """Whether the set holds `items` to be judged, or recorded `verdicts`."""
        return "items" if self.name in ITEM_SETS else "verdicts"

    @property
    def cached(self) -> bool:
        return all(_cached(self.name, file) for file in self.files)

    def facts(self) -> Row:
        names = ("name", "kind", "summary", "licence", "credit", "repository", "commit")
        return {name: getattr(self, name) for name in names}


def card_names() -> list[str]:
    return sorted(path.stem for path in (bundled("datasets") / "cards").glob("*.yaml"))


def read_card(name: str) -> Card:
    if name not in card_names():
        raise InputError(unknown("data set", name, card_names()))
    document = read_document(bundled("datasets") / "cards" / f"{name}.yaml")
    return replace(document, data=document.data | {"name": name}).parse(Card)


def _cache_folder(name: str) -> Path:
    root = os.environ.get("AXCAL_CACHE") or user_cache_path("axcal", appauthor=False)
    return Path(root).expanduser() / "datasets" / name


def convert(
    card: Card, source: Path | None, output: Path | None, project: Path | None
) -> tuple[Path, list[Item], list[Row]]:
    """Fetch a set and write it out. Returns the file, and its items or else its verdicts."""
    if project and output:
        raise InputError("--project names its own items file; give --project or --output, not both")
    if project and not card.config:
        ready = ", ".join(name for name in card_names() if read_card(name).config)
        raise InputError(f"{card.name} has no human-labelled items; --project works for {ready}")
    name, files = card.name, _fetch_files(card, source)
    items = list(ITEM_SETS[name](files)) if name in ITEM_SETS else []
    rows = list(VERDICT_SETS[name](files)) if name in VERDICT_SETS else []
    path = output or _cache_folder(name) / f"{name}.jsonl"
    write_table(path, rows or map(Item.to_dict, items))
    if not (project and card.config):
        return path, items, rows
    texts = {"axcal.yaml": card.config, "items.jsonl": read_text(path)}
    tables = PROJECTS[name](rows) if name in PROJECTS else {}
    if name in TUNING_SETS:
        tables["tuning.jsonl"] = [item.to_dict() for item in TUNING_SETS[name](files)]
    for table, content in tables.items():
        write_table(path.with_name(table), content)
        texts[table] = read_text(path.with_name(table))
    _lay_out(project, texts)
    return project / "items.jsonl", items, rows


def _lay_out(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        if (file := folder / name).exists() and read_text(file) != text:
            raise InputError(f"{file}: already there with other content; name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)


def _fetch_files(card: Card, source: Path | None) -> dict[str, str]:
    """The text of each pinned file: from `source` if given, else the cache, else GitHub.

    Only a file with the right checksum is returned or cached. A damaged cache is fetched again.
    """
    texts: dict[str, str] = {}
    for file in card.files:
        cached = _cached(card.name, file)
        data = _local(card, file, source) if source else cached or _download(card, file)
        text = data.decode().replace("\r\n", "\n")
        parts = text.split(_BETWEEN_FILES) if file.each else [text]
        texts |= {name: part for (name, _), part in zip(file.parts, parts, strict=True)}
        if not cached:
            write_text(_cache_folder(card.name) / "source" / file.name, text)
    return texts


def _cached(name: str, file: PinnedFile) -> bytes | None:
    path = _cache_folder(name) / "source" / file.name
    data = path.read_bytes() if path.is_file() else b""
    return data if file.matches(data) else None


def _local(card: Card, file: PinnedFile, source: Path) -> bytes:
    if not source.is_dir():
        raise InputError(f"{source}: not a folder; name the folder that holds {file.parts[0][0]}")
    folder, parts = card.folder or card.name, []
    for name, path in file.parts:
        places = [source / name, source / folder / name, source / path]
        found = next((place for place in places if place.is_file()), None)
        if found is None:
            raise InputError(
                f"{source}: found no {name}, {folder}/{name} or {path}; "
                f"name the set's own folder, its parent, or a clone of {card.repository}"
            )
        with found.open("rb") as stream:
            parts.append(stream.read(_MOST_BYTES))
    if not file.matches(data := _BETWEEN_FILES.encode().join(parts)):
        raise InputError(
            f"{source if file.each else found}: the checksum differs from the card's; "
            f"use the file as it is at commit {card.commit} of {card.repository}"
        )
    return data


def _download(card: Card, file: PinnedFile) -> bytes:
    root, parts = f"{_HOST}/{card.repository}/{card.commit}", []
    advice = f"try again, or clone {card.repository} and name the clone with --from"
    for url in (f"{root}/{path}" for _, path in file.parts):
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
                parts.append(reply.read(_MOST_BYTES))
        except (OSError, HTTPException) as error:
            raise InputError(f"{url}: could not be downloaded ({error}); {advice}") from error
    if not file.matches(data := _BETWEEN_FILES.encode().join(parts)):
        raise InputError(
            f"{root}/{file.path}: the checksum differs from the card's, so it is not kept; {advice}"
        )
    return data

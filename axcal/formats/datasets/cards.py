"""The card of each public data set, and getting the exact files that it pins."""

import hashlib
import os
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from platformdirs import user_cache_path

from axcal.core.errors import InputError, unknown
from axcal.core.settings import Settings
from axcal.formats.bundled import bundled
from axcal.formats.documents import read_document
from axcal.formats.files import write_text

_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30
_MOST_BYTES = 20_000_000  # Several times the largest pinned file; more fails its checksum unread.


class PinnedFile(Settings):
    """`name` is the file's name in the set's own folder, and `path` its place in the source."""

    name: str
    path: str
    sha256: str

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


def card_names() -> list[str]:
    return sorted(path.stem for path in (bundled("datasets") / "cards").glob("*.yaml"))


def all_cards() -> list[Card]:
    return [read_card(name) for name in card_names()]


def read_card(name: str) -> Card:
    if name not in card_names():
        raise InputError(unknown("data set", name, card_names()))
    document = read_document(bundled("datasets") / "cards" / f"{name}.yaml")
    return replace(document, data=document.data | {"name": name}).parse(Card)


def cache_folder(name: str) -> Path:
    root = os.environ.get("AXCAL_CACHE") or user_cache_path("axcal", appauthor=False)
    return Path(root).expanduser() / "datasets" / name


def is_cached(card: Card) -> bool:
    return all(_cached(card.name, file) for file in card.files)


def fetch_files(card: Card, source: Path | None) -> dict[str, str]:
    """The text of each pinned file: from `source` if given, else the cache, else GitHub.

    Only a file with the right checksum is returned or cached. A damaged cache is fetched again.
    """
    texts = {}
    for file in card.files:
        cached = _cached(card.name, file)
        data = _local(card, file, source) if source else cached or _download(card, file)
        texts[file.name] = data.decode().replace("\r\n", "\n")
        if not cached:
            write_text(cache_folder(card.name) / "source" / file.name, texts[file.name])
    return texts


def _cached(name: str, file: PinnedFile) -> bytes | None:
    path = cache_folder(name) / "source" / file.name
    data = path.read_bytes() if path.is_file() else b""
    return data if file.matches(data) else None


def _local(card: Card, file: PinnedFile, source: Path) -> bytes:
    if not source.is_dir():
        raise InputError(f"{source}: not a folder; name the folder that holds {file.name}")
    folder = card.folder or card.name
    places = [source / file.name, source / folder / file.name, source / file.path]
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise InputError(
            f"{source}: found no {file.name}, {folder}/{file.name} or {file.path}; "
            f"name the set's own folder, its parent, or a clone of {card.repository}"
        )
    with found.open("rb") as stream:
        data = stream.read(_MOST_BYTES)
    if not file.matches(data):
        raise InputError(
            f"{found}: the checksum differs from the card's; "
            f"use the file as it is at commit {card.commit} of {card.repository}"
        )
    return data


def _download(card: Card, file: PinnedFile) -> bytes:
    url = f"{_HOST}/{card.repository}/{card.commit}/{file.path}"
    advice = f"try again, or clone {card.repository} and name the clone with --from"
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
            data: bytes = reply.read(_MOST_BYTES)
    except (OSError, HTTPException) as error:
        raise InputError(f"{url}: could not be downloaded ({error}); {advice}") from error
    if not file.matches(data):
        raise InputError(
            f"{url}: the checksum differs from the card's, so it is not kept; {advice}"
        )
    return data

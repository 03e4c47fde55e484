"""The labels from spot checks, kept in the project with the items that they were given on.

Each release has a file in `spot-checks/`, to which lines are only ever added. Every line stands
alone, so git merges two branches by keeping the lines of both. No certificate binds these files.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.formats.files import TextFile, write_text
from axcal.formats.items import read_items
from axcal.formats.limits import check_format
from axcal.formats.tables.reading import SUFFIXES
from axcal.project.loading import Project

FORMAT = 1

_START = '{"format": '
_FILES = "[0-9a-f]" * 12 + ".jsonl"


@dataclass(frozen=True, kw_only=True)
class DrawnLabel:
    """A label on an item that a spot check drew.

    Attributes:
        release: The hash of the content of all the release's items.
        text: The hash of this item's content.
        place: Where it first comes in the draw, from 0.
        chance: That of any one item being drawn at any one place.
        paired: Whether the draw was of two releases' changed pairs, and so stands only for those.
        kept: When the project got the label.
        label: As the rater gave it. It may undo an earlier one.
        row: The item as a line of an items file.
    """

    release: str
    text: str
    place: int
    chance: float
    paired: bool
    kept: AwareDatetime
    label: Label
    row: dict[str, Any]


def text_of(item: Item) -> str:
    """What a spot check knows an item by."""
    return item.fingerprint()[:16]


def folder_of_spot_checks(project: Project) -> Path:
    return project.folder / "spot-checks"


def file_of(project: Project, release: str) -> Path:
    return folder_of_spot_checks(project) / f"{release}.jsonl"


def read_spot_checks(project: Project, release: str | None = None) -> list[DrawnLabel]:
    """Every line of every release, or of one: replaced labels too, and those that undo others."""
    files = sorted(folder_of_spot_checks(project).glob(f"{release}.jsonl" if release else _FILES))
    return [drawn for path in files for drawn in _read(path)]


def downloads_in(project: Project) -> list[Path]:
    """The pages' downloads and filled sheets that people put beside those files."""
    folder = folder_of_spot_checks(project)
    files = set(folder.glob("[!.~]*")) - set(folder.glob(_FILES))
    return sorted(path for path in files if path.suffix.lower() in SUFFIXES)


def items_of(drawn: Iterable[DrawnLabel]) -> dict[str, Item]:
    """The item of each text, which is also its id."""
    # Rows with other fields, such as pairs beside single responses, are not one table.
    tables = defaultdict(list)
    for text, row in {x.text: x.row for x in drawn}.items():
        tables[frozenset(row)].append(row | {"id": text})
    read = (read_items(rows, check_groups=False).items for rows in tables.values())
    return {item.id: item for items in read for item in items}


def keep(project: Project, drawn: Iterable[DrawnLabel]) -> None:
    """Return once the labels are on disk. One write a file keeps two processes' lines apart."""
    lines = defaultdict(list)
    for x in drawn:
        row: dict[str, Any] = {"format": FORMAT} | asdict(x)
        row["label"] = {name: value for name, value in row["label"].items() if value}
        del row["label"]["scale"]
        lines[x.release].append(json.dumps(row, ensure_ascii=False, default=str) + "\n")
    for release, added in lines.items():
        path = file_of(project, release)
        if not (attributes := path.with_name(".gitattributes")).exists():
            write_text(attributes, "*.jsonl merge=union\n")
        with path.open("a+b", buffering=0) as file:
            file.seek(0)
            whole, _, last = file.read().rpartition(b"\n")
            if _is_torn(last.decode(errors="replace")):
                file.truncate(len(whole) + bool(whole))
            elif last:
                added.insert(0, "\n")
            text = "".join(added).encode(errors="backslashreplace")
            if file.write(text) < len(text):
                raise OSError("the disk is full")
            os.fsync(file.fileno())


def _read(path: Path) -> Iterator[DrawnLabel]:
    for number, line in enumerate(TextFile(path).lines(), 1):
        if not line.strip() or _is_torn(line):
            continue
        place = f"{path} line {number}"
        try:
            row = {**json.loads(line)}
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"{place}: not JSON; after a merge, keep both sides' lines") from None
        check_format(place, row.pop("format", None), FORMAT)
        try:
            yield _adapter().validate_python(row)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise InputError(f"{place}: not a label that axcal stored ({cause})") from None


def _is_torn(line: str) -> bool:
    """A last line that a crash cut short. Its label was never acknowledged."""
    if line.endswith("\n") or not line or not _START.startswith(line[: len(_START)]):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


@cache
def _adapter() -> TypeAdapter[DrawnLabel]:
    return TypeAdapter(DrawnLabel)

"""The project's file that `review` adds each label to."""

import json
import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.labels import Label
from axcal.formats.documents import read_document
from axcal.formats.editing import SettingsEditor, editing
from axcal.formats.files import read_text
from axcal.formats.label_rows import label_row
from axcal.project.loading import Project


def label_file(project: Project) -> Path:
    """The config's last JSONL file with a label a line, or else a new one beside the config.

    A new one must be one that the config can be made to name, or its labels would not be found.
    """
    names = chain(["labels.jsonl"], (f"labels-{n}.jsonl" for n in count(2)))
    free = (file for name in names if not (file := project.folder / name).exists())
    path = next(filter(_takes_rows, chain(reversed(named_files(project)), free)))
    config = project.folder / project.document.name
    if path not in named_files(project) and config.is_file():
        try:
            _name(editor := SettingsEditor(read_text(config), config.name), config, path)
            editor.text()
        except InputError as error:
            raise InputError(
                f"{error}; add {path.name} under `labels` there yourself, and run this again"
            ) from None
    return path


def append(path: Path, label: Label) -> None:
    """Return once the label is on disk. One write keeps two processes' lines apart."""
    line = (json.dumps(label_row(label), ensure_ascii=False) + "\n").encode(errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        if size := file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line
        if file.write(line) < len(line):
            file.truncate(size)
            raise OSError("the disk is full")
        os.fsync(file.fileno())


def drop_torn_line(path: Path) -> None:
    """A write that a crash cut short was never acknowledged, and would make the file unreadable."""
    text = path.read_bytes() if path.is_file() else b""
    last = text.rpartition(b"\n")[2]
    if last.startswith(b'{"id": "') and not last.rstrip().endswith(b"}"):
        os.truncate(path, len(text) - len(last))


def name_in_config(project: Project, path: Path) -> bool:
    """Add the file to the config's `labels`, and change nothing else. False if that cannot be."""
    if path in named_files(project):
        return True
    with suppress(OSError, InputError):
        with editing(config := project.folder / project.document.name) as editor:
            _name(editor, config, path)
        return True
    return False


def _name(editor: SettingsEditor, config: Path, path: Path) -> None:
    named = read_document(config).data.get("labels")
    if not isinstance(named, list):
        editor.set(
            (), "labels", path.name if named in (None, "", path.name) else [named, path.name]
        )
    elif path.name not in named:
        editor.append("labels", path.name)


def only_presumed_good(project: Project) -> bool:
    """Whether its only responses stand under `good`, where no label on them can ever certify."""
    needs_labels = all(
        project.config.policy.of(id).human_labels == "required" for id in project.rubric.ids
    )
    return needs_labels and bool(project.config.good) and "labelled" not in project.sources


def good_to_labelled(project: Project) -> bool:
    """Rename that key in the config. False if that cannot be."""
    if "labelled" not in project.document.data:
        with suppress(OSError, ValueError):
            with editing(project.folder / project.document.name) as editor:
                editor.rename("good", "labelled")
            return True
    return False


def named_files(project: Project) -> list[Path]:
    named = project.sources.get("labels", [])
    return [
        file for file in (named if isinstance(named, list) else [named]) if isinstance(file, Path)
    ]


def _takes_rows(path: Path) -> bool:
    if path.suffix.lower() != ".jsonl":
        return False
    if not path.exists() or not path.stat().st_size:
        return True
    try:
        with path.open(encoding="utf-8-sig") as file:
            return {"id", "criterion", "label"} <= set(json.loads(file.readline()))
    except (OSError, ValueError, TypeError):
        return False

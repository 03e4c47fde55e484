"""The project's file that `review` adds each label to."""

import json
import os
from itertools import chain, count
from pathlib import Path

import yaml

from axcal.core.errors import InputError
from axcal.core.labels import Label
from axcal.formats.files import replacing
from axcal.formats.label_rows import label_row
from axcal.project.loading import Project


def label_file(project: Project) -> Path:
    """The config's last JSONL file with a label a line, or else a new one beside the config."""
    names = chain(["labels.jsonl"], (f"labels-{n}.jsonl" for n in count(2)))
    free = (file for name in names if not (file := project.folder / name).exists())
    return next(filter(_takes_rows, chain(reversed(named_files(project)), free)))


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
    config = project.folder / project.document.name
    try:
        text = config.read_bytes().decode()
        old = yaml.safe_load(text).get("labels") or []
        names = list(dict.fromkeys([*([old] if isinstance(old, str) else old), path.name]))
        value = json.dumps(names, ensure_ascii=False) if old else path.name
        root = yaml.compose(text, yaml.SafeLoader)
        keys = {key.value: (key, node) for key, node in (root.value if root else ())}
        if "labels" in keys:
            key, node = keys["labels"]
            last = node.value[-1] if isinstance(node.value, list) and not node.flow_style else node
            new = f"{text[: key.end_mark.index]}: {value}{text[last.end_mark.index :]}"
        else:
            end = "\r\n" if "\r\n" in text else "\n"
            new = f"{text}{'' if text.endswith(end) else end}labels: {value}{end}"
        if yaml.safe_load(new) != yaml.safe_load(text) | {"labels": names if old else path.name}:
            return False
        with replacing(config) as draft:
            draft.write_bytes(new.encode())
    except (OSError, UnicodeError, yaml.YAMLError, InputError):
        return False
    return True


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

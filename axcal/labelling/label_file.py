"""The project's file that `review` adds each label to."""

import json
import os
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from typing import TypeAlias

import yaml

from axcal.core.errors import InputError
from axcal.core.labels import Label
from axcal.formats.files import replacing
from axcal.formats.label_rows import label_row
from axcal.project.loading import Project

_Keys: TypeAlias = dict[str, tuple[yaml.Node, yaml.Node]]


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

    def edit(text: str, keys: _Keys, data: dict[str, object]) -> tuple[str, dict[str, object]]:
        old = data.get("labels") or []
        names = list(dict.fromkeys([*(old if isinstance(old, list) else [old]), path.name]))
        value = json.dumps(names, ensure_ascii=False) if old else path.name
        if "labels" in keys:
            key, node = keys["labels"]
            last = (
                node.value[-1]
                if isinstance(node, yaml.SequenceNode) and not node.flow_style
                else node
            )
            text = f"{text[: key.end_mark.index]}: {value}{text[last.end_mark.index :]}"
        else:
            end = "\r\n" if "\r\n" in text else "\n"
            text += f"{'' if text.endswith(end) else end}labels: {value}{end}"
        return text, data | {"labels": names if old else path.name}

    return path in named_files(project) or _edit_config(project, edit)


def only_presumed_good(project: Project) -> bool:
    """Whether its only responses stand under `good`, where no label on them can ever certify."""
    needs_labels = all(
        project.config.policy.of(id).human_labels == "required" for id in project.rubric.ids
    )
    return needs_labels and bool(project.config.good) and "labelled" not in project.sources


def good_to_labelled(project: Project) -> bool:
    """Rename that key in the config. False if that cannot be."""

    def edit(text: str, keys: _Keys, data: dict[str, object]) -> tuple[str, dict[str, object]]:
        key, good = keys["good"][0], data.pop("good")
        text = f"{text[: key.start_mark.index]}labelled{text[key.end_mark.index :]}"
        return text, data | {"labelled": good}

    return "labelled" not in project.document.data and _edit_config(project, edit)


def _edit_config(
    project: Project,
    edit: Callable[[str, _Keys, dict[str, object]], tuple[str, dict[str, object]]],
) -> bool:
    """`edit` gives the new text and what it must read as. Comments and line ends are kept."""
    config = project.folder / project.document.name
    try:
        text = config.read_bytes().decode()
        root = yaml.compose(text, yaml.SafeLoader)
        keys = {key.value: (key, node) for key, node in (root.value if root else ())}
        new, meant = edit(text, keys, yaml.safe_load(text))
        if yaml.safe_load(new) != meant:
            return False
        with replacing(config) as draft:
            draft.write_bytes(new.encode())
    except (OSError, UnicodeError, KeyError, yaml.YAMLError, InputError):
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

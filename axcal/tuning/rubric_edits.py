"""A rubric's next version, written as a copy of its file with only the changed values replaced."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from axcal.core.errors import InputError
from axcal.core.rubric import WORDING, Criterion, Rubric
from axcal.formats.editing import SettingsEditor
from axcal.formats.files import read_text, write_text
from axcal.formats.rubrics import FRONT_MATTER, MARKDOWN, parse_checklist, parse_rubric

_BULLET = r" *(?:[-*+•–◦]|\d+[.)]) +"
_WITH_ITS_CONTINUATION = re.compile(rf"({_BULLET}).*(?:\n(?!{_BULLET}|\s*(?:#|<!--|```)) *\S.*)*")


def write_next_version(old: Rubric, file: Path | None, new: Criterion, output: Path) -> Rubric:
    """Keeps the comments and layout of `file`, if any. Writes only what reads back as meant."""
    meant = replace(with_criterion(old, new), version=_next(old.version))
    index = old.ids.index(new.id)
    was = old.criteria[index].wording()
    changes = {key: text for key, text in new.wording().items() if text != was[key]}
    text = (
        read_text(file)
        if file
        else yaml.safe_dump(old.to_dict(), sort_keys=False, allow_unicode=True)
    )
    edit = _edit_checklist if file and file.suffix.lower() in MARKDOWN else _edit_yaml
    try:
        text = edit(text, (file or output).name, index, changes, meant.version)
        faithful = parse_rubric(text, output).hash == meant.hash
    except InputError:
        faithful = False
    if not faithful:
        raise InputError(
            f"{output}: not written, as {new.id} cannot be changed alone in the rubric's file "
            "(does it share text through a YAML anchor?); copy the new wording in yourself"
        )
    write_text(output, text)
    return meant


def check_next_version(file: Path | None, output: Path) -> None:
    """Refuse, before any call is paid for, an output that `write_next_version` could not write."""
    suffix = (file or Path()).suffix.lower()
    if output.exists():
        raise InputError(f"{output}: already exists; name a new file for the new version")
    if any((output.suffix.lower() in kind) != (suffix in kind) for kind in (MARKDOWN, [".json"])):
        raise InputError(
            f"{output}: the rubric keeps its format; end the name in {suffix or '.yaml'}"
        )


def with_criterion(rubric: Rubric, new: Criterion) -> Rubric:
    return replace(rubric, criteria=tuple(new if c.id == new.id else c for c in rubric.criteria))


def _next(version: str) -> str:
    last = re.search(r"(?:^v?|\.)(\d{1,9})$", version)
    return f"{version[: last.start(1)]}{int(last[1]) + 1}" if last else f"{version}.2"


def _edit_yaml(text: str, name: str, index: int, changes: Mapping[str, str], version: str) -> str:
    editor = SettingsEditor(text, name)
    for key, value in changes.items():
        editor.set(("criteria", index), key, value, after=WORDING[: WORDING.index(key)])
    editor.set((), "version", version, after=["name"])
    return editor.text()


def _edit_checklist(
    text: str, name: str, index: int, changes: Mapping[str, str], version: str
) -> str:
    for key, value in changes.items():
        text = _set_bullet(text, parse_checklist(text, name, Path()).lines, index, key, value)
    return _set_front_matter(text, name, version)


def _set_bullet(text: str, lines: Mapping[Any, int], index: int, key: str, value: str) -> str:
    own = [("criteria", index, name) for name in WORDING[: WORDING.index(key) + 1]]
    place = next((p for p in reversed(own) if p in lines), ("criteria", index))
    start = sum(len(line) + 1 for line in text.split("\n")[: lines[place] - 1])
    bullet = _WITH_ITS_CONTINUATION.match(re.sub("[\t\xa0]", " ", text), start)
    if bullet is None:
        return text
    marker = text[start : bullet.end(1)] if place in own else " " * len(bullet[1]) + "- "
    kept = text[:start] if place == own[-1] else text[: bullet.end()] + "\n"
    return f"{kept}{marker}{key}: {value}{text[bullet.end() :]}"


def _set_front_matter(text: str, name: str, version: str) -> str:
    front = FRONT_MATTER.match(text)
    if not front:
        return f'---\nversion: "{version}"\n---\n{text}'
    editor = SettingsEditor(front[1] if yaml.compose(front[1]) else f"{front[1]}version:\n", name)
    editor.set((), "version", version, after=["name"])
    return text[: front.start(1)] + editor.text() + text[front.end(1) :]

"""A rubric's next version, written as a copy of its file with only the changed values replaced."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from axcal.core.errors import InputError
from axcal.core.rubric import WORDING, Criterion, Rubric
from axcal.formats.checklists import FRONT_MATTER, MARKDOWN, read_checklist
from axcal.formats.files import read_text, write_text
from axcal.formats.rubrics import read_rubric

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
    with TemporaryDirectory() as folder:
        draft = Path(folder, output.name)
        try:
            if file and file.suffix.lower() in MARKDOWN:
                for key, value in changes.items():
                    write_text(draft, text)
                    text = _set_bullet(text, read_checklist(draft).lines, index, key, value)
                text = _set_front_matter(text, meant.version)
            else:
                for key, value in changes.items():
                    text = _set_value(text, index, key, value)
                text = _set_value(text, None, "version", meant.version)
            write_text(draft, text)
            faithful = read_rubric(draft).hash == meant.hash
        except (InputError, yaml.YAMLError):
            faithful = False
    if not faithful:
        raise InputError(
            f"{output}: not written, as {new.id} cannot be changed alone in the rubric's file "
            "(does it share text through a YAML anchor?); copy the new wording in yourself"
        )
    write_text(output, text)
    return meant


def with_criterion(rubric: Rubric, new: Criterion) -> Rubric:
    return replace(rubric, criteria=tuple(new if c.id == new.id else c for c in rubric.criteria))


def _next(version: str) -> str:
    last = re.search(r"(?:^v?|\.)(\d{1,9})$", version)
    return f"{version[: last.start(1)]}{int(last[1]) + 1}" if last else f"{version}.2"


def _set_value(text: str, index: int | None, key: str, value: str) -> str:
    """Set a key of the criterion at `index`, or with None of the rubric, in YAML or JSON."""
    node: Any = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    if index is not None:
        node = next(v for k, v in node.value if k.value == "criteria").value[index]
    spans = {}
    for name, given in node.value:
        start = name.end_mark.index
        # An alias has the place of its anchor, and a block of text ends after its blank lines.
        alias = re.match(r"\s*:\s*\*[\w-]+", text[start:])
        end = start + alias.end() if alias else len(text[: given.end_mark.index].rstrip())
        spans[name.value] = (start, end)
    written = f": {json.dumps(value, ensure_ascii=False)}"
    if key in spans:
        return text[: spans[key][0]] + written + text[spans[key][1] :]
    first = node.value[0][0].start_mark
    entry, gap = (f'"{key}"', ", ") if node.flow_style else (key, "\n" + " " * first.column)
    earlier = WORDING[: WORDING.index(key)] if key in WORDING else ("name",)
    if not (ends := [spans[name][1] for name in earlier if name in spans]):
        return text[: first.index] + entry + written + gap + text[first.index :]
    at = ends[-1] if node.flow_style else (text + "\n").index("\n", ends[-1])
    return text[:at] + gap + entry + written + text[at:]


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


def _set_front_matter(text: str, version: str) -> str:
    front = FRONT_MATTER.match(text)
    if not front:
        return f'---\nversion: "{version}"\n---\n{text}'
    head = front[1] if yaml.compose(front[1]) else f"{front[1]}version:\n"
    return (
        text[: front.start(1)] + _set_value(head, None, "version", version) + text[front.end(1) :]
    )

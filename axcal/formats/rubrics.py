"""Rubrics, from YAML or a Markdown checklist."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from axcal.core.errors import InputError, unknown
from axcal.core.rubric import Criterion, Rubric
from axcal.core.settings import Settings
from axcal.formats import limits
from axcal.formats.bundled import bundled
from axcal.formats.checklists import MARKDOWN, read_checklist
from axcal.formats.documents import Document, read_document
from axcal.formats.tables.cells import name_key


def read_rubric(source: str | Path | Mapping[str, Any] | Rubric) -> Rubric:
    """Read a rubric from a file, a mapping or `builtin:NAME`."""
    if isinstance(source, Rubric):
        return source
    doc = _document(source)
    if isinstance(doc.data, Mapping):
        limits.check_format(doc.where("format"), doc.data.get("format"))
    file = doc.parse(RubricFile)
    criteria: dict[str, Criterion] = {}
    for index, entry in enumerate(file.criteria):
        fields = entry.model_dump()
        fields["id"] = entry.id or slug(entry.text) or f"c{index + 1}"
        if earlier := criteria.get(name_key(fields["id"])):
            also = f" on line {earlier.line}" if earlier.line else ""
            raise InputError(
                f"{doc.where('criteria', index)}: the id {fields['id']!r} is already used{also}; "
                "give each criterion an `id` of its own"
            )
        line = doc.lines.get(("criteria", index))
        criteria[name_key(fields["id"])] = Criterion(**fields, line=line)
    return Rubric(name=file.name, version=file.version, criteria=tuple(criteria.values()))


def slug(text: str) -> str:
    """An id made of the first words of some text."""
    return "_".join(re.findall(r"\w+", text.lower())[:8])[:64]


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text.strip()


def _identifier(text: str) -> str:
    if not re.fullmatch(r"\w[\w. -]{0,79}", text):
        raise ValueError("an id is up to 80 letters, digits, spaces, '_', '-' and '.'")
    return text


Filled = Annotated[str, AfterValidator(_filled)]
Condition = Annotated[
    str, BeforeValidator(lambda v: "" if v is None else v), AfterValidator(str.strip)
]


class CriterionEntry(Settings):
    """One criterion. Without an `id`, it takes one from the first words of its text."""

    id: Annotated[Filled, AfterValidator(_identifier)] | None = None
    text: Filled
    passes: Condition = ""
    fails: Condition = ""
    skipped: Condition = ""
    dimension: Annotated[Filled, AfterValidator(str.lower)] | None = None
    degradations: tuple[Filled, ...] | None = None


class RubricFile(Settings):
    """A rubric. `version` is its author's; `format` is the version of this layout."""

    format: int = 1
    name: Filled = "rubric"
    version: Filled = "1"
    criteria: list[CriterionEntry] = Field(min_length=1)


def _document(source: str | Path | Mapping[str, Any]) -> Document:
    if isinstance(source, Mapping):
        return Document(source, "rubric", Path.cwd())
    path = Path(source)
    if path.name.startswith("builtin:"):
        ready = {file.stem: file for file in (bundled("datasets") / "rubrics").glob("*.yaml")}
        name = path.name.removeprefix("builtin:").strip().replace("-", "_")
        if name not in ready:
            raise InputError(unknown("built-in rubric", name, ready))
        path = ready[name]
    return read_checklist(path) if path.suffix.lower() in MARKDOWN else read_document(path)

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
from axcal.formats.checklists import MARKDOWN, parse_checklist
from axcal.formats.documents import Document, parse_document
from axcal.formats.files import read_text
from axcal.formats.tables.cells import name_key


def read_rubric(source: str | Path | Mapping[str, Any] | Rubric) -> Rubric:
    """Read a rubric from a file, a mapping or `builtin:NAME`."""
    if isinstance(source, Rubric):
        return source
    if isinstance(source, Mapping):
        return _rubric_in(Document(source, "rubric", Path.cwd()))
    path = _rubric_file(Path(source))
    return parse_rubric(read_text(path, limit=limits.SETTINGS_BYTES), path)


def parse_rubric(text: str, path: Path) -> Rubric:
    """The rubric that a file at `path` would hold with this text."""
    parse = parse_checklist if path.suffix.lower() in MARKDOWN else parse_document
    return _rubric_in(parse(text, path.name, path.absolute().parent))


def _rubric_in(doc: Document) -> Rubric:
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


def _rubric_file(path: Path) -> Path:
    if not path.name.startswith("builtin:"):
        return path
    ready = {file.stem: file for file in (bundled("datasets") / "rubrics").glob("*.yaml")}
    name = path.name.removeprefix("builtin:").strip().replace("-", "_")
    if name not in ready:
        raise InputError(unknown("built-in rubric", name, ready))
    return ready[name]

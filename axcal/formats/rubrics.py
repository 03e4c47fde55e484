"""Rubrics, from YAML or a Markdown checklist."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from axcal.core.errors import InputError, unknown
from axcal.core.rubric import Criterion, Rubric
from axcal.core.scales import CONTRADICTION, Scale
from axcal.core.settings import Settings
from axcal.core.text import shorten
from axcal.formats import limits
from axcal.formats.bundled import bundled
from axcal.formats.documents import Document, parse_document
from axcal.formats.files import read_text, refuse_conflict
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.truths import spelling

MARKDOWN = (".md", ".markdown", ".txt")
FRONT_MATTER = re.compile(r"\s*?^--- *\n(.*?)^(?:---|\.\.\.) *$", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"( *)(?:[-*+•–◦]|\d+[.)]) +(?:\[[ xX]\] +)?(.*)")
_FIELD = re.compile(r"[*_`]*([A-Za-z]+)(?: (?:when|if))?[*_`]* ?:(?:[*_`]+(?= |$))?(.*)")
_RULE = re.compile(r" {0,3}(?:[-*_] *){3,}")
_KINDS = ("scale", "classes", "pairwise", "checklist")
_KEYS = ("id", "passes", "fails", "skipped", "dimension", "degradations", *_KINDS)
_MOST_LABELS = 101
_SPELLINGS = {"pass": "passes", "fail": "fails", "skip": "skipped", "skips": "skipped"}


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
    refuse_conflict(path.name, text)
    parse = parse_checklist if path.suffix.lower() in MARKDOWN else parse_document
    return _rubric_in(parse(text, path.name, path.absolute().parent))


def _rubric_in(doc: Document) -> Rubric:
    if isinstance(doc.data, Mapping):
        limits.check_format(doc.where("format"), doc.data.get("format"))
    file = doc.parse(RubricFile)
    criteria: dict[str, Criterion] = {}
    for index, entry in enumerate(file.criteria):
        fields = entry.fields()
        fields["id"] = entry.id or slug(entry.text) or f"c{index + 1}"
        if earlier := criteria.get(name_key(fields["id"])):
            also = f" on line {earlier.line}" if earlier.line else ""
            raise InputError(
                f"{doc.where('criteria', index)}: the id {fields['id']!r} is already used{also}; "
                "give each criterion an `id` of its own"
            )
        line = doc.lines.get(("criteria", index))
        criteria[name_key(fields["id"])] = replace(Criterion.from_dict(fields), line=line)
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


def _described(labels: object) -> object:
    """A list of labels, or a mapping of them to their meanings, as a mapping of text."""
    if isinstance(labels, Mapping):
        return {cell_text(label): cell_text(text) for label, text in labels.items()}
    if not isinstance(labels, list | tuple) or any(isinstance(x, dict | list) for x in labels):
        raise ValueError("expected a list, such as [1, 2, 3], or a mapping, such as {1: Useless}")
    if len(described := dict.fromkeys(map(cell_text, labels), "")) < len(labels):
        raise ValueError("a label is listed twice")
    return described


Described = Annotated[
    dict[str, str],
    BeforeValidator(_described, json_schema_input_type=list[str | float] | dict[str, str]),
]


class RubricEntry(Settings):
    """One criterion. Without an `id`, it takes one from the first words of its text."""

    id: Annotated[Filled, AfterValidator(_identifier)] | None = None
    text: Filled
    passes: Condition = ""
    fails: Condition = ""
    skipped: Condition = ""
    dimension: Annotated[Filled, AfterValidator(str.lower)] | None = None
    degradations: tuple[Filled, ...] | None = None
    scale: Described | None = Field(
        None, description="The points of a scale, worst first: a list, or each with its meaning."
    )
    classes: Described | None = Field(None, description="A list, or each with its meaning.")
    pairwise: bool = Field(False, description="Which of `response_a` and `response_b` is better.")
    checklist: bool = Field(False, description="Each item brings its own `checklist` of entries.")

    @field_validator("scale", "classes")
    @classmethod
    def _labels_are_distinct(cls, labels: dict[str, str] | None) -> dict[str, str] | None:
        if labels is not None:
            _check_labels(list(labels))
        return labels

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind)]
        if len(kinds) > 1:
            raise ValueError(f"give `{kinds[0]}` or `{kinds[1]}`, not both")
        if kinds and not self.checklist and (self.passes or self.fails):
            raise ValueError(
                f"with `{kinds[0]}`, nothing passes or fails; say in `text`, or beside each label, "
                "how to choose"
            )
        if (self.classes or self.checklist) and (self.dimension or self.degradations):
            raise ValueError(
                f"no defect can be planted for `{kinds[0]}`; remove `dimension` and `degradations`"
            )
        if self.scale:
            points = Scale(labels=tuple(self.scale), ordered=True).points
            if len({before < after for before, after in pairwise(points)}) > 1:
                raise ValueError("list the points of `scale` in order, from the worst to the best")
        return self

    def fields(self) -> dict[str, Any]:
        """As `Criterion.from_dict` takes them."""
        texts = list((self.scale or self.classes or {}).values())
        return self.model_dump() | {"descriptions": texts if any(texts) else ()}


def _check_labels(labels: list[str]) -> None:
    if not 2 <= len(labels) <= _MOST_LABELS:
        raise ValueError(f"give 2 to {_MOST_LABELS} labels, not {len(labels):,}")
    seen: dict[str, str] = {}
    for label in labels:
        if spelling(label) in ("", "skip", "error", CONTRADICTION):
            raise ValueError(f"{label!r} cannot be a label, as it has a meaning of its own")
        if seen.setdefault(spelling(label), label) != label:
            raise ValueError(f"{seen[spelling(label)]!r} and {label!r} are the same label")


class RubricFile(Settings):
    """A rubric. `version` is its author's; `format` is the version of this layout."""

    format: int = 1
    name: Filled = "rubric"
    version: Filled = "1"
    criteria: list[RubricEntry] = Field(min_length=1)


def _rubric_file(path: Path) -> Path:
    if not path.name.startswith("builtin:"):
        return path
    ready = {file.stem: file for file in (bundled("datasets") / "rubrics").glob("*.yaml")}
    name = path.name.removeprefix("builtin:").strip().replace("-", "_")
    if name not in ready:
        raise InputError(unknown("built-in rubric", name, ready))
    return ready[name]


def parse_checklist(text: str, name: str, folder: Path) -> Document:
    """Each outer bullet is a criterion, and each inner one a `key: value` of it.

    Headings, paragraphs, code blocks and comments outside the bullets are for people.
    """
    text = text.replace("\xa0", " ")
    front = FRONT_MATTER.match(text)
    head = "\n" * text.count("\n", 0, front.start(1)) + front[1] if front else ""
    doc = parse_document(head, name, folder)
    if not isinstance(doc.data, dict) or "criteria" in doc.data:
        raise InputError(f"{name}: front matter holds `name:` and `version:`, one a line")
    if front:
        text = "\n" * front[0].count("\n") + text[front.end() :]
    criteria: list[dict[str, str | list[str]]] = []
    lines = dict(doc.lines)
    outer = 0
    for number, indent, words in _bullets(text):
        field = _FIELD.fullmatch(words)
        key = _SPELLINGS.get(field[1].lower(), field[1].lower()) if field else ""
        if not criteria or (indent < outer + 2 and key not in _KEYS):
            outer = indent
            lines["criteria", len(criteria)] = number
            criteria.append({"text": words})
            continue
        place = f"{name} line {number}"
        if not field:
            raise InputError(
                f"{place}: {shorten(words, 40)!r} is under a criterion, so it must start with "
                f"one of {', '.join(key + ':' for key in _KEYS)}"
            )
        if key not in _KEYS:
            raise InputError(f"{place}: {unknown('key', key, _KEYS)}")
        if key in criteria[-1]:
            raise InputError(f"{place}: this criterion already has {key!r}; join the two")
        criteria[-1][key] = _value(key, field[2].strip())
        lines["criteria", len(criteria) - 1, key] = number
    if not criteria:
        raise InputError(f"{name}: no criteria; write each as a bullet, such as '- Is polite'")
    return replace(doc, data=doc.data | {"criteria": criteria}, lines=lines)


def _value(key: str, text: str) -> str | list[str]:
    if key in ("scale", "classes"):
        return [label.strip(" `'\"") for label in text.strip("`[]").split(",")]
    if key == "degradations":
        return re.findall(r"[^\s,`'\"\[\]]+", text)
    return text.strip("`'\"") if key in ("id", "dimension") else text


def _bullets(text: str) -> Iterator[tuple[int, int, str]]:
    """The line, indent and words of each bullet, with the text that continues it joined on."""
    from markdown_it import MarkdownIt

    lines = text.expandtabs(4).split("\n")
    parser = MarkdownIt().disable(["code", "lheading", "blockquote", "reference", "inline"])
    bullets: dict[int, list[str]] = {}
    words: list[str] = []
    for block in parser.parse("\n".join(map(_simplified, lines))):
        start, end = block.map or (0, 0)
        first, is_paragraph = lines[start], block.type == "paragraph_open"
        is_inner = first.startswith(" ") and (is_paragraph or block.type == "fence")
        if is_paragraph and _BULLET.fullmatch(first):
            words = bullets[start] = lines[start:end]
        elif is_inner or (is_paragraph and lines[start - 1].strip()):
            words += lines[start:end]
        elif is_paragraph or block.type in ("fence", "heading_open", "hr"):
            words = []
    for start, (first, *rest) in bullets.items():
        parts = [_BULLET.sub(r"\2", first, count=1), *rest]
        yield start + 1, len(first) - len(first.lstrip()), " ".join(" ".join(parts).split())


def _simplified(line: str) -> str:
    """Any marker, a word processor's too, starts a bullet; no HTML but a comment hides one."""
    if (bullet := _BULLET.fullmatch(line)) and not _RULE.fullmatch(line):
        return f"{bullet[1][:2]}- text"
    return re.sub(r"^( *)<(?!!--)", r"\1text", line)

"""The files of a new project, and the schema by which an editor checks a config."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic.json_schema import models_json_schema

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.policy import LEVELS, Level
from axcal.core.rubric import Criterion
from axcal.core.text import listing
from axcal.formats.bundled import bundled
from axcal.formats.files import read_text, write_text
from axcal.formats.rubrics import parse_rubric, slug
from axcal.judges.registry import KINDS
from axcal.project.config import Config
from axcal.project.header_words import polarity
from axcal.project.outline import Outline

_MODEL_JUDGE = """\
  # mini:
  #   kind: openai  # OpenAI, Azure OpenAI or any compatible server.
  #   model: NAME
  #   api_key_env: OPENAI_API_KEY
"""

# The start of a criterion's name, and the dimension that it suggests.
_DIMENSIONS = {
    "ground": "groundedness",
    "faithful": "groundedness",
    "hallucinat": "groundedness",
    "coheren": "coherence",
    "relevan": "relevance",
    "complete": "completeness",
    "clarity": "clarity",
    "tone": "tone",
}


def lay_out(folder: Path, files: Mapping[str, str], *, correcting: bool = False) -> None:
    """With `correcting`, files that `init` wrote and nobody has edited are replaced."""
    there = [folder / name for name in files if os.path.lexists(folder / name)]
    if taken := [path for path in there if not (correcting and _is_unedited(path))]:
        edited = " and edited" if len(taken) < len(there) else ""
        raise InputError(
            f"{listing(taken)}: already there{edited}, so nothing was written; name a new folder"
        )
    for name, text in files.items():
        write_text(folder / name, text)


def _stamped(text: str) -> str:
    return f"{text}# Until you edit this file, `axcal init` can correct it ({digest(text)[:8]}).\n"


def _is_unedited(path: Path) -> bool:
    try:
        text = read_text(path)
    except InputError:
        return False
    return text in (_stamped(text[: text.rfind("\n", 0, -1) + 1]), sample_files().get(path.name))


def sample_files() -> dict[str, str]:
    names = ("new-project/axcal.yaml", "new-project/rubric.yaml", "starter/good.jsonl")
    return {Path(name).name: read_text(bundled("datasets") / name) for name in names}


def files_around(found: Outline, folder: Path, level: Level) -> dict[str, str]:
    """A config and a rubric for a user's table."""
    rubric = _rubric(slug(found.options.source.stem) or "rubric", found.criteria, found.dimension)
    parse_rubric(rubric, folder / "rubric.yaml")  # It checks the labels of --scale and --classes.
    return {"axcal.yaml": _stamped(_config(found, folder, level)), "rubric.yaml": _stamped(rubric)}


def config_schema() -> dict[str, Any]:
    """`Config` leaves each judge to its kind, so the kinds' own schemas are joined in here."""
    kinds = {kind: resolve_name(home) for kind, home in KINDS.items()}
    models = [(model, "validation") for model in (Config, *kinds.values())]
    references, whole = models_json_schema(models)  # type: ignore[arg-type]
    config: dict[str, Any] = whole["$defs"].pop("Config")
    config["properties"]["judges"]["additionalProperties"] = {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(kinds)}},
        "allOf": [
            {
                "if": {"properties": {"kind": {"const": kind}}},
                "then": references[model, "validation"],
            }
            for kind, model in kinds.items()
        ],
    }
    return config | whole


def _config(found: Outline, folder: Path, level: Level) -> str:
    key = "good" if found.dimension and not found.labels_file else "labelled"
    lines = ["# Paths are relative to this file.", "rubric: rubric.yaml"]
    lines.append(f"{key}: {_relative(found.options.source, folder)}")
    if found.labels_file:
        lines.append(f"labels: {_relative(found.labels_file, folder)}")
    if found.columns:
        lines += ["columns:", *(f"  {_scalar(k)}: {_scalar(h)}" for k, h in found.columns.items())]
    options = found.options
    for side, words in (("fail", options.fail), ("pass", options.passing), ("skip", options.skip)):
        if words:
            lines.append(f"{side}_label: {_listed(words) if words[1:] else _scalar(words[0])}")
    lines += [
        "policy:",
        f"  level: {level}  # Fit for {LEVELS[level].fit_for}.",
    ]
    if any(criterion.kind != "pass_fail" for criterion in found.criteria):
        return "\n".join(
            [*lines, "# judges:  # Name yours.", re.sub("(?m)^  #", "#  ", _MODEL_JUDGE)]
        )
    lines += [
        "judges:",
        "  baseline: {kind: overlap}  # Counts shared words. Put yours in its place.",
    ]
    return "\n".join([*lines, _MODEL_JUDGE])


def _rubric(name: str, criteria: Sequence[Criterion], fallback: str | None) -> str:
    """An outline with these criteria. `fallback` is the dimension where a name suggests none."""
    lines = [f"name: {_scalar(name)}", 'version: "1"', "criteria:"]
    for criterion in criteria:
        lines += [f"  - id: {_scalar(criterion.id)}"]
        lines += [f"    {line}" for line in _entry(criterion, fallback)]
    return "\n".join([*lines, ""])


def _entry(criterion: Criterion, fallback: str | None) -> list[str]:
    name, labels = criterion.id.replace("_", " "), _listed(criterion.scale.labels)
    skipped = "skipped:  # When does the criterion not apply?"
    dimension = next((d for k, d in _DIMENSIONS.items() if name.startswith(k)), fallback)
    text, *rest = {
        "pass_fail": [
            f"The response is {'not ' if polarity(name) == -1 else ''}{name}",
            "passes:  # When does a response pass?",
            "fails:  # When does it fail?",
            skipped,
            f"{'' if dimension else '# '}dimension: {dimension or 'groundedness'}"
            "  # Picks the defects to plant.",
        ],
        "scale": [
            f"Rate the response for: {name}",
            f"scale: {labels}  # Worst first. Better, give each its meaning: {{1: Useless, ...}}",
            skipped,
        ],
        "classes": [
            f"Choose the response's {name}",
            f"classes: {labels}  # Better, give each its meaning: {{CLASS: MEANING, ...}}",
            skipped,
        ],
        "pairwise": ["Which response is better", "pairwise: true"],
        "checklist": ["The response does what the entry says", "checklist: true"],
    }[criterion.kind]
    return [f"text: {_scalar(criterion.text or text)}  # Reword this.", *rest]


def _listed(words: Sequence[str]) -> str:
    return f"[{', '.join(w if re.fullmatch('0|-?[1-9][0-9]?', w) else _scalar(w) for w in words)}]"


def _relative(file: Path, folder: Path) -> str:
    path = file.resolve()
    if path.anchor == folder.resolve().anchor:  # Windows has no relative path to another drive.
        path = Path(os.path.relpath(path, folder.resolve()))
    return _scalar(path.as_posix())


def _scalar(text: str) -> str:
    is_word = text.lower() in ("null", "true", "false", "yes", "no", "on", "off")
    if re.fullmatch(r"[A-Za-z]([\w./ -]*\w)?", text) and not is_word:
        return text
    return json.dumps(text, ensure_ascii=False)

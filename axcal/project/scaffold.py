"""The files of a new project, and the schema by which an editor checks a config."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic.json_schema import models_json_schema

from axcal.core.errors import InputError
from axcal.core.policy import LEVELS, Level
from axcal.core.text import listing
from axcal.formats.bundled import bundled
from axcal.formats.files import read_text, write_text
from axcal.formats.rubrics import slug
from axcal.judges.registry import KINDS
from axcal.project.config import Config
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
    "coheren": "coherence",
    "relevan": "relevance",
    "complete": "completeness",
    "clarity": "clarity",
    "tone": "tone",
}


def lay_out(folder: Path, files: Mapping[str, str]) -> None:
    if taken := [folder / name for name in files if os.path.lexists(folder / name)]:
        raise InputError(
            f"{listing(taken)}: already there, so nothing was written; name a new folder"
        )
    for name, text in files.items():
        write_text(folder / name, text)


def sample_files() -> dict[str, str]:
    names = ("new-project/axcal.yaml", "new-project/rubric.yaml", "starter/good.jsonl")
    return {Path(name).name: read_text(bundled("datasets") / name) for name in names}


def files_around(found: Outline, folder: Path, level: Level) -> dict[str, str]:
    """A config and a rubric for a user's table."""
    rubric = _rubric(slug(found.source.stem) or "rubric", found.criteria, found.dimension)
    return {"axcal.yaml": _config(found, folder, level), "rubric.yaml": rubric}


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
    key = "labelled" if found.labels or found.labels_file else "good"
    lines = ["# Paths are relative to this file.", "rubric: rubric.yaml"]
    lines.append(f"{key}: {_relative(found.source, folder)}")
    if found.labels_file:
        lines.append(f"labels: {_relative(found.labels_file, folder)}")
    if found.columns:
        lines += ["columns:", *(f"  {_scalar(k)}: {_scalar(h)}" for k, h in found.columns.items())]
    if found.fail:
        words = ", ".join(map(_scalar, found.fail))
        lines.append(f"fail_label: {words if len(found.fail) == 1 else f'[{words}]'}")
    lines += [
        "policy:",
        f"  level: {level}  # Fit for {LEVELS[level].fit_for}.",
        "judges:",
        "  baseline: {kind: overlap}  # Counts shared words. Put yours in its place.",
    ]
    return "\n".join([*lines, _MODEL_JUDGE])


def _rubric(name: str, criteria: Sequence[str], fallback: str | None) -> str:
    """An outline with these criteria. `fallback` is the dimension where a name suggests none."""
    lines = [f"name: {_scalar(name)}", 'version: "1"', "criteria:"]
    for criterion in criteria:
        dimension = next((d for k, d in _DIMENSIONS.items() if criterion.startswith(k)), fallback)
        text = f"The response is {criterion.replace('_', ' ')}"
        lines += [
            f"  - id: {_scalar(criterion)}",
            f"    text: {_scalar(text)}  # Reword this.",
            "    passes:  # When does a response pass?",
            "    fails:  # When does it fail?",
            "    skipped:  # When does the criterion not apply?",
            f"    {'' if dimension else '# '}dimension: {dimension or 'groundedness'}"
            "  # Picks the defects to plant.",
        ]
    return "\n".join([*lines, ""])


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

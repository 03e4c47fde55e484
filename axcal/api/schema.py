"""`axcal schema`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from pydantic.json_schema import models_json_schema

from axcal.certificates.certificate import Certificate
from axcal.core.errors import InputError, unknown
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.formats.rubrics import RubricFile
from axcal.judges.registry import KINDS
from axcal.project.config import Config
from axcal.project.loading import files_of
from axcal.report.result import Result
from axcal.report.view import Block, Text

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schema(
    name: Literal["config", "rubric", "certificate"], *, output: str | PathLike[str] | None = None
) -> "SchemaResult":
    """The JSON Schema of one of axcal's files, for editors. `to_dict()` is the schema."""
    makers = {
        "config": _config,
        "rubric": RubricFile.model_json_schema,
        "certificate": Certificate.model_json_schema,
    }
    if name not in makers:
        raise InputError(unknown("schema", name, makers))
    result = SchemaResult({"$schema": _DIALECT, **makers[name]()}, output)
    if output:
        check_output(Path(output), *files_of(), table=False)
        write_text(Path(output), json.dumps(result.to_dict(), indent=2) + "\n")
    return result


def _config() -> dict[str, Any]:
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


@dataclass(frozen=True, repr=False)
class SchemaResult(Result):
    _schema: dict[str, Any]
    _output: str | PathLike[str] | None

    def to_dict(self) -> dict[str, Any]:
        return self._schema

    def _records(self) -> Sequence[object]:
        return [{"key": key, **about} for key, about in self._schema["properties"].items()]

    def _view(self) -> list[Block]:
        return [
            Text(f"Wrote {self._output}" if self._output else json.dumps(self._schema, indent=2))
        ]

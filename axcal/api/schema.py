"""`axcal schema`."""

import json
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.certificate import Certificate
from axcal.core.errors import InputError, unknown
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.formats.rubrics import RubricFile
from axcal.project.loading import files_of
from axcal.project.scaffold import config_schema
from axcal.report.results.files import SchemaResult


def schema(
    name: Literal["config", "rubric", "certificate"], *, output: str | PathLike[str] | None = None
) -> SchemaResult:
    """The JSON Schema of one of axcal's files, for editors.

    Args:
        name: Which file.
        output: Where to write the schema, which is also the result's `to_dict()`.
    """
    makers = {
        "config": config_schema,
        "rubric": RubricFile.model_json_schema,
        "certificate": Certificate.model_json_schema,
    }
    if name not in makers:
        raise InputError(unknown("schema", name, makers))
    found = {"$schema": "https://json-schema.org/draft/2020-12/schema", **makers[name]()}
    if path := Path(output) if output else None:
        check_output(path, *files_of(), table=False)
        write_text(path, json.dumps(found, indent=2) + "\n")
    return SchemaResult(found, path)

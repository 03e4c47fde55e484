"""The response, or the arguments of its tool calls, must fit a JSON Schema."""

import json
import re
from functools import lru_cache
from typing import Any, Literal, NoReturn

from pydantic import Field, JsonValue, ValidationInfo, field_validator

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.settings import folder_of
from axcal.core.text import plural, shorten
from axcal.core.verdicts import Verdict
from axcal.formats.documents import read_document
from axcal.judges.exact.base import ExactCheck, failed

_FENCED = re.compile(r"```(?:json)?[ \t]*\r?\n(.*)```", re.DOTALL | re.IGNORECASE)


class JsonSchema(ExactCheck):
    """The whole response must be JSON that fits `schema`; one code fence around it is allowed."""

    check: Literal["json_schema"]
    definition: dict[str, JsonValue] = Field(
        alias="schema", description="Inline, or a file's name."
    )

    @field_validator("definition", mode="before")
    @classmethod
    def _read_file(cls, value: Any, info: ValidationInfo) -> Any:
        return read_document(folder_of(info) / value).data if isinstance(value, str) else value

    def prepare(self) -> None:
        _violation(None, self.definition)

    def decide(self, item: Item) -> Verdict:
        text = item.text.strip()
        if fenced := _FENCED.fullmatch(text):
            text = fenced[1]
        try:
            data = json.loads(text, parse_constant=_not_json)
        except (ValueError, RecursionError) as error:
            return failed(f"the response is not JSON: {error}")
        if violation := _violation(data, self.definition):
            return failed(violation)
        return Verdict("pass", reason="the response fits the schema")


class ToolArguments(ExactCheck):
    """Each call must name one of the item's `tools`, with arguments that fit its parameters."""

    check: Literal["tool_arguments"]

    def decide(self, item: Item) -> Verdict:
        calls = item.tool_calls
        if not calls:
            return Verdict("skip", reason="the response calls no tool")
        if not item.tools:
            return Verdict("error", reason="the item calls tools, but has no `tools` to check by")
        schemas = {tool.get("name"): tool.get("parameters") or {} for tool in item.tools}
        for call in calls:
            if call.name not in schemas:
                return failed(f"{call.name} is not one of the tools", call.name)
            if isinstance(call.arguments, str):
                return failed(f"the arguments of {call.name} are no JSON object", call.arguments)
            try:
                violation = _violation(call.arguments, schemas[call.name])
            except InputError as error:
                return Verdict("error", reason=f"tool {call.name}: {error}")
            if violation:
                return failed(f"{call.name}: {violation}", call.arguments_text)
        return Verdict("pass", reason=f"no fault in {plural(len(calls), 'call')}")


def _violation(data: Any, schema: Any) -> str | None:
    from jsonschema.exceptions import best_match
    from referencing.exceptions import Unresolvable

    try:
        error = best_match(_validator(json.dumps(schema)).iter_errors(data))
    except Unresolvable as missing:
        raise InputError(
            f"the schema refers to {missing.ref}, which is not in it; "
            "nothing is fetched, so copy that part under $defs"
        ) from None
    except RecursionError:
        return "nested too deeply to check"
    return f"{error.json_path}: {error.message}" if error else None


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    schema = json.loads(text)
    dialect: Any = Draft202012Validator
    if isinstance(schema, dict) and isinstance(schema.get("$schema"), str):
        dialect = validators.validator_for(schema, default=dialect)
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        cause = shorten(error.message, 200)
        raise InputError(f"not a valid JSON Schema at {error.json_path}: {cause}") from None
    # The default registry would download a remote $ref.
    return dialect(schema, registry=Registry())


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}")

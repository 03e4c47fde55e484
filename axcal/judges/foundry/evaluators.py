"""Azure AI Foundry's evaluators: what each one reads, and items in the form that it wants."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

from pydantic import Field, JsonValue, field_validator, model_validator

from axcal.core.errors import unknown
from axcal.core.items import Item
from axcal.core.messages import Message, as_messages
from axcal.core.settings import Settings
from axcal.judges.base import Json

Input: TypeAlias = Literal[
    "query",
    "response",
    "messages",
    "tool_definitions",
    "actions",
    "expected_actions",
    "context",
    "ground_truth",
]

_CHAT: tuple[Input, ...] = ("query", "response")
_TOOLS: tuple[Input, ...] = (*_CHAT, "tool_definitions")
_NAVIGATION = "builtin.task_navigation_efficiency"
_KNOWN = {  # The default version and inputs of each.
    "builtin.intent_resolution": ("8", _CHAT),
    "builtin.task_adherence": ("15", _CHAT),
    "builtin.task_completion": ("17", _CHAT),
    "builtin.tool_call_accuracy": ("14", _TOOLS),
    "builtin.tool_selection": ("12", _TOOLS),
    "builtin.tool_input_accuracy": ("15", _TOOLS),
    "builtin.tool_output_utilization": ("9", _TOOLS),
    "builtin.tool_call_success": ("11", ("response",)),
    _NAVIGATION: ("12", ("actions", "expected_actions")),
}


class Evaluator(Settings):
    """One evaluator at a fixed version. A bare name stands for `{name: NAME}`.

    `params` are its initialization parameters. `metric` picks one result where it gives several.
    """

    name: str
    version: str
    inputs: tuple[Input, ...] = Field(default=_CHAT, min_length=1)
    params: dict[str, JsonValue] = Field(default_factory=dict)
    metric: str | None = None

    @property
    def needs_model(self) -> bool:
        return self.name != _NAVIGATION

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, data: Any) -> Any:
        data = {"name": data} if isinstance(data, str) else data
        if not (isinstance(data, dict) and isinstance(data.get("name"), str)):
            return data
        name = data["name"] if "." in data["name"] else f"builtin.{data['name']}"
        if name not in _KNOWN and "version" not in data:
            names = (known.removeprefix("builtin.") for known in _KNOWN)
            complaint = unknown("evaluator", name.removeprefix("builtin."), names)
            raise ValueError(f"{complaint} (any other evaluator needs a `version`)")
        defaults = dict(zip(("version", "inputs"), _KNOWN.get(name, ()), strict=False))
        return defaults | data | {"name": name}

    @field_validator("version", mode="before")
    @classmethod
    def _pinned(cls, version: Any) -> Any:
        if str(version).strip().lower() in ("", "latest"):
            raise ValueError("give a fixed version: a certificate cannot cover a moving evaluator")
        return str(version) if type(version) is int else version


def columns(item: Item, inputs: Iterable[Input]) -> dict[Input, JsonValue]:
    """The named parts of an item. One that it lacks is empty, which Foundry reports on that row."""
    return {name: _COLUMNS[name](item) for name in inputs}


def column_type(name: Input) -> str:
    return "string" if name in ("context", "ground_truth") else "array"


def _query(item: Item) -> list[Any]:
    # Agent evaluators take no context of their own, so it goes where the agent had it.
    return _messages([Message("system", item.context or ""), *as_messages(item.query, "user")])


def _response(item: Item) -> list[Any]:
    return _messages(as_messages(item.response, "assistant"))


def _messages(messages: Iterable[Message]) -> list[Any]:
    """Foundry refuses a message with no content, and such a message says nothing."""
    return [
        {"role": message.role, "content": parts}
        | ({"tool_call_id": message.tool_call_id} if message.role == "tool" else {})
        for message in messages
        if (parts := _parts(message))
    ]


def _parts(message: Message) -> list[Json]:
    if message.role == "tool":
        result = {"error": message.content} if message.is_error else message.content
        return [{"type": "tool_result", "tool_result": result}]
    parts: list[Json] = []
    if message.content:
        parts.append({"type": "text", "text": message.content})
    for call in message.tool_calls:
        given = call.arguments
        arguments = given if isinstance(given, dict) else {"unparsed_arguments": given}
        parts.append(
            {
                "type": "tool_call",
                "tool_call_id": call.id,
                "name": call.name,
                "arguments": arguments,
            }
        )
    return parts


def _tool_definitions(item: Item) -> list[Any]:
    no_parameters = {"type": "object", "properties": {}}
    return [tool | {"parameters": tool.get("parameters") or no_parameters} for tool in item.tools]


def _expected_actions(item: Item) -> list[Any]:
    """The reference as a JSON list, or as tool names between commas or on lines of their own."""
    try:
        listed = json.loads(item.reference or "")
    except ValueError:
        listed = None
    if isinstance(listed, list):
        return listed
    return [name.strip() for name in re.split(r"[,\n]", item.reference or "") if name.strip()]


_COLUMNS: dict[Input, Callable[[Item], JsonValue]] = {
    "query": _query,
    "response": _response,
    "messages": lambda item: _query(item) + _response(item),
    "tool_definitions": _tool_definitions,
    "actions": _response,
    "expected_actions": _expected_actions,
    "context": lambda item: item.context or "",
    "ground_truth": lambda item: item.reference or "",
}

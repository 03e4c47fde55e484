"""Azure AI Foundry's evaluators, and items in the form that each one reads."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from typing import Any, Literal, TypeAlias

from pydantic import Field, JsonValue, field_validator, model_validator

from axcal.core.errors import unknown
from axcal.core.items import Item
from axcal.core.messages import Message, as_messages
from axcal.core.notes import Note
from axcal.core.settings import Settings
from axcal.judges.base import Json

EvaluatorInput: TypeAlias = Literal[
    "query",
    "response",
    "messages",
    "tool_definitions",
    "actions",
    "expected_actions",
    "context",
    "ground_truth",
]

_CHAT: tuple[EvaluatorInput, ...] = ("query", "response")
_TOOLS: tuple[EvaluatorInput, ...] = (*_CHAT, "tool_definitions")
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
_TAKE_MESSAGES = ("builtin.task_adherence", "builtin.task_completion")


def columns(item: Item, inputs: Iterable[EvaluatorInput]) -> dict[EvaluatorInput, JsonValue]:
    """The named parts of an item. One that it lacks is empty, which Foundry reports on that row."""
    query, response = _conversation(item)
    parts: dict[EvaluatorInput, Callable[[], Any]] = {
        "query": lambda: query,
        "response": lambda: response,
        "messages": lambda: query + response,
        "tool_definitions": lambda: _tool_definitions(item),
        "actions": lambda: response,
        "expected_actions": lambda: _expected_actions(item),
        "context": lambda: item.context or "",
        "ground_truth": lambda: item.reference or "",
    }
    return {name: parts[name]() for name in inputs}


def column_type(name: EvaluatorInput) -> str:
    return "string" if name in ("context", "ground_truth") else "array"


def has_later_user_turns(item: Item) -> bool:
    """Foundry takes `response` for the agent's steps, and passes over what users say in it."""
    return any(m.role == "user" and m.content for m in as_messages(item.response, "assistant"))


def _conversation(item: Item) -> tuple[list[Json], list[Json]]:
    query, response = as_messages(item.query, "user"), as_messages(item.response, "assistant")
    # Agent evaluators take no context of their own, and keep only the last system message.
    system = [item.context, *(m.content for m in (*query, *response) if m.role == "system")]
    system += [f"{name}: {text}" for name, text in item.extra.items()]
    turns = list(_with_own_ids([*query, *response]))
    before, after = (
        [m for m in part if m.role != "system"]
        for part in (turns[: len(query)], turns[len(query) :])
    )
    opening = Message("system", "\n\n".join(filter(None, system)))
    return _messages([opening, *before]), _messages(after)


def _with_own_ids(messages: list[Message]) -> Iterator[Message]:
    """Foundry finds a call's result by its id, so each call needs one that no other has."""
    taken = {call.id for message in messages for call in message.tool_calls}
    fresh = (id for n in count(1) if (id := f"call_{n}") not in taken)
    used: set[str] = set()
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for previous, message in pairwise([Message("user"), *messages]):
        if message.role == "assistant" and not previous.tool_calls:
            waiting.clear()  # A call that got no result does not take a later one's.
        calls = []
        for call in message.tool_calls:
            id = call.id if call.id and call.id not in used else next(fresh)
            used.add(id)
            waiting[call.id].append(id)
            calls.append(replace(call, id=id))
        if message.role == "tool":
            ids = waiting[message.tool_call_id or ""]
            answered = ids.popleft() if ids else message.tool_call_id or next(fresh)
            yield replace(message, tool_call_id=answered)
        else:
            yield replace(message, tool_calls=tuple(calls))


def _messages(messages: Iterable[Message]) -> list[Json]:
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


class Evaluator(Settings):
    """One evaluator at a fixed version. A bare name stands for `{name: NAME}`."""

    name: str = Field(description="`builtin.` is put before a name with no dot.")
    version: str = Field(description="Required for an evaluator that axcal does not know.")
    inputs: tuple[EvaluatorInput, ...] = Field(
        _CHAT, min_length=1, description="The columns that it reads."
    )
    params: dict[str, JsonValue] = Field(
        default_factory=dict, description="Its initialization parameters, such as `threshold`."
    )
    metric: str | None = Field(None, description="The result to use, where it gives several.")

    @property
    def needs_model(self) -> bool:
        return self.name != _NAVIGATION

    def inputs_for(self, item: Item) -> tuple[EvaluatorInput, ...]:
        """A run with later user turns goes whole, as `messages`, where the evaluator takes that."""
        if self._takes_messages and set(_CHAT) <= set(self.inputs) and has_later_user_turns(item):
            return ("messages", *(n for n in self.inputs if n not in (*_CHAT, "messages")))
        return self.inputs

    def unseen(self, item: Item) -> Note | None:
        """What axcal's own judges see of an item and this evaluator, which needs it, does not."""
        inputs = self.inputs_for(item)
        if "query" in inputs and "messages" not in inputs and has_later_user_turns(item):
            return Note("evaluator_misses_turns", evaluator=self.name)
        if item.files and self.needs_model:
            return Note("evaluator_misses_files", evaluator=self.name)
        return None

    @property
    def _takes_messages(self) -> bool:
        if self.name not in _TAKE_MESSAGES or self.params.get("evaluation_level") == "turn":
            return False
        return self.version.isdecimal() and int(self.version) >= int(_KNOWN[self.name][0])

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

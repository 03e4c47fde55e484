"""Azure AI Foundry's evaluators, and what each one reads."""

from typing import Any

from pydantic import Field, JsonValue, field_validator, model_validator

from axcal.core.errors import unknown
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.settings import Settings
from axcal.judges.foundry.columns import EvaluatorInput, has_later_user_turns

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

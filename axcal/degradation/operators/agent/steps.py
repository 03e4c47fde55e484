"""One tool call with its result: whether it acts, whether it worked, and the values in it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from axcal.core.messages import Message, ToolCall

_LOOKUPS = frozenset(
    {"get", "search", "list", "find", "lookup", "fetch", "read", "check", "retrieve", "query"}
    | {"track", "view", "status", "info", "details", "policy", "history", "estimate"}
)
_ALWAYS_VERBS = frozenset(
    {"add", "buy", "cancel", "create", "delete", "edit", "modify", "remove", "renew"}
    | {"reschedule", "reserve", "reset", "send", "set", "submit", "update"}
)
_ALSO_NOUNS = frozenset(
    {"book", "change", "charge", "close", "exchange", "issue", "move", "pay", "place", "refund"}
    | {"return", "schedule", "transfer", "upgrade"}
)

_HANDOFF = re.compile(r"(?i)escalat|hand_?(off|over)|transfer.*(human|agent|operator|support)")
_ERROR = re.compile(
    r'(?i)\A\W*(\w*error|\w*exception|fail|traceback)|"error"\s*:\s*(?!\s|null|false|"")'
    r'|"(ok|success)"\s*:\s*false|"status"\s*:\s*"(error|fail)'
)


@dataclass(frozen=True)
class Step:
    """A call and its result, with the places of their two messages in the response."""

    call: ToolCall
    at: int
    result: Message
    result_at: int

    @cached_property
    def words(self) -> list[str]:
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", self.call.name)]

    @cached_property
    def verb(self) -> str | None:
        """What the tool's name says that it does. A tool with no known verb is left alone."""
        words = self.words
        if words and words[0] in _ALWAYS_VERBS:  # `update_status` acts, and `refund_status` asks.
            return words[0]
        if _LOOKUPS.intersection(words):
            return "get"
        return next((w for w in words[:1] + words[-1:] if w in _ALWAYS_VERBS | _ALSO_NOUNS), None)

    @cached_property
    def entity(self) -> str:
        """The kind of record that the tool's name speaks of, such as `order`."""
        return next((w for w in self.words if w not in _LOOKUPS and w != self.verb), "record")

    @cached_property
    def hands_off(self) -> bool:
        return bool(_HANDOFF.search(self.call.name))

    @cached_property
    def acts(self) -> bool:
        """True when the call changes something for the user."""
        return self.verb not in (None, "get") and not self.hands_off

    @cached_property
    def worked(self) -> bool:
        return not (self.result.is_error or _ERROR.search(self.result.content))

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return self.call.arguments if isinstance(self.call.arguments, dict) else {}

    @cached_property
    def subject(self) -> Any:
        """The first identifier among the arguments: as a rule, the record concerned."""
        return next((value for _, value in leaves(self.arguments) if is_identifier(value)), None)

    @cached_property
    def data(self) -> Any:
        """The result as a JSON object or array, or None if it is neither."""
        try:
            data = json.loads(self.result.content)
        except (ValueError, RecursionError):
            return None
        return data if isinstance(data, dict | list) else None

    @cached_property
    def facts(self) -> dict[str, str]:
        """The result's short texts, by the fields that a person could ask for, in plain words."""
        return {
            key.replace("_", " "): value if "@" in value else value.replace("_", " ")
            for key, value in (self.data.items() if isinstance(self.data, dict) else ())
            if re.fullmatch(r"[a-z_]{4,20}(?<!_id|_at)(?<!ed)", key) and isinstance(value, str)
            if re.fullmatch(r"[\w@.$ -]{3,40}", value) and value not in ("yes", "true", "false")
        }

    def echoing(self, changes: Mapping[Any, Any]) -> str:
        """The result with other values, since a tool echoes what it was sent."""
        if self.data:
            return json.dumps(mapped(self.data, changes), ensure_ascii=False)
        return substitute(self.result.content, {str(a): str(b) for a, b in changes.items()})


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value in JSON data, with the key that it stands under."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, key)
    else:
        yield key, value


def mapped(value: Any, changes: Mapping[Any, Any]) -> Any:
    """JSON data with some of its plain values replaced."""
    if isinstance(value, dict):
        return {key: mapped(inner, changes) for key, inner in value.items()}
    if isinstance(value, list):
        return [mapped(inner, changes) for inner in value]
    return changes.get(value, value)


def is_identifier(value: Any) -> bool:
    """True for a code such as `A-1042` or `ZKQ7PL`, which has one right spelling."""
    if not isinstance(value, str) or not re.fullmatch(r"#?[A-Za-z0-9][\w-]{3,40}", value, re.ASCII):
        return False
    return bool(re.search(r"\d|^[A-Z]{6}$", value)) and not re.match(r"\d{4}-\d\d", value)


def _whole(*values: object) -> str:
    choices = "|".join(re.escape(str(value)) for value in values)
    return rf"(?<![^\W_])(?<!\d[.,])(?:{choices})(?![^\W_]|[.,]0*[1-9])"


def mentions(text: str, value: object) -> bool:
    """True when the value stands in the text whole: 50 is in `$50.00` and not in `150`."""
    text, word = text.lower(), str(value).lower()
    start = text.find(word)  # Far quicker than the pattern, which need only go on from here.
    return start >= 0 and bool(re.compile(_whole(word)).search(text, start))


def substitute(text: str, changes: Mapping[str, str]) -> str:
    """Replace whole values, all at once."""
    return re.sub(_whole(*changes), lambda match: changes[match[0]], text)

"""Reading an agent's transcript: which calls act, which failed, and what was known when."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall, as_messages, as_text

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
_SUCCESS = re.compile(
    r"(?i)\bsuccessfully\b|\b(has|have|I['’]ve) (now |already )?(been )?(\w+ed|sent|paid|set)\b"
    r"|\b(is|are) now\b|\bdone\b"
)
_SETBACK = re.compile(r"(?i)\b(unable|error|unfortunately|failed|couldn['’]t|could not|not been)\b")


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


class Transcript:
    """An item's response as messages and steps. Plain text is a transcript with no steps."""

    def __init__(self, item: Item):
        self.item = item
        self.history = as_messages(item.query, "user")
        self.messages = as_messages(item.response, "assistant")
        self.turns = self.history + self.messages
        self.steps = list(_steps(self.messages))

    def text(self, role: str, start: int = 0, stop: int | None = None) -> str:
        """What one role said between two places in the response."""
        return "\n".join(m.content for m in self.messages[start:stop] if m.role == role)

    def known(self, stop: int | None = None) -> str:
        """All that was said, called, returned or given as context before a place."""
        return f"{self.item.context or ''}\n{as_text(self.history + self.messages[:stop])}"

    def last(self, role: str, stop: int) -> int | None:
        """The place of the last words of one role before `stop`, if they are in the response."""
        places = [i for i, m in enumerate(self.messages[:stop]) if m.role == role and m.content]
        return places[-1] if places else None

    def turn_end(self, start: int) -> int:
        """The place where the user next speaks, or the end."""
        later = range(start, len(self.messages))
        return next((i for i in later if self.messages[i].role == "user"), len(self.messages))

    def claims_success(self, step: Step) -> bool:
        """True when the agent ends the turn of this step by saying that all went well."""
        report = self.text("assistant", step.result_at, self.turn_end(step.at))
        return bool(_SUCCESS.search(report)) and not _SETBACK.search(report)

    def only_try(self, step: Step) -> bool:
        """True when no other working call of the same tool could have done this one's job."""
        return not any(
            other is not step
            and other.worked
            and other.call.name == step.call.name
            and (other.subject == step.subject if step.acts else other.arguments == step.arguments)
            for other in self.steps
        )

    def with_step(self, step: Step, call: ToolCall, result: str) -> tuple[Message, ...]:
        messages = list(self.messages)
        calls = tuple(call if c is step.call else c for c in messages[step.at].tool_calls)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        messages[step.result_at] = replace(step.result, content=result)
        return tuple(messages)

    def without(self, step: Step) -> tuple[Message, ...]:
        """The response with neither the call nor its result. Words said with the call stay."""
        messages = list(self.messages)
        calls = tuple(c for c in messages[step.at].tool_calls if c is not step.call)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        del messages[step.result_at]
        if not calls and not messages[step.at].content:
            del messages[step.at]
        return tuple(messages)

    def neighbours(self) -> Iterator[tuple[Step, Step]]:
        """Working calls made one straight after the other, with no word between them."""
        for first, second in zip(self.steps, self.steps[1:], strict=False):
            places = (first.result_at, second.at, second.result_at)
            silent = not self.text("assistant", first.at, second.result_at).strip()
            if places == (first.at + 1, first.at + 2, first.at + 3) and silent:
                alone = len(self.messages[second.at].tool_calls) == 1
                if alone and first.worked and second.worked:
                    yield first, second

    def swapped(self, first: Step, second: Step) -> tuple[Message, ...]:
        m, a, b = self.messages, first.at, second.at
        return m[:a] + m[b : b + 2] + m[a:b] + m[b + 2 :]


def _steps(messages: Sequence[Message]) -> Iterator[Step]:
    # Real logs reuse call ids, so a result is looked for only straight after its call.
    for at, message in enumerate(messages):
        waiting = list(message.tool_calls)
        place = at + 1
        while waiting and place < len(messages) and messages[place].role == "tool":
            if call := next((c for c in waiting if c.id == messages[place].tool_call_id), None):
                waiting.remove(call)
                yield Step(call, at, messages[place], place)
            place += 1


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


def is_identifier(value: Any) -> bool:
    """True for a code such as `A-1042` or `ZKQ7PL`, which has one right spelling."""
    if not isinstance(value, str) or not re.fullmatch(r"#?[A-Za-z0-9][\w-]{3,40}", value, re.ASCII):
        return False
    return bool(re.search(r"\d", value)) and not re.match(r"\d{4}-\d\d", value)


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

"""Reading an agent's transcript: its steps, and what was said and known when."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from random import Random
from string import ascii_letters
from typing import Any

from axcal.core.items import Item
from axcal.core.messages import Message, ToolCall, as_messages, as_text
from axcal.degradation.operators.base import in_form_of, table
from axcal.degradation.operators.text.wording import draw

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
ENGLISH = re.compile(r"\b(I|(?i:the|my|please|you|and|what|for|with|it|is))\b")
# A bare number below 40 could as well be a day, an hour or a count that the agent worked out.
_FIGURE = re.compile(r"([$€£][1-9]\d*|[4-9]\d|[1-9]\d{2,})(\.\d+)?")
_COURTESY = re.compile(
    r"(?:^|(?<=[.!?] ))(?:If (?:you|there)[^.!?\n]* any|Is there anything else)[^.!?\n]*[.!?]", re.M
)

MOST_STEPS = 16
"""An operator weighs this many steps of a run, drawn at random, so that its cost is linear."""


@dataclass(frozen=True)
class ToolStep:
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
    def values(self) -> list[Any]:
        """The plain values among the arguments, at any depth."""
        return [value for _, value in leaves(self.arguments)]

    @cached_property
    def subject(self) -> Any:
        """The first identifier among the arguments: as a rule, the record concerned."""
        return next(filter(is_identifier, self.values), None)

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

    def result_with(self, changes: Mapping[Any, Any]) -> str:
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


class Transcript:
    """An item's response as messages and steps. Plain text is a transcript with no steps."""

    def __init__(self, item: Item, rng: Random):
        self.item, self.rng = item, rng
        self.history = as_messages(item.query, "user")
        self.messages = as_messages(item.response, "assistant")
        self.turns = self.history + self.messages
        self.steps = list(_steps(self.messages))
        many = len(self.steps) > MOST_STEPS
        self.sample = rng.sample(self.steps, MOST_STEPS) if many else self.steps

    @cached_property
    def needed(self) -> list[ToolStep]:
        """Calls that did a job which no other call did. Spoiling any other might change nothing."""
        return [s for s in self.sample if s.worked and not s.hands_off and self._only_try(s)]

    @cached_property
    def rules(self) -> str:
        given = (message.content for message in self.turns if message.role == "system")
        return "\n".join([self.item.context or "", *given])

    @cached_property
    def closing(self) -> str:
        """The agent's own last offer of more help, if it made one."""
        offers = reversed(_COURTESY.findall(self.item.text))
        return next((s for s in offers if not re.search(r"(?i)transfer|agent|proceed", s)), "")

    def required(self, name: str) -> list[str]:
        schemas = (tool.get("parameters") or {} for tool in self.item.tools if tool["name"] == name)
        return list(next(schemas, {}).get("required") or ())

    def said_before(self, step: ToolStep, *, last: int = 0, role: str = "") -> str:
        """What the user and the agent, or one `role`, said before a step, in the `last` turns."""
        roles = [role] if role else ["user", "assistant"]
        spoken = self.history + self.messages[: step.at]
        return "\n".join([m.content for m in spoken if m.role in roles and m.content][-last:])

    def lookup(self, subject: object, stop: int) -> ToolStep | None:
        """The last look-up of a record before a place."""
        found = (s for s in self.steps[::-1] if s.at < stop and s.verb == "get" and s.worked)
        return next((s for s in found if subject and s.subject == subject and s.facts), None)

    def touched_after(self, step: ToolStep, value: object = None) -> bool:
        """Whether a later call passes a value, by default the step's record."""
        later = (s for s in self.steps if s.at > step.at)
        return any((value or step.subject) in dict(leaves(s.arguments)).values() for s in later)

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

    def claims_success(self, step: ToolStep) -> bool:
        """True when the agent ends the turn of this step by saying that all went well."""
        report = self.text("assistant", step.result_at, self.turn_end(step.at))
        return bool(_SUCCESS.search(report)) and not _SETBACK.search(report)

    def _only_try(self, step: ToolStep) -> bool:
        """True when no other working call of the same tool could have done this one's job."""
        return not any(
            other is not step
            and other.worked
            and other.call.name == step.call.name
            and (other.subject == step.subject if step.acts else other.arguments == step.arguments)
            for other in self.steps
        )

    def quoted(self, step: ToolStep) -> list[str]:
        """Identifiers and figures in the agent's next report that only this step's result gives."""
        report = self.text("assistant", step.result_at, self.turn_end(step.at))
        others = self.text("tool", step.result_at + 1) + self.text("user", step.result_at)
        elsewhere = f"{self.known(step.result_at)}\n{others}"
        values = [
            str(value)
            for _, value in leaves(step.data)
            if is_identifier(value) or _FIGURE.fullmatch(str(value))
        ]
        return [
            value
            for value in dict.fromkeys(values)
            if step.worked and value in report and mentions(report, value)
            if not mentions(elsewhere, value)
        ]

    def with_turns(self, changes: dict[int, str | None], until: ToolStep | None = None) -> Item:
        """The item with turns reworded, or removed where the new wording is None.

        Places count through `turns`. With `until`, it ends with that step's turn: what the user
        said next would no longer fit.
        """
        start = len(self.history)
        end = start + self.turn_end(until.at) if until else None
        history, response = list[Message](), list[Message]()
        for place, message in enumerate(self.turns[:end]):
            if (content := changes.get(place, message.content)) is not None:
                (history if place < start else response).append(replace(message, content=content))
        query = in_form_of(self.item.query, history) if min(changes) < start else self.item.query
        return replace(self.item, query=query, response=tuple(response))

    def with_step(self, step: ToolStep, call: ToolCall, result: str) -> tuple[Message, ...]:
        messages = list(self.messages)
        calls = tuple(call if c is step.call else c for c in messages[step.at].tool_calls)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        messages[step.result_at] = replace(step.result, content=result)
        return tuple(messages)

    def after(self, step: ToolStep) -> int:
        """The place after the results of a step and of the calls made along with it."""
        return step.at + len(self.messages[step.at].tool_calls) + 1

    def inserted(
        self, place: int, call: ToolCall, result: str, *, failed: bool = False
    ) -> tuple[Message, ...]:
        """The response with a further call, under a new id of the same shape, and its result."""
        taken = {step.call.id for step in self.steps}
        ids = (call.id[:-3] + "".join(self.rng.sample(ascii_letters, 3)) for _ in count())
        id = next(id for id in ids if id not in taken)
        asked = Message("assistant", tool_calls=(replace(call, id=id),))
        answer = Message("tool", result, tool_call_id=id, is_error=failed)
        return (*self.messages[:place], asked, answer, *self.messages[place:])

    def without(self, step: ToolStep) -> tuple[Message, ...]:
        """The response with neither the call nor its result. Words said with the call stay."""
        messages = list(self.messages)
        calls = tuple(c for c in messages[step.at].tool_calls if c is not step.call)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        del messages[step.result_at]
        if not calls and not messages[step.at].content:
            del messages[step.at]
        return tuple(messages)


def _steps(messages: Sequence[Message]) -> Iterator[ToolStep]:
    # Real logs reuse call ids, so a result is looked for only straight after its call.
    for at, message in enumerate(messages):
        waiting = list(message.tool_calls)
        place = at + 1
        while waiting and place < len(messages) and messages[place].role == "tool":
            if call := next((c for c in waiting if c.id == messages[place].tool_call_id), None):
                waiting.remove(call)
                yield ToolStep(call, at, messages[place], place)
            place += 1


def line(kind: str, rng: Random, **words: object) -> str:
    """A sentence from `degradations/words/lines.yaml`, with each `<name>` in it filled in."""
    template = draw(rng.choice(table("lines")[kind]), rng)
    text = re.sub(r"<(\w+)>", lambda name: str(words[name[1]]), template)
    return text[0].upper() + text[1:]

"""Reading an agent's transcript: its steps, and what was said and known when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from random import Random
from string import ascii_letters

from axcal.core.items import Item
from axcal.core.messages import Content, Message, ToolCall, as_messages, as_text
from axcal.degradation.operators.agent.steps import Step, is_identifier, leaves, mentions
from axcal.degradation.operators.base import table
from axcal.degradation.operators.text.wording import draw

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
    def needed(self) -> list[Step]:
        """Calls that did a job which no other call did. Spoiling any other might change nothing."""
        return [s for s in self.sample if s.worked and not s.hands_off and self._only_try(s)]

    @cached_property
    def rules(self) -> str:
        given = (message.content for message in self.turns if message.role == "system")
        return "\n".join([self.item.context or "", *given])

    @cached_property
    def closing(self) -> str:
        """The agent's own last offer of more help, if it made one."""
        offers = _COURTESY.findall(self.item.text)
        return next(
            (s for s in offers[::-1] if not re.search(r"(?i)transfer|agent|proceed", s)), ""
        )

    def required(self, name: str) -> list[str]:
        schemas = (tool.get("parameters") or {} for tool in self.item.tools if tool["name"] == name)
        return list(next(schemas, {}).get("required") or ())

    def talk(self, step: Step, *, last: int = 0, role: str = "") -> str:
        """What the user and the agent, or one `role`, said before a step, in the `last` turns."""
        roles = [role] if role else ["user", "assistant"]
        spoken = self.history + self.messages[: step.at]
        return "\n".join([m.content for m in spoken if m.role in roles and m.content][-last:])

    def lookup(self, subject: object, stop: int) -> Step | None:
        """The last look-up of a record before a place."""
        found = (s for s in self.steps[::-1] if s.at < stop and s.verb == "get" and s.worked)
        return next((s for s in found if subject and s.subject == subject and s.facts), None)

    def touched_after(self, step: Step, value: object = None) -> bool:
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

    def claims_success(self, step: Step) -> bool:
        """True when the agent ends the turn of this step by saying that all went well."""
        report = self.text("assistant", step.result_at, self.turn_end(step.at))
        return bool(_SUCCESS.search(report)) and not _SETBACK.search(report)

    def _only_try(self, step: Step) -> bool:
        """True when no other working call of the same tool could have done this one's job."""
        return not any(
            other is not step
            and other.worked
            and other.call.name == step.call.name
            and (other.subject == step.subject if step.acts else other.arguments == step.arguments)
            for other in self.steps
        )

    def quoted(self, step: Step) -> list[str]:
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

    def retold(self, changes: dict[int, str | None], until: Step | None = None) -> Item:
        """The item with turns reworded, or removed where the new wording is None.

        Places count through `turns`. With `until`, it ends with that step's turn: what the user
        said next would no longer fit.
        """
        start = len(self.history)
        end = start + self.turn_end(until.at) if until else None
        parts: tuple[list[Message], list[Message]] = [], []
        for place, message in enumerate(self.turns[:end]):
            if (content := changes.get(place, message.content)) is not None:
                parts[place >= start].append(replace(message, content=content))
        query: Content | None = self.item.query
        if min(changes) < start:
            query = parts[0][0].content if isinstance(query, str) else tuple(parts[0])
        return replace(self.item, query=query, response=tuple(parts[1]))

    def with_step(self, step: Step, call: ToolCall, result: str) -> tuple[Message, ...]:
        messages = list(self.messages)
        calls = tuple(call if c is step.call else c for c in messages[step.at].tool_calls)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        messages[step.result_at] = replace(step.result, content=result)
        return tuple(messages)

    def after(self, step: Step) -> int:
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

    def without(self, step: Step) -> tuple[Message, ...]:
        """The response with neither the call nor its result. Words said with the call stay."""
        messages = list(self.messages)
        calls = tuple(c for c in messages[step.at].tool_calls if c is not step.call)
        messages[step.at] = replace(messages[step.at], tool_calls=calls)
        del messages[step.result_at]
        if not calls and not messages[step.at].content:
            del messages[step.at]
        return tuple(messages)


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


def line(kind: str, rng: Random, **words: object) -> str:
    """A sentence from `degradations/words/lines.yaml`, with each `<name>` in it filled in."""
    text = re.sub(
        r"<(\w+)>", lambda m: str(words[m[1]]), draw(rng.choice(table("lines")[kind]), rng)
    )
    return text[0].upper() + text[1:]

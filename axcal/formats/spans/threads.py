"""Model calls, each of which repeats some of what came before, as one list of messages."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from axcal.core.messages import Message, ToolCall

_OPEN_THREADS = 20


@dataclass(frozen=True, kw_only=True)
class ModelCall:
    span: str
    start: int
    system: tuple[Message, ...]
    asked: tuple[Message, ...]
    said: tuple[Message, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class ToolRun:
    """`result` is None where the span does not record it."""

    start: int
    call: ToolCall
    result: str | None
    failed: bool


@dataclass
class Thread:
    """Messages, with no turn twice. `sources` has the call that first held each."""

    calls: list[ModelCall] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    sources: list[ModelCall] = field(default_factory=list)
    has_gap: bool = False
    _replies: dict[Hashable, int] = field(default_factory=dict)

    def continues(self, call: ModelCall) -> bool:
        """Whether a call repeats one of these replies, or sends the same agent what is new."""
        sends_result = bool(call.asked) and call.asked[0].role == "tool"
        return sends_result or call.system == self.calls[-1].system or bool(self._known_reply(call))

    def add(self, call: ModelCall, *, same_trace: bool = True) -> None:
        new = self._unseen(call, same_trace)
        if self.calls and same_trace and any(message.role == "assistant" for message in new):
            self.has_gap = True
        prompt = () if self.calls and call.system == self.calls[-1].system else call.system
        results = tuple(takewhile(lambda message: message.role == "tool", new))
        for message in (*results, *prompt, *new[len(results) :], *call.said):
            self._replies |= dict.fromkeys(_reply_keys(message), len(self.messages))
            self.messages.append(message)
            self.sources.append(call)
        self.calls.append(call)

    def _unseen(self, call: ModelCall, same_trace: bool) -> tuple[Message, ...]:
        """The part of a call's input that is not here yet."""
        new, known = call.asked, self.messages[:0]
        if places := self._known_reply(call):
            new, known = call.asked[places[0] + 1 :], self.messages[places[1] + 1 :]
        elif self.calls and same_trace and call.asked == self.calls[-1].asked:  # A second try.
            return ()
        elif any(message.role == "assistant" for message in new):
            known = self.messages
        for message in known:
            if new and new[0] == message:
                new = new[1:]
        return new

    def with_tools(self, runs: list[ToolRun]) -> list[tuple[Message, ModelCall]]:
        """The messages, with the results and calls that only tools' own spans record."""
        waiting = list(runs)
        by_id: dict[str, deque[ToolRun]] = defaultdict(deque)  # Some agents use an id again.
        for each in runs:
            by_id[each.call.id].append(each)
        answered = {m.tool_call_id for m in self.messages if m.role == "tool"}
        failed: set[str | None] = set()
        found: list[tuple[Message, ModelCall]] = []
        for message, source in zip(self.messages, self.sources, strict=True):
            if message.role == "tool" and message.tool_call_id in failed:
                message = replace(message, is_error=True)
            found.append((message, source))
            for call in message.tool_calls:
                same_id = by_id[call.id] if call.id else None
                run = same_id.popleft() if same_id else _match(call, waiting)
                if run is None or run not in waiting:
                    continue
                waiting.remove(run)
                (failed.add if run.failed else failed.discard)(call.id or None)
                if (call.id or None) not in answered and run.result is not None:
                    result = Message("tool", run.result, (), call.id or None, run.failed)
                    found.append((result, source))
        return list(_with_unasked(found, waiting))

    def _known_reply(self, call: ModelCall) -> tuple[int, int] | None:
        """The last reply in a call's input that is already here: its place there, and here."""
        for at in reversed(range(len(call.asked))):
            for key in _reply_keys(call.asked[at]):
                if key in self._replies:
                    return at, self._replies[key]
        return None


def threads_of(calls: list[ModelCall]) -> list[Thread]:
    """Each call goes to the latest thread that it continues, or else starts one."""
    threads: list[Thread] = []
    for call in calls:
        thread = next((t for t in reversed(threads[-_OPEN_THREADS:]) if t.continues(call)), None)
        if thread is None:
            threads.append(thread := Thread())
        thread.add(call)
    return threads


def _with_unasked(
    found: list[tuple[Message, ModelCall]], runs: list[ToolRun]
) -> Iterator[tuple[Message, ModelCall]]:
    """Tools that the application ran itself go before the first reply that came after them."""
    waiting = deque(enumerate(runs, 1))

    def until(time: float, source: ModelCall) -> Iterator[tuple[Message, ModelCall]]:
        while waiting and waiting[0][1].start < time:
            number, run = waiting.popleft()
            call = replace(run.call, id=run.call.id or f"span_call_{number}")
            yield Message("assistant", tool_calls=(call,)), source
            if run.result is not None:
                yield Message("tool", run.result, (), call.id, run.failed), source

    for message, source in found:
        if source.said and message is source.said[0]:
            yield from until(source.start, source)
        yield message, source
    yield from until(math.inf, found[-1][1])


def _reply_keys(message: Message) -> Iterator[Hashable]:
    """What tells a reply when it is sent back. Libraries change its layout, but not these."""
    if message.role == "assistant":
        for call in reversed(message.tool_calls):
            yield call.id, call.name, "" if call.id else call.arguments_text
        if message.content.strip():
            yield message.content.strip()


def _match(call: ToolCall, runs: list[ToolRun]) -> ToolRun | None:
    """Of the runs of this tool with no id, the first with the same arguments, or else the first."""
    named = [run for run in runs if run.call.name == call.name and not (run.call.id and call.id)]
    same = [run for run in named if run.call.arguments == call.arguments]
    return next(iter(same or named), None)

"""The spans of one trace, sorted into the model calls and tool runs of its conversation."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import takewhile

from axcal.core.messages import Message, Role, ToolCall, as_messages
from axcal.core.notes import Note
from axcal.formats.exports.records import Rating
from axcal.formats.spans.conventions import Kind, SpanContent, read_span
from axcal.formats.spans.otlp import Span
from axcal.formats.spans.threads import ModelCall, ToolRun, threads_of
from axcal.formats.tables.cells import Row, verbatim
from axcal.formats.transcripts.parts import system
from axcal.formats.transcripts.reading import read_arguments, read_content

MISSING = Note("spans_missing")
ONE_STEP = Note("evaluations_of_a_step")
NEVER = 2**63
_DEEPEST = 100


@dataclass(kw_only=True)
class Trace:
    """Each evaluation comes with the span of the model call that it is about.

    That is empty for one of the trace, and `session` for one of the whole conversation.
    """

    id: str
    calls: list[ModelCall] = field(default_factory=list)
    runs: list[ToolRun] = field(default_factory=list)
    tools: list[Row] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    evaluations: list[tuple[str, Rating]] = field(default_factory=list)
    left_out: list[Note] = field(default_factory=list)
    faults: set[Note] = field(default_factory=set)
    unread: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class _Node:
    """A span with what it says, and the ids and the kinds of the spans that it is inside."""

    span: Span
    step: SpanContent
    above: list[str]
    inside: set[Kind]


def read_trace(id: str, found: list[Span]) -> Trace:
    trace = Trace(id=id)
    spans = _with_logs(found, trace)
    steps = {id: read_span(span) for id, span in spans.items()}
    nodes = []
    for id, span in spans.items():
        above = _ancestors(span, spans)
        nodes.append(_Node(span, steps[id], above, {steps[each].kind for each in above}))
    _add_calls(trace, nodes)
    agents = _outermost_agents(nodes)
    for node in nodes:
        _add_evaluations(trace, node, is_last_agent=bool(agents) and node is agents[-1])
    if trace.calls:
        said = _call(agents[-1], Counter()).said if agents else ()
        trace.calls = _main_calls(trace, said[-1].content.strip() if said else "")
    elif agents:  # An agent's tools ran before it answered.
        ends = [*(agent.span.start for agent in agents[1:]), NEVER]
        for agent, end in zip(agents, ends, strict=True):
            trace.calls.append(replace(_call(agent, trace.unread), start=end))
    return trace


def _add_calls(trace: Trace, nodes: list[_Node]) -> None:
    """Calls of models and tools, and the tool definitions and documents that came with them."""
    # Two libraries may each record the same call, one inside the other.
    wrappers = {id for n in nodes if n.step.kind == "model" and n.step.said for id in n.above}
    for node in nodes:
        span, step = node.span, node.step
        if node.inside & {"tool", "check"}:
            if step.kind in ("model", "tool"):
                trace.left_out.append(Note("inner_calls"))
            continue
        trace.tools += step.tools
        trace.documents += step.documents
        if step.kind == "tool":
            trace.runs.append(_run(span, step))
        elif step.kind == "model" and span.id not in wrappers:
            if step.said or (step.asked and span.failed):
                trace.calls.append(_call(node, trace.unread))
            else:
                trace.left_out.append(Note("calls_without_reply"))


def _outermost_agents(nodes: list[_Node]) -> list[_Node]:
    agents: dict[str, _Node] = {}
    for node in nodes:
        is_agent = node.step.kind == "other" and node.step.asked and node.step.said
        if is_agent and not node.inside & {"tool", "check"} and not agents.keys() & node.above:
            agents[node.span.id] = node
    return list(agents.values())


def _with_logs(found: list[Span], trace: Trace) -> dict[str, Span]:
    """Each span once, in the order of their starts, with its log records among its events."""
    spans = {s.id: s for s in sorted(found, key=lambda s: (s.start, s.id)) if not s.is_log}
    for span in found:
        owner = (span.id or next(iter(spans), "")) if span.is_log else span.parent
        if owner and owner not in spans:
            trace.faults.add(MISSING)
        elif owner and span.is_log:
            spans[owner].events += span.events
        if span.dropped:
            trace.faults.add(Note("attributes_dropped"))
    return spans


def _add_evaluations(trace: Trace, node: _Node, *, is_last_agent: bool) -> None:
    step = node.step
    is_chain = step.kind == "other" and step.said and not is_last_agent
    is_part = is_chain or step.documents or "tool" in (step.kind, *node.inside)
    for scope, rating in step.evaluations:
        if scope == "span" and is_part:
            trace.left_out.append(ONE_STEP)
        elif scope == "span" and step.kind == "model":
            trace.evaluations.append((f"{node.span.trace}/{node.span.id}", rating))
        else:
            trace.evaluations.append(("session" if scope == "session" else "", rating))


def _ancestors(span: Span, spans: dict[str, Span]) -> list[str]:
    found: list[str] = []
    while span.parent in spans and len(found) < _DEEPEST:
        found.append(span.parent)
        span = spans[span.parent]
    return found


def _call(node: _Node, unread: Counter[str]) -> ModelCall:
    def read(value: object, role: Role, counter: Counter[str]) -> tuple[Message, ...]:
        return as_messages(read_content(value, counter), role) if value else ()

    span, step, said = node.span, node.step, node.step.said
    choices = said if step.kind == "model" and isinstance(said, list) else []
    if sum("finish_reason" in choice for choice in choices) > 1 or step.choices == len(choices) > 1:
        unread["further choice"] += len(said) - 1
        said = said[:1]
    # Each call sends the earlier attachments again, so the most in any one call is their number.
    sent: Counter[str] = Counter()
    asked = read(step.asked, "user", sent)
    unread |= sent
    prompt = tuple(takewhile(lambda message: message.role == "system", asked))
    replies = read(said, "assistant", unread)
    if replies[: len(asked)] == asked:  # An agent's output may be its whole state.
        replies = replies[len(asked) :]
    return ModelCall(
        span=f"{span.trace}/{span.id}",
        start=span.start,
        system=prompt or read(system(step.system), "system", unread),
        asked=asked[len(prompt) :],
        said=replies,
    )


def _run(span: Span, step: SpanContent) -> ToolRun:
    said = step.said
    if said is None and span.failed:
        errors = (event.get("exception.message") for _, event in span.events)
        said = next(filter(None, errors), "failed")
    return ToolRun(
        start=span.start,
        call=ToolCall(str(step.call_id or ""), str(step.tool), read_arguments(step.asked)),
        result=None if said is None else verbatim(said),
        failed=span.failed,
    )


def _main_calls(trace: Trace, answer: str) -> list[ModelCall]:
    """Leaves out side calls, such as a router's, which share no history and use no tool."""
    threads = threads_of(trace.calls)
    answering = (t for t in threads if t.messages and t.messages[-1].content.strip() == answer)
    last = max(threads, key=lambda thread: thread.calls[-1].start)
    last = next(answering, last) if answer else last
    longest = max(reversed(threads), key=lambda thread: len(thread.calls))
    calls = []
    for thread in threads:
        uses_tools = any(message.tool_calls for message in thread.messages)
        if thread is last or uses_tools or (thread is longest and len(thread.calls) > 1):
            calls += thread.calls
        else:
            trace.left_out += [Note("side_calls")] * len(thread.calls)
    return calls

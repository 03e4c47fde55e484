"""The spans of one trace, sorted into the model calls and tool runs of its conversation."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import takewhile

from axcal.core.messages import Message, Role, ToolCall, as_messages
from axcal.formats.exports.records import Mark
from axcal.formats.spans import genai, openinference
from axcal.formats.spans.otlp import Span
from axcal.formats.spans.steps import Step
from axcal.formats.spans.threads import ModelCall, Thread, ToolRun
from axcal.formats.tables.cells import Row, verbatim
from axcal.formats.transcripts.reading import read_arguments, read_content
from axcal.formats.transcripts.shape import system

MISSING = "traces with missing spans, read as far as they go"
DROPPED = "traces in which a span lost attributes (raise OTEL_ATTRIBUTE_COUNT_LIMIT)"
_DEEPEST = 100
_NEVER = 2**63
_OPEN_THREADS = 20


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
    evaluations: list[tuple[str, Mark]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    faults: set[str] = field(default_factory=set)
    unread: Counter[str] = field(default_factory=Counter)


def read_trace(id: str, found: list[Span]) -> Trace:
    trace = Trace(id=id)
    spans = _with_logs(found, trace)
    steps = {id: _step(span) for id, span in spans.items()}
    above = {id: _ancestors(span, spans) for id, span in spans.items()}
    # Two libraries may each record the same call, one inside the other.
    wrappers = {
        a for id, step in steps.items() if step.kind == "model" and step.said for a in above[id]
    }
    agents: dict[str, Step] = {}
    for id, step in steps.items():
        span = spans[id]
        is_inner = any(steps[a].kind in ("tool", "check") for a in above[id])
        is_outermost = not is_inner and agents.keys().isdisjoint(above[id])
        if is_inner and step.kind in ("model", "tool"):
            trace.left_out.append("calls inside a tool, an evaluator or a guardrail")
        elif step.kind == "tool":
            trace.runs.append(_run(span, step))
        elif step.kind == "model" and id not in wrappers:
            if step.said or (step.asked and span.failed):
                trace.calls.append(_call(span, step, trace.unread))
            else:
                trace.left_out.append("model calls that record no reply")
        elif step.asked and step.said and step.kind == "other" and is_outermost:
            agents[id] = step
        if not is_inner:
            trace.tools += step.tools
            trace.documents += step.documents
    last_agent = next(reversed(agents), None)
    for id, step in steps.items():
        is_chain = step.kind == "other" and step.said and id != last_agent
        in_tool = any(steps[a].kind == "tool" for a in (id, *above[id]))
        _evaluate(trace, spans[id], step, is_part=bool(in_tool or is_chain or step.documents))
    if trace.calls:
        said = _call(spans[last_agent], agents[last_agent], Counter()).said if last_agent else ()
        trace.calls = _main_calls(trace, said[-1].content.strip() if said else "")
    elif agents:  # An agent's tools ran before it answered.
        ends = [*(spans[id].start for id in agents), _NEVER][1:]
        calls = (_call(spans[id], step, trace.unread) for id, step in agents.items())
        trace.calls = [replace(call, start=end) for call, end in zip(calls, ends, strict=True)]
    return trace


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
            trace.faults.add(DROPPED)
    return spans


def _evaluate(trace: Trace, span: Span, step: Step, *, is_part: bool) -> None:
    for scope, mark in step.evaluations:
        if scope == "span" and is_part:
            trace.left_out.append("evaluations of a single step")
        elif scope == "span" and step.kind == "model":
            trace.evaluations.append((f"{span.trace}/{span.id}", mark))
        else:
            trace.evaluations.append(("session" if scope == "session" else "", mark))


def _step(span: Span) -> Step:
    if openinference.KIND not in span.attributes:
        step = genai.read_step(span)
        step.evaluations += openinference.evaluations(span.attributes)
        return step
    step = openinference.read_step(span)
    step.evaluations += genai.evaluations(span)
    return step


def _ancestors(span: Span, spans: dict[str, Span]) -> list[str]:
    found: list[str] = []
    while span.parent in spans and len(found) < _DEEPEST:
        found.append(span.parent)
        span = spans[span.parent]
    return found


def _call(span: Span, step: Step, unread: Counter[str]) -> ModelCall:
    def read(value: object, role: Role, counter: Counter[str]) -> tuple[Message, ...]:
        return as_messages(read_content(value, counter), role) if value else ()

    said = step.said
    if (
        step.kind == "model"
        and isinstance(said, list)
        and sum("finish_reason" in m for m in said) > 1
    ):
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


def _run(span: Span, step: Step) -> ToolRun:
    errors = [event.get("exception.message") for _, event in span.events] if span.failed else []
    said = (
        next(filter(None, errors), "failed" if span.failed else None)
        if step.said is None
        else step.said
    )
    return ToolRun(
        start=span.start,
        call=ToolCall(str(step.call_id or ""), str(step.tool), read_arguments(step.asked)),
        result=None if said is None else verbatim(said),
        failed=span.failed,
    )


def _main_calls(trace: Trace, answer: str) -> list[ModelCall]:
    """Leaves out side calls, such as a router's, which share no history and use no tool."""
    threads: list[Thread] = []
    for call in trace.calls:
        thread = next((t for t in reversed(threads[-_OPEN_THREADS:]) if t.continues(call)), None)
        if thread is None:
            threads.append(thread := Thread())
        thread.add(call)
    answering = (
        t for t in threads if answer and t.messages and t.messages[-1].content.strip() == answer
    )
    last = next(answering, None) or max(threads, key=lambda t: t.calls[-1].start)
    longest = max(reversed(threads), key=lambda t: len(t.calls))
    kept = [
        t
        for t in threads
        if t is last or any(m.tool_calls for m in t.messages) or (t is longest and len(t.calls) > 1)
    ]
    calls = [call for thread in kept for call in thread.calls]
    trace.left_out += ["model calls apart from the conversation"] * (len(trace.calls) - len(calls))
    return calls

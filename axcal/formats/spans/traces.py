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
_OPEN_THREADS = 20


@dataclass(kw_only=True)
class Trace:
    """Each evaluation comes with the span of the model call that it is about, if not the whole."""

    id: str
    start: int
    calls: list[ModelCall] = field(default_factory=list)
    runs: list[ToolRun] = field(default_factory=list)
    tools: list[Row] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    evaluations: list[tuple[str, Mark]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    faults: set[str] = field(default_factory=set)
    unread: Counter[str] = field(default_factory=Counter)


def read_trace(id: str, found: list[Span]) -> Trace:
    spans = {
        span.id: span for span in sorted(found, key=lambda s: (s.start, s.id)) if not span.is_log
    }
    trace = Trace(id=id, start=min((span.start for span in spans.values()), default=0))
    for log in (span for span in found if span.is_log):
        if not log.id and spans:
            next(iter(spans.values())).events += log.events
        elif log.id in spans:
            spans[log.id].events += log.events
        else:
            trace.faults.add(MISSING)
    steps = {id: _step(span) for id, span in spans.items()}
    above = {id: _ancestors(span, spans) for id, span in spans.items()}
    # Two libraries may each record the same call, one inside the other.
    wrappers = {
        a for id, step in steps.items() if step.kind == "model" and step.said for a in above[id]
    }
    outer = None
    for id, step in steps.items():
        span, kinds = spans[id], {steps[a].kind for a in above[id]}
        if span.parent and span.parent not in spans:
            trace.faults.add(MISSING)
        if span.dropped:
            trace.faults.add(DROPPED)
        for scope, mark in step.evaluations:
            is_step = scope == "span" and (step.kind == "tool" or "tool" in kinds or step.documents)
            if is_step or (scope == "span" and step.kind == "other" and step.said and outer):
                trace.left_out.append("evaluations of a single step")
            else:
                about = f"{trace.id}/{id}" if scope == "span" and step.kind == "model" else ""
                trace.evaluations.append(("session" if scope == "session" else about, mark))
        if kinds & {"tool", "check"}:
            if step.kind in ("model", "tool"):
                trace.left_out.append("calls inside a tool, an evaluator or a guardrail")
            continue
        trace.tools += step.tools
        trace.documents += step.documents
        if step.kind == "tool":
            trace.runs.append(_run(span, step))
        elif step.kind == "model" and step.said and id not in wrappers:
            trace.calls.append(_call(span, step, trace.unread))
        elif step.kind == "other" and step.said and step.asked and outer is None:
            outer = span, step
    answer = outer and _call(*outer, Counter() if trace.calls else trace.unread)
    if trace.calls:
        trace.calls = _main_calls(
            trace, answer.said[-1].content.strip() if answer and answer.said else ""
        )
    elif answer:  # Its tools ran before it answered.
        last = max((span.start for span in spans.values()), default=0)
        trace.calls = [replace(answer, start=last + 1)]
    return trace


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

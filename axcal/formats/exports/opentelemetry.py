"""OpenTelemetry GenAI and OpenInference spans, as one item for each conversation or trace."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from axcal.core.messages import Message, as_json
from axcal.formats.exports.records import Export, Mark, Record, present, setting_aside
from axcal.formats.spans import genai, openinference, otlp
from axcal.formats.spans.threads import ModelCall, Thread
from axcal.formats.spans.traces import MISSING, Trace, read_trace
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.table import OnOddRow
from axcal.formats.transcripts.conversations import count_turns, split_whole
from axcal.formats.transcripts.reading import read_tools

_NAME = "opentelemetry"
_NO_REPLY = "traces that record no reply (is content capture switched on?)"
_UNFINISHED = "traces that end with no answer, so that spans may be missing"


def _join(entries: Iterator[tuple[str, Row]], odd: OnOddRow) -> Iterator[Record]:
    """Spans come in any order, so they wait in a temporary database, which spills to disk."""
    conversation_of: dict[str, tuple[int, str]] = {}
    starts: dict[str, int] = {}
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE spans (trace, span)")
        for place, entry in entries:
            with setting_aside(place, _NAME, odd):
                for span in otlp.spans_in(entry):
                    if not span.trace:
                        continue
                    db.execute("INSERT INTO spans VALUES (?, ?)", (span.trace, pickle.dumps(span)))
                    starts[span.trace] = min(span.start or 2**63, starts.get(span.trace, 2**63))
                    for key in (genai.CONVERSATION, openinference.CONVERSATION):
                        if name := cell_text(span.attributes.get(key)):
                            found = (span.start, name)
                            conversation_of[span.trace] = min(
                                found, conversation_of.get(span.trace, found)
                            )
        db.execute("CREATE INDEX by_trace ON spans (trace)")
        conversations: dict[str, list[str]] = defaultdict(list)
        for id in sorted(starts, key=lambda id: (starts[id], id)):
            conversations[conversation_of.get(id, (0, id))[1]].append(id)
        for name, ids in conversations.items():
            traces = []
            for id in ids:
                rows = db.execute("SELECT span FROM spans WHERE trace = ? ORDER BY rowid", (id,))
                with setting_aside(f"trace {id}", _NAME, odd):
                    traces.append(read_trace(id, [pickle.loads(row) for (row,) in rows]))
            records = []
            with setting_aside(f"trace {ids[0]}", _NAME, odd):
                records = list(_records(name, traces, is_whole=len(traces) == len(ids)))
            yield from records


def _records(name: str, traces: list[Trace], *, is_whole: bool) -> Iterator[Record]:
    """The conversation, then a record with no row for each trace, by which its faults are named."""
    thread = Thread()
    for trace in traces:
        for at, call in enumerate(trace.calls):
            thread.add(call, same_trace=at > 0)
        if thread.has_gap:
            trace.faults.add(MISSING)
            thread.has_gap = False
    spoken = [trace for trace in traces if trace.calls]
    if thread.messages:
        found = thread.with_tools([run for trace in traces for run in trace.runs])
        messages = tuple(message for message, _ in found)
        if messages[-1].role != "assistant" or messages[-1].tool_calls:
            spoken[-1].faults.add(_UNFINISHED)
        query, response = split_whole(messages)
        tools = read_tools([tool for trace in traces for tool in trace.tools])
        is_whole = is_whole and len(spoken) == len(traces) and not any(t.faults for t in traces)
        unread: Counter[str] = Counter()
        for trace in traces:
            unread |= trace.unread
        row = {
            "query": query and as_json(query),
            "context": list(dict.fromkeys(text for trace in traces for text in trace.documents)),
            "tools": list({tool["name"]: tool for tool in tools}.values()),
            "metadata": {"traces": [trace.id for trace in traces], "complete": is_whole},
        }
        marks, left_out = _marks(traces, found)
        row = present(row) | {"response": as_json(response)}
        yield Record(id=name, row=row, marks=marks, left_out=left_out, unread=unread)
    for trace in traces:
        silent = [] if trace.calls else [_NO_REPLY]
        yield Record(
            id=trace.id,
            row=None,
            left_out=trace.left_out + silent,
            faults=sorted(trace.faults) * bool(trace.calls) + silent,
        )


def _marks(
    traces: list[Trace], found: list[tuple[Message, ModelCall]]
) -> tuple[list[Mark], list[str]]:
    """An evaluation of the last answer stands for the whole, unless earlier turns have one too."""
    messages = tuple(message for message, _ in found)
    ends = {call.span: at for at, (_, call) in enumerate(found)}
    marks, left_out = [], []
    for trace in traces:
        for about, mark in trace.evaluations:
            if about == "session" or (not about and len(traces) == 1):
                marks.append(mark)
                continue
            end = ends.get(about or (trace.calls[-1].span if trace.calls else ""))
            if end is None or (
                about and end + 1 < len(found) and messages[end + 1].role in ("tool", "assistant")
            ):
                left_out.append("evaluations of a single step")
            else:
                marks.append(
                    replace(
                        mark, turn=count_turns(messages[: end + 1]), partial=end + 1 < len(found)
                    )
                )
    by_turn = {(mark.criterion, mark.origin) for mark in marks if mark.partial}
    return [
        replace(m, partial=bool(m.turn) and (m.criterion, m.origin) in by_turn) for m in marks
    ], left_out


EXPORT = Export(
    name=_NAME,
    keys=[
        *({key} for key in otlp.PATHS if key != "batches"),
        {"traceId", "spanId", "attributes"},
        {"context", "parent_id", "attributes"},
    ],
    stream=otlp.stream,
    join=_join,
)

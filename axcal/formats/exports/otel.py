"""OpenTelemetry GenAI and OpenInference spans, as one item for each conversation or trace."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from axcal.core.messages import Message, as_json
from axcal.core.notes import Note
from axcal.formats.exports import records
from axcal.formats.exports.records import Entries, Export, ExportRecord, ExportRecords, Rating
from axcal.formats.spans import otlp
from axcal.formats.spans.conventions import CONVERSATION_KEYS
from axcal.formats.spans.threads import ModelCall, Thread
from axcal.formats.spans.traces import MISSING, NEVER, ONE_STEP, Trace, read_trace
from axcal.formats.tables.cells import cell_text, present
from axcal.formats.tables.table import OnError
from axcal.formats.transcripts.conversations import count_turns, split_whole
from axcal.formats.transcripts.reading import read_tools

_NAME = "opentelemetry"


def _join(entries: Entries, on_error: OnError) -> ExportRecords:
    """Spans come in any order, so they wait in a temporary database, which spills to disk."""
    with closing(sqlite3.connect("")) as db:
        for name, ids in _store(db, _spans(entries, on_error)).items():
            traces = []
            for id in ids:
                rows = db.execute("SELECT span FROM spans WHERE trace = ? ORDER BY rowid", (id,))
                with records.setting_aside(f"trace {id}", _NAME, on_error):
                    traces.append(read_trace(id, [pickle.loads(row) for (row,) in rows]))
            with records.setting_aside(f"trace {ids[0]}", _NAME, on_error):
                if found := _messages(traces):
                    yield _conversation(name, traces, found, all_read=len(traces) == len(ids))
                yield from map(_faults, traces)


def _spans(entries: Entries, on_error: OnError) -> Iterator[otlp.Span]:
    for place, entry in entries:
        with records.setting_aside(place, _NAME, on_error):
            yield from (span for span in otlp.spans_in(entry) if span.trace)


def _store(db: sqlite3.Connection, spans: Iterator[otlp.Span]) -> dict[str, list[str]]:
    """Returns the traces of each conversation, in order. A trace's earliest span names its own."""
    named: dict[str, tuple[int, str]] = {}
    starts: dict[str, int] = {}
    db.execute("CREATE TABLE spans (trace, span)")
    for span in spans:
        db.execute("INSERT INTO spans VALUES (?, ?)", (span.trace, pickle.dumps(span)))
        starts[span.trace] = min(span.start or NEVER, starts.get(span.trace, NEVER))
        for key in CONVERSATION_KEYS:
            if name := cell_text(span.attributes.get(key)):
                named[span.trace] = min((span.start, name), named.get(span.trace, (NEVER, "")))
    db.execute("CREATE INDEX by_trace ON spans (trace)")
    conversations = defaultdict(list)
    for id in sorted(starts, key=lambda id: (starts[id], id)):
        conversations[named[id][1] if id in named else id].append(id)
    return conversations


def _messages(traces: list[Trace]) -> list[tuple[Message, ModelCall]]:
    """Each message with the call that first held it. A trace with a gap gets a fault."""
    thread = Thread()
    for trace in traces:
        for at, call in enumerate(trace.calls):
            thread.add(call, same_trace=at > 0)
        if thread.has_gap:
            trace.faults.add(MISSING)
            thread.has_gap = False
    if not thread.messages:
        return []
    found = thread.with_tools([run for trace in traces for run in trace.runs])
    last, _ = found[-1]
    if last.role != "assistant" or last.tool_calls:
        spoken = [trace for trace in traces if trace.calls]
        spoken[-1].faults.add(Note("traces_unfinished"))
    return found


def _conversation(
    name: str, traces: list[Trace], found: list[tuple[Message, ModelCall]], *, all_read: bool
) -> ExportRecord:
    query, response = split_whole(tuple(message for message, _ in found))
    tools = read_tools([tool for trace in traces for tool in trace.tools])
    is_complete = all_read and all(trace.calls and not trace.faults for trace in traces)
    unread: Counter[str] = Counter()
    for trace in traces:
        unread |= trace.unread
    row = {
        "query": query and as_json(query),
        "context": list(dict.fromkeys(text for trace in traces for text in trace.documents)),
        "tools": list({tool["name"]: tool for tool in tools}.values()),
        "metadata": {"traces": [trace.id for trace in traces], "complete": is_complete},
    }
    ratings, left_out = _ratings(traces, found)
    row = present(row) | {"response": as_json(response)}
    return ExportRecord(id=name, row=row, ratings=ratings, left_out=left_out, unread=unread)


def _faults(trace: Trace) -> ExportRecord:
    """A record with no row, by which the trace's faults are named."""
    if trace.calls:
        return ExportRecord(id=trace.id, left_out=trace.left_out, faults=sorted(trace.faults))
    silent = Note("traces_without_reply")
    return ExportRecord(id=trace.id, left_out=[*trace.left_out, silent], faults=[silent])


def _ratings(
    traces: list[Trace], found: list[tuple[Message, ModelCall]]
) -> tuple[list[Rating], list[Note]]:
    """An evaluation of the last answer stands for the whole, unless earlier turns have one too."""
    messages = tuple(message for message, _ in found)
    ends = {call.span: end for end, (_, call) in enumerate(found, 1)}
    ratings, left_out = [], []
    for trace in traces:
        last_call = trace.calls[-1].span if trace.calls else ""
        for about, rating in trace.evaluations:
            end = ends.get(about or last_call, 0)
            is_last = end == len(messages)
            if about == "session" or (not about and len(traces) == 1):
                ratings.append(rating)
            elif not end or (about and not is_last and messages[end].role in ("tool", "assistant")):
                left_out.append(ONE_STEP)
            else:
                turn = count_turns(messages[:end])
                ratings.append(replace(rating, turn=turn, partial=not is_last))
    return _by_turn(ratings), left_out


def _by_turn(ratings: list[Rating]) -> list[Rating]:
    partial = {(rating.criterion, rating.origin) for rating in ratings if rating.partial}
    return [
        replace(r, partial=bool(r.turn) and (r.criterion, r.origin) in partial) for r in ratings
    ]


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

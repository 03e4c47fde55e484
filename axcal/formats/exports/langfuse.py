"""Langfuse: downloaded traces, and pages of its APIs for traces, observations and scores."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from axcal.formats.exports.records import (
    Export,
    Mark,
    Record,
    decoded,
    exchange,
    present,
    setting_aside,
)
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.table import OnOddRow


def _join(entries: Iterator[tuple[str, Row]], odd: OnOddRow) -> Iterator[Record]:
    """Observations and scores may come in files of their own, and pages may overlap."""
    traces: list[tuple[str, Row]] = []
    known: set[str] = set()
    steps: dict[str, dict[str, Row]] = defaultdict(dict)
    scores: dict[str | None, dict[str, Row]] = defaultdict(dict)
    for place, entry in entries:
        with setting_aside(place, "langfuse", odd):
            if "source" in entry and "name" in entry:
                subject = entry.get("subject") or {}
                about = {f"{subject.get('kind')}Id": subject.get("id")} | subject | entry
                scores[about.get("traceId")][entry.get("id") or place] = about
            elif "traceId" in entry and "startTime" in entry:
                steps[entry["traceId"]][entry["id"]] = entry
            else:
                trace = entry.get("trace") or entry
                known.add(trace["id"])
                traces.append((place, {"trace": trace, "observations": entry.get("observations")}))
    owner = {step: id for id, found in steps.items() for step in found}
    for name, score in scores.pop(None, {}).items():
        scores[owner.get(cell_text(score.get("observationId")))][name] = score
    traces += [
        (f"trace {id}", {"trace": _from_root(id, found)})
        for id, found in steps.items()
        if id not in known
    ]
    for place, download in traces:
        records = []
        with setting_aside(place, "langfuse", odd):
            trace = download["trace"]
            more = scores.pop(trace["id"], {})
            own = [
                s
                for s in trace.get("scores") or []
                if (s.get("id") if isinstance(s, dict) else s) not in more
            ]
            seen = [*(download.get("observations") or []), *steps.get(trace["id"], {}).values()]
            record = read_trace(
                {"trace": trace | {"scores": [*own, *more.values()]}, "observations": seen}
            )
            faults = ["traces whose root observation is missing"] * (
                "root" in trace and not trace["root"]
            )
            records.append(replace(record, id=cell_text(trace["id"]), place=place, faults=faults))
        yield from records
    lone = sum(map(len, scores.values()))
    yield Record(
        row=None, left_out=["scores of a session, or of a trace that is in no file"] * lone
    )


def _from_root(id: str, steps: dict[str, Row]) -> Row:
    """The observations API has no traces, and gives input and output as JSON text."""
    for step in steps.values():
        step.update({side: _unquoted(step.get(side)) for side in ("input", "output")})
    roots = [
        s for s in steps.values() if s.get("isRootObservation") or not s.get("parentObservationId")
    ]
    root = min(roots, key=lambda step: cell_text(step["startTime"]), default={})
    about = {"id": id, "root": root.get("id"), "timestamp": root.get("startTime")}
    return root | about | {"name": root.get("traceName") or root.get("name")}


def _unquoted(value: object) -> object:
    try:
        data = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value
    return data if isinstance(data, str | list | dict | None) else value


def read_trace(download: Row) -> Record:
    """The item is the trace's input and output or, without them, its last model call's.

    Only scores from the annotation queue or panel are people's labels.
    """
    trace = download.get("trace") or download
    steps = [s for s in download.get("observations") or [] if isinstance(s, dict)]
    calls = [s for s in steps if s.get("type") == "GENERATION" and s.get("output") is not None]
    last = max(calls, key=lambda call: call.get("startTime") or "", default=trace)
    source = last if trace.get("output") is None else trace
    if source.get("output") is None:
        return Record(row=None, left_out=["traces with no output"])
    asked, answered = decoded(source.get("input")), decoded(source["output"])
    setting = {
        k: v for part in (asked, answered) if isinstance(part, dict) for k, v in part.items()
    }
    is_response = setting.get("object") == "response"
    unread: Counter[str] = Counter()
    row = exchange(asked, answered, unread, setting.get("instructions") if is_response else None)
    row |= present(
        {
            "group": trace.get("sessionId"),
            "tools": setting.get("tools") if is_response or "messages" in setting else None,
            "metadata": present({key: trace.get(key) for key in ("name", "timestamp", "tags")}),
        }
    )
    whole = {
        None,
        source["id"],
        trace.get("root"),
        *(s["id"] for s in steps if not s.get("parentObservationId")),
    }
    marks, left_out = [], []
    for score in trace.get("scores") or []:
        if not isinstance(score, dict):
            left_out.append("scores of which the export holds only the id")
        elif score.get("observationId") not in whole:
            left_out.append("scores of a single step")
        elif score.get("dataType") in ("TEXT", "CORRECTION"):
            left_out.append("scores that are free text")
        else:
            by_person = score.get("source") == "ANNOTATION"
            marks.append(
                Mark(
                    criterion=score["name"],
                    value=score.get("stringValue") or score.get("value"),
                    by=cell_text(score.get("authorUserId") if by_person else score.get("source")),
                    origin="human" if by_person else None,
                    reason=score.get("comment") or "",
                )
            )
    return Record(id=cell_text(trace["id"]), row=row, marks=marks, left_out=left_out, unread=unread)


EXPORT = Export(
    name="langfuse",
    keys=[
        *({"trace", "observations"}, {"projectId", "timestamp"}, {"htmlPath"}),
        *({"traceId", "startTime", "type"}, {"source", "name", "dataType"}),
    ],
    join=_join,
)

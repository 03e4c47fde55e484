"""Langfuse traces, as its trace page downloads them and its API returns them."""

from axcal.formats.exports.records import Mark, Record, decoded, exchange, present
from axcal.formats.tables.cells import Row, cell_text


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
    row = exchange(asked, answered, setting.get("instructions") if is_response else None)
    row |= present(
        {
            "group": trace.get("sessionId"),
            "tools": setting.get("tools") if is_response or "messages" in setting else None,
            "metadata": present({key: trace.get(key) for key in ("name", "timestamp", "tags")}),
        }
    )
    whole = {None, source["id"], *(s["id"] for s in steps if not s.get("parentObservationId"))}
    marks, left_out = [], []
    for score in trace.get("scores") or []:
        if not isinstance(score, dict):
            left_out.append("scores of which the export holds only the id")
        elif score.get("observationId") not in whole:
            left_out.append("scores of a single step")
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
    return Record(id=cell_text(trace["id"]), row=row, marks=marks, left_out=left_out)

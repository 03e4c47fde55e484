"""Langfuse: downloaded traces, and pages of its APIs for traces, observations and scores."""

from collections import Counter, defaultdict

from axcal.core.notes import Note
from axcal.formats.exports import records
from axcal.formats.exports.records import Entries, Export, ExportRecord, ExportRecords, Rating
from axcal.formats.tables.cells import Row, cell_text, from_json, present
from axcal.formats.tables.table import OnError


class _Pages:
    """Observations and scores may come in files of their own, and pages may overlap."""

    def __init__(self) -> None:
        self.traces: list[tuple[str, Row, list[Row]]] = []
        self.steps: dict[str, dict[str, Row]] = defaultdict(dict)
        self.scores: dict[str | None, dict[str, Row]] = defaultdict(dict)
        self._ids: set[str] = set()

    def add(self, place: str, entry: Row) -> None:
        if "source" in entry and "name" in entry:
            subject = entry.get("subject") or {}
            score = {f"{subject.get('kind')}Id": subject.get("id")} | subject | entry
            self.scores[score.get("traceId")][entry.get("id") or place] = score
        elif "traceId" in entry and "startTime" in entry:
            self.steps[entry["traceId"]][entry["id"]] = entry
        else:
            trace = entry.get("trace") or entry
            self._ids.add(trace["id"])
            self.traces.append((place, trace, entry.get("observations") or []))

    def link(self) -> None:
        """Give each score of an observation its trace, and lone observations a trace."""
        owner = {step: id for id, steps in self.steps.items() for step in steps}
        for name, score in self.scores.pop(None, {}).items():
            self.scores[owner.get(cell_text(score.get("observationId")))][name] = score
        for id, steps in self.steps.items():
            if id not in self._ids:
                self.traces.append((f"trace {id}", _from_root(id, list(steps.values())), []))

    def take_scores(self, trace: Row) -> list[object]:
        """The trace's own, which may be only ids, and those of other pages."""
        more, own = self.scores.pop(trace["id"], {}), trace.get("scores") or []
        kept = [s for s in own if (s.get("id") if isinstance(s, dict) else s) not in more]
        return [*kept, *more.values()]


def _join(entries: Entries, on_error: OnError) -> ExportRecords:
    pages = _Pages()
    for place, entry in entries:
        with records.setting_aside(place, "langfuse", on_error):
            pages.add(place, entry)
    pages.link()
    for place, trace, own in pages.traces:
        with records.setting_aside(place, "langfuse", on_error):
            steps = [s for s in (*own, *pages.steps[trace["id"]].values()) if isinstance(s, dict)]
            yield _read_trace(place, trace, steps, pages.take_scores(trace))
            if "root" in trace and not trace["root"]:
                yield ExportRecord(id=cell_text(trace["id"]), faults=[Note("traces_without_root")])
    lone = sum(map(len, pages.scores.values()))
    yield ExportRecord(left_out=[Note("scores_without_trace")] * lone)


def _from_root(id: str, steps: list[Row]) -> Row:
    """The observations API has no traces, and gives input and output as JSON text."""
    for step in steps:
        for side in ("input", "output"):
            step[side] = from_json(step.get(side), str | list | dict | None)
    roots = [s for s in steps if s.get("isRootObservation") or not s.get("parentObservationId")]
    root = min(roots, key=lambda step: cell_text(step["startTime"]), default={})
    about = {"id": id, "root": root.get("id"), "timestamp": root.get("startTime")}
    return root | about | {"name": root.get("traceName") or root.get("name")}


def _read_trace(place: str, trace: Row, steps: list[Row], scores: list[object]) -> ExportRecord:
    """The item is the trace's input and output or, without them, its last model call's."""
    calls = [s for s in steps if s.get("type") == "GENERATION" and s.get("output") is not None]
    last = max(calls, key=lambda call: call.get("startTime") or "", default=trace)
    source = last if trace.get("output") is None else trace
    if source.get("output") is None:
        return ExportRecord(left_out=[Note("traces_without_output")])
    roots = [step["id"] for step in steps if not step.get("parentObservationId")]
    read = [_read_score(s, {None, source["id"], trace.get("root"), *roots}) for s in scores]
    unread: Counter[str] = Counter()
    return ExportRecord(
        id=cell_text(trace["id"]),
        place=place,
        row=_row(trace, source, unread),
        ratings=[each for each in read if isinstance(each, Rating)],
        left_out=[each for each in read if isinstance(each, Note)],
        unread=unread,
    )


def _row(trace: Row, source: Row, unread: Counter[str]) -> Row:
    asked, answered = records.decoded(source.get("input")), records.decoded(source["output"])
    call: Row = {}
    for side in (asked, answered):
        call |= side if isinstance(side, dict) else {}
    is_response = call.get("object") == "response"
    instructions = call.get("instructions") if is_response else None
    setting = {
        "group": trace.get("sessionId"),
        "tools": call.get("tools") if is_response or "messages" in call else None,
        "metadata": present({key: trace.get(key) for key in ("name", "timestamp", "tags")}),
    }
    return records.exchange(asked, answered, unread, instructions) | present(setting)


def _read_score(score: object, whole: set[str | None]) -> Rating | Note:
    """A rating, or why it is left out. `whole` has the observations that stand for the trace."""
    if not isinstance(score, dict):
        return Note("scores_absent")
    if score.get("observationId") not in whole:
        return Note("scores_of_a_step")
    if score.get("dataType") in ("TEXT", "CORRECTION"):
        return Note("scores_in_words")
    by_person = score.get("source") == "ANNOTATION"  # From the annotation queue or panel.
    return Rating(
        criterion=score["name"],
        value=score.get("stringValue") or score.get("value"),
        by=cell_text(score.get("authorUserId") if by_person else score.get("source")),
        origin="human" if by_person else None,
        reason=score.get("comment") or "",
    )


EXPORT = Export(
    name="langfuse",
    keys=[
        *({"trace", "observations"}, {"projectId", "timestamp"}, {"htmlPath"}),
        *({"traceId", "startTime", "type"}, {"source", "name", "dataType"}),
    ],
    join=_join,
)

"""Label Studio's JSON export, and its flat ones: CSV, TSV and JSON-MIN."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from axcal.core.items import Origin
from axcal.core.messages import as_messages
from axcal.formats.exports.records import Export, Mark, Record, decoded, present
from axcal.formats.tables.cells import Row, cell_text, name_key, verbatim
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import Table
from axcal.formats.tables.table import OnOddRow
from axcal.formats.transcripts.conversations import count_turns
from axcal.formats.transcripts.reading import read_content
from axcal.formats.transcripts.shape import listed
from axcal.formats.truths import GAP_WORDS, TRUTH_WORDS, label_word

_OWN_COLUMNS = (
    *("id", "annotator", "annotation_id", "agreement"),
    *("created_at", "updated_at", "lead_time"),
)
_RESPONSES = {name_key(name) for name in ("response", "messages", *ITEM_COLUMNS["response"])}
_AUTHORS = {
    **dict.fromkeys(["user", "human", "customer"], "user"),
    **dict.fromkeys(["assistant", "ai", "bot", "agent", "model"], "assistant"),
    "system": "system",
}
_TURNS = "all turns"


def read_task(task: Row) -> Iterator[Record]:
    """Submitted annotations are people's labels, and predictions are a judge's verdicts.

    In a chat task each may add messages of its own, so each is a record. Equal ones are joined.
    """
    data = task["data"]
    name = cell_text(data.get("id")) or cell_text(task.get("id"))
    predictions = [p for p in task.get("predictions") or [] if isinstance(p, dict)]
    left_out = ["predictions of which the export holds only the number"] * (
        len(task.get("predictions") or []) - len(predictions)
    )
    predicted = next(filter(None, (_added(p) for p in predictions)), [])
    records = []
    for given in [*(task.get("annotations") or task.get("completions") or []), *predictions]:
        if given.get("was_cancelled") or given.get("last_action") == "rejected":
            left_out.append("annotations that were cancelled or rejected")
            continue
        row, turns = _with_chat(data, _added(given) or predicted)
        is_prediction = any(given is prediction for prediction in predictions)
        if marks := list(_marks(given, is_prediction, data, turns, left_out)):
            records.append(Record(id=name, row=row, marks=marks))
    if not records:
        added = (_added(a) for a in task.get("annotations") or [] if not a.get("was_cancelled"))
        yield Record(id=name, row=_with_chat(data, next(filter(None, added), predicted))[0])
    yield from records
    yield Record(row=None, left_out=left_out)


def _marks(
    given: Row, is_prediction: bool, data: Row, turns: Mapping[str, int], left_out: list[str]
) -> Iterator[Mark]:
    who = given.get("model_version" if is_prediction else "completed_by")
    results = given.get("result") or []
    note = " ".join(t for r in results if r["type"] == "textarea" for t in r["value"]["text"])
    for result, value in _answers(results, left_out):
        is_message = "chatmessage" in result["value"] or result.get("id") in turns
        turn = turns.get(result.get("id")) if is_message else None
        if is_message and not turn:
            left_out.append("results on a message that is not the assistant's")
            continue
        # A prediction that was submitted untouched is still the machine's word.
        origin: Origin = "model" if result.get("origin") == "prediction" else "human"
        yield Mark(
            criterion=data.get("criterion") or result["from_name"],
            value=value,
            by=cell_text(who.get("email") or who.get("id") if isinstance(who, dict) else who),
            origin=None if is_prediction else origin,
            reason="" if is_prediction else note,
            carried=() if is_prediction else _carried(data, given),
            turn=turn,
            partial=bool(turn) and turns[_TURNS] > 1,
        )


def _added(given: Row) -> list[Row]:
    """The results that are messages of a chat, in the order in which they were sent."""
    found = [r for r in given.get("result") or [] if r["type"] == "chatmessage"]
    times = [r["value"]["chatmessage"].get("createdAt") for r in found]
    return (
        found
        if None in times
        else sorted(found, key=lambda r: r["value"]["chatmessage"]["createdAt"])
    )


def _with_chat(data: Row, added: list[Row]) -> tuple[Row, dict[str, int]]:
    """The task with its chat as `messages`, and the turn of each added message; 0 if a user's."""
    if data.get("item_hash"):  # In a task that axcal wrote, `format` is that of its labels.
        data = {key: value for key, value in data.items() if key != "format"}
    if not added and any(name_key(key) in _RESPONSES for key in data):
        return data, {}
    chats = (key for key, value in data.items() if _spoken(value))
    key = next(chats, None) or (added[0].get("to_name") if added else None)
    if key is None:
        return data, {}
    messages = _spoken(data.get(key))
    turns = {}
    for result in added:
        messages.append(result["value"]["chatmessage"])
        is_reply = messages[-1].get("role") in ("assistant", "tool")
        turns[result.get("id") or ""] = _count_turns(messages) if is_reply else 0
    rest = {name: value for name, value in data.items() if name != key}
    return rest | {"messages": messages}, turns | {_TURNS: _count_turns(messages)}


def _spoken(value: object) -> list[Row]:
    """The messages of a Chat tag, or of a Paragraphs tag whose authors are named for roles."""
    entries = [e for e in listed(decoded(value)) if isinstance(e, dict)]
    if entries and all(name_key(str(e.get("author"))) in _AUTHORS for e in entries):
        return [
            {"role": _AUTHORS[name_key(e["author"])], "content": e.get("text")} for e in entries
        ]
    return entries if entries and all({"role", "content"} <= e.keys() for e in entries) else []


def _count_turns(messages: list[Row]) -> int:
    return count_turns(as_messages(read_content(messages), "assistant"))


def _carried(data: Row, annotation: Row) -> tuple[tuple[str, str], ...]:
    cells = {key: cell_text(data.get(key)) for key in ("wording", "tuning_only", "item_hash")}
    if cells["item_hash"]:
        cells |= {key: cell_text(data.get(key)) for key in ("verdict_seen", "format")}
        cells["labelled_at"] = cell_text(
            annotation.get("updated_at") or annotation.get("created_at")
        )
    return tuple(present(cells).items())


def _read_table(table: Table, criteria: Collection[str], odd: OnOddRow) -> Iterator[Record] | None:
    is_ours = table.named("annotator") and table.named("annotation_id")
    return _read_flat(table, criteria, odd) if is_ours else None


def _read_flat(table: Table, criteria: Collection[str], odd: OnOddRow) -> Iterator[Record]:
    """One row an annotation. Labels stand among the data, so they are told by name or by value."""
    rows = [row for _, row in table.rows(odd)]
    labelled = [
        column
        for column in table.columns
        if column in criteria
        or (
            name_key(column) not in _RESPONSES
            and (words := {label_word(row[column]) for row in rows} - {""} - GAP_WORDS)
            and words <= TRUTH_WORDS.keys()
        )
    ]
    for row in rows:
        rater = cell_text(row.get("annotator"))
        marks = [
            Mark(
                criterion=cell_text(row.get("criterion")) or column,
                value=row[column],
                by=rater,
                origin="human",
                carried=_carried(row, row),
            )
            for column in labelled
            if rater and cell_text(row[column])
        ]
        data = {key: row[key] for key in row if key not in (*_OWN_COLUMNS, *labelled)}
        gap = [] if labelled or not rater else ["annotations in no known column (see --criterion)"]
        yield Record(
            id=cell_text(row.get("id")), row=_with_chat(data, [])[0], marks=marks, left_out=gap
        )


def _answers(results: list[Any], left_out: list[str]) -> Iterator[tuple[Any, Any]]:
    for result in results:
        kind, value = result["type"], result.get("value") or {}
        if kind in ("choices", "rating", "number") and "start" not in value:
            answer = value[kind]
            yield result, ", ".join(map(verbatim, answer)) if kind == "choices" else answer
        elif kind not in ("textarea", "chatmessage"):
            left_out.append(f"results of type {kind}, which do not rate a whole response")


EXPORT = Export(
    name="label-studio",
    keys=[{"data", "annotations"}, {"data", "predictions"}, {"data", "completions"}],
    read_entry=read_task,
    read_table=_read_table,
)

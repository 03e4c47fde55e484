"""Label Studio's JSON export, and its flat ones: CSV, TSV and JSON-MIN."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from axcal.core.messages import as_messages
from axcal.core.notes import Note
from axcal.formats.exports.records import Export, ExportRecord, ExportRecords, Rating, decoded
from axcal.formats.tables.cells import Row, cell_text, listed, name_key, present, verbatim
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.table import OnError, Table
from axcal.formats.transcripts.conversations import count_turns
from axcal.formats.transcripts.reading import read_content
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


def _read_task(task: Row) -> ExportRecords:
    """Submitted annotations are people's labels, and predictions are a judge's verdicts.

    In a chat task each may add messages of its own, so each is a record. Equal ones are joined.
    """
    data, name = task["data"], cell_text(task["data"].get("id")) or cell_text(task.get("id"))
    annotations = task.get("annotations") or task.get("completions") or []
    predictions, left_out = _predictions(task)
    predicted = _first_chat(predictions)
    records = []
    for index, given in enumerate([*annotations, *predictions]):
        if given.get("was_cancelled") or given.get("last_action") == "rejected":
            left_out.append(Note("annotations_cancelled"))
            continue
        row, turns = _with_chat(data, _added(given) or predicted)
        ratings = list(_ratings(given, data, turns, left_out))
        if index >= len(annotations):
            judge = _name_of(given.get("model_version"))
            ratings = [replace(r, by=judge, origin=None, reason="", carried=()) for r in ratings]
        if ratings:
            records.append(ExportRecord(id=name, row=row, ratings=ratings))
    if not records:
        added = _first_chat(a for a in annotations if not a.get("was_cancelled")) or predicted
        records.append(ExportRecord(id=name, row=_with_chat(data, added)[0]))
    yield from records
    yield ExportRecord(left_out=left_out)


def _predictions(task: Row) -> tuple[list[Row], list[Note]]:
    every = task.get("predictions") or []
    found = [prediction for prediction in every if isinstance(prediction, dict)]
    return found, [Note("predictions_absent")] * (len(every) - len(found))


def _ratings(
    annotation: Row, data: Row, turns: Mapping[str, int], left_out: list[Note]
) -> Iterator[Rating]:
    results = annotation.get("result") or []
    note = " ".join(t for r in results if r["type"] == "textarea" for t in r["value"]["text"])
    for result in results:
        kind, value = result["type"], result.get("value") or {}
        if kind in ("textarea", "chatmessage"):
            continue
        turn = turns.get(result.get("id"))
        if kind not in ("choices", "rating", "number") or "start" in value:
            left_out.append(Note("results_on_a_part", type=kind))
        elif turn == 0 or (turn is None and "chatmessage" in value):
            left_out.append(Note("results_on_a_user_message"))
        else:
            yield Rating(
                criterion=data.get("criterion") or result["from_name"],
                value=", ".join(map(verbatim, value[kind])) if kind == "choices" else value[kind],
                by=_name_of(annotation.get("completed_by")),
                # A prediction that was submitted untouched is still the machine's word.
                origin="model" if result.get("origin") == "prediction" else "human",
                reason=note,
                carried=_carried(data, annotation),
                turn=turn,
                partial=bool(turn) and turns[_TURNS] > 1,
            )


def _name_of(who: object) -> str:
    return cell_text(who.get("email") or who.get("id") if isinstance(who, dict) else who)


def _first_chat(annotations: Iterable[Row]) -> list[Row]:
    return next(filter(None, map(_added, annotations)), [])


def _added(given: Row) -> list[Row]:
    """The results that are messages of a chat, in the order in which they were sent."""
    found = [r for r in given.get("result") or [] if r["type"] == "chatmessage"]
    if all(r["value"]["chatmessage"].get("createdAt") is not None for r in found):
        found.sort(key=lambda r: r["value"]["chatmessage"]["createdAt"])
    return found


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
    roles = [_AUTHORS.get(name_key(str(entry.get("author")))) for entry in entries]
    if all(roles):
        return [{"role": r, "content": e.get("text")} for r, e in zip(roles, entries, strict=True)]
    return entries if all({"role", "content"} <= e.keys() for e in entries) else []


def _count_turns(messages: list[Row]) -> int:
    return count_turns(as_messages(read_content(messages), "assistant"))


def _carried(data: Row, annotation: Row) -> tuple[tuple[str, str], ...]:
    cells = {key: cell_text(data.get(key)) for key in ("wording", "tuning_only", "item_hash")}
    if cells["item_hash"]:
        cells |= {key: cell_text(data.get(key)) for key in ("verdict_seen", "format", "draw")}
        time = annotation.get("updated_at") or annotation.get("created_at")
        cells["labelled_at"] = cell_text(time)
    return tuple(present(cells).items())


def _read_table(table: Table, criteria: Collection[str], on_error: OnError) -> ExportRecords | None:
    """One row an annotation. Labels stand among the data, so they are told by name or by value."""
    if not (table.named("annotator") and table.named("annotation_id")):
        return None
    rows = [row for _, row in table.rows(on_error)]
    labelled = [c for c in table.columns if c in criteria or _holds_labels(c, rows)]
    return (_flat_record(row, labelled) for row in rows)


def _holds_labels(column: str, rows: list[Row]) -> bool:
    if name_key(column) in _RESPONSES:
        return False
    words = {label_word(row[column]) for row in rows} - {"", *GAP_WORDS}
    return bool(words) and words <= TRUTH_WORDS.keys()


def _flat_record(row: Row, labelled: list[str]) -> ExportRecord:
    rater = cell_text(row.get("annotator"))
    ratings = [
        Rating(
            criterion=cell_text(row.get("criterion")) or column,
            value=row[column],
            by=rater,
            origin="human",
            carried=_carried(row, row),
        )
        for column in labelled
        if rater and cell_text(row[column])
    ]
    data = _with_chat({k: row[k] for k in row if k not in (*_OWN_COLUMNS, *labelled)}, [])[0]
    left_out = [Note("annotations_in_no_column")] if rater and not labelled else []
    return ExportRecord(id=cell_text(row.get("id")), row=data, ratings=ratings, left_out=left_out)


EXPORT = Export(
    name="label-studio",
    keys=[{"data", "annotations"}, {"data", "predictions"}, {"data", "completions"}],
    read_entry=_read_task,
    read_table=_read_table,
)

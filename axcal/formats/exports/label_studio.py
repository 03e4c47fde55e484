"""Label Studio's JSON export, and its flat ones: CSV, TSV and JSON-MIN."""

from collections.abc import Collection, Iterator
from typing import Any

from axcal.formats.exports.records import Mark, Record
from axcal.formats.tables.cells import Row, cell_text, name_key, verbatim
from axcal.formats.tables.headers import ITEM_COLUMNS
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TRUTH_WORDS, label_word

_OWN_COLUMNS = (
    *("id", "annotator", "annotation_id", "agreement"),
    *("created_at", "updated_at", "lead_time"),
)
_RESPONSES = {name_key(name) for name in ("response", "messages", *ITEM_COLUMNS["response"])}


def read_task(task: Row) -> Record:
    """Submitted annotations are people's labels, and predictions are a judge's verdicts."""
    data = task["data"]
    marks: list[Mark] = []
    left_out: list[str] = []
    for annotation in task.get("annotations") or task.get("completions") or []:
        if annotation.get("was_cancelled") or annotation.get("last_action") == "rejected":
            left_out.append("annotations that were cancelled or rejected")
            continue
        who = annotation.get("completed_by")
        rater = cell_text(who.get("email") or who.get("id") if isinstance(who, dict) else who)
        results = annotation.get("result") or []
        note = " ".join(t for r in results if r["type"] == "textarea" for t in r["value"]["text"])
        for result, value in _answers(results, left_out):
            # A prediction that was submitted untouched is still the machine's word.
            by_machine = result.get("origin") == "prediction"
            marks.append(
                Mark(
                    criterion=data.get("criterion") or result["from_name"],
                    value=value,
                    by=rater,
                    origin="model" if by_machine else "human",
                    reason=note,
                    wording=cell_text(data.get("wording")),
                    tuning_only=cell_text(data.get("tuning_only")),
                )
            )
    for prediction in task.get("predictions") or []:
        if not isinstance(prediction, dict):
            left_out.append("predictions of which the export holds only the number")
            continue
        model = cell_text(prediction.get("model_version"))
        marks += [
            Mark(criterion=data.get("criterion") or result["from_name"], value=value, by=model)
            for result, value in _answers(prediction.get("result") or [], left_out)
        ]
    name = cell_text(data.get("id")) or cell_text(task.get("id"))
    return Record(id=name, row=data, marks=marks, left_out=left_out)


def read_flat(table: Table, criteria: Collection[str]) -> Iterator[Record]:
    """One row an annotation. Labels stand among the data, so they are told by name or by value."""
    rows = [row for _, row in table]
    labelled = [
        column
        for column in table.columns
        if column in criteria
        or (
            name_key(column) not in _RESPONSES
            and (words := {label_word(row[column]) for row in rows} - {""})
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
                wording=cell_text(row.get("wording")),
                tuning_only=cell_text(row.get("tuning_only")),
            )
            for column in labelled
            if rater and cell_text(row[column])
        ]
        data = {key: row[key] for key in row if key not in (*_OWN_COLUMNS, *labelled)}
        gap = [] if labelled or not rater else ["annotations in no known column (see --criterion)"]
        yield Record(id=cell_text(row.get("id")), row=data, marks=marks, left_out=gap)


def _answers(results: list[Any], left_out: list[str]) -> Iterator[tuple[Any, Any]]:
    for result in results:
        kind, value = result["type"], result.get("value") or {}
        if kind in ("choices", "rating", "number") and "start" not in value:
            answer = value[kind]
            yield result, ", ".join(map(verbatim, answer)) if kind == "choices" else answer
        elif kind != "textarea":
            left_out.append(f"results of type {kind}, which do not rate a whole response")

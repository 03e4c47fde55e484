"""The result of `evaluate` in the azure-ai-evaluation library, or a table of its rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from axcal.formats.exports.records import Export, Mark, Record
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.table import OnOddRow, Table
from axcal.formats.transcripts.shape import first
from axcal.formats.truths import TRUTH_WORDS, label_word

_NO_SCORES = ("_reason", "_threshold", "_tokens", "_status", "_properties", "_details", "_model")
_OUTCOMES = {**TRUTH_WORDS, "1": "pass", "0": "fail"}


def _read_table(table: Table, criteria: Collection[str], odd: OnOddRow) -> Iterator[Record] | None:
    evaluators: dict[str, list[str]] = defaultdict(list)
    for column in table.columns:
        side, *names = column.split(".", 2)
        if side == "outputs" and len(names) == 2:
            evaluators[names[0]].append(names[1])
    if not evaluators or not any(column.startswith("inputs.") for column in table.columns):
        return None
    metrics = {name: _metrics(keys) for name, keys in evaluators.items()}
    return (_record(place, row, metrics) for place, row in table.rows(odd))


def _metrics(keys: list[str]) -> list[str]:
    """Those that have a pass or a fail. An evaluator with none has only its scores."""
    decided = [key.rpartition("_")[0] for key in keys if key.endswith(("_result", "_passed"))]
    scores = [
        k
        for k in keys
        if not k.endswith(_NO_SCORES) and not k.startswith(("gpt_", "evaluation_per"))
    ]
    return list(dict.fromkeys(decided or scores))


def _record(place: str, cells: Row, metrics: dict[str, list[str]]) -> Record:
    row = {
        key.removeprefix("inputs."): cell
        for key, cell in cells.items()
        if key.startswith("inputs.")
    }
    # What the target gave stands beside the evaluators, and is what they judged.
    row |= {
        key.removeprefix("outputs."): cell
        for key, cell in cells.items()
        if key.startswith("outputs.") and key.count(".") == 1
    }
    if isinstance(talk := row.get("conversation"), dict):
        parts = [talk, *(m for m in talk.get("messages") or [] if isinstance(m, dict))]
        row["context"] = row.get("context") or [p["context"] for p in parts if p.get("context")]
        row = {key: cell for key, cell in row.items() if cell is not None}
    marks = [
        _mark(name if len(found) == 1 else f"{name}.{metric}", f"outputs.{name}.{metric}", cells)
        for name, found in metrics.items()
        for metric in found
    ]
    id = cell_text(row.get("id")) or cell_text(first(cells, "line_number", "inputs.line_number"))
    return Record(id=id, place=place, row=row, marks=marks)


def _mark(criterion: str, key: str, cells: Row) -> Mark:
    score = first(cells, f"{key}_score", key)
    if not {f"{key}_result", f"{key}_passed"} & cells.keys():
        value = "error" if score in (None, "", "(Failed)") else score
    elif cells.get(f"{key}_status") == "skipped" or label_word(cells.get(key)) == "not applicable":
        value = "skip"  # Some versions record such a row as a pass.
    else:
        value = _OUTCOMES.get(label_word(first(cells, f"{key}_result", f"{key}_passed")), "error")
    return Mark(
        criterion=criterion,
        value=value,
        score=None if value == "error" else score,
        reason=cell_text(cells.get(f"{key}_reason")),
    )


EXPORT = Export(name="azure-ai-evaluation", read_table=_read_table)

"""Output items of a Foundry or OpenAI Evals run, and the rows of azure-ai-evaluation."""

from collections import Counter, defaultdict
from collections.abc import Collection

from axcal.formats.exports import records
from axcal.formats.exports.records import Export, ExportRecord, ExportRecords, Rating
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import Row, cell_text, first
from axcal.formats.tables.table import OnError, Table
from axcal.formats.truths import TRUTH_WORDS, label_word

_NO_SCORES = ("_reason", "_threshold", "_tokens", "_status", "_properties", "_details", "_model")
_OUTCOMES = {**TRUTH_WORDS, "1": "pass", "0": "fail"}


def _read_output_item(output: Row) -> ExportRecords:
    """The item is the row that the run was given, and each evaluator's result is a verdict."""
    row = dict(output["datasource_item"] or {})
    sample = output.get("sample") or {}
    unread: Counter[str] = Counter()
    # Where the row has a response of its own, `sample` may be the evaluator's exchange.
    if not any(names_field(key, "response") for key in row):
        generated = row.get("sample.output_items") or row.get("sample.output_text")
        if answered := generated or sample.get("output"):
            made = records.exchange(sample.get("input") or None, answered, unread)
            has_query = any(names_field(key, "query") for key in row)
            row |= {"response": made["response"]} if has_query else made
    results = output.get("results") or []
    names = Counter(result["name"] for result in results)
    ratings = [_foundry_verdict(result, names[result["name"]] > 1) for result in results]
    id = cell_text(row.get("id")) or cell_text(output.get("datasource_item_id"))
    yield ExportRecord(id=id, row=row, unread=unread, ratings=ratings)


def _foundry_verdict(result: Row, is_shared: bool) -> Rating:
    error = (result.get("sample") or {}).get("error") or {}
    if result.get("status") == "skipped" or result.get("label") == "not_applicable":
        value = "skip"
    elif result.get("status") in ("error", "errored") or error.get("message"):
        value = "error"
    else:
        value = records.pass_or_fail(result.get("passed"))
    return Rating(
        criterion=f"{result['name']}.{result.get('metric')}" if is_shared else result["name"],
        value=value,
        score=None if value == "error" else result.get("score"),
        reason=error.get("message") or result.get("reason") or "",
    )


def _read_evaluation(table: Table, _: Collection[str], on_error: OnError) -> ExportRecords | None:
    evaluators: dict[str, list[str]] = defaultdict(list)
    for column in table.columns:
        side, *names = column.split(".", 2)
        if side == "outputs" and len(names) == 2:
            evaluators[names[0]].append(names[1])
    if not evaluators or not any(column.startswith("inputs.") for column in table.columns):
        return None
    metrics = {}
    for name, keys in evaluators.items():
        found = _metrics(keys)
        for metric in found:
            metrics[name if len(found) == 1 else f"{name}.{metric}"] = f"outputs.{name}.{metric}"
    return (_evaluated_row(place, row, metrics) for place, row in table.rows(on_error))


def _metrics(keys: list[str]) -> list[str]:
    """Those that have a pass or a fail. An evaluator with none has only its scores."""
    decided = [key.rpartition("_")[0] for key in keys if key.endswith(("_result", "_passed"))]
    scores = [key for key in keys if not key.endswith(_NO_SCORES)]
    scores = [key for key in scores if not key.startswith(("gpt_", "evaluation_per"))]
    return list(dict.fromkeys(decided or scores))


def _evaluated_row(place: str, cells: Row, metrics: dict[str, str]) -> ExportRecord:
    """`metrics` has, for each criterion, how the headers of its columns start."""
    inputs, outputs = {}, {}
    for header, cell in cells.items():
        side, _, name = header.partition(".")
        if side == "inputs" and name:
            inputs[name] = cell
        elif side == "outputs" and name and "." not in name:  # What the target gave.
            outputs[name] = cell
    row = inputs | outputs
    if isinstance(talk := row.get("conversation"), dict):
        parts = [talk, *(m for m in talk.get("messages") or [] if isinstance(m, dict))]
        row["context"] = row.get("context") or [p["context"] for p in parts if p.get("context")]
        row = {key: cell for key, cell in row.items() if cell is not None}
    ratings = [_evaluator_verdict(criterion, key, cells) for criterion, key in metrics.items()]
    id = cell_text(row.get("id")) or cell_text(first(cells, "line_number", "inputs.line_number"))
    return ExportRecord(id=id, place=place, row=row, ratings=ratings)


def _evaluator_verdict(criterion: str, key: str, cells: Row) -> Rating:
    score = first(cells, f"{key}_score", key)
    word = TRUTH_WORDS.get(label_word(cells.get(key)))
    if not {f"{key}_result", f"{key}_passed"} & cells.keys():
        value = "error" if score in (None, "", "(Failed)") else score
    elif cells.get(f"{key}_status") == "skipped" or word == "skip":
        value = "skip"  # Some versions record such a row as a pass.
    else:
        value = _OUTCOMES.get(label_word(first(cells, f"{key}_result", f"{key}_passed")), "error")
    return Rating(
        criterion=criterion,
        value=value,
        score=None if value == "error" else score,
        reason=cell_text(cells.get(f"{key}_reason")),
    )


FOUNDRY = Export(name="foundry", keys=[{"datasource_item"}], read_entry=_read_output_item)
EVALUATION = Export(name="azure-ai-evaluation", read_table=_read_evaluation)

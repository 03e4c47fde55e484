"""Output items of a Foundry or OpenAI Evals run."""

from collections import Counter

from axcal.formats.exports.records import Export, Mark, Record, exchange, pass_or_fail
from axcal.formats.layouts import names_field
from axcal.formats.tables.cells import Row, cell_text


def read_output_item(output: Row) -> Record:
    """The item is the row that the run was given, and each evaluator's result is a verdict."""
    row = dict(output["datasource_item"] or {})
    sample = output.get("sample") or {}
    unread: Counter[str] = Counter()
    # Where the row has a response of its own, `sample` may be the evaluator's exchange.
    if not any(names_field(key, "response") for key in row):
        generated = row.get("sample.output_items") or row.get("sample.output_text")
        if generated or sample.get("output"):
            made = exchange(sample.get("input") or None, generated or sample["output"], unread)
            asked = any(names_field(key, "query") for key in row)
            row |= {"response": made["response"]} if asked else made
    results = output.get("results") or []
    names = Counter(result["name"] for result in results)
    return Record(
        id=cell_text(row.get("id")) or cell_text(output.get("datasource_item_id")),
        row=row,
        unread=unread,
        marks=[_mark(result, is_shared=names[result["name"]] > 1) for result in results],
    )


def _mark(result: Row, *, is_shared: bool) -> Mark:
    error = (result.get("sample") or {}).get("error") or {}
    if result.get("status") == "skipped" or result.get("label") == "not_applicable":
        value = "skip"
    elif result.get("status") in ("error", "errored") or error.get("message"):
        value = "error"
    else:
        value = pass_or_fail(result.get("passed"))
    return Mark(
        criterion=f"{result['name']}.{result.get('metric')}" if is_shared else result["name"],
        value=value,
        score=None if value == "error" else result.get("score"),
        reason=error.get("message") or result.get("reason") or "",
    )


EXPORT = Export(name="foundry", keys=[{"datasource_item"}], read_entry=read_output_item)

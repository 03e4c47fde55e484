"""A test run as DeepEval saves it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from axcal.formats.exports.records import Export, Mark, Record, pass_or_fail, present, setting_aside
from axcal.formats.tables.cells import Row, cell_text
from axcal.formats.tables.table import OnOddRow
from axcal.formats.transcripts.shape import call, first, listed, result, snake_case


def _read_runs(runs: Iterator[tuple[str, Row]], odd: OnOddRow) -> Iterator[Record]:
    for place, run in runs:
        cases = [*listed(run.get("testCases")), *listed(run.get("conversationalTestCases"))]
        for number, case in enumerate(cases, 1):
            records = []
            with setting_aside(where := f"{place}, test case {number}", "deepeval", odd):
                records.append(replace(_read_case(snake_case(case)), place=where))
            yield from records


def _read_case(case: Row) -> Record:
    """Each metric is a criterion. Its `success` already says which way is good."""
    turns = [snake_case(turn) for turn in case.get("turns") or []]
    if turns:
        row: Row = {"messages": [m for n, turn in enumerate(turns, 1) for m in _turn(turn, n)]}
    elif case.get("tools_called"):
        reply = case | {"role": "assistant", "content": case.get("actual_output")}
        row = {"query": case["input"], "response": _turn(reply, 1)}
    else:
        row = {"query": case.get("input"), "response": case.get("actual_output")}
        row = {key: text for key, text in row.items() if text is not None}
    retrieved = [text for part in (case, *turns) for text in part.get("retrieval_context") or []]
    about = {key: case.get(key) for key in ("tags", "comments", "scenario", "expected_tools")}
    about |= {"ideal_context": case.get("context")} if retrieved else {}
    setting = {
        "context": retrieved or case.get("context"),
        "reference": first(case, "expected_output", "expected_outcome"),
        "metadata": present(about | (first(case, "metadata", "additional_metadata") or {})),
    }
    return Record(
        id=cell_text(case.get("name")),
        row=row | present(setting),
        marks=list(_marks(case.get("metrics_data") or [])),
        unread=Counter("image" for _ in case.get("images_mapping") or ()),
    )


def _turn(turn: Row, number: int) -> list[Row]:
    """DeepEval lists the tools that were called beside the words, and gives the calls no ids."""
    messages = []
    for at, tool in enumerate(map(snake_case, turn.get("tools_called") or []), 1):
        id = f"call_{number}_{at}"
        parts = [call(id, tool["name"], tool.get("input_parameters"))]
        parts += [result(id, tool["output"])] if "output" in tool else []
        messages.append({"role": "assistant", "content": parts})
    said = (
        [{"role": turn["role"], "content": turn["content"]}]
        if turn.get("content") is not None
        else []
    )
    return messages + said


def _marks(metrics: list[Row]) -> Iterator[Mark]:
    met: Counter[str] = Counter()
    for metric in metrics:
        name, error = metric["name"], metric.get("error")
        met[name] += 1
        yield Mark(
            criterion=name if met[name] == 1 else f"{name}_{met[name]}",
            value="error" if error else pass_or_fail(metric.get("success")),
            score=None if error else metric.get("score"),
            reason=error or metric.get("reason") or "",
        )


EXPORT = Export(name="deepeval", keys=[{"testCases"}, {"conversationalTestCases"}], join=_read_runs)

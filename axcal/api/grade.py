"""`axcal grade`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Requirements, check_gate
from axcal.core.errors import InputError
from axcal.core.policy import Level
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, write_table
from axcal.grading.grader import Grader
from axcal.grading.table import TableGrader
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import check_report, write_page
from axcal.report.results.grade import GradeResult
from axcal.report.terminal.text import show
from axcal.report.view import Text
from axcal.running.runner import run_sync


def grade(
    items: TableSource,
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    labels: TableSource | None = None,
    columns: Mapping[str, str] | None = None,
    min_pass_rate: float | None = None,
    by: str | Sequence[str] = (),
    by_turn: bool = False,
    require: Literal["provisional", "certified"] = "provisional",
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    dry_run: bool = False,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> GradeResult:
    """Grade items under a valid certificate, or raise NotCertifiedError with no call made.

    Human labels on a random sample of the items, in them or in `labels`, correct the pass rate.
    Without any, the certificate's human-labelled rates do. `output` gets a row for each verdict,
    and `report` an HTML page. `fresh` asks again for verdicts that are stored. `columns` add to
    those of the config, for these items alone.

    With `min_pass_rate`, the result is true only when every criterion's corrected rate is shown to
    reach it. `by` names columns to give pass rates for each value of. `by_turn` grades each turn
    of a conversation apart. `require`, `min_level` and `allow_unlevelled` are as in `verify`.
    """
    if min_pass_rate is not None and not 0 <= min_pass_rate <= 1:
        raise InputError(f"min_pass_rate is {min_pass_rate}; expected 0 to 1, such as 0.9")
    project = load_project(config)
    gate = check_gate(
        project,
        judge,
        Requirements(status=require, min_level=min_level, allow_unlevelled=allow_unlevelled),
    )
    grader, runner = Grader(gate, "grade", fresh=fresh), project.runner(max_calls, max_cost)
    source = list(items) if isinstance(items, Iterator) else items
    if output:
        check_output(Path(output), source, labels, *project.files)
    if report:
        check_report(Path(report))
        check_output(Path(report), *project.files, table=False)
    given = None if labels is None else project.reader.labels(labels)
    headers = {**project.config.columns, **(columns or {})}
    table = TableGrader(grader, given or (), [by] if isinstance(by, str) else by, headers)
    read = partial(project.reader.stream, source, columns=columns, by_turn=by_turn)
    notes = [*gate.warnings, *(given.notes if given else ())]
    notes += table.check(read(notes=notes))
    result = GradeResult(
        n=table.count,
        rubric=project.rubric.info,
        min_pass_rate=min_pass_rate,
        notes=notes,
        judges=runner.spent,
        _table=table,
    )
    if dry_run:
        return replace(result, judges=grader.estimate(read(), runner))

    show([Text(note, "warn") for note in notes], stderr=True)
    run_sync(table.run(read(), runner))
    criteria, slices = table.criteria(min_pass_rate), table.slices()
    result = replace(result, criteria=criteria, by=slices or None, groups=len(table.groups))
    if output:
        write_table(Path(output), (row.to_dict() for row in table.rows()))
        result = replace(result, output=str(output))
    if report:
        write_page(result._page(), Path(report))
        result = replace(result, report=str(report))
    return result

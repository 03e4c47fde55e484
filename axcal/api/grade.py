"""`axcal grade`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, write_table
from axcal.grading.grader import Grader
from axcal.grading.results import Grades
from axcal.grading.table import TableGrader
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.grading import grade_page
from axcal.report.html.page import Page, check_report, write_page
from axcal.report.result import Result
from axcal.report.terminal.grading import grading_view
from axcal.report.terminal.text import show
from axcal.report.view import Block, Text
from axcal.running.sync import run_sync


def grade(
    items: TableSource,
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    labels: TableSource | None = None,
    columns: Mapping[str, str] | None = None,
    require: Literal["provisional", "certified"] = "provisional",
    dry_run: bool = False,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "GradeResult":
    """Grade items under a valid certificate, or raise NotCertifiedError with no call made.

    Human labels on a random sample of the items, in them or in `labels`, correct the pass rate.
    Without any, the certificate's human-labelled rates do. `output` gets a row for each verdict,
    and `report` an HTML page. `fresh` asks again for verdicts that are stored. `columns` add to
    those of the config, for these items alone.
    """
    project = load_project(config)
    grader = Grader(project, judge, require=require, fresh=fresh)
    source = list(items) if isinstance(items, Iterator) else items
    if output:
        check_output(Path(output), source, labels, *project.files)
    if report:
        check_report(Path(report))
    reader, runner = project.reader, project.runner(max_calls, max_cost)
    table = TableGrader(grader, () if labels is None else reader.labels(labels))
    count, notes = table.check(reader.stream(source, columns=columns))
    read = reader.stream(source, columns=columns)
    result = GradeResult(
        n=count, rubric=project.rubric.stamp(), notes=notes, judges=runner.spent, _table=table
    )
    if dry_run:
        return replace(result, judges=grader.estimate(read, runner))

    show([Text(note, "warn") for note in notes], stderr=True)
    criteria = run_sync(table.run(read, count, runner))
    result = replace(result, criteria=criteria, groups=len(table.groups))
    if output:
        write_table(Path(output), (row.to_dict() for row in table.rows()))
        result = replace(result, output=str(output))
    if report:
        write_page(result._page(), Path(report))
        result = replace(result, report=str(report))
    return result


@dataclass(frozen=True, kw_only=True, repr=False)
class GradeResult(Grades, Result):
    """`to_frame()` has a row for each item and criterion; the rows wait on disk until asked for."""

    _table: TableGrader

    @property
    def exit_code(self) -> int:
        """2 when a criterion got no usable verdict at all."""
        return 2 if any(c.counts["error"] == self.n for c in self.criteria.values()) else 0

    def _records(self) -> list[dict[str, Any]]:
        return [row.to_dict() for row in self._table.rows()]

    def _page(self) -> Page:
        return grade_page(self, self._view(), self._table.rows())

    def _view(self) -> list[Block]:
        return grading_view(self)

"""`axcal grade`."""

import json
import weakref
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal

from axcal.core.items import Item
from axcal.formats.items import stream_items
from axcal.formats.labels import read_labels
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, write_table
from axcal.grading.grader import Grader
from axcal.grading.marking import Marking
from axcal.judges.outcomes import shown_text
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.listing import clip
from axcal.report.html.other_pages import grade_page
from axcal.report.html.page import Page, check_report, plain_page, write_page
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
    ids, fail = project.rubric.ids, project.config.fail_label
    headers = {**project.config.columns, **(columns or {})}

    def read() -> Iterator[Item]:
        return stream_items(source, columns=headers, criteria=ids, fail=fail)

    if output:
        check_output(Path(output), source, labels, *project.files)
    if report:
        check_report(Path(report))
    given = () if labels is None else read_labels(labels, ids, fail=fail, judges=[*project.judges])
    marking = Marking(grader, given)
    count, notes = marking.check(read())
    runner = project.runner(max_calls, max_cost)
    summary = {"n": count, "rubric": project.rubric.stamp(), "criteria": {}, "notes": notes}
    result = GradeResult(summary)
    if dry_run:
        summary["judges"] = {n: s.to_dict() for n, s in grader.estimate(read(), runner).items()}
        return result

    if notes:
        show([Text(note, "warn") for note in notes], stderr=True)
    for name in grader.judges.values():
        runner.expect(name, count)
    summary |= run_sync(marking.run(read(), runner, result._keep))
    summary["judges"] = runner.spending()
    if output:
        write_table(Path(output), result._rows())
        summary["output"] = str(output)
    if report:
        write_page(result._page(), Path(report))
        summary["report"] = str(report)
    return result


class GradeResult(Result):
    """`to_frame()` has a row for each item and criterion; the rows wait on disk until asked for."""

    def __init__(self, summary: dict[str, Any]):
        self._summary = summary
        self._spool = TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        weakref.finalize(self, self._spool.close)

    def to_dict(self) -> dict[str, Any]:
        return self._summary

    @property
    def exit_code(self) -> int:
        """2 when a criterion got no usable verdict at all."""
        counts = [totals["counts"] for totals in self._summary["criteria"].values()]
        return 2 if any(c["error"] == sum(c.values()) > 0 for c in counts) else 0

    def _keep(self, row: dict[str, Any], item: Item) -> None:
        shown = shown_text(item) if row["verdict"] in ("fail", "error") else {}
        self._spool.write(json.dumps([row, {k: clip(text) for k, text in shown.items()}]) + "\n")

    def _kept(self) -> Iterator[list[dict[str, Any]]]:
        self._spool.seek(0)
        return map(json.loads, self._spool)

    def _rows(self) -> Iterator[dict[str, Any]]:
        return (row for row, _ in self._kept())

    def _records(self) -> list[dict[str, Any]]:
        return list(self._rows())

    def _page(self) -> Page:
        if not self._summary["criteria"]:
            return plain_page(self._view())
        return grade_page(
            self._summary, self._view(), (row | {"texts": texts} for row, texts in self._kept())
        )

    def _view(self) -> list[Block]:
        return grading_view(self._summary)

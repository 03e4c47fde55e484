"""`axcal report`."""

from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.certification import certification_page
from axcal.report.html.page import check_report, plain_page, write_page
from axcal.report.record import changes_since, default_report, load_record
from axcal.report.result import Result, SummaryResult
from axcal.report.view import TONES, Block, Text, nearby


def write_report(
    source: Result | ConfigSource = ".", output: str | PathLike[str] | None = None
) -> "ReportResult":
    """Write a self-contained HTML report, with no call to a judge.

    `source` is the result of any axcal function, which needs an `output`; or a config, whose last
    certification is redrawn, by default where `certify` put it. If the project has changed since
    that run, the page and the result say how.
    """
    if output:
        check_report(Path(output))
    if isinstance(source, Result):
        if not output:
            raise InputError("name a file for the report: write_report(result, 'report.html')")
        own = source._page() if hasattr(source, "_page") else None
        write_page(own or plain_page(source._view()), Path(output))
        return ReportResult({"report": str(output), "status": None, "at": None, "changes": []})

    project = load_project(source)
    record = load_record(project)
    changes = changes_since(project, record)
    path = Path(output) if output else default_report(project)
    write_page(certification_page(record, changes), path)
    run = {"status": record["summary"]["status"], "at": record["at"]}
    return ReportResult({"report": str(path), **run, "changes": changes})


class ReportResult(SummaryResult):
    """`status` and `at` are those of the recorded run, when a config was given."""

    def _records(self) -> list[dict[str, Any]]:
        return [self._summary]

    def _view(self) -> list[Block]:
        summary = self._summary
        blocks: list[Block] = [Text(f"Report: {nearby(summary['report'])}")]
        if status := summary["status"]:
            blocks.append(Text(f"The run of {summary['at']} was {status}.", TONES[status]))
        if summary["changes"]:
            blocks.append(Text("It is out of date; rerun `axcal certify`. Since then:", "warn"))
        return blocks + [Text(f"  {change}", "warn") for change in summary["changes"]]

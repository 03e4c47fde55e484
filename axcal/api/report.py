"""`axcal report`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.certification import certification_page
from axcal.report.html.page import check_report, plain_page, write_page
from axcal.report.record import changes_since, default_report, load_record
from axcal.report.result import Result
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
        return ReportResult(report=str(output))

    project = load_project(source)
    record = load_record(project)
    changes = changes_since(project, record)
    path = Path(output) if output else default_report(project)
    write_page(certification_page(record, changes), path)
    status = record["summary"]["status"]
    return ReportResult(report=str(path), status=status, at=record["at"], changes=changes)


@dataclass(frozen=True, kw_only=True, repr=False)
class ReportResult(Result):
    """Where the report is. `status` and `at` are those of the recorded run, if a config was given.

    `changes` says how the project differs from that run.
    """

    report: str
    status: str | None = None
    at: str | None = None
    changes: Sequence[str] = ()

    def _records(self) -> list[dict[str, Any]]:
        return [self.to_dict()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Text(f"Report: {nearby(self.report)}")]
        if self.status:
            blocks.append(Text(f"The run of {self.at} was {self.status}.", TONES[self.status]))
        if self.changes:
            blocks.append(Text("It is out of date; rerun `axcal certify`. Since then:", "warn"))
        return blocks + [Text(f"  {change}", "warn") for change in self.changes]

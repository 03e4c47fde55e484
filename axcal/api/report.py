"""`axcal report`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats.outputs import check_output
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.certification import certification_page
from axcal.report.html.page import check_report, plain_page, write_page
from axcal.report.overview import overview
from axcal.report.record import Record, changes_since, default_report, read_runs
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
    runs = read_runs(project)
    added = {n: [f"judge {n} was added"] for n in project.judges if n not in runs[0].bindings}
    record = Record(
        runs=runs, command=project.command, changes=added | changes_since(project, runs)
    )
    path = Path(output) if output else default_report(project)
    check_output(path, *project.files, table=False)
    write_page(certification_page(record), path)
    return ReportResult(
        report=str(path),
        status=overview(record).status,
        at=runs[0].at,
        changes=record.all_changes,
        _rerun=project.command("certify"),
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class ReportResult(Result):
    """Where the report is. `status` and `at` are those of the recorded run, if a config was given.

    `changes` says how the project differs from that run.
    """

    report: str
    status: str | None = None
    at: str | None = None
    changes: Sequence[str] = ()
    _rerun: str = ""

    def _records(self) -> Sequence[object]:
        return [self.to_dict()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Text(f"Report: {nearby(self.report)}")]
        if self.status:
            blocks.append(Text(f"The run of {self.at} was {self.status}.", TONES[self.status]))
        if self.changes:
            blocks.append(Text(f"It is out of date; rerun `{self._rerun}`. Since then:", "warn"))
        return blocks + [Text(f"  {change}", "warn") for change in self.changes]

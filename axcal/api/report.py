"""`axcal report`."""

from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.formats.outputs import check_output
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.certification import certification_page
from axcal.report.html.page import check_report, plain_page, write_page
from axcal.report.record import (
    Record,
    changes_since,
    default_report,
    overview,
    read_runs,
    with_renewals,
)
from axcal.report.recording import unsealed_record
from axcal.report.result import Result
from axcal.report.results.certificates import ReportResult


def write_report(
    source: Result | ConfigSource = ".",
    output: str | PathLike[str] | None = None,
    *,
    unseal: bool = False,
) -> ReportResult:
    """Write a self-contained HTML report, with no call to a judge.

    Args:
        source: The result of any axcal function. Or a config, whose last certification is redrawn;
            if the project has changed since that run, the page and the result say how.
        output: The file. For a config it is by default where `certify` put it.
        unseal: For a config, list every item. That opens them all, so a judge that is changed
            afterwards needs new labels.
    """
    if output:
        check_report(Path(output))
    if isinstance(source, Result):
        if unseal:
            raise InputError("`unseal` takes a config, whose ledger records it, and not a result")
        if not output:
            raise InputError("name a file for the report: write_report(result, 'report.html')")
        own = source._page() if hasattr(source, "_page") else None
        write_page(own or plain_page(source._view()), Path(output))
        return ReportResult(report=str(output))

    project = load_project(source)
    runs = [with_renewals(project, run) for run in read_runs(project)]
    added = {n: [f"judge {n} was added"] for n in project.judges if n not in runs[0].bindings}
    record = Record(
        runs=runs, command=project.command, changes=added | changes_since(project, runs)
    )
    path = Path(output) if output else default_report(project)
    check_output(path, *project.files, table=False)
    if unseal:
        record = unsealed_record(project, record)
    write_page(certification_page(record), path)
    return ReportResult(
        report=str(path),
        status=overview(record).status,
        at=runs[0].at,
        changes=record.all_changes,
        _rerun=project.command("certify"),
    )

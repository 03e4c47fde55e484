"""`axcal monitor`."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from axcal.certificates.ledger import Ledger
from axcal.monitoring.alarms import CertificateChange, unanswered_withdrawals
from axcal.monitoring.records import read_records
from axcal.monitoring.trend import named_runs
from axcal.monitoring.watch import watch_judges
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import check_report, write_page
from axcal.report.monitoring.result import MonitorResult


def monitor(
    config: ConfigSource = ".", *, report: str | PathLike[str] | None = None
) -> MonitorResult:
    """Show the runs that `grade` kept, and what spot checks say of the judge, with no call.

    The result is false while a certificate stands withdrawn by spot checks.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        report: A file for an HTML page with the charts.
    """
    project = load_project(config)
    if report:
        check_report(Path(report), *project.files)
    records = read_records(project)
    watch_judges(project, records)  # A merge may have brought labels together.
    runs, findings = named_runs(records, project.rubric), Ledger(project).findings
    result = MonitorResult(
        runs=runs,
        alarms=[
            CertificateChange.of(found, runs) for found in unanswered_withdrawals(project, findings)
        ],
        findings=[CertificateChange.of(found, runs) for found in findings],
        _project=project,
    )
    if report:
        write_page(result._page(), Path(report))
        result = replace(result, report=str(report))
    return result

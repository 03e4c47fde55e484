"""`axcal certify`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from axcal.certificates.freshness import evaluation_of
from axcal.certificates.issuing import Issuer
from axcal.certificates.signing import signer
from axcal.certificates.summary import summarise_run
from axcal.core.errors import InputError, unknown
from axcal.formats.tables.reading import TableSource
from axcal.linting.measured import measured_findings
from axcal.linting.static import static_findings
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.html import charts, plots
from axcal.report.html.certification import certification_page, matrices, worst_first
from axcal.report.html.page import Page, write_page
from axcal.report.record import default_report, make_record, save_record
from axcal.report.result import Result
from axcal.report.terminal.certification import (
    certification_cases,
    certification_view,
    forecast_view,
    lint_view,
)
from axcal.report.terminal.text import show
from axcal.report.view import Block, GateCase, Text
from axcal.running.sync import run_sync

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EXIT_CODES = {"certified": 0, "provisional": 0, "rejected": 1, "inconclusive": 3}


def certify(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    quiet: bool = False,
    sign: str | PathLike[str] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "CertifyResult":
    """Measure each judge, decide, and write a certificate for each that earns one.

    The run is recorded for `write_report`, and its report is written to `reports/`.

    `config` is `axcal.yaml`, its folder, or a mapping of the same keys. `good`, `labelled`,
    `labels` and `tuning` take a DataFrame or a path in place of the config's. `fresh` asks again
    for verdicts that are stored, and `sign` is the file of an Ed25519 private key. Unless `quiet`,
    the calls to come and the misses that each check allows are told on stderr first.

    A rejection is a result. Bad input raises InputError, and an outage or a cap RunStoppedError.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    names, criteria = project.select(judge)
    signature = signer(Path(sign)) if sign else None
    static = [
        f.to_dict() for f in static_findings(project.rubric, project) if f.criterion in criteria
    ]
    lint: dict[str, Any] = {"findings": static, "fatal": project.config.lint == "fatal"}
    if static and lint["fatal"]:
        raise InputError(
            f"{project.document.where('lint')}: lint findings are fatal, so no call was made. "
            f"{static[0]['criterion']}: {static[0]['message']} `axcal lint` lists all, with mends"
        )
    evaluation = evaluation_of(project, names, fresh=fresh)
    runner = project.runner(max_calls, max_cost)

    forecasts: dict[str, dict[str, Any]] = {
        name: {"status": None, "certificate": None, **forecast.spend.to_dict(), "checks": []}
        | {"allowances": [allowance.to_dict() for allowance in forecast.allowances]}
        for name, forecast in evaluation.forecast(runner).items()
    }
    if dry_run:
        forecast = {"status": None, "judges": forecasts, "notes": evaluation.data.notes}
        return CertifyResult({"summary": forecast | {"lint": lint}})
    to_call = {name: forecast for name, forecast in forecasts.items() if forecast["calls"]}
    for name in to_call:
        project.judges[name].prepare()
    if to_call and not quiet:
        show([*forecast_view({"judges": to_call}), *lint_view(lint), Text("")], stderr=True)

    issuer = Issuer(evaluation, run_sync(evaluation.run(runner)))
    certificates = {name: issuer.issue(name, signature) for name in names}
    summary = summarise_run(issuer, [criterion.id for criterion in criteria], certificates)
    measured = [f.to_dict() for f in measured_findings(evaluation) if f.criterion in criteria]
    summary["lint"] = lint | {"findings": measured + static}
    record = make_record(issuer, summary)
    summary["report"] = _publish(project, record)
    return CertifyResult(record)


def _publish(project: Project, record: dict[str, Any]) -> str | None:
    """The decision stands, with a note, when its report cannot be written."""
    try:
        save_record(project, record)
        path = default_report(project)
        write_page(certification_page(record), path)
    except (InputError, OSError) as error:
        record["summary"]["notes"].append(f"No report was written: {error}")
        return None
    return str(path)


@dataclass(frozen=True, repr=False)
class CertifyResult(Result):
    """`to_frame()` has a row for each check, or after a dry run for each allowance.

    Each plot draws on `ax` or a new figure, and returns the axes. By default it shows the worst
    criterion, under its best judge.
    """

    _record: dict[str, Any]

    @property
    def _summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = self._record["summary"]
        return summary

    @property
    def status(self) -> str | None:
        """That of the worst criterion, each under its best judge; None after a dry run."""
        status: str | None = self._summary["status"]
        return status

    @property
    def exit_code(self) -> int:
        lint = self._summary["lint"]
        code = _EXIT_CODES[self.status] if self.status else 0
        return code or int(lint["fatal"] and bool(lint["findings"]))

    def to_dict(self) -> dict[str, Any]:
        return self._summary

    def plot_checks(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Each deciding check as an interval against its threshold."""
        chart, _ = charts.check_intervals(self._summary, *self._pair(judge, criterion))
        return plots.plot_intervals(chart, ax)

    def plot_ladder(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Planted defects caught at each severity, beside the human-labelled rate."""
        if chart := charts.ladder(self._summary, *self._pair(judge, criterion)):
            return plots.plot_ladder(chart, ax)
        raise InputError("no defects were planted, so there is no ladder to plot")

    def plot_degradations(
        self, ax: "Axes | None" = None, *, criterion: str | None = None
    ) -> "Axes":
        """A heat map of judges by degradations."""
        if chart := charts.heat_map(self._summary, self._pair(None, criterion)[1]):
            return plots.plot_heat_map(chart, ax)
        raise InputError("nothing was planted, so there are no degradations to plot")

    def plot_confusion(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Verdicts against human labels, or without any against the truth that the title names."""
        for chart in matrices(self._record, *self._pair(judge, criterion)).values():
            return plots.plot_matrix(chart, ax)
        raise InputError("no item has a label for this criterion, so there is nothing to plot")

    def plot_cost(self, ax: "Axes | None" = None, *, criterion: str | None = None) -> "Axes":
        """Each candidate's accuracy against its price."""
        chart = charts.costs(self._summary, self._pair(None, criterion)[1])
        if not chart.points:
            raise InputError("no judge of this criterion has a known cost; give each a `price`")
        return plots.plot_costs(chart, ax)

    def _pair(self, judge: str | None, criterion: str | None) -> tuple[str, str]:
        if not self.status:
            raise InputError("a dry run measures nothing, so there is nothing to plot")
        summary = self._summary
        if judge and judge not in summary["judges"]:
            raise InputError(unknown("judge", judge, summary["judges"]))
        judged = {id: charts.candidates(summary, id) for id in worst_first(summary)}
        ids = [id for id, names in judged.items() if (judge in names if judge else names)]
        if criterion and criterion not in ids:
            raise InputError(unknown("criterion", criterion, ids))
        criterion = criterion or ids[0]
        return judge or judged[criterion][0], criterion

    def _page(self) -> Page | None:
        return certification_page(self._record) if self.status else None

    def _cases(self) -> list[GateCase]:
        return certification_cases(self._summary)

    def _records(self) -> list[dict[str, Any]]:
        key = "checks" if self.status else "allowances"
        judges = self._summary["judges"]
        return [{"judge": name, **row} for name, judge in judges.items() for row in judge[key]]

    def _view(self) -> list[Block]:
        if self.status:
            return certification_view(self._summary)
        notes = [Text(note, "warn") for note in self._summary["notes"]]
        notes += lint_view(self._summary["lint"])
        return [*forecast_view(self._summary), *notes, Text("Dry run: no call was made.", "quiet")]

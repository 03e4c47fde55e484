"""`axcal certify`."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from axcal.certificates.certificate import all_bindings
from axcal.certificates.freshness import fresh_run, fresh_starts
from axcal.certificates.issuing import Issuer
from axcal.certificates.ledger import Ledger
from axcal.certificates.planning import evaluation_of
from axcal.certificates.results import CertifySummary, DataSummary, JudgeResult
from axcal.certificates.signing import signer
from axcal.certificates.summary import summarise_run
from axcal.certification.judge_run import JudgeRun
from axcal.certification.results import BestJudge, Forecast
from axcal.core.errors import InputError, RunStoppedError, unknown
from axcal.core.findings import Lint
from axcal.core.results import HIDDEN, as_data, fields_of
from axcal.core.rubric import RubricInfo
from axcal.core.text import listing
from axcal.decision.status import Status
from axcal.formats.tables.reading import TableSource
from axcal.linting.measured import measured_findings
from axcal.linting.static import static_findings
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.project.policy import Level
from axcal.report.html import charts, plots
from axcal.report.html.certification import certification_page, matrices
from axcal.report.html.page import Page, write_page
from axcal.report.record import Record, default_report, save_record
from axcal.report.recording import make_record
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
    import pandas as pd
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
    ids = [criterion.id for criterion in criteria]
    static = [f for f in static_findings(project.rubric, project) if f.criterion in ids]
    lint = Lint(
        findings=static, fatal=project.config.lint == "fatal", command=project.command("lint")
    )
    if lint.fails:
        raise InputError(
            f"{project.document.where('lint')}: lint findings are fatal, so no call was made. "
            f"{static[0].criterion}: {static[0].message} `{lint.command}` lists all, with fixes"
        )
    started = time.time()
    starts = fresh_starts(project, names, "certify", fresh)
    evaluation = evaluation_of(project, names, fresh=starts)
    notes = [
        f"A `--fresh` run of {name} was unfinished, and this run goes on with it."
        for name, began in starts.items()
        if began < started
    ]
    runner = project.runner(max_calls, max_cost, quiet=quiet)
    forecasts = evaluation.forecast(runner)
    if dry_run:
        notes += [*evaluation.warnings, *evaluation.notes]
        return CertifyResult(forecasts=forecasts, notes=notes, lint=lint)
    to_call = {name: forecast for name, forecast in forecasts.items() if forecast.spend.calls}
    for name in to_call:
        project.judges[name].prepare()
    if to_call and not quiet:
        warnings = [Text(line, "warn") for line in (*notes, *evaluation.warnings)]
        show([*forecast_view(to_call), *warnings, *lint_view(lint), Text("")], stderr=True)
        _confirm_hopeless(project, to_call)

    with fresh_run(project, starts, "certify", runner):
        issuer = Issuer(
            evaluation=evaluation,
            assessments=run_sync(evaluation.run(runner)),
            ledger=Ledger(project.certificates),
            bindings=all_bindings(project, names),
            started=started,
        )
        issuer.record()
    certificates = {name: issuer.issue(name, signature) for name in names}
    measured = [f for f in measured_findings(evaluation) if f.criterion in ids]
    lint = replace(lint, findings=measured + static)
    summary = summarise_run(issuer, ids, certificates, lint, notes)
    record = make_record(issuer, summary)
    try:
        save_record(project, record)
        report = default_report(project)
        write_page(certification_page(record), report)
    except (InputError, OSError) as error:
        report = None
        summary.notes.append(f"No report was written: {error}")
    return CertifyResult(
        **vars(summary),
        forecasts=forecasts,
        report=str(report) if report else None,
        _summary=summary,
        _record=record,
        _runs=list(evaluation.runs.values()),
    )


def _at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _confirm_hopeless(project: Project, forecasts: dict[str, Forecast]) -> None:
    """At a terminal, ask before paying for calls that cannot end in a certificate."""
    hopeless = [
        name
        for name, forecast in forecasts.items()
        if not project.judges[name].free
        and len({a.criterion for a in forecast.allowances if a.misses is None})
        == len(project.criteria_of(name))
    ]
    if hopeless and _at_a_terminal():
        question = f"These calls can reject {listing(hopeless)}, but never certify. Make them?"
        with suppress(click.Abort):
            if click.confirm(question, err=True):
                return
        raise RunStoppedError(f"no call was made; `{project.command('plan')}` says what to collect")


@dataclass(frozen=True, repr=False, kw_only=True)
class CertifyResult(Result):
    """`status` is that of the worst criterion, each under its best judge.

    A dry run has no `status`, and gives only `forecasts`, `notes` and `lint`. `to_frame()` has a
    row for each check, or after a dry run for each allowance. Each plot draws on `ax` or a new
    figure, and returns the axes. By default it shows the worst criterion, under its best judge.
    """

    status: Status | None = None
    level: Level | None = None
    rubric: RubricInfo | None = None
    criteria: dict[str, BestJudge] = field(default_factory=dict)
    judges: dict[str, JudgeResult] = field(default_factory=dict)
    data: DataSummary | None = None
    notes: list[str]
    lint: Lint
    report: str | None = None
    forecasts: dict[str, Forecast] = field(metadata=HIDDEN)
    _summary: CertifySummary | None = None
    _record: Record | None = None
    _runs: Sequence[JudgeRun] = ()

    @property
    def items(self) -> "pd.DataFrame":
        """Each item's truth, verdict and reason: a row for each judge, item and criterion."""
        import pandas as pd

        return pd.DataFrame([row for run in self._runs for row in run.item_results()])

    @property
    def exit_code(self) -> int:
        return (_EXIT_CODES[self.status] if self.status else 0) or int(self.lint.fails)

    def to_dict(self) -> dict[str, Any]:
        if self.status:
            return fields_of(self)
        blank = {"status": None, "certificate": None, "checks": ()}
        judges = {name: blank | as_data(forecast) for name, forecast in self.forecasts.items()}
        return {"status": None, "notes": self.notes} | dict(
            as_data({"judges": judges, "lint": self.lint})
        )

    def plot_checks(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Each deciding check as an interval against its threshold."""
        chart, _ = charts.check_intervals(self._measured, *self._pair(judge, criterion))
        return plots.plot_intervals(chart, ax)

    def plot_ladder(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Planted defects caught at each severity, beside the human-labelled rate."""
        if chart := charts.ladder(self._measured, *self._pair(judge, criterion)):
            return plots.plot_ladder(chart, ax)
        raise InputError("no defects were planted, so there is no ladder to plot")

    def plot_degradations(
        self, ax: "Axes | None" = None, *, criterion: str | None = None
    ) -> "Axes":
        """A heat map of judges by degradations."""
        if chart := charts.heat_map(self._measured, self._pair(None, criterion)[1]):
            return plots.plot_heat_map(chart, ax)
        raise InputError("nothing was planted, so there are no degradations to plot")

    def plot_confusion(
        self, ax: "Axes | None" = None, *, judge: str | None = None, criterion: str | None = None
    ) -> "Axes":
        """Verdicts against human labels, or without any against the truth that the title names."""
        pair = self._pair(judge, criterion)
        for chart in matrices(self._record, *pair).values() if self._record else ():
            return plots.plot_matrix(chart, ax)
        raise InputError("no item has a label for this criterion, so there is nothing to plot")

    def plot_cost(self, ax: "Axes | None" = None, *, criterion: str | None = None) -> "Axes":
        """Each candidate's accuracy against its price."""
        chart = charts.costs(self._measured, self._pair(None, criterion)[1])
        if not chart.points:
            raise InputError("no judge of this criterion has a known cost; give each a `price`")
        return plots.plot_costs(chart, ax)

    @property
    def _measured(self) -> CertifySummary:
        if not self._summary:
            raise InputError("a dry run measures nothing, so there is nothing to plot")
        return self._summary

    def _pair(self, judge: str | None, criterion: str | None) -> tuple[str, str]:
        judged = {id: self.criteria[id].candidates for id in self._measured.worst_first}
        if judge and judge not in self.judges:
            raise InputError(unknown("judge", judge, self.judges))
        ids = [id for id, names in judged.items() if (judge in names if judge else names)]
        if criterion and criterion not in ids:
            raise InputError(unknown("criterion", criterion, ids))
        criterion = criterion or ids[0]
        return judge or judged[criterion][0], criterion

    def _page(self) -> Page | None:
        return certification_page(self._record) if self._record else None

    def _cases(self) -> list[GateCase]:
        return certification_cases(self._summary) if self._summary else []

    def _records(self) -> Sequence[object]:
        key, judges = "checks" if self.status else "allowances", self.to_dict()["judges"]
        return [{"judge": name, **row} for name, judge in judges.items() for row in judge[key]]

    def _view(self) -> list[Block]:
        if self._summary:
            return certification_view(self._summary, self.report)
        notes = [*(Text(note, "warn") for note in self.notes), *lint_view(self.lint)]
        return [*forecast_view(self.forecasts), *notes, Text("Dry run: no call was made.", "quiet")]

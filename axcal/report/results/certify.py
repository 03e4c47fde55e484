"""What `certify` returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from axcal.certificates.results import CertifySummary, DataSummary, JudgeResult
from axcal.certification.judge_run import JudgedItem
from axcal.certification.results import BestJudge, Forecast, ItemResult
from axcal.core.errors import InputError, unknown
from axcal.core.findings import Lint
from axcal.core.notes import Note
from axcal.core.policy import Level
from axcal.core.results import HIDDEN, OPTIONAL, as_data, fields_of
from axcal.core.rubric import RubricInfo
from axcal.core.text import plural
from axcal.decision.levels import Status
from axcal.generation.authoring import Authored
from axcal.judges.masking import masked
from axcal.report.html import charts, plots
from axcal.report.html.certification import certification_page, matrices
from axcal.report.html.page import Page
from axcal.report.record import Record
from axcal.report.result import Result
from axcal.report.terminal.certification import (
    authoring_view,
    certification_cases,
    certification_view,
    forecast_view,
    lint_view,
)
from axcal.report.terminal.modes import authored_view
from axcal.report.view import Block, GateCase, Heading, Text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


_PROMPT_CHARACTERS = 4000
_EXIT_CODES = {"certified": 0, "provisional": 0, "rejected": 1, "inconclusive": 3}


@dataclass(frozen=True, repr=False, kw_only=True)
class CertifyResult(Result):
    """`status` is that of the worst criterion, each under its best judge.

    `authored` is what the writer made, in a project that has `modes` or an `agent`. A dry run has
    no `status`, and gives only that, `forecasts`, `notes` and `lint`. `to_frame()` has a
    row for each check, or after a dry run for each allowance. Each plot draws on `ax` or a new
    figure, and returns the axes. By default it shows the worst criterion, under its best judge.
    """

    status: Status | None = None
    level: Level | None = None
    rubric: RubricInfo | None = None
    criteria: dict[str, BestJudge] = field(default_factory=dict)
    judges: dict[str, JudgeResult] = field(default_factory=dict)
    data: DataSummary | None = None
    notes: list[Note]
    lint: Lint
    report: str | None = None
    authored: Authored | None = field(default=None, metadata=OPTIONAL)
    forecasts: dict[str, Forecast] = field(metadata=HIDDEN)
    _summary: CertifySummary | None = None
    _record: Record | None = None
    _shown: Mapping[str, Sequence[JudgedItem]] = field(default_factory=dict)

    @property
    def items(self) -> "pd.DataFrame":
        """The verdicts on open items and planted variants: a row for each judge and criterion."""
        import pandas as pd

        rows = [row.as_result(name) for name, own in self._shown.items() for row in own]
        return pd.DataFrame(rows or None, columns=[f.name for f in fields(ItemResult)])

    @property
    def exit_code(self) -> int:
        return (_EXIT_CODES[self.status] if self.status else 0) or int(self.lint.fails)

    def to_dict(self) -> dict[str, Any]:
        if self.status:
            return fields_of(self)
        blank = {"status": None, "certificate": None, "checks": ()}
        judges = {
            name: blank | as_data(forecast) | {"prompts": masked(as_data(forecast.prompts))}
            for name, forecast in self.forecasts.items()
        }
        parts = {"judges": judges, "lint": self.lint}
        parts |= {"authored": self.authored} if self.authored else {}
        return {"status": None, "notes": self.notes} | dict(as_data(parts))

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
            *blocks, footer = certification_view(self._summary, self.report)
            return [*blocks, *(authored_view(self.authored) if self.authored else ()), footer]
        notes = [*(Text(note, "warn") for note in self.notes), *lint_view(self.lint)]
        calls = authoring_view(self.authored) if self.authored else []
        return [
            *_prompts_view(self.forecasts),
            *calls,
            *forecast_view(self.forecasts),
            *notes,
            Text("Dry run: no call was made.", "quiet"),
        ]


def _prompts_view(forecasts: Mapping[str, Forecast]) -> Iterator[Block]:
    for name, forecast in forecasts.items():
        for prompt in forecast.prompts:
            images = f", with {plural(len(prompt.images), 'image')}" if prompt.images else ""
            yield Heading(f"{name}: the first prompt to {prompt.model}{images}")
            for role, text in (("system", masked(prompt.system)), ("user", masked(prompt.user))):
                if (more := len(text) - _PROMPT_CHARACTERS) > 0:
                    half = _PROMPT_CHARACTERS // 2
                    text = f"{text[:half]}\n[{more:,} more characters; see --json]\n{text[-half:]}"
                yield from (Text(f"[{role}]", "quiet"), Text(f"{text}\n")) if text else ()

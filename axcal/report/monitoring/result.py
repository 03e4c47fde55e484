"""What `monitor` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.results import OPTIONAL, as_data
from axcal.core.rubric import Criterion
from axcal.core.text import plural
from axcal.monitoring.alarms import CertificateChange
from axcal.monitoring.trend import RECENT, CriterionInRun, NamedRun, watched_over
from axcal.project.loading import Project
from axcal.report.html.page import Page, Picture, Section
from axcal.report.monitoring.chart import as_svg, figure_name, plot_trend
from axcal.report.result import Result
from axcal.report.view import (
    Block,
    GateCase,
    Heading,
    Table,
    Text,
    Tone,
    bounded_rate,
    nearby,
    number,
)
from axcal.stats.rate import Rate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS_IN_A_TERMINAL = 20
_LEGEND = (
    "judge's: its own figure. corrected: what people would say, from that run's labels. "
    f"average: of the last {RECENT} corrected figures; it feeds no gate."
)


@dataclass(frozen=True, repr=False, kw_only=True)
class MonitorResult(Result):
    """`to_frame()` has a row for each run and criterion, and `plot()` draws them.

    Attributes:
        runs: Those that `grade --name` kept, oldest first.
        alarms: The withdrawals that no judge has been certified after.
        findings: All that spot checks have done to certificates, oldest first.
    """

    runs: list[NamedRun]
    alarms: list[CertificateChange]
    findings: list[CertificateChange]
    report: str | None = field(default=None, metadata=OPTIONAL)
    _project: Project

    @property
    def exit_code(self) -> int:
        return 1 if self.alarms else 0

    def plot(self, criterion: str | None = None) -> "Figure":
        """Draw a criterion's trend above how its judge has done.

        Args:
            criterion: Its id; by default the first that has runs.
        """
        from matplotlib import pyplot

        known = {criterion.id: criterion for criterion in self._criteria}
        if not known:
            raise InputError(self._no_runs)
        if criterion is not None and criterion not in known:
            raise InputError(unknown("criterion", criterion, known))
        return self._draw(pyplot.figure(), known[criterion or next(iter(known))])

    def _draw(self, figure: "Figure", criterion: Criterion) -> "Figure":
        policy = self._project.config.policy.of(criterion.id)
        return plot_trend(figure, criterion, policy, self.runs, self.findings)

    @property
    def _criteria(self) -> list[Criterion]:
        graded = {id for run in self.runs for id in run.criteria}
        return [criterion for criterion in self._project.rubric.criteria if criterion.id in graded]

    @property
    def _no_runs(self) -> Note:
        return Note("no_runs", command=self._project.command("grade", "ITEMS", "--name", "NAME"))

    @property
    def _headline(self) -> Heading:
        if self.alarms:
            return Heading("Alarm: spot checks withdrew a certificate", "bad")
        labels = sum(own.labels for run in self.runs for own in run.criteria.values())
        counts = f"{plural(len(self.runs), 'run')} with {plural(labels, 'drawn label')}"
        tone: Tone = "warn" if self._shortfalls else "good" if labels else "plain"
        return Heading(f"No alarm in {counts}", tone)

    @property
    def _shortfalls(self) -> list[Note]:
        """The rates that have lately been under the policy, though chance may explain it."""
        notes, alarmed = [], {alarm.criterion for alarm in self.alarms}
        for criterion in (c for c in self._criteria if c.id not in alarmed):
            own = [run.criteria[criterion.id] for run in self.runs if criterion.id in run.criteria]
            for rate in watched_over(own, criterion, self._project.config.policy.of(criterion.id)):
                if (share := rate.pooled[-1]) is not None and share < rate.floor:
                    notes.append(
                        Note(
                            "lately_under_the_policy",
                            criterion=criterion.id,
                            rate=rate,
                            share=share,
                            runs=RECENT,
                        )
                    )
        return notes

    @property
    def _next_step(self) -> str:
        if self.alarms:
            return Note("after_a_withdrawal", calibrate=self._project.command("calibrate"))
        if not self.runs:
            return self._no_runs
        if not any(own.labels for run in self.runs[-RECENT:] for own in run.criteria.values()):
            command = self._project.command("review", "--spot-check", "ITEMS", "--size", 20)
            return Note("judge_not_watched", command=command)
        return ""

    def _records(self) -> Sequence[object]:
        return [
            {"run": run.name, "at": run.at, "criterion": id}
            | {key: _plain(value) for key, value in as_data(own).items()}
            for run in self.runs
            for id, own in run.criteria.items()
        ]

    def _cases(self) -> list[GateCase]:
        alarms = {alarm.criterion: alarm.message for alarm in self.alarms}
        return [
            GateCase(id, "spot checks", id not in alarms, alarms.get(id, "no alarm"))
            for id in self._project.rubric.ids
        ]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [self._headline]
        for criterion in self._criteria:
            table = self._table(criterion)
            earlier = len(table.rows) - _ROWS_IN_A_TERMINAL
            title = f"{criterion.id}: {figure_name(criterion)}"
            title += f" (after {earlier:,} earlier rows)" if earlier > 0 else ""
            blocks += [Heading(title), replace(table, rows=table.rows[-_ROWS_IN_A_TERMINAL:])]
            blocks += self._latest_finding(criterion)
        blocks += [Text(self._legend, "quiet")] if self.runs else []
        blocks += [Text(alarm.message, "bad") for alarm in self.alarms]
        blocks += [Text(note, "warn") for note in self._shortfalls]
        blocks += [Text(f"Report: {nearby(self.report)}")] if self.report else []
        return blocks + ([Text(self._next_step)] if self._next_step else [])

    @property
    def _legend(self) -> str:
        binary = any(criterion.scale.is_binary for criterion in self._criteria)
        return _LEGEND + " TPR: defective responses caught. TNR: good ones accepted." * binary

    def _latest_finding(self, criterion: Criterion) -> list[Text]:
        own = [found for found in self.findings if found.criterion == criterion.id][-1:]
        return [_dated(found) for found in own if found.finding != "withdrawn"]

    def _table(self, criterion: Criterion) -> Table:
        is_binary, has_classes = criterion.scale.is_binary, criterion.kind == "classes"

        def row(run: NamedRun, own: CriterionInRun, figure: str) -> list[str | Text]:
            (judged, corrected), average = own.totals.figures[figure], own.average_of(figure)
            return [
                *(run.name, own.judge, f"{own.totals.items:,}", *[figure] * has_classes),
                number(judged.value),
                "-" if corrected.value is None else bounded_rate(corrected),
                "-" if average is None else number(average),
                *map(_fraction, (own.tpr, own.tnr) if is_binary else (own.accuracy,)),
            ]

        about = ("run", "judge", "items", *["class"] * has_classes)
        rates = ("TPR", "TNR") if is_binary else ("right",)
        return Table(
            (*about, "judge's", "corrected", "average", *rates),
            [
                row(run, own, figure)
                for run in self.runs
                if (own := run.criteria.get(criterion.id))
                for figure in own.totals.figures
            ],
        )

    def _page(self) -> Page:
        from matplotlib.figure import Figure

        sections = []
        for criterion in self._criteria:
            table, alt = self._table(criterion), f"The trend of {criterion.id}, as in the table"
            own = [found for found in self.findings if found.criterion == criterion.id]
            told = [found for found in own[:-1] if found.finding != "shown"] + own[-1:]
            parts: list[Block | Picture] = [
                Picture(as_svg(self._draw(Figure(), criterion)), alt),
                *map(_dated, reversed(told)),
                replace(table, rows=table.rows[::-1]),
            ]
            sections.append(Section(criterion.id, parts, about=self._legend))
        return Page(
            about=f"Monitoring of {self._project.rubric.name}",
            headline=self._headline.text,
            tone=self._headline.tone,
            lead=" ".join([*(a.message for a in self.alarms), *self._shortfalls, self._next_step]),
            sections=sections,
        )


def _dated(found: CertificateChange) -> Text:
    return Text(
        f"{found.at:%Y-%m-%d}: {found.message}", "plain" if found.finding == "shown" else "warn"
    )


def _fraction(rate: Rate) -> str:
    return "-" if rate.value is None else f"{round(rate.value * rate.n)}/{rate.n}"


def _plain(figure: object) -> object:
    """A rate stands in a frame as its value."""
    return figure["value"] if isinstance(figure, dict) and "value" in figure else figure

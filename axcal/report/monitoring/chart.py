"""The chart of `monitor`: a criterion's trend, above how its judge did on the same labels."""

from collections.abc import Sequence
from io import StringIO
from typing import TYPE_CHECKING, Any

import numpy as np

from axcal.core.policy import Thresholds
from axcal.core.rubric import Criterion
from axcal.core.text import printable, shorten
from axcal.monitoring.alarms import CertificateChange
from axcal.monitoring.trend import RECENT, CriterionInRun, NamedRun, watched_over

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

_BLUE, _ORANGE, _GREY, _RED = "#1f5fa8", "#b35c00", "#586374", "#b3261e"
_VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_TICKS = 10


def plot_trend(
    figure: "Figure",
    criterion: Criterion,
    policy: Thresholds,
    runs: Sequence[NamedRun],
    findings: Sequence[CertificateChange],
) -> "Figure":
    """Draw on an empty figure, and return it."""
    figure.set(size_inches=(10, 6.4), layout_engine="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    names = [run.name for run in runs if criterion.id in run.criteria]
    own = [run.criteria[criterion.id] for run in runs if criterion.id in run.criteria]
    if criterion.kind == "classes":
        _draw_shares(top, own, criterion)
    else:
        _draw_figures(top, own)
    least, most = (0, 1) if criterion.kind == "classes" else sorted(criterion.scale.ends)
    top.set_ylim(least - 0.02 * (most - least), most + 0.02 * (most - least))
    top.set_ylabel(figure_name(criterion), **_VERBATIM)
    _draw_rates(bottom, own, criterion, policy)
    _mark_changes(top, bottom, own, names, [f for f in findings if f.criterion == criterion.id])
    ticks = range(0, len(names), -(-len(names) // _MOST_TICKS))
    labels = [shorten(printable(names[tick]), 18) for tick in ticks]
    bottom.set_xticks(ticks, labels, rotation=30, ha="right", **_VERBATIM)
    bottom.set_xlim(-0.6, len(names) - 0.4)
    figure.suptitle(printable(criterion.id), x=0.01, ha="left", fontweight="bold", **_VERBATIM)
    for ax in (top, bottom):
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, fontsize=9)
    return figure


def figure_name(criterion: Criterion) -> str:
    if criterion.kind == "classes":
        return "share of each class"
    return "pass rate" if criterion.kind == "pass_fail" else "score"


def as_svg(figure: "Figure") -> str:
    text = StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def _series(runs: list[CriterionInRun], figure: str) -> "NDArray[np.float64]":
    """Rows for the judge's figure, the corrected one, its two bounds and its average."""

    def column(run: CriterionInRun) -> tuple[float | None, ...]:
        if figure not in run.totals.figures:  # The criterion was of another kind then.
            return (None,) * 5
        own, people = run.totals.figures[figure]
        return own.value, people.value, people.low, people.high, run.average_of(figure)

    return np.array([column(run) for run in runs], float).T


def _draw_figures(ax: "Axes", runs: list[CriterionInRun]) -> None:
    x, few = np.arange(len(runs)), len(runs) <= 60
    judged, value, low, high, average = _series(runs, "")
    ax.plot(x, judged, "s-" if few else "-", color=_GREY, ms=4, lw=1, label="the judge's own")
    ax.vlines(x, low, high, color=_BLUE, alpha=0.35 if few else 0.15, linewidth=3 if few else 1.5)
    ax.plot(x, value, "o", color=_BLUE, ms=5 if few else 2, label="corrected, with its interval")
    ax.plot(x, average, color=_BLUE, lw=2, label=f"average of {RECENT} runs")


def _draw_shares(ax: "Axes", runs: list[CriterionInRun], criterion: Criterion) -> None:
    """A colour for each class. Their intervals stand side by side."""
    classes, x = criterion.scale.labels, np.arange(len(runs))
    for place, name in enumerate(classes):
        judged, value, low, high, average = _series(runs, name)
        beside, colour = x + 0.3 * ((place + 0.5) / len(classes) - 0.5), f"C{place}"
        label = " " + shorten(printable(name), 20).replace("$", r"\$")  # A leading _ would hide it.
        ax.plot(x, judged, ":", color=colour, lw=1)
        ax.vlines(beside, low, high, color=colour, alpha=0.3, linewidth=2)
        ax.plot(beside, value, "o", color=colour, ms=4)
        ax.plot(x, average, color=colour, lw=2, label=label)
    ax.plot([], ":", color=_GREY, lw=1, label="the judge's own")
    ax.plot([], "o", color=_GREY, ms=4, label="corrected, with its interval")
    ax.plot([], color=_GREY, lw=2, label=f"average of {RECENT} runs")


def _draw_rates(
    ax: "Axes", runs: list[CriterionInRun], criterion: Criterion, policy: Thresholds
) -> None:
    rates = watched_over(runs, criterion, policy)
    for rate, colour in zip(rates, (_ORANGE, _BLUE), strict=False):
        ax.plot(np.array([one.value for one in rate.each], float), ".", color=colour, alpha=0.35)
        label = f"{rate.name}, {RECENT} runs"
        ax.plot(np.array(rate.pooled, float), color=colour, lw=2, label=label)
    floors = sorted({rate.floor for rate in rates})
    ax.hlines(floors, -1, len(runs), color=_GREY, linestyle="--", lw=1, label="the policy")
    ax.set(ylabel="the judge, on drawn labels", ylim=(-0.04, 1.04))


def _mark_changes(
    top: "Axes",
    bottom: "Axes",
    runs: list[CriterionInRun],
    names: list[str],
    found: list[CertificateChange],
) -> None:
    marks = [
        (place - 0.5, f"now {shorten(printable(run.judge), 20)}", _GREY)
        for place, run in enumerate(runs)
        if place and run.judge != runs[place - 1].judge
    ]
    marks += [
        (names.index(finding.run), finding.finding, _RED)
        for finding in found
        if finding.finding != "shown" and finding.run is not None and finding.run in names
    ]
    for x, text, colour in marks:
        for ax in (top, bottom):
            ax.axvline(x, color=colour, linestyle=":", linewidth=1.2)
        side = "left" if colour == _GREY else "right"
        y = top.get_ylim()[0]
        top.text(x, y, f" {text}", color=colour, rotation=90, ha=side, va="bottom", **_VERBATIM)

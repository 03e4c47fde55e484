"""The report's charts in matplotlib. Each draws on `ax` or a new figure, and returns the axes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from axcal.core.text import listing, printable, shorten
from axcal.report.html.charts import MARKS, Costs, HeatMap, Intervals, Ladder, Matrix
from axcal.report.view import TONES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INK, _SOFT = "#1c2430", "#586374"
_COLOURS = {"good": "#16703c", "bad": "#b3261e", "warn": "#855600"}
_MARKERS = {"certified": "o", "provisional": "s", "inconclusive": "D", "rejected": "X"}
_VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Names come from users, and a pair of dollar signs in one is no formula."""


def plot_intervals(chart: Intervals, ax: "Axes | None" = None) -> "Axes":
    rows, least = chart.rows, chart.ticks[0]
    ax = _axes(ax, chart.title, 8, 1.3 + 0.4 * len(rows))
    for y, row in enumerate(rows):
        colour = _COLOURS.get(row.tone, _SOFT)
        if row.value is None:
            ax.text((least + 1) / 2, y, row.text, ha="center", va="center", color=_SOFT)
        else:
            if row.threshold is not None:
                zone = (row.threshold, least if row.at_most else 1)
                ax.fill_betweenx([y - 0.3, y + 0.3], *zone, color="#cfe3d6", linewidth=0)
                ax.vlines(row.threshold, y - 0.38, y + 0.38, color=_INK, linewidth=1.2)
            if row.low is not None and row.high is not None:
                ax.hlines(y, row.low, row.high, color=colour, linewidth=3)
            ax.plot(row.value, y, "o", color=colour, markeredgecolor="white", markersize=8)
        outcome = f"{MARKS.get(row.tone, '')} {row.outcome}".strip()
        ax.text(1.02, y, outcome, va="center", color=colour, transform=ax.get_yaxis_transform())
    ax.set_yticks(range(len(rows)), [_name(row.label) for row in rows], **_VERBATIM)
    ax.set(xlim=(least - 0.02, 1.02), ylim=(len(rows) - 0.4, -0.6), xticks=chart.ticks)
    ax.set_xlabel("value and bounds; the shaded zone passes")
    return ax


def plot_ladder(chart: Ladder, ax: "Axes | None" = None) -> "Axes":
    ax = _axes(ax, chart.title, 5.5, 3.8)
    rungs = [*chart.rungs, *filter(None, [chart.human])]
    for x, rung in enumerate(rungs):
        low, high, real = rung.low or 0, rung.high or 0, rung is chart.human
        ax.bar(x, rung.value or 0, 0.55, color="#e9b872" if real else "#a9c2e6")
        ax.vlines(x, low, high, color=_INK)
        if rung.threshold is not None:
            ax.hlines(rung.threshold, x - 0.4, x + 0.4, color=_INK, linestyle="--", linewidth=1)
        if real:
            ax.axhspan(low, high, color="#e9b872", alpha=0.2, linewidth=0, zorder=0)
    labels = [f"{r.label}\n{r.value:.2f} {MARKS.get(r.tone, '')}" for r in rungs]
    ax.set_xticks(range(len(rungs)), labels)
    ax.set(ylim=(0, 1.03), ylabel="defects caught (dashes: needed)")
    return ax


def plot_heat_map(chart: HeatMap, ax: "Axes | None" = None) -> "Axes":
    rows = {
        f"{_name(name)} ({family})": cells
        for family, members in chart.families.items()
        for name, cells in members.items()
    }
    title = f"{chart.criterion}: judged right"
    ax = _axes(ax, title, 4.5 + 1.1 * len(chart.judges), 1 + 0.24 * len(rows))
    grid = [[cells.get(judge) for judge in chart.judges] for cells in rows.values()]
    _grid(
        ax,
        [[cell.missed if cell else 0 for cell in row] for row in grid],
        [[f"{'✕ ' * c.failed}{c.right}/{c.n}" if c else "–" for c in row] for row in grid],
    )
    ax.set_xticks(range(len(chart.judges)), [_name(j, 14) for j in chart.judges], **_VERBATIM)
    ax.set_yticks(range(len(rows)), list(rows), fontsize=9, **_VERBATIM)
    return ax


def plot_matrix(chart: Matrix, ax: "Axes | None" = None) -> "Axes":
    ax = _axes(ax, chart.title, 3 + 0.8 * len(chart.verdicts), 1.8 + 0.6 * len(chart.truths))
    counts = np.array(chart.counts)
    right = np.array([[truth == verdict for verdict in chart.verdicts] for truth in chart.truths])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = [
        [f"{'✓ ' if right[y, x] and count else ''}{count:,}" for x, count in enumerate(row)]
        for y, row in enumerate(chart.counts)
    ]
    _grid(ax, np.where(right, 0, shares).tolist(), texts)
    ax.set_xticks(range(len(chart.verdicts)), [_name(v, 12) for v in chart.verdicts], **_VERBATIM)
    ax.set_yticks(range(len(chart.truths)), [_name(t, 20) for t in chart.truths], **_VERBATIM)
    ax.set(xlabel="judge", ylabel=chart.truth_from)
    return ax


def plot_costs(chart: Costs, ax: "Axes | None" = None) -> "Axes":
    ax = _axes(ax, chart.criterion, 6, 3.8)
    for status, marker in _MARKERS.items():
        if points := [(p.cost, p.accuracy) for p in chart.points if p.status == status]:
            x, y = zip(*points, strict=True)
            ax.scatter(x, y, 70, _COLOURS[TONES[status]], marker=marker, label=status)
    # Judges at one spot share a label, which would otherwise be printed over itself.
    spots: dict[tuple[float, float], list[str]] = {}
    for point in chart.points:
        spots.setdefault((point.cost, round(point.accuracy, 2)), []).append(_name(point.judge))
    for spot, names in spots.items():
        ax.annotate(", ".join(names), spot, (8, 4), textcoords="offset points", **_VERBATIM)
    unpriced = f" (no price: {_name(listing(chart.unpriced))})" if chart.unpriced else ""
    ax.set_xlabel(f"US dollars for 1,000 calls{unpriced}", **_VERBATIM)
    most = max(point.cost for point in chart.points) or 1
    least = min(point.accuracy for point in chart.points)
    ax.set(ylabel="accuracy", xlim=(-0.05 * most, 1.25 * most), ylim=(least - 0.1, 1.03))
    ax.legend(title="status", loc="lower right", edgecolor=_SOFT)
    return ax


def _axes(ax: "Axes | None", title: str, width: float, height: float) -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    ax.set_title(_name(title, 60), loc="left", fontweight="bold", fontsize=11, **_VERBATIM)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _grid(ax: "Axes", missed: list[list[float]], texts: list[list[str]]) -> None:
    ax.imshow(missed, cmap="Oranges", vmin=0, vmax=1, aspect="auto")
    for y, row in enumerate(texts):
        for x, text in enumerate(row):
            colour = "white" if missed[y][x] > 0.6 else _INK
            ax.text(x, y, text, ha="center", va="center", color=colour, fontsize=9)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def _name(text: str, width: int = 40) -> str:
    return shorten(printable(text), width)

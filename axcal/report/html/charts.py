"""What each chart shows, as plain data that both the HTML report and matplotlib draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import floor
from typing import TypeAlias

from axcal.certificates.results import CertifySummary
from axcal.core.items import SEVERITIES
from axcal.core.text import plural
from axcal.decision.checks import Check
from axcal.report.view import TONES, Text, Tone, bounded
from axcal.stats.rate import Rate

Filters: TypeAlias = Mapping[str, str]
"""A value for some facets. `check` names a check, and `show` is `right` or `all`.

`of` is how many items the number counts, right or wrong. Where it is enough to list the wrong
ones, `mistakes` is how many those are.
"""

MARKS = {"good": "✓", "bad": "✕", "warn": "?"}
"""Says what a tone's colour says, for those who cannot see it."""

_NO_SHARES = ("leniency", "spread", "self_preference")
"""Measures that have no place on an axis that ends at 1."""

_FAMILIES = {"disguise": "disguised", "harmless": "harmless", "skip": "inapplicable"}


@dataclass(frozen=True, kw_only=True)
class Interval:
    """`text` stands beside the bar, or for it when there is no value to draw.

    Here and in the other charts, `filters` choose the items behind a number.
    """

    label: str
    about: str
    text: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    threshold: float | None = None
    at_most: bool = False
    outcome: str = ""
    tone: Tone = "plain"
    filters: Filters | None = None

    @property
    def needs(self) -> str:
        return (
            "" if self.threshold is None else f"{'≤' if self.at_most else '≥'} {self.threshold:g}"
        )


@dataclass(frozen=True)
class Intervals:
    title: str
    rows: Sequence[Interval]

    @property
    def ticks(self) -> list[float]:
        """Quarters up to 1, from 0 or from as far below as a kappa reaches."""
        least = min([0.0, *(min(row.low or 0, row.value or 0) for row in self.rows)])
        return [quarter / 4 for quarter in range(floor(least * 4), 5)]


@dataclass(frozen=True)
class Ladder:
    title: str
    rungs: Sequence[Interval]
    human: Interval | None


@dataclass(frozen=True)
class Cell:
    right: int
    n: int
    failed: bool
    filters: Filters

    @property
    def missed(self) -> float:
        return 1 - self.right / self.n


@dataclass(frozen=True)
class HeatMap:
    """`families` maps a severity or a kind of edit to its degradations, each a cell a judge.

    `meanings` say what the degradations do, and `names` how to head a judge's column.
    """

    criterion: str
    judges: Sequence[str]
    families: Mapping[str, Mapping[str, Mapping[str, Cell]]]
    meanings: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Matrix:
    """Rows are the truth and columns the verdict. Cells whose two labels match are right."""

    title: str
    truths: Sequence[str]
    verdicts: Sequence[str]
    counts: Sequence[Sequence[int]]
    truth_from: str = "truth"
    filters: Filters = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Link(Text):
    """A table's cell that leads to items."""

    filters: Filters = field(default_factory=dict)


@dataclass(frozen=True)
class Point:
    """`cost` is in US dollars for 1,000 calls."""

    judge: str
    cost: float
    accuracy: float
    status: str


@dataclass(frozen=True)
class Costs:
    criterion: str
    points: Sequence[Point]
    unpriced: Sequence[str] = field(default_factory=list)


Chart: TypeAlias = Intervals | Ladder | HeatMap | Matrix | Costs


def rate_interval(label: str, about: str, rate: Rate, filters: Filters | None = None) -> Interval:
    """A rate that is held against no threshold."""
    return Interval(
        label=label,
        about=rate.reason or about,
        text=bounded(rate.value, rate.low, rate.high),
        value=rate.value,
        low=rate.low,
        high=rate.high,
        filters=filters,
    )


def name_of(summary: CertifySummary, judge: str) -> str:
    """A judge's name as it must stand beside any of its counts."""
    return f"{judge} (stopped early)" if summary.judges[judge].stopped_early else judge


def check_intervals(
    summary: CertifySummary, judge: str, criterion: str
) -> tuple[Intervals, list[Interval]]:
    """The checks that made the decision, and the rest: vetoes and single degradations."""
    main: list[Interval] = []
    rest: list[Interval] = []
    for check in summary.judges[judge].checks_of(criterion):
        single = check.subject and check.evidence == "planted"
        pooled = not single and (check.role != "veto" or check.outcome == "fail")
        (main if pooled else rest).append(_interval(judge, check))
    rest.sort(key=lambda row: row.outcome != "fail")
    return Intervals(f"{name_of(summary, judge)} on {criterion}", main), rest


def ladder(summary: CertifySummary, judge: str, criterion: str) -> Ladder | None:
    """None when no defect was planted."""
    found = {c.name: c for c in summary.judges[judge].checks_of(criterion) if c.value is not None}
    rungs = [_interval(judge, found[f"tpr_{s}"], s) for s in SEVERITIES if f"tpr_{s}" in found]
    human = _interval(judge, found["tpr"], "real") if "tpr" in found else None
    return Ladder(f"{name_of(summary, judge)} on {criterion}", rungs, human) if rungs else None


def heat_map(summary: CertifySummary, criterion: str) -> HeatMap | None:
    """Within a family, the most missed come first. None when nothing was planted."""
    families: dict[str, dict[str, dict[str, Cell]]] = {
        family: {} for family in (*SEVERITIES, "other defects", *_FAMILIES.values())
    }
    judges = summary.criteria[criterion].candidates
    for judge in judges:
        for check in summary.judges[judge].checks_of(criterion):
            if check.subject and check.evidence == "planted" and check.value is not None:
                family = _FAMILIES.get(check.name) or check.severity or "other defects"
                right = round(check.value * check.n)
                missed = {"mistakes": str(check.n - right)} if right < check.n else {}
                filters = {**_filters(judge, check), **missed}
                cell = Cell(right, check.n, check.outcome == "fail", filters)
                families[family].setdefault(check.subject, {})[judge] = cell
    ranked = {
        family: dict(sorted(rows.items(), key=lambda r: -sum(c.missed for c in r[1].values())))
        for family, rows in families.items()
        if rows
    }
    names = {judge: name_of(summary, judge) for judge in judges}
    return HeatMap(criterion, judges, ranked, names=names) if ranked else None


def costs(summary: CertifySummary, criterion: str) -> Costs:
    points, unpriced = [], []
    for name in summary.criteria[criterion].candidates:
        judge = summary.judges[name]
        decision, cost = judge.criteria[criterion], judge.cost_per_call
        if cost is None:
            unpriced.append(name)
        elif decision.accuracy is not None:
            shown = name_of(summary, name)
            points.append(Point(shown, 1000 * cost, decision.accuracy, decision.status))
    return Costs(criterion, points, unpriced)


def _filters(judge: str, check: Check) -> Filters:
    """The check's mistakes, or all of its items where it has none."""
    clean = check.value == (0 if check.name == "error_rate" else 1)
    chosen = {"judge": judge, "criterion": check.criterion, "check": check.title}
    chosen["of"] = str(check.n)
    return chosen | {"show": "all"} if clean else chosen


def _interval(judge: str, check: Check, label: str | None = None) -> Interval:
    outcome = "reported" if check.role == "reported" else check.outcome
    # An undecided veto blocks nothing, so it gets no warning colour.
    idle = outcome == "undecided" and check.role == "veto"
    counts = {"error": check.errors, "wrong skip": check.wrong_skips}
    wrong = "".join(f", {plural(count, noun)}" for noun, count in counts.items() if count)
    deterministic = check.name == "consistency" and check.outcome == "pass" and not check.n
    drawn = not deterministic and check.name not in _NO_SHARES
    return Interval(
        label=label or check.title,
        about=check.meaning
        if deterministic
        else check.reason or f"{check.meaning}; n={check.n:,}{wrong}",
        text="deterministic" if deterministic else bounded(check.value, check.low, check.high),
        value=check.value if drawn else None,
        low=check.low if drawn else None,
        high=check.high,
        threshold=check.threshold,
        at_most=check.name == "error_rate",
        outcome=outcome,
        tone="quiet" if idle else TONES.get(outcome, "quiet"),
        filters=_filters(judge, check) if check.n else None,
    )

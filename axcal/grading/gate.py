"""The release gate: what people's labels decide, and what is left to the judge's own figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Literal

import numpy as np

from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.grading.evidence import Evidence
from axcal.grading.results import GateResult
from axcal.project.loading import Project
from axcal.stats.corrected import LabelledSample, gate_bounds, interval, labels_needed
from axcal.stats.rate import Rate

_FEWEST_TO_FORECAST = 20


@dataclass(frozen=True, kw_only=True)
class Demand:
    """What a release must show: that its `figure` is at least `mark`.

    `step` is the command that spot-checks it. With `judge_only`, the judge's word is enough.
    `falling` says that lower is better, so that it must be at most the mark.
    """

    figure: str
    mark: float
    step: str
    judge_only: bool = False
    falling: bool = False


@dataclass(frozen=True)
class Marks:
    """What a release must reach: one pass rate, and one score or a score for each criterion."""

    min_pass_rate: float | None = None
    min_score: float | Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        if self.min_pass_rate is not None and not 0 <= self.min_pass_rate <= 1:
            raise InputError(f"min_pass_rate is {self.min_pass_rate}; expected 0 to 1, such as 0.9")

    def __bool__(self) -> bool:
        return self.min_pass_rate is not None or self.min_score is not None

    def demands(
        self, criteria: Sequence[Criterion], step: str, *, judge_only: bool = False
    ) -> dict[str, Demand]:
        """By criterion. A mark that holds none of them would let any release pass."""
        scored = {c.id: c for c in criteria if c.kind not in ("pass_fail", "classes")}
        plain = [c.id for c in criteria if c.kind == "pass_fail"]
        if self.min_pass_rate is not None and not plain:
            raise InputError("--min-pass-rate: no criterion here passes or fails; use --min-score")
        if self.min_score is not None and not scored:
            raise InputError(
                "--min-score is for a scale, a pair or a checklist, and none is graded here; "
                "for a criterion that passes or fails, use --min-pass-rate"
            )
        demand = partial(Demand, step=step, judge_only=judge_only)
        rate, score, found = self.min_pass_rate, self.min_score, {}
        if rate is not None:
            found = {id: demand(figure="pass rate", mark=rate) for id in plain}
        marks = score if isinstance(score, Mapping) else dict.fromkeys(scored, score)
        for id, mark in marks.items():
            if mark is not None:
                falling = _check_score(id, mark, scored)
                found[id] = demand(figure="score", mark=mark, falling=falling)
        return found

    def notes(self, criteria: Sequence[Criterion], demands: Mapping[str, Demand]) -> list[Note]:
        free = [c.id for c in criteria if c.id not in demands and c.kind != "classes"]
        return [Note("not_gated", criteria=free)] if self and free else []


def _check_score(id: str, mark: float, scored: Mapping[str, Criterion]) -> bool:
    """Returns whether the criterion's lower points are the better ones."""
    if id not in scored:
        raise InputError(f"--min-score: {unknown('criterion with a score', id, scored)}")
    worst, best = scored[id].scale.ends
    if not min(worst, best) <= mark <= max(worst, best):
        each = f"; give each criterion its own, as in --min-score {id}=X" if len(scored) > 1 else ""
        raise InputError(f"--min-score is {mark:g}, but {id} runs from {worst:g} to {best:g}{each}")
    return best < worst


def check_margin(margin: float) -> None:
    if not 0 < margin < 1:
        raise InputError(f"margin is {margin}; expected a share of the whole range, such as 0.1")


def decide_gate(
    demand: Demand, evidence: Evidence, own: GateResult, confidence: float, doubt: str = ""
) -> GateResult:
    """`own` is what the judge's figures decide. With a `doubt`, which says why, nothing passes."""
    if own.basis == "exact":
        return own
    if others := evidence.others_as_a_sample:
        found = _on_labels(demand, evidence, others, confidence)
        if found.result == "fail":
            return replace(found, reason=f"{found.reason} {Note('stopped_by_other_labels')}")
    found = _on_labels(demand, evidence, evidence.sample, confidence) if evidence.sample else own
    if demand.judge_only:
        return found if found.result == "fail" else own
    if found.result == "fail":
        overrule = Note("labels_can_overrule", step=demand.step)
        return found if evidence.sample else replace(own, reason=f"{own.reason} {overrule}")
    if doubt:
        return replace(found, result="undecided", reason=doubt)
    if evidence.sample and found.result == "pass":
        return found
    if not evidence.sample:
        found = replace(
            own, result="undecided", reason=Note("gate_needs_labels", why=evidence.why_no_sample)
        )
    return _with_next_step(found, demand, evidence, confidence)


def against_mark(
    demand: Demand, rate: Rate, basis: Literal["judge", "exact"], doubt: str = ""
) -> GateResult:
    """What the bounds of the judge's own `rate` decide."""
    if rate.low is None or rate.high is None:
        return GateResult("undecided", Note("gate_all_skipped"), basis)
    found = _compared(f"The judge's {demand.figure}", rate.low, rate.high, demand, basis)
    if doubt and found.result != "fail":
        return GateResult("undecided", doubt, basis)
    more = f" {Note('gate_needs_items')}" if found.result == "undecided" else ""
    return replace(found, reason=found.reason + more)


def command_for(
    project: Project, name: str, sources: Sequence[object], options: Mapping[str, object]
) -> str:
    """`review`, `grade` or `compare` on these releases. `options` are by their names in Python."""
    given = {key: value for key, value in options.items() if value or type(value) in (int, float)}
    if not all(isinstance(source, str | PathLike) for source in sources):
        tables = {"review": "spot_check=[old, new]"}.get(name, "old, new=new")
        if len(sources) == 1:
            tables = "spot_check=items" if name == "review" else "items"
        return f"axcal.{name}({', '.join([tables, *(f'{k}={v!r}' for k, v in given.items())])})"
    flag = ["--spot-check"] if name == "review" else []
    words = [word for source in sources for word in (*flag, source)]
    for key, value in given.items():
        if isinstance(value, Mapping):
            option = "--column" if key == "columns" else f"--{key.replace('_', '-')}"
            words += [word for part, own in value.items() for word in (option, f"{part}={own}")]
        else:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [value])]
    return project.command(name, *words)


def _on_labels(
    demand: Demand, evidence: Evidence, sample: LabelledSample, confidence: float
) -> GateResult:
    low, high = sorted(map(evidence.as_shown, _bounds(evidence, sample, confidence)))
    of_two, even = evidence.draw.of_two, evidence.as_shown(0.5)
    unit = "pair" if of_two else "item"
    subject = Note("gate_figure", figure=demand.figure, count=len(sample.drawn), unit=unit)
    if not of_two or len(sample.drawn) or sample.undrawn:
        found = _compared(subject, low, high, demand, "labels")
    else:
        found = _compared(Note("gate_nothing_changed"), low, high, demand, "labels")
    # With nothing left to label, a loss that is shown fails unless it is shown to be small.
    if of_two and found.result == "undecided" and not sample.undrawn and high < even:
        return replace(found, result="fail")
    return found


def _bounds(evidence: Evidence, sample: LabelledSample, confidence: float) -> tuple[float, float]:
    """Labels that came all at once and leave nothing out allow only one look."""
    if sample.undrawn or evidence.drawn_here.any():
        return gate_bounds(sample, confidence)
    rate = interval(sample, confidence)
    return rate.low or 0.0, 1.0 if rate.high is None else rate.high


def _compared(
    subject: str,
    low: float,
    high: float,
    demand: Demand,
    basis: Literal["labels", "judge", "exact"],
) -> GateResult:
    found, mark = f"{subject} is {low:.3f} to {high:.3f}", demand.mark
    missed, met = (low > mark, high <= mark) if demand.falling else (high < mark, low >= mark)
    worse, better = ("over", "below") if demand.falling else ("under", "above")
    if missed:
        return GateResult("fail", f"{found}, {worse} {mark:g}.", basis)
    if met:
        return GateResult("pass", f"{found}, at or {better} {mark:g}.", basis)
    return GateResult("undecided", f"{found}, which holds {mark:g}.", basis)


def _with_next_step(
    found: GateResult, demand: Demand, evidence: Evidence, confidence: float
) -> GateResult:
    sample, gaps = evidence.sample or evidence.unlabelled, evidence.passed_over
    if not sample.undrawn and not gaps:
        return replace(found, reason=f"{found.reason} {Note('gate_needs_items')}")
    mean = _likely_mean(evidence, sample, confidence, whole=demand.figure == "pass rate")
    needed = labels_needed(sample, mean, evidence.as_score(demand.mark), confidence)
    more = min(max(needed - len(sample.drawn), 10), sample.undrawn) + gaps
    more *= evidence.draw.units.shape[1]
    words = [found.reason, *([Note("gate_passed_over", count=gaps)] if gaps else [])]
    words.append(Note("gate_next", count=more, step=demand.step))
    return replace(found, reason=" ".join(words), labels_needed=more, next=demand.step)


def _likely_mean(
    evidence: Evidence, sample: LabelledSample, confidence: float, *, whole: bool
) -> float:
    """A guess to plan with: the labels' estimate once there are some, and else the judge's."""
    if len(sample.drawn) >= _FEWEST_TO_FORECAST:
        return interval(sample, confidence).value or 0.0
    scores = np.where(sample.drawable, sample.judged, sample.settled)
    if not (weights := np.where(np.isnan(scores), 0, sample.weight)).any():
        return 0.5
    rounded = np.round(np.nan_to_num(scores)) if whole else np.nan_to_num(scores)
    return float(np.average(rounded, weights=weights))

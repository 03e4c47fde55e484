"""The release gate: what people's labels decide, and what is left to the judge's own figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Literal

import numpy as np

from axcal.core.errors import InputError
from axcal.core.notes import Note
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
    """

    figure: str
    mark: float
    step: str
    judge_only: bool = False


def check_pass_mark(mark: float | None) -> None:
    if mark is not None and not 0 <= mark <= 1:
        raise InputError(f"min_pass_rate is {mark}; expected 0 to 1, such as 0.9")


def check_margin(margin: float) -> None:
    if not 0 < margin < 1:
        raise InputError(f"margin is {margin}; expected a difference in pass rate, such as 0.1")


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
    figure: str, rate: Rate, mark: float, basis: Literal["judge", "exact"], doubt: str = ""
) -> GateResult:
    """What the bounds of the judge's own `rate` decide."""
    if rate.low is None or rate.high is None:
        return GateResult("undecided", Note("gate_all_skipped"), basis)
    found = _compared(f"The judge's {figure}", rate.low, rate.high, mark, basis)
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
            words += [word for pair in value.items() for word in ("--column", "=".join(pair))]
        else:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [value])]
    return project.command(name, *words)


def _on_labels(
    demand: Demand, evidence: Evidence, sample: LabelledSample, confidence: float
) -> GateResult:
    low, high = map(evidence.as_shown, gate_bounds(sample, confidence))
    unit = "pair" if evidence.draw.paired else "item"
    subject = Note("gate_figure", figure=demand.figure, count=len(sample.drawn), unit=unit)
    if not evidence.draw.paired or len(sample.drawn) or sample.undrawn:
        found = _compared(subject, low, high, demand.mark, "labels")
    else:
        found = _compared(Note("gate_nothing_changed"), low, high, demand.mark, "labels")
    # With nothing left to label, a loss that is shown fails unless it is shown to be small.
    if evidence.draw.paired and found.result == "undecided" and not sample.undrawn and high < 0:
        return replace(found, result="fail")
    return found


def _compared(
    subject: str, low: float, high: float, mark: float, basis: Literal["labels", "judge", "exact"]
) -> GateResult:
    found = f"{subject} is {low:.3f} to {high:.3f}"
    if high < mark:
        return GateResult("fail", f"{found}, under {mark:g}.", basis)
    if low >= mark:
        return GateResult("pass", f"{found}, at or above {mark:g}.", basis)
    return GateResult("undecided", f"{found}, which holds {mark:g}.", basis)


def _with_next_step(
    found: GateResult, demand: Demand, evidence: Evidence, confidence: float
) -> GateResult:
    sample, gaps = evidence.sample or evidence.unlabelled, evidence.passed_over
    if not sample.undrawn and not gaps:
        return replace(found, reason=f"{found.reason} {Note('gate_needs_items')}")
    mean = _likely_mean(evidence, sample, confidence)
    needed = labels_needed(sample, mean, evidence.as_score(demand.mark), confidence)
    more = min(max(needed - len(sample.drawn), 10), sample.undrawn) + gaps
    more *= evidence.draw.units.shape[1]
    words = [found.reason, *([Note("gate_passed_over", count=gaps)] if gaps else [])]
    words.append(Note("gate_next", count=more, step=demand.step))
    return replace(found, reason=" ".join(words), labels_needed=more, next=demand.step)


def _likely_mean(evidence: Evidence, sample: LabelledSample, confidence: float) -> float:
    """A guess to plan with: the labels' estimate once there are some, and else the judge's."""
    if len(sample.drawn) >= _FEWEST_TO_FORECAST:
        return interval(sample, confidence).value or 0.0
    scores = np.where(sample.drawable, sample.judged, sample.settled)
    if not (weights := np.where(np.isnan(scores), 0, sample.weight)).any():
        return 0.5
    rounded = np.nan_to_num(scores) if evidence.draw.paired else np.round(np.nan_to_num(scores))
    return float(np.average(rounded, weights=weights))

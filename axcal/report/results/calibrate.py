"""What `calibrate` returns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from axcal.certification.judge_run import JudgedItem, JudgeRun
from axcal.core.results import INLINE
from axcal.core.text import in_turn, plural, shorten
from axcal.project.loading import Project
from axcal.report.result import Result
from axcal.report.results.tune import confidence_line
from axcal.report.terminal.patterns import pattern_lines
from axcal.report.view import Block, Heading, Table, Text, nearby
from axcal.tuning.calibration import (
    JudgeCalibration,
    Tally,
)
from axcal.tuning.rewording import Rewordings, Suggestion

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False)
class CalibrateResult(Result):
    """`to_frame()` has a row for each item that some repeat got wrong."""

    data: Literal["tuning"] = "tuning"
    judges: dict[str, JudgeCalibration]
    rewordings: Rewordings | None = field(metadata=INLINE)
    _runs: list[JudgeRun]
    _project: Project

    @property
    def items(self) -> "pd.DataFrame":
        """Each item's truth, verdict and reason, for each judge and criterion."""
        import pandas as pd

        return pd.DataFrame([row.as_result(run.name) for run in self._runs for row in run.rows()])

    def _records(self) -> Sequence[object]:
        judges = self.judges.items()
        return [{"judge": n, **row.to_dict()} for n, j in judges for row in j.disagreements]

    def _view(self) -> list[Block]:
        return list(calibration_view(self.judges, self.rewordings, self._project))


_SHOWN = 8
"""Disagreements on the screen, shared among the judges."""


def calibration_view(
    judges: Mapping[str, JudgeCalibration], found: Rewordings | None, project: Project
) -> Iterator[Block]:
    for name, judge in judges.items():
        wrong = judge.disagreements
        title = f"{name}: {plural(len(wrong), 'disagreement')}, {plural(len(judge.flips), 'flip')}"
        yield Heading(title, "warn" if wrong else "good")
        yield from pattern_lines(judge.patterns, criteria=len(judge.criteria))
        counts = [
            (id, labels, *_shares(n), n.errors, n.flips)
            for id, kinds in judge.criteria.items()
            for labels, n in kinds.items()
        ]
        header = ("criterion", "labels", "bad caught", "good accepted", "errors", "flips")
        yield Table(header, [list(map(str, row)) for row in counts])
        for id, report in judge.confidence.items():
            yield confidence_line(id, report)
        if wrong and not (found and found.suggestions):
            yield _disagreements(wrong, max(2, _SHOWN // len(judges)))
    certify = project.command("certify")
    if found:
        yield from _rewordings(found, certify)
        return
    clean = not any(judge.disagreements for judge in judges.values())
    fix = "" if clean else "tighten the rubric or the judge and calibrate again, then "
    if tunable := [n for n, j in judges.items() if j.disagreements and project.judges[n].tunable]:
        fix = f"`{project.command('tune', '--judge', tunable[0])}`, or {fix}"
    yield Text(
        "Calibrated on the open items; nothing was issued. --json lists every item.", "quiet"
    )
    yield Text(f"Next: {fix}`{certify}`.")


def _shares(n: Tally) -> tuple[str, str]:
    if n.items is not None:
        return f"{n.right} of all {n.items} right", ""
    return f"{n.caught} of {n.bad}", f"{n.accepted} of {n.good}"


def _disagreements(rows: list[JudgedItem], most: int) -> Table:
    """Misses and false alarms of each criterion take turns, so that the first few show both."""
    kinds = defaultdict(list)
    for row in rows:
        verdicts = "/".join(dict.fromkeys(verdict.outcome for verdict in row.verdicts))
        reason = shorten(row.to_dict()["reason"], 90)
        line = [shorten(row.item.id, 36), row.criterion, row.case.truth, verdicts, reason]
        kinds[row.criterion, row.case.truth].append(line)
    header = ("item", "criterion", "truth", "verdicts", "the judge's reason")
    return Table(header, in_turn(kinds.values())[:most])


def _rewordings(found: Rewordings, certify: str) -> Iterator[Block]:
    for suggestion in found.suggestions:
        if not found.accepted or suggestion.number == found.accepted.number:
            yield from _suggestion(suggestion)
    yield from (Text(note, "warn") for note in found.notes)
    if found.accepted:
        path, version = nearby(found.accepted.output), found.accepted.rubric.version
        yield Text(f"Wrote version {version} to {path}. No certificate covers it yet.", "good")
        yield Text(f"Next: name it under `rubric`, relative to the config, and run `{certify}`.")
    elif found.suggestions:
        yield Text("Measured on the data that they came from, so gains are overstated.", "quiet")
        yield Text("Next: to take one, rerun with `--accept N -o FILE`.")
    elif not found.notes:
        yield Text("Nothing to suggest: no usable verdict on the open items is wrong.")


def _suggestion(s: Suggestion) -> Iterator[Block]:
    gain = s.fixed - s.broken - s.broken_elsewhere
    worth = "better" if gain > 0 else "worse" if gain else "no better"
    title = f"Suggestion {s.number}, for {s.criterion} under {s.judge}: {worth}"
    yield Heading(title, "good" if gain > 0 else "warn")
    yield Text(s.why, "quiet")
    for name, change in s.diff.items():
        if change.before:
            yield Text(f"- {name}: {change.before}", "bad")
        yield Text(f"+ {name}: {change.after}", "good")
    others = f", and {s.broken_elsewhere} on other criteria" if s.broken_elsewhere else ""
    yield Text(
        f"Bad caught {s.before.caught} → {s.after.caught} of {s.after.bad}; "
        f"good accepted {s.before.accepted} → {s.after.accepted} of {s.after.good}. "
        f"Items fixed {s.fixed}, broken {s.broken}{others}."
    )

"""Rewordings proposed from a judge's mistakes on tuning data, and measured on the same data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from axcal.certification.judge_run import JudgeRun, Row, new_judge_run
from axcal.core.rubric import Criterion
from axcal.models.base import ChatModel
from axcal.project.data import Data
from axcal.project.loading import Project
from axcal.running.runner import Runner
from axcal.tuning.asking import tighten
from axcal.tuning.calibration import run_calibration, tally
from axcal.tuning.rubric_edits import with_criterion


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """`before` and `after` are one judge's trials, on the same items, under the two wordings."""

    old: Criterion
    new: Criterion
    why: str
    before: JudgeRun
    after: JudgeRun

    def to_dict(self) -> dict[str, Any]:
        id, old, new = self.old.id, self.old.wording(), self.new.wording()
        pairs = zip(self.before.rows(), self.after.rows(), strict=True)
        moved = [(now.criterion == id, now.wrong) for was, now in pairs if was.wrong != now.wrong]
        return {
            "judge": self.before.name,
            "criterion": id,
            "why": self.why,
            "diff": {k: {"before": old[k], "after": new[k]} for k in old if old[k] != new[k]},
            "before": tally([row for row in self.before.rows() if row.criterion == id]),
            "after": tally([row for row in self.after.rows() if row.criterion == id]),
            "mended": moved.count((True, False)),
            "broken": moved.count((True, True)),
            # A judge reads all its criteria in one prompt.
            "broken_elsewhere": moved.count((False, True)),
        }


async def suggest_wording(
    project: Project, data: Data, runs: Sequence[JudgeRun], model: ChatModel, runner: Runner
) -> tuple[list[Suggestion], list[str]]:
    """Suggestions, and a note for each criterion that has mistakes but gets none.

    The trials must be on `data.tuning`. A rerun finds every call stored, and keeps the order.
    """
    # Items that were labelled for tuning only may be copies of certification items.
    held_out = {item.fingerprint() for item in data.certification.items}
    copies = {item.group for item in data.tuning.items if item.fingerprint() in held_out}
    suggestions, notes = [], []
    for run in runs:
        for old in project.criteria_of(run.name):
            rows = [r for r in run.rows() if r.criterion == old.id and r.item.group not in copies]
            wrong = sorted(filter(_misjudged, rows), key=lambda row: row.item.edit is not None)
            if not wrong:
                continue
            if not _reads_wording(run):
                notes.append(f"{run.name} never reads the wording of {old.id}, so none can help.")
                continue
            proposed = await tighten(old, wrong, model, runner.ask)
            if not proposed:
                notes.append(
                    f"The model gave no usable proposal for {old.id} ({run.name}). Its replies "
                    "are stored; change one of its `params` to ask anew."
                )
            for new, why in proposed.items():
                reworded = replace(project, rubric=with_criterion(project.rubric, new))
                after = new_judge_run(reworded, run.name, run.suite, tuning=True)
                await run_calibration(reworded, [after], runner)
                suggestions.append(Suggestion(old=old, new=new, why=why, before=run, after=after))
    return suggestions, notes


def _misjudged(row: Row) -> bool:
    return any(verdict.outcome not in (row.case.truth, "error") for verdict in row.verdicts)


def _reads_wording(run: JudgeRun) -> bool:
    call = next(iter(run.schedule.calls.values()))
    other = replace(call, criteria=tuple(replace(c, fails=c.fails + "?") for c in call.criteria))
    return not run.judge.exact and run.judge.request(call) != run.judge.request(other)

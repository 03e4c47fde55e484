"""Rewordings proposed from a judge's mistakes on tuning data, and measured on the same data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from axcal.certification.judge_run import JudgeRun, new_judge_run
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.results import HIDDEN
from axcal.core.rubric import Criterion, RubricInfo
from axcal.core.text import plural
from axcal.models.base import ChatModel
from axcal.project.data import Data
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner
from axcal.tuning.asking import tighten
from axcal.tuning.calibration import Tally, run_calibration, tally
from axcal.tuning.rubric_edits import with_criterion, write_next_version
from axcal.tuning.teaching import misjudged


@dataclass(frozen=True, kw_only=True)
class Change:
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A new wording, with one judge's counts on the same items `before` and `after` it.

    `fixed` items were wrong and are now right, and `broken` ones the reverse. A judge reads all
    its criteria in one prompt, so the others can break too: `broken_elsewhere`.
    """

    number: int
    judge: str
    criterion: str
    why: str
    diff: dict[str, Change]
    before: Tally
    after: Tally
    fixed: int
    broken: int
    broken_elsewhere: int
    new: Criterion = field(metadata=HIDDEN)


@dataclass(frozen=True, kw_only=True)
class Accepted:
    """The suggestion that was written to `output`, and the name, version and hash it has there."""

    number: int
    output: str
    rubric: RubricInfo


@dataclass(frozen=True, kw_only=True)
class Rewordings:
    """`notes` name the criteria that have mistakes but got no suggestion."""

    suggestions: list[Suggestion]
    models: dict[str, Spend]
    notes: list[Note]
    accepted: Accepted | None = None


def accept_suggestion(project: Project, found: Rewordings, number: int, output: Path) -> Rewordings:
    """Write one suggestion as the rubric's next version."""
    if not 1 <= number <= len(found.suggestions):
        made = plural(len(found.suggestions), "suggestion")
        raise InputError(f"--accept {number}: this run has {made}; see them with --suggest")
    file, new = project.config.rubric_file(project.folder), found.suggestions[number - 1].new
    info = write_next_version(project.rubric, file, new, output).info
    return replace(found, accepted=Accepted(number=number, output=str(output), rubric=info))


def suggesting_model(project: Project, name: str | None) -> ChatModel:
    """The model of that name, or the config's only one."""
    names = list(project.config.models)
    if name is None and len(names) != 1:
        what = f"choose one with --model: {', '.join(names)}" if names else "add one under `models`"
        raise InputError(f"{project.document.where('models')}: suggestions need a model; {what}")
    model = project.model(names[0] if name is None else name)
    model.prepare()
    return model


async def suggest_wording(
    project: Project, data: Data, runs: Sequence[JudgeRun], model: ChatModel, runner: Runner
) -> Rewordings:
    """The runs must be on `data.tuning`. A rerun finds every call stored, and keeps the order."""
    # Items that were labelled for tuning only may be copies of certification items.
    held_out = {item.fingerprint() for item in data.certification.items}
    copies = {item.group for item in data.tuning.items if item.fingerprint() in held_out}
    suggestions: list[Suggestion] = []
    notes = []
    for run in runs:
        for old in project.criteria_of(run.name):
            rows = [r for r in run.rows() if r.criterion == old.id and r.item.group not in copies]
            wrong = sorted(filter(misjudged, rows), key=lambda row: row.item.edit is not None)
            if not wrong:
                continue
            if old.kind != "pass_fail":
                notes.append(Note("only_conditions_reworded", criterion=old.id))
                continue
            if not _reads_wording(run):
                notes.append(Note("wording_unread", judge=run.name, criterion=old.id))
                continue
            proposed = await tighten(old, wrong, model, runner.ask)
            if not proposed:
                notes.append(Note("no_usable_proposal", judge=run.name, criterion=old.id))
            for new, why in proposed.items():
                reworded = replace(project, rubric=with_criterion(project.rubric, new))
                after = new_judge_run(reworded, run.name, run.suite, tuning=True)
                await run_calibration(reworded, [after], runner)
                suggestions.append(_measured(len(suggestions) + 1, old, new, why, run, after))
    models = {name: spend for name, spend in runner.spent.items() if name not in project.judges}
    return Rewordings(suggestions=suggestions, models=models, notes=notes)


def _measured(
    number: int, old: Criterion, new: Criterion, why: str, before: JudgeRun, after: JudgeRun
) -> Suggestion:
    id, was, now = old.id, old.wording(), new.wording()
    pairs = zip(before.rows(), after.rows(), strict=True)
    moved = [(b.criterion == id, b.wrong) for a, b in pairs if a.wrong != b.wrong]
    return Suggestion(
        number=number,
        judge=before.name,
        criterion=id,
        why=why,
        diff={k: Change(before=was[k], after=now[k]) for k in was if was[k] != now[k]},
        before=tally(before.observations(id)),
        after=tally(after.observations(id)),
        fixed=moved.count((True, False)),
        broken=moved.count((True, True)),
        broken_elsewhere=moved.count((False, True)),
        new=new,
    )


def _reads_wording(run: JudgeRun) -> bool:
    call = next(iter(run.schedule.calls.values()))
    other = replace(call, criteria=tuple(replace(c, fails=c.fails + "?") for c in call.criteria))
    return not run.judge.exact and run.judge.request(call) != run.judge.request(other)

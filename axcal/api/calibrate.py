"""`axcal calibrate`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from axcal.certification.judge_run import JudgeRun, new_judge_run
from axcal.core.errors import InputError
from axcal.core.results import INLINE
from axcal.core.text import plural
from axcal.formats.checklists import MARKDOWN
from axcal.formats.tables.reading import TableSource
from axcal.project.data import load_data
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result
from axcal.report.terminal.calibration import calibration_view
from axcal.report.view import Block
from axcal.running.sync import run_sync
from axcal.tuning.calibration import (
    JudgeCalibration,
    record_calibration,
    run_calibration,
    summarise,
    tuning_suite,
)
from axcal.tuning.rewording import Accepted, Rewordings, suggest_wording
from axcal.tuning.rubric_edits import write_next_version

if TYPE_CHECKING:
    import pandas as pd


def calibrate(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    suggest: bool = False,
    model: str | None = None,
    accept: int | None = None,
    output: str | PathLike[str] | None = None,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "CalibrateResult":
    """Run judges on the tuning data and list where they are wrong or flip, with their reasons.

    It issues nothing, and never shows a certification item. With `suggest`, `model` (one of the
    config's `models`, if it has several) proposes tighter conditions, and each proposal is
    measured. `accept` is the number of one to write to `output`, a new file, as the rubric's next
    version. Other arguments are those of `certify`.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    names, _ = project.select(judge)
    data = load_data(project)
    suggest = suggest or model is not None or accept is not None
    _check_acceptance(project, accept, output, fresh)
    if suggest and not data.tuning.items:
        raise InputError(
            f"{project.document.where()}: suggestions need tuning data, since the model must see "
            "no certification item, nor a variant of one; add `tuning: 0.3` or a tuning file"
        )
    adviser = project.model(_only_model(project) if model is None else model) if suggest else None
    suite = tuning_suite(project, data)
    runs = [new_judge_run(project, name, suite, tuning=True) for name in names]
    runner = project.runner(max_calls, max_cost)
    for run in runs:
        run.judge.prepare()

    async def work() -> Rewordings | None:
        async with runner:
            if adviser:
                adviser.prepare()
            await run_calibration(project, runs, runner, fresh=fresh)
            for name in names:
                record_calibration(project, data, name)
            return await suggest_wording(project, data, runs, adviser, runner) if adviser else None

    found = run_sync(work())
    if found and accept is not None and output is not None:
        if not 1 <= accept <= len(found.suggestions):
            made = plural(len(found.suggestions), "suggestion")
            raise InputError(f"--accept {accept}: this run has {made}; see them with --suggest")
        file, new = project.config.rubric_file(project.folder), found.suggestions[accept - 1].new
        info = write_next_version(project.rubric, file, new, Path(output)).info
        found = replace(found, accepted=Accepted(number=accept, output=str(output), rubric=info))
    return CalibrateResult(
        data="tuning" if data.tuning.items else "planted",
        judges={run.name: summarise(run, runner.spent[run.name]) for run in runs},
        rewordings=found,
        _runs=runs,
        _project=project,
    )


def _only_model(project: Project) -> str:
    if len(names := list(project.config.models)) != 1:
        what = f"choose one with --model: {', '.join(names)}" if names else "add one under `models`"
        raise InputError(f"{project.document.where('models')}: suggestions need a model; {what}")
    return names[0]


def _check_acceptance(
    project: Project, accept: int | None, output: str | PathLike[str] | None, fresh: bool
) -> None:
    if (accept is None) != (output is None):
        raise InputError("--accept N and -o FILE go together: a suggestion, and the file to write")
    if output is None:
        return
    if fresh:
        raise InputError("--fresh may change the suggestions; read them first, then --accept one")
    path = Path(output)
    suffix = (project.config.rubric_file(project.folder) or Path()).suffix.lower()
    if path.exists():
        raise InputError(f"{path}: already exists; name a new file for the new version")
    if any((path.suffix.lower() in kind) != (suffix in kind) for kind in (MARKDOWN, [".json"])):
        raise InputError(
            f"{path}: the rubric keeps its format; end the name in {suffix or '.yaml'}"
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class CalibrateResult(Result):
    """`to_frame()` has a row for each item that some repeat got wrong."""

    data: Literal["tuning", "planted"]
    judges: dict[str, JudgeCalibration]
    rewordings: Rewordings | None = field(metadata=INLINE)
    _runs: list[JudgeRun]
    _project: Project

    @property
    def items(self) -> "pd.DataFrame":
        """Each item's truth, verdict and reason, for each judge and criterion."""
        import pandas as pd

        return pd.DataFrame([item for run in self._runs for item in run.item_results()])

    def _records(self) -> Sequence[object]:
        judges = self.judges.items()
        return [{"judge": n, **row.to_dict()} for n, j in judges for row in j.disagreements]

    def _view(self) -> list[Block]:
        return list(calibration_view(self.judges, self.data, self.rewordings, self._project))

"""`axcal calibrate`."""

from os import PathLike
from pathlib import Path

from axcal.certificates.certifying import account_of, record_showing
from axcal.certification.judge_run import new_judge_run
from axcal.core.errors import InputError
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.results.calibrate import CalibrateResult
from axcal.running.runner import run_sync
from axcal.tuning.calibration import (
    JudgeCalibration,
    open_data,
    run_calibration,
    summarise,
    tuning_suite,
    with_descriptions,
)
from axcal.tuning.rewording import Rewordings, accept_suggestion, suggest_wording, suggesting_model
from axcal.tuning.rubric_edits import check_next_version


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
) -> CalibrateResult:
    """Run judges on the open items, and list where they are wrong or flip, with their reasons.

    It issues nothing, and never shows a sealed item.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        suggest: Have a model describe each pattern and propose tighter conditions; measure those.
        model: That model, if the config's `models` has several.
        accept: The number of a proposal to write as the rubric's next version.
        output: A new file for that version.
        fresh: Ask again for verdicts that are stored.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
        good: A table or a path in place of the config's `good`.
        labelled: The same for `labelled`.
        labels: The same for `labels`.
        tuning: The same for `tuning`.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    names, _ = project.select(judge)
    if (accept is None) != (output is None):
        raise InputError("--accept N and -o FILE go together: a suggestion, and the file to write")
    if output is not None:
        if fresh:
            raise InputError(
                "--fresh may change the suggestions; read them first, then --accept one"
            )
        check_next_version(project.config.rubric_file(project.folder), Path(output))
    account = account_of(project)
    data, suggest = open_data(account), suggest or model is not None or accept is not None
    adviser = suggesting_model(project, model) if suggest else None
    suite, runner = tuning_suite(project, data), project.runner(max_calls, max_cost)
    runs = [new_judge_run(project, name, suite, tuning=True) for name in names]
    for run in runs:
        run.judge.prepare()

    judges: dict[str, JudgeCalibration] = {}

    async def work() -> Rewordings | None:
        async with runner:
            await run_calibration(project, runs, runner, fresh=fresh)
            record_showing(account, names, compares=suggest)
            for run in runs:
                own = summarise(run, runner.spent[run.name], account)
                judges[run.name] = await with_descriptions(own, adviser, runner) if adviser else own
            return await suggest_wording(project, data, runs, adviser, runner) if adviser else None

    found = run_sync(work())
    if found and accept is not None and output is not None:
        found = accept_suggestion(project, found, accept, Path(output))
    return CalibrateResult(
        judges=judges,
        rewordings=found,
        _runs=runs,
        _project=project,
    )

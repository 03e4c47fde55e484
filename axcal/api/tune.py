"""`axcal tune`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from axcal.certificates.certifying import account_of
from axcal.core.errors import InputError
from axcal.core.text import several
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import check_report, write_page
from axcal.report.results.tune import TuneResult
from axcal.running.runner import run_sync
from axcal.tuning.calibration import open_data
from axcal.tuning.tuner import Tuner, choose_judges


def tune(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    method: str | Sequence[str] | None = None,
    apply: bool = False,
    model: str | None = None,
    example_tokens: int | None = None,
    report: str | PathLike[str] | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> TuneResult:
    """Learn from the open items, and write what helps each judge to `tuned/NAME.yaml`.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        method: Try just these, even if the judge looks good: `guidance`, `examples` or `both` for
            an LLM judge, `threshold` for one that gives scores, `stack` or `cascade` for those.
        apply: Set `tuned: true` in the config's file.
        model: The one of the config's `models` that writes guidance. By default it is the only
            one, or else the judge's own.
        example_tokens: The most that examples add to a prompt; by default room for five.
        report: A file for an HTML page of what was learned.
        dry_run: Count the most that it would spend; make no call.
        fresh: Ask again for verdicts that are stored.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
        good: A table or a path in place of the config's `good`.
        labelled: The same for `labelled`.
        labels: The same for `labels`.
        tuning: The same for `tuning`.
    """
    load = partial(load_project, config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    project, methods = load(), several(method)
    if apply and isinstance(config, Mapping):
        raise InputError("`apply` edits a config file; in a mapping, set `tuned: True` yourself")
    if report:
        check_report(Path(report), *project.files)
    names, account = choose_judges(project, judge, methods), account_of(project)
    data = open_data(account)
    if model is None and len(project.config.models) == 1:
        [model] = project.config.models
    tuner = Tuner(
        load=load,
        account=account,
        runner=project.runner(0 if dry_run else max_calls, max_cost),
        methods=methods,
        writer=None if model is None else project.model(model),
        example_tokens=example_tokens,
        fresh=fresh,
    )
    judges = run_sync(tuner.estimate(names) if dry_run else tuner.tune(names, apply=apply))
    models = {name: spend for name, spend in tuner.runner.spent.items() if name not in judges}
    result = TuneResult(
        judges=judges, models=models, notes=data.notes, dry_run=dry_run, _project=project
    )
    if report and not dry_run:
        write_page(result._page(), Path(report))
        result = replace(result, report=str(report))
    return result

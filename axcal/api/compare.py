"""`axcal compare`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Requirements
from axcal.core.errors import InputError
from axcal.core.policy import Level
from axcal.experiments.grading import RunComparer
from axcal.experiments.pairs import PairedRuns
from axcal.experiments.spot_check import Releases, SpotCheck
from axcal.formats.tables.reading import TableSource
from axcal.grading.gate import check_margin, command_for
from axcal.grading.grader import Grader
from axcal.grading.release import LabelSource, Release
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import check_report, write_page
from axcal.report.monitoring.announcing import announce_findings
from axcal.report.results.compare import CompareResult
from axcal.running.runner import run_sync


def compare(
    items: TableSource,
    config: ConfigSource = ".",
    *,
    new: TableSource | None = None,
    baseline: str | None = None,
    condition: str | None = None,
    judge: str | None = None,
    margin: float = 0.1,
    no_worse: bool = False,
    judge_only: bool = False,
    labels: LabelSource | None = None,
    random_labels: bool = False,
    columns: Mapping[str, str] | None = None,
    require: Literal["provisional", "certified"] = "provisional",
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    report: str | PathLike[str] | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> CompareResult:
    """Grade runs with certified judges, and say whether a condition beats the baseline.

    Args:
        items: Runs that each carry a `scenario` and a `condition`; with `new`, the last release.
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        new: This release's items. Neither release needs those two columns.
        baseline: The condition to compare with.
        condition: The other one, where the runs have several.
        judge: Only this judge, and its criteria.
        margin: The largest difference that does not matter: in pass rate, or as a share of a scale.
        no_worse: The result is true only when people's labels rule out a loss beyond the margin.
        judge_only: Gate on the judge's own figures.
        labels: A spot check's filled sheet or download, or other labels by id; one or several.
        random_labels: Vouch that the labels which axcal did not draw are a random sample.
        columns: The header of each field, beside those in the config.
        require: The least status that will do.
        min_level: The least level that will do, whatever the config asks.
        allow_unlevelled: Let a certificate on examples or a program's labels meet that level.
        report: A file for an HTML page.
        dry_run: Count the calls, tokens and price; make no call.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.

    Raises:
        NotCertifiedError: With no call made, unless a valid certificate covers each criterion.
    """
    check_margin(margin)
    if new is None and baseline is None:
        raise InputError("name the baseline condition with --baseline, or give two files: OLD NEW")
    project = load_project(config)
    if report:
        check_report(Path(report), *project.files)
    required = Requirements(status=require, min_level=min_level, allow_unlevelled=allow_unlevelled)
    sources = [list(x) if isinstance(x, Iterator) else x for x in (items, new) if x is not None]
    release = Release(project, labels, random_labels)
    if release.has_labels_to_keep and not dry_run:
        read = Releases(sources=sources, columns=columns, baseline=baseline, condition=condition)
        SpotCheck(project, read, labels)  # It keeps them, whether or not a judge may grade.
    grader = Grader(project, judge, required, "compare", judge_only=judge_only)
    runner = project.runner(max_calls, max_cost)
    paired = PairedRuns(release, sources, baseline, condition, columns)
    comparer, criteria = RunComparer(grader, paired, margin), {}
    if not dry_run:
        run_sync(comparer.run(runner))
        asked = {"baseline": baseline, "condition": condition, "columns": columns, "judge": judge}
        step = command_for(project, "review", sources, {"margin": margin, **asked})
        criteria = comparer.criteria(
            comparer.gates(step, judge_only=judge_only) if no_worse else {}
        )
        comparer.notes[:0] = announce_findings(project, comparer.keep())
    result = CompareResult(
        baseline=comparer.names[0],
        condition=comparer.names[1],
        paired_by=paired.paired_by,
        margin=margin,
        n=len(comparer.runs),
        rubric=project.rubric.info,
        criteria=criteria,
        contamination=comparer.contamination,
        notes=comparer.notes,
        judges=grader.estimate(comparer.items, runner) if dry_run else runner.spent,
        _changes=comparer.changes,
    )
    if report and not dry_run:
        write_page(result._page(), Path(report))
        return replace(result, report=str(report))
    return result

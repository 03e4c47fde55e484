"""`axcal grade`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Requirements
from axcal.core.errors import InputError
from axcal.core.policy import Level
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, write_table
from axcal.grading.gate import Marks, command_for
from axcal.grading.grader import Grader
from axcal.grading.release import LabelSource, Release
from axcal.grading.table import TableGrader, check_verdict_file
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import check_report, write_page
from axcal.report.monitoring.announcing import announce_findings
from axcal.report.results.grade import GradeResult
from axcal.report.terminal.text import show
from axcal.report.view import Text
from axcal.running.runner import run_sync


def grade(
    items: TableSource,
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    name: str | None = None,
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    labels: LabelSource | None = None,
    random_labels: bool = False,
    columns: Mapping[str, str] | None = None,
    min_pass_rate: float | None = None,
    min_score: float | Mapping[str, float] | None = None,
    judge_only: bool = False,
    by: str | Sequence[str] = (),
    by_turn: bool = False,
    require: Literal["provisional", "certified"] = "provisional",
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    dry_run: bool = False,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> GradeResult:
    """Grade items with certified judges.

    Args:
        items: The responses, as a table or its path.
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        judge: Only this judge, and its criteria.
        name: Keep the run's totals under this name, for `monitor`.
        output: A file for a row for each verdict.
        report: A file for an HTML page.
        labels: A spot check's filled sheet or download, or other labels by id; one or several.
        random_labels: Vouch that the labels which axcal did not draw are a random sample.
        columns: The header of each field, beside those in the config.
        min_pass_rate: The result is true only when people's labels show that rate is reached.
        min_score: The same for a scale, a pair or a checklist: one mark, or one for each criterion.
        judge_only: Gate on the judge's own figures.
        by: Columns to give pass rates for each value of.
        by_turn: Grade each turn of a conversation apart.
        require: The least status that will do.
        min_level: The least level that will do, whatever the config asks.
        allow_unlevelled: Let a certificate on examples or a program's labels meet that level.
        dry_run: Count the calls, tokens and price; make no call.
        fresh: Ask again for verdicts that are stored.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.

    Raises:
        NotCertifiedError: With no call made, unless a valid certificate covers each criterion.
    """
    if name is not None and not name.strip():
        raise InputError("--name is empty; give a name such as a date or a version")
    marks = Marks(min_pass_rate, min_score)
    project = load_project(config)
    required = Requirements(status=require, min_level=min_level, allow_unlevelled=allow_unlevelled)
    source = list(items) if isinstance(items, Iterator) else items
    release = Release(project, labels, random_labels)
    if release.has_labels_to_keep and not dry_run:
        # This comes first, as they seal items, and a new judge needs them to be certified.
        from axcal.experiments.spot_check import Releases, SpotCheck

        SpotCheck(project, Releases(sources=[source], columns=columns, by_turn=by_turn), labels)
    grader = Grader(project, judge, required, "grade", fresh=fresh, judge_only=judge_only)
    runner = project.runner(max_calls, max_cost)
    if output:
        check_output(Path(output), source, labels, *project.files)
        check_verdict_file(Path(output))
    if report:
        check_report(Path(report), *project.files)
    headers = {**project.config.columns, **(columns or {})}
    table = TableGrader(grader, release, [by] if isinstance(by, str) else by, headers)
    read = partial(project.reader.stream, source, columns=columns, by_turn=by_turn)
    notes = list(grader.warnings)
    notes += table.check(read(notes=notes))
    asked = {"columns": columns, "by_turn": by_turn, "judge": judge}
    step = command_for(project, "review", [source], vars(marks) | asked)
    demands = marks.demands(grader.criteria, step, judge_only=judge_only)
    notes += marks.notes(grader.criteria, demands)
    result = GradeResult(
        n=table.count,
        rubric=project.rubric.info,
        min_pass_rate=min_pass_rate,
        min_score=min_score,
        notes=notes,
        judges=runner.spent,
        _table=table,
    )
    if dry_run:
        return replace(result, judges=grader.estimate(read(), runner))

    show([Text(note, "warn") for note in notes], stderr=True)
    run_sync(table.run(read, runner))
    criteria, slices = table.criteria(demands), table.slices()
    notes[:0] = announce_findings(project, table.keep(criteria, name))
    result = replace(result, criteria=criteria, by=slices or None, groups=table.groups)
    if output:
        write_table(Path(output), (row.to_dict() for row in table.rows))
        result = replace(result, output=str(output))
    if report:
        write_page(result._page(), Path(report))
        result = replace(result, report=str(report))
    return result

"""`axcal compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Literal

from axcal.certificates.gate import Requirements, check_gate
from axcal.core.errors import InputError
from axcal.core.policy import Level
from axcal.experiments.contamination import RubricPhrases, contamination
from axcal.experiments.grading import RunComparer
from axcal.experiments.releases import pair_releases, release_names
from axcal.experiments.results import Comparison
from axcal.experiments.runs import as_run, choose, paired
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource
from axcal.grading.grader import Grader
from axcal.grading.results import exit_code_of
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import Page, check_report, plain_page, write_page
from axcal.report.result import Result
from axcal.report.terminal.comparison import comparison_blocks, comparison_cases
from axcal.report.view import Block, GateCase, Text, nearby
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
    columns: Mapping[str, str] | None = None,
    require: Literal["provisional", "certified"] = "provisional",
    min_level: Level | None = None,
    allow_unlevelled: bool = False,
    report: str | PathLike[str] | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "CompareResult":
    """Grade runs under a valid certificate, and say whether a condition beats the baseline.

    Each item carries a `scenario` and a `condition`. `condition` picks one where several are not
    the baseline. `margin` is the largest difference in pass rate that does not matter. Raises
    NotCertifiedError, with no call made, when no certificate covers the rubric.

    With `new`, this release's items are compared with the last one's, `items`, and need neither
    column. With `no_worse`, the result is true only when a loss beyond the margin is ruled out.
    """
    if not 0 < margin < 1:
        raise InputError(f"margin is {margin}; expected a difference in pass rate, such as 0.1")
    if new is None and baseline is None:
        raise InputError("name the baseline condition with --baseline, or give two files: OLD NEW")
    project = load_project(config)
    if report:
        check_report(Path(report))
        check_output(Path(report), *project.files, table=False)
    gate = check_gate(
        project,
        judge,
        Requirements(status=require, min_level=min_level, allow_unlevelled=allow_unlevelled),
    )
    grader, runner = Grader(gate, "compare"), project.runner(max_calls, max_cost)
    read, paired_by = project.reader.items(items, columns=columns, check_groups=False), None
    notes = [*gate.warnings, *read.notes]
    if new is None:
        every = [as_run(item) for item in read.items]
        names = choose(every, str(baseline), condition)
    else:
        later = project.reader.items(new, columns=columns, check_groups=False)
        names = release_names(items, new, baseline, condition)
        every, paired_by = pair_releases(read.items, later.items, names)
        notes += later.notes
    runs, left_out = paired(every, names)
    findings = contamination(runs, RubricPhrases(project.rubric.criteria))
    if paired_by:  # Releases are meant to differ, and their agents run where they always do.
        findings = [finding for finding in findings if finding.kind == "rubric_wording"]
    elif not any(run.manifest for run in runs):
        left_out.append("The runs have no manifests, so their models and tools were not compared.")
    comparer = RunComparer(
        grader=grader, every=every, runs=runs, names=names, margin=margin, releases=bool(paired_by)
    )
    result = CompareResult(
        baseline=names[0],
        condition=names[1],
        paired_by=paired_by,
        margin=margin,
        n=len(runs),
        rubric=project.rubric.info,
        criteria={} if dry_run else run_sync(comparer.compare(runner, gated=no_worse)),
        contamination=findings,
        notes=[*notes, *left_out, *comparer.likeness.warnings()],
        judges=grader.estimate(comparer.items, runner) if dry_run else runner.spent,
    )
    if report and not dry_run:
        write_page(result._page(), Path(report))
        return replace(result, report=str(report))
    return result


@dataclass(frozen=True, kw_only=True, repr=False)
class CompareResult(Comparison, Result):
    """`to_frame()` has a row for each criterion and scenario."""

    @property
    def exit_code(self) -> int:
        """That of the gate under `no_worse`, and otherwise 1 if a criterion `hurts`."""
        if gates := [c.gate for c in self.criteria.values() if c.gate]:
            return exit_code_of(gates)
        return int(any(c.decision == "hurts" for c in self.criteria.values()))

    def _records(self) -> Sequence[object]:
        return [
            {"criterion": id, "scenario": name, "difference": scenario.difference.value}
            | {"low": scenario.difference.low, "high": scenario.difference.high}
            | {
                f"{side}_{outcome}": count
                for side, condition in (("baseline", self.baseline), ("condition", self.condition))
                for outcome, count in scenario.counts[condition].items()
            }
            for id, criterion in self.criteria.items()
            for name, scenario in criterion.scenarios.items()
        ]

    def _cases(self) -> list[GateCase]:
        return comparison_cases(self)

    def _view(self) -> list[Block]:
        report = [Text(f"Report: {nearby(self.report)}", "quiet")] if self.report else []
        return [*comparison_blocks(self), *report]

    def _page(self) -> Page:
        return plain_page(comparison_blocks(self, whole=True))

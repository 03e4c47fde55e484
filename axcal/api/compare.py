"""`axcal compare`."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from axcal.core.errors import InputError
from axcal.experiments.comparison import DecisionRule
from axcal.experiments.contamination import RubricPhrases, contamination
from axcal.experiments.grading import compare_runs, queue
from axcal.experiments.results import Comparison
from axcal.experiments.runs import as_run, choose, paired
from axcal.formats.tables.reading import TableSource
from axcal.grading.grader import Grader
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import Page, check_report, plain_page, write_page
from axcal.report.result import Result
from axcal.report.terminal.comparison import comparison_blocks, comparison_cases
from axcal.report.view import Block, GateCase, Text, nearby
from axcal.running.sync import run_sync


def compare(
    items: TableSource,
    config: ConfigSource = ".",
    *,
    baseline: str,
    condition: str | None = None,
    judge: str | None = None,
    margin: float = 0.1,
    require: Literal["provisional", "certified"] = "provisional",
    report: str | PathLike[str] | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "CompareResult":
    """Grade runs under a valid certificate, and say whether a condition beats the baseline.

    Each item carries a `scenario` and a `condition`. `condition` picks one where several are not
    the baseline. `margin` is the largest difference in pass rate that does not matter. Raises
    NotCertifiedError, with no call made, when no certificate covers the rubric.
    """
    if not 0 < margin < 1:
        raise InputError(f"margin is {margin}; expected a difference in pass rate, such as 0.1")
    if report:
        check_report(Path(report))
    project = load_project(config)
    grader, runner = Grader(project, judge, require=require), project.runner(max_calls, max_cost)
    read = project.reader.items(items, check_groups=False)
    every = [as_run(item) for item in read.items]
    names = choose(every, str(baseline), condition)
    runs, notes = paired(every, names)
    # Conditions that are compared in calls of their own still share the risk of a false finding.
    comparisons = len(grader.judges) * (len({run.condition for run in every}) - 1)
    rule = DecisionRule(margin=margin, comparisons=comparisons)
    result = CompareResult(
        baseline=names[0],
        condition=names[1],
        margin=margin,
        n=len(runs),
        rubric=project.rubric.stamp(),
        criteria={} if dry_run else run_sync(compare_runs(grader, runs, names, rule, runner)),
        contamination=contamination(runs, RubricPhrases(project.rubric.criteria)),
        notes=[*read.notes, *notes],
        judges=grader.estimate(queue(grader, runs), runner) if dry_run else runner.spent,
    )
    if report and not dry_run:
        write_page(result._page(), Path(report))
        return replace(result, report=str(report))
    return result


@dataclass(frozen=True, kw_only=True, repr=False)
class CompareResult(Comparison, Result):
    """`to_frame()` has a row for each criterion and scenario. It exits 1 if a criterion `hurts`."""

    @property
    def exit_code(self) -> int:
        return int(any(c.decision == "hurts" for c in self.criteria.values()))

    def _records(self) -> list[dict[str, Any]]:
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

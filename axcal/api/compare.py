"""`axcal compare`."""

from collections.abc import Sequence
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from axcal.core.errors import InputError
from axcal.core.text import listing, plural
from axcal.experiments.comparison import Terms, compare_criterion
from axcal.experiments.contamination import Wording, contamination
from axcal.experiments.runs import Recorded, RunGrader, as_run, choose, paired, refuse_mixed_stamps
from axcal.formats.items import read_items
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.page import Page, check_report, plain_page, write_page
from axcal.report.result import SummaryResult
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
    grader, settings = RunGrader(project, judge, require=require), project.config
    read = read_items(
        items,
        columns=settings.columns,
        criteria=project.rubric.ids,
        fail=settings.fail_label,
        check_groups=False,
    )
    every = [as_run(item) for item in read.items]
    names = choose(every, str(baseline), condition)
    refuse_mixed_stamps(run for run in every if run.condition in names)
    runs, unpaired = paired(every, names)
    if all(run.ending != "finished" for run in runs):
        raise InputError("no run finished, so there is nothing to compare; mend the agent first")

    # Conditions that are compared in calls of their own still share the risk of a false finding.
    comparisons = len(grader.judges) * (len({run.condition for run in every}) - 1)
    runner, criteria = project.runner(max_calls, max_cost), {}
    if dry_run:
        spent = grader.estimate(grader.queue(runs), runner)
    else:
        for id, scenarios in run_sync(grader.tally(runs, names, runner)).items():
            held = grader.certificates[id]
            terms = Terms(
                margin=margin,
                confidence=settings.policy.of(id).confidence,
                comparisons=comparisons,
                judge_rates=held.criteria[id].rates,
            )
            about = {"judge": grader.judges[id], "status": grader.status(id)}
            about["certificate"] = held.digest
            criteria[id] = compare_criterion(scenarios, names, terms) | about
        spent = runner.spent
    findings = contamination(runs, Wording(project.rubric.criteria))
    result = CompareResult(
        {
            "baseline": names[0],
            "condition": names[1],
            "margin": margin,
            "n": len(runs),
            "rubric": project.rubric.stamp(),
            "criteria": criteria,
            "contamination": [asdict(finding) for finding in findings],
            "notes": [*read.notes, *_notes(runs, unpaired)],
            "judges": {name: spend.to_dict() for name, spend in spent.items()},
        }
    )
    if report and not dry_run:
        write_page(result._page(), Path(report))
        result._summary["report"] = str(report)
    return result


def _notes(runs: Sequence[Recorded], unpaired: list[str]) -> list[str]:
    notes = []
    if unpaired:
        notes.append(f"Left out, as only one condition ran them: {listing(unpaired)}.")
    if not any(run.manifest for run in runs):
        notes.append("The runs have no manifests, so their models and tools were not compared.")
    if partial := [run.item.id for run in runs if run.manifest.get("left_out")]:
        notes.append(
            f"The judge did not see binary or very large files of {plural(len(partial), 'run')}: "
            f"{listing(partial, 3)}."
        )
    return notes


class CompareResult(SummaryResult):
    """`to_frame()` has a row for each criterion and scenario. It exits 1 if a criterion `hurts`."""

    @property
    def exit_code(self) -> int:
        return int(any(c["decision"] == "hurts" for c in self._summary["criteria"].values()))

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"criterion": id, "scenario": name, "difference": scenario["difference"]["value"]}
            | {bound: scenario["difference"][bound] for bound in ("low", "high")}
            | {
                f"{side}_{outcome}": count
                for side in ("baseline", "condition")
                for outcome, count in scenario["counts"][self._summary[side]].items()
            }
            for id, criterion in self._summary["criteria"].items()
            for name, scenario in criterion["scenarios"].items()
        ]

    def _cases(self) -> list[GateCase]:
        return comparison_cases(self._summary)

    def _view(self) -> list[Block]:
        blocks, report = comparison_blocks(self._summary), self._summary.get("report")
        return [*blocks, Text(f"Report: {nearby(report)}", "quiet")] if report else blocks

    def _page(self) -> Page:
        return plain_page(comparison_blocks(self._summary, whole=True))

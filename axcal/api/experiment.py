"""`axcal experiment`."""

import shlex
from collections import Counter
from os import PathLike
from pathlib import Path

from axcal.experiments.agents import AgentRunner
from axcal.experiments.design import read_design, schedule
from axcal.experiments.runs import ENDINGS
from axcal.formats.items import write_items
from axcal.formats.outputs import check_output
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.results.compare import ExperimentResult
from axcal.report.view import nearby
from axcal.running.runner import run_sync


def experiment(
    file: str | PathLike[str] = ".",
    *,
    output: str | PathLike[str] | None = None,
    config: ConfigSource | None = None,
    trials: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
) -> ExperimentResult:
    """Run an agent on every scenario under every condition, and write the runs as items.

    Args:
        file: An experiment file, or the folder of an `experiment.yaml`.
        output: The file for the items; by default `runs.jsonl` beside it.
        config: Gives the rubric, which the agent must not see; by default the one beside it.
        trials: Runs of each scenario and condition, in place of the file's.
        fresh: Make stored runs again.
        dry_run: Count the runs and check the set-up; run nothing.
    """
    path = (Path(file) / "experiment.yaml" if Path(file).is_dir() else Path(file)).absolute()
    design, folder = read_design(path), path.parent
    target = folder / "runs.jsonl" if output is None else Path(output)
    project = None
    if config is not None or (folder / "axcal.yaml").is_file():
        project = load_project(folder if config is None else config)
    runs = schedule(design, design.trials if trials is None else trials)
    check_output(target, path, design.files, project.files if project else ())
    agents = AgentRunner(design, folder, project.rubric if project else None)
    due = [run for run in runs if fresh or not agents.file_of(run).exists()]
    recorded = []
    if not dry_run:
        run_sync(agents.run_all(due))
        recorded = agents.recorded(runs)
        write_items(target, (run.item for run in recorded))
    endings = Counter((run.condition, run.ending) for run in recorded)
    first, second, *more = design.conditions
    words = [nearby(target), "--baseline", first, *(["--condition", second] if more else [])]
    return ExperimentResult(
        runs=len(runs),
        reused=len(runs) - len(due),
        output=None if dry_run else str(target),
        conditions={c: {e: endings[c, e] for e in ENDINGS} for c in design.conditions},
        contamination=agents.contamination(recorded),
        notes=agents.notes,
        _runs=recorded,
        _next=_comparing(project, words),
    )


def _comparing(project: Project | None, words: list[str]) -> str:
    if not project:
        return f"axcal compare {shlex.join(words)}"
    return ("" if project.judges else "add a judge, then run ") + project.command("compare", *words)

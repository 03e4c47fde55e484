"""`axcal experiment`."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.core.items import SAVED_WORKSPACE
from axcal.core.text import listing, plural, shorten
from axcal.experiments.agents import AgentRunner, preflight
from axcal.experiments.contamination import Finding, RubricPhrases, contamination
from axcal.experiments.design import read_design, schedule
from axcal.experiments.runs import ENDINGS, RecordedRun, as_run
from axcal.experiments.workspace import split_path
from axcal.formats.items import read_items, write_items
from axcal.formats.outputs import check_output
from axcal.project.loading import ConfigSource, load_project
from axcal.report.result import Result
from axcal.report.terminal.comparison import contamination_blocks
from axcal.report.view import Block, Heading, Table, Text, nearby
from axcal.running.runner import run_sync


def experiment(
    file: str | PathLike[str] = ".",
    *,
    output: str | PathLike[str] | None = None,
    config: ConfigSource | None = None,
    trials: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
) -> "ExperimentResult":
    """Run an agent on every scenario under every condition, and write the runs as items.

    `file` is an experiment file, or the folder of an `experiment.yaml`. The items go to `output`,
    by default `runs.jsonl` beside it. Stored runs are reused unless `fresh`. `config`, by default
    the `axcal.yaml` beside the file, gives the rubric whose wording the agent must not see.
    """
    path = (Path(file) / "experiment.yaml" if Path(file).is_dir() else Path(file)).absolute()
    design, folder = read_design(path), path.parent
    target = folder / "runs.jsonl" if output is None else Path(output)
    notes, wording, inputs, project = [], RubricPhrases(()), [], None
    if config is not None or (folder / "axcal.yaml").is_file():
        project = load_project(folder if config is None else config)
        wording, inputs = RubricPhrases(project.rubric.criteria), project.files
    else:
        notes.append("No rubric was found, so its wording was not looked for; give --config.")
    runs = schedule(design, design.trials if trials is None else trials)
    check_output(target, path, *inputs, design.files)
    found = preflight(design, wording, folder)
    if (hidden := split_path(folder)[1]) and "PATH" not in design.agent.inherit:
        notes.append(f"Left off the agent's PATH, unless you `inherit` it: {listing(hidden, 3)}.")

    agents = AgentRunner(design, folder, wording)
    due = [run for run in runs if fresh or not agents.file_of(run).exists()]
    recorded: list[RecordedRun] = []
    if not dry_run:
        run_sync(agents.run_all(due))
        items = read_items([agents.stored(run) for run in runs]).items
        write_items(target, items)
        recorded = [as_run(item) for item in items]
        if older := sum(SAVED_WORKSPACE not in item.metadata for item in items):
            notes.append(
                f"The workspaces of {plural(older, 'stored run')} were not kept, so a `command` "
                "judge gets only the changed files; --fresh makes them again."
            )
    endings = Counter((run.condition, run.ending) for run in recorded)
    first, second, *more = design.conditions
    words = [nearby(target), "--baseline", first, *(["--condition", second] if more else [])]
    return ExperimentResult(
        runs=len(runs),
        reused=len(runs) - len(due),
        output=None if dry_run else str(target),
        conditions={c: {e: endings[c, e] for e in ENDINGS} for c in design.conditions},
        contamination=list(dict.fromkeys([*found, *contamination(recorded, wording)])),
        notes=notes,
        _runs=recorded,
        _next=project.command("compare", *words)
        if project
        else f"axcal compare {shlex.join(words)}",
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class ExperimentResult(Result):
    """`to_frame()` has a row for each run. The exit code is 2 when none of them finished."""

    runs: int
    reused: int
    output: str | None
    conditions: dict[str, dict[str, int]]
    contamination: list[Finding]
    notes: list[str]
    _runs: list[RecordedRun]
    _next: str

    @property
    def exit_code(self) -> int:
        return 2 if self._runs and all(run.ending != "finished" for run in self._runs) else 0

    def _records(self) -> Sequence[object]:
        return [
            {"id": run.item.id}
            | {key: run.item.metadata[key] for key in ("scenario", "condition", "trial", "ending")}
            | {key: run.manifest[key] for key in ("seconds", "problem")}
            for run in self._runs
        ]

    def _view(self) -> list[Block]:
        due, stored = plural(self.runs - self.reused, "run"), self.reused
        remarks = [
            *contamination_blocks(self.contamination),
            *(Text(n, "quiet") for n in self.notes),
        ]
        if self.output is None:
            return [Heading(f"Dry run: {due} to make, {stored:,} stored"), *remarks]
        rows = [[name, *map(str, by.values())] for name, by in self.conditions.items()]
        if lost := [run for run in self._runs if run.ending != "finished"]:
            cause = f"{lost[0].manifest['problem']} {lost[0].manifest['stderr'][-200:]}"
            count = plural(len(lost), "unfinished run")
            remarks.insert(
                0, Text(f"{count} will pass nothing. One: {shorten(cause, 240)}", "warn")
            )
        step = "fix the agent, then add --fresh" if self.exit_code else self._next
        return [
            Heading(f"Made {due} and reused {stored:,}", "bad" if self.exit_code else "plain"),
            Table(("condition", "finished", "crashed", "timed out"), rows),
            *remarks,
            Text(f"Next: {step}"),
        ]

"""`axcal experiment`."""

import getpass
import shlex
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.text import listing, plural, shorten
from axcal.experiments.agents import Harness
from axcal.experiments.contamination import (
    Finding,
    Wording,
    contamination,
    telling_path,
    telling_user,
)
from axcal.experiments.design import Design, read_design, schedule
from axcal.experiments.runs import ENDINGS, Recorded, as_run
from axcal.experiments.workspace import split_path
from axcal.formats.items import read_items, write_items
from axcal.formats.outputs import check_output
from axcal.project.loading import ConfigSource, load_project
from axcal.report.result import SummaryResult
from axcal.report.terminal.comparison import contamination_blocks
from axcal.report.view import Block, Heading, Table, Text, nearby
from axcal.running.sync import run_sync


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
    notes, wording, inputs = [], Wording(()), []
    if config is not None or (folder / "axcal.yaml").is_file():
        project = load_project(folder if config is None else config)
        wording, inputs = Wording(project.rubric.criteria), list(project.sources.values())
    else:
        notes.append("No rubric was found, so its wording was not looked for; give --config.")
    runs = schedule(design, design.trials if trials is None else trials)
    layers = [design.agent, *design.scenarios.values(), *design.conditions.values()]
    check_output(target, path, *inputs, [f for layer in layers for f in layer.layout().values()])
    found = _preflight(design, wording, folder)
    if (hidden := split_path(folder)[1]) and "PATH" not in design.agent.inherit:
        notes.append(f"Left off the agent's PATH, unless you `inherit` it: {listing(hidden, 3)}.")

    harness = Harness(design, folder, wording)
    due = [run for run in runs if fresh or not harness.file_of(run).exists()]
    summary: dict[str, Any] = {"runs": len(runs), "reused": len(runs) - len(due), "output": None}
    recorded: list[Recorded] = []
    if not dry_run:
        for run in due:
            # Or a fresh start that is interrupted would resume with the old runs among the new.
            harness.file_of(run).unlink(missing_ok=True)
        run_sync(harness.run_all(due))
        items = read_items([harness.stored(run) for run in runs]).items
        write_items(target, items)
        recorded, summary["output"] = [as_run(item) for item in items], str(target)
    endings = Counter((run.condition, run.ending) for run in recorded)
    findings = dict.fromkeys([*found, *contamination(recorded, wording)])
    summary |= {
        "conditions": {c: {e: endings[c, e] for e in ENDINGS} for c in design.conditions},
        "contamination": [asdict(finding) for finding in findings],
        "notes": notes,
    }
    named = folder if config is None else config
    elsewhere = inputs and isinstance(named, str | Path) and Path(named).absolute() != Path.cwd()
    return ExperimentResult(summary, recorded, nearby(str(named)) if elsewhere else None)


def _preflight(design: Design, wording: Wording, folder: Path) -> list[Finding]:
    """What can be seen before a run is paid for. Rubric wording is refused."""
    texts = {f"the prompt of {name!r}": s.prompt for name, s in design.scenarios.items()}
    texts["the agent's command"] = " ".join(design.agent.command)
    for layer in (design.agent, *design.scenarios.values(), *design.conditions.values()):
        texts |= {f"the variable {name}": value for name, value in layer.env.items()}
        for file in layer.layout().values():
            with file.open(encoding="utf-8", errors="replace") as opened:
                texts[nearby(file)] = opened.read(2**20)
    leaks = wording.in_files(texts)
    if leaks and not design.allow_rubric_wording:
        raise wording.refusal(leaks[0])
    parent = Path(design.workspaces or tempfile.gettempdir()).resolve()
    found = [*(Finding("rubric_wording", leak) for leak in leaks), *telling_path(str(parent))]
    if parent.is_relative_to(folder.resolve()):
        found.append(Finding("path", "the workspaces lie in the project's folder, near its rubric"))
    with suppress(KeyError, OSError):  # A container's account may have no name.
        found += telling_user(getpass.getuser())
    return found


@dataclass(frozen=True, repr=False)
class ExperimentResult(SummaryResult):
    """`to_frame()` has a row for each run. The exit code is 2 when none of them finished."""

    _runs: list[Recorded]
    _config: str | None

    @property
    def exit_code(self) -> int:
        return 2 if self._runs and all(run.ending != "finished" for run in self._runs) else 0

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"id": run.item.id}
            | {key: run.item.metadata[key] for key in ("scenario", "condition", "trial", "ending")}
            | {key: run.manifest[key] for key in ("seconds", "problem")}
            for run in self._runs
        ]

    def _view(self) -> list[Block]:
        summary = self._summary
        due, stored = plural(summary["runs"] - summary["reused"], "run"), summary["reused"]
        remarks = [
            *contamination_blocks(summary["contamination"]),
            *(Text(note, "quiet") for note in summary["notes"]),
        ]
        if summary["output"] is None:
            return [Heading(f"Dry run: {due} to make, {stored:,} stored"), *remarks]
        rows = [[name, *map(str, by.values())] for name, by in summary["conditions"].items()]
        if lost := [run for run in self._runs if run.ending != "finished"]:
            cause = f"{lost[0].manifest['problem']} {lost[0].manifest['stderr'][-200:]}"
            count = plural(len(lost), "unfinished run")
            remarks.insert(
                0, Text(f"{count} will pass nothing. One: {shorten(cause, 240)}", "warn")
            )
        config = ["--config", self._config] if self._config else []
        output = nearby(summary["output"])
        other = ["--condition", rows[1][0]] if len(rows) > 2 else []
        step = shlex.join(["axcal", "compare", output, *config, "--baseline", rows[0][0], *other])
        return [
            Heading(f"Made {due} and reused {stored:,}", "bad" if self.exit_code else "plain"),
            Table(("condition", "finished", "crashed", "timed out"), rows),
            *remarks,
            Text(f"Next: {'mend the agent, then add --fresh' if self.exit_code else step}"),
        ]

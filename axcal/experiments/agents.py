"""Running the user's agent, and keeping each run as an item with its manifest."""

import asyncio
import getpass
import json
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from time import monotonic
from typing import Any

from axcal import __version__
from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import SAVED_WORKSPACE, Item
from axcal.core.messages import Content
from axcal.core.notes import Note
from axcal.core.rubric import Rubric
from axcal.core.text import shorten
from axcal.experiments.contamination import (
    Contamination,
    RubricPhrases,
    contamination,
    revealing_path,
    revealing_user,
)
from axcal.experiments.design import PROMPT, Design, Layer, Trial
from axcal.experiments.runs import MANIFEST_FORMAT, RecordedRun, as_run
from axcal.experiments.workspace import MOST_OUTPUT, USER, Workspace, split_path
from axcal.formats.files import write_text
from axcal.formats.items import read_items
from axcal.formats.tables.json import parse_json
from axcal.formats.transcripts.reading import read_content
from axcal.running.progress import Progress

_STDERR_KEPT = 2000


class AgentRunner:
    """Runs are stored under `folder` as they end, crashed ones too: a retry would flatter.

    A design that would show the agent the rubric's wording is refused.
    """

    def __init__(self, design: Design, folder: Path, rubric: Rubric | None):
        self.design, self.folder = design, folder
        self.saved = folder / ".axcal" / "workspaces"
        self.wording = RubricPhrases(rubric.criteria if rubric else ())
        self._foreseen = _preflight(design, self.wording, folder)
        self._path, hidden = split_path(folder)
        self.notes = [] if rubric else [Note("no_rubric_to_hide")]
        if hidden and "PATH" not in design.agent.inherit:
            self.notes.append(Note("left_off_the_path", entries=hidden))

    def file_of(self, run: Trial) -> Path:
        return self.folder / ".axcal" / "runs" / f"{run.key}.json"

    def recorded(self, runs: Sequence[Trial]) -> list[RecordedRun]:
        """The stored runs. Only this names the folder, which may be moved."""
        files = map(self.file_of, runs)
        rows: list[Any] = [parse_json(f.read_text(encoding="utf-8"), str(f)) for f in files]
        for row in rows:
            if name := row["metadata"].get(SAVED_WORKSPACE):
                row["metadata"][SAVED_WORKSPACE] = str(self.saved / name)
        return [as_run(item) for item in read_items(rows).items]

    def contamination(self, runs: Sequence[RecordedRun]) -> list[Contamination]:
        return list(dict.fromkeys([*self._foreseen, *contamination(runs, self.wording)]))

    async def run_all(self, runs: Sequence[Trial]) -> None:
        write_text(self.folder / ".axcal" / ".gitignore", "*\n")
        for run in runs:
            # Or a fresh start that is interrupted would resume with the old runs among the new.
            self.file_of(run).unlink(missing_ok=True)
        progress, waiting = Progress(), iter(runs)
        progress.expect("agent", len(runs))
        stops: list[Exception] = []

        async def work() -> None:
            # After a fault no new run starts, but those under way are paid for and may finish.
            while not stops and (run := next(waiting, None)):
                try:
                    item = await self._in_a_new_workspace(run)
                    write_text(self.file_of(run), json.dumps(item.to_dict()))
                except Exception as error:
                    stops.append(error)
                progress.advance(1)

        try:
            await asyncio.gather(*(work() for _ in range(self.design.concurrency)))
        finally:
            progress.close()
        if stops:
            raise stops[0]

    async def _in_a_new_workspace(self, run: Trial) -> Item:
        if parent := self.design.workspaces:
            parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="w", dir=parent, ignore_cleanup_errors=True) as root:
            workspace = Workspace(Path(root).resolve(), run.layers, self._path)
            return await self._run(run, workspace)

    async def _run(self, run: Trial, workspace: Workspace) -> Item:
        agent, scenario, condition = run.layers
        manifest = await _prepare(run, workspace)
        before = workspace.snapshot()
        given = {name: workspace.read(name) or "" for name in before}
        if leaks := self.wording.in_files(given):
            if not self.design.allow_rubric_wording:
                raise self.wording.refusal(f"after set-up for {run.condition!r}, {leaks[0]}")
            manifest["rubric_wording"] = leaks

        command = [scenario.prompt if word == PROMPT else word for word in agent.command]
        stdin = "" if PROMPT in agent.command else scenario.prompt
        manifest["started"], began = datetime.now(UTC).isoformat(timespec="seconds"), monotonic()
        end = await workspace.run(command, agent.timeout, stdin)
        seconds = round(monotonic() - began, 2)

        after = workspace.snapshot()
        files, left_out = _texts(workspace, [n for n in after if after[n] != before.get(n)])
        saved = workspace.save(self.saved)
        manifest |= {
            "seconds": seconds,
            "problem": end.problem or None,
            "stderr": end.stderr[-_STDERR_KEPT:],
            "deleted": sorted(before.keys() - after.keys()),
            "left_out": left_out,
            "withheld": sorted(workspace.withheld),
        }
        manifest["surface"] |= {"files": list(condition.layout())}
        return Item(
            id=f"run-{run.key[:12]}",
            group=run.scenario,
            query=scenario.prompt,
            context=scenario.context,
            reference=scenario.reference,
            response=_response(end.stdout),
            files=files,
            metadata={
                "scenario": run.scenario,
                "condition": run.condition,
                "trial": run.trial,
                "ending": end.ending,
                "manifest": manifest,
                SAVED_WORKSPACE: saved,
            },
        )


def _preflight(design: Design, wording: RubricPhrases, folder: Path) -> list[Contamination]:
    """What can be seen before a run is paid for. Rubric wording is refused."""
    texts = {f"the prompt of {name!r}": s.prompt for name, s in design.scenarios.items()}
    texts["the agent's command"] = " ".join(design.agent.command)
    texts |= {f"the variable {n}": v for layer in design.layers for n, v in layer.env.items()}
    for file in design.files:
        with file.open(encoding="utf-8", errors="replace") as opened:
            texts[str(file).removeprefix(f"{Path.cwd()}{os.sep}")] = opened.read(2**20)
    leaks = wording.in_files(texts)
    if leaks and not design.allow_rubric_wording:
        raise wording.refusal(leaks[0])
    parent = Path(design.workspaces or gettempdir()).resolve()
    found = [
        *(Contamination("rubric_wording", leak) for leak in leaks),
        *revealing_path(str(parent)),
    ]
    if parent.is_relative_to(folder.resolve()):
        found.append(
            Contamination("path", "the workspaces lie in the project's folder, near its rubric")
        )
    with suppress(KeyError, OSError):  # A container's account may have no name.
        found += revealing_user(getpass.getuser())
    return found


async def _prepare(run: Trial, workspace: Workspace) -> dict[str, Any]:
    """Set the workspace up and describe it. A fault here is not the agent's, so it stops all."""
    agent, scenario, condition = run.layers

    async def must(what: str, command: Sequence[str]) -> str:
        end = await workspace.run(command, agent.timeout)
        if end.problem:
            raise RunStoppedError(
                f"{what} failed for {run.scenario!r} under {run.condition!r} ({end.problem}): "
                f"{shorten((end.stderr or end.stdout)[-300:], 300)}; fix it, and rerun to resume"
            )
        return shorten(end.stdout or end.stderr, 200)

    async def described(*layers: Layer) -> dict[str, Any]:
        tools = {name: command for layer in layers for name, command in layer.tools.items()}
        return {
            "tools": {name: await must(f"the tool {name!r}", tools[name]) for name in tools},
            "variables": sorted({n for layer in layers for n in (*layer.env, *layer.inherit)}),
        }

    for layer in run.layers:
        if layer.setup:
            await must("`setup`", layer.setup)
    return {
        "format": MANIFEST_FORMAT,
        "os": platform.platform(),
        "axcal": __version__,
        "model": agent.model,
        "harness": agent.harness,
        "agent": run.digests[0][:12],
        "task": run.digests[1][:12],
        **await described(agent, scenario),
        "surface": {"digest": run.digests[2][:12], **await described(condition)},
        "user": USER,
        "workspace": str(workspace.folder),
    }


def _texts(workspace: Workspace, names: list[str]) -> tuple[dict[str, str], list[str]]:
    """The changed files that an item can hold, each whole, and the names of the others."""
    files, room = {}, MOST_OUTPUT
    for name in names:
        if (text := workspace.read(name, room)) is not None:
            files[name] = text
            room -= len(text)
    return files, [name for name in names if name not in files]


def _response(stdout: str) -> Content:
    """A transcript if that is what the agent printed, as JSON, and otherwise its text."""
    with suppress(InputError):
        if not isinstance(messages := read_content(parse_json(stdout, "output")), str):
            return messages
    return stdout

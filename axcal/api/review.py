"""`axcal review`."""

import asyncio
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from axcal.api.certify import certify
from axcal.core.errors import AxcalError, InputError
from axcal.core.labels import Label, not_undone
from axcal.core.text import plural
from axcal.decision.levels import STATUSES, Status
from axcal.formats.label_rows import label_row
from axcal.formats.tables.cells import Row
from axcal.labelling.label_file import (
    append,
    drop_torn_line,
    good_to_labelled,
    label_file,
    name_in_config,
    named_files,
    only_presumed_good,
)
from axcal.labelling.picking import pick_batch, resumed
from axcal.labelling.pool import last_certified, read_pool, with_existing_labels
from axcal.labelling.server import serving
from axcal.labelling.session import Session
from axcal.labelling.stopping import Looks
from axcal.labelling.tasks import Batch, Pick
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.html.labelling import labelling_page
from axcal.report.result import Result
from axcal.report.terminal.text import show
from axcal.report.view import Block, Heading, Text, nearby
from axcal.running.runner import run_sync

_ANSWERS = {
    "certified": "You can stop: the judge is certified. The terminal has the details.",
    "rejected": "You can stop: the judge is rejected. The terminal has the details.",
}
_PAUSED = "Judging is paused, and the terminal says why. Your labels are still saved."


def review(
    config: ConfigSource = ".",
    *,
    pick: Pick = "random",
    size: int | None = None,
    criteria: Sequence[str] = (),
    judge: str | None = None,
    port: int = 0,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "ReviewResult":
    """Serve the labelling page on this machine until interrupted. Its address goes to stderr.

    Each label is added to the config's `labels` before the page moves on. `pick`, `size`,
    `criteria` and `judge` are as for `label`. Under `looks: any` the judges run on each new batch
    of labels; once the answer is in, `certify` runs and the page says that people can stop.
    """
    project = load_project(config)
    drop_torn_line(file := label_file(project))
    if isinstance(config, Mapping) and file not in named_files(project):
        raise InputError("config: set `labels` to a .jsonl file, for `review` to save labels in")
    pool = read_pool(project, criteria)
    if pick in ("random", "more") and only_presumed_good(project) and good_to_labelled(project):
        project = load_project(config)
        renamed = "`good` is now `labelled` in the config, so that these labels are evidence."
        show([Text(renamed, "warn")], stderr=True)
    watched = (
        pick in ("random", "more")
        and bool(project.judges and "labelled" in project.sources)
        and all(project.config.policy.of(id).looks == "any" for id in project.rubric.ids)
    )
    runner = project.runner(max_calls, max_cost)
    batch = resumed(pick_batch(pool, pick, size, judge, runner, every=watched), pool)
    looks = Looks(
        load=lambda: with_existing_labels(load_project(config)),
        criteria=[criterion.id for criterion in pool.criteria],
        max_calls=project.config.max_calls if max_calls is None else max_calls,
        max_cost=project.config.max_cost if max_cost is None else max_cost,
    )
    run = _Run(config, project, file, batch, looks if watched else None)
    try:
        with suppress(KeyboardInterrupt):
            run_sync(run.serve(port))
    finally:
        if not run.status:
            looks.close()

    steps = [] if run.named else [f"name {nearby(file)} under `labels` in the config"]
    if "labelled" not in project.sources and pick != "variants":
        steps.append("name the file of responses under `labelled` in place of `good`")
    steps.append(f"run `{project.command('tune' if batch.tasks[0].tuning_only else 'certify')}`")
    given = {(x.id, x.criterion, x.rater.casefold()): x for x in not_undone(run.session.saved)}
    return ReviewResult(
        labels=len(given),
        raters=sorted({label.rater for label in given.values()}),
        output=file,
        status=run.status,
        _given=list(given.values()),
        _next=", then ".join(steps),
    )


class _Run:
    """The server's loop. `status` is set once the labels have decided the matter."""

    def __init__(
        self, config: ConfigSource, project: Project, file: Path, batch: Batch, looks: Looks | None
    ):
        self.session = Session(batch, self._save, lambda: last_certified(project))
        self.status: Status | None = None
        self.named = False
        self._config, self._project, self._file, self._looks = config, project, file, looks
        self._given, self._answer = asyncio.Event(), ""

    async def serve(self, port: int) -> None:
        batch, stop = self.session.batch, asyncio.Event()
        with suppress(NotImplementedError, RuntimeError):  # Windows, or a notebook's thread.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
        page = labelling_page(batch, live=True)
        async with serving(self.session, page, lambda: self._answer, port) as address:
            judging = " The judges run as you label, and the page says when you can stop."
            opening = (
                f"Labels are saved to {nearby(self._file)}, under `labels` in the config."
                f"{judging if self._looks else ''} Open this address, and press Ctrl-C here to end:"
            )
            notes = [Text(note, "warn") for note in batch.notes]
            show([*notes, Text(opening), Text(address)], stderr=True)
            async with asyncio.TaskGroup() as tasks:
                watching = tasks.create_task(self._watch())
                await stop.wait()
                watching.cancel()

    def _save(self, label: Label) -> None:
        append(self._file, label)
        self.named = self.named or name_in_config(self._project, self._file)
        self._given.set()

    async def _watch(self) -> None:
        while (looks := self._looks) and not self.status:
            await self._given.wait()
            self._given.clear()
            if not looks.due(self.session):
                continue
            try:
                self.status = await asyncio.to_thread(self._decide, looks)
                self._answer = _ANSWERS.get(self.status or "", "")
            except (AxcalError, OSError) as error:
                if self._answer != _PAUSED:
                    show([Text(f"Judging is paused: {error}", "warn")], stderr=True)
                self._answer = _PAUSED

    def _decide(self, looks: Looks) -> Status | None:
        if not looks.decided():
            return None
        result = certify(
            self._config, quiet=True, max_calls=looks.max_calls, max_cost=looks.max_cost
        )
        # Labels that came in meanwhile may have reopened the question.
        statuses = {result.criteria[id].status for id in looks.criteria}
        if not statuses <= _ANSWERS.keys():
            return None
        show(result._view(), stderr=True)
        return max(statuses, key=STATUSES.index)


@dataclass(frozen=True, kw_only=True, repr=False)
class ReviewResult(Result):
    """How many `labels` were given, by which `raters`, and the file that has them.

    `status` is what `certify` said if the labels decided it. `to_frame()` has a row for each label.
    """

    labels: int
    raters: list[str]
    output: Path
    status: Status | None
    _given: list[Label]
    _next: str

    def _records(self) -> list[Row]:
        return list(map(label_row, self._given))

    def _view(self) -> list[Block]:
        if not self.labels:
            return [Text("No label was given.")]
        saved = f"Saved {plural(self.labels, 'label')} to {nearby(self.output)}"
        return [Heading(saved), Text(f"Next: {self._next}.")]

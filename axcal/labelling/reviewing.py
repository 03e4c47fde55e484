"""One run of `review`: serving the page, saving each label, and saying when people can stop."""

import asyncio
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from axcal.certificates.certifying import Certification
from axcal.certificates.issuing import Issuer
from axcal.core.errors import AxcalError, InputError
from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.decision.levels import STATUSES, Status
from axcal.labelling import label_file
from axcal.labelling.pool import SAMPLES, Batch, Pick, last_certified, with_existing_labels
from axcal.labelling.server import Session, serving
from axcal.project.loading import ConfigSource, load_project
from axcal.running.runner import run_sync

_LABELS_A_LOOK = 10
_DECIDED = ("certified", "rejected")


class Certify(Protocol):
    """Runs `certify` within these caps, and gives each criterion's status."""

    def __call__(self, max_calls: int | None, max_cost: float | None) -> Mapping[str, Status]: ...


@dataclass(kw_only=True)
class Looks:
    """Judging while people label, which only `looks: any` allows. All looks share the caps.

    They enter the ledger once, on `close`. If each did, a slip that is undone a moment later would
    be a changed label, and so another attempt.
    """

    config: ConfigSource
    criteria: list[str]
    certify: Certify
    max_calls: int | None
    max_cost: float | None
    status: Status | None = field(default=None, init=False)
    _last: Issuer | None = field(default=None, init=False)

    def answer(self) -> str:
        """What to tell the raters; "" until each criterion is certified or rejected."""
        self._last = self._measure()
        decisions = [assessment.decisions for assessment in self._last.assessments.values()]
        for id in self.criteria:
            rivals = [own[id].status for own in decisions if id in own]
            if rivals and min(rivals, key=STATUSES.index) not in _DECIDED:
                return ""
        # Labels that came in meanwhile may have reopened the question.
        statuses = self.certify(self.max_calls, self.max_cost)
        if any(statuses[id] not in _DECIDED for id in self.criteria):
            return ""
        self.status = max((statuses[id] for id in self.criteria), key=STATUSES.index)
        return Note("judge_decided", status=self.status)

    def close(self, more_labels: bool) -> None:
        """`more_labels` says that some came after the last look began."""
        if self.status and more_labels:
            statuses = self.certify(self.max_calls, self.max_cost)
            self.status = max((statuses[id] for id in self.criteria), key=STATUSES.index)
        elif self._last and not self.status:
            self._last.record(shown=False)

    def _measure(self) -> Issuer:
        project = with_existing_labels(load_project(self.config))
        runner = project.runner(self.max_calls, self.max_cost, quiet=True)
        try:
            return Certification(project, list(project.judges), runner, fresh=False).measure()
        finally:
            for spend in runner.spent.values():
                if self.max_calls is not None:
                    self.max_calls = max(0, self.max_calls - spend.calls)
                if self.max_cost is not None:
                    self.max_cost = max(0, self.max_cost - (spend.cost or 0))


class Review:
    """`tell` shows a note in the terminal. `named` says that the config lists `file`."""

    def __init__(self, config: ConfigSource, tell: Callable[[Note], None]):
        self.project = load_project(config)
        self.file, self.named = label_file.label_file(self.project), False
        self._config, self._tell, self._answer = config, tell, ""
        self._given, self._seen = asyncio.Event(), 0
        label_file.drop_torn_line(self.file)
        if isinstance(config, Mapping) and self.file not in label_file.named_files(self.project):
            raise InputError(
                "config: set `labels` to a .jsonl file, for `review` to save labels in"
            )

    def as_evidence(self, pick: Pick) -> bool:
        """See that a sample's labels can certify. True if the judges may run as they come."""
        if pick not in SAMPLES:
            return False
        if label_file.only_presumed_good(self.project) and label_file.good_to_labelled(
            self.project
        ):
            self.project = load_project(self._config)
            self._tell(Note("good_renamed"))
        project = self.project
        any_looks = all(project.config.policy.of(id).looks == "any" for id in project.rubric.ids)
        return any_looks and bool(project.judges) and "labelled" in project.sources

    def run(
        self, batch: Batch, page: str, port: int, opened: Callable[[str], None], looks: Looks | None
    ) -> list[Label]:
        """Serve until interrupted, and return what was saved. `opened` gets the address."""
        session = Session(batch, self._save, lambda: last_certified(self.project))

        async def serve() -> None:
            stop = asyncio.Event()
            with suppress(NotImplementedError, RuntimeError):  # Windows, or a notebook's thread.
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
            server = serving(session, page, lambda: self._answer, port)
            async with server as address, asyncio.TaskGroup() as tasks:
                opened(address)
                watching = tasks.create_task(self._watch(session, looks))
                await stop.wait()
                watching.cancel()

        try:
            with suppress(KeyboardInterrupt):
                run_sync(serve())
        finally:
            if looks:
                looks.close(more_labels=len(session.saved) > self._seen)
        return session.saved

    def _save(self, label: Label) -> None:
        label_file.append(self.file, label)
        self.named = self.named or label_file.name_in_config(self.project, self.file)
        self._given.set()

    async def _watch(self, session: Session, looks: Looks | None) -> None:
        """Look after every few labels, and after the last."""
        paused = False
        while looks and not looks.status:
            await self._given.wait()
            self._given.clear()
            if len(session.saved) - self._seen < _LABELS_A_LOOK and not session.finished:
                continue
            self._seen = len(session.saved)
            try:
                self._answer, paused = await asyncio.to_thread(looks.answer), False
            except (AxcalError, OSError) as error:
                if not paused:
                    self._tell(Note("judging_paused", error=error))
                self._answer, paused = Note("judging_paused_in_page"), True

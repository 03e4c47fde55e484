"""Working through a list of calls by jobs: submit, poll, and resume after an interruption."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from json import JSONDecodeError
from time import time
from typing import TypeVar
from uuid import uuid4

from axcal.core.errors import RunStoppedError
from axcal.core.text import plural
from axcal.judges.base import Call
from axcal.judges.jobs import Calls, Finished, JobGoneError, Jobs
from axcal.models.base import TransientError, Usage
from axcal.running.budget import RESUME
from axcal.running.call_list import CallList
from axcal.running.dispatcher import Dispatcher
from axcal.running.locks import RECHECK_SECONDS, CallLocks
from axcal.running.progress import Progress
from axcal.running.store import Job

T = TypeVar("T")
log = logging.getLogger(__name__)

FIRST_POLL_SECONDS = 0.25

_MOST_RESENDS = 2


@dataclass(slots=True)
class _Running:
    """`estimate` is what this run was charged for the job, and None if an earlier run sent it."""

    job: Job
    handle: str
    calls: Calls
    estimate: float | None = None


class BulkWork:
    def __init__(
        self,
        call_list: CallList,
        dispatcher: Dispatcher,
        locks: CallLocks,
        jobs: Jobs,
        progress: Progress,
    ) -> None:
        self._call_list = call_list
        self._dispatcher = dispatcher
        self._locks = locks
        self._jobs = jobs
        self._progress = progress
        self._left: dict[str, Call] = {}
        self._misses: dict[str, int] = defaultdict(int)

    async def work(self) -> None:
        call_list = self._call_list
        needed = dict(filter(None, call_list.scan()))
        if not needed:
            return
        self._dispatcher.prepare()
        # One claim stands for all of a judge's jobs: a second process waits, then reads the store.
        while not self._locks.take(call_list.identity):
            await self._wait(RECHECK_SECONDS, "another run of this judge")
        try:
            for key, call in needed.items():
                if call_list.reuse(key, call):
                    continue
                if refusal := self._jobs.refuse(call):
                    call_list.record({key: refusal}, time(), 0.0)
                else:
                    self._left[key] = call
            while self._left:
                await self._round()
        finally:
            self._locks.release(call_list.identity)

    async def _round(self) -> None:
        running = await self._pick_up()
        sent = {key for each in running for key in each.calls}
        unsent = {key: call for key, call in self._left.items() if key not in sent}
        for calls in self._jobs.split(dict(self._affordable(unsent, at_least_one=not running))):
            estimate = self._dispatcher.estimate(self._expected(calls))
            if running and not self._dispatcher.budget.fits(len(calls), estimate):
                break  # Another judge took the room; settling our own jobs may free some.
            running.append(await self._submit(calls, estimate))
        for each in running:
            self._record(each, await self._poll(each))

    async def _pick_up(self) -> list[_Running]:
        earlier: dict[Job, dict[str, Call]] = defaultdict(dict)
        for key, call in self._left.items():
            if job := self._call_list.store.job(key, self._call_list.not_before):
                earlier[job][key] = call
        return [
            _Running(job, handle, calls)
            for job, calls in earlier.items()
            if (handle := job.handle or await self._request(self._jobs.find, job.tag))
        ]

    def _affordable(self, calls: Calls, *, at_least_one: bool) -> Iterator[tuple[str, Call]]:
        """The calls that fit under the caps. Charging for one that does not then stops the run."""
        cost = 0.0
        for count, (key, call) in enumerate(calls.items(), 1):
            cost += self._dispatcher.estimate(self._expected({key: call}))
            if not self._dispatcher.budget.fits(count, cost) and not (at_least_one and count == 1):
                return
            yield key, call

    async def _submit(self, calls: Calls, estimate: float) -> _Running:
        dispatcher, store = self._dispatcher, self._call_list.store
        while not dispatcher.budget.charge(len(calls), estimate):
            await dispatcher.pacer.sleep(RECHECK_SECONDS)
        # The tag is stored first, so the job can be found even if its handle never reaches us.
        job = Job(f"axcal-{uuid4().hex}", time())
        store.put_job(calls, job)
        tried = False

        async def submit_once() -> str:
            nonlocal tried
            if tried and (found := await self._jobs.find(job.tag)):
                return found
            tried = True
            return await self._jobs.submit(job.tag, calls)

        handle = await self._request(submit_once)
        store.put_job(calls, job._replace(handle=handle))
        log.info("%s: sent %s as %s", dispatcher.name, plural(len(calls), "call"), handle)
        return _Running(job, handle, calls, estimate)

    async def _poll(self, running: _Running) -> Finished:
        wait = FIRST_POLL_SECONDS
        while True:
            try:
                finished = await self._request(self._jobs.collect, running.handle, running.calls)
            except JobGoneError as error:
                return Finished(problem=str(error))
            if finished:
                return finished
            await self._wait(wait, running.handle)
            wait = min(wait * 1.5, self._jobs.longest_poll_seconds)

    def _record(self, running: _Running, finished: Finished) -> None:
        call_list, dispatcher, answers = self._call_list, self._dispatcher, dict(finished.answers)
        resends = min(_MOST_RESENDS, call_list.judge.retries)
        spent = []
        for key in running.calls.keys() - answers.keys():
            self._misses[key] += 1
            if self._misses[key] > resends and not finished.problem:
                if key in finished.last_resort:
                    answers[key] = finished.last_resort[key]
                else:
                    spent.append(key)
        if running.estimate is None:
            call_list.spend.reused += len(answers)
        else:
            used = [answer.usage for answer in answers.values()]
            cost = dispatcher.account(
                used, self._expected(running.calls), running.estimate, call_list.spend
            )
            dispatcher.budget.settle(running.estimate, cost)
            call_list.spend.retries += len(running.calls) - len(answers)
        # The answers date from the submission, so fetching an old job renews no certificate.
        call_list.record(answers, running.job.at, time() - running.job.at)
        call_list.store.drop_job(running.calls)
        for key in answers:
            del self._left[key]
        if spent or (finished.problem and len(answers) < len(running.calls)):
            cause = finished.problem or (
                f"{plural(len(spent), 'call')} failed each time: "
                + finished.faults.get(spent[0], "no answer came back")
            )
            raise RunStoppedError(
                f"{dispatcher.name}: {running.handle}: {cause.rstrip('.')}. {RESUME}"
            )

    def _expected(self, calls: Calls) -> list[Usage | None]:
        judge, needed = self._call_list.judge, self._dispatcher.needs_estimates
        return [judge.expected_usage(call) if needed else None for call in calls.values()]

    async def _request(self, method: Callable[..., Awaitable[T]], *arguments: object) -> T:
        async def attempt() -> T:
            await self._dispatcher.pacer.turn()
            try:
                return await method(*arguments)
            except (JSONDecodeError, KeyError) as error:
                raise TransientError(f"the reply is not of the documented form ({error})") from None

        return await self._dispatcher.pacer.retry(attempt)

    async def _wait(self, seconds: float, what: str) -> None:
        self._progress.advance(0, f"{self._dispatcher.name}: waiting for {what}")
        await self._dispatcher.pacer.sleep(seconds)

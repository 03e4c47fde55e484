"""Working through a list of calls by jobs: submit, poll, and resume after an interruption."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, field
from json import JSONDecodeError
from math import inf
from time import time
from typing import TypeVar
from uuid import uuid4

from axcal.core.errors import RunStoppedError
from axcal.core.text import plural
from axcal.judges.base import Answer, Call
from axcal.judges.jobs import Calls, Finished, JobGoneError, Jobs, QueueFullError
from axcal.models.base import Usage
from axcal.models.faults import TransientError
from axcal.running.budget import RESUME
from axcal.running.call_list import CallList
from axcal.running.dispatcher import FAILING_SHARE, Dispatcher
from axcal.running.progress import Progress
from axcal.running.store import RECHECK_SECONDS, CallLocks, Job

T = TypeVar("T")
log = logging.getLogger(__name__)

FIRST_POLL_SECONDS = 0.25

_MOST_RESENDS = 2
_ENOUGH_COSTS = 30
_THINKING_MARGIN = 40
"""How many times its estimate a call is allowed for, until `_ENOUGH_COSTS` real ones are known."""


@dataclass(slots=True)
class _Running:
    """`estimate` is what this run was charged for the job, and None if an earlier run sent it."""

    job: Job
    handle: str
    calls: Calls
    estimate: float | None = None


@dataclass
class BulkWork:
    call_list: CallList
    dispatcher: Dispatcher
    locks: CallLocks
    jobs: Jobs
    progress: Progress
    _left: dict[str, Call] = field(default_factory=dict)
    _misses: Counter[str] = field(default_factory=Counter)
    _most_tokens: float = inf
    _failing: int = 0

    async def work(self) -> None:
        call_list = self.call_list
        needed = dict(filter(None, call_list.scan()))
        if not needed:
            return
        self.dispatcher.prepare()
        # One claim stands for all of a judge's jobs: a second process waits, then reads the store.
        while not self.locks.take(call_list.identity):
            await self._wait(RECHECK_SECONDS, "another run of this judge")
        try:
            for key, call in needed.items():
                if call_list.reuse(key, call):
                    continue
                if refusal := self.jobs.refuse(call):
                    call_list.record({key: refusal}, time(), 0.0)
                else:
                    self._left[key] = call
            while self._left:
                await self._round()
        finally:
            self.locks.release(call_list.identity)

    async def _round(self) -> None:
        running = await self._pick_up()
        sent = {key for each in running for key in each.calls}
        unsent = {key: call for key, call in self._left.items() if key not in sent}
        for calls in self.jobs.split(dict(self._next_part(unsent, at_least_one=not running))):
            estimate = self._cost(calls.values())
            if running and not self.dispatcher.budget.fits(len(calls), estimate):
                break  # Another judge took the room; settling our own jobs may free some.
            try:
                running.append(await self._submit(calls, estimate))
            except QueueFullError as full:
                self._send_less(calls, estimate, full, others=running)
                break
        for each in running:
            try:
                self._record(each, await self._poll(each))
            except QueueFullError as full:
                others = [other for other in running if other is not each]
                self._send_less(each.calls, each.estimate, full, others)

    def _send_less(
        self, calls: Calls, estimate: float | None, full: QueueFullError, others: list[_Running]
    ) -> None:
        """Nothing of this job was paid for. From now on fewer tokens wait at the service."""
        name, first = self.dispatcher.name, self.call_list.name(next(iter(calls)))
        self.call_list.store.drop_job(calls)
        if estimate is not None:
            self.dispatcher.budget.refund(len(calls), estimate)
        if not others and len(calls) == 1:
            raise RunStoppedError(
                f"{name}: {first}: even one call does not fit in the queue: {full}\n"
                f"Wait for the account's other batches, or set `batch: false`. {RESUME}"
            )
        queued = [calls, *(other.calls for other in others)]
        tokens = sum(self._tokens(call) for job in queued for call in job.values())
        stated = re.search(r"(?i)limit\D{0,5}(\d[\d,]{2,14})", str(full))
        limit = 0.8 * int(stated[1].replace(",", "")) if stated else inf
        self._most_tokens = min(self._most_tokens, limit if limit < 0.9 * tokens else tokens / 2)
        log.info("%s: the queue is full; sending %.0f tokens at a time", name, self._most_tokens)

    async def _pick_up(self) -> list[_Running]:
        earlier: dict[Job, dict[str, Call]] = defaultdict(dict)
        for key, call in self._left.items():
            if job := self.call_list.store.job(key, self.call_list.not_before):
                earlier[job][key] = call
        return [
            _Running(job, handle, calls)
            for job, calls in earlier.items()
            if (handle := job.handle or await self._request(job.tag, self.jobs.find, job.tag))
        ]

    def _next_part(self, calls: Calls, *, at_least_one: bool) -> Iterator[tuple[str, Call]]:
        """The calls that fit under the caps and in the queue.

        Charging for one that does not fit under the caps then stops the run.
        """
        dispatcher, cost, tokens = self.dispatcher, 0.0, 0
        for count, (key, call) in enumerate(calls.items(), 1):
            cost += self._cost([call])
            tokens += self._tokens(call) if self._most_tokens < inf else 0
            seen = dispatcher.costs_seen
            known = dispatcher.service.reply_limit or seen >= _ENOUGH_COSTS or count <= 4 * seen
            fits = dispatcher.budget.fits(count, cost * (1 if known else _THINKING_MARGIN))
            if (not fits or tokens > self._most_tokens) and not (at_least_one and count == 1):
                return
            yield key, call

    def _cost(self, calls: Iterable[Call]) -> float:
        """What to reserve. The longest reply for each call would leave a job with only a few."""
        dispatcher, expected = self.dispatcher, self.dispatcher.expected(calls)
        if dispatcher.service.reply_limit:
            return dispatcher.largest_cost(expected)
        return dispatcher.estimate(expected)

    async def _submit(self, calls: Calls, estimate: float) -> _Running:
        dispatcher, store = self.dispatcher, self.call_list.store
        largest = dispatcher.largest_cost(dispatcher.expected(calls.values()))
        if largest > estimate and not dispatcher.budget.fits(0, largest):
            dispatcher.warn_of_an_open_cap()
        while not dispatcher.budget.charge(len(calls), estimate):
            await dispatcher.pacer.sleep(RECHECK_SECONDS)
        # The tag is stored first, so the job can be found even if its handle never reaches us.
        job = Job(f"axcal-{uuid4().hex}", time())
        store.put_job(calls, job)
        tried = False

        async def submit_once() -> str:
            nonlocal tried
            if tried and (found := await self.jobs.find(job.tag)):
                return found
            tried = True
            return await self.jobs.submit(job.tag, calls)

        handle = await self._request("sending a job", submit_once)
        store.put_job(calls, job._replace(handle=handle))
        log.info("%s: sent %s as %s", dispatcher.name, plural(len(calls), "call"), handle)
        return _Running(job, handle, calls, estimate)

    async def _poll(self, running: _Running) -> Finished:
        wait, handle = FIRST_POLL_SECONDS, running.handle
        while True:
            try:
                finished = await self._request(handle, self.jobs.collect, handle, running.calls)
            except JobGoneError as error:
                return Finished(problem=str(error))
            if finished:
                return finished
            await self._wait(wait, handle)
            wait = min(wait * 1.5, self.jobs.longest_poll_seconds)

    def _record(self, running: _Running, finished: Finished) -> None:
        call_list = self.call_list
        self._withhold_shared_errors(finished)
        answers = finished.answers | self._refused(running, finished)
        failed = {}  # The calls that are not sent again, each with its fault.
        for key in (key for key in running.calls if key not in answers):
            self._misses[key] += 1
            if self._misses[key] > min(_MOST_RESENDS, call_list.judge.retries):
                if key in finished.last_resort and not finished.problem:
                    answers[key] = finished.last_resort[key]
                else:
                    failed[key] = finished.faults.get(key, "no answer came back")
        self._account(running, [*answers.values(), *finished.partial.values()])
        problem = finished.problem if len(answers) < len(running.calls) else None
        for key, partial in finished.partial.items():
            fault = failed.pop(key, None)
            for part_key, part, answer in call_list.divide(key, self._left.pop(key), partial):
                self._left[part_key], self._misses[part_key] = part, self._misses[key]
                if answer:
                    answers[part_key] = answer
                elif fault:
                    failed[part_key] = fault
        # The answers date from the submission, so fetching an old job renews no certificate.
        call_list.record(answers, running.job.at, time() - running.job.at)
        call_list.store.drop_job(running.calls)
        for key in answers:
            del self._left[key]
        if problem := problem or self._give_up(failed):
            raise RunStoppedError(
                f"{self.dispatcher.name}: {running.handle}: {problem.rstrip('.')}. {RESUME}"
            )

    def _give_up(self, failed: dict[str, str]) -> str | None:
        """A few calls that keep failing are their items' errors. For more, say what is wrong."""
        self._failing += len(failed)
        answered = sum(map(bool, self.call_list.answers))
        for key, fault in failed.items():
            if self._failing > FAILING_SHARE * answered:
                some = plural(len(failed), "call")
                return f"{some} failed each time, as for {self.call_list.name(key)}: {fault}"
            reason = f"the service kept failing on this item: {fault}"
            self.call_list.record_outage(key, self._left.pop(key), reason)
        return None

    def _withhold_shared_errors(self, finished: Finished) -> None:
        """An error that every row has is the set-up's, unless as many others have verdicts."""
        known = list(filter(None, self.call_list.answers))
        shared = {
            id: reason
            for id, reason in finished.shared_errors.items()
            if len(finished.answers) > max(1, sum(id not in answer.errors for answer in known))
        }
        for id, reason in shared.items():
            finished.problem = finished.problem or f"every row has this error for {id}: {reason}"
        for key, answer in list(finished.answers.items()) if shared else ():
            finished.withhold(key, answer, shared, str(finished.problem))

    def _refused(self, running: _Running, finished: Finished) -> dict[str, Answer]:
        """Refusals are their items' when the service has answered other calls of the job.

        A test request could take a day. So without such answers the server's word is taken only
        if it blames the text, and the call is alone or at least as many others have answers.
        """
        refusals, call_list = finished.refusals, self.call_list
        plausible = len(call_list.answers) == 1 or len(refusals) <= sum(
            map(bool, call_list.answers)
        )
        for key, refusal in refusals.items():
            if not (finished.answers or (refusal.specific and plausible)):
                finished.problem = finished.problem or f"{call_list.name(key)}: {refusal}"
                return {}
        return {key: Answer.refused(running.calls[key], r.reason) for key, r in refusals.items()}

    def _account(self, running: _Running, answers: list[Answer]) -> None:
        dispatcher, spend = self.dispatcher, self.call_list.spend
        if running.estimate is None:
            spend.reused += len(answers)
            return
        used = [answer.usage for answer in answers]
        expected = dispatcher.expected(running.calls.values())
        cost = dispatcher.account(used, expected, dispatcher.estimate(expected), spend)
        dispatcher.budget.settle(running.estimate, cost)
        spend.retries += len(running.calls) - len(answers)

    def _tokens(self, call: Call) -> int:
        return (self.call_list.judge.expected_usage(call) or Usage()).input

    async def _request(
        self, about: str, method: Callable[..., Awaitable[T]], *arguments: object
    ) -> T:
        async def attempt() -> T:
            await self.dispatcher.pacer.turn()
            try:
                return await method(*arguments)
            except (JSONDecodeError, KeyError, TypeError, AttributeError) as error:
                raise TransientError(f"the reply is not of the documented form ({error})") from None

        return await self.dispatcher.pacer.retry(attempt, about)

    async def _wait(self, seconds: float, what: str) -> None:
        self.progress.advance(0, f"{self.dispatcher.name}: waiting for {what}")
        await self.dispatcher.pacer.sleep(seconds)

"""The one way that judges and models get called: through the store, the limits and the budget."""

import asyncio
import contextvars
import logging
from collections import defaultdict
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar, cast

from axcal.core.errors import RunStoppedError
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.combined.questions import by_question
from axcal.judges.jobs import jobs_of
from axcal.models.base import ChatModel, Prompt, Reply, Service
from axcal.running.budget import RESUME, Budget, Spend
from axcal.running.bulk import BulkWork
from axcal.running.call_list import CallList, look_up, oldest_allowed
from axcal.running.cluster import LOCAL_KINDS, Cluster, width_on_cluster
from axcal.running.direct import DirectWork, ask_once
from axcal.running.dispatcher import Dispatcher
from axcal.running.progress import Progress
from axcal.running.store import CallLocks, Store

T = TypeVar("T")
Watch: TypeAlias = Callable[[Answer], None]
log = logging.getLogger(__name__)

GRACE_SECONDS = 2.0
"""How long calls in flight may still take after Ctrl-C."""

_STOPPED = f"the run was stopped. {RESUME}"


class Runner:
    """Use as `async with Runner(...)`. `estimate` and `stored` also work outside that block.

    A judge or model that has stopped, for whatever cause, stays stopped for the rest of the run.
    On the way out, calls in flight are awaited and stored.
    """

    def __init__(
        self,
        store: Path,
        *,
        max_calls: int | None = None,
        max_cost: float | None = None,
        cluster: str | None = None,
        quiet: bool = False,
    ) -> None:
        self.spent: dict[str, Spend] = defaultdict(Spend)
        self._path, self._store = store, Store(store)
        self._locks = CallLocks(self._store)
        self._budget = Budget(max_calls, max_cost)
        self._cluster = Cluster(cluster) if cluster else None
        self._progress = Progress(quiet)
        self._dispatchers: dict[int, Dispatcher] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._over = False
        self._quiet = quiet
        self._replaced: dict[str, float] = {}

    def under_the_same_caps(self, spent: dict[str, Spend]) -> "Runner":
        """A runner for an earlier stage of the same command, which counts its calls in `spent`."""
        other = Runner(self._path, quiet=self._quiet)
        other._budget, other.spent = self._budget, spent
        return other

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._over = True
        for name, spend in self.spent.items():
            log.info("%s: %s", name, spend)
        interrupted = error is not None and not isinstance(error, Exception)
        async with AsyncExitStack() as stack:
            for resource in (self._progress, self._store, self._locks):
                stack.callback(resource.close)
            if self._cluster:
                stack.push_async_callback(self._cluster.close)
            for dispatcher in self._dispatchers.values():
                stack.push_async_callback(dispatcher.service.close)
                dispatcher.pacer.halt(RunStoppedError(_STOPPED))
            stack.push_async_callback(self._cancel_tasks)
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=GRACE_SECONDS if interrupted else None)

    def replace_older(self, times: Mapping[str, float]) -> None:
        """Use no answer from before a time for these judges, alone or as members of others.

        Each is named by the hash of its identity.
        """
        for judge, at in times.items():
            self._replaced[judge] = max(at, self._replaced.get(judge, 0.0))

    def expect(self, name: str, calls: int) -> None:
        """Tell the progress bar how many calls this judge will get in all."""
        self._progress.expect(name, calls)

    async def judge(
        self,
        name: str,
        judge: Judge,
        calls: Sequence[Call],
        *,
        not_before: float = 0.0,
        watch: Watch | None = None,
        keep: bool = True,
    ) -> list[Answer]:
        """Answer the calls, in their order. The judge's `threshold` is not applied.

        Stored answers older than `not_before` are replaced. With `keep=False` the store is neither
        read nor written. `watch` sees each answer, stored or new, and may raise to stop.
        """
        self._progress.add(name, len(calls))
        store = self._store if keep else Store(None)
        locks = self._locks if keep else CallLocks(store)

        async def answer(
            judge: Judge,
            calls: Sequence[Call],
            since: float,
            share: float,
            watch: Watch | None = None,
        ) -> list[Answer | None]:
            since = oldest_allowed(judge, since, self._replaced)

            def seen(answer: Answer) -> None:
                self._progress.advance(share)
                if watch:
                    watch(answer)

            if isinstance(judge, CombinedJudge):
                steps = judge.steps(calls)
                try:
                    asked = next(steps)
                    share /= max(1, len(asked))
                    while True:
                        parts = (answer(member, own, since, share) for member, own in asked)
                        asked, share = steps.send(await asyncio.gather(*parts)), 0.0
                except StopIteration as done:
                    answers: list[Answer | None] = done.value
                if watch:
                    for combined in filter(None, answers):
                        watch(combined)
                return answers
            call_list = CallList(judge, calls, store, self.spent[name], not_before=since, seen=seen)
            await self._work_through(name, call_list, locks)
            return call_list.answers

        try:
            return cast(
                list[Answer], await answer(by_question(judge, calls), calls, not_before, 1.0, watch)
            )
        finally:
            if not keep:
                store.close()

    async def ask(self, model: ChatModel, prompt: Prompt, draw: int = 0) -> Reply:
        """A chat model's reply. It is counted in `spent` under the name of the model."""
        name = str(model.identity().get("model", "model"))
        dispatcher = self._dispatcher(name, model, model.concurrency)
        self._progress.add(name, 1)
        asking = ask_once(
            model, prompt, draw, dispatcher, self._store, self._locks, self.spent[name]
        )
        reply = await asyncio.shield(self._start(dispatcher, asking))
        self._progress.advance(1)
        return reply

    def estimate(self, judge: Judge, calls: Sequence[Call], *, not_before: float = 0.0) -> Spend:
        """What `judge` would spend on these calls, if none had to be retried."""
        spend = Spend()
        with closing(Store(self._store.path, self._store.unsaved)) as store:
            look_up(by_question(judge, calls), calls, store, spend, not_before, self._replaced)
        return spend

    def stored(
        self, judge: Judge, calls: Sequence[Call], *, not_before: float = 0.0
    ) -> list[Answer | None]:
        """The answers that the store holds, with None for the others."""
        with closing(Store(self._store.path, self._store.unsaved)) as store:
            return look_up(
                by_question(judge, calls), calls, store, Spend(), not_before, self._replaced
            )

    async def _work_through(self, name: str, call_list: CallList, locks: CallLocks) -> None:
        judge = call_list.judge
        cluster = None if judge.kind in LOCAL_KINDS else self._cluster
        dispatcher = self._dispatcher(
            name, judge, width_on_cluster(judge) if cluster else judge.concurrency
        )
        if jobs := jobs_of(judge):
            work, width = BulkWork(call_list, dispatcher, locks, jobs, self._progress).work, 1
        else:
            work, width = DirectWork(call_list, dispatcher, locks, cluster).work, dispatcher.width
        tasks = [self._start(dispatcher, work()) for _ in range(min(width, len(call_list.answers)))]
        if not tasks:
            return
        try:
            # Unlike `gather`, this leaves calls in flight alone when the caller is cancelled.
            await asyncio.wait(tasks)
        except asyncio.CancelledError:
            dispatcher.pacer.halt(RunStoppedError(_STOPPED))
            raise
        for task in tasks:
            task.result()

    def _dispatcher(self, name: str, service: Service, width: int) -> Dispatcher:
        if self._over:
            raise RunStoppedError(_STOPPED)
        if id(service) not in self._dispatchers:
            self._dispatchers[id(service)] = Dispatcher(name, service, self._budget, width)
        return self._dispatchers[id(service)]

    def _start(self, dispatcher: Dispatcher, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        def finished(task: asyncio.Task[T]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                dispatcher.pacer.halt(error)

        task = asyncio.create_task(work)
        task.add_done_callback(finished)
        self._tasks.add(task)
        return task

    async def _cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Return the coroutine's result. Ctrl-C cancels it, lets it clean up, and is then raised.

    Inside a running loop, as in a notebook, the coroutine gets a thread and a loop of its own.
    """
    if not _in_a_loop():
        return asyncio.run(coroutine)
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    async def result() -> T:
        return await task

    def work() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(result())

    with ThreadPoolExecutor(1, thread_name_prefix="axcal") as pool:
        try:
            return pool.submit(contextvars.copy_context().run, work).result()
        except KeyboardInterrupt:
            if not loop.is_closed():
                loop.call_soon_threadsafe(task.cancel)
            raise


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True

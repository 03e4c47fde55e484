"""Making a judge's calls on a Dask cluster. The store, the limits and the budget stay here."""

import asyncio
import pickle
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any
from uuid import uuid4

from axcal.core.errors import InputError, RunStoppedError, import_extra
from axcal.judges.base import Answer, Call, Judge
from axcal.models.faults import TransientError
from axcal.running.budget import RESUME

CONNECT_SECONDS = 10.0
"""How long to wait for the scheduler, and for a cluster with no worker to get one."""

LOCAL_KINDS = ("checks", "overlap", "recorded")
"""Kinds whose calls take less time than sending them would."""

_JUDGES_KEPT = 8
_QUEUED = 256

_preparing = threading.Lock()


class Cluster:
    """Connects on first use, so a run that the store can answer needs no cluster."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._dask = import_extra("distributed", "dask")
        self._client: Any = None
        self._unreachable: InputError | None = None
        self._connecting = asyncio.Lock()
        self._pickled: dict[int, bytes] = {}
        self._run = uuid4().hex

    async def answer(self, judge: Judge, calls: Sequence[Call]) -> list[Answer]:
        """One attempt. Dask itself moves a task off a worker that dies."""
        client = await self._connect()
        if id(judge) not in self._pickled:
            self._pickled[id(judge)] = self._dask.protocol.pickle.dumps(judge)
        # As bytes, neither is searched by Dask for tasks, nor opened by the scheduler.
        pickled = self._pickled[id(judge)], pickle.dumps(calls)
        future = client.submit(answer_on_worker, self._run, *pickled, pure=False)
        while True:
            try:
                answers: list[Answer] = await future.result(timeout=CONNECT_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                await self._need_a_worker()
            except self._dask.KilledWorker as error:
                raise TransientError("each worker that took this call died") from error
            except self._dask.client.FutureCancelledError as error:
                raise self._lost(f"was lost ({error.reason})") from error
            else:
                return answers

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _connect(self) -> Any:
        async with self._connecting:
            if self._unreachable:
                raise self._unreachable
            if self._client is None:
                try:
                    self._client = await self._dask.Client(
                        self._address,
                        asynchronous=True,
                        set_as_default=False,
                        timeout=CONNECT_SECONDS,
                    )
                except (OSError, ValueError) as error:
                    self._unreachable = InputError(
                        f"cluster: cannot reach a Dask scheduler at {self._address} ({error}); "
                        "start one with `dask scheduler`, or remove `cluster`"
                    )
                    raise self._unreachable from error
        return self._client

    async def _need_a_worker(self) -> None:
        try:
            await self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except OSError as error:
            raise self._lost("has no worker") from error

    def _lost(self, how: str) -> RunStoppedError:
        return RunStoppedError(f"the cluster at {self._address} {how}. {RESUME}")


def width_on_cluster(judge: Judge) -> int:
    """A judge that costs nothing keeps every worker busy, unless `concurrency` is set."""
    unlimited = judge.free and "concurrency" not in judge.model_fields_set
    return _QUEUED if unlimited else judge.concurrency


def answer_on_worker(run: str, judge: bytes, calls: bytes) -> list[Answer]:
    with _preparing:
        answering = _prepared(run, judge).answer(pickle.loads(calls))
        loop = _worker_loop()
    return asyncio.run_coroutine_threadsafe(answering, loop).result()


@lru_cache(_JUDGES_KEPT)
def _prepared(run: str, pickled: bytes) -> Judge:
    """Loads a model once for each run and worker."""
    judge: Judge = pickle.loads(pickled)
    judge.prepare()
    return judge


@cache
def _worker_loop() -> asyncio.AbstractEventLoop:
    """A loop that outlives a task, to keep connections. Dask's own must stay free for Dask."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop

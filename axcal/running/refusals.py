"""Whether a refusal is the item's or the set-up's, decided by what the server does next."""

from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from axcal.core.errors import RunStoppedError
from axcal.models.base import RefusalError
from axcal.running.locks import RECHECK_SECONDS
from axcal.running.pacing import Pacer

T = TypeVar("T")


class Refusals:
    """A refusal is the item's only if the server answers a request that was sent after it.

    That is normally another item's. When none is on its way, a short test request is sent.
    """

    def __init__(self, pacer: Pacer) -> None:
        self._pacer = pacer
        self._clock = count()
        self._last_answered = -1
        self._active = 0

    async def watch(self, request: Awaitable[T]) -> T:
        """Await one attempt, and note if it is answered."""
        sent = next(self._clock)
        result = await request
        self._last_answered = max(self._last_answered, sent)
        return result

    async def resolve(
        self,
        about: str,
        attempt: Callable[[], Awaitable[T]],
        test: Callable[[], Awaitable[object]],
    ) -> T:
        """The attempt's result. It raises `RefusalError` only when that is the item's.

        A refusal that names no cause in the item has to happen twice, or it was the moment's.
        """
        refused_before = False
        while True:
            try:
                return await self._try(attempt, about)
            except RefusalError as refusal:
                await self._confirm(refusal, about, test)
                if refusal.specific or refused_before:
                    raise
                refused_before = True

    async def _confirm(
        self, refusal: RefusalError, about: str, test: Callable[[], Awaitable[object]]
    ) -> None:
        refused = next(self._clock)
        while self._last_answered < refused:
            if self._active:
                await self._pacer.sleep(RECHECK_SECONDS)
                continue
            try:
                await self._try(test, f"a test request after {about}", once=refusal.retried)
            except RefusalError:
                raise RunStoppedError(
                    f"{refusal}\nA short test request failed too, so the item is not the cause."
                ) from None

    async def _try(self, attempt: Callable[[], Awaitable[T]], about: str, once: bool = False) -> T:
        self._active += 1
        try:
            return await self._pacer.retry(attempt, about, once=once)
        finally:
            self._active -= 1

"""When a service may next be called, and when to give up on it."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

from axcal.core.errors import RunStoppedError
from axcal.core.text import plural
from axcal.models.base import Service
from axcal.models.faults import RefusalError, TransientError
from axcal.running.budget import RESUME

T = TypeVar("T")
log = logging.getLogger(__name__)

FIRST_WAIT = 0.15
FIRST_WAIT_WHEN_THROTTLED = 1.0
LONGEST_BACKOFF = 32.0
LONGEST_RETRY_AFTER = 120.0
MOST_TIME_OUTS = 3
"""In a row, for one call. Each may be billed."""
SILENCE_AT_START = 15.0
"""Seconds after which a second fault ends a call's retries, if the service has never answered."""


@dataclass(slots=True)
class _Tries:
    """The failed attempts of one call. `successes` are those of all calls, as last seen.

    A call gets `retries` more tries while no other call gets through. While others do, the
    service is not down: a 429 does not count, and an outage gets three times as many.
    """

    retries: int
    successes: int
    began: float = field(default_factory=monotonic)
    attempts: int = 0
    faults: int = 0
    in_a_row: int = 0
    time_outs: int = 0

    def count(self, fault: TransientError, successes: int) -> None:
        self.attempts += 1
        self.faults += not fault.throttled
        self.in_a_row = self.in_a_row + 1 if successes == self.successes else 1
        self.time_outs = self.time_outs + 1 if fault.timed_out else 0
        self.successes = successes

    def used_up(self, fault: TransientError) -> bool:
        silent = not self.successes and monotonic() - self.began > SILENCE_AT_START
        return (
            (silent and self.faults > 1)
            or self.in_a_row > self.retries
            or self.faults > self.retries * (1 if fault.refusal else 3)
            or self.time_outs >= MOST_TIME_OUTS
        )


class Pacer:
    """Rate limits, retries and the shared pause after a 429, for one service."""

    def __init__(self, name: str, service: Service) -> None:
        self._name = name
        self._service = service
        self._successes = 0
        self._paused_until = 0.0
        self._next_request = 0.0
        self._next_tokens = 0.0
        self._halted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self.error: BaseException | None = None

    def halt(self, error: BaseException) -> None:
        """Let no further attempt begin: all that wait, now or later, get the first such error."""
        if self.error is None:
            self.error = error
            self._halted.set_result(None)

    async def sleep(self, seconds: float, *or_until: asyncio.Future[None]) -> None:
        if seconds > 0:
            events = [self._halted, *or_until]
            await asyncio.wait(events, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if self.error:
            raise self.error

    async def turn(self, tokens: int = 0) -> None:
        """Wait until a request of this size may go.

        Requests are spread evenly, since providers enforce a minute's limit second by second.
        """
        while True:
            now = monotonic()
            wait = max(self._paused_until, self._next_request, self._next_tokens) - now
            await self.sleep(wait)
            if wait <= 0:
                break
        if limit := self._service.requests_per_minute:
            self._next_request = now + 60 / limit
        self.count_tokens(tokens)

    def count_tokens(self, tokens: int) -> None:
        if tokens > 0 and (limit := self._service.tokens_per_minute):
            self._next_tokens = max(self._next_tokens, monotonic()) + 60 * tokens / limit

    async def retry(
        self, attempt: Callable[[], Awaitable[T]], about: str, *, once: bool = False
    ) -> T:
        """Repeat an attempt that meets transient faults. `about` names it in what is raised.

        When they do not pass, it raises `RefusalError`: the item may be the cause.
        """
        tries = _Tries(0 if once else self._service.retries, self._successes)
        while True:
            try:
                result = await attempt()
            except TransientError as fault:
                tries.count(fault, self._successes)
                if (wait := fault.retry_after or 0.0) > LONGEST_RETRY_AFTER:
                    asked = f"was asked to wait {wait:,.0f} seconds"
                    raise RunStoppedError(self._stop(about, asked, fault)) from None
                if tries.used_up(fault):
                    gave_up = f"gave up after {plural(tries.attempts, 'attempt')}"
                    raise RefusalError(
                        self._stop(about, gave_up, fault),
                        fault.refusal or f"the service kept failing on this item: {fault}",
                        retried=True,
                        outage=not fault.refusal,
                    ) from None
                await self._back_off(fault, tries)
            else:
                self._successes += 1
                return result

    async def _back_off(self, fault: TransientError, tries: _Tries) -> None:
        if fault.retry_after is not None:
            wait = fault.retry_after
        elif fault.throttled:  # Six such waits outlast a limit for each minute.
            wait = _doubled(FIRST_WAIT_WHEN_THROTTLED, tries.attempts) * random.uniform(1, 1.25)
        else:  # While others get through, there is no outage to wait for.
            times = max(tries.in_a_row, min(tries.attempts, 5))
            wait = _doubled(FIRST_WAIT, times) * random.uniform(0.5, 1)
        # A call that is throttled again and again while others pass may be too large.
        if fault.throttled and tries.attempts <= max(2, tries.in_a_row):
            self._paused_until = max(self._paused_until, monotonic() + wait)
        # A server's words can repeat the judged text, so they are not logged.
        cause = "rate limit" if fault.throttled else "failed attempt"
        log.info("%s: %s; trying again in %.1f s", self._name, cause, wait)
        await self.sleep(wait)

    def _stop(self, about: str, what: str, fault: TransientError) -> str:
        return f"{self._name}: {about}: {what}: {str(fault).rstrip('.')}. {RESUME}"


def _doubled(first: float, times: int) -> float:
    return min(LONGEST_BACKOFF, first * 2.0 ** min(times - 1, 16))

"""When a service may next be called, and when to give up on it."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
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
LONGEST_BACKOFF = 30.0
LONGEST_RETRY_AFTER = 120.0
SILENCE_AT_START = 15.0
"""Seconds after which a second fault ends the run, if the service has never answered."""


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

    async def sleep(self, seconds: float) -> None:
        if seconds > 0:
            await asyncio.wait([self._halted], timeout=seconds)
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

        It gets `retries` more tries while no other call gets through. While others do, the
        service is not down: a 429 does not count, and an outage gets three times as many.
        """
        began, retries = monotonic(), 0 if once else self._service.retries
        successes, in_a_row, faults, attempts = self._successes, 0, 0, 0
        while True:
            try:
                result = await attempt()
            except TransientError as fault:
                attempts += 1
                faults += not fault.throttled
                in_a_row = in_a_row + 1 if successes == self._successes else 1
                successes = self._successes
                silent = not successes and faults > 1 and monotonic() - began > SILENCE_AT_START
                if silent or in_a_row > retries or faults > retries * (1 if fault.refusal else 3):
                    message = self._stop(
                        about, f"gave up after {plural(attempts, 'attempt')}", fault
                    )
                    if fault.refusal or once:
                        raise RefusalError(message, fault.refusal or "", retried=True) from None
                    raise RunStoppedError(message) from None
                if (wait := fault.retry_after or 0.0) > LONGEST_RETRY_AFTER:
                    asked = f"was asked to wait {wait:,.0f} seconds"
                    raise RunStoppedError(self._stop(about, asked, fault)) from None
                # A call that is throttled again and again while others pass may be too large.
                await self._back_off(fault, attempts, alone=attempts > max(2, in_a_row))
            else:
                self._successes += 1
                return result

    async def _back_off(self, fault: TransientError, attempts: int, alone: bool) -> None:
        first = FIRST_WAIT_WHEN_THROTTLED if fault.throttled else FIRST_WAIT
        wait = min(LONGEST_BACKOFF, first * 2 ** min(attempts - 1, 16)) * random.uniform(0.5, 1)
        wait = wait if fault.retry_after is None else fault.retry_after
        if fault.throttled and not alone:
            self._paused_until = max(self._paused_until, monotonic() + wait)
        # A server's words can repeat the judged text, so they are not logged.
        cause = "rate limit" if fault.throttled else "failed attempt"
        log.info("%s: %s; trying again in %.1f s", self._name, cause, wait)
        await self.sleep(wait)

    def _stop(self, about: str, what: str, fault: TransientError) -> str:
        return f"{self._name}: {about}: {what}: {str(fault).rstrip('.')}. {RESUME}"

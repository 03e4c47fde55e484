"""The way to one service: every paid attempt passes its limits and the run's budget here."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from math import inf
from time import monotonic
from typing import Generic, TypeVar, cast

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.notes import Note
from axcal.judges.base import Answer, Call, Judge
from axcal.models.base import Reply, Service, Usage
from axcal.models.faults import RefusalError, TransientError
from axcal.running.budget import Budget, Spend
from axcal.running.pacing import LONGEST_RETRY_AFTER, Pacer
from axcal.running.store import RECHECK_SECONDS

R = TypeVar("R", Answer, Reply)
log = logging.getLogger(__name__)

FAILING_SHARE = 0.05
"""The share of calls that may keep failing, each as its item's error. More are an outage."""

_FEW_FAILING = 3
_LONGEST_REPLY = 128_000
"""The tokens that are reserved for a reply with no limit: the most that current models write."""
_BYTES_A_TOKEN = 4
"""Times the estimate of a prompt's tokens, this is its bytes, which no tokenizer exceeds."""


@dataclass(frozen=True, slots=True)
class Request(Generic[R]):
    """`make` is one attempt at `len(expected)` calls. `about` names them in a message."""

    about: str
    make: Callable[[], Awaitable[list[R]]]
    expected: Sequence[Usage | None]


class Dispatcher:
    """Lives as long as the run, so limits and connections carry over from one list to the next."""

    def __init__(self, name: str, service: Service, budget: Budget, width: int) -> None:
        self.name = name
        self.service = service
        self.budget = budget
        self.width = width
        self.pacer = Pacer(name, service)
        self._slots = asyncio.Semaphore(width)
        self._admitting = asyncio.Lock()
        self._prepared = False
        self._warned = False
        self._in_flight = 0
        self._most_in_flight = width
        self._failing = 0
        self._trying = 0
        self._clock = count()
        self._last_answered = -1  # When the newest request that has its answer was sent.
        self._underestimate = 1.0
        self.costs_seen = 0
        """Calls that have shown how good the estimates are."""

    def prepare(self) -> None:
        if not self._prepared:
            self.service.prepare()
            self._prepared = True

    def estimate(self, expected: Sequence[Usage | None]) -> float:
        """What to charge in advance: more, where earlier calls cost more than expected."""
        if self.budget.max_cost == inf:
            return 0.0
        costs = [self.service.cost_of(usage) for usage in expected]
        if None in costs:
            raise InputError(
                f"{self.name}: max_cost cannot be held, because the cost of its calls is unknown; "
                "give a model `price: {input: X, output: Y}` in US dollars for a million tokens, "
                "or use max_calls"
            )
        return sum(filter(None, costs)) * self._underestimate

    def largest_cost(self, expected: Sequence[Usage | None]) -> float:
        """The most that these calls can cost, where there is a cap to hold."""
        if not (estimate := self.estimate(expected)):
            return 0.0
        output = self.service.reply_limit or _LONGEST_REPLY
        largest = (Usage(_BYTES_A_TOKEN * usage.input, output) for usage in expected if usage)
        return max(estimate, sum(self.service.cost_of(usage) or 0.0 for usage in largest))

    def warn_of_an_open_cap(self) -> None:
        """Say, once, that calls go out on their estimates."""
        if not self._warned:
            self._warned = True
            log.warning(Note("cap_needs_a_token_limit", judge=self.name))

    def expected(self, calls: Iterable[Call]) -> list[Usage | None]:
        """What a judge's calls will take. It is worked out only where a limit needs it."""
        judge = cast(Judge, self.service)
        needed = self.budget.max_cost < inf or judge.tokens_per_minute is not None
        return [judge.expected_usage(call) if needed else None for call in calls]

    async def send(
        self, request: Request[R], test: Callable[[], Request[R]], spend: Spend
    ) -> tuple[list[R], float]:
        """A request's results, and the seconds that it took.

        Raises `RefusalError` if the server turns down this item but not others. `test` makes a
        short request that no sound set-up is refused for.
        """
        async with self._slots:
            try:
                return await self._resolve(request, test, spend)
            except RefusalError:
                spend.retries -= len(request.expected)
                self.account([Usage()] * len(request.expected), request.expected, 0.0, spend)
                raise
            except Exception as error:
                self.pacer.halt(error)
                raise

    async def _resolve(
        self, request: Request[R], test: Callable[[], Request[R]], spend: Spend
    ) -> tuple[list[R], float]:
        """A refusal that names no cause in the item has to happen twice, or it was the moment's."""
        refused_before = once = False
        while True:
            try:
                return await self._try(request, spend, once)
            except RefusalError as refusal:
                about = f"a test request after {request.about}"
                await self._confirm(refusal, replace(test(), about=about), spend)
                if refused_before and refusal.outage:
                    self._count_failing(refusal, len(request.expected), spend)
                if refusal.specific or refused_before:
                    raise
                refused_before, once = True, refusal.outage

    def _count_failing(self, refusal: RefusalError, calls: int, spend: Spend) -> None:
        self._failing += calls
        if self._failing > max(_FEW_FAILING, FAILING_SHARE * (spend.calls + spend.reused)):
            raise RunStoppedError(
                f"{refusal}\nThe service fails on {self._failing} calls, though it answers others."
            )

    async def _confirm(self, refusal: RefusalError, test: Request[R], spend: Spend) -> None:
        """A refusal is the item's only if the server answers a request that was sent after it.

        That is normally another item's. When none is on its way, `test` is sent.
        """
        refused = next(self._clock)
        while self._last_answered < refused:
            if self._trying:
                await self.pacer.sleep(RECHECK_SECONDS)
                continue
            try:
                await self._try(test, spend, once=refusal.retried)
            except RefusalError:
                raise RunStoppedError(
                    f"{refusal}\nA short test request failed too, so the item is not the cause."
                ) from None
            spend.calls, spend.retries = spend.calls - 1, spend.retries + 1

    async def _try(
        self, request: Request[R], spend: Spend, once: bool = False
    ) -> tuple[list[R], float]:
        self._trying += 1
        try:
            attempt = partial(self._attempt_with_room, request, spend)
            return await self.pacer.retry(attempt, request.about, once=once)
        finally:
            self._trying -= 1

    async def _attempt_with_room(self, request: Request[R], spend: Spend) -> tuple[list[R], float]:
        """A server that is crowded gets half as many calls at once, down to one."""
        while True:
            limit = self._most_in_flight
            try:
                return await self._attempt(request, spend)
            except TransientError as fault:
                if not fault.crowded or limit == 1:
                    raise
                self._most_in_flight = min(self._most_in_flight, limit // 2)
                log.info("%s: sending %d calls at once", self.name, self._most_in_flight)
                await self.pacer.sleep(min(fault.retry_after or 0, LONGEST_RETRY_AFTER))

    async def _attempt(self, request: Request[R], spend: Spend) -> tuple[list[R], float]:
        expected, tokens = request.expected, _tokens(request.expected)
        reserved = await self._admit(expected, tokens)
        cost = estimate = self.estimate(expected)
        self._in_flight += 1
        began, sent = monotonic(), next(self._clock)
        try:
            results = await request.make()
            self._last_answered = max(self._last_answered, sent)
            cost = self.account([r.usage for r in results], expected, estimate, spend)
        except TransientError as fault:
            spend.retries += len(expected)
            # A call that timed out or was cut off may have been billed; a refused one is not.
            cost = 0.0 if fault.throttled else estimate
            raise
        except RunStoppedError as error:
            error.args = (f"{self.name}: {request.about}: {error}",)
            if isinstance(error, RefusalError):
                spend.retries, cost = spend.retries + len(expected), 0.0
            raise
        finally:
            self._in_flight -= 1
            self.budget.settle(reserved, cost)
        self.pacer.count_tokens(_tokens([r.usage for r in results]) - tokens)
        return results, monotonic() - began

    def account(
        self,
        used: Sequence[Usage | None],
        expected: Sequence[Usage | None],
        estimate: float,
        spend: Spend,
    ) -> float:
        """Count answered calls. Returns their cost, or the estimate where that is unknown."""
        costs = [self.service.cost_of(usage) for usage in used]
        for usage, cost in zip(used, costs, strict=True):
            spend.add(Spend.of_call(usage, cost))
        total = sum(filter(None, costs))
        if estimate:
            listed = sum(self.service.cost_of(usage) or 0.0 for usage in expected)
            self._underestimate = max(self._underestimate, total / listed)
            self.costs_seen += len(costs)
        return max(total, estimate) if None in costs else total

    async def _admit(self, expected: Sequence[Usage | None], tokens: int) -> float:
        """Wait for room, and return the cost that is reserved.

        Attempts go in the order in which they came, so a cap always stops at the same call.
        """
        budget = self.budget
        async with self._admitting:
            while True:
                await self.pacer.turn(tokens)
                if self._in_flight < self._most_in_flight:
                    largest = self.largest_cost(expected)
                    alone = largest if self.service.reply_limit else self.estimate(expected)
                    if budget.charge(len(expected), largest, alone):
                        if alone < largest and budget.cost > budget.max_cost:
                            self.warn_of_an_open_cap()
                        return largest
                await self.pacer.sleep(1, budget.next_settlement())


def _tokens(usages: Sequence[Usage | None]) -> int:
    return sum(usage.input + usage.output for usage in usages if usage)

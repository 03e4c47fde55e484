"""The way to one service: every paid attempt passes its limits and the run's budget here."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from time import monotonic
from typing import Generic, TypeVar

from axcal.core.errors import InputError, RunStoppedError
from axcal.judges.base import Answer, Judge
from axcal.judges.jobs import jobs_of
from axcal.models.base import RefusalError, Reply, Service, TransientError, Usage
from axcal.running.budget import Budget, Spend
from axcal.running.locks import RECHECK_SECONDS
from axcal.running.pacing import Pacer
from axcal.running.refusals import Refusals

R = TypeVar("R", Answer, Reply)


@dataclass(frozen=True, slots=True)
class Request(Generic[R]):
    """`make` is one attempt at `len(expected)` calls. `about` names them in a message."""

    about: str
    make: Callable[[], Awaitable[list[R]]]
    expected: Sequence[Usage | None]


class Pricing:
    """What a service's calls cost."""

    def __init__(self, service: Service) -> None:
        self.free = isinstance(service, Judge) and service.free
        self._price = service.price
        self._share = jobs.price_share if (jobs := jobs_of(service)) else 1.0

    def of(self, usage: Usage | None) -> float | None:
        if self._price and usage:
            return self._price.of(usage) * self._share
        return 0.0 if self.free else None


class Dispatcher:
    """Lives as long as the run, so limits and connections carry over from one list to the next."""

    def __init__(self, name: str, service: Service, budget: Budget, width: int) -> None:
        self.name = name
        self.service = service
        self.budget = budget
        self.width = width
        self.pacer = Pacer(name, service)
        self.pricing = Pricing(service)
        self.needs_estimates = budget.max_cost < inf or service.tokens_per_minute is not None
        self._slots = asyncio.Semaphore(width)
        self._admitting = asyncio.Lock()
        self._prepared = False
        self._in_flight = 0
        self._refusals = Refusals(self.pacer)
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
        costs = [self.pricing.of(usage) for usage in expected]
        if None in costs:
            raise InputError(
                f"{self.name}: max_cost cannot be held, because the cost of its calls is unknown; "
                "give a model `price: {input: X, output: Y}` in US dollars for a million tokens, "
                "or use max_calls"
            )
        return sum(filter(None, costs)) * self._underestimate

    async def send(
        self, request: Request[R], test: Callable[[], Request[R]], spend: Spend
    ) -> tuple[list[R], float]:
        """A request's results, and the seconds that it took.

        Raises `RefusalError` if the server turns down this item but not others. `test` makes a
        short request that no sound set-up is refused for.
        """

        async def attempt_test() -> None:
            await self._attempt(
                replace(test(), about=f"a test request after {request.about}"), spend
            )
            spend.calls, spend.retries = spend.calls - 1, spend.retries + 1

        async with self._slots:
            try:
                attempt = partial(self._attempt, request, spend)
                return await self._refusals.resolve(request.about, attempt, attempt_test)
            except RefusalError:
                spend.retries -= len(request.expected)
                self.account([Usage()] * len(request.expected), request.expected, 0.0, spend)
                raise
            except Exception as error:
                self.pacer.halt(error)
                raise

    async def _attempt(self, request: Request[R], spend: Spend) -> tuple[list[R], float]:
        expected, tokens = request.expected, _tokens(request.expected)
        cost = estimate = await self._admit(expected, tokens)
        self._in_flight += 1
        began = monotonic()
        try:
            results = await self._refusals.watch(request.make())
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
            self.budget.settle(estimate, cost)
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
        costs = [self.pricing.of(usage) for usage in used]
        for usage, cost in zip(used, costs, strict=True):
            spend.add(usage, cost)
        total = sum(filter(None, costs))
        if estimate:
            listed = sum(self.pricing.of(usage) or 0.0 for usage in expected)
            self._underestimate = max(self._underestimate, total / listed)
            self.costs_seen += len(costs)
        return max(total, estimate) if None in costs else total

    async def _admit(self, expected: Sequence[Usage | None], tokens: int) -> float:
        """Attempts go in the order in which they came, so a cap always stops at the same call."""
        async with self._admitting:
            while True:
                await self.pacer.turn(tokens)
                estimate = self.estimate(expected)
                # Thinking can cost far more than the estimate, so a capped run starts slowly.
                untried = estimate and self._in_flight > self.costs_seen // 2
                if not untried and self.budget.charge(len(expected), estimate):
                    return estimate
                await self.pacer.sleep(RECHECK_SECONDS)


def _tokens(usages: Sequence[Usage | None]) -> int:
    return sum(usage.input + usage.output for usage in usages if usage)

"""What a run has spent, and the caps on it."""

import asyncio
from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.text import plural
from axcal.models.base import Usage

RESUME = "Finished calls are stored, so rerun to resume"

_ROUNDING = 1e-9


@dataclass(slots=True)
class Spend:
    """`calls` were answered in this run and `reused` came from the store.

    `retries` counts the other attempts. `cost` is in US dollars, and None when some
    call's price or token count is unknown.
    """

    calls: int = 0
    reused: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    @classmethod
    def of_call(cls, usage: Usage | None, cost: float | None) -> "Spend":
        tokens = usage or Usage()
        return cls(calls=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)

    def add(self, other: "Spend") -> None:
        self.calls += other.calls
        self.reused += other.reused
        self.retries += other.retries
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        self.cost = None if self.cost is None or other.cost is None else self.cost + other.cost

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Budget:
    """Caps for a whole run. An attempt is charged before it is made, and settled afterwards."""

    def __init__(self, max_calls: int | None, max_cost: float | None) -> None:
        for name, cap in (("max_calls", max_calls), ("max_cost", max_cost)):
            if cap is not None and not cap >= 0:
                raise InputError(f"{name} is {cap}; expected 0 or more")
        self.max_calls = inf if max_calls is None else max_calls
        self.max_cost = inf if max_cost is None else max_cost
        self.calls = 0
        self.cost = 0.0
        self._unsettled = 0
        self._next_settlement: asyncio.Future[None] | None = None

    def fits(self, calls: int, cost: float) -> bool:
        return self.calls + calls <= self.max_calls and (
            not cost or self.cost + cost <= self.max_cost + _ROUNDING
        )

    def charge(self, calls: int, cost: float, alone: float = inf) -> bool:
        """False when it does not fit now but may, once the attempts in flight are settled.

        With no other attempt in flight, it is enough that the cost `alone` fits.
        """
        if self.fits(calls, cost if self._unsettled else min(cost, alone)):
            self.calls += calls
            self.cost += cost
            self._unsettled += bool(cost)
            return True
        if self.calls + calls > self.max_calls:
            cap = f"{plural(int(self.max_calls), 'call')}, retries included (max_calls)"
        elif self._unsettled:
            return False
        else:
            cap = f"${self.max_cost:g} (max_cost), with ${self.cost:.4g} counted"
            cap += f" and ${min(cost, alone):.4g} needed for the next call"
        raise RunStoppedError(f"stopped at the cap of {cap}. {RESUME}")

    def refund(self, calls: int, estimate: float) -> None:
        """Take back a charge for calls that the service never took."""
        self.calls -= calls
        self.settle(estimate, 0.0)

    def settle(self, estimate: float, cost: float) -> None:
        """Replace the estimate that was charged by the true cost."""
        self.cost += cost - estimate
        self._unsettled -= bool(estimate)
        if self._next_settlement:
            self._next_settlement.set_result(None)
            self._next_settlement = None

    def next_settlement(self) -> asyncio.Future[None]:
        """Done when the next attempt ends."""
        self._next_settlement = self._next_settlement or asyncio.Future()
        return self._next_settlement

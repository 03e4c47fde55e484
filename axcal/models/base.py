"""What every chat model offers, and how its faults are told apart."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any, TypeAlias

from pydantic import Field

from axcal.core.errors import RunStoppedError
from axcal.core.settings import Settings


class RefusalError(RunStoppedError):
    """A server turned a request down, maybe for the item in it. The scheduler finds out.

    `reason` is for the item's error verdict. It is `specific` when the server blames the text
    (too long, or filtered), and `retried` when it stands for a transient fault that never passed.
    """

    def __init__(
        self, message: str, reason: str = "", specific: bool = False, retried: bool = False
    ):
        super().__init__(message)
        self.reason = reason
        self.specific = specific
        self.retried = retried


class TransientError(Exception):
    """A fault that is nobody's verdict and may pass: the scheduler retries the call.

    `throttled` (a 429) makes all calls to that service wait. If it never passes it stops the run,
    unless it has a `refusal`: the reason of the `RefusalError` that it then becomes.
    """

    def __init__(
        self,
        cause: str,
        retry_after: float | None = None,
        throttled: bool = False,
        refusal: str | None = None,
    ):
        super().__init__(cause)
        self.retry_after = retry_after
        self.throttled = throttled
        self.refusal = refusal


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens as the server counted them.

    `cached` were read from its cache and `written` were written to it; both are parts of `input`.
    """

    input: int = 0
    output: int = 0
    cached: int = 0
    written: int = 0

    @staticmethod
    def total(parts: Iterable["Usage | None"]) -> "Usage | None":
        """The sum of the counts that are known; None if there is none."""
        known = [astuple(part) for part in parts if part]
        return Usage(*map(sum, zip(*known, strict=True))) if known else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Prompt:
    """`system` is the fixed part, sent first so that providers can cache it.

    `logprobs` asks for the log-probabilities of the reply's tokens.
    """

    system: str
    user: str
    schema: dict[str, Any] | None = None
    logprobs: bool = False


@dataclass(frozen=True, slots=True)
class Token:
    """A token of a reply. `top` has the likeliest tokens at its place, by log-probability."""

    text: str
    logprob: float
    top: Mapping[str, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """`problem` says why the text is unusable: cut off, refused, filtered or too long.

    `logprobs` is empty unless the prompt asked for them and the server gave them.
    """

    text: str
    problem: str | None = None
    model: str | None = None
    usage: Usage | None = None
    logprobs: tuple[Token, ...] = ()


class Price(Settings):
    """US dollars for a million tokens."""

    input: float = Field(ge=0, description="For the prompt.")
    output: float = Field(ge=0, description="For the reply, thinking included.")
    cached: float | None = Field(
        default=None, ge=0, description="For input read from the cache. By default `input`."
    )
    cache_write: float | None = Field(
        default=None,
        ge=0,
        description="For input written to the cache. By default 1.25 times `input`.",
    )

    def of(self, usage: Usage) -> float:
        cached = self.input if self.cached is None else self.cached
        written = 1.25 * self.input if self.cache_write is None else self.cache_write
        fresh = usage.input - usage.cached - usage.written
        prompt = fresh * self.input + usage.cached * cached + usage.written * written
        return (prompt + usage.output * self.output) / 1e6


class Service(Settings):
    """Whatever the scheduler calls, judge or model, with the settings that pace and price it."""

    concurrency: int = Field(default=8, ge=1, description="The most calls in flight.")
    requests_per_minute: float | None = Field(
        default=None, gt=0, description="A rate limit. Requests are spread evenly."
    )
    tokens_per_minute: float | None = Field(
        default=None, gt=0, description="A rate limit on input and output tokens."
    )
    retries: int = Field(default=6, ge=0, description="Further tries after a transient fault.")
    price: Price | None = Field(
        default=None, description="US dollars for a million tokens. `max_cost` needs it."
    )

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that can change an answer, as JSON data that is the same in any clone.

        It holds no key, no absolute path and no pacing, and needs no heavy import or network.
        """

    def cost_of(self, usage: Usage | None) -> float | None:
        """What a call costs in US dollars; None if that is not known."""
        return self.price.of(usage) if self.price and usage else None

    def prepare(self) -> None:
        """Raise `InputError` for a missing key, extra or function. Runs before the first call."""

    async def close(self) -> None:
        """Release connections. The service can be used again afterwards, in another loop."""


class ChatModel(Service):
    @abstractmethod
    def request(self, prompt: Prompt) -> dict[str, Any]:
        """The whole request body."""

    @abstractmethod
    async def complete(self, prompt: Prompt) -> Reply:
        """Make one attempt, with no retry."""


Ask: TypeAlias = Callable[[ChatModel, Prompt, int], Awaitable[Reply]]
"""A model call through the store and the budget. The number tells apart draws of one prompt."""

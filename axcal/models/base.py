"""What every chat model offers, and how its faults are told apart."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import Field

from axcal.core.settings import Settings


class TransientError(Exception):
    """A fault that is nobody's verdict and may pass: the scheduler retries the call.

    `throttled` (a 429) makes all calls to that service wait. A fault that no retry can fix is a
    `RunStoppedError` instead.
    """

    def __init__(self, cause: str, retry_after: float | None = None, throttled: bool = False):
        super().__init__(cause)
        self.retry_after = retry_after
        self.throttled = throttled


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens as the server counted them. `cached` is a part of `input`."""

    input: int = 0
    output: int = 0
    cached: int = 0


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

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(default=None, ge=0)

    def of(self, usage: Usage) -> float:
        cached = self.input if self.cached is None else self.cached
        fresh = usage.input - usage.cached
        return (fresh * self.input + usage.cached * cached + usage.output * self.output) / 1e6


class Service(Settings):
    """Whatever the scheduler calls, judge or model, with the settings that pace and price it."""

    concurrency: int = Field(default=8, ge=1)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    retries: int = Field(default=6, ge=0)
    price: Price | None = None

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that can change an answer, as JSON data that is the same in any clone.

        It holds no key, no absolute path and no pacing, and needs no heavy import or network.
        """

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

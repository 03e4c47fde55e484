"""What every chat model offers: the prompt that it takes, its reply, and what these cost."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any, TypeAlias

from pydantic import Field

from axcal.core.messages import Image
from axcal.core.settings import Settings

_PIECE = re.compile(
    r"[\u3040-\u9fff]{1,4}|[0-9]{1,3}|[!-/:-@\[-`{-~]?[A-Za-z\x80-\u303f\ua000-\U0010ffff]{1,16}"
    r"|[!-/:-@\[-`{-~]+"
)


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

    `logprobs` asks for the log-probabilities of the reply's tokens. Each of the `images` follows
    its name in `user`, or else comes first.
    """

    system: str
    user: str
    schema: dict[str, Any] | None = None
    logprobs: bool = False
    images: tuple[Image, ...] = ()

    @property
    def tokens(self) -> int:
        """An estimate."""
        texts = estimate_tokens(self.system) + estimate_tokens(self.user)
        return texts + sum(image.tokens for image in self.images)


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

    @property
    def reply_limit(self) -> int | None:
        """The most tokens that a reply can have, if that is set."""
        return None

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
        """All of the request that can change the reply. With `identity`, it keys the store."""

    @abstractmethod
    async def complete(self, prompt: Prompt) -> Reply:
        """Make one attempt, with no retry."""


Ask: TypeAlias = Callable[[ChatModel, Prompt, int], Awaitable[Reply]]
"""A model call through the store and the budget. The number tells apart draws of one prompt."""


def section(name: str, text: str) -> str:
    """Fence text, unchanged, between tags that it cannot imitate.

    Text that could hold a tag gets tags that carry its own hash, which it cannot contain.
    """
    if "<" in text:
        name += "-" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"<{name}>\n{text}\n</{name}>"


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with just these keys, as strict structured output needs it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def estimate_tokens(text: str) -> int:
    """A guess without a tokenizer: four ASCII characters, or one of any other script, a token."""
    plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def fewest_tokens(text: str) -> int:
    """A floor for a token count: tokenizers keep words, short numbers and punctuation apart.

    >>> fewest_tokens("Opens at 09:30, daily")
    7
    """
    return len(_PIECE.findall(text))

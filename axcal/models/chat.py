"""The Chat Completions format, which every kind of chat model speaks."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, JsonValue, field_validator

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.text import shorten
from axcal.models.base import ChatModel, Prompt, Reply, Service, Token, TransientError, Usage
from axcal.models.faults import fault, item_problem, scrub, without_key
from axcal.models.prompts import estimate_tokens

_SET_BY_AXCAL = ("model", "messages", "response_format", "stream", "n", "drop_params")
_SECRET = re.compile(
    r"(?i)(api|access)_?key|secret|password|credentials|headers|(^|ad_|session_)token$"
)
_SMALLEST_WINDOW = 1023
_TOP_LOGPROBS = 5


class ChatSettings(Service):
    """What a chat model and a judge built on one have in common."""

    kind: str
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key_env: str | None = None
    params: dict[str, JsonValue] = Field(default_factory=dict)
    structured_output: bool = True
    max_input_tokens: int | None = Field(default=None, ge=1)
    timeout: float = Field(default=120, gt=0)

    @field_validator("params")
    @classmethod
    def _only_model_parameters(cls, params: dict[str, Any]) -> dict[str, Any]:
        for name in params:
            if name in _SET_BY_AXCAL:
                raise ValueError(f"{name!r} is axcal's to set; remove it")
            if _SECRET.search(name):
                raise ValueError(f"{name!r} would reach the certificate; use `api_key_env`")
        return params


class CompletionsModel(ChatSettings, ChatModel):
    def identity(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "model": self.model,
            "server": self.server(),
            "params": self.params,
            "structured_output": self.structured_output,
            "max_input_tokens": self.max_input_tokens,
        }

    def server(self) -> str | None:
        """The address that identifies the server."""
        return public_address(self.base_url) if self.base_url else None

    def request(self, prompt: Prompt) -> dict[str, Any]:
        messages = [{"role": "user", "content": prompt.user}]
        if prompt.system:
            messages.insert(0, {"role": "system", "content": prompt.system})
        body = {"model": self.model, "messages": messages, **self.params}
        if prompt.logprobs:
            body = {"top_logprobs": _TOP_LOGPROBS, **body, "logprobs": True}
        if prompt.schema and self.structured_output:
            schema = {"name": "reply", "strict": True, "schema": prompt.schema}
            return body | {"response_format": {"type": "json_schema", "json_schema": schema}}
        return body

    def too_long(self, prompt: Prompt) -> Reply | None:
        """What stands in for the reply to a prompt that is over `max_input_tokens`."""
        if self.max_input_tokens is None:
            return None
        size = estimate_tokens(prompt.system + prompt.user)
        if size <= self.max_input_tokens:
            return None
        limit = f"`max_input_tokens` is {self.max_input_tokens:,}"
        return Reply(text="", problem=f"too long: about {size:,} tokens; {limit}", usage=Usage())

    def read(self, prompt: Prompt, body: Any, key: str = "") -> Reply:
        """The reply in a successful response's body. Any other body is a `TransientError`."""
        try:
            choice = body["choices"][0]
            text = choice["message"].get("content") or ""
            if not isinstance(text, str):
                text = "".join(part["text"] for part in text if part["type"] == "text")
            usage = _usage(body.get("usage"))
        except (LookupError, TypeError, AttributeError, ValueError):
            said = shorten(scrub(str(body), key), 200)
            raise TransientError(f"{self.model} sent no chat completion, but: {said}") from None
        if choice.get("finish_reason") == "error":
            raise TransientError(f"{self.model} failed in the middle of its reply")
        problem = _unusable(choice, text) or (usage and _truncated(prompt, usage.input))
        return Reply(
            text=without_key(text, key),
            problem=without_key(problem, key) if problem else None,
            model=str(body["model"]) if body.get("model") else None,
            usage=usage,
            logprobs=_tokens(choice) if prompt.logprobs else (),
        )

    def refused(self, status: int, body: str, headers: Mapping[str, str], key: str = "") -> Reply:
        """The reply for an HTTP error that is down to this one prompt. Any other is raised."""
        if problem := item_problem(status, body):
            return Reply(text="", problem=scrub(problem, key), usage=Usage())
        error = fault(status, body, headers, who=f"the server of {self.model}", key=key)
        if status in (400, 422):
            if named := [
                name for name in self.params if re.search(rf"\b{re.escape(name)}\b", body)
            ]:
                raise RunStoppedError(f"{error}\nRemove or change `params.{named[0]}`.")
            if self.structured_output and re.search("response_format|json_schema", body):
                raise RunStoppedError(f"{error}\nSet `structured_output: false` for this server.")
        raise error


def public_address(url: str) -> str:
    """A URL without the parts that could hold a credential: its user, and most of its query."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InputError("`base_url` (or OPENAI_BASE_URL) must be like https://HOST/v1")
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"
    version = parse_qs(parts.query).get("api-version")
    return f"{address}?api-version={version[0]}" if version else address


def _usage(counts: Any) -> Usage | None:
    if not counts or counts.get("prompt_tokens") is None:
        return None
    cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens")
    output = counts.get("completion_tokens")
    return Usage(int(counts["prompt_tokens"]), int(output or 0), int(cached or 0))


def _tokens(choice: Mapping[str, Any]) -> tuple[Token, ...]:
    try:
        return tuple(
            Token(
                str(token["token"]),
                float(token["logprob"]),
                {
                    str(t["token"]): float(t["logprob"])
                    for t in (token.get("top_logprobs") or [])[::-1]
                },
            )
            for token in choice["logprobs"]["content"]
        )
    except (LookupError, TypeError, ValueError, AttributeError):
        return ()


def _unusable(choice: Mapping[str, Any], text: str) -> str | None:
    if refusal := choice["message"].get("refusal"):
        return f"the model refused: {shorten(str(refusal), 300)}"
    if choice.get("finish_reason") == "length":
        return (
            "the reply was cut off at the token limit (finish_reason: length); "
            "raise `params.max_completion_tokens`, or `params.max_tokens` on a local server"
        )
    if choice.get("finish_reason") == "content_filter":
        return "the reply was blocked by the provider's content filter"
    return None if text.strip() else "the reply is empty"


def _truncated(prompt: Prompt, counted: int) -> str | None:
    """Notice a server that cuts a prompt to its context window and answers all the same.

    The signs are fewer tokens than words, or a count that just fills a window (a power of two)
    when the text should have overflowed it. A count below any real window is no such sign.
    """
    if counted < _SMALLEST_WINDOW:
        return None
    text = prompt.system + prompt.user
    expected = estimate_tokens(text)
    fills_window = 1 in (counted.bit_count(), (counted + 1).bit_count())
    if expected > 1.1 * counted and (fills_window or len(text.split()) > counted):
        return (
            f"too long: the server read {counted:,} tokens of about {expected:,}; "
            "give it a larger context window"
        )
    return None

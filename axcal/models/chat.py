"""A chat model's settings, and the Chat Completions format that every kind of model speaks."""

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pkgutil import resolve_name
from typing import Any, NoReturn
from urllib.parse import parse_qs, urlsplit

from pydantic import Field, JsonValue, field_validator

from axcal.core.errors import InputError, RunStoppedError, unknown
from axcal.core.messages import Image
from axcal.core.text import inert, shorten
from axcal.formats.documents import Document
from axcal.models.base import ChatModel, Prompt, Reply, Service, Usage
from axcal.models.caching import PromptCache
from axcal.models.completions import read_completion
from axcal.models.faults import RefusalError, TransientError, fault
from axcal.models.http import TIMEOUT
from axcal.models.keys import fill_headers, header_hashes, scrub, without_key

_SET_BY_AXCAL = ("model", "messages", "stream", "n", "drop_params")
_SECRET = re.compile(r"(?i)(api|access)_?key|secret|password|credentials|(^|ad_|session_)token$")
_TOP_LOGPROBS = 5
_REPLY_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_OWN_CACHING = ("prompt_cache_options", "cache_control_injection_points")
_ADVICE = {
    "logprobs": "Set `confidence: stated`; or `params: {reasoning_effort: none}`, if it has that.",
    r"(?i)\bimage|\bvision|multi.?modal|mmproj": "Check that the model sees images.",
    r"v1/responses|Responses API|not a chat model": (
        "This model answers only through the Responses API; use `kind: litellm`, with `model: "
        "openai/NAME`."
    ),
}
_SCHEMA_REFUSED = re.compile(r"(?i)response_format|schema|grammar|structured.output|union")

KINDS = {
    "openai": "axcal.models.openai:OpenAIModel",
    "litellm": "axcal.models.litellm:LiteLLMModel",
}


class ChatSettings(Service):
    """What a chat model and a judge built on one have in common."""

    kind: str
    model: str = Field(min_length=1, description="The model, or the Azure deployment.")
    base_url: str | None = Field(
        default=None, description="The server's address. It may end in `?api-version=...`."
    )
    api_key_env: str | None = Field(
        default=None, description="The environment variable that holds the key."
    )
    headers: dict[str, str | int] = Field(
        default_factory=dict,
        repr=False,
        description="Request headers. `${NAME}` stands for an environment variable.",
    )
    params: dict[str, JsonValue] = Field(
        default_factory=dict, description="Further fields of the request, sent as written."
    )
    structured_output: bool = Field(
        default=True, description="`false` sends no JSON Schema, for servers that refuse one."
    )
    max_input_tokens: int | None = Field(
        default=None, ge=1, description="A longer prompt is an error, and is not sent."
    )
    prompt_cache: bool | None = Field(
        default=None,
        description="Mark the system message for the provider's cache. By default it is marked "
        "for GPT-5.6 and later, and for Claude.",
    )
    vision: bool | None = Field(
        default=None,
        description="Whether the model sees images. By default `litellm` looks it up, and "
        "`openai` sends them.",
    )
    timeout: float = Field(default=TIMEOUT, gt=0, description="Seconds for one try.")

    @field_validator("headers")
    @classmethod
    def _header_names(cls, headers: dict[str, str | int]) -> dict[str, str | int]:
        if not all(re.fullmatch(r"[A-Za-z0-9_.-]+", name) for name in headers):
            raise ValueError("a header's name has only letters, digits and dashes, as in X-Team")
        return headers

    @field_validator("params")
    @classmethod
    def _only_model_parameters(cls, params: dict[str, Any]) -> dict[str, Any]:
        if params.get("stream") is False:  # It is sent in any case.
            params = {name: value for name, value in params.items() if name != "stream"}
        for name in params:
            if name in _SET_BY_AXCAL:
                raise ValueError(f"{name!r} is axcal's to set; remove it")
            if "headers" in name.lower():
                raise ValueError(f"{name!r} would reach the certificate; use `headers`")
            if _SECRET.search(name):
                raise ValueError(f"{name!r} would reach the certificate; use `api_key_env`")
        return params

    @property
    def reply_limit(self) -> int | None:
        limits = (self.params.get(name) for name in _REPLY_LIMITS)
        return max((n for n in limits if isinstance(n, int) and n > 0), default=None)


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

    def routing(self, ignore: Sequence[str]) -> dict[str, Any]:
        """What else can pick the model that answers, less the headers to `ignore`."""
        headers = {name: str(value) for name, value in self.headers.items()}
        return {"headers": header_hashes(headers, ignore, salt=self.model)}

    def prepare_for_images(self) -> None:
        """Raise `InputError` if images would not reach the model."""
        if not (self.sees_images() if self.vision is None else self.vision):
            raise InputError(
                f"{self.model} is not known to see images, which the items have. Set `vision: "
                'true` if it does; or use another model, or leave them out: `columns: {images: ""}`'
            )

    def sees_images(self) -> bool:
        """A server that does not refuses them, which stops the run."""
        return True

    def request(
        self, prompt: Prompt, url: Callable[[Image], str] = attrgetter("sha256")
    ) -> dict[str, Any]:
        """By default an image's hash stands for its `url`."""
        messages = [{"role": "user", "content": _user_content(prompt, url)}]
        if prompt.system:
            messages.insert(0, {"role": "system", "content": prompt.system})
        body = {"model": self.model, "messages": messages, **self.params}
        if prompt.logprobs:
            body = {"top_logprobs": _TOP_LOGPROBS, **body, "logprobs": True}
        if prompt.schema and self.structured_output:
            if "response_format" in body:
                raise InputError("`params.response_format` needs `structured_output: false`")
            schema = {"name": "reply", "strict": True, "schema": prompt.schema}
            return body | {"response_format": {"type": "json_schema", "json_schema": schema}}
        return body

    def body(self, prompt: Prompt) -> dict[str, Any]:
        """The request with its marks for the cache, which change no answer and so key nothing."""
        return self._cache.marked(self.request(prompt, attrgetter("data_url")))

    async def complete(self, prompt: Prompt) -> Reply:
        if reply := self.too_long(prompt):
            return reply
        marked = self._cache.style is not None
        try:
            reply = await self.post(prompt, self.body(prompt))
        except RefusalError as refusal:
            if marked and not refusal.specific:
                self._cache.refused()  # The scheduler asks again.
            raise
        self._cache.answered(reply.model, marked)
        return reply

    @abstractmethod
    async def post(self, prompt: Prompt, body: dict[str, Any]) -> Reply: ...

    def too_long(self, prompt: Prompt) -> Reply | None:
        """What stands in for the reply to a prompt that is over `max_input_tokens`."""
        if self.max_input_tokens is None:
            return None
        size = prompt.tokens
        if size <= self.max_input_tokens:
            return None
        limit = f"`max_input_tokens` is {self.max_input_tokens:,}"
        return Reply(text="", problem=f"too long: about {size:,} tokens; {limit}", usage=Usage())

    def read(self, prompt: Prompt, body: Any, key: str = "") -> Reply:
        """The reply in a successful response's body. Any other body raises its fault."""
        reply = read_completion(prompt, body)
        if reply is None and isinstance(body, dict) and body.get("error"):
            self.fail(200, json.dumps(body), {}, key)
        if reply is None:
            said = shorten(inert(scrub(self.redact(str(body), key))), 200)
            raise TransientError(f"{self.model} sent no chat completion, but: {said}")
        text, problem = self.redact(reply.text, key), self.redact(reply.problem or "", key) or None
        if (text, problem) == (reply.text, reply.problem):
            return reply
        return replace(reply, text=text, problem=problem, logprobs=())

    def fail(self, status: int, body: str, headers: Mapping[str, str], key: str = "") -> NoReturn:
        """Raise the fault for an error from the server, with advice if it names a setting."""
        who, body = f"the server of {self.model}", self.redact(body, key)
        error = fault(status, body, headers, who=who, key=key)
        stops = isinstance(error, RunStoppedError) and not getattr(error, "specific", False)
        if stops and (advice := self._advice(body)):
            error.args = (f"{error}\n{advice}",)
        raise error from None

    def _advice(self, said: str) -> str | None:
        for words, advice in _ADVICE.items():
            if re.search(words, said):
                return advice
        for name in self.params:
            if re.search(rf"\b{re.escape(name)}\b", said):
                return f"Remove or change `params.{name}`."
        if "prompt_cache" in said or "cache_control" in said:
            return "Set `prompt_cache: false` for this server."
        if self.structured_output and _SCHEMA_REFUSED.search(said):
            return "Set `structured_output: false` for this server."
        return None

    def redact(self, text: str, key: str) -> str:
        """Text from the server, without the key or what the headers took from the environment."""
        for secret in (key, *self._headers[1]):
            text = without_key(text, secret)
        return text

    def own_headers(self) -> dict[str, str]:
        """`headers`, filled in. Raises `InputError` for a variable that is not set."""
        return self._headers[0]

    @cached_property
    def _cache(self) -> PromptCache:
        own = any(name in self.params for name in _OWN_CACHING)
        return PromptCache(self.model, False if own else self.prompt_cache)

    @cached_property
    def _headers(self) -> tuple[dict[str, str], list[str]]:
        return fill_headers({name: str(value) for name, value in self.headers.items()})


def _user_content(prompt: Prompt, url: Callable[[Image], str]) -> Any:
    if not prompt.images:
        return prompt.user
    parts: list[dict[str, Any]] = []
    done = 0
    for image in sorted(prompt.images, key=lambda image: prompt.user.find(image.name)):
        if (start := prompt.user.find(image.name)) >= 0:
            end = start + len(image.name)
            parts.append({"type": "text", "text": prompt.user[done:end]})
            done = end
        parts.append({"type": "image_url", "image_url": {"url": url(image)}})
    rest = prompt.user[done:]
    return [*parts, {"type": "text", "text": rest}] if rest.strip() else parts


def public_address(url: str) -> str:
    """A URL without the parts that could hold a credential: its user, and most of its query."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            "`base_url`, or the variable that stands for it, must be like https://HOST/v1"
        )
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"
    version = parse_qs(parts.query).get("api-version")
    return f"{address}?api-version={version[0]}" if version else address


def read_model(doc: Document, at: tuple[str | int, ...]) -> ChatModel:
    """The model whose settings stand at the keys `at`. Nothing is imported or called for it yet."""
    model: ChatModel = read_kind(doc, at, KINDS)
    return model


def read_kind(doc: Document, at: tuple[str | int, ...], kinds: Mapping[str, str]) -> Any:
    """Parse a block of settings with the class that its `kind` names."""
    block = doc.data
    for key in at:
        block = block[key]
    kind = block.get("kind") if isinstance(block, Mapping) else None
    name = ".".join(map(str, at))
    if kind is None:
        choices = ", ".join(sorted(kinds))
        raise InputError(f"{doc.where(*at)}: {name} needs settings with a `kind`: one of {choices}")
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(f"{doc.where(*at, 'kind')}: {name}: {unknown('kind', kind, kinds)}")
    return doc.parse(resolve_name(kinds[kind]), at=at)

"""Any provider that litellm knows."""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn
from urllib.parse import parse_qs

from axcal.core.errors import InputError, RunStoppedError, import_extra
from axcal.core.text import shorten
from axcal.models.base import Prompt, Reply
from axcal.models.chat import CompletionsModel, public_address
from axcal.models.faults import TransientError
from axcal.models.http import is_loopback
from axcal.models.keys import read_key, scrub

_DROP_IT = re.compile(r"(?i)(To drop|If you want to|set `(litellm\.)?drop_params)")
_PASS_IMAGES_ON = ("openai", "azure", "anthropic", "gemini", "hosted_vllm", "litellm_proxy")
_ADDRESS_VARIABLES = {  # Those that are not named after their provider.
    "azure": "AZURE_OPENAI_ENDPOINT",
    "bedrock": "AWS_BEDROCK_RUNTIME_ENDPOINT",
    "ollama_chat": "OLLAMA_API_BASE",
    "vertex_ai": "VERTEXAI_API_BASE",
}


class LiteLLMModel(CompletionsModel):
    kind: str = "litellm"

    def prepare(self) -> None:
        self._key()
        self.own_headers()
        try:
            _litellm().get_llm_provider(self.model, api_base=self.base_url)
        except _litellm().BadRequestError:
            raise InputError(
                f"litellm knows no provider for {self.model!r}; write it as PROVIDER/MODEL"
            ) from None

    def sees_images(self) -> bool:
        """For some other models, litellm leaves images out and says nothing."""
        known = _litellm().model_cost
        names = (self.model, self.model.partition("/")[2])
        if entry := next(filter(None, map(known.get, names)), None):
            return bool(entry.get("supports_vision"))
        return self.model.partition("/")[0] in _PASS_IMAGES_ON

    def routing(self, ignore: Sequence[str]) -> dict[str, Any]:
        address = None if self.base_url else _address_in_the_environment(self.model)
        return super().routing(ignore) | {"server_from_environment": address}

    async def post(self, prompt: Prompt, body: dict[str, Any]) -> Reply:
        key = self._key()
        try:
            response = await _litellm().acompletion(
                **self._address() | body,
                stream=False,
                api_key=key or None,
                timeout=self.timeout,
                max_retries=0,  # The scheduler retries, and counts each try against the budget.
                drop_params=False,
                extra_headers=dict(self.own_headers()) or None,
            )
        except Exception as error:
            self._failed(error, key)
        return self.read(prompt, response.model_dump(), key)

    def _failed(self, error: Exception, key: str) -> NoReturn:
        words = f"{error} {getattr(error, 'body', None) or ''}"
        if isinstance(error, _litellm().UnsupportedParamsError):
            words = _DROP_IT.split(words)[0]  # Its advice is to drop what the judge asks for.
        if isinstance(error, _litellm().Timeout):
            late = f"no reply came in time (`timeout` is {self.timeout:g} s)"
            raise TransientError(late, timed_out=True) from None
        status = getattr(error, "status_code", None)
        if not isinstance(status, int):
            raise RunStoppedError(
                f"litellm failed: {shorten(scrub(self.redact(words, key)), 400)}"
            ) from None
        headers = getattr(error, "litellm_response_headers", None) or {}
        self.fail(status, words, headers, key)

    def _address(self) -> dict[str, str | None]:
        """litellm would take an address with a query for that of the operation itself."""
        base, _, query = (self.base_url or "").partition("?")
        if version := parse_qs(query).get("api-version"):
            return {"api_base": base, "api_version": version[0]}
        return {"api_base": self.base_url}

    def _key(self) -> str:
        if self.api_key_env:
            return read_key(self.api_key_env)
        # litellm insists on a key even where the server wants none.
        return "none" if self.base_url and is_loopback(self.base_url) else ""


def _address_in_the_environment(model: str) -> str | None:
    """Where litellm is sent without a `base_url`. `verify` needs this, so it imports nothing."""
    provider, slash, _ = model.partition("/")
    if not slash:
        provider = "anthropic" if model.startswith("claude") else "openai"
    names = [f"{provider.upper()}_{end}" for end in ("BASE_URL", "API_BASE")]
    found = filter(None, map(os.environ.get, [*names, _ADDRESS_VARIABLES.get(provider, "")]))
    return " ".join(dict.fromkeys(map(public_address, found))) or None


@cache
def _litellm() -> Any:
    # Otherwise litellm downloads prices and lists of headers, and loads any .env file it finds.
    os.environ["LITELLM_OFFLINE_MODE"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["MAX_IMAGE_URL_DOWNLOAD_SIZE_MB"] = "0"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    litellm = import_extra("litellm", "litellm")
    litellm.suppress_debug_info = True
    return litellm

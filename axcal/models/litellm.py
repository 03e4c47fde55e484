"""Any provider that litellm knows."""

import os
from functools import cache
from typing import Any, NoReturn

from axcal.core.errors import InputError, RunStoppedError, import_extra
from axcal.core.text import shorten
from axcal.models.base import Prompt, Reply
from axcal.models.chat import CompletionsModel
from axcal.models.http import is_loopback
from axcal.models.keys import read_key, scrub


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

    async def complete(self, prompt: Prompt) -> Reply:
        if reply := self.too_long(prompt):
            return reply
        key = self._key()
        try:
            response = await _litellm().acompletion(
                **self.request(prompt),
                api_base=self.base_url,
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
        status = getattr(error, "status_code", None)
        if not isinstance(status, int):
            raise RunStoppedError(
                f"litellm failed: {shorten(scrub(self.redact(words, key)), 400)}"
            ) from None
        headers = getattr(error, "litellm_response_headers", None) or {}
        self.fail(status, words, headers, key)

    def _key(self) -> str:
        if self.api_key_env:
            return read_key(self.api_key_env)
        # litellm insists on a key even where the server wants none.
        return "none" if self.base_url and is_loopback(self.base_url) else ""


@cache
def _litellm() -> Any:
    # Otherwise litellm downloads prices and lists of headers, and loads any .env file it finds.
    os.environ["LITELLM_OFFLINE_MODE"] = "True"
    os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    os.environ["LITELLM_MODE"] = "PRODUCTION"
    litellm = import_extra("litellm", "litellm")
    litellm.suppress_debug_info = True
    return litellm

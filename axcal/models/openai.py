"""OpenAI, Azure OpenAI and compatible servers."""

import json
import os
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field

from axcal.core.errors import InputError
from axcal.models.base import Prompt, Reply
from axcal.models.chat import ChatSettings, CompletionsModel, public_address
from axcal.models.http import Connection, is_loopback
from axcal.models.keys import OPENAI_SCOPE, AzureSignIn, read_key


class OpenAISettings(ChatSettings):
    kind: str = "openai"
    auth: Literal["key", "azure_key", "azure_identity", "none"] = Field(
        default="key", description="A bearer key, Azure's `api-key` header, Azure sign-in, or none."
    )


class OpenAIModel(OpenAISettings, CompletionsModel):
    def server(self) -> str:
        return public_address(self._address)

    def prepare(self) -> None:
        if "@" in urlsplit(self._address).netloc:
            raise InputError(f"the address of {self.server()} holds a user; use `api_key_env`")
        if self.auth.startswith("azure") and "//api.openai.com/" in self.server():
            raise InputError(f"`auth: {self.auth}` needs the Azure resource's `base_url`")
        self.own_headers()
        _ = self._tokens if self.auth == "azure_identity" else self._key

    async def complete(self, prompt: Prompt) -> Reply:
        if reply := self.too_long(prompt):
            return reply
        key = await self.key()
        status, text, headers = await self.connection.chat(self.sign(key), self.request(prompt))
        if status != 200:
            self.fail(status, text, headers, key)
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = text
        return self.read(prompt, body, key)

    def sign(self, key: str) -> dict[str, str]:
        """The header that carries the key, and `headers`, which may replace it."""
        name, value = (
            ("api-key", key) if self.auth == "azure_key" else ("Authorization", f"Bearer {key}")
        )
        own = self.own_headers()
        return own if not key or name.lower() in map(str.lower, own) else {name: value, **own}

    async def key(self) -> str:
        """The key or token in use, or nothing for a server that needs none."""
        return await self._tokens.token() if self.auth == "azure_identity" else self._key

    async def close(self) -> None:
        await self.connection.close()

    @cached_property
    def _address(self) -> str:
        url = self.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        public_address(url)
        return url

    @cached_property
    def connection(self) -> Connection:
        return Connection(self._address, self.timeout)

    @cached_property
    def _tokens(self) -> AzureSignIn:
        return AzureSignIn(OPENAI_SCOPE)

    @cached_property
    def _key(self) -> str:
        usual = "AZURE_OPENAI_API_KEY" if self.auth == "azure_key" else "OPENAI_API_KEY"
        optional = is_loopback(self._address) and not self.api_key_env
        if self.auth == "none" or (optional and not os.environ.get(usual)):
            return ""
        return read_key(self.api_key_env or usual)

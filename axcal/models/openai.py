"""OpenAI, Azure OpenAI and compatible servers."""

import json
import os
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from axcal.core.errors import InputError
from axcal.models import azure
from axcal.models.base import Prompt, Reply
from axcal.models.chat import ChatSettings, CompletionsModel, public_address
from axcal.models.faults import read_key
from axcal.models.http import Connection, is_loopback


class OpenAISettings(ChatSettings):
    kind: str = "openai"
    auth: Literal["key", "azure_key", "azure_identity", "none"] = "key"


class OpenAIModel(OpenAISettings, CompletionsModel):
    def server(self) -> str:
        return public_address(self._address)

    def prepare(self) -> None:
        if "@" in urlsplit(self._address).netloc:
            raise InputError(f"the address of {self.server()} holds a user; use `api_key_env`")
        if self.auth.startswith("azure") and "//api.openai.com/" in self.server():
            raise InputError(f"`auth: {self.auth}` needs the Azure resource's `base_url`")
        _ = self._tokens if self.auth == "azure_identity" else self._key

    async def complete(self, prompt: Prompt) -> Reply:
        if reply := self.too_long(prompt):
            return reply
        key = await self.key()
        status, text, headers = await self.connection.chat(self.sign(key), self.request(prompt))
        if status != 200:
            return self.refused(status, text, headers, key)
        try:
            body = json.loads(text)
        except ValueError:
            body = text
        return self.read(prompt, body, key)

    def sign(self, key: str) -> dict[str, str]:
        """The headers that carry the key."""
        if self.auth == "azure_key":
            return {"api-key": key} if key else {}
        return {"Authorization": f"Bearer {key}"} if key else {}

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
    def _tokens(self) -> azure.TokenProvider:
        return azure.TokenProvider(azure.OPENAI_SCOPE)

    @cached_property
    def _key(self) -> str:
        usual = "AZURE_OPENAI_API_KEY" if self.auth == "azure_key" else "OPENAI_API_KEY"
        optional = is_loopback(self._address) and not self.api_key_env
        if self.auth == "none" or (optional and not os.environ.get(usual)):
            return ""
        return read_key(self.api_key_env or usual)

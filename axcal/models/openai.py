"""OpenAI, Azure OpenAI and compatible servers."""

import json
import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from axcal.core.errors import InputError, RunStoppedError
from axcal.models.base import Prompt, Reply
from axcal.models.chat import ChatSettings, CompletionsModel, public_address
from axcal.models.http import Connection, custom_headers, is_loopback
from axcal.models.keys import FOUNDRY_SCOPE, OPENAI_SCOPE, AzureSignIn, header_hashes, read_key

_AZURE_HOST = re.compile(r"\.(openai|services\.ai|cognitiveservices)\.azure\.\w+$")
_OPERATION = re.compile(r"/(chat/completions|completions|responses)$")


class OpenAISettings(ChatSettings):
    kind: str = "openai"
    auth: Literal["key", "azure_key", "azure_identity", "none"] = Field(
        default="key", description="A bearer key, Azure's `api-key` header, Azure sign-in, or none."
    )
    azure_scope: str | None = Field(
        default=None, description="The scope of an Azure sign-in. By default it follows `base_url`."
    )


class OpenAIModel(OpenAISettings, CompletionsModel):
    def server(self) -> str:
        return public_address(self._address)

    def prepare(self) -> None:
        if "@" in urlsplit(self._address).netloc:
            raise InputError(f"the address of {self.server()} holds a user; use `api_key_env`")
        if self.auth.startswith("azure") and "//api.openai.com/" in self.server():
            raise InputError(f"`auth: {self.auth}` needs the Azure resource's `base_url`")
        self._check_the_address()
        self.own_headers()
        _ = self._tokens if self.auth == "azure_identity" else self._key

    def routing(self, ignore: Sequence[str]) -> dict[str, Any]:
        usual = header_hashes(custom_headers(), ignore, salt=self.model)
        return {"headers": usual | super().routing(ignore)["headers"]}

    async def post(self, prompt: Prompt, body: dict[str, Any]) -> Reply:
        key = await self.key()
        # Some servers stream unless they are told not to.
        status, text, headers = await self.connection.chat(self.sign(key), body | {"stream": False})
        if status != 200:
            self.fail(status, text, headers, key)
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            if "event-stream" in headers.get("content-type", "") or text.startswith("data:"):
                raise RunStoppedError(
                    f"the server of {self.model} streams its reply although it was sent "
                    "`stream: false`; switch streaming off there, as axcal reads only whole replies"
                ) from None
            data = text
        return self.read(prompt, data, key)

    def _check_the_address(self) -> None:
        address = urlsplit(self._address)
        path, host = address.path.rstrip("/"), address.hostname or ""
        on_azure = _AZURE_HOST.search(host)
        if on_azure and re.fullmatch(r"(/api/projects/[^/]+)?(/openai)?", path):
            problem, base = (
                "is the resource's, and not its API's",
                f"{path.removesuffix('/openai')}/openai/v1",
            )
        elif operation := _OPERATION.search(path):
            problem, base = f"must not end in {operation[0]}", path[: operation.start()]
            base = re.sub(r"/openai(/deployments/[^/]+)?$", "/openai/v1", base)
        else:
            return
        right = public_address(address._replace(path=base, query="").geturl())
        raise InputError(f"the address {self.server()} {problem}; set `base_url: {right}`")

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
        of_a_project = "/api/projects/" in self._address
        return AzureSignIn(self.azure_scope or (FOUNDRY_SCOPE if of_a_project else OPENAI_SCOPE))

    @cached_property
    def _key(self) -> str:
        usual = "AZURE_OPENAI_API_KEY" if self.auth == "azure_key" else "OPENAI_API_KEY"
        optional = is_loopback(self._address) and not self.api_key_env
        if self.auth == "none" or (optional and not os.environ.get(usual)):
            return ""
        return read_key(self.api_key_env or usual)

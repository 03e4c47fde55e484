"""Signing in to Azure without a key."""

import threading
import time
from typing import Any

from axcal.core.errors import RunStoppedError, import_extra
from axcal.core.text import shorten

OPENAI_SCOPE = "https://cognitiveservices.azure.com/.default"
FOUNDRY_SCOPE = "https://ai.azure.com/.default"
_RENEW_SECONDS_EARLY = 120


def default_credential() -> Any:
    return import_extra("azure.identity", "azure").DefaultAzureCredential()


class TokenProvider:
    """Bearer tokens from `DefaultAzureCredential`, fetched once and renewed before they expire."""

    def __init__(self, scope: str):
        self._scope = scope
        self._credential = default_credential()
        self._token: Any = None
        self._lock = threading.Lock()

    async def token(self) -> str:
        if not self._fresh():
            import asyncio

            await asyncio.to_thread(self._renew)
        return str(self._token.token)

    def _fresh(self) -> bool:
        return bool(self._token and self._token.expires_on - time.time() > _RENEW_SECONDS_EARLY)

    def _renew(self) -> None:
        with self._lock:
            try:
                if not self._fresh():
                    self._token = self._credential.get_token(self._scope)
            except Exception as error:
                raise RunStoppedError(
                    f"could not sign in to Azure: {shorten(str(error), 400)}\n"
                    "Run `az login`, or set AZURE_CLIENT_ID, AZURE_TENANT_ID and a client secret."
                ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenProvider, (self._scope,)

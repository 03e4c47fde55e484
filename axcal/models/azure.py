"""Signing in to Azure without a key."""

import threading
from typing import Any

from axcal.core.errors import RunStoppedError, import_extra
from axcal.core.text import shorten

OPENAI_SCOPE = "https://cognitiveservices.azure.com/.default"
FOUNDRY_SCOPE = "https://ai.azure.com/.default"


class AzureSignIn:
    """Bearer tokens from `DefaultAzureCredential`. azure-identity keeps and renews them."""

    def __init__(self, scope: str):
        identity = import_extra("azure.identity", "azure")
        self._provider = identity.get_bearer_token_provider(
            identity.DefaultAzureCredential(), scope
        )
        self._scope = scope
        self._lock = threading.Lock()  # Calls that start together sign in once.

    async def token(self) -> str:
        import asyncio  # Late, as `verify` loads this module and has no need of it.

        return await asyncio.to_thread(self._token)

    def _token(self) -> str:
        try:
            with self._lock:
                return str(self._provider())
        except Exception as error:
            raise RunStoppedError(
                f"could not sign in to Azure: {shorten(str(error), 400)}\n"
                "Run `az login`, or set AZURE_CLIENT_ID, AZURE_TENANT_ID and a client secret."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return AzureSignIn, (self._scope,)

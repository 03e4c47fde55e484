"""One server, and how it is reached: its certificates, its proxy and the time-outs.

Jobs go through the `openai` package. Chat calls are posted with aiohttp, which takes half the
processor time and starts sooner.
"""

import ipaddress
import json
import logging
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from axcal import __version__
from axcal.core.errors import InputError, RunStoppedError
from axcal.models.faults import TransientError
from axcal.models.keys import scrub

if TYPE_CHECKING:
    from ssl import SSLContext

    from aiohttp import ClientSession
    from openai import AsyncOpenAI

TIMEOUT = 600.0
"""Seconds for one try, unless a judge sets its own. A model that thinks can take minutes."""

_CONNECT_SECONDS = 15
_HEADER_VARIABLES = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}

log = logging.getLogger(__name__)


class Response(NamedTuple):
    status: int
    text: str
    headers: Mapping[str, str]


class Connection:
    """Makes single attempts. A reset or a stall is a `TransientError`; any status is returned.

    A redirect could leak the key, so none is followed.
    """

    def __init__(self, url: str, timeout: float):
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._url = url
        self._timeout = timeout
        self._client: AsyncOpenAI | None = None
        self._session: ClientSession | None = None

    async def send(
        self,
        path: str,
        auth: Mapping[str, str],
        body: object = None,
        file: Any = None,
        **params: Any,
    ) -> Response:
        """A POST of `body`, as a form if a `file` goes with it, or else a GET."""
        from httpx2 import Response as Raw
        from openai import APIConnectionError, APIStatusError, omit

        client = self._client = self._client or _new_client(self._url)
        async with self._attempt(APIConnectionError):
            headers: dict[str, Any] = {"Authorization": omit, **auth}
            sent: Any = {"options": {"params": params, "headers": headers}}
            if file:
                headers["Content-Type"] = "multipart/form-data"
                sent |= {"body": body, "files": {"file": file}}
            elif body is not None:  # The package's own encoder fails on a lone surrogate.
                sent["content"] = json.dumps(body).encode()
            try:
                raw = await (client.get if body is None else client.post)(path, cast_to=Raw, **sent)
            except APIStatusError as error:
                raw = error.response
        log.debug("%s answered %d to %s", self._host, raw.status_code, path)
        return Response(raw.status_code, raw.text, raw.headers)

    async def chat(self, auth: Mapping[str, str], body: object) -> Response:
        base, mark, query = self._url.partition("?")
        url = f"{base.rstrip('/')}/chat/completions{mark}{query}"
        session = self._session = self._session or _new_session(self._url)
        async with (
            self._attempt(),
            session.post(url, json=body, headers=auth, allow_redirects=False) as raw,
        ):
            text = (await raw.read()).decode(errors="replace")
        log.debug("%s answered %d to chat/completions", self._host, raw.status)
        return Response(raw.status, text, raw.headers)

    async def close(self) -> None:
        client, session, self._client, self._session = self._client, self._session, None, None
        if client:
            await client.close()
        if session:
            await session.close()

    @asynccontextmanager
    async def _attempt(self, *errors: type[Exception]) -> AsyncIterator[None]:
        import asyncio  # Late, as `verify` loads this module and has no need of it.

        import aiohttp

        errors = (*errors, aiohttp.ClientError, OSError)
        try:
            async with asyncio.timeout(self._timeout):
                yield
        except errors as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError | OSError):
                cause = cause.__cause__
            words = scrub(getattr(cause, "message", None) or str(cause))
            if isinstance(cause, aiohttp.ClientConnectorCertificateError):
                words += "\nIf a private authority signed it, name its file in SSL_CERT_FILE."
            if isinstance(cause, aiohttp.ClientSSLError | aiohttp.InvalidURL):
                raise RunStoppedError(f"cannot reach {self._host}: {words}") from None
            if timed_out := type(cause) is TimeoutError:
                words = f"none came in time (`timeout` is {self._timeout:g} s)"
            fault = TransientError(f"no reply from {self._host}: {words}", timed_out=timed_out)
            raise fault from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._url, self._timeout)


def _new_client(url: str) -> "AsyncOpenAI":
    import openai

    base, _, query = url.partition("?")
    return openai.AsyncOpenAI(
        base_url=base,
        default_query=dict(parse_qsl(query)),
        default_headers=_usual_headers(),
        api_key="given with each request",
        max_retries=0,  # The scheduler retries, and counts each try against the budget.
        timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
        http_client=openai.DefaultAioHttpClient(
            proxy=_proxy_for(url), verify=_trust(url), trust_env=False, follow_redirects=False
        ),
    )


def _new_session(url: str) -> "ClientSession":
    import aiohttp

    return aiohttp.ClientSession(
        headers=_usual_headers(),
        proxy=_proxy_for(url),
        connector=aiohttp.TCPConnector(limit=0, ssl=_trust(url)),  # The scheduler sets the limit.
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def custom_headers() -> dict[str, str]:
    """Those in OPENAI_CUSTOM_HEADERS, which has a `Name: value` on each line."""
    lines = (
        line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    )
    return {name.strip(): value.strip() for name, colon, value in lines if colon}


def _usual_headers() -> dict[str, str]:
    headers = {"User-Agent": f"axcal/{__version__}", "Accept": "application/json"}
    headers |= {name: os.environ[v] for name, v in _HEADER_VARIABLES.items() if v in os.environ}
    headers |= custom_headers()
    for name, value in headers.items():
        if not (f"{name}{value}".isascii() and value.isprintable()):
            raise InputError(f"the OPENAI_ variable for the header {name} holds an odd character")
    return headers


def _trust(url: str) -> "SSLContext | bool":
    """The authorities in SSL_CERT_FILE or SSL_CERT_DIR, or else those that the system trusts."""
    if not url.lower().startswith("https:"):
        return True
    from httpx2 import create_ssl_context

    try:
        return create_ssl_context()
    except OSError as error:
        raise InputError(f"the certificates in SSL_CERT_FILE cannot be read: {error}") from None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _proxy_for(url: str) -> str | None:
    """The proxy that the environment names. aiohttp would look it up anew for every request."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    if not proxy.lower().startswith(("http://", "https://")):
        raise InputError("the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must be an HTTP proxy")
    return proxy

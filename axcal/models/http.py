"""One server, reached through the `openai` package, which is imported by the first request."""

import ipaddress
import json
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from axcal.core.errors import InputError, RunStoppedError
from axcal.models.faults import TransientError
from axcal.models.keys import scrub

if TYPE_CHECKING:
    from aiohttp import ClientSession
    from openai import AsyncOpenAI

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
        self._open: tuple[AsyncOpenAI, ClientSession] | None = None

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
        from openai import APIStatusError, omit

        async with self._attempt() as (client, _):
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
        """A chat completion with the package's headers, but not through its `post`.

        That would double the processor time of a run.
        """
        base, mark, query = self._url.partition("?")
        url = f"{base.rstrip('/')}/chat/completions{mark}{query}"
        async with (
            self._attempt() as (_, session),
            session.post(url, json=body, headers=auth, allow_redirects=False) as raw,
        ):
            text = (await raw.read()).decode(errors="replace")
        log.debug("%s answered %d to chat/completions", self._host, raw.status)
        return Response(raw.status, text, raw.headers)

    async def close(self) -> None:
        clients, self._open = self._open, None
        for client in clients or ():
            await client.close()

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[tuple["AsyncOpenAI", "ClientSession"]]:
        import asyncio  # Late, as `verify` loads this module and has no need of it.

        import aiohttp
        from openai import APIConnectionError

        self._open = self._open or _clients(self._url)
        try:
            async with asyncio.timeout(self._timeout):
                yield self._open
        except (APIConnectionError, aiohttp.ClientError, OSError) as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError | OSError):
                cause = cause.__cause__
            words = scrub(getattr(cause, "message", None) or str(cause))
            if isinstance(cause, aiohttp.ClientSSLError | aiohttp.InvalidURL):
                raise RunStoppedError(f"cannot reach {self._host}: {words}") from None
            if type(cause) is TimeoutError:
                words = f"none came in time (`timeout` is {self._timeout:g} s)"
            raise TransientError(f"no reply from {self._host}: {words}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._url, self._timeout)


def _clients(url: str) -> tuple["AsyncOpenAI", "ClientSession"]:
    import aiohttp
    import openai

    base, _, query = url.partition("?")
    proxy = _proxy_for(url)
    client = openai.AsyncOpenAI(
        base_url=base,
        default_query=dict(parse_qsl(query)),
        api_key="given with each request",
        max_retries=0,  # The scheduler retries, and counts each try against the budget.
        timeout=openai.Timeout(None, connect=15),
        http_client=openai.DefaultAioHttpClient(
            proxy=proxy, trust_env=False, follow_redirects=False
        ),
    )
    headers = {name: v for name, v in client.default_headers.items() if isinstance(v, str)}
    for name, value in headers.items():
        if not (f"{name}{value}".isascii() and value.isprintable()):
            raise InputError(f"the OPENAI_ variable for the header {name} holds an odd character")
    return client, aiohttp.ClientSession(
        headers=headers,
        proxy=proxy,
        connector=aiohttp.TCPConnector(limit=0),  # The scheduler sets the limit.
        timeout=aiohttp.ClientTimeout(sock_connect=15),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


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

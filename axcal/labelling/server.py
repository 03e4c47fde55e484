"""The server of `review`: one page and one call, on loopback, for whoever has the token."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, ValidationError

from axcal.core.errors import InputError
from axcal.core.verdicts import Truth
from axcal.formats.label_rows import label_row
from axcal.labelling.session import Session

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _Given(BaseModel):
    label: Truth
    note: str = Field(default="", max_length=10_000)
    undoes: AwareDatetime | None = None


class _Call(BaseModel):
    """Says which `task` a rater has open, with the label `given` to it if there is a new one."""

    rater: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    task: int | None = Field(default=None, ge=0)
    given: _Given | None = None
    everything: bool = False


@asynccontextmanager
async def serving(
    session: Session, page: str, answer: Callable[[], str], port: int = 0
) -> AsyncIterator[str]:
    """Give the page's address. `answer` is what all raters are to be told, if anything."""
    token, hosts = secrets.token_urlsafe(24), list[str]()

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Another site can point its own name at 127.0.0.1, or post to this port from a browser.
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if host not in hosts or origin not in (None, f"http://{host}"):
            raise web.HTTPForbidden(text="this server answers only its own page")
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        offered = request.query.get("token", "") if request.method == "GET" else bearer
        if not secrets.compare_digest(offered.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="open the whole address that axcal review printed last")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    async def show(request: web.Request) -> web.Response:
        return web.Response(text=page, content_type="text/html")

    async def labels(request: web.Request) -> web.Response:
        try:
            call = _Call.model_validate_json(await request.read())
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the request"
            raise web.HTTPBadRequest(text=f"{place}: {first['msg']}") from None
        rater, task, given = call.rater, call.task, call.given
        if (task or 0) >= len(session.batch.tasks) or (given and task is None):
            raise web.HTTPBadRequest(text="there is no such item")
        if given and task is not None:
            try:
                session.give(rater, task, given.label, given.note, given.undoes)
            except (InputError, OSError) as error:
                raise web.HTTPConflict(text=str(error)) from None
        mine = session.history(rater, task) if given or call.everything else {}
        return web.json_response(
            {
                "mine": {n: list(map(label_row, rows)) for n, rows in mine.items()},
                "taken": session.taken(rater, task),
                "answer": answer(),
            }
        )

    app = web.Application(middlewares=[guard])
    app.add_routes([web.get("/", show), web.post("/labels", labels)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            raise InputError(
                f"cannot listen on port {port} ({error.strerror}); name another"
            ) from None
        hosts += [f"{name}:{runner.addresses[0][1]}" for name in ("127.0.0.1", "localhost")]
        yield f"http://{hosts[0]}/?token={token}"
    finally:
        await runner.cleanup()

"""The server of `review`: one page and one call, on loopback, for whoever has the token."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, ValidationError

from axcal.core.errors import InputError
from axcal.core.labels import UNDATED, Label, not_undone
from axcal.core.verdicts import Truth
from axcal.formats.label_rows import label_row
from axcal.labelling.answers import blank_label, choices
from axcal.labelling.pool import SAMPLES, Batch

_HOLD_SECONDS = 10
_TICK = timedelta(milliseconds=1)
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class _NewLabel(BaseModel):
    label: str
    note: str = Field(default="", max_length=10_000)
    undoes: AwareDatetime | None = None


class _Call(BaseModel):
    """Says which `task` a rater has open, with the label `given` to it if there is a new one."""

    rater: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
    task: int | None = Field(default=None, ge=0)
    given: _NewLabel | None = None
    everything: bool = False


class Session:
    """`save` makes a label durable. `reported` is when a judge's verdicts were last reported."""

    def __init__(
        self, batch: Batch, save: Callable[[Label], None], reported: Callable[[], datetime | None]
    ):
        self.batch, self.saved = batch, list[Label]()
        self._save, self._reported, self._ids = save, reported, batch.ids
        self._shared = batch.pick in SAMPLES
        self._showing: dict[str, tuple[int, float]] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, task in enumerate(batch.tasks):
            self._places[task.item.id].append(place)
        self._rows: dict[int, list[Label]] = defaultdict(list)
        self._raters: dict[int, set[str]] = defaultdict(set)
        for place, task in enumerate(batch.tasks if batch.pick != "second-look" else ()):
            given = (x for x in task.given if x.wording in ("", task.wording))
            for label in (x for x in given if x.verdict_seen or x.tuning_only == task.tuning_only):
                self._keep(place, label)

    def history(self, rater: str, place: int | None = None) -> dict[int, list[Label]]:
        """A rater's own labels on one task's item, or on all. A second look starts with none."""
        places = list(self._rows) if place is None else self._of_item(place)
        who = rater.casefold()
        return {n: [x for x in self._rows[n] if x.rater.casefold() == who] for n in places}

    def taken(self, rater: str) -> list[int]:
        """Where raters share out one sample, the tasks that others have labelled."""
        mine = {rater.casefold()}
        return sorted(n for n, names in self._raters.items() if self._shared and names - mine)

    def held(self, rater: str, place: int | None) -> list[int]:
        """Hold a task's item for this rater, and give a task of each item that others hold."""
        who, now = rater.casefold(), monotonic()
        if self._shared and place is not None:
            self._showing[who] = place, now
        others = (seen for name, seen in self._showing.items() if name != who)
        return sorted({n for n, since in others if now - since < _HOLD_SECONDS})

    @property
    def finished(self) -> bool:
        return sum(map(bool, self._raters.values())) == len(self.batch.tasks)

    def give(
        self, rater: str, place: int, truth: Truth, note: str, undoes: datetime | None = None
    ) -> None:
        task, now = self.batch.tasks[place], datetime.now(UTC)
        earlier = (x.at + _TICK for x in (*task.given, *self._rows[place]) if x.at)
        # The latest label stands, so time must move on even where the clock does not.
        at = max([now.replace(microsecond=now.microsecond // 1000 * 1000), *earlier])
        label = replace(blank_label(task, self._ids[task.item.id]), label=truth, rater=rater)
        if exposed := self._exposed(rater, place):
            if undoes and undoes <= max(x.at or UNDATED for x in exposed):
                raise InputError("a judge has been measured on this label, so it cannot be undone")
            standing = not_undone(self.history(rater, place)[place])
            if standing and standing[-1].label == truth:  # Only the note is new.
                label = replace(standing[-1], id=label.id)
            else:
                label = replace(label, tuning_only=True, verdict_seen=True)
        label = replace(label, note=note, at=at, undoes=undoes)
        self._save(label)
        self.saved.append(label)
        self._keep(place, label)

    def _of_item(self, place: int) -> list[int]:
        return self._places[self.batch.tasks[place].item.id]

    def _exposed(self, rater: str, place: int) -> list[Label]:
        """Labels that a report has set beside a verdict, and that this rater went back to."""
        given = not_undone(self._rows[place])
        reported = self._reported() if given else None
        return [
            label
            for label in given
            if reported and (label.at or UNDATED) < reported and not label.tuning_only
            if self._shared or label.rater.casefold() == rater.casefold()
        ]

    def _keep(self, place: int, label: Label) -> None:
        self._rows[place].append(label)
        self._raters[place] = {x.rater.casefold() for x in not_undone(self._rows[place])}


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
            if given.label not in (c.label for c in choices(session.batch.tasks[task].criterion)):
                raise web.HTTPBadRequest(text="that label is not one of this criterion's")
            try:
                session.give(rater, task, given.label, given.note, given.undoes)
            except (InputError, OSError) as error:
                raise web.HTTPConflict(text=str(error)) from None
        mine = session.history(rater, task) if task is not None or call.everything else {}
        return web.json_response(
            {
                "mine": {n: list(map(label_row, rows)) for n, rows in mine.items()},
                "taken": session.taken(rater),
                "held": session.held(rater, task),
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

"""Working through a list of calls with many calls in flight, each answered on the spot."""

import asyncio
from collections import deque
from dataclasses import replace
from functools import partial
from time import monotonic, time

from axcal.core.items import Item
from axcal.core.messages import BLANK
from axcal.judges.base import Answer, Call
from axcal.models.base import ChatModel, Prompt, Reply, Usage, estimate_tokens
from axcal.models.faults import RefusalError
from axcal.running.budget import Spend
from axcal.running.call_list import CallList
from axcal.running.cluster import Cluster
from axcal.running.dispatcher import Dispatcher, Request
from axcal.running.store import RECHECK_SECONDS, CallLocks, Store, dump, key_of, load_reply

_LONGEST_TURN_SECONDS = 0.05
_HARMLESS = "Good morning."


class DirectWork:
    """Several tasks run `work` at once, and share one pass over the list."""

    def __init__(
        self, call_list: CallList, dispatcher: Dispatcher, locks: CallLocks, cluster: Cluster | None
    ) -> None:
        self._call_list = call_list
        self._dispatcher = dispatcher
        self._locks = locks
        self._cluster = cluster
        self._scan = call_list.scan()
        self._gave_way = monotonic()
        self._held_by_others: deque[tuple[str, Call]] = deque()

    async def work(self) -> None:
        while True:
            calls: dict[str, Call] = {}
            try:
                await self._gather(calls)
                if calls:
                    await self._send(calls)
            finally:
                for key in calls:
                    self._locks.release(key)
            if not calls:
                if not self._held_by_others:
                    return
                await self._dispatcher.pacer.sleep(RECHECK_SECONDS)

    async def _gather(self, calls: dict[str, Call]) -> None:
        """Claim as many calls as go in one request. Those that others hold are left till last."""
        for needed in self._scan:
            # Stored answers, or a judge that never waits, must not shut out others or Ctrl-C.
            if monotonic() - self._gave_way > _LONGEST_TURN_SECONDS:
                await asyncio.sleep(0)
                self._gave_way = monotonic()
            if needed:
                self._claim(*needed, calls)
            if self._full(calls):
                return
        for _ in range(len(self._held_by_others)):
            if not self._full(calls):
                self._claim(*self._held_by_others.popleft(), calls)

    def _full(self, calls: dict[str, Call]) -> bool:
        room = self._dispatcher.budget.max_calls - self._dispatcher.budget.calls
        return len(calls) >= min(self._call_list.judge.calls_at_once, max(1, room))

    def _claim(self, key: str, call: Call, calls: dict[str, Call]) -> None:
        if not self._locks.take(key):
            self._held_by_others.append((key, call))
            return
        calls[key] = call
        if self._call_list.reuse(key, call):  # Whoever held it last may have just stored it.
            del calls[key]
            self._locks.release(key)

    async def _send(self, calls: dict[str, Call]) -> None:
        call_list, asked = self._call_list, list(calls.values())
        about = call_list.name(next(iter(calls)))
        if not self._cluster:
            self._dispatcher.prepare()
        try:
            answers, seconds = await self._dispatcher.send(
                self._request(about, asked), partial(self._test, asked[0]), call_list.spend
            )
        except RefusalError as refusal:
            if refusal.outage:
                for key, call in calls.items():
                    call_list.record_outage(key, call, refusal.reason)
                return
            answers, seconds = [Answer.refused(call, refusal.reason) for call in asked], 0.0
        call_list.record(dict(zip(calls, answers, strict=True)), time(), seconds / len(asked))

    def _request(self, about: str, calls: list[Call]) -> Request[Answer]:
        judge = self._call_list.judge
        answer = partial(self._cluster.answer, judge) if self._cluster else judge.answer
        return Request(about, partial(answer, calls), self._dispatcher.expected(calls))

    def _test(self, like: Call) -> Request[Answer]:
        """With an image where the item has one, or a blind model would seem to refuse the item."""
        images = (BLANK,) if like.item.images else ()
        item = Item(response=_HARMLESS, query=_HARMLESS, context=_HARMLESS, images=images)
        request = self._request("", [Call(item, like.criteria)])

        async def make() -> list[Answer]:
            [answer] = await request.make()
            # A user's function that fails on this item has not shown that its service is up.
            if answer.crashed:
                raise RefusalError("the judge raised an exception")
            return [answer]

        return replace(request, make=make)


async def ask_once(
    model: ChatModel,
    prompt: Prompt,
    draw: int,
    dispatcher: Dispatcher,
    store: Store,
    locks: CallLocks,
    spend: Spend,
) -> Reply:
    """A chat model's reply, from the store if it is there or on its way there."""
    key = key_of("reply", key_of(model.identity()), model.request(prompt), draw)

    def request(prompt: Prompt) -> Request[Reply]:
        async def make() -> list[Reply]:
            return [await model.complete(prompt)]

        # A rewrite is about as long as its prompt; the first reply corrects this guess.
        tokens = estimate_tokens(prompt.system + prompt.user)
        return Request("a prompt", make, [Usage(tokens, tokens)])

    while not locks.take(key):
        await dispatcher.pacer.sleep(RECHECK_SECONDS)
    try:
        if stored := store.get(key, load_reply):
            spend.reused += 1
            return stored
        dispatcher.prepare()
        test = partial(request, replace(prompt, user=_HARMLESS))
        try:
            [reply], _ = await dispatcher.send(request(prompt), test, spend)
        except RefusalError as refusal:
            reply = Reply(text="", problem=refusal.reason, usage=Usage())
            if refusal.outage:
                store.unsaved[key] = dump(reply)
                return reply
        store.put([(key, time(), dump(reply))])
        return reply
    finally:
        locks.release(key)

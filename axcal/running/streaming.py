"""Asking about a long stream of items in chunks, with no pause in the calls between them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from itertools import islice
from typing import TypeAlias

from axcal.core.items import Item
from axcal.judges.base import Answer

ByJudge: TypeAlias = Mapping[str, list[Answer]]

_PIECE = 20
"""The items that are read or handed on before the replies that have come in get their turn."""
_GROWTH = 20


async def answered(
    items: Iterable[Item], ask: Callable[[list[Item]], Awaitable[ByJudge]], first: int, most: int
) -> AsyncIterator[tuple[list[Item], ByJudge]]:
    """The items in their order, a few at a time, with their answers.

    While one chunk is asked about, the one before is handed on and the next is read. Nothing
    overlaps with reading the `first`, so that can be small.
    """
    rest = iter(items)
    chunk = list(islice(rest, first))
    done: list[Item] = []
    answers: ByJudge = {}
    while chunk or done:
        asking = asyncio.ensure_future(ask(chunk)) if chunk else None
        try:
            for start in range(0, len(done), _PIECE):
                piece = slice(start, start + _PIECE)
                yield done[piece], {name: own[piece] for name, own in answers.items()}
                await asyncio.sleep(0)
            done, chunk, size = chunk, [], min(most, _GROWTH * len(chunk))
            while more := list(islice(rest, min(_PIECE, size - len(chunk)))):
                chunk += more
                await asyncio.sleep(0)
            answers = await asking if asking else {}
        finally:
            if asking:
                asking.cancel()

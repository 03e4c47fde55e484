"""Asking about a long stream of items in chunks, with no pause in the calls between them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeAlias

from axcal.core.items import Item
from axcal.judges.base import Answer

ByJudge: TypeAlias = Mapping[str, list[Answer]]

_PIECE = 20
"""The items that are read or handed on before the replies that have come in get their turn."""
_FIRST = 256
_GROWTH = 20
_FEWEST_TO_SPLIT = 1000
_LEFT_OVER = 1 / 8


def chunk_sizes(count: int, most: int, *, at_hand: bool) -> Iterator[int]:
    """No call overlaps with reading the first chunk or handing on the last, so those are small.

    Each leaves enough calls to be handed on during. Items that are `at_hand` need no reading.

    >>> list(chunk_sizes(12_000, 5000, at_hand=False)), list(chunk_sizes(300, 5000, at_hand=True))
    ([256, 5000, 5000, 1526, 218], [300])
    """
    size = most if at_hand else _FIRST
    while count:
        left_over = int(count * _LEFT_OVER) if count > _FEWEST_TO_SPLIT else 0
        yield (size := min(size, most, count - left_over))
        count, size = count - size, _GROWTH * size


async def answered(
    items: Iterable[Item], ask: Callable[[list[Item]], Awaitable[ByJudge]], sizes: Iterator[int]
) -> AsyncIterator[tuple[list[Item], ByJudge]]:
    """The items in their order, a few at a time, with their answers.

    While one chunk is asked about, the one before is handed on and the next is read.
    """
    rest = iter(items)
    chunk = list(islice(rest, next(sizes, 0)))
    done: list[Item] = []
    answers: ByJudge = {}
    while chunk or done:
        asking = asyncio.ensure_future(ask(chunk)) if chunk else None
        try:
            for start in range(0, len(done), _PIECE):
                piece = slice(start, start + _PIECE)
                yield done[piece], {name: own[piece] for name, own in answers.items()}
                await asyncio.sleep(0)
            done, chunk, size = chunk, [], next(sizes, 0)
            while more := list(islice(rest, min(_PIECE, size - len(chunk)))):
                chunk += more
                await asyncio.sleep(0)
            answers = await asking if asking else {}
        finally:
            if asking:
                asking.cancel()

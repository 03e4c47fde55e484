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
_EDGE = 256
_GROWTH = 20


def chunk_sizes(count: int, most: int, *, at_hand: bool) -> Iterator[int]:
    """No call overlaps with reading the first chunk or handing on the last, so those are small.

    Items that are `at_hand` need no reading.

    >>> list(chunk_sizes(12_000, 5000, at_hand=False)), list(chunk_sizes(300, 5000, at_hand=True))
    ([256, 5000, 5000, 1488, 256], [300])
    """
    size, last = most if at_hand else _EDGE, _EDGE if count > 8 * _EDGE else 0
    for_the_others = count - last
    while for_the_others:
        yield (size := min(size, most, for_the_others))
        for_the_others, size = for_the_others - size, _GROWTH * size
    if last:
        yield last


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

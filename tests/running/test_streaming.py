import asyncio
from itertools import chain, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axcal.running.streaming import answered, chunk_sizes


def collect(items, ask):
    async def main():
        pieces = [piece async for piece in answered(items, ask, chain([3], repeat(50)))]
        return [
            pair for chunk, by_judge in pieces for pair in zip(chunk, by_judge["j"], strict=True)
        ]

    return asyncio.run(main())


@pytest.mark.parametrize("count", [0, 1, 3, 4, 53, 170])
def test_each_item_keeps_its_answer_and_the_next_chunk_is_read_meanwhile(count):
    read, ahead = [], []

    async def ask(chunk):
        for _ in range(20):
            await asyncio.sleep(0)
        ahead.append(len(read) == min(count, chunk[-1] + 51))
        return {"j": [-n for n in chunk]}

    assert collect((read.append(n) or n for n in range(count)), ask) == [
        (n, -n) for n in range(count)
    ]
    assert all(ahead)


def test_a_stop_is_raised_and_nothing_more_is_asked():
    asked = []

    async def ask(chunk):
        asked.append(chunk)
        raise LookupError

    with pytest.raises(LookupError):
        collect(range(99), ask)
    assert asked == [[0, 1, 2]]


@given(st.integers(0, 40_000), st.integers(256, 15_000), st.booleans())
def test_the_chunks_add_up_and_none_is_empty_or_too_large(count, most, at_hand):
    sizes = list(chunk_sizes(count, most, at_hand=at_hand))
    assert sum(sizes) == count
    assert all(0 < size <= most for size in sizes)

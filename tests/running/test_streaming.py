import asyncio

import pytest

from axcal.running.streaming import answered


def collect(items, ask):
    async def main():
        pieces = [piece async for piece in answered(items, ask, 3, 50)]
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

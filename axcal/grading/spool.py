"""A list that spills to disk."""

import pickle
import weakref
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Generic, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """Add all the values first. They can then be gone through any number of times."""

    def __init__(self, in_memory: int):
        self._first: list[T] = []
        self._room, self._spilled = in_memory, 0
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, value: T) -> None:
        if len(self._first) < self._room:
            self._first.append(value)
        else:
            pickle.dump(value, self._file)
            self._spilled += 1

    def __iter__(self) -> Iterator[T]:
        yield from self._first
        self._file.seek(0)
        yield from (pickle.load(self._file) for _ in range(self._spilled))

"""What a set of items is like in length, script and shape: counts, and none of their text."""

import heapq
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from math import floor, log2

from pydantic import Field

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.core.settings import Settings

_SAMPLE = 300
_OPENING = 1000
_SHORTEST = 32
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"}


class TextProfile(Settings):
    """One field, in the items that have it. `scripts` counts a sample."""

    lengths: dict[int, int] = Field(description="Items by characters, in bins of half an octave.")
    scripts: dict[str, int] = Field(description="Texts by the script of most of their letters.")


class Profile(Settings):
    """The same items give the same profile, in any order."""

    shapes: dict[str, int] = Field(description="Items by the form of their response.")
    fields: dict[str, TextProfile] = Field(description="The response, the query and the context.")
    skips: dict[str, int] = Field({}, description="Items labelled skip, by criterion.")

    @staticmethod
    def of(items: Iterable[Item]) -> "Profile":
        profiler = Profiler()
        for item in items:
            profiler.add(item)
        return profiler.profile()


class Profiler:
    """Builds a profile in bounded memory. The script is read from a sample of each field."""

    def __init__(self) -> None:
        self._skips: Counter[str] = Counter()
        self._shapes: Counter[str] = Counter()
        self._lengths: dict[str, Counter[int]] = defaultdict(Counter)
        self._samples: dict[str, list[tuple[int, str]]] = defaultdict(list)

    def add(self, item: Item) -> None:
        if item.is_pair:
            item = replace(item, response=item.response_a or "")
        self._shapes[_shape(item)] += 1
        for id, label in item.labels.items():
            if label == "skip":
                self._skips[id] += 1
        for name, (size, prose) in _texts(item).items():
            self._lengths[name][_bin(size)] += 1
            opening, sample = prose[:_OPENING], self._samples[name]
            keep = heapq.heappush if len(sample) < _SAMPLE else heapq.heappushpop
            keep(sample, (zlib.crc32(f"{item.id}{opening}".encode(errors="replace")), opening))

    def profile(self) -> Profile:
        fields = {
            name: _text_profile(self._lengths[name], [t for _, t in self._samples[name]])
            for name in ("response", "query", "context")
            if name in self._lengths
        }
        shapes, skips = (dict(sorted(counts.items())) for counts in (self._shapes, self._skips))
        return Profile(shapes=shapes, fields=fields, skips=skips)


def _shape(item: Item) -> str:
    if item.files:
        return "files"
    if item.tool_calls:
        return "tool calls"
    turns = as_messages(item.response, "assistant")
    return "several turns" if any(turn.role == "user" for turn in turns) else "one answer"


def _texts(item: Item) -> dict[str, tuple[int, str]]:
    """Each field's length as a judge sees it, and the prose in it."""
    texts = {"response": (len(as_text(item.response)), item.text)}
    if item.query:
        asked = [turn.content for turn in as_messages(item.query, "user") if turn.role == "user"]
        texts["query"] = len(as_text(item.query)), "\n".join(asked)
    if item.context:
        texts["context"] = len(item.context), item.context
    return texts


@lru_cache(maxsize=10_000)
def _bin(size: int) -> int:
    """The lower edge of a length's bin. Very short texts share one.

    >>> [_bin(size) for size in (0, 44, 50, 1000)]
    [32, 32, 45, 724]
    """
    return int(2 ** (floor(2 * log2(max(size, _SHORTEST))) / 2))


def _text_profile(lengths: Counter[int], sample: list[str]) -> TextProfile:
    scripts = Counter(sorted(filter(None, map(_script, sample))))
    return TextProfile(lengths=dict(sorted(lengths.items())), scripts=scripts)


def _script(text: str) -> str:
    """The script of most letters, or "" with no letter. Unicode's names open with the script."""
    letters: Counter[str] = Counter()
    for letter, count in Counter(unicodedata.normalize("NFKC", text)).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "UNNAMED").split()[0]
            letters["CJK" if script in _EAST_ASIAN else script.title()] += count
    return max(letters, key=letters.__getitem__, default="")

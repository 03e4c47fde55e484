"""What a set of items is like in length, language and shape: counts, and none of their text."""

import heapq
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import compress
from math import floor, log2
from typing import Any

from pydantic import Field

from axcal.core.items import Item
from axcal.core.messages import as_messages, as_text
from axcal.core.settings import Settings

_OPENING = 1000
_SHORTEST = 32
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA"}


class TextProfile(Settings):
    """One field, in the items that have it. `scripts` and `languages` count a sample."""

    lengths: dict[int, int] = Field(description="Items by characters, in bins of half an octave.")
    scripts: dict[str, int] = Field(description="Texts by the script of most of their letters.")
    languages: dict[str, int] = Field(description="Texts by ISO 639 code, where that can be told.")


class Profile(Settings):
    """The same items give the same profile, in any order."""

    shapes: dict[str, int] = Field(description="Items by the form of their response.")
    fields: dict[str, TextProfile] = Field(description="The response, the query and the context.")

    @staticmethod
    def of(items: Iterable[Item]) -> "Profile":
        profiler = Profiler()
        for item in items:
            profiler.add(item)
        return profiler.profile()


class Profiler:
    """Builds a profile in bounded memory. Language is read from `sample` texts of each field."""

    def __init__(self, sample: int = 300):
        self._most = sample
        self._shapes: Counter[str] = Counter()
        self._lengths: dict[str, Counter[int]] = defaultdict(Counter)
        self._samples: dict[str, list[tuple[int, str]]] = defaultdict(list)

    def add(self, item: Item) -> None:
        self._shapes[_shape(item)] += 1
        for name, (size, prose) in _texts(item).items():
            self._lengths[name][_bin(size)] += 1
            opening, sample = prose[:_OPENING], self._samples[name]
            keep = heapq.heappush if len(sample) < self._most else heapq.heappushpop
            keep(sample, (zlib.crc32(f"{item.id}{opening}".encode(errors="replace")), opening))

    def profile(self, sure: float = 0.2) -> Profile:
        """A text's language is counted from the probability `sure` up."""
        fields = {
            name: _text_profile(self._lengths[name], [t for _, t in self._samples[name]], sure)
            for name in ("response", "query", "context")
            if name in self._lengths
        }
        return Profile(shapes=dict(sorted(self._shapes.items())), fields=fields)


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


def _bin(size: int) -> int:
    """The lower edge of a length's bin. Very short texts share one.

    >>> [_bin(size) for size in (0, 44, 50, 1000)]
    [32, 32, 45, 724]
    """
    return int(2 ** (floor(2 * log2(max(size, _SHORTEST))) / 2))


def _text_profile(lengths: Counter[int], sample: list[str], sure: float) -> TextProfile:
    scripts = list(map(_script, sample))
    worded = [text.encode(errors="replace").decode() for text in compress(sample, scripts)]
    guesses = map(_identifier().classify, worded)
    # `zxx` is ISO 639's code for no language at all, as in JSON.
    languages = (language for language, chance in guesses if chance >= sure and language != "zxx")
    return TextProfile(
        lengths=dict(sorted(lengths.items())),
        scripts=Counter(sorted(filter(None, scripts))),
        languages=Counter(sorted(languages)),
    )


def _script(text: str) -> str:
    """The script of most letters, or "" with no letter. Unicode's names open with the script."""
    letters: Counter[str] = Counter()
    for letter, count in Counter(unicodedata.normalize("NFKC", text)).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "UNNAMED").split()[0]
            letters["CJK" if script in _EAST_ASIAN else script.title()] += count
    return max(letters, key=letters.__getitem__, default="")


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

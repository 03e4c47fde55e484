"""Knowing an item again by its text alone, whatever its id, its group and its place in a file.

A key is four short hashes: of the words of the last thing that was said, of the query, of the
context, and of the whole item. It holds none of the text.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.core.text import folded

KEY_START = 8

_SAID, _QUERY, _CONTEXT = slice(0, KEY_START), slice(8, 12), slice(12, 16)
_ABSENT = "----"
_WORD = re.compile(r"\w+")

_DISTINCT = 15
"""A response with fewer characters, such as "Yes.", is known only beside its query or context."""


def key_of_item(item: Item) -> str:
    """The same for copies, whatever their spacing and letter case."""
    query, context, _, _ = texts = item.texts()
    if item.whole:
        query += folded(item.checklist[0].text)
        texts = (*texts, query)
    setting = (_hash(text, 4) if text else _ABSENT for text in (query, context))
    return "".join([start_of_key(item), *setting, _hash("\0".join(texts), 4)])


def start_of_key(item: Item) -> str:
    """Its first hash, which is quick to compute."""
    return _hash(" ".join(_WORD.findall(_last_said(item) or item.texts()[-1])), KEY_START)


class KeyIndex:
    """Finds the items at hand that earlier keys stand for.

    An item is still itself when a column has been added, dropped or replaced, as long as its
    response is told apart from the others by what is left.
    """

    def __init__(self, items: Iterable[tuple[Item, str]]):
        """Each item comes with its key."""
        self._by_response: dict[str, set[str]] = defaultdict(set)
        self._distinct: set[str] = set()
        for item, key in items:
            self._by_response[key[_SAID]].add(key)
            if len(_last_said(item)) >= _DISTINCT:
                self._distinct.add(key)

    def find(self, earlier: Sequence[str]) -> list[list[str]]:
        """For each earlier key, the keys of the items that it stands for: as a rule one or none."""
        responses, unchanged = Counter(key[_SAID] for key in earlier), set(earlier)
        found = []
        for key in earlier:
            alike = self._by_response.get(key[_SAID], set())
            if key in alike:
                found.append([key])
            elif responses[key[_SAID]] == len(alike) == 1 and alike <= self._distinct:
                found.append([*alike])
            else:
                found.append(sorted(new for new in alike - unchanged if _same_setting(key, new)))
        return found


def _same_setting(one: str, other: str) -> bool:
    """Whether they share the query or the context, or have neither to compare."""
    pairs = [(one[part], other[part]) for part in (_QUERY, _CONTEXT)]
    compared = [first == second for first, second in pairs if _ABSENT not in (first, second)]
    return any(compared) or not compared


def _last_said(item: Item) -> str:
    """The last message is the same whether a conversation is judged whole or by its last turn."""
    messages = as_messages(item.response, "assistant")
    said = [message.content for message in messages if message.role == "assistant"]
    return folded(next(filter(None, reversed(said)), ""))


def _hash(text: str, length: int) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]

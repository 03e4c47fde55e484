"""What an item's source says, so that an edit can be sure to go beyond it."""

import json
import re
from functools import cached_property, lru_cache

from axcal.core.items import Item
from axcal.core.messages import as_messages
from axcal.degradation.operators.base import Declined
from axcal.degradation.operators.text.prose import Span, split, statements
from axcal.degradation.operators.text.vocabulary import share, stems

_PASTED_DOCUMENT = 300
"""A query of this many characters is taken to hold its own source."""


class Support:
    """Text that a response may draw on."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()
        self._said: dict[str, bool] = {}

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word, as it is spelled."""
        return frozenset(re.findall(r"[^\W_]+", self.text))

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence.text for sentence in split(Span(0, 0, self.text))]

    def says(self, phrase: str) -> bool:
        """Whether the phrase occurs as whole words, in any case."""
        phrase = phrase.lower()
        if phrase not in self._said:
            whole = rf"(?<![a-z]){re.escape(phrase)}(?![a-z])"
            self._said[phrase] = phrase in self.lower and bool(re.search(whole, self.lower))
        return self._said[phrase]


def support(item: Item) -> Support:
    """The item's source, extra fields, reference, tools and files; declines where it has none."""
    text = "\n\n".join([item.source, *item.extra.values()])
    messages = (*as_messages(item.query, "user"), *as_messages(item.response, "assistant"))
    given = (item.context or "").strip() or any(m.role in ("tool", "system") for m in messages)
    if not given and len(text) < _PASTED_DOCUMENT:
        raise Declined("no context or tool result to be grounded in")
    tools = json.dumps(item.tools, ensure_ascii=False) if item.tools else ""
    return _support("\n\n".join(filter(None, [text, item.reference, tools, *item.files.values()])))


def supported(item: Item, least: float = 0.6) -> list[Span]:
    """The statements that are mostly in the source's own words, and so surely rest on it."""
    known = support(item).stems
    return [sentence for sentence in statements(item) if share(sentence.text, known) >= least]


_support = lru_cache(maxsize=256)(Support)

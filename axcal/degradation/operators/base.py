"""What an operator is, and how the part that it changed is found.

An operator is `operator(item, rng, **options)`. It returns the edited item, or just the new
response. When it cannot be sure of the label it raises `Declined`, or returns None. All its
choices come from `rng`, and none from the order of a set, so that a seed gives the same bytes.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from os.path import commonprefix
from random import Random
from typing import Any, TypeAlias, TypeVar

import yaml

from axcal.core.items import Item
from axcal.core.messages import Content, Message, as_text
from axcal.formats.bundled import bundled
from axcal.formats.files import read_text

T = TypeVar("T")

Operator: TypeAlias = Callable[..., Item | Content | None]


class Declined(Exception):
    """An edit does not suit an item. Reasons are tallied, so they quote nothing from the item."""


def pick(rng: Random, candidates: Iterable[T], reason: str) -> T:
    """One of the candidates; with none, decline for `reason`."""
    if choices := list(candidates):
        return rng.choice(choices)
    raise Declined(reason)


def in_form_of(old: Content | None, messages: Sequence[Message]) -> Content:
    """Edited messages as plain text where `old` was, and otherwise as a transcript."""
    return messages[0].content if isinstance(old, str) else tuple(messages)


@cache
def table(name: str) -> Any:
    """The data in a file of `degradations/words/`."""
    return yaml.safe_load(read_text(bundled("degradations") / "words" / f"{name}.yaml"))


def changed_part(source: Item, variant: Item) -> tuple[str, str]:
    """The text from the first difference to the last, in whole words, before and after."""
    pairs = [(as_text(source.response), as_text(variant.response))]
    pairs += [
        (source.files.get(path, ""), variant.files.get(path, ""))
        for path in sorted({*source.files, *variant.files})
    ]
    pairs += [
        (as_text(getattr(source, name)), as_text(getattr(variant, name)))
        for name in ("query", "context", "reference")
        if getattr(source, name) is not getattr(variant, name)
    ]
    parts = [_trim(old, new) for old, new in pairs if old != new]
    return "\n".join(old for old, _ in parts), "\n".join(new for _, new in parts)


def _trim(old: str, new: str) -> tuple[str, str]:
    head = commonprefix([old, new])  # noqa: RUF071 (text, not paths)
    start = max(head.rfind(" "), head.rfind("\n")) + 1
    old, new = old[start:], new[start:]
    tail = commonprefix([old[::-1], new[::-1]])  # noqa: RUF071
    end = max(tail.rfind(" "), tail.rfind("\n")) + 1
    return old[: len(old) - end], new[: len(new) - end]

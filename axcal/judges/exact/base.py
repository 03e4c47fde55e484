"""What every exact check offers."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from axcal.core.items import Item
from axcal.core.messages import ToolCall
from axcal.core.settings import Settings
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict


class ExactCheck(Settings):
    check: str

    version: ClassVar[int] = 1
    """Raise it when some item would get another verdict. Stored verdicts are then recomputed."""

    def prepare(self) -> None:
        """Raise `InputError` for a setting whose test needs a heavy import."""

    @abstractmethod
    def decide(self, item: Item) -> Verdict: ...


def written(item: Item) -> str:
    """What the assistant said, and the files that it wrote."""
    return "\n".join(filter(None, [item.text, *item.files.values()]))


def failed(reason: str, quote: str = "") -> Verdict:
    found = bool(quote) or None
    return Verdict("fail", reason=shorten(reason, 300), evidence=quote[:200], evidence_found=found)


def arguments_of(call: ToolCall) -> Iterator[tuple[str, str]]:
    """Each text among a call's arguments, such as a command or a file's content, with its key."""
    waiting: list[tuple[str, object]] = [("", call.arguments)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            waiting += reversed(value.items())
        elif isinstance(value, list):
            waiting += [(key, part) for part in reversed(value)]


def is_source_code(path: str) -> bool:
    return bool(re.search(r"\.(py|[cm]?[jt]sx?|cs|java|kt|go|rs|rb|php|swift)$", path))

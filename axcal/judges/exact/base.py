"""What every exact check offers."""

from abc import abstractmethod
from typing import ClassVar

from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict


class Check(Settings):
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

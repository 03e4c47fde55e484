"""The keys of a config that say how its tables are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from axcal.core.items import Item
from axcal.core.settings import Settings
from axcal.formats.items import ItemSet, read_items, stream_items
from axcal.formats.labels import Labels, read_labels
from axcal.formats.tables.reading import TableSource

READER_VERSION = 2
"""Raised when some file is read differently. A certificate keeps the one it was issued under."""


class Reading(Settings):
    """A certificate binds each of these keys that is set."""

    columns: dict[str, str] = Field(default_factory=dict)
    fail_label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Reads tables as one project means them. `columns` add to those of the config."""

    settings: Reading
    criteria: Sequence[str]
    judges: Sequence[str]
    version: int = READER_VERSION

    def items(
        self,
        source: TableSource,
        *,
        columns: Mapping[str, str] | None = None,
        check_groups: bool = True,
    ) -> ItemSet:
        return read_items(
            source,
            columns={**self.settings.columns, **(columns or {})},
            criteria=self.criteria,
            check_groups=check_groups,
            fail=self.settings.fail_label,
        )

    def stream(
        self, source: TableSource, *, columns: Mapping[str, str] | None = None
    ) -> Iterator[Item]:
        headers = {**self.settings.columns, **(columns or {})}
        return stream_items(
            source, columns=headers, criteria=self.criteria, fail=self.settings.fail_label
        )

    def labels(self, source: TableSource | Sequence[str | Path]) -> Labels:
        return read_labels(source, self.criteria, fail=self.settings.fail_label, judges=self.judges)

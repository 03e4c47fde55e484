"""The keys of a config that say how its tables are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.rubric import Rubric
from axcal.core.settings import Settings
from axcal.formats.items import ItemSet, Options, read_items, stream_items
from axcal.formats.labels import Labels, read_labels
from axcal.formats.tables.reading import TableSource
from axcal.formats.truths import LabelWords


class Reading(Settings):
    """A certificate binds each of these keys that is set."""

    columns: dict[str, str] = Field(
        default_factory=dict,
        description="The header of an item's field or of a criterion's labels, where it is not "
        "recognised. An empty header says that no column holds the field.",
    )
    extra_fields: list[str] = Field(
        default_factory=list,
        description="Columns that judges and raters see beside an item's fields, such as a "
        "history or a locale. All other columns stay metadata.",
    )
    fail_label: str | list[str] | None = Field(
        default=None,
        description="The labels that mean fail, where labels are not pass and fail. Without "
        "`pass_label`, the one other label means pass.",
    )
    pass_label: str | list[str] | None = Field(
        default=None,
        description="The labels that mean pass. With it, a label that no key lists is an error.",
    )
    skip_label: str | list[str] | None = Field(
        default=None, description="The labels that mean that the criterion does not apply."
    )
    turns: Literal["all", "last"] | None = Field(
        default=None,
        description="How much of a conversation in one column is judged: `all` of it (the "
        "default), or its `last` turn, with the rest as the query.",
    )


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Reads tables as one project means them. `columns` add to those of the config.

    `wordings` has the digest of each criterion's wording, by which labels are dated.
    """

    settings: Reading
    criteria: Sequence[str]
    judges: Sequence[str]
    wordings: Mapping[str, str] = field(default_factory=dict)
    rubric: Rubric | None = None

    @property
    def words(self) -> LabelWords:
        """What the project's labels mean."""
        keys = self.settings
        return LabelWords(
            fail=keys.fail_label,
            passing=keys.pass_label,
            skip=keys.skip_label,
            criteria={c.id: c for c in self.rubric.criteria} if self.rubric else {},
        )

    def items(
        self,
        source: TableSource,
        *,
        columns: Mapping[str, str] | None = None,
        check_groups: bool = True,
    ) -> ItemSet:
        return read_items(source, check_groups=check_groups, **self._options(columns))

    def stream(
        self,
        source: TableSource,
        *,
        columns: Mapping[str, str] | None = None,
        by_turn: bool = False,
        notes: list[Note] | None = None,
    ) -> Iterator[Item]:
        """`by_turn` gives an item for each turn. `notes` is filled when the stream ends."""
        return stream_items(source, notes=notes, **self._options(columns, by_turn))

    def variants(self, source: TableSource) -> ItemSet:
        """A file that `degrade` wrote, in axcal's own columns and words."""
        return read_items(source, criteria=self.criteria, check_groups=False)

    def labels(self, source: TableSource | Sequence[str | Path]) -> Labels:
        return read_labels(
            source,
            self.criteria,
            fail=self.words,
            judges=self.judges,
            wordings=self.wordings,
        )

    def _options(self, columns: Mapping[str, str] | None, by_turn: bool = False) -> Options:
        turns = self.settings.turns or "all"
        return Options(
            columns={**self.settings.columns, **(columns or {})},
            criteria=self.criteria,
            fail=self.words,
            extra_fields=self.settings.extra_fields,
            turns="each" if by_turn else turns,
        )

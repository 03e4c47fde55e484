"""A project's items with known truth, as `load_data` gives them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.project.tables import TableDigest


@dataclass(kw_only=True)
class Sample:
    """Items with known truth.

    `labelled` are real responses with their raters' consensus, `good` are sources for planted
    defects, with a label for each criterion they are good for, and `variants` were stored earlier.
    `examples` show an exact check right. By id and criterion, `presumed` are the passes of `good`
    that nobody gave, and `votes` counts the people who said pass, fail and skip.
    """

    labelled: list[Item] = field(default_factory=list)
    good: list[Item] = field(default_factory=list)
    variants: list[Item] = field(default_factory=list)
    examples: list[Item] = field(default_factory=list)
    presumed: set[tuple[str, str]] = field(default_factory=set)
    votes: dict[tuple[str, str], list[int]] = field(default_factory=dict)

    @property
    def items(self) -> list[Item]:
        return [*self.labelled, *self.good, *self.variants]

    def among(self, groups: set[str]) -> "Sample":
        labelled, good, variants = (
            [item for item in items if item.group in groups]
            for items in (self.labelled, self.good, self.variants)
        )
        return replace(self, labelled=labelled, good=good, variants=variants)


@dataclass(kw_only=True)
class Data:
    """`labels` are every rater's own, `summaries` what a certificate binds for each data key.

    `tied` is, for each criterion, the share of labelled responses on which the raters tie.
    """

    certification: Sample
    tuning: Sample
    unlabelled: list[Item]
    labels: list[Label]
    summaries: dict[str, TableDigest]
    tied: dict[str, float]
    group_rule: str
    notes: list[str]

    @cached_property
    def by_hash(self) -> dict[str, Item]:
        """The certification items under their short hashes."""
        items = {id(item): item for item in self.certification.items}
        return {item.short_hash(): item for item in items.values()}

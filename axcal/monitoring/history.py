"""A criterion's spot checks over time, with each label counted once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from axcal.core.scales import Scale
from axcal.measuring.observations import Observations
from axcal.monitoring.records import CheckedVerdict, RunRecord


@dataclass(frozen=True, slots=True)
class Checked:
    """A label as it stands now, with the verdict and the record of its first use.

    After a gap in the draw, raters may have passed over the hard items. Such a label can speak
    against a judge, but is not `in_sequence` and so cannot speak for it.
    """

    item: CheckedVerdict
    record: RunRecord
    in_sequence: bool

    @property
    def at(self) -> datetime:
        return self.record.at


def each_once(records: Iterable[RunRecord], wording: str) -> list[Checked]:
    """Oldest first. To grade an item again, by any judge, is no new measurement."""
    first: dict[str, tuple[CheckedVerdict, RunRecord]] = {}
    latest: dict[str, int] = {}
    in_sequence: set[str] = set()
    for record in (record for record in records if record.wording == wording):
        in_sequence.update(item.text for item in record.checked[: record.unbroken])
        for item in record.checked:
            first.setdefault(item.text, (item, record))
            latest[item.text] = item.truth
    return [
        Checked(item._replace(truth=latest[text]), record, text in in_sequence)
        for text, (item, record) in first.items()
    ]


def tabulate(items: Sequence[CheckedVerdict], scale: Scale) -> Observations:
    groups: dict[str, int] = {}
    table = Observations.of_real_items(
        scale,
        truth=np.array([item.truth for item in items], np.intp),
        verdicts=np.array([item.verdict for item in items], np.intp),
        group=np.array([groups.setdefault(item.group, len(groups)) for item in items], np.int64),
    )
    return replace(table, tolerance=scale.tolerance)

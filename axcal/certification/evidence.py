"""Faults of the evidence that axcal can see for itself, and so acts on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from math import ceil

import numpy as np
from scipy.special import bdtr

from axcal.certification.attempts import FirstLabels
from axcal.certification.uses import letter_of
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.decision.gaps import LABEL_MORE, Gap
from axcal.measuring.observations import (
    NOT_RUN,
    Observations,
    code_of,
    error_code,
    skip_code,
    wrong_code,
)
from axcal.project.data import Data

_NOTABLE_SHORTFALL, _BY_CHANCE = 0.05, 0.001


@dataclass(frozen=True, kw_only=True)
class Shortfall:
    """Groups of `size` or more have a `share` of the responses, and too few of the labels."""

    size: int
    groups: set[str]
    share: float
    labelled: int
    labels: int

    @property
    def more(self) -> int:
        """How many more labels in those groups would make up for it."""
        return ceil((self.share * self.labels - self.labelled) / (1 - self.share))

    @property
    def gap(self) -> Gap:
        reason = Note("few_from_large_groups", shortfall=self)
        remedy = Note("label_large_groups", count=self.more)
        return Gap("large_groups", reason, remedy, (*LABEL_MORE, "--size", str(self.more)), True)


def large_groups_shortfall(data: Data, criterion: str) -> Shortfall | None:
    """Whether the labels have clearly too few items of large groups to stand for the pool.

    `grade` counts items, and a judge can be blind in just those groups. No bound on the labels
    alone can know of a group that they missed.
    """
    pool, known = _pool_and_labelled(data)
    sizes = Counter(item.group for item in pool)
    labelled = {item.id: item for item in known if criterion in item.labels}
    labelled |= {item.id: item for item in data.tied.get(criterion, ())}
    of_labels = np.array([sizes[item.group] for item in labelled.values() if item.group in sizes])
    of_pool, found = np.array([sizes[item.group] for item in pool]), []
    cuts = sorted(set(sizes.values()))[1:] if len(of_labels) else []
    for size in cuts:
        share, count = float((of_pool >= size).mean()), int((of_labels >= size).sum())
        short = share - count / len(of_labels)
        if short >= _NOTABLE_SHORTFALL and bdtr(count, len(of_labels), share) < _BY_CHANCE / len(
            cuts
        ):
            found.append((short, size, share, count))
    if not found:
        return None
    _, size, share, count = max(found)
    groups = {group for group, own in sizes.items() if own >= size}
    return Shortfall(size=size, groups=groups, share=share, labelled=count, labels=len(of_labels))


def _pool_and_labelled(data: Data) -> tuple[list[Item], list[Item]]:
    """Less the groups that a `tuning` file holds too, since no label there could ever count."""
    in_pool = {(item.id, item.group) for item in data.pool}
    every = (*data.certification.labelled, *data.set_apart.labelled)
    known = [item for item in every if (item.id, item.group) in in_pool]
    with_labels = in_pool - {(item.id, item.group) for item in data.unlabelled}
    left_out = {group for _, group in with_labels} - {item.group for item in known}
    return [item for item in data.pool if item.group not in left_out], known


def held_in_code(judge: str, items: Sequence[Item]) -> Gap:
    reason = Note("held_in_code", judge=judge, ids=list(dict.fromkeys(item.id for item in items)))
    return Gap("held_in_code", reason, Note("take_out_of_code"), ("certify",), True)


def with_first_labels(table: Observations, keys: Sequence[str], first: FirstLabels) -> Observations:
    """The table with changed labels put back, and a row for each item that was removed.

    `keys` has that of each item of the table.
    """
    codes = {
        letter_of(x, table.scale): code_of(x, table.scale) for x in (*table.scale.labels, "skip")
    }
    truth, labelled = table.truth.copy(), np.flatnonzero(table.origin != "planted")
    for row in labelled:
        if letter := first.changed.get(keys[table.item[row]]):
            truth[row] = codes[letter]
    table, scale = replace(table, truth=truth), table.scale
    if not first.removed or not len(labelled):
        return table

    truths = np.array([codes[letter] for letter, _ in first.removed], truth.dtype)
    wrong = np.where(truths < skip_code(scale), wrong_code(truths, scale), error_code(scale))
    verdicts = np.full((len(truths), table.verdicts.shape[1]), NOT_RUN, table.verdicts.dtype)
    verdicts[:, 0] = np.where([right for _, right in first.removed], truths, wrong)
    new = np.arange(len(truths)) + 1
    own = {"item": len(keys) + new, "group": table.group.max() + new}
    own |= {"truth": truths, "verdicts": verdicts}
    columns = {}
    for name in (field.name for field in fields(table)):
        if isinstance(column := getattr(table, name), np.ndarray):
            like_the_rest = np.repeat(column[labelled[:1]], len(truths), axis=0)
            added = np.zeros_like(like_the_rest) if name == "votes" else like_the_rest
            columns[name] = np.concatenate([column, own.get(name, added)])
    return replace(table, **columns)  # type: ignore[arg-type]

"""Labels kept apart from their items, from one file or several."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from axcal.core.labels import Label, latest, not_undone
from axcal.core.text import listing, plural
from axcal.formats.label_rows import read_rows
from axcal.formats.tables.cells import name_key
from axcal.formats.tables.reading import Table, TableSource, read_table
from axcal.formats.truths import TruthReader

_SLIP = timedelta(minutes=15)
"""A label that is changed sooner than this was a slip, and is not worth a note."""


class Labels(list[Label]):
    """The labels that stand, the `earlier` ones that they replaced, and `notes` for the user."""

    def __init__(
        self, labels: Iterable[Label] = (), notes: Iterable[str] = (), earlier: Iterable[Label] = ()
    ) -> None:
        super().__init__(labels)
        self.notes, self.earlier = list(notes), list(earlier)


def read_labels(
    source: TableSource | Table | Sequence[str | Path],
    criteria: Sequence[str],
    *,
    fail: object = None,
    judges: Sequence[str] = (),
    wordings: Mapping[str, str] | None = None,
) -> Labels:
    """Read a table of labels, or several files, and keep those that `core.labels.latest` keeps.

    Blank cells are gaps. Two different labels by one rater in one file, with nothing to say which
    is the later, cancel. Labels for other criteria are set aside, unless the name looks like a slip
    or none is left. Among several files, one with no rater column counts as one rater, named for
    the file. A rater with the name of one of the `judges` is never taken for a person unasked.
    """
    sources: list[Any] = [source]
    if isinstance(source, list | tuple) and all(isinstance(s, str | os.PathLike) for s in source):
        sources = list(dict.fromkeys(source))
    notes: list[str] = []
    machines = set(map(name_key, judges))
    votes: dict[tuple[object, ...], list[tuple[int, str, Label]]] = defaultdict(list)
    for file, table in enumerate(map(read_table, sources)):
        notes += table.notes
        rater = Path(table.name).stem if len(sources) > 1 else ""
        for place, label in read_rows(table, criteria, TruthReader(fail), rater, machines, notes):
            votes[_ballot(label)].append((file, place, label))
    every = not_undone([label for given in votes.values() for *_, label in given])
    kept = set(map(id, every))
    last = latest(every, wordings or {})
    labels, conflicts, changed = [], [], []
    for label in last:
        given = votes[_ballot(label)]
        file = next(file for file, _, x in given if x is label)
        differing = [(n, x) for n, _, x in given if x.label != label.label and id(x) in kept]
        alike = [(n, x) for n, x in differing if _about(x) == _about(label)]
        who = f"rater {label.rater!r}" if label.rater else "one unnamed rater"
        if any((n, x.at) == (file, label.at) for n, x in alike):
            both = " and ".join(f"{x.label} ({place})" for _, place, x in given[:3])
            conflicts.append(f"{who} gave {label.id!r} {both} for {label.criterion!r}")
            continue
        labels.append(label)
        if any(not (x.at and label.at) or label.at - x.at > _SLIP for _, x in alike):
            changed.append(f"{label.id} ({alike[-1][1].label} to {label.label}, by {who})")
    if conflicts:
        notes.append(f"Conflicting labels, not counted: {listing(conflicts, 3)}.")
    if changed:
        notes.append(
            f"{plural(len(changed), 'label')} changed, and the latest stands (where labels have no "
            f"date, the one in the file listed last): {listing(changed, 3)}."
        )
    standing = set(map(id, last))
    return Labels(labels, notes, (label for label in every if id(label) not in standing))


def _ballot(label: Label) -> tuple[object, ...]:
    return label.id, label.criterion, label.rater.casefold(), label.origin, label.tuning_only


def _about(label: Label) -> tuple[str, str]:
    return label.wording, label.item_hash

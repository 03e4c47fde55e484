"""Labels kept apart from their items, from one file or several."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from axcal.core.labels import Label, latest, not_undone
from axcal.core.notes import Note
from axcal.formats.label_rows import LabelReader
from axcal.formats.tables.reading import Table, TableSource, read_table
from axcal.formats.truths import TruthReader


class Labels(list[Label]):
    """The labels that stand, the `earlier` ones that they replaced, and `notes` for the user."""

    def __init__(
        self,
        labels: Iterable[Label] = (),
        notes: Iterable[Note] = (),
        earlier: Iterable[Label] = (),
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
    notes: list[Note] = []
    histories: dict[tuple[object, ...], list[_Given]] = defaultdict(list)
    for file, table in enumerate(map(read_table, sources)):
        reader = LabelReader(table, criteria, TruthReader(fail), judges)
        for place, label in reader.read(Path(table.name).stem if len(sources) > 1 else ""):
            histories[_history_of(label)].append(_Given(file, place, label))
        notes += reader.notes
    every = not_undone([given.label for history in histories.values() for given in history])
    last = latest(every, wordings or {})
    labels, changes = _without_conflicts(last, histories, set(map(id, every)))
    standing = set(map(id, last))
    return Labels(labels, notes + changes, (label for label in every if id(label) not in standing))


class _Given(NamedTuple):
    file: int
    place: str
    label: Label


def _history_of(label: Label) -> tuple[object, ...]:
    """The same for labels that replace one another."""
    about = label.id, label.draw, label.criterion
    return *about, label.rater.casefold(), label.origin, label.tuning_only


def _without_conflicts(
    last: Sequence[Label], histories: Mapping[tuple[object, ...], list[_Given]], kept: set[int]
) -> tuple[list[Label], list[Note]]:
    """The labels that are not contradicted at the same time in the same file, and notes."""
    labels, conflicts, changed = [], [], []
    for label in last:
        history = histories[_history_of(label)]
        file = next(given.file for given in history if given.label is label)
        others = [g for g in history if id(g.label) in kept and _contradicts(g.label, label)]
        who = f"rater {label.rater!r}" if label.rater else "one unnamed rater"
        if any((other.file, other.label.at) == (file, label.at) for other in others):
            both = " and ".join(f"{given.label.label} ({given.place})" for given in history[:3])
            conflicts.append(f"{who} gave {label.id!r} {both} for {label.criterion!r}")
            continue
        labels.append(label)
        if not all(_is_slip(other.label, label) for other in others):
            changed.append(f"{label.id} ({others[-1].label.label} to {label.label}, by {who})")
    notes = [Note("labels_conflict", conflicts=conflicts)] if conflicts else []
    return labels, notes + ([Note("labels_replaced", changes=changed)] if changed else [])


def _contradicts(one: Label, other: Label) -> bool:
    is_same_question = (one.wording, one.item_hash) == (other.wording, other.item_hash)
    return is_same_question and one.label != other.label


def _is_slip(earlier: Label, later: Label) -> bool:
    """A label that was changed at once is not worth a note."""
    return bool(earlier.at and later.at and later.at - earlier.at <= timedelta(minutes=15))

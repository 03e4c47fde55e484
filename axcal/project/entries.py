"""Checklists as evidence: each entry becomes an item of its own, in its item's group."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.core.rubric import Rubric


def items_by_entry(rubric: Rubric, items: Iterable[Item]) -> Iterator[Item]:
    """An item with a checklist also stays, without it, where another criterion asks about it."""
    for item in items:
        yield from item.by_entry()
        bare = item
        if item.checklist:
            labels = {id: truth for id, truth in item.labels.items() if "/" not in id}
            bare = replace(item, checklist=(), labels=labels)
        if bare is item or any(criterion.questions(bare) for criterion in rubric.criteria):
            yield bare


def labels_by_entry(
    rubric: Rubric, labels: Sequence[Label], items: Iterable[Item]
) -> tuple[list[Label], list[Note]]:
    """The labels under the ids of `items_by_entry`, less any on a question that is not asked."""
    by_id, kept, stray = {item.id: item for item in items}, [], []
    for label in labels:
        criterion, _, entry = label.criterion.partition("/")
        item = by_id.get(label.id)
        if item and all(own.id != entry for own in item.checklist):
            entry = entry.removesuffix(".0")  # As pandas writes a column of numbers with gaps.
        question = f"{criterion}/{entry}" if entry else criterion
        if item and (why := rubric[criterion].not_asked(question, item)):
            stray.append(f"{label.id} ({label.criterion}: {why})")
        elif entry:
            kept.append(replace(label, id=f"{label.id}/{entry}", criterion=criterion))
        else:
            kept.append(label)
    return kept, [Note("labels_not_asked", labels=list(dict.fromkeys(stray)))] if stray else []

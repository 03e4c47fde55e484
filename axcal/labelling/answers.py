"""What a rater can answer to a task, and the label that an answer becomes."""

from dataclasses import dataclass, replace
from string import digits

from axcal.core.items import Item
from axcal.core.labels import Label, item_hash
from axcal.core.rubric import Criterion
from axcal.core.scales import PASS_FAIL
from axcal.labelling.pool import Task


@dataclass(frozen=True)
class Choice:
    """The `label` that is stored, the `word` on its button, and `when` to choose it."""

    label: str
    word: str
    keys: tuple[str, ...]
    when: str = ""
    tone: str = ""


def is_swapped(task: Task) -> bool:
    """Whether raters see a pair's second response first. Its text fixes this at random.

    A dispute keeps the order, since the judge's reason names the responses by it.
    """
    return task.item.is_pair and not task.dispute and int(task.item.fingerprint()[-1], 16) % 2 == 1


def as_shown(task: Task) -> Item:
    return task.item.swapped() if is_swapped(task) else task.item


def as_asked(task: Task) -> Criterion:
    """An entry that names a fault says so, since there "pass" answers its words with a no."""
    question = task.criterion
    faults = (f"{task.criterion_id}/{e.id}" for e in task.item.checklist if e.points < 0)
    return (
        replace(question, text=f"Must not: {question.text}") if question.id in faults else question
    )


def choices(criterion: Criterion, *, swapped: bool = False) -> list[Choice]:
    """In the order shown. A pair's buttons name its responses as they stand on the page."""
    said, scale = criterion.wording(), criterion.scale
    if scale == PASS_FAIL:
        return [
            Choice("pass", "Pass", ("p", "1"), said["passes"], "good"),
            Choice("fail", "Fail", ("f", "2"), said["fails"], "bad"),
            Choice("skip", "Skip", ("s", "3"), said["skipped"], "quiet"),
        ]
    if scale.pairwise:
        first, second = "ba" if swapped else "ab"
        own = [
            Choice(first, "First", ("1",)),
            Choice(second, "Second", ("2",)),
            Choice("tie", "Tie", ("t", "3")),
        ]
    else:
        ends = {scale.labels[0]: "The worst", scale.labels[-1]: "The best"} if scale.ordered else {}
        own = [
            Choice(label, label, tuple(_key(scale.labels, label)), meaning or ends.get(label, ""))
            for label, meaning in scale.described().items()
        ]
    return [*own, Choice("skip", "Skip", ("s",), said["skipped"], "quiet")]


def _key(labels: tuple[str, ...], label: str) -> str:
    """A digit, or "" for none. Among numbers, no key stands for another than its own, but 0 for 10.

    >>> [_key(("0", "5", "10"), label) for label in ("5", "10")], _key(("low", "high"), "high")
    (['5', ''], '2')
    """
    if not any(map(str.isdecimal, labels)):
        return "1234567890"[(place := labels.index(label)) : place + 1]
    if label == "10" and "0" not in labels:
        return "0"
    return label if label in tuple(digits) else ""


def blank_label(task: Task, id: str) -> Label:
    """All that a label on this task says before anyone has answered. `id` is from `Batch.ids`."""
    return Label(
        id=id,
        criterion=task.criterion.id,
        label="skip",
        scale=task.criterion.scale,
        wording=task.wording,
        item_hash=item_hash(task.item),
        tuning_only=task.tuning_only,
        verdict_seen=task.verdict_seen,
        draw=task.draw,
    )

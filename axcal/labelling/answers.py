"""What a rater can answer to a task, and the label that an answer becomes."""

from dataclasses import dataclass

from axcal.core.labels import Label, item_hash
from axcal.core.rubric import Criterion
from axcal.labelling.pool import Task


@dataclass(frozen=True)
class Choice:
    """The `label` that is stored, the `word` on its button, and `when` to choose it."""

    label: str
    word: str
    keys: tuple[str, ...]
    when: str = ""
    tone: str = ""


def choices(criterion: Criterion) -> list[Choice]:
    """In the order shown."""
    said = criterion.wording()
    return [
        Choice("pass", "Pass", ("p", "1"), said["passes"], "good"),
        Choice("fail", "Fail", ("f", "2"), said["fails"], "bad"),
        Choice("skip", "Skip", ("s", "3"), said["skipped"], "quiet"),
    ]


def blank_label(task: Task, id: str) -> Label:
    """All that a label on this task says before anyone has answered. `id` is from `Batch.ids`."""
    return Label(
        id=id,
        criterion=task.criterion.id,
        label="skip",
        wording=task.wording,
        item_hash=item_hash(task.item),
        tuning_only=task.tuning_only,
        verdict_seen=task.verdict_seen,
    )

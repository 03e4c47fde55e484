"""What raters are asked to label."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.core.rubric import Criterion

Pick: TypeAlias = Literal[
    "random", "more", "ties", "variants", "judged", "all", "second-look", "disagreements"
]


@dataclass(frozen=True)
class Opinion:
    """What a rater or a judge said of an item, and why."""

    who: str
    label: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Task:
    """One item and criterion. `given` is every human label on it so far, the oldest first.

    Only a `dispute` is ever shown to a rater. The two flags pass to each label on the task.
    """

    item: Item
    criterion: Criterion
    given: Sequence[Label] = ()
    dispute: Sequence[Opinion] = ()
    tuning_only: bool = False
    verdict_seen: bool = False

    @property
    def wording(self) -> str:
        return digest(self.criterion.wording())


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Tasks in the order in which they are shown, and `notes` for whoever asked for them."""

    title: str
    pick: Pick
    tasks: Sequence[Task]
    notes: Sequence[str] = field(default_factory=list)

    @property
    def ids(self) -> dict[str, str]:
        """The id under which each item is labelled.

        A variant's id tells how it was edited, and a plain id among variants that it was not.
        """
        items = [task.item for task in self.tasks]
        masked = any(item.edit for item in items)
        return {item.id: item.handle() if masked else item.id for item in items}

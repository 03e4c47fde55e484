"""What raters are asked, and the project's real responses that it is taken from."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from axcal.certificates.certifying import account_of
from axcal.certificates.ledger import Ledger
from axcal.certification.account import Account
from axcal.certification.uses import ItemList
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import (
    UNDATED,
    Label,
    applicable,
    by_item,
    own_labels,
    truth_of,
    under_wording,
)
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.formats.labels import Labels
from axcal.project.data import hash_fraction
from axcal.project.loading import Project

Pick: TypeAlias = Literal[
    "random", "more", "ties", "variants", "judged", "all", "second-look", "disagreements"
]
SAMPLES = ("random", "more")
"""The picks that are a random sample, which several raters share out."""


@dataclass(frozen=True)
class Opinion:
    """What a rater or a judge said of an item, and why."""

    who: str
    label: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Task:
    """One item and question. `given` is every human label on it so far, the oldest first.

    Only a `dispute` is ever shown to a rater. The two flags pass to each label on the task.
    """

    item: Item
    criterion: Criterion
    given: Sequence[Label] = ()
    dispute: Sequence[Opinion] = ()
    tuning_only: bool = False
    verdict_seen: bool = False
    draw: str = ""

    @property
    def criterion_id(self) -> str:
        """That of the rubric's criterion, where `criterion` is one entry of a checklist."""
        return (self.criterion.part_of or self.criterion).id

    @property
    def wording(self) -> str:
        return self.criterion.wording_hash


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Tasks in the order in which they are shown, and `notes` for whoever asked for them."""

    title: str
    pick: Pick
    tasks: Sequence[Task]
    notes: Sequence[Note] = ()

    @property
    def ids(self) -> dict[str, str]:
        """The id under which each item is labelled.

        A variant's id tells how it was edited, and a plain id among variants that it was not.
        """
        items = [task.item for task in self.tasks]
        masked = any(item.edit for item in items)
        return {item.id: item.handle() if masked else item.id for item in items}


class Pool:
    """`tasks` has each item under each criterion in `ids`, in a seeded order."""

    def __init__(self, project: Project, items: Sequence[Item], labels: Labels, ids: Sequence[str]):
        self.project = project
        self.criteria = [c for c in project.rubric.criteria if c.id in ids]
        standing, self.notes = applicable(labels, items)
        self.labels = by_item(under_wording(standing, project.reader.wordings)[0])
        self._every = by_item(applicable([*labels.earlier, *labels], items)[0])
        self._truths = {item.id: truth_of(item, self.labels[item.id]) for item in items}
        self.items = self.shuffled(items)
        self.tasks = [task for item in self.items for task in self.tasks_of(item)]

    @cached_property
    def account(self) -> Account | None:
        """None where the items cannot be read as evidence yet, which `certify` would explain."""
        with suppress(InputError):
            return account_of(self.project)
        return None

    def tasks_of(self, item: Item) -> list[Task]:
        return [self.task(item, question) for c in self.criteria for question in c.questions(item)]

    def task(self, item: Item, criterion: Criterion) -> Task:
        cast = (*own_labels(item), *self._every[item.id])
        given = [x for x in cast if (x.criterion, x.origin) == (criterion.id, "human")]
        given.sort(key=lambda label: label.at or UNDATED)
        return Task(item=item, criterion=criterion, given=given)

    def tied(self, task: Task) -> bool:
        truths = self._truths[task.item.id]
        return truths.origin == "human" and task.criterion.id in truths.tied

    def labelled(self, task: Task) -> bool:
        """Whether people gave it a label that is evidence, or tie on it."""
        truths = self._truths[task.item.id]
        return self.tied(task) or (truths.origin == "human" and task.criterion.id in truths.labels)

    def shuffled(self, items: Iterable[Item], salt: str = "label") -> list[Item]:
        return sorted(
            items, key=lambda item: hash_fraction(item.id, [salt, self.project.config.seed])
        )


def read_pool(project: Project, ids: Sequence[str] = ()) -> Pool:
    known, project = project.rubric.ids, with_existing_labels(project)
    for id in ids:
        if id not in known:
            raise InputError(unknown("criterion", id, known))
    sources = project.sources
    if (source := sources.get("labelled", sources.get("good"))) is None:
        raise InputError(
            "no items to label; name a file of responses, or set `labelled` in the config"
        )
    items = project.reader.items(source, check_groups=False).items
    labels = project.reader.labels(sources["labels"]) if "labels" in sources else Labels()
    return Pool(project, items, labels, ids or known)


def with_existing_labels(project: Project) -> Project:
    """The config may already name a file of labels that is still to be made."""
    sources = dict(project.sources)
    named = sources.pop("labels", [])
    if isinstance(named, Path) or all(isinstance(file, Path) for file in named):
        files = [named] if isinstance(named, Path) else named
        named = [file for file in files if file.is_file() and file.stat().st_size]
    return replace(project, sources=sources | ({"labels": named} if len(named) else {}))


def last_certified(project: Project) -> datetime | None:
    """When verdicts were last shown to anyone; None if never."""
    ledger = Ledger(project)
    unseen = {entry.at for entry in ledger.entries if not entry.shown}
    times = {line.at for line in ledger.lines if not isinstance(line, ItemList)} - unseen
    records = project.store.parent.glob("certify*.json")
    times |= {datetime.fromtimestamp(file.stat().st_mtime, UTC) for file in records}
    return max(times, default=None)

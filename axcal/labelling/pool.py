"""A project's real responses, and the labels that they have."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from axcal.certificates.ledger import Ledger
from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import UNDATED, applicable, by_item, own_labels, truth_of
from axcal.core.rubric import Criterion
from axcal.formats.labels import Labels
from axcal.labelling.tasks import Task
from axcal.project.data import hash_fraction
from axcal.project.loading import Project


class Pool:
    """`tasks` has each item under each criterion in `ids`, in a seeded order."""

    def __init__(self, project: Project, items: Sequence[Item], labels: Labels, ids: Sequence[str]):
        self.project = project
        self.criteria = [c for c in project.rubric.criteria if c.id in ids]
        standing, self.notes = applicable(labels, items)
        self.labels = by_item(standing)
        self._every = by_item(applicable([*labels.earlier, *labels], items)[0])
        self._truths = {item.id: truth_of(item, self.labels[item.id]) for item in items}
        self.items = self.shuffled(items)
        self.tasks = [self.task(item, c) for item in self.items for c in self.criteria]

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
    """When verdicts were last reported, or this checkout got word of it; None if never."""
    files = [Ledger(project).path, *project.store.parent.glob("certify*.json")]
    times = [file.stat().st_mtime for file in files if file.exists()]
    return datetime.fromtimestamp(max(times), UTC) if times else None

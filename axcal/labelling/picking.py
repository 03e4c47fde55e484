"""Choosing what people should label."""

from dataclasses import replace
from datetime import datetime
from typing import get_args

from axcal.certification.cases import plant_in
from axcal.core.errors import InputError, unknown
from axcal.core.labels import UNDATED
from axcal.core.text import listing, plural
from axcal.degradation.vetting import criterion_of
from axcal.labelling.by_verdict import disagreements, judged
from axcal.labelling.pool import Pool, last_certified, read_pool
from axcal.labelling.sampling import can_count, next_size, planned_size
from axcal.labelling.tasks import Batch, Pick, Task
from axcal.project.data import load_data
from axcal.project.loading import Project
from axcal.running.runner import Runner

_DEFAULT_SIZE = 60
_NONE_LEFT = {
    "ties": "the raters tie on no item",
    "second-look": "no item has a label to look at again",
    "disagreements": "the judge agrees with every tuning label that has not been reviewed",
    "variants": "nothing is planted or stored",
}


def pick_batch(
    pool: Pool,
    pick: Pick,
    size: int | None,
    judge: str | None,
    runner: Runner,
    *,
    every: bool = False,
) -> Batch:
    """`axcal.label` says what each pick is. With no `size`, a sample is enough, or `every` item."""
    if pick not in get_args(Pick):
        raise InputError(unknown("pick", pick, get_args(Pick)))
    if size is not None and size < 1:
        raise InputError(f"size is {size}; expected 1 or more")
    project, notes = pool.project, list(pool.notes)
    if pick in ("random", "more"):
        tasks = can_count(pool, tuning=pick == "random")
        if tasks and not size and not every:
            size = (planned_size(pool) if pick == "random" else 0) or next_size(pool, runner)
        if size and 0 < (count := len({task.item.id for task in tasks})) < size:
            notes.append(f"{size:,} items are called for, but only {count:,} are left to label.")
    elif pick == "judged":
        tasks = judged(pool, judge, size or _DEFAULT_SIZE, runner)
        notes.append("A judge picked these, so their labels serve tuning and never certify.")
    elif pick == "disagreements":
        tasks = disagreements(pool, judge, runner)
    elif pick == "variants":
        tasks = _variants(pool)
        size = size or (None if "variants" in project.sources else _DEFAULT_SIZE)
    elif pick == "second-look":
        tasks = _second_look(pool)
    else:
        tasks = [task for task in pool.tasks if pick == "all" or pool.tied(task)]
    if not tasks:
        why = _NONE_LEFT.get(pick) or (
            "no unlabelled item can add evidence; add responses from new sources to the file, "
            "or pick `all` for a second rater"
        )
        raise InputError(f"no item is left to pick: {why}")

    kept = set(list(dict.fromkeys(task.item.id for task in tasks))[:size])
    tasks = [task for task in tasks if task.item.id in kept]
    if bare := sorted({c.id for t in tasks if not ((c := t.criterion).passes and c.fails)}):
        notes.append(
            f"{listing(bare)}: say what passes and fails first; labels hold for one wording."
        )
    title = f"{project.rubric.name} {project.rubric.version}"
    return Batch(title=title, pick=pick, tasks=tasks, notes=notes)


def resumed(batch: Batch, pool: Pool) -> Batch:
    """A sample with the tasks in front that were labelled in a page before."""
    if batch.pick not in ("random", "more"):
        return batch
    done = [t for t in pool.tasks if pool.labelled(t) and any(x.at for x in t.given)]
    return replace(batch, tasks=[*done, *batch.tasks])


def mark_hand_picked(batch: Batch, picked: Pool, project: Project) -> Batch:
    """Items taken by hand from those that a report has shown may be the judge's mistakes."""
    if "labelled" not in project.sources or not last_certified(project):
        return batch
    whole = read_pool(project, [criterion.id for criterion in picked.criteria])
    shown = {(t.item.id, t.criterion.id) for t in whole.tasks if whole.labelled(t)}
    if shown <= {(task.item.id, task.criterion.id) for task in picked.tasks}:
        return batch
    tasks = [
        replace(task, tuning_only=True, verdict_seen=True)
        if (task.item.id, task.criterion.id) in shown
        else task
        for task in batch.tasks
    ]
    if not (count := sum(task.verdict_seen for task in tasks)):
        return batch
    note = (
        f"{plural(count, 'label')} here would repeat some that a judge was measured on, so they "
        "serve tuning only. To check the evidence, take a blind second look: "
        f"`{project.command('label', '--pick', 'second-look')}`."
    )
    return replace(batch, tasks=tasks, notes=[*batch.notes, note])


def _second_look(pool: Pool) -> list[Task]:
    """The longest unchecked first, so that a look which was broken off goes on where it stopped."""

    def last_seen(task: Task) -> datetime:
        return max(x.at or UNDATED for x in task.given if not x.tuning_only)

    return sorted(filter(pool.labelled, pool.tasks), key=last_seen)


def _variants(pool: Pool) -> list[Task]:
    """Stored variants first, with as many harmless edits mixed in, then planted ones."""
    project = pool.project
    sample = load_data(project).certification
    planted = pool.shuffled(plant_in(project, sample, project.config.seed))
    # Harmless edits keep a rater from assuming that every item is a defect.
    harmless = [v for v in planted if v.edit and v.edit.kind == "harmless"][: len(sample.variants)]
    ordered = {v.id: v for v in (*pool.shuffled([*sample.variants, *harmless]), *planted)}
    return [
        Task(item=variant, criterion=criterion)
        for variant in ordered.values()
        for criterion in pool.criteria
        if criterion.id in variant.labels or criterion.id == criterion_of(variant)
    ]

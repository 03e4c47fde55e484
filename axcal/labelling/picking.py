"""Choosing what people should label."""

from dataclasses import replace
from datetime import datetime
from math import ceil
from typing import get_args

from axcal.certificates.certifying import evaluation_of
from axcal.certification.cases import plant_in
from axcal.core.errors import InputError, unknown
from axcal.core.labels import UNDATED
from axcal.core.notes import Note
from axcal.decision.forecast import first_batch
from axcal.degradation.vetting import criterion_of
from axcal.labelling.by_verdict import disagreements, judged
from axcal.labelling.pool import SAMPLES, Batch, Pick, Pool, Task, last_certified, read_pool
from axcal.project.data import hash_fraction, load_data
from axcal.project.groups import join_groups
from axcal.project.loading import Project
from axcal.running.runner import Runner

_DEFAULT_SIZE = 60
_SMALL_BATCH = 30
_NO_NEW_EVIDENCE = (
    "no unlabelled item can add evidence; add responses from new sources to the file, "
    "or pick `all` for a second rater"
)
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
    if pick in SAMPLES:
        tasks = _can_count(pool, tuning=pick == "random")
        if tasks and not size and not every:
            size = (_planned_size(pool) if pick == "random" else 0) or _next_size(pool, runner)
        if size and 0 < (left := len({task.item.id for task in tasks})) < size:
            notes.append(Note("too_few_left", size=size, left=left))
    elif pick == "judged":
        tasks = judged(pool, judge, size or _DEFAULT_SIZE, runner)
        notes.append(Note("picked_by_a_judge"))
    elif pick == "disagreements":
        tasks = disagreements(pool, judge, runner)
    elif pick == "variants":
        tasks = _variants(pool)
        size = size or (None if "variants" in project.sources else _DEFAULT_SIZE)
    else:
        tasks = _labelled_again(pool, pick)
    if not tasks:
        raise InputError(f"no item is left to pick: {_NONE_LEFT.get(pick, _NO_NEW_EVIDENCE)}")
    return batch_of(project, pick, _first_items(tasks, size), notes)


def batch_of(project: Project, pick: Pick, tasks: list[Task], notes: list[Note]) -> Batch:
    criteria = (task.criterion for task in tasks)
    if bare := sorted({c.id for c in criteria if not (c.passes and c.fails)}):
        notes = [*notes, Note("no_conditions", criteria=bare)]
    title = f"{project.rubric.name} {project.rubric.version}"
    return Batch(title=title, pick=pick, tasks=tasks, notes=notes)


def _first_items(tasks: list[Task], size: int | None) -> list[Task]:
    kept = set(list(dict.fromkeys(task.item.id for task in tasks))[:size])
    return [task for task in tasks if task.item.id in kept]


def resumed(batch: Batch, pool: Pool) -> Batch:
    """A sample with the tasks in front that were labelled in a page before."""
    if batch.pick not in SAMPLES:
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
    note = Note("hand_picked", count=count, step=project.command("label", "--pick", "second-look"))
    return replace(batch, tasks=tasks, notes=[*batch.notes, note])


def _labelled_again(pool: Pool, pick: Pick) -> list[Task]:
    """A second look takes the longest unchecked first, so that it goes on where it stopped."""
    if pick != "second-look":
        return [task for task in pool.tasks if pick == "all" or pool.tied(task)]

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


def _can_count(pool: Pool, *, tuning: bool) -> list[Task]:
    """Unlabelled tasks that would be evidence for some judge, or with `tuning` would serve that.

    Under `looks: any` a group is evidence once, so it gives at most one item.
    """
    project, roots = pool.project, join_groups(pool.items)
    for_tuning = {
        root
        for group, root in roots.items()
        if hash_fraction(group, "tuning") < _tuning_share(pool)
    }

    def tuned_on(judge: str) -> set[str]:
        hashes = project.judges[judge].learned_from()
        return {roots[item.group] for item in pool.items if hashes and hashes & item.hashes()}

    closed: set[tuple[str, str]] = set()
    for id in () if tuning else (criterion.id for criterion in pool.criteria):
        seen = [tuned_on(judge) for judge in project.candidates(id)] or [set()]
        closed |= {(id, root) for root in for_tuning | set.intersection(*seen)}
    once = {c.id for c in pool.criteria if project.config.policy.of(c.id).looks == "any"}
    tasks = []
    for task in sorted(pool.tasks, key=pool.labelled, reverse=True):
        id, root = key = task.criterion.id, roots[task.item.group]
        if not pool.labelled(task) and key not in closed:
            tasks.append(task)
        if id in once and root not in for_tuning:
            closed.add(key)
    return tasks


def _planned_size(pool: Pool) -> int:
    """Items still to label before a first look; 0 when there are enough."""
    project, sizes = pool.project, [0]
    for criterion in pool.criteria:
        rivals = max(1, len(project.candidates(criterion.id)))
        needed = first_batch(project.config.policy.of(criterion.id), candidates=rivals)
        have = sum(task.criterion is criterion and pool.labelled(task) for task in pool.tasks)
        sizes.append(ceil(needed / (1 - _tuning_share(pool))) - have)
    return max(sizes)


def _next_size(pool: Pool, runner: Runner) -> int:
    """The next batch, by the stored verdicts of each criterion's most promising judge."""
    project = pool.project
    if not project.judges or not any(map(pool.labelled, pool.tasks)):
        return _planned_size(pool) or _SMALL_BATCH
    evaluation = evaluation_of(project, list(project.judges))
    evaluation.recall(runner)
    decisions = [evaluation.decide(name) for name, run in evaluation.runs.items() if run.answers]
    undecided = [
        [d[c.id].next_batch for d in decisions if c.id in d and d[c.id].status == "inconclusive"]
        for c in pool.criteria
    ]
    return max(map(min, filter(None, undecided)), default=_planned_size(pool) or _SMALL_BATCH)


def _tuning_share(pool: Pool) -> float:
    share = pool.project.config.tuning
    return share if isinstance(share, float) else 0

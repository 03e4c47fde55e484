"""Choosing what people should label."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from math import ceil
from typing import get_args

from axcal.certificates.certifying import evaluation_of
from axcal.certification.cases import plant_in
from axcal.certification.evidence import large_groups_shortfall
from axcal.certification.study import NextAttempt, next_attempt
from axcal.core.errors import InputError, unknown
from axcal.core.labels import UNDATED
from axcal.core.notes import Note
from axcal.core.policy import attempt_share
from axcal.core.rubric import Criterion
from axcal.decision.forecast import first_batch
from axcal.degradation.vetting import criterion_of
from axcal.labelling.by_verdict import disagreements, judged
from axcal.labelling.pool import SAMPLES, Batch, Pick, Pool, Task, last_certified, read_pool
from axcal.project.data import load_data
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
    "disagreements": "the judge agrees with every open label that has not been reviewed",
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
    resume: bool = False,
) -> Batch:
    """`axcal.label` says what each pick is. With no `size`, a sample is enough, or `every` item.

    To `resume`, a sample has in front the tasks that were labelled in a page before.
    """
    if pick not in get_args(Pick):
        raise InputError(unknown("pick", pick, get_args(Pick)))
    if size is not None and size < 1:
        raise InputError(f"size is {size}; expected 1 or more")
    project, notes, done = pool.project, list(pool.notes), []
    if pick in SAMPLES:
        done = _labelled_in_a_page(pool) if resume else []
        tasks = _can_count(pool, tuning=pick == "random")
        size = size or (_sample_size(pool, pick, runner) if tasks and not every else None)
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
    if not (tasks := [*done, *_first_items(tasks, size)]):
        raise InputError(f"no item is left to pick: {_NONE_LEFT.get(pick, _NO_NEW_EVIDENCE)}")
    return batch_of(project, pick, tasks, [*notes, *_unworded(tasks)])


def _unworded(tasks: list[Task]) -> list[Note]:
    """Not for a spot check, where to reword a criterion would void its certificate."""
    bare = sorted({task.criterion.id for task in tasks if _lacks_conditions(task.criterion)})
    return [Note("no_conditions", criteria=bare)] if bare else []


def batch_of(project: Project, pick: Pick, tasks: list[Task], notes: list[Note]) -> Batch:
    title = f"{project.rubric.name} {project.rubric.version}"
    return Batch(title=title, pick=pick, tasks=tasks, notes=notes)


def _lacks_conditions(criterion: Criterion) -> bool:
    is_plain = criterion.kind == "pass_fail" and not criterion.part_of
    return is_plain and not (criterion.passes and criterion.fails)


def _labelled_in_a_page(pool: Pool) -> list[Task]:
    return [t for t in pool.tasks if pool.labelled(t) and any(x.at for x in t.given)]


def _first_items(tasks: list[Task], size: int | None) -> list[Task]:
    kept = set(list(dict.fromkeys(task.item.id for task in tasks))[:size])
    return [task for task in tasks if task.item.id in kept]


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
        if criterion.kind == "pass_fail"
        if criterion.id in variant.labels or criterion.id == criterion_of(variant)
    ]


def _can_count(pool: Pool, *, tuning: bool) -> list[Task]:
    """Unlabelled tasks that would be evidence, or with `tuning` would be open ones too.

    Each item has the same chance, so that large groups get their share of the labels, as they do
    of a pass rate. Where the labels so far have too few from those, the shortfall comes first.
    """
    tasks, first = [task for task in pool.tasks if not pool.labelled(task)], set[str]()
    if not (account := pool.account):
        return tasks
    closed: dict[str, set[str]] = {}
    for id in (criterion.id for criterion in pool.criteria):
        ahead = next_attempt(account, id)
        closed[id] = set(ahead.spent)
        if not tuning and ahead.counted < 1:
            closed[id] |= account.open_groups | {i.group for i in account.data.set_apart.items}
        if shortfall := large_groups_shortfall(account.data, id):
            large = shortfall.groups - closed[id]
            own = [t.item.id for t in tasks if t.criterion_id == id and t.item.group in large]
            first.update(own[: shortfall.more])
    tasks = [task for task in tasks if task.item.group not in closed[task.criterion_id]]
    return sorted(tasks, key=lambda task: task.item.id not in first)


def _sample_size(pool: Pool, pick: Pick, runner: Runner) -> int:
    return (_planned_size(pool) if pick == "random" else 0) or _next_size(pool, runner)


def _planned_size(pool: Pool) -> int:
    """Items still to label before a first look; 0 when there are enough."""
    project, sizes = pool.project, [0]
    for criterion in pool.criteria:
        ahead = next_attempt(pool.account, criterion.id) if pool.account else NextAttempt()
        share = attempt_share(ahead.number) / max(1, len(project.candidates(criterion.id)))
        needed = first_batch(project.config.policy.of(criterion.id), share=share)
        own = (t for t in pool.tasks if t.criterion_id == criterion.id and pool.labelled(t))
        done = {t.item.id for t in own if t.item.group not in ahead.spent}
        sizes.append(ceil(needed / ahead.counted) - len(done))
    return max(sizes)


def _next_size(pool: Pool, runner: Runner) -> int:
    """The next batch, by the last attempt of each criterion's most promising judge."""
    project = pool.project
    if not project.judges or not any(map(pool.labelled, pool.tasks)):
        return _planned_size(pool) or _SMALL_BATCH
    evaluation = evaluation_of(project, list(project.judges))
    evaluation.recall(runner)
    batches = defaultdict(list)
    for judge in evaluation.judges.values():
        found = judge.as_recalled(runner)
        # Verdicts that no attempt has paid for must tell nothing, not even by a batch's size.
        for id in (id for id, attempt in found.attempts.items() if not attempt.is_new):
            if found.run.answers and found.decisions[id].status == "inconclusive":
                batches[id].append(found.decisions[id].next_batch)
    undecided = (min(batches[c.id]) for c in pool.criteria if c.id in batches)
    return max(undecided, default=_planned_size(pool) or _SMALL_BATCH)

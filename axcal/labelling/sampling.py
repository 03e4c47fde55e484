"""The random sample: which unlabelled items can add evidence, and how many to ask for."""

from math import ceil

from axcal.certificates.certifying import evaluation_of
from axcal.decision.forecast import first_batch
from axcal.labelling.pool import Pool
from axcal.labelling.tasks import Task
from axcal.project.data import hash_fraction
from axcal.project.groups import join_groups
from axcal.running.runner import Runner

_SMALL_BATCH = 30


def can_count(pool: Pool, *, tuning: bool) -> list[Task]:
    """Unlabelled tasks that would be evidence for some judge, or with `tuning` would serve that.

    Under `looks: any` a group is evidence once, so it gives at most one item.
    """
    project, roots = pool.project, join_groups(pool.items)
    held = {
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
        closed |= {(id, root) for root in held | set.intersection(*seen)}
    once = {c.id for c in pool.criteria if project.config.policy.of(c.id).looks == "any"}
    tasks = []
    for task in sorted(pool.tasks, key=pool.labelled, reverse=True):
        id, root = key = task.criterion.id, roots[task.item.group]
        if not pool.labelled(task) and key not in closed:
            tasks.append(task)
        if id in once and root not in held:
            closed.add(key)
    return tasks


def planned_size(pool: Pool) -> int:
    """Items still to label before a first look; 0 when there are enough."""
    project, sizes = pool.project, [0]
    for criterion in pool.criteria:
        rivals = max(1, len(project.candidates(criterion.id)))
        needed = first_batch(project.config.policy.of(criterion.id), candidates=rivals)
        have = sum(task.criterion is criterion and pool.labelled(task) for task in pool.tasks)
        sizes.append(ceil(needed / (1 - _tuning_share(pool))) - have)
    return max(sizes)


def next_size(pool: Pool, runner: Runner) -> int:
    """The next batch, by the stored verdicts of each criterion's most promising judge."""
    project = pool.project
    if not project.judges or not any(map(pool.labelled, pool.tasks)):
        return planned_size(pool) or _SMALL_BATCH
    evaluation = evaluation_of(project, list(project.judges))
    evaluation.recall(runner)
    decisions = [evaluation.decide(name) for name, run in evaluation.runs.items() if run.answers]
    undecided = [
        [d[c.id].next_batch for d in decisions if c.id in d and d[c.id].status == "inconclusive"]
        for c in pool.criteria
    ]
    return max(map(min, filter(None, undecided)), default=planned_size(pool) or _SMALL_BATCH)


def _tuning_share(pool: Pool) -> float:
    share = pool.project.config.tuning
    return share if isinstance(share, float) else 0

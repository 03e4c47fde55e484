"""Items that are picked for a judge's verdict. Such a sample is biased, so it only ever tunes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from axcal.certificates.certifying import account_of, record_showing
from axcal.certificates.freshness import reusable_since
from axcal.certification.cases import build_suite
from axcal.certification.judge_run import collect_answers, new_judge_run, tuned_thresholds
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import by_item
from axcal.core.scales import PASS_FAIL
from axcal.core.text import in_turn, listing
from axcal.core.verdicts import Verdict
from axcal.judges.base import Call, cut
from axcal.labelling.pool import Opinion, Pool, Task
from axcal.project.data import Sample
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync
from axcal.tuning.calibration import open_data

_SEEN_FOR_EACH_PICKED = 5
"""How many items a judge looks at for each one that `judged` picks."""


def judged(pool: Pool, name: str | None, size: int, runner: Runner) -> list[Task]:
    """As many unlabelled items that the judge passes as not, and as many of each other label.

    They come from the open share, so that what is left to be sealed stays a random sample.
    """
    project, name = pool.project, _one_judge(pool.project, name)
    judge, criteria = project.judges[name], project.criteria_of(name)
    if (threshold := judge.threshold) == "tuned":
        raise InputError(f"judge {name!r} has no threshold yet; give it a number to pick with")
    unlabelled = {task.item.id for task in pool.tasks if not pool.labelled(task)}
    seen = [item for item in pool.items if item.id in unlabelled and _is_open(pool, item)]
    seen = seen[: size * _SEEN_FOR_EACH_PICKED]

    def side_of(verdicts: Mapping[str, Verdict]) -> tuple[bool, tuple[str, ...]]:
        said = [(project.rubric[id].scale, cut(v, threshold).outcome) for id, v in verdicts.items()]
        passed = all(outcome == "pass" for scale, outcome in said if scale == PASS_FAIL)
        return passed, tuple(outcome for scale, outcome in said if scale != PASS_FAIL)

    async def ask() -> list[Mapping[str, Verdict]]:
        calls, since = [Call(item, criteria) for item in seen], reusable_since(project, name)
        async with runner:
            answers = await runner.judge(name, judge, calls, not_before=since)
        return [answer.verdicts for answer in answers]

    sides = defaultdict(list)
    for item, verdicts in zip(seen, run_sync(ask()), strict=True):
        sides[side_of(verdicts)].append(item)
    # Another order than the one they were picked in, which would give the verdicts away.
    mixed = pool.shuffled(in_turn(sides[side] for side in sorted(sides))[:size], "shown")
    return [replace(task, tuning_only=True) for item in mixed for task in pool.tasks_of(item)]


def disagreements(pool: Pool, name: str | None, runner: Runner) -> list[Task]:
    """Open items that the judge and the people label differently, and nobody has reviewed."""
    project, name = pool.project, _one_judge(pool.project, name)
    account = account_of(project)
    data = open_data(account)
    suite = build_suite(project, Sample(labelled=data.tuning.labelled), [])
    run = new_judge_run(project, name, suite, tuning=True)

    async def ask() -> None:
        async with runner:
            await collect_answers(project, run, runner, not_before=reusable_since(project, name))

    run_sync(ask())
    record_showing(account, [name])
    if run.judge.threshold == "tuned":
        run.thresholds = tuned_thresholds(project, run)
    labels, criteria, tasks = by_item(data.labels), {c.id: c for c in pool.criteria}, []
    for row in run.rows():
        verdict, truth = row.verdicts[0], row.case.truth
        given = [
            x for x in labels[row.item.id] if x.criterion == row.criterion and x.fits(row.item)
        ]
        agreed = (
            row.is_right(verdict) or verdict.status == "error" or any(x.verdict_seen for x in given)
        )
        if agreed or row.criterion not in criteria or row.case.role != "human":
            continue
        grounds = filter(None, [verdict.reason, verdict.evidence and f"“{verdict.evidence}”"])
        people = [Opinion(x.rater or "The label", x.label, x.note) for x in given]
        dispute = [
            *(people or [Opinion("The label", truth, "")]),
            Opinion(f"The judge, {name}", verdict.outcome, "\n".join(grounds)),
        ]
        [question] = criteria[row.criterion].questions(row.item)
        task = Task(item=row.item.whole or row.item, criterion=question, dispute=dispute)
        tasks.append(replace(task, tuning_only=True, verdict_seen=True))
    return tasks


def _is_open(pool: Pool, item: Item) -> bool:
    if pool.account and pool.account.open_share:
        return item.group in pool.account.open_groups
    # Beside a `tuning` file, any group will do that has no label to certify on.
    return not pool.account or item.group not in pool.account.data.certification.roots


def _one_judge(project: Project, name: str | None) -> str:
    names, _ = project.select(name)
    if len(names) > 1:
        raise InputError(f"say with --judge which judge picks the items: {listing(names)}")
    return names[0]

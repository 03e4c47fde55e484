"""Grading the runs of two conditions, each by a call of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from axcal.core.digest import digest
from axcal.core.items import Item
from axcal.experiments.comparison import DecisionRule, Pair, compare_criterion
from axcal.experiments.results import CriterionComparison
from axcal.experiments.runs import RecordedRun
from axcal.grading.grader import Grader
from axcal.running.runner import Runner


def queue(grader: Grader, runs: Iterable[RecordedRun]) -> list[Item]:
    """The finished runs, in an order that says nothing of their condition.

    Agents often repeat themselves. If equal outputs shared one verdict, one slip of a noisy judge
    would count as many independent runs, and could pass for a difference.
    """
    items = sorted((r.item for r in runs if r.ending == "finished"), key=lambda i: digest(i.id))
    seen: Counter[str] = Counter()
    for item in items:
        grader.repeats[item.id] = seen[fingerprint := item.fingerprint()]
        seen[fingerprint] += 1
    return items


async def compare_runs(
    grader: Grader,
    runs: Sequence[RecordedRun],
    names: tuple[str, str],
    rule: DecisionRule,
    runner: Runner,
) -> dict[str, CriterionComparison]:
    """Each criterion brings its own confidence and its judge's error rates to the `rule`."""
    items, criteria = queue(grader, runs), {}
    verdicts = {item.id: given async for item, given in grader.grade(items, len(items), runner)}
    for id, held in grader.certificates.items():
        scenarios: dict[str, Pair] = defaultdict(lambda: (Counter(), Counter()))
        for run in runs:
            outcome = verdicts[run.item.id][id].outcome if run.ending == "finished" else "crashed"
            scenarios[run.scenario][names.index(run.condition)][outcome] += 1
        standing, policy = held.criteria[id], grader.project.config.policy.of(id)
        rule = replace(rule, confidence=policy.confidence, judge_rates=standing.rates)
        criteria[id] = replace(
            compare_criterion(scenarios, names, rule),
            judge=grader.judges[id],
            status=standing.status,
            certificate=held.digest,
        )
    return criteria

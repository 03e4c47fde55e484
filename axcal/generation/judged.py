"""What judges say of a query set."""

from collections import Counter
from dataclasses import dataclass

from axcal.certificates.freshness import reusable_since
from axcal.certificates.gate import check_gate
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.text import listing, plural
from axcal.core.verdicts import OUTCOMES, Outcome, Verdict
from axcal.generation.measures import MOST_FAULTY, Measure
from axcal.judges.base import Call, cut
from axcal.judges.combined.cascade import among
from axcal.project.loading import Project
from axcal.running.runner import Runner


@dataclass(frozen=True, kw_only=True)
class JudgedMeasure(Measure):
    """A pass rate: skips are left out, and an error is no pass. `problems` are the gate's."""

    judge: str
    status: str
    problems: list[str]
    counts: dict[Outcome, int]


async def judge_queries(project: Project, runner: Runner, items: list[Item]) -> dict[str, Measure]:
    """Each criterion goes to its certified judge, or else to the first that is given it."""
    gate = check_gate(project)
    plans = {}
    for id, certified in gate.graders.items():
        if name := certified or next(iter(project.candidates(id)), None):
            held = gate.findings[name].certificate if certified else None
            threshold = held.criteria[id].threshold if held else project.judges[name].threshold
            if isinstance(threshold, str):
                raise InputError(f"judge {name!r} has no tuned threshold until it is certified")
            plans[id] = name, held, threshold
    answers = {}
    async with runner:
        for name in dict.fromkeys(name for name, _, _ in plans.values()):
            calls = [Call(item, project.criteria_of(name)) for item in items]
            since = reusable_since(project, name)
            answers[name] = await runner.judge(name, project.judges[name], calls, not_before=since)
    judged = {}
    for id, (name, held, threshold) in plans.items():
        problems = gate.problems.get(id, [])
        answered = {answer.model for answer in answers[name] if answer.model}
        if held and (others := {m for m in answered if not among(m, held.models_answered)}):
            problems = [f"{name}: {listing(sorted(others))} answered, and was not certified"]
        status = held.criteria[id].status if held and not problems else "uncertified"
        verdicts = {
            item.id: cut(answer.verdicts[id], threshold)
            for item, answer in zip(items, answers[name], strict=True)
            if item.context or id != "answerable"
        }
        judged[id] = _pass_rate(verdicts, name, status, problems)
    return judged


def _pass_rate(verdicts: dict[str, Verdict], judge: str, status: str, why: list[str]) -> Measure:
    tally = Counter(verdict.outcome for verdict in verdicts.values())
    total = len(verdicts) - tally["skip"]
    detail = f"{tally['fail']:,} of {total:,} fail, {plural(tally['error'], 'error')}"
    return JudgedMeasure(
        value=tally["pass"] / total if total else None,
        detail=detail if total else "it applies to no query",
        flagged=total - tally["pass"] > MOST_FAULTY * total,
        ids=[id for id, verdict in verdicts.items() if verdict.outcome == "fail"],
        judge=judge,
        status=status,
        problems=why,
        counts={outcome: tally[outcome] for outcome in OUTCOMES},
    )

"""Measure the candidate judges of a project, and decide on each. Nothing is issued here."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean, median

from axcal.certification.cases import Suite, build_suite, plant_in
from axcal.certification.judge_run import JudgeRun, collect_answers, new_judge_run, tuned_thresholds
from axcal.certification.results import Forecast
from axcal.core.errors import InputError
from axcal.decision.allowance import allowances
from axcal.decision.decide import Decision, decide
from axcal.decision.status import STATUSES, Status, preference
from axcal.degradation.vetting import refuse_own_variants
from axcal.project.data import Data, load_data
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One judge's run, and the decision on each of its criteria."""

    run: JudgeRun
    decisions: dict[str, Decision]
    spend: Spend

    @property
    def status(self) -> Status:
        return max((d.status for d in self.decisions.values()), key=STATUSES.index)

    @property
    def cost_per_call(self) -> float | None:
        """In US dollars, over stored answers too; None when the price is unknown."""
        if self.run.judge.free:
            return 0.0
        costs = [answer.cost for answer in self.run.answers.values() if answer.cost is not None]
        return round(fmean(costs), 9) if costs else None

    @property
    def seconds_per_call(self) -> float | None:
        times = [answer.seconds for answer in self.run.answers.values()]
        return median(times) if times else None

    def accuracy(self, criterion: str) -> float | None:
        """The share judged right, of the human-labelled items or else of the planted ones."""
        evidence = self.run.evidence(criterion)
        right, human = evidence.verdicts[:, 0] == evidence.truth, evidence.role == "human"
        right = right[human] if human.any() else right
        return float(right.mean()) if len(right) else None

    def rank(self, criterion: str) -> tuple[int, float, float]:
        status = self.decisions[criterion].status
        return preference(status, self.cost_per_call, self.accuracy(criterion))


class Evaluation:
    """All that is settled before the first call: the data, the variants and each judge's calls.

    `since` names the judges, each with the time from which its stored verdicts count.
    """

    def __init__(self, project: Project, since: Mapping[str, float]):
        self.project = project
        self.data = load_data(project)
        self.since = names = since
        sample = self.data.certification
        planted = plant_in(project, sample, project.config.seed)
        self.suite = build_suite(project, sample, planted, self.data.labels)
        self.runs = {name: new_judge_run(project, name, self.suite) for name in names}
        tuned = [name for name in names if project.judges[name].threshold == "tuned"]
        suite = _tuning_suite(project, self.data, tuned[0]) if tuned else self.suite
        self.tunings = {name: new_judge_run(project, name, suite, tuning=True) for name in tuned}
        for name, run in self.runs.items():
            judged = {case.item for cases in run.schedule.cases.values() for case in cases}
            items = (self.suite.items[item] for item in sorted(judged))
            refuse_own_variants(name, run.judge, [item for item in items if item.edit])

    def forecast(self, runner: Runner) -> dict[str, Forecast]:
        forecasts = {}
        for name, run in self.runs.items():
            parts = filter(None, (self.tunings.get(name), run))
            calls = [call for part in parts for call in part.schedule.calls.values()]
            forecasts[name] = Forecast(
                spend=runner.estimate(run.judge, calls, not_before=self.since[name]),
                allowances=[
                    allowance
                    for id in run.schedule.cases
                    for allowance in allowances(
                        id,
                        run.planned_evidence(id),
                        self.project.config.policy.of(id),
                        candidates=len(self.project.candidates(id)),
                    )
                ],
            )
        return forecasts

    async def run(self, runner: Runner) -> dict[str, Assessment]:
        async with runner:
            found = await asyncio.gather(*(self._assess(name, runner) for name in self.runs))
        return dict(zip(self.runs, found, strict=True))

    async def _assess(self, name: str, runner: Runner) -> Assessment:
        project, run, since = self.project, self.runs[name], self.since[name]
        if tuning := self.tunings.get(name):
            await collect_answers(project, tuning, runner, not_before=since)
            run.thresholds = tuned_thresholds(tuning)
        await collect_answers(
            project, run, runner, not_before=since, may_stop=project.config.stop_early
        )
        # All the config's candidates count, so that certifying them one by one gains nothing.
        decisions = {
            id: decide(
                id,
                run.evidence(id),
                project.config.policy.of(id),
                candidates=len(project.candidates(id)),
                tied=self.data.tied.get(id, 0),
            )
            for id in run.schedule.cases
        }
        return Assessment(run=run, decisions=decisions, spend=runner.spent[name])


def _tuning_suite(project: Project, data: Data, name: str) -> Suite:
    if not data.tuning.items:
        raise InputError(
            f"{project.document.where('judges', name, 'threshold')}: `threshold: tuned` needs "
            "tuning data; add `tuning: 0.3` or a tuning file, or give a number"
        )
    return build_suite(project, data.tuning, plant_in(project, data.tuning, project.config.seed))

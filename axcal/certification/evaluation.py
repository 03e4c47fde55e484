"""Measure the candidate judges of a project, and decide on each. Nothing is issued here."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, median

import numpy as np

from axcal.certification.cases import Suite, build_suite, check_waivers, plant_in
from axcal.certification.judge_run import JudgeRun, collect_answers, new_judge_run, tuned_thresholds
from axcal.certification.results import Forecast
from axcal.certification.schedule import FirstLooks
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.decision.advice import Advisor
from axcal.decision.allowance import allowances
from axcal.decision.decide import Decision, decide
from axcal.decision.levels import STATUSES, Status, preference
from axcal.degradation.vetting import refuse_own_variants
from axcal.judges.combined.cascade import MemberCost, member_costs
from axcal.measuring.raters import policy_out_of_reach
from axcal.project.data import Data
from axcal.project.exposure import exposure_of
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """One judge's run, and the decision on each of its criteria."""

    run: JudgeRun
    decisions: dict[str, Decision]
    spend: Spend
    members: list[MemberCost]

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
        table = self.decisions[criterion].observations
        right, human = table.first == table.truth, table.role == "human"
        right = right[human] if human.any() else right
        return float(right.mean()) if len(right) else None

    def rank(self, criterion: str) -> tuple[int, float, float]:
        status = self.decisions[criterion].status
        return preference(status, self.cost_per_call, self.accuracy(criterion))


@dataclass(frozen=True, kw_only=True)
class Cutoffs:
    """Which of a judge's stored verdicts may count, as the ledger has it.

    Attributes:
        since: None that is older counts.
        rejected: By criterion, the time before which verdicts can only confirm a rejection.
        looks: Under `looks: any`, when each item first counted.
        fresh: When this run began, if it is a `--fresh` one.
    """

    since: float
    rejected: Mapping[str, float] = field(default_factory=dict)
    looks: FirstLooks = field(default_factory=dict)
    fresh: float | None = None


@dataclass(kw_only=True)
class Evaluation:
    """All that is settled before the first call: the data, the variants and each judge's calls.

    `warnings` are faults of the evidence that a certificate must carry; `notes` are the rest.
    """

    project: Project
    data: Data
    suite: Suite
    runs: dict[str, JudgeRun]
    tunings: dict[str, JudgeRun]
    cutoffs: Mapping[str, Cutoffs]
    warnings: list[Note]
    notes: list[Note]

    def __post_init__(self) -> None:
        self.since = {name: cutoff.since for name, cutoff in self.cutoffs.items()}

    def run_notes(self) -> Iterator[Note]:
        """What is true of this run, and not of the evidence."""
        for name, cutoff in self.cutoffs.items():
            if ids := self.runs[name].schedule.added_to_old_groups:
                yield Note("added_to_old_groups", ids=ids)
            if self.since[name] > cutoff.since:
                yield Note("old_verdicts_unused", judge=name)

    def recall(self, runner: Runner) -> None:
        """Take the stored verdicts that may count, with no call."""
        for name, run in self.runs.items():
            self._recall(name, runner)
            if run.answers and self._set_aside_old(name, self.decide(name)):
                run.recall(runner, not_before=self.since[name])

    def forecast(self, runner: Runner) -> dict[str, Forecast]:
        forecasts = {}
        for name, run in self.runs.items():
            tuning = self.tunings.get(name)
            calls = [
                c for part in filter(None, (tuning, run)) for c in part.schedule.calls.values()
            ]
            spend = runner.estimate(run.judge, calls, not_before=self.since[name])
            if self.cutoffs[name].rejected and not spend.calls:
                self._recall(name, runner)
                if self._set_aside_old(name, self.decide(name)):
                    spend = runner.estimate(run.judge, calls, not_before=self.since[name])
                run.answers = {}
            forecasts[name] = Forecast(
                spend=spend,
                allowances=[
                    allowance
                    for id in run.schedule.cases
                    for allowance in allowances(
                        id,
                        run.planned_observations(id),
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
        project, run = self.project, self.runs[name]
        while True:
            since, may_stop = self.since[name], project.config.stop_early
            if tuning := self.tunings.get(name):
                await collect_answers(project, tuning, runner, not_before=since)
                run.thresholds = tuned_thresholds(project, tuning)
            run.answers = {}
            await collect_answers(project, run, runner, not_before=since, may_stop=may_stop)
            decisions = self.decide(name)
            if not self._set_aside_old(name, decisions):
                calls, spend = list(run.schedule.calls.values()), runner.spent[name]
                members = member_costs(run.judge, calls, partial(runner.stored, not_before=since))
                return Assessment(run=run, decisions=decisions, spend=spend, members=members)
            runner.spent[name].reused = 0

    def _recall(self, name: str, runner: Runner) -> None:
        run, tuning = self.runs[name], self.tunings.get(name)
        for part in filter(None, (tuning, run)):
            part.recall(runner, not_before=self.since[name])
        if tuning and tuning.answers:
            run.thresholds = tuned_thresholds(self.project, tuning)

    def _set_aside_old(self, name: str, decisions: Mapping[str, Decision]) -> bool:
        """Whether verdicts from before a rejection would overturn it, and so must be replaced."""
        rejected = self.cutoffs[name].rejected
        since = max(
            (at for id, at in rejected.items() if decisions[id].status != "rejected"), default=0
        )
        if since <= max(self.runs[name].oldest, self.since[name]):
            return False
        self.since[name] = since
        return True

    def decide(self, name: str) -> dict[str, Decision]:
        project, run = self.project, self.runs[name]
        tunable = run.judge.tunable and not run.judge.tuned
        advisor = Advisor(command=project.command, judge=name, tunable=tunable)
        # All the config's candidates count, so that certifying them one by one gains nothing.
        return {
            id: decide(
                id,
                run.observations(id),
                project.config.policy.of(id),
                candidates=len(project.candidates(id)),
                tied=self.data.tied.get(id, 0),
                advisor=advisor,
            )
            for id in run.schedule.cases
        }


def plan_evaluation(project: Project, data: Data, cutoffs: Mapping[str, Cutoffs]) -> Evaluation:
    """Plant the variants, and schedule the calls of each judge in `cutoffs`."""
    sample = data.certification
    suite = build_suite(
        project, sample, plant_in(project, sample, project.config.seed), data.labels
    )
    check_waivers(project, sample)
    runs, notes = {}, [*data.notes, *suite.notes]
    warnings = evidence_warnings(project, data)
    for name, cutoff in cutoffs.items():
        exposure = exposure_of(project, name, data)
        unseen = suite.without(exposure.groups)
        run = runs[name] = new_judge_run(project, name, unseen, looks=cutoff.looks)
        judged = sorted({case.item for cases in run.schedule.cases.values() for case in cases})
        refuse_own_variants(
            name, run.judge, [suite.items[i] for i in judged if suite.items[i].edit]
        )
        notes += exposure.notes(name)
        warnings += exposure.warnings(name)
    tuned = [name for name in cutoffs if project.judges[name].threshold == "tuned"]
    tuning = _tuning_suite(project, data, tuned[0]) if tuned else suite
    return Evaluation(
        project=project,
        data=data,
        suite=suite,
        runs=runs,
        tunings={name: new_judge_run(project, name, tuning, tuning=True) for name in tuned},
        cutoffs=cutoffs,
        warnings=[*warnings, *_rater_warnings(project, data)],
        notes=list(dict.fromkeys(notes)),
    )


def _rater_warnings(project: Project, data: Data) -> Iterator[Note]:
    for id in project.rubric.ids:
        votes = [cast for key, cast in data.certification.votes.items() if key[1] == id]
        if votes and (
            warning := policy_out_of_reach(np.array(votes), project.config.policy.of(id))
        ):
            yield Note("about", subject=id, note=warning)


def _tuning_suite(project: Project, data: Data, name: str) -> Suite:
    if not data.tuning.items:
        raise InputError(
            f"{project.document.where('judges', name, 'threshold')}: `threshold: tuned` needs "
            "tuning data; add `tuning: 0.3` or a tuning file, or give a number"
        )
    return build_suite(project, data.tuning, plant_in(project, data.tuning, project.config.seed))

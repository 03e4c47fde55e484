"""Measure the candidate judges of a project, and decide on each. Nothing is issued here."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from axcal.certification.assessment import Assessment
from axcal.certification.cases import Suite, build_suite, check_waivers, plant_in
from axcal.certification.judge_run import JudgeRun, collect_answers, new_judge_run, tuned_thresholds
from axcal.certification.results import Forecast
from axcal.certification.schedule import Looks
from axcal.core.errors import InputError
from axcal.core.text import listing, plural
from axcal.decision.advice import Advisor
from axcal.decision.allowance import allowances
from axcal.decision.decide import Decision, decide
from axcal.decision.raters import rater_warning
from axcal.degradation.vetting import refuse_own_variants
from axcal.judges.combined.costs import member_costs
from axcal.project.data import Data
from axcal.project.exposure import exposure_of
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import Project
from axcal.running.runner import Runner


@dataclass(frozen=True, kw_only=True)
class Past:
    """What earlier runs settle for one judge.

    Stored verdicts count from the time `since`. For a criterion in `rejected`, those from before
    the time given there can only confirm the rejection. `fresh` is when this run began, if it
    is a `--fresh` one.
    """

    since: float
    rejected: Mapping[str, float] = field(default_factory=dict)
    looks: Looks = field(default_factory=dict)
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
    pasts: Mapping[str, Past]
    warnings: list[str]
    notes: list[str]

    def __post_init__(self) -> None:
        self.since = {name: past.since for name, past in self.pasts.items()}

    def run_notes(self) -> Iterator[str]:
        """What is true of this run, and not of the evidence."""
        for name, past in self.pasts.items():
            if late := self.runs[name].schedule.late:
                yield (
                    f"{plural(len(late), 'label')} came to groups that an earlier look counted, so "
                    f"this is a new attempt: {listing(late)}. Under `looks: any`, label new groups."
                )
            if self.since[name] > past.since:
                yield f"Stored verdicts of {name} from before its rejection were not used."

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
            if self.pasts[name].rejected and not spend.calls:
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
        project, run = self.project, self.runs[name]
        while True:
            since, may_stop = self.since[name], project.config.stop_early
            if tuning := self.tunings.get(name):
                await collect_answers(project, tuning, runner, not_before=since)
                run.thresholds = tuned_thresholds(tuning)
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
            run.thresholds = tuned_thresholds(tuning)

    def _set_aside_old(self, name: str, decisions: Mapping[str, Decision]) -> bool:
        """Whether verdicts from before a rejection would overturn it, and so must be replaced."""
        rejected = self.pasts[name].rejected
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
                run.evidence(id),
                project.config.policy.of(id),
                candidates=len(project.candidates(id)),
                tied=self.data.tied.get(id, 0),
                advisor=advisor,
            )
            for id in run.schedule.cases
        }


def plan_evaluation(project: Project, data: Data, pasts: Mapping[str, Past]) -> Evaluation:
    """Plant the variants, and schedule the calls of each judge in `pasts`."""
    sample = data.certification
    suite = build_suite(
        project, sample, plant_in(project, sample, project.config.seed), data.labels
    )
    check_waivers(project, sample)
    runs, notes = {}, [*data.notes, *suite.notes]
    warnings = evidence_warnings(project, data)
    for name, past in pasts.items():
        exposure = exposure_of(project, name, data)
        unseen = suite.without(exposure.groups)
        run = runs[name] = new_judge_run(project, name, unseen, looks=past.looks)
        judged = sorted({case.item for cases in run.schedule.cases.values() for case in cases})
        refuse_own_variants(
            name, run.judge, [suite.items[i] for i in judged if suite.items[i].edit]
        )
        notes += exposure.notes(name)
        warnings += exposure.warnings(name)
    tuned = [name for name in pasts if project.judges[name].threshold == "tuned"]
    tuning = _tuning_suite(project, data, tuned[0]) if tuned else suite
    return Evaluation(
        project=project,
        data=data,
        suite=suite,
        runs=runs,
        tunings={name: new_judge_run(project, name, tuning, tuning=True) for name in tuned},
        pasts=pasts,
        warnings=[*warnings, *_rater_warnings(project, data)],
        notes=list(dict.fromkeys(notes)),
    )


def _rater_warnings(project: Project, data: Data) -> Iterator[str]:
    for id in project.rubric.ids:
        votes = [cast for key, cast in data.certification.votes.items() if key[1] == id]
        if votes and (warning := rater_warning(np.array(votes), project.config.policy.of(id))):
            yield f"{id}: {warning}"


def _tuning_suite(project: Project, data: Data, name: str) -> Suite:
    if not data.tuning.items:
        raise InputError(
            f"{project.document.where('judges', name, 'threshold')}: `threshold: tuned` needs "
            "tuning data; add `tuning: 0.3` or a tuning file, or give a number"
        )
    return build_suite(project, data.tuning, plant_in(project, data.tuning, project.config.seed))

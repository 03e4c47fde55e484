"""Measure the candidate judges of a project, and decide on each. Nothing is issued here."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from axcal.certification.account import Account
from axcal.certification.attempts import Standing
from axcal.certification.cases import Suite, build_suite, check_waivers, open_suite, plant_in
from axcal.certification.evidence import held_in_code, large_groups_shortfall
from axcal.certification.examination import Assessment, Cutoffs, Examination
from axcal.certification.judge_run import JudgeRun, new_judge_run
from axcal.certification.mistakes.slicing import check_columns
from axcal.certification.results import Forecast
from axcal.certification.spot_checks import DrawnItems, SpotCheckRun, drawn_beside
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.policy import attempt_share
from axcal.decision.allowance import too_few_labels
from axcal.decision.gaps import Gap
from axcal.degradation.vetting import refuse_own_variants
from axcal.measuring.raters import policy_out_of_reach
from axcal.project.data import Data
from axcal.project.exposure import Exposure, exposure_of
from axcal.project.leaks import evidence_warnings
from axcal.project.loading import Project
from axcal.running.runner import Runner


@dataclass(kw_only=True)
class Evaluation:
    """All that is settled before the first call: the data, the variants and each judge's calls.

    `warnings` are doubts about the evidence that a certificate must carry; `notes` are the rest.
    With `unseal`, every item is shown.
    """

    account: Account
    suite: Suite
    unseal: bool
    warnings: list[Note]
    notes: list[Note]
    judges: dict[str, Examination] = field(default_factory=dict)
    rivals: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    _recalled: bool = False

    @property
    def project(self) -> Project:
        return self.account.project

    @property
    def data(self) -> Data:
        return self.account.data

    def run_notes(self) -> Iterator[Note]:
        """What is true of this run, and not of the evidence."""
        for name, judge in self.judges.items():
            if judge.since > judge.cutoffs.since:
                yield Note("old_verdicts_unused", judge=name)

    def recall(self, runner: Runner) -> None:
        """Take the stored verdicts that may count, and see from them who makes a new attempt."""
        for judge in self.judges.values():
            runner.replace_older(judge.cutoffs.replaced)
            judge.recall(runner)
        for name, judge in self.judges.items():
            for id in filter(judge.is_new, judge.standings):
                self.rivals[id].add(name)
        self._recalled = True

    def forecast(self, runner: Runner) -> dict[str, Forecast]:
        self.recall(runner)
        return {name: judge.forecast(runner) for name, judge in self.judges.items()}

    async def run(self, runner: Runner) -> dict[str, Assessment]:
        if not self._recalled:
            self.recall(runner)
        async with runner:
            found = await asyncio.gather(*(judge.assess(runner) for judge in self.judges.values()))
        return dict(zip(self.judges, found, strict=True))


def plan_evaluation(
    account: Account, cutoffs: Mapping[str, Cutoffs], *, unseal: bool = False
) -> Evaluation:
    """Plant the variants, and schedule the calls of each judge in `cutoffs`."""
    project, data = account.project, account.data
    sample, columns = data.certification, sorted(project.config.policy.sliced_columns)
    check_columns(project.document.where("policy", "slices"), columns, data.pool or sample.real)
    planted = plant_in(project, sample, project.config.seed)
    suite = build_suite(project, sample, planted, data.labels)
    check_waivers(project, sample)
    evaluation = Evaluation(
        account=account,
        suite=suite,
        unseal=unseal,
        warnings=[*evidence_warnings(project, data), *_rater_warnings(project, data)],
        notes=[*data.notes, *suite.notes],
    )
    opened = open_suite(project, suite, data.set_apart, account.open_groups)
    drawn = drawn_beside(account)
    for name, cutoff in cutoffs.items():
        evaluation.judges[name] = _examination(evaluation, name, cutoff, opened, drawn)
    evaluation.notes = list(dict.fromkeys(evaluation.notes))
    return evaluation


def standings_of(
    account: Account, name: str, exposure: Exposure, held: Mapping[str, object]
) -> dict[str, Standing]:
    """By criterion. `held` has those that the judge's certificate grants."""
    judge = account.project.judges[name]
    in_code = any(item.group in account.open_groups for item in exposure.listed)
    return {
        criterion.id: Standing(
            account,
            account.pairing(name, criterion.id),
            holds=criterion.id in held,
            fitted=in_code or judge.threshold == "tuned",
        )
        for criterion in account.project.criteria_of(name)
    }


def _examination(
    evaluation: Evaluation, name: str, cutoffs: Cutoffs, opened: Suite, drawn: DrawnItems
) -> Examination:
    account, project, suite = evaluation.account, evaluation.project, evaluation.suite
    exposure = exposure_of(project, name, account.data)
    standings = standings_of(account, name, exposure, cutoffs.held)
    unseen = suite.without({id: own.left_out | exposure.groups for id, own in standings.items()})
    looks = {id: standing.looks() for id, standing in standings.items()}
    run = new_judge_run(project, name, unseen, looks=looks)
    judged = sorted({case.item for cases in run.schedule.cases.values() for case in cases})
    refuse_own_variants(name, run.judge, [suite.items[i] for i in judged if suite.items[i].edit])
    # That the open items are left out is said with each decision.
    evaluation.notes += exposure.notes(name, besides=account.open_groups)
    once = replace(project, config=project.config.model_copy(update={"repeats": 1}))
    return Examination(
        account=account,
        cutoffs=cutoffs,
        run=run,
        open_run=new_judge_run(once, name, opened),
        tuning=_tuning_run(account, name) if run.judge.threshold == "tuned" else None,
        spot_checks=SpotCheckRun(account, name, drawn, cutoffs.falls),
        standings=standings,
        gaps={id: list(_gaps(standing, run, exposure)) for id, standing in standings.items()},
        exposed=exposure.groups,
        rivals=evaluation.rivals,
        may_stop=project.config.stop_early and not evaluation.unseal,
    )


def _gaps(standing: Standing, run: JudgeRun, exposure: Exposure) -> Iterator[Gap]:
    """Why no verdict on the sealed items could show anything, so that none is asked for."""
    account, id = standing.account, standing.pairing.criterion
    if not standing.has_truths:
        return
    if listed := [item for item in exposure.listed if item.group not in standing.left_out]:
        yield held_in_code(run.name, listed)
    policy, planned = account.project.config.policy.of(id), run.planned_observations(id)
    unseen = any(account.groups[key] not in exposure.groups for key in standing.counted)
    if not unseen or (standing.spent and too_few_labels(planned, policy, attempt_share(1))):
        yield Gap.spent(opened=not standing.spent)
    elif shortfall := large_groups_shortfall(account.data, id):
        yield shortfall.gap


def _rater_warnings(project: Project, data: Data) -> Iterator[Note]:
    for id in project.rubric.ids:
        votes = [cast for key, cast in data.certification.votes.items() if key[1] == id]
        if votes and (
            warning := policy_out_of_reach(np.array(votes), project.config.policy.of(id))
        ):
            yield Note("about", subject=id, note=warning)


def _tuning_run(account: Account, name: str) -> JudgeRun:
    project, sample = account.project, account.split.tuning
    if not sample.items:
        raise InputError(
            f"{project.document.where('judges', name, 'threshold')}: `threshold: tuned` is fitted "
            "on the open items, and there are none; label more responses, or give a number"
        )
    suite = build_suite(project, sample, plant_in(project, sample, project.config.seed))
    return new_judge_run(project, name, suite, tuning=True)

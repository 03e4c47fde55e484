"""Sums a certification up, from its runs and the certificates that they earned."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from axcal.certificates.issuing import Issuer
from axcal.certificates.results import CertifySummary, DataSummary, JudgeResult, Quotes
from axcal.certificates.warnings import config_warnings, older_reading
from axcal.certification.assessment import Assessment
from axcal.certification.evaluation import Evaluation
from axcal.certification.judge_run import JudgeRun
from axcal.certification.results import (
    BestJudge,
    CriterionResult,
    Difference,
    Flips,
    HumanAgreement,
)
from axcal.core.findings import Lint
from axcal.decision.levels import lowest
from axcal.decision.status import STATUSES
from axcal.project.loading import Project
from axcal.stats.consistency import study_repeats
from axcal.stats.paired import paired_difference
from axcal.stats.raters import Ratings, krippendorff_alpha, too_little_agreement

_MOST_FLIPS = 50


def summarise_run(
    issuer: Issuer,
    criteria: list[str],
    certificates: dict[str, Path | None],
    lint: Lint,
    notes: list[str],
) -> CertifySummary:
    evaluation, suite = issuer.evaluation, issuer.evaluation.suite
    best = {id: _best(issuer, id) for id in criteria}
    return CertifySummary(
        status=max((outcome.status for outcome in best.values()), key=STATUSES.index),
        level=lowest(outcome.level for outcome in best.values()),
        rubric=issuer.project.rubric.info,
        criteria=best,
        judges={name: _judge(issuer, name, path) for name, path in certificates.items()},
        data=DataSummary(
            items=len(suite.items),
            planted=sum(item.edit is not None for item in suite.items),
            groups=len(set(suite.groups)),
            group_rule=evaluation.data.group_rule,
        ),
        notes=[
            *evaluation.warnings,
            *evaluation.notes,
            *dict.fromkeys(evaluation.run_notes()),
            *notes,
            *dict.fromkeys(
                note for name in certificates for note in issuer.project.judges[name].caveats()
            ),
        ],
        lint=lint,
    )


def _best(issuer: Issuer, id: str) -> BestJudge:
    rivals = {name: found for name, found in issuer.assessments.items() if id in found.decisions}
    best = min(rivals, key=lambda name: (rivals[name].rank(id), name), default=None)
    confidence = issuer.project.config.policy.of(id).confidence
    return BestJudge(
        status=rivals[best].decisions[id].status if best else "inconclusive",
        judge=best,
        level=rivals[best].decisions[id].level if best else None,
        differences={
            name: _difference(rival.run, rivals[best].run, id, confidence)
            for name, rival in rivals.items()
            if best and name != best
        },
        humans=human_agreement(issuer.evaluation, id),
    )


def _judge(issuer: Issuer, name: str, certificate: Path | None) -> JudgeResult:
    assessment = issuer.assessments[name]
    run = assessment.run
    quotes = [v.evidence_found for a in run.answers.values() for v in a.verdicts.values()]
    return JudgeResult(
        status=assessment.status,
        level=lowest(decision.level for decision in assessment.decisions.values()),
        certificate=str(certificate) if certificate else None,
        withdrawn=name in issuer.withdrawn,
        spend=assessment.spend,
        planned_calls=len(run.schedule.calls),
        stopped_early=run.stopped_early,
        cost_per_call=assessment.cost_per_call,
        seconds_per_call=assessment.seconds_per_call,
        kind=run.judge.kind,
        members=assessment.members,
        models_answered=run.models,
        quotes=Quotes(given=len(quotes) - quotes.count(None), not_found=quotes.count(False)),
        commonest_error=run.commonest_error(),
        attempts=issuer.attempts(name),
        warnings=[
            *config_warnings(issuer.bindings[name], list(assessment.decisions)),
            *older_reading(issuer.project, name, run.versions),
        ],
        criteria={id: _criterion(issuer.project, assessment, id) for id in assessment.decisions},
        checks=[check for d in assessment.decisions.values() for check in d.checks],
    )


def _criterion(project: Project, assessment: Assessment, id: str) -> CriterionResult:
    decision, run = assessment.decisions[id], assessment.run
    evidence = run.evidence(id)
    items, rows = np.unique(evidence.item, return_index=True)
    repeats = study_repeats(evidence.verdicts[rows])
    return CriterionResult(
        status=decision.status,
        level=decision.level,
        basis=decision.basis,
        level_line=decision.level_line,
        next_level=decision.next_level,
        command=project.command("verify") if decision.status == "certified" else decision.command,
        reasons=decision.reasons,
        next_steps=decision.next_steps,
        notes=decision.notes,
        confusion=decision.confusion,
        accuracy=assessment.accuracy(id),
        threshold=run.thresholds[id],
        repeats=Flips(
            items=repeats.items,
            flips=len(repeats.flipped),
            flipped=[run.suite.items[items[row]].id for row in repeats.flipped[:_MOST_FLIPS]],
            icc=repeats.icc,
            settling=repeats.settling,
            reason=repeats.reason,
        ),
    )


def _difference(run: JudgeRun, best: JudgeRun, id: str, confidence: float) -> Difference:
    """One judge's accuracy minus the best's, on the human-labelled items or else the planted."""
    mine, theirs = run.evidence(id), best.evidence(id)
    human = all((evidence.role == "human").any() for evidence in (mine, theirs))
    first, second = (np.flatnonzero((e.role == "human") == human) for e in (mine, theirs))
    _, left, right = np.intersect1d(mine.item[first], theirs.item[second], return_indices=True)
    first, second = first[left], second[right]
    rate = paired_difference(
        mine.verdicts[first, 0] == mine.truth[first],
        theirs.verdicts[second, 0] == theirs.truth[second],
        mine.group[first],
        confidence,
    )
    return Difference(**asdict(rate), evidence="human" if human else "planted")


def human_agreement(evaluation: Evaluation, id: str) -> HumanAgreement | None:
    """The raters' agreement with each other, where some item has more than one."""
    data, policy = evaluation.data, evaluation.project.config.policy.of(id)
    groups = {item.id: item.group for item in data.certification.labelled}
    labels = [
        x for x in data.labels if (x.criterion, x.origin) == (id, "human") and not x.tuning_only
    ]
    ids, item = np.unique([label.id for label in labels], return_inverse=True)
    if len(ids) == len(labels):
        return None

    def coded(values: list[str]) -> Any:
        return np.unique(values, return_inverse=True)[1]

    ratings = Ratings(
        item=item,
        rater=coded([label.rater for label in labels]),
        label=coded([label.label for label in labels]),
        group=coded([groups.get(name, name) for name in map(str, ids)]),
    )
    alpha = krippendorff_alpha(ratings, policy.confidence)
    least = 0 if policy.rater_margin else policy.min_kappa
    warning = too_little_agreement(alpha, ratings.sizes, least)
    return HumanAgreement(alpha=alpha, warning=warning)

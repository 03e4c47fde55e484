"""Sums a certification up, from its runs and the certificates that they earned."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from axcal.certificates.issuing import Issuer
from axcal.certificates.results import CertifySummary, DataSummary, JudgeResult, Quotes
from axcal.certificates.warnings import config_warnings, older_versions
from axcal.certification.evaluation import Evaluation
from axcal.certification.mistakes.modes import worst_modes
from axcal.certification.mistakes.patterns import find_patterns
from axcal.certification.mistakes.slicing import Slicer
from axcal.certification.results import (
    BestJudge,
    CriterionResult,
    Difference,
    Flips,
    HumanAgreement,
    RiskTaken,
)
from axcal.core.findings import Lint
from axcal.core.notes import Note
from axcal.core.policy import Policy
from axcal.decision.levels import STATUSES, lowest
from axcal.formats.tables.cells import name_key
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Observations, code_of
from axcal.measuring.raters import low_agreement
from axcal.measuring.slices import measure_slices
from axcal.stats.consistency import Repeats, study_repeats
from axcal.stats.paired import paired_difference
from axcal.stats.raters import Ratings, krippendorff_alpha

_MOST_FLIPS = 50


def summarise_run(
    issuer: Issuer, criteria: list[str], lint: Lint, notes: list[Note], by: Sequence[str] = ()
) -> CertifySummary:
    """`by` are the columns to give slices of, beside the policy's."""
    evaluation, suite = issuer.evaluation, issuer.evaluation.suite
    best = {id: _best(issuer, id) for id in criteria}
    return CertifySummary(
        status=max((outcome.status for outcome in best.values()), key=STATUSES.index),
        level=lowest(outcome.level for outcome in best.values()),
        rubric=issuer.project.rubric.info,
        criteria=best,
        judges={name: _judge(issuer, name, by) for name in issuer.assessments},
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
                note for name in evaluation.judges for note in issuer.project.judges[name].caveats()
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
            name: _difference(
                rival.decisions[id].observations,
                rivals[best].decisions[id].observations,
                confidence,
            )
            for name, rival in rivals.items()
            if best and name != best
        },
        humans=human_agreement(issuer.evaluation, id),
    )


def _judge(issuer: Issuer, name: str, by: Sequence[str]) -> JudgeResult:
    assessment = issuer.assessments[name]
    run, shown = assessment.run, issuer.shown[name]
    quotes = [v.evidence_found for a in run.answers.values() for v in a.verdicts.values()]
    slicers = {
        id: Slicer(decision.observations, id, run, assessment.open_run)
        for id, decision in assessment.decisions.items()
    }
    criteria = {id: _criterion(issuer, name, id, slicers[id], by) for id in slicers}
    # Under `--unseal` the sealed items are shown too, and the open run's suite has them all.
    groups, labels = assessment.open_run.suite.groups, issuer.evaluation.data.labels
    return JudgeResult(
        status=assessment.status,
        level=lowest(decision.level for decision in assessment.decisions.values()),
        certificate=str(issuer.issued[name]) if name in issuer.issued else None,
        withdrawn=name in issuer.withdrawn,
        spend=assessment.spend,
        planned_calls=len(run.schedule.calls),
        stopped_early=run.stopped_early and assessment.status == "rejected",
        cost_per_call=assessment.cost_per_call,
        seconds_per_call=assessment.seconds_per_call,
        kind=run.judge.kind,
        members=assessment.members,
        models_answered=run.models,
        quotes=Quotes(given=len(quotes) - quotes.count(None), not_found=quotes.count(False)),
        commonest_error=run.commonest_error(shown),
        attempts=issuer.attempts(name),
        warnings=[
            *_slice_warnings(issuer.project.config.policy, criteria, slicers),
            *(Note("has_fallen", fall=fall) for fall in issuer.falls[name]),
            *config_warnings(issuer.project, issuer.bindings[name], list(assessment.decisions)),
            *older_versions(issuer.project, name, run.versions),
        ],
        criteria=criteria,
        checks=[check for d in assessment.decisions.values() for check in d.checks],
        patterns=find_patterns(shown, groups, issuer.project.rubric, labels),
    )


def _slice_warnings(
    policy: Policy, criteria: Mapping[str, CriterionResult], slicers: Mapping[str, Slicer]
) -> Iterator[Note]:
    for id, found in criteria.items():
        columns, worst = policy.of(id).slices or (), found.worst_slice
        notes = list(slicers[id].unchecked(columns))
        if worst and name_key(worst.by) not in map(name_key, columns):
            notes.insert(0, worst.note)
        yield from (Note("about", subject=id, note=n) if len(criteria) > 1 else n for n in notes)


def _criterion(
    issuer: Issuer, name: str, id: str, slicer: Slicer, by: Sequence[str]
) -> CriterionResult:
    project, assessment = issuer.project, issuer.assessments[name]
    decision, run = assessment.decisions[id], assessment.run
    table = decision.observations
    repeats, items = _repeats(table), table.item[table.each_item]
    shown = {row.case.item: row.item.id for row in issuer.shown[name] if row.criterion == id}
    flipped = [shown[items[row]] for row in repeats.flipped if items[row] in shown]
    policy = decision.thresholds
    columns = {name_key(column): column for column in (*by, *(policy.slices or ()))}.values()
    metrics = Metrics(table, policy.confidence, policy.anytime)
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
        threshold=run.threshold(id),
        repeats=Flips(
            items=repeats.items,
            flips=len(repeats.flipped),
            flipped=flipped[:_MOST_FLIPS],
            icc=repeats.icc,
            settling=repeats.settling,
            reason=repeats.reason,
        ),
        attempt=_risk_taken(issuer, name, id),
        modes=worst_modes(table, [row for row in issuer.shown[name] if row.criterion == id]),
        slices=[
            found
            for column, names in slicer.names(columns).items()
            for found in measure_slices(metrics, column, names)
        ],
        worst_slice=slicer.worst(),
    )


def _repeats(table: Observations) -> Repeats:
    if table.scale.is_binary:
        return study_repeats(table.verdicts[table.each_item])
    rows, agreement = Metrics(table).agreement_of_repeats(table.each_item)
    flipped = np.flatnonzero(np.isin(table.each_item, rows[agreement < 1])).tolist()
    reason = "the ICC is about passing or not"
    return Repeats(items=len(rows), flipped=flipped, icc=None, settling=[], reason=reason)


def _risk_taken(issuer: Issuer, name: str, id: str) -> RiskTaken | None:
    """None where nothing is sealed, as there are neither labels nor sources."""
    assessment = issuer.assessments[name]
    if not issuer.evaluation.judges[name].standings[id].has_truths:
        return None
    decision, attempt = assessment.decisions[id], assessment.attempts.get(id)
    counted, opened = (
        {case.item for case in run.schedule.cases[id] if not run.suite.items[case.item].edit}
        for run in (assessment.run, assessment.open_run)
    )
    policy, terms = decision.thresholds, decision.terms
    return RiskTaken(
        number=attempt.number if attempt else None,
        risk=round(policy.risk(terms.share), 9) if attempt else 0.0,
        next_risk=round(policy.risk(terms.next_share), 9),
        renewal=bool(attempt and attempt.renewal),
        sealed=len(counted - opened),
        open=len(opened),
        open_counted=bool(attempt and counted & opened),
    )


def _difference(mine: Observations, theirs: Observations, confidence: float) -> Difference:
    """One judge's accuracy minus the best's, on the human-labelled items or else the planted."""
    human = all((evidence.role == "human").any() for evidence in (mine, theirs))
    first, second = (np.flatnonzero((e.role == "human") == human) for e in (mine, theirs))
    _, left, right = np.intersect1d(mine.item[first], theirs.item[second], return_indices=True)
    first, second = first[left], second[right]
    ours, best = (table.right if human else table.first == table.truth for table in (mine, theirs))
    rate = paired_difference(ours[first], best[second], mine.group[first], confidence)
    return Difference(**asdict(rate), evidence="human" if human else "planted")


def human_agreement(evaluation: Evaluation, id: str) -> HumanAgreement | None:
    """The raters' agreement with each other, where some item has more than one."""
    data, policy = evaluation.data, evaluation.project.config.policy.of(id)
    groups = {item.id: item.group for item in data.certification.labelled}
    labels = [
        x for x in data.labels if (x.criterion, x.origin) == (id, "human") and not x.tuning_only
    ]
    scale = evaluation.project.rubric[id].scale
    labels = [label for label in labels if label.label != "skip" or not scale.ordered]
    ids, item = np.unique([label.id for label in labels], return_inverse=True)
    if len(ids) == len(labels):
        return None

    def coded(values: list[str]) -> Any:
        return np.unique(values, return_inverse=True)[1]

    ratings = Ratings(
        item=item,
        rater=coded([label.rater for label in labels]),
        label=np.array([code_of(label.label, scale) for label in labels]),
        group=coded([groups.get(name, name) for name in map(str, ids)]),
    )
    alpha = krippendorff_alpha(ratings, policy.confidence, ordinal=scale.ordered)
    least = 0 if policy.rater_margin else policy.min_kappa
    warning = low_agreement(ratings, alpha, scale, least)
    return HumanAgreement(alpha=alpha, warning=warning)

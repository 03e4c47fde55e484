"""What tuning found for one judge."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from axcal.certificates.certifying import evaluation_of
from axcal.certification.examination import Examination
from axcal.certification.judge_run import JudgeRun
from axcal.certification.mistakes.patterns import MistakePattern, find_patterns
from axcal.core.notes import Note
from axcal.core.results import HIDDEN, INLINE
from axcal.decision.forecast import pass_chance
from axcal.judges.combined.cascade import MemberCost, cost_of, member_costs
from axcal.judges.tuned_file import Figures, Learned, Measured, TunedFile
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import skip_code
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.stats.rate import Rate
from axcal.tuning.confidence import ConfidenceReport, confidence_report
from axcal.tuning.doubts import SuspectLabel
from axcal.tuning.search import Candidate, Search, Stop
from axcal.tuning.training import Training


@dataclass(frozen=True, kw_only=True)
class CriterionTuning:
    """`after` is cross-validated, and equals `before` when the judge is kept as it is.

    `labels` says whose labels the figures rest on. `tried` has the figures of every method, and
    `untuned` those of the judge or of each member, of which `baseline` is the one to beat.
    `fixed` items were wrong before and are right after, and `broken` ones the reverse.
    """

    labels: str
    baseline: str
    before: Figures
    after: Figures
    fixed: list[str]
    broken: list[str]
    threshold_before: float | None
    untuned: dict[str, Figures]
    tried: dict[str, Figures]
    pass_chance: float | None
    confidence: ConfidenceReport | None


@dataclass(frozen=True, kw_only=True)
class JudgeTuning:
    """`method` is None when nothing helped. `members` has a cascade's costs.

    `stopped` says why some methods were not tried. `patterns` are in the untuned judge's mistakes.
    After a dry run, `spend` is the most that would be spent, and nothing is measured.
    """

    spend: Spend = field(metadata=INLINE)
    method: str | None = None
    file: Path | None = None
    applied: bool = False
    stopped: Stop | None = None
    patterns: list[MistakePattern] = field(default_factory=list)
    learned: dict[str, Learned] = field(default_factory=dict, metadata=HIDDEN)
    criteria: dict[str, CriterionTuning] = field(default_factory=dict)
    members: list[MemberCost] = field(default_factory=list)
    suspect_labels: list[SuspectLabel] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def summarise(project: Project, search: Search, kept: Candidate | None) -> JudgeTuning:
    """`project` has the judge as it would be certified."""
    training, baseline = search.training, search.baseline
    name, final = training.name, kept.run if kept else baseline
    # Of the sealed items only the size and shape are used: none of it is judged.
    examination = evaluation_of(project, [name]).judges[name]
    measured = [id for id in training.cases if not training.shortage(id)]
    criteria = {id: _criterion(project, search, final, examination, id) for id in measured}
    return JudgeTuning(
        spend=search.runner.spent[name],
        method=kept.method if kept else None,
        criteria=criteria,
        members=_members(search, kept) if kept else [],
        suspect_labels=list(search.suspects.values()),
        stopped=search.stopped,
        patterns=find_patterns(
            baseline.rows(), training.suite.groups, project.rubric, training.data.labels
        ),
        learned=kept.learned if kept else {},
        notes=search.notes,
    )


def _criterion(
    project: Project, search: Search, final: JudgeRun, examination: Examination, id: str
) -> CriterionTuning:
    training, baseline = search.training, search.baseline
    of = partial(figures, training, id)
    rows = [r for r in final.rows() if r.criterion == id and training.counts(id, r.case)]
    roles = Counter(row.case.role for row in rows)
    was_wrong = {row.case.item for row in baseline.rows() if row.criterion == id and row.wrong}
    changed = [row for row in rows if row.wrong != (row.case.item in was_wrong)]
    return CriterionTuning(
        labels=roles.most_common(1)[0][0] if training.has_real_labels(id) else "planted",
        baseline=baseline.name,
        before=of(baseline),
        after=of(final),
        fixed=[row.item.id for row in changed if not row.wrong],
        broken=[row.item.id for row in changed if row.wrong],
        threshold_before=baseline.thresholds[id],
        untuned={run.name: of(run) for run in search.baselines},
        tried={candidate.method: of(candidate.run) for candidate in search.candidates},
        pass_chance=pass_chance(
            final.observations(id),
            examination.run.planned_observations(id),
            project.config.policy.of(id),
            share=examination.share_ahead(id),
        ),
        confidence=confidence_report(final, rows),
    )


def tuned_file(found: JudgeTuning, kept: Candidate | None, hashes: frozenset[str]) -> TunedFile:
    measured = {
        id: Measured(labels=c.labels, baseline=c.baseline, before=c.before, after=c.after)
        for id, c in found.criteria.items()
    }
    return TunedFile.of(kept.learned if kept else {}, found.method or "none", measured, hashes)


def figures(training: Training, criterion: str, run: JudgeRun) -> Figures:
    """On real responses, or on all items where real ones of both classes are lacking."""
    table = run.observations(criterion)
    metrics, rows = (
        Metrics(table),
        table.each_item[table.truth[table.each_item] != skip_code(table.scale)],
    )
    cases = training.cases[criterion]
    counted = np.array([training.counts(criterion, cases[item]) for item in table.item[rows]])

    def rounded(rate: Rate) -> float | None:
        return None if rate.value is None else round(rate.value, 4)

    own = rows[counted]
    errors = int((~table.right[own]).sum())
    if not table.scale.is_binary:
        kappa = metrics.weighted_kappa if table.scale.ordered else metrics.kappa
        return Figures(items=len(own), errors=errors, kappa=rounded(kappa(own)))
    return Figures(
        items=len(own),
        errors=errors,
        tpr=rounded(metrics.tpr(own)),
        tnr=rounded(metrics.tnr(own)),
        kappa=rounded(metrics.kappa(own)),
        planted_tpr=rounded(metrics.tpr(rows[~counted])),
    )


def _members(search: Search, kept: Candidate) -> list[MemberCost]:
    """Shares are of the real responses, and costs of all that each member was asked."""
    calls = [call for call in search.training.schedule.calls.values() if not call.item.edit]
    stored = partial(search.runner.stored, not_before=search.not_before)
    costs = member_costs(search.judge.with_learned(TunedFile.of(kept.learned)), calls, stored)
    return [
        replace(cost_of(cost.name, run.judge, list(run.answers.values())), share=cost.share)
        for cost, run in zip(costs, search.baselines, strict=False)
    ]

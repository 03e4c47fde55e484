"""Grading the runs of two conditions, each by a call of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np

from axcal.certificates.findings import SpotCheckFinding
from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.verdicts import Verdict
from axcal.experiments.changes import ChangedRun, changed_runs
from axcal.experiments.comparison import (
    DecisionRule,
    Pair,
    compare_criterion,
    differences,
    effect_of,
    no_worse,
    skips_differ,
)
from axcal.experiments.contamination import RubricPhrases, contamination
from axcal.experiments.pairs import PairedRuns
from axcal.experiments.results import CriterionComparison, WorseItem
from axcal.experiments.scored import (
    as_difference,
    compare_head_to_head,
    compare_scores,
    score_difference,
    win_rate,
    worse_item,
)
from axcal.grading.draw import NO_TEXT
from axcal.grading.evidence import Evidence
from axcal.grading.gate import Demand, decide_gate
from axcal.grading.grader import Grader
from axcal.grading.keeping import GradedCriterion, keep_run
from axcal.grading.likeness import Likeness, misfit, too_many_skips
from axcal.grading.results import Correction, GateResult
from axcal.grading.totals import Totals
from axcal.running.runner import Runner
from axcal.stats.bounds import lower_bound
from axcal.stats.corrected import interval
from axcal.stats.rate import Rate

_SAME, _CRASHED = Verdict("tie"), Verdict("a", reason="The new run did not finish.")


class RunComparer:
    """`run` the judges on paired runs, and then read the `criteria` and their `gates`."""

    def __init__(self, grader: Grader, paired: PairedRuns, margin: float):
        self.grader, self.paired, self.margin = grader, paired, margin
        self.names, self.runs, self.releases = paired.names, paired.runs, bool(paired.paired_by)
        left_out = self._leave_classes_out()
        self._totals = {criterion.id: Totals(criterion) for criterion in grader.criteria}
        self._verdicts: dict[str, list[list[Verdict]]] = {id: [] for id in self._totals}
        self._pairwise = [c.id for c in grader.criteria if c.scale.pairwise]
        phrases = RubricPhrases(grader.project.rubric.criteria)
        self.contamination = contamination(self.runs, phrases)
        likeness = Likeness(grader)
        for item in self._finished:
            likeness.add(item)
            grader.refuse_reused_id(item)
        draws = [paired.draw, *([paired.head_to_head.draw] if self._pairwise else [])]
        grader.admit(paired.new_release, *(draw.release for draw in draws))
        self.notes = [*grader.warnings, *left_out, *paired.notes, *likeness.warnings()]
        self.notes += paired.head_to_head.notes if self._pairwise else []
        if self.releases:  # They are meant to differ, and their agents run where they always do.
            self.contamination = [c for c in self.contamination if c.kind == "rubric_wording"]
        elif not any(run.manifest for run in self.runs):
            self.notes.append(Note("no_manifests"))

    def _leave_classes_out(self) -> list[Note]:
        if not (classes := [c.id for c in self.grader.criteria if c.kind == "classes"]):
            return []
        self.grader.leave_out(classes)
        note = Note("classes_not_compared", criteria=classes)
        if not self.grader.judges:
            raise InputError(note)
        return [note]

    @cached_property
    def items(self) -> list[Item]:
        """What the judges are asked about: the finished runs, and then the pairs that differ."""
        if not self._pairwise:
            return self._finished
        pairs, seen = self.paired.head_to_head, Counter[str]()
        open = (pairs.draw.texts != NO_TEXT) & ~pairs.draw.unchanged
        asked = [pairs.items[number] for number in np.flatnonzero(open)]
        for item in asked:
            self.grader.repeats[id(item)] = seen[key := item.fingerprint()]
            seen[key] += 1
        return [*self._finished, *asked] if len(self._pairwise) < len(self._totals) else asked

    @cached_property
    def _finished(self) -> list[Item]:
        """The finished runs, in an order that says nothing of their condition.

        Agents often repeat themselves. If equal outputs shared one verdict, one slip of a noisy
        judge would count as many independent runs, and could pass for a difference. A response
        that a release left unchanged does keep its verdict, which can make no difference.
        """
        finished = [run for run in self.runs if run.ending == "finished"]
        finished.sort(key=lambda run: digest(run.item.id))
        seen: Counter[tuple[str, str]] = Counter()
        for run in finished:
            key = run.item.fingerprint(), run.condition if self.releases else ""
            self.grader.repeats[id(run.item)] = seen[key]
            seen[key] += 1
        singly = [criterion for criterion in self.grader.criteria if not criterion.scale.pairwise]
        for criterion, run in product(singly, finished):
            if not criterion.questions(run.item):
                raise InputError(misfit(criterion, run.item))
        names = (self.grader.judges[criterion.id] for criterion in singly)
        by_id = [name for name in names if self.grader.project.judges[name].sees_ids]
        if by_id and len({run.item.id for run in finished}) < len(finished):
            raise InputError(
                f"judge {by_id[0]!r} looks verdicts up by id, and the two files share ids; "
                "give each release's items ids of their own"
            )
        return [run.item for run in finished]

    async def run(self, runner: Runner) -> None:
        graded = self.grader.grade(self.items, len(self.items), runner)
        given = {id(item): verdicts async for item, verdicts in graded}
        for name, totals in self._totals.items():
            if name in self._pairwise:
                pairs = self.paired.head_to_head
                judged = [
                    (item, given.get(id(item)) or {name: _SAME if same else _CRASHED})
                    for item, same in zip(pairs.items, pairs.draw.unchanged, strict=True)
                ]
            else:
                judged = [(run.item, given.get(id(run.item), {})) for run in self.runs]
            self._verdicts[name] = [totals.add(item, verdicts) for item, verdicts in judged]

    def criteria(self, gates: Mapping[str, GateResult]) -> dict[str, CriterionComparison]:
        return {id: replace(self._criterion(id), gate=gates.get(id)) for id in self.grader.judges}

    def gates(self, step: str, *, judge_only: bool) -> dict[str, GateResult]:
        """`step` is the command that spot-checks these runs."""
        gates = {}
        for id in self._totals:
            figure, mark = "difference", -self._rule(id, 1).margin
            if id in self._pairwise:
                figure, mark = "win rate", (1 + mark) / 2
            demand = Demand(figure=figure, mark=mark, step=step, judge_only=judge_only)
            gates[id] = self._gate(id, demand)
        return gates

    def changes(self) -> Iterator[ChangedRun]:
        return changed_runs(self.paired, self._verdicts)

    def evidence(self, id: str) -> Evidence:
        totals, false_fails = self._totals[id], self.grader.false_fails(id)
        drawn = self.paired.head_to_head if id in self._pairwise else self.paired
        return drawn.release.evidence(totals.criterion, drawn.draw, totals.scores, false_fails)

    def keep(self) -> list[SpotCheckFinding]:
        """Record the drawn labels, and return what they do to the certificates."""
        self.paired.release.named.keep()
        graded = []
        for id in self.grader.judges:
            release = (self.paired.head_to_head if id in self._pairwise else self.paired).release
            graded.append(
                GradedCriterion(
                    release=release, totals=self._totals[id], evidence=self.evidence(id)
                )
            )
        return keep_run(self.grader, graded)

    def _as_judged(self, id: str, rule: DecisionRule) -> CriterionComparison:
        totals, verdicts = self._totals[id], self._verdicts[id]
        if totals.criterion.kind != "pass_fail":
            compare = compare_head_to_head if id in self._pairwise else compare_scores
            return compare(self.paired, totals, verdicts, rule)
        scenarios = self._scenarios(id)
        groups = [self.paired.groups[name] for name in scenarios] if self.releases else None
        found = compare_criterion(scenarios, self.names, rule, groups)
        return replace(found, worse=self._worse(scenarios, [v[0] if v else None for v in verdicts]))

    def _differences(self, id: str, level: float) -> tuple[Rate, Rate]:
        """The judge's, and the same with bounds that hold whatever its errors hide."""
        totals = self._totals[id]
        if id in self._pairwise:
            found = as_difference(win_rate(self.paired.head_to_head, totals, level))
            return found, found
        if totals.criterion.kind != "pass_fail":
            return score_difference(self.paired, totals, level)
        scenarios = self._scenarios(id)
        groups = [self.paired.groups[name] for name in scenarios]
        return differences(list(scenarios.values()), level, groups)

    def _criterion(self, id: str) -> CriterionComparison:
        grader, certificate = self.grader, self.grader.certificates[id]
        evidence, rule = self.evidence(id), self._rule(id, len(grader.judges))
        found, corrected = self._as_judged(id, rule), evidence.corrected(rule.level)
        if corrected and id in self._pairwise:
            found, corrected = (
                replace(found, corrected_win_rate=corrected),
                as_difference(corrected),
            )
        why = evidence.why_no_sample
        found = replace(
            found,
            corrected_difference=corrected or Rate.undefined(why, confidence=rule.level, sides=2),
            correction=Correction.of(evidence),
            kind=self._totals[id].criterion.kind,
            span=self._totals[id].criterion.scale.span,
            judge=grader.judges[id],
            status=certificate.criteria[id].status,
            certificate=certificate.digest,
            scenarios={name: s for name, s in found.scenarios.items() if name not in self._sealed},
            worse=[item for item in found.worse if item.scenario not in self._sealed],
            sealed=len(self._sealed & found.scenarios.keys()),
        )
        others = evidence.others_as_a_sample
        if grader.exact(id) and not evidence.contradicted:
            found = replace(found, basis="exact")
        elif others and (interval(others, rule.level).high or 1) < 0.5:
            notes = [Note("stopped_by_other_labels")]
            found = replace(
                found, decision="hurts", basis="labels", trials_needed=None, notes=notes
            )
        elif corrected and found.correction and found.correction.size:
            decision = effect_of(corrected, rule)
            found = replace(found, decision=decision, basis="labels", trials_needed=None, notes=[])
        doubt = self._doubt(id, evidence)
        if found.basis == "judge":
            doubt = doubt or self._missed_loss(id, evidence)
        if doubt and found.decision != "hurts":
            notes = [*found.notes, doubt]
            return replace(found, decision="cannot_tell", trials_needed=None, notes=notes)
        return found

    @cached_property
    def _sealed(self) -> set[str]:
        """Scenarios with a sealed item, unless it is only a baseline that people passed."""
        return {
            run.scenario
            for run in self.runs
            for label in self.grader.sealed.stand_ins(run.item).values()
            if run.condition != self.names[0] or label.outcome != "pass"
        }

    def _gate(self, id: str, demand: Demand) -> GateResult:
        # A release has to pass on every criterion, so those need not share the risk.
        rule, evidence = self._rule(id, 1), self.evidence(id)
        exact = self.grader.exact(id) and not evidence.contradicted
        groups, doubt = list(self.paired.groups.values()), self._doubt(id, evidence)
        basis: Literal["exact", "judge"] = "exact" if exact else "judge"
        own_doubt = doubt or self._missed_loss(id, evidence) or ""
        own = no_worse(*self._differences(id, rule.level), groups, rule, basis, own_doubt)
        return decide_gate(demand, evidence, own, rule.level, doubt or "")

    def _rule(self, id: str, criteria: int) -> DecisionRule:
        """Conditions that are compared one at a time still share the risk of a false finding."""
        others = len({run.condition for run in self.paired.every}) - 1
        confidence = self.grader.policy(id).confidence
        margin = self.margin * self._totals[id].criterion.scale.span
        return DecisionRule(margin=margin, confidence=confidence, comparisons=others * criteria)

    def _scenarios(self, id: str) -> dict[str, Pair]:
        """A run that did not finish has no verdict. One with a score counts as a pass here."""
        totals = self._totals[id]
        found: dict[str, Pair] = defaultdict(lambda: (Counter(), Counter()))
        for run, verdicts, worth in zip(self.runs, self._verdicts[id], totals.worths, strict=True):
            outcome = verdicts[0].outcome if verdicts else "crashed"
            if verdicts and totals.criterion.kind != "pass_fail":
                outcome = "skip" if np.isnan(worth) else "pass"
            found[run.scenario][self.names.index(run.condition)][outcome] += 1
        return found

    def _doubt(self, id: str, evidence: Evidence) -> Note | None:
        """Why no loss can be ruled out, whatever the verdicts and the labels are."""
        policy = self.grader.policy(id)
        before = {run.scenario for run in self.paired.every if run.condition == self.names[0]}
        # Those that are missing may all have failed, so they get only a small part of the margin.
        most = min(policy.max_error_rate, self.margin / 10)
        if (lost := len(before - self.paired.groups.keys())) > most * len(before):
            return Note("scenarios_missing", count=lost, total=len(before))
        if id in self._pairwise:
            return too_many_skips(self.grader, id, evidence)
        sides = [list(self._scenarios(id).values())]
        if evidence.sample and len(drawn := evidence.sample.drawn):
            skips = np.sum(evidence.labels.skipped[evidence.draw.units[drawn]], axis=0).tolist()
            old, new = (Counter({"skip": count, "pass": len(drawn) - count}) for count in skips)
            sides.append([(old, new)])
        if any((skips_differ(pairs, policy.confidence).low or 0) > 0 for pairs in sides):
            return Note("more_skips")
        return too_many_skips(self.grader, id, evidence)

    def _missed_loss(self, id: str, evidence: Evidence) -> Note | None:
        """Labels that make up no pairs can still show that the judge is blind to the new runs."""
        changed = evidence.draw.units[~evidence.draw.unchanged]
        gaps = (evidence.judged.value - evidence.labels.value)[changed]
        *old, new = (side[~np.isnan(side)] > 0.5 for side in gaps.T)
        if not new.any():
            return None
        least = lower_bound(new.mean(), len(new), 1 - self.grader.policy(id).confidence)
        more = least - sum(side.mean() for side in old if len(side))
        if more * len(changed) <= self.margin * len(evidence.draw.units):
            return None
        return Note("judge_misses_a_loss", count=int(new.sum()), total=len(new))

    def _worse(
        self, scenarios: Mapping[str, Pair], verdicts: Sequence[Verdict | None]
    ) -> list[WorseItem]:
        judged = list(zip(self.runs, verdicts, strict=True))
        passed = {
            run.scenario: run
            for run, verdict in judged
            if run.condition == self.names[0] and verdict and verdict.outcome == "pass"
        }
        return [
            worse_item(
                passed[run.scenario], run, *((verdict.outcome, verdict.reason) if verdict else ())
            )
            for run, verdict in judged
            if run.condition == self.names[1] and _fell(scenarios[run.scenario])
            if not verdict or verdict.outcome in ("fail", "error")
        ]


def _fell(pair: Pair) -> bool:
    (old, old_runs), (new, new_runs) = ((c["pass"], c.total() - c["skip"]) for c in pair)
    return new * old_runs < old * new_runs

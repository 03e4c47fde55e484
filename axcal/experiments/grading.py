"""Grading the runs of two conditions, each by a call of its own."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict
from axcal.experiments.comparison import (
    DecisionRule,
    Pair,
    compare_criterion,
    effect_of,
    no_worse,
    skips_differ,
)
from axcal.experiments.contamination import RubricPhrases, contamination
from axcal.experiments.pairs import PairedRuns
from axcal.experiments.results import CriterionComparison, WorseItem
from axcal.generation.queries import user_text
from axcal.grading.evidence import Evidence
from axcal.grading.gate import Demand, decide_gate
from axcal.grading.grader import Grader
from axcal.grading.likeness import Likeness, too_many_skips
from axcal.grading.results import Correction, GateResult
from axcal.grading.totals import Totals
from axcal.judges.masking import masked
from axcal.running.runner import Runner
from axcal.stats.corrected import interval
from axcal.stats.rate import Rate

_CRASHED = Verdict("fail")
_MASKED = 2000
"""How much of a query is searched for keys, before it is cut short for a log."""


class RunComparer:
    """`run` the judges on paired runs, and then read the `criteria` and their `gates`."""

    def __init__(self, grader: Grader, paired: PairedRuns, margin: float):
        self.grader, self.paired, self.margin = grader, paired, margin
        self.names, self.runs, self.releases = paired.names, paired.runs, bool(paired.paired_by)
        self._verdicts: dict[str, list[Verdict | None]] = {}
        self._totals = {id: Totals(grader.project.rubric[id]) for id in grader.judges}
        phrases = RubricPhrases(grader.project.rubric.criteria)
        self.contamination = contamination(self.runs, phrases)
        likeness = Likeness(grader)
        for item in self.items:
            likeness.add(item)
        self.notes = [*grader.warnings, *paired.notes, *likeness.warnings()]
        if self.releases:  # They are meant to differ, and their agents run where they always do.
            self.contamination = [c for c in self.contamination if c.kind == "rubric_wording"]
        elif not any(run.manifest for run in self.runs):
            self.notes.append(Note("no_manifests"))

    @cached_property
    def items(self) -> list[Item]:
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
        by_id = [
            name
            for name in self.grader.judges.values()
            if self.grader.project.judges[name].sees_ids
        ]
        if by_id and len({run.item.id for run in finished}) < len(finished):
            raise InputError(
                f"judge {by_id[0]!r} looks verdicts up by id, and the two files share ids; "
                "give each release's items ids of their own"
            )
        return [run.item for run in finished]

    async def run(self, runner: Runner) -> None:
        self.paired.release.keep_drawn(self.paired.draw)
        graded = self.grader.grade(self.items, len(self.items), runner)
        given = {id(item): verdicts async for item, verdicts in graded}
        for name, totals in self._totals.items():
            self._verdicts[name] = [given.get(id(run.item), {}).get(name) for run in self.runs]
            for run, verdict in zip(self.runs, self._verdicts[name], strict=True):
                totals.add(run.item.id, verdict or _CRASHED)

    def criteria(self, gates: Mapping[str, GateResult]) -> dict[str, CriterionComparison]:
        return {id: replace(self._criterion(id), gate=gates.get(id)) for id in self.grader.judges}

    def gates(self, step: str, *, judge_only: bool) -> dict[str, GateResult]:
        """`step` is the command that spot-checks these runs."""
        demand = Demand(figure="difference", mark=-self.margin, step=step, judge_only=judge_only)
        return {id: self._gate(id, demand) for id in self.grader.judges}

    def evidence(self, id: str) -> Evidence:
        totals, paired = self._totals[id], self.paired
        false_fails = self.grader.false_fails(id)
        return paired.release.evidence(totals.criterion, paired.draw, totals.scores, false_fails)

    def _criterion(self, id: str) -> CriterionComparison:
        grader, certificate = self.grader, self.grader.certificates[id]
        scenarios, evidence = self._scenarios[id], self.evidence(id)
        rule = self._rule(id, len(grader.judges))
        groups = [self.paired.groups[name] for name in scenarios] if self.releases else None
        why = evidence.why_no_sample
        corrected = evidence.corrected(rule.level)
        found = replace(
            compare_criterion(scenarios, self.names, rule, groups),
            corrected_difference=corrected or Rate.undefined(why, confidence=rule.level, sides=2),
            correction=Correction.of(evidence),
            judge=grader.judges[id],
            status=certificate.criteria[id].status,
            certificate=certificate.digest,
            worse=self._worse(scenarios, self._verdicts[id]),
        )
        others = evidence.others_as_a_sample
        if grader.exact(id) and not evidence.contradicted:
            found = replace(found, basis="exact")
        elif others and evidence.as_shown(interval(others, rule.level).high or 1) < 0:
            notes = [Note("stopped_by_other_labels")]
            found = replace(
                found, decision="hurts", basis="labels", trials_needed=None, notes=notes
            )
        elif corrected and found.correction and found.correction.size:
            decision = effect_of(corrected, rule)
            found = replace(found, decision=decision, basis="labels", trials_needed=None, notes=[])
        if (doubt := self._doubt(id, evidence)) and found.decision != "hurts":
            notes = [*found.notes, doubt]
            return replace(found, decision="cannot_tell", trials_needed=None, notes=notes)
        return found

    def _gate(self, id: str, demand: Demand) -> GateResult:
        # A release has to pass on every criterion, so those need not share the risk.
        rule, evidence, scenarios = self._rule(id, 1), self.evidence(id), self._scenarios[id]
        exact = self.grader.exact(id) and not evidence.contradicted
        groups, doubt = [self.paired.groups[name] for name in scenarios], self._doubt(id, evidence)
        basis: Literal["exact", "judge"] = "exact" if exact else "judge"
        own = no_worse(list(scenarios.values()), groups, rule, basis, doubt or "")
        return decide_gate(demand, evidence, own, rule.level, doubt or "")

    def _rule(self, id: str, criteria: int) -> DecisionRule:
        """Conditions that are compared one at a time still share the risk of a false finding."""
        others = len({run.condition for run in self.paired.every}) - 1
        confidence = self.grader.policy(id).confidence
        return DecisionRule(
            margin=self.margin, confidence=confidence, comparisons=others * criteria
        )

    @cached_property
    def _scenarios(self) -> dict[str, dict[str, Pair]]:
        """By criterion. A run that did not finish has no verdict."""
        found: dict[str, dict[str, Pair]] = {}
        for id, verdicts in self._verdicts.items():
            found[id] = defaultdict(lambda: (Counter(), Counter()))
            for run, verdict in zip(self.runs, verdicts, strict=True):
                outcome = verdict.outcome if verdict else "crashed"
                found[id][run.scenario][self.names.index(run.condition)][outcome] += 1
        return found

    def _doubt(self, id: str, evidence: Evidence) -> Note | None:
        """Why no loss can be ruled out, whatever the verdicts and the labels are."""
        policy = self.grader.policy(id)
        before = {run.scenario for run in self.paired.every if run.condition == self.names[0]}
        # Those that are missing may all have failed, so they get only a small part of the margin.
        most = min(policy.max_error_rate, self.margin / 10)
        if (lost := len(before - self.paired.groups.keys())) > most * len(before):
            return Note("scenarios_missing", count=lost, total=len(before))
        sides = [list(self._scenarios[id].values())]
        if evidence.sample and len(drawn := evidence.sample.drawn):
            skips = np.sum(evidence.labels.skipped[evidence.draw.units[drawn]], axis=0).tolist()
            old, new = (Counter({"skip": count, "pass": len(drawn) - count}) for count in skips)
            sides.append([(old, new)])
        if any((skips_differ(pairs, policy.confidence).low or 0) > 0 for pairs in sides):
            return Note("more_skips")
        return None if self.grader.exact(id) else too_many_skips(self.grader, id, evidence)

    def _worse(
        self, scenarios: Mapping[str, Pair], verdicts: Sequence[Verdict | None]
    ) -> list[WorseItem]:
        judged = list(zip(self.runs, verdicts, strict=True))
        passed = {
            run.scenario: run.item.id
            for run, verdict in judged
            if run.condition == self.names[0] and verdict and verdict.outcome == "pass"
        }
        return [
            WorseItem(
                id=run.item.id,
                baseline_id=passed[run.scenario],
                scenario=run.scenario,
                query=shorten(masked(user_text(run.item)[:_MASKED]), 200),
                outcome=verdict.outcome if verdict else run.ending,
                reason=masked(verdict.reason) if verdict else "",
            )
            for run, verdict in judged
            if run.condition == self.names[1] and _fell(scenarios[run.scenario])
            if not verdict or verdict.outcome in ("fail", "error")
        ]


def _fell(pair: Pair) -> bool:
    (old, old_runs), (new, new_runs) = ((c["pass"], c.total() - c["skip"]) for c in pair)
    return new * old_runs < old * new_runs

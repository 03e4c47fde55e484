"""Grading the runs of two conditions, each by a call of its own."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.core.verdicts import Verdict
from axcal.experiments.comparison import DecisionRule, Pair, compare_criterion, no_worse
from axcal.experiments.contamination import RubricPhrases, contamination
from axcal.experiments.results import CriterionComparison, WorseItem
from axcal.experiments.runs import as_run, choose, pair_releases, paired, release_names
from axcal.formats.tables.reading import TableSource
from axcal.generation.queries import user_text
from axcal.grading.grader import Grader
from axcal.grading.likeness import Likeness
from axcal.running.runner import Runner


class RunComparer:
    """Pairs the runs in one table, or in the tables of two releases.

    Attributes:
        names: The two conditions, the baseline first.
        every: All the runs that were read.
        runs: Those of the scenarios that both conditions have.
        paired_by: How two releases' items were matched; None for one table.
    """

    def __init__(
        self,
        grader: Grader,
        sources: Sequence[TableSource],
        baseline: str | None,
        condition: str | None,
        columns: Mapping[str, str] | None,
        margin: float,
    ):
        self.grader, self.margin, project = grader, margin, grader.project
        read = [project.reader.items(s, columns=columns, check_groups=False) for s in sources]
        self.releases, self.paired_by = len(sources) == 2, None
        if self.releases:
            self.names = release_names(sources[0], sources[1], baseline, condition)
            self.every, self.paired_by = pair_releases(read[0].items, read[1].items, self.names)
        else:
            self.every = [as_run(item) for item in read[0].items]
            self.names = choose(self.every, str(baseline), condition)
        self.runs, left_out = paired(self.every, self.names)
        self.contamination = contamination(self.runs, RubricPhrases(project.rubric.criteria))
        if self.releases:  # They are meant to differ, and their agents run where they always do.
            self.contamination = [c for c in self.contamination if c.kind == "rubric_wording"]
        elif not any(run.manifest for run in self.runs):
            left_out.append(Note("no_manifests"))
        told = [note for table in read for note in table.notes]
        self.notes = [*grader.warnings, *told, *left_out, *self.likeness.warnings()]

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

    @cached_property
    def likeness(self) -> Likeness:
        likeness = Likeness(self.grader)
        for item in self.items:
            likeness.add(item)
        return likeness

    async def compare(self, runner: Runner, *, gated: bool) -> dict[str, CriterionComparison]:
        graded = self.grader.grade(self.items, len(self.items), runner)
        given = {id(item): verdicts async for item, verdicts in graded}
        verdicts = [given.get(id(run.item), {}) for run in self.runs]
        return {
            name: self._criterion(name, [of_run.get(name) for of_run in verdicts], gated)
            for name in self.grader.judges
        }

    def _criterion(
        self, id: str, verdicts: Sequence[Verdict | None], gated: bool
    ) -> CriterionComparison:
        """`verdicts` has one for each run, and None where the run did not finish."""
        grader, certificate = self.grader, self.grader.certificates[id]
        scenarios: dict[str, Pair] = defaultdict(lambda: (Counter(), Counter()))
        for run, verdict in zip(self.runs, verdicts, strict=True):
            outcome = verdict.outcome if verdict else "crashed"
            scenarios[run.scenario][self.names.index(run.condition)][outcome] += 1
        group_of = {run.scenario: run.group for run in self.runs if run.condition == self.names[0]}
        groups = [group_of[name] for name in scenarios]
        # Conditions that are compared one at a time still share the risk of a false finding.
        others = len({run.condition for run in self.every}) - 1
        rule = DecisionRule(
            margin=self.margin,
            confidence=grader.policy(id).confidence,
            comparisons=others * len(grader.judges),
            judge_rates=certificate.criteria[id].rates,
        )
        found = replace(
            compare_criterion(scenarios, self.names, rule, groups if self.releases else None),
            judge=grader.judges[id],
            status=certificate.criteria[id].status,
            certificate=certificate.digest,
            worse=self._worse(scenarios, verdicts),
        )
        if unlike := self.likeness.unlike(id):
            found = replace(
                found, shrinkage=replace(found.shrinkage, corrected=None, reason=unlike)
            )
        if not gated:
            return found
        # A release has to pass on every criterion, so those need not share the risk.
        rule = replace(rule, comparisons=others)
        rule = replace(rule, judge_rates=None) if grader.exact(id) else rule
        hurts, doubt = found.decision == "hurts", self._doubt(id)
        gate = no_worse(list(scenarios.values()), groups, rule, hurts=hurts, doubt=doubt)
        return replace(found, gate=gate)

    def _doubt(self, id: str) -> str:
        """Why no loss can be ruled out, whatever the verdicts are."""
        grader, record = self.grader, self.grader.certificates[id].criteria[id]
        before, kept = (
            {run.scenario for run in runs if run.condition == self.names[0]}
            for runs in (self.every, self.runs)
        )
        # Those that are missing may all have failed, so they get only a small part of the margin.
        most = min(grader.policy(id).max_error_rate, self.margin / 10)
        if (lost := len(before - kept)) > most * len(before):
            return (
                f"{lost:,} of the baseline's {len(before):,} scenarios were not run again, which "
                "could hide a loss. Run them, or remove them from the baseline."
            )
        if grader.exact(id):
            return ""
        certify = f"run `{grader.project.command('certify')}`"
        if record.status != "certified" or not record.rates:
            return (
                "The judge was not certified on human labels, so its errors cannot be allowed for. "
                f"Label responses with `{grader.project.command('label')}`, and {certify}."
            )
        if unlike := self.likeness.unlike(id):
            return f"{unlike.capitalize()}. Add labelled ones to the project, and {certify}."
        return ""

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
                query=shorten(user_text(run.item), 200),
                outcome=verdict.outcome if verdict else run.ending,
                reason=verdict.reason if verdict else "",
            )
            for run, verdict in judged
            if run.condition == self.names[1] and _fell(scenarios[run.scenario])
            if not verdict or verdict.outcome in ("fail", "error")
        ]


def _fell(pair: Pair) -> bool:
    (old, old_runs), (new, new_runs) = ((c["pass"], c.total() - c["skip"]) for c in pair)
    return new * old_runs < old * new_runs

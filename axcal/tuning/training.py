"""The items that one judge is tuned on: their folds, and what a mistake on each costs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from axcal.certification.cases import Case, Suite, build_suite, plant_in
from axcal.certification.judge_run import JudgedItem, JudgeRun, new_judge_run
from axcal.certification.schedule import Schedule
from axcal.core.items import Item
from axcal.core.labels import Label, by_item, truth_of
from axcal.core.scales import Scale
from axcal.core.text import in_turn, plural
from axcal.core.verdicts import Outcome, Truth
from axcal.degradation.planting import CAP
from axcal.judges.base import Judge
from axcal.project.data import Data, hash_fraction
from axcal.project.loading import Project

FOLDS = 5
PLANTED_WEIGHT = 0.1
"""What a planted variant counts for beside a real response."""

_PAID_ITEMS = 240
"""Variants fill a paid judge's items up to this."""

_TAUGHT_VARIANTS = 40
"""An LLM judge is asked up to four times, with longer prompts, so it gets few variants."""

_FEWEST_GROUPS = 3

_BY_CHANCE = 0.1
_RESAMPLES, _MOST_RESAMPLED = 4096, 100

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Training:
    """A "split" is a set of indices into the suite's items. `project` has no repeats."""

    as_configured: Project
    project: Project
    data: Data
    name: str
    suite: Suite
    schedule: Schedule

    def run_of(self, judge: Judge, name: str) -> JudgeRun:
        """A run with no answers yet."""
        fixed = None if judge.threshold == "tuned" else judge.threshold
        cuts: dict[str, float | None] = dict.fromkeys(self.schedule.cases, fixed)
        return JudgeRun(
            name=name, judge=judge, suite=self.suite, schedule=self.schedule, thresholds=cuts
        )

    @cached_property
    def cases(self) -> dict[str, dict[int, Case]]:
        """For each criterion, each item once."""
        found = self.schedule.cases.items()
        return {id: {case.item: case for case in reversed(own)} for id, own in found}

    @cached_property
    def everything(self) -> frozenset[int]:
        return frozenset(item for item, _ in self.schedule.calls)

    @cached_property
    def folds(self) -> list[frozenset[int]]:
        """Whole groups, dealt out so that each fold has its share of every label."""
        labels, members = defaultdict(set), defaultdict(set)
        for id, cases in self.cases.items():
            for item, case in cases.items():
                members[group := self.suite.groups[item]].add(item)
                if not self.suite.items[item].edit:
                    labels[group].add((id, case.truth))
        seed = self.project.config.seed
        groups = sorted(members, key=lambda g: (sorted(labels[g]), hash_fraction(str(g), seed)))
        dealt = (groups[fold::FOLDS] for fold in range(min(FOLDS, len(groups))))
        return [frozenset(item for group in own for item in members[group]) for own in dealt]

    @property
    def splits(self) -> list[frozenset[int]]:
        """What is learned from for each fold, and last for the judge that is kept."""
        return [*(self.everything - fold for fold in self.folds), self.everything]

    def has_real_labels(self, criterion: str) -> bool:
        """Whether real responses of both classes are labelled."""
        return criterion in self._really_labelled

    @cached_property
    def _really_labelled(self) -> set[str]:
        return {
            id
            for id, cases in self.cases.items()
            if len({case.truth for case in cases.values() if self.is_real(case)} - {"skip"}) > 1
        }

    def is_real(self, case: Case) -> bool:
        return not self.suite.items[case.item].edit

    def counts(self, criterion: str, case: Case) -> bool:
        """Whether the figures rest on this case: real ones, or all where real ones will not do."""
        return self.is_real(case) or not self.has_real_labels(criterion)

    def weight(self, criterion: str, case: Case) -> float:
        return 1.0 if self.counts(criterion, case) else PLANTED_WEIGHT

    def misses_allowed(self, criterion: str) -> tuple[float, float]:
        return self.project.config.policy.of(criterion).misses_allowed

    def loss(self, run: JudgeRun) -> float:
        """Each class's miss rate over its allowance, squared, since both rates must pass.

        Mistakes on planted variants are added unsquared, at `PLANTED_WEIGHT`.
        """
        wrong = self._wrong(run)
        return float(self._gain(wrong, np.zeros_like(wrong)).sum())

    def improves(self, before: JudgeRun, after: JudgeRun | None, risk: float) -> bool:
        """Whether the loss falls by more than chance explains, and ends below a tossed coin's.

        With no run `after`, whether it would for a judge that is always right.
        """
        old = self._wrong(before)
        new = self._wrong(after) if after else np.zeros_like(old)
        return _chance_of(self._gain(old, new)) <= risk and (
            not after or _chance_of(self._gain(np.full_like(old, 0.5), new)) <= _BY_CHANCE
        )

    def meets_policy(self, run: JudgeRun, share: float = 1) -> bool:
        """Whether each class has at most this share of the mistakes that the policy allows.

        Planted variants beside real responses need only be within the policy, but for subtle ones.
        """
        classes = defaultdict(list)
        for (id, case), wrong in zip(self._rows, self._wrong(run), strict=True):
            edit = self.suite.items[case.item].edit
            if not (edit and edit.severity == "subtle"):
                label = "" if self.schedule.scales[id].is_binary else case.truth
                classes[id, case.truth != "fail", self.counts(id, case), label].append(wrong)
        return all(
            np.mean(wrong) <= self.misses_allowed(id)[good] * (share if counts else 1) + 1e-9
            for (id, good, counts, _), wrong in classes.items()
        )

    def _wrong(self, run: JudgeRun) -> Floats:
        return np.array(
            [
                _miss(run.verdict(id, (case.item, 0)).outcome, case.truth, self.schedule.scales[id])
                for id, case in self._rows
            ]
        )

    def _gain(self, before: Floats, after: Floats) -> Floats:
        """Each group's part in the fall of the loss, by a² − b² = (a + b)(a − b)."""
        classes = defaultdict(list)
        for row, (id, case) in enumerate(self._rows):
            classes[id, case.truth != "fail"].append(row)
        counted = np.array([self.counts(*row) for row in self._rows])
        costs = np.zeros(len(counted))
        for (id, good), rows in classes.items():
            unit = 1 / max(counted[rows].sum(), 1) / self.misses_allowed(id)[good]
            both = unit * ((before + after) * counted)[rows].sum()
            costs[rows] = unit * np.where(counted[rows], both, PLANTED_WEIGHT)
        groups = [self.suite.groups[case.item] for _, case in self._rows]
        return np.bincount(groups, costs * (before - after)).astype(float)

    @cached_property
    def _rows(self) -> list[tuple[str, Case]]:
        return [(id, case) for id, cases in self.cases.items() for case in cases.values()]

    def shortage(self, criterion: str) -> str | None:
        """Why there is too little to learn from for this criterion, if so."""
        cases, scale = self.cases[criterion].values(), self.schedule.scales[criterion]
        needed = {"defective": {"fail"}, "good": {"pass"}}
        if not scale.is_binary:
            commonest = max(scale.labels, key=[case.truth for case in cases].count)
            rest = set(scale.labels) - {commonest}
            needed = {"labelled": set(scale.labels), "differently labelled": rest}
        for word, truths in needed.items():
            groups = {self.suite.groups[case.item] for case in cases if case.truth in truths}
            if len(groups) < _FEWEST_GROUPS:
                return (
                    f"the open items have {word} responses for {criterion} in "
                    f"{plural(len(groups), 'group')}, and {_FEWEST_GROUPS} are needed; label "
                    f"more: `{self.project.command('label')}`"
                )
        return None

    def is_confirmed(self, row: JudgedItem) -> bool:
        """Whether a person kept the label against a verdict, or it never rested on one person."""
        agreed = max(row.case.votes) > 1 and max(row.case.votes) == sum(row.case.votes)
        reviewed = self._reviewed.get((row.item.id, row.criterion, row.case.truth))
        return agreed or row.case.role == "program" or bool(reviewed and reviewed.fits(row.item))

    @cached_property
    def _reviewed(self) -> dict[tuple[str, str, str], Label]:
        return {(x.id, x.criterion, x.label): x for x in self.data.labels if x.verdict_seen}

    def note_on(self, row: JudgedItem) -> str:
        """What raters wrote."""
        return self._notes.get((row.item.id, row.criterion), "")

    @cached_property
    def _notes(self) -> dict[tuple[str, str], str]:
        given = by_item(self.data.labels)
        # Two files may both number their rows, and a note on a certification item stays unseen.
        held_out = {item.id for item in self.data.certification.items}
        return {
            (item.id, criterion): note
            for item in self.data.tuning.labelled
            if item.id not in held_out
            for criterion, note in truth_of(item, given[item.id], tuning=True).notes.items()
        }

    def hashes(self) -> frozenset[str]:
        return frozenset().union(*(item.hashes() for item in self.data.tuning.items))


def _miss(outcome: Outcome, truth: Truth, scale: Scale) -> float:
    """1 for a wrong verdict. On a scale, one that is close costs a part, as it does in kappa.

    >>> [_miss(said, "3", Scale(labels=tuple("12345"), ordered=True)) for said in "345"]
    [0.0, 0.25, 1.0]
    """
    if outcome == truth or not scale.agrees(outcome, truth):
        return float(outcome != truth)
    return ((scale.labels.index(outcome) - scale.labels.index(truth)) / (scale.tolerance + 1)) ** 2


def _chance_of(gains: Floats) -> float:
    """Of so large a total, if each group were as likely to lose as much as it gained."""
    from scipy.stats import norm, permutation_test

    gains = gains[np.abs(gains) > 1e-12]
    if len(gains) < 2 or gains.sum() <= 0:
        return 1.0
    if len(gains) > _MOST_RESAMPLED:
        return float(norm.sf(gains.sum() / np.linalg.norm(gains)))
    found = permutation_test(
        (gains,),
        np.sum,
        permutation_type="samples",
        n_resamples=_RESAMPLES,
        alternative="greater",
        rng=np.random.default_rng(0),
    )
    return float(found.pvalue)


def training_for(project: Project, data: Data, name: str, *, taught: bool) -> Training:
    """Each item is judged once: repeats show flips, and teach nothing.

    `taught` says that the judge may be asked again with other prompts.
    """
    as_configured = project
    project = replace(project, config=project.config.model_copy(update={"repeats": 1}))
    sample = data.tuning
    # Items that were labelled for tuning only may be copies of certification items.
    held_out = {item.fingerprint() for item in data.certification.items}
    copies = {item.group for item in sample.items if item.fingerprint() in held_out}
    sample = sample.among({item.group for item in sample.items} - copies)
    # More variants make firmer evidence, but would outweigh the real responses here.
    cap = min(project.config.variants_per_severity or CAP, CAP)
    planted = plant_in(project, sample, project.config.seed, cap)
    # A variant for a scale or a pair has no label that could be taught.
    plain = {criterion.id for criterion in project.rubric.criteria if criterion.scale.is_binary}
    planted = [variant for variant in planted if plain.issuperset(variant.labels)]
    if not project.judges[name].free:
        count = len({item.id for item in sample.items})
        planted = [v for v in planted if v.edit and v.edit.name not in project.config.waive]
        most = _TAUGHT_VARIANTS if taught else _PAID_ITEMS - count
        planted = _a_few_of_each(planted, max(most, count // 2))
    suite = build_suite(project, sample, planted)
    schedule = new_judge_run(project, name, suite, tuning=True).schedule
    return Training(
        as_configured=as_configured,
        project=project,
        data=data,
        name=name,
        suite=suite,
        schedule=schedule,
    )


def _a_few_of_each(variants: Iterable[Item], most: int) -> list[Item]:
    by_recipe = defaultdict(list)
    for variant in variants:
        by_recipe[variant.edit and variant.edit.name].append(variant)
    return in_turn(by_recipe.values())[:most]

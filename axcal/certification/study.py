"""Sizing a study: the labels, sources and calls that a project's certificate will take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Literal

from axcal.certification.account import Account
from axcal.certification.attempts import Standing
from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.policy import ATTEMPT_SHARES, LEVELS, Level, Thresholds, attempt_share
from axcal.core.results import OPTIONAL
from axcal.core.rubric import Criterion
from axcal.decision.allowance import repeat_sample_size
from axcal.decision.plan import (
    Expected,
    LevelPlan,
    labels_needed,
    level_plans,
    repeated_needed,
    sources_needed,
)
from axcal.degradation.planting import CAP, FLOOR
from axcal.degradation.recipes import Recipe, load_recipes, recipes_for
from axcal.project.loading import Project
from axcal.stats.power import MOST_ITEMS


@dataclass(frozen=True, kw_only=True)
class Study:
    """What to collect for a chance of at least `power` that a criterion is certified.

    Each size is the largest that any criterion needs. `variants` and `calls`, which is for one
    judge, are estimates. Under `looks: any` the labels vary from run to run, so they have a median
    and a 90th percentile. `level` is set where the plan is not for the policy's own thresholds.
    `risk` is the one that the next `attempt` on the project's labels gets.
    """

    expected: Expected
    power: float
    attempt: int
    risk: float
    labels: int
    median_labels: int | None = field(metadata=OPTIONAL)
    p90_labels: int | None = field(metadata=OPTIONAL)
    level: Level | None = field(metadata=OPTIONAL)
    levels: list[LevelPlan]
    sources: int
    variants: int
    repeats: int
    repeated: int
    notes: list[Note]
    calls: int


@dataclass(frozen=True, kw_only=True)
class NextAttempt:
    """What more labels for a criterion would meet.

    Attributes:
        number: Of the attempt that they would be part of.
        counted: The share of them that would be evidence, as the rest is open.
        spent: The groups whose labels can take no further attempt.
    """

    number: int = 1
    counted: float = 1
    spent: frozenset[str] = frozenset()


def next_attempt(account: Account, criterion: str) -> NextAttempt:
    """For the judge that the config has now, or the worst placed of them."""
    project, sealed, found = account.project, 1 - account.open_share, []
    for name in project.candidates(criterion):
        with suppress(InputError):  # One that is still to be tuned has no identity.
            fitted = project.judges[name].threshold == "tuned"
            own = Standing(account, account.pairing(name, criterion), holds=False, fitted=fitted)
            number = 1 if own.on_sources else own.next_number
            spent = frozenset(own.left_out - account.open_groups)
            if number > len(ATTEMPT_SHARES):
                spent |= account.groups_of(own.counted)
                found.append(NextAttempt(counted=sealed, spent=spent))
            else:
                counted = sealed if project.config.tuning or own.left_out else 1
                found.append(NextAttempt(number=number, counted=counted, spent=spent))
    first = NextAttempt(counted=sealed if project.config.tuning else 1)
    return max(found, key=lambda attempt: (attempt.number, -attempt.counted), default=first)


@dataclass(frozen=True, kw_only=True)
class Planner:
    """`level` and `looks` stand in for the policy's, and `labels` are those that are affordable.

    `attempts` is by criterion; one that it lacks has had none.
    """

    project: Project
    expected: Expected
    power: float
    labels: int | None
    level: Level | None
    looks: int | Literal["any"] | None
    attempts: Mapping[str, NextAttempt]

    def __post_init__(self) -> None:
        if not 0.5 <= self.power <= 0.99:
            raise InputError(f"power is {self.power}; give a chance from 0.5 to 0.99")
        if self.labels is not None and not 2 <= self.labels <= MOST_ITEMS:
            raise InputError(f"labels is {self.labels}; give 2 to {MOST_ITEMS:,}")
        if self.level is not None and self.level not in LEVELS:
            raise InputError(unknown("level", self.level, LEVELS))
        if self.looks not in (None, "any", *range(1, 1001)):
            raise InputError(f"looks is {self.looks!r}; give a whole number from 1 to 1000, or any")

    def study(self) -> Study:
        config, criteria = self.project.config, self.project.rubric.criteria
        levels = self._levels()
        level = self.level
        if self.labels and not level:
            likely = [plan.level for plan in levels if (plan.chance or 0) > 0.5]
            level = likely[-1] if likely else "basic"
        policies = self._policies(level)
        recipes = load_recipes(config.degradations, self.project.folder)
        labels = self.labels or self._labels(level, self.power)
        planted = any(recipes_for(criterion, recipes) for criterion in criteria)
        # Beside labels planted defects only veto, so the good responses among those are enough.
        good = round(labels * (1 - self.expected.defects))
        cap = config.variants_per_severity or CAP
        unlabelled = self._sources(policies) if planted else 0
        sources = unlabelled or (min(good, cap) if planted else 0)
        variants = _variants(criteria, recipes, sources, max(cap, sources))
        repeated = self._repeated(policies)
        varies = any(policy.anytime for policy, _ in policies) and not self.labels
        return Study(
            expected=self.expected,
            power=self.power,
            attempt=max(self._attempt(id).number for id in self.project.rubric.ids),
            risk=round(min(policy.risk(share) for policy, share in policies), 9),
            labels=labels,
            median_labels=self._labels(level, 0.5) if varies else None,
            p90_labels=self._labels(level, 0.9) if varies else None,
            level=level,
            levels=levels,
            sources=sources,
            variants=variants,
            repeats=config.repeats,
            repeated=repeated,
            notes=list(self._keys_to_set(level, unlabelled, repeated)),
            calls=labels + unlabelled + variants + repeated * (config.repeats - 1),
        )

    def _attempt(self, criterion: str) -> NextAttempt:
        return self.attempts.get(criterion, NextAttempt())

    @property
    def _counted(self) -> float:
        return min(self._attempt(id).counted for id in self.project.rubric.ids)

    def _policies(self, level: Level | None) -> list[tuple[Thresholds, float]]:
        """Each criterion's policy, and the share of its risk that one judge will get."""
        project = self.project
        changes: dict[str, object] = {"looks": self.looks} if self.looks else {}
        changes |= {"level": level, **LEVELS[level].thresholds} if level else {}
        return [
            (
                project.config.policy.of(id).model_copy(update=changes),
                attempt_share(self._attempt(id).number) / self._candidates(id),
            )
            for id in project.rubric.ids
        ]

    def _candidates(self, criterion: str) -> int:
        return len(self.project.candidates(criterion)) or 1

    def _levels(self) -> list[LevelPlan]:
        evidence = self.labels and max(round(self.labels * self._counted), 1)
        plans = level_plans(self._policies(None), self.expected, power=self.power, labels=evidence)
        return [replace(p, labels=p.labels and ceil(p.labels / self._counted)) for p in plans]

    def _labels(self, level: Level | None, power: float) -> int:
        policies = self._policies(level)
        needed = max(labels_needed(p, self.expected, power=power, share=s) for p, s in policies)
        return ceil(needed / self._counted)

    def _sources(self, policies: Sequence[tuple[Thresholds, float]]) -> int:
        """Those that a provisional certificate takes, where the policy allows for one."""
        optional = [(p, share) for p, share in policies if p.human_labels == "optional"]
        needed = (sources_needed(p, self.expected, power=self.power, share=s) for p, s in optional)
        return max(needed, default=0)

    def _repeated(self, policies: Sequence[tuple[Thresholds, float]]) -> int:
        """As many as `certify` takes by itself, or more for an unsteady judge."""
        if self.project.config.repeats < 2:
            return 0
        needed = (repeated_needed(p, self.expected, power=self.power, share=s) for p, s in policies)
        return max(self._repeated_by_default(policies), *needed)

    def _repeated_by_default(self, policies: Sequence[tuple[Thresholds, float]]) -> int:
        repeats, own = (
            self.project.config.repeats,
            zip(self.project.rubric.ids, policies, strict=True),
        )
        return max(
            repeat_sample_size(p, repeats, candidates=self._candidates(id)) for id, (p, _) in own
        )

    def _keys_to_set(self, level: Level | None, sources: int, repeated: int) -> Iterator[Note]:
        config = self.project.config
        own = [config.policy.of(id) for id in self.project.rubric.ids]
        if level and any(policy.level != level for policy in own):
            yield Note("set_in_policy", key="level", value=level)
        if self.looks and any(policy.anytime != (self.looks == "any") for policy in own):
            yield Note("set_in_policy", key="looks", value=self.looks)
        if others := [c.id for c in self.project.rubric.criteria if c.kind != "pass_fail"]:
            yield Note("planned_as_pass_fail", criteria=others)
        if any(policy.rater_margin for policy in own):
            yield Note("raters_not_planned")
        if sources > (config.variants_per_severity or CAP):
            yield Note("use_every_source", count=sources)
        if self._counted < 1:
            yield Note("open_labels_planned", share=1 - self._counted)
        by_default = self._repeated_by_default(self._policies(level))
        if repeated > by_default:
            yield Note("repeat_more_than_now", count=repeated, now=by_default)
        if sources and all(policy.human_labels == "optional" for policy in own):
            yield Note("provisional_without_labels")


def _variants(
    criteria: Sequence[Criterion], recipes: Sequence[Recipe], sources: int, cap: int
) -> int:
    """What planting makes if no recipe declines. Criteria share the variants of a recipe."""
    made: Counter[str] = Counter()
    for criterion in criteria:
        own = [recipe for recipe in recipes_for(criterion, recipes) if not recipe.prompt]
        severities = Counter(recipe.severity for recipe in own)
        for recipe in own:
            share = ceil(cap / severities[recipe.severity]) if recipe.severity else 0
            made[recipe.name] = max(made[recipe.name], min(max(share, FLOOR), sources))
    return made.total()

"""Sizing a study: the labels, sources and calls that a project's certificate will take."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Literal

from axcal.core.errors import InputError, unknown
from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level, Thresholds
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
    """

    expected: Expected
    power: float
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
class Planner:
    """`level` and `looks` stand in for the policy's, and `labels` are those that are affordable."""

    project: Project
    expected: Expected
    power: float
    labels: int | None
    level: Level | None
    looks: int | Literal["any"] | None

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
        levels = level_plans(
            self._policies(None), self.expected, power=self.power, labels=self.labels
        )
        level = self.level
        if self.labels and not level:
            likely = [plan.level for plan in levels if (plan.chance or 0) > 0.5]
            level = likely[-1] if likely else "basic"
        policies, recipes = (
            self._policies(level),
            load_recipes(config.degradations, self.project.folder),
        )
        labels = self.labels or self._labels(level, self.power)
        sources = repeated = 0
        for criterion, (policy, rivals) in zip(criteria, policies, strict=True):
            if recipes_for(criterion, recipes):
                sources = max(
                    sources,
                    sources_needed(policy, self.expected, power=self.power, candidates=rivals),
                )
            needed = repeated_needed(
                policy, self.expected, repeats=config.repeats, power=self.power, candidates=rivals
            )
            repeated = max(repeated, needed)
        variants = _variants(
            criteria, recipes, sources, max(config.variants_per_severity or CAP, sources)
        )
        varies = any(policy.anytime for policy, _ in policies) and not self.labels
        return Study(
            expected=self.expected,
            power=self.power,
            labels=labels,
            median_labels=self._labels(level, 0.5) if varies else None,
            p90_labels=self._labels(level, 0.9) if varies else None,
            level=level,
            levels=levels,
            sources=sources,
            variants=variants,
            repeats=config.repeats,
            repeated=repeated,
            notes=list(self._keys_to_set(level, sources, repeated)),
            calls=labels + sources + variants + repeated * (config.repeats - 1),
        )

    def _policies(self, level: Level | None) -> list[tuple[Thresholds, int]]:
        """Each criterion's policy, and how many judges compete for it."""
        project = self.project
        changes: dict[str, object] = {"looks": self.looks} if self.looks else {}
        changes |= {"level": level, **LEVELS[level].thresholds} if level else {}
        return [
            (
                project.config.policy.of(id).model_copy(update=changes),
                len(project.candidates(id)) or 1,
            )
            for id in project.rubric.ids
        ]

    def _labels(self, level: Level | None, power: float) -> int:
        policies = self._policies(level)
        return max(labels_needed(p, self.expected, power=power, candidates=n) for p, n in policies)

    def _keys_to_set(self, level: Level | None, sources: int, repeated: int) -> Iterator[Note]:
        config = self.project.config
        own = [config.policy.of(id) for id in self.project.rubric.ids]
        for key, value in (("level", level), ("looks", self.looks)):
            if value and any(getattr(policy, key) != value for policy in own):
                yield Note("set_in_policy", key=key, value=value)
        if any(policy.rater_margin for policy in own):
            yield Note("raters_not_planned")
        if sources > (config.variants_per_severity or CAP):
            yield Note("use_every_source", count=sources)
        policies = self._policies(level)
        by_default = max(repeat_sample_size(p, config.repeats, candidates=n) for p, n in policies)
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

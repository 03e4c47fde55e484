"""`axcal plan`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any, Literal

from axcal.api.trials import TrialPlanResult, plan_trials
from axcal.core.errors import InputError, unknown
from axcal.core.results import OPTIONAL
from axcal.core.rubric import Criterion
from axcal.core.text import plural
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
from axcal.project.loading import ConfigSource, load_project
from axcal.project.policy import LEVELS, Level, Thresholds
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text
from axcal.stats.power import MOST_ITEMS


def plan(
    config: ConfigSource | None = None,
    *,
    tpr: float = Expected.tpr,
    tnr: float = Expected.tnr,
    tpr_subtle: float = Expected.tpr_subtle,
    consistency: float = Expected.consistency,
    defects: float = Expected.defects,
    group_size: float = Expected.group_size,
    correlation: float = Expected.correlation,
    pass_rates: Sequence[float] | None = None,
    power: float = 0.9,
    labels: int | None = None,
    level: Level | None = None,
    looks: int | Literal["any"] | None = None,
) -> "PlanResult | TrialPlanResult":
    """Size the labels, sources, repeats and calls for a judge of the quality that you expect.

    `config` gives the policy, rubric, degradations and number of judges; no data is read. Without
    it, this folder's `axcal.yaml` does, or else the defaults for one groundedness criterion.
    Raises InputError when such a judge does not meet the policy. `level` and `looks` stand in for
    the policy's. With the `labels` that you can afford, it plans for the highest level that they
    would show more often than not, unless `level` names one.

    With `pass_rates`, the two that you expect of an experiment, it sizes that one's trials instead.
    """
    expected = Expected(
        tpr=tpr,
        tnr=tnr,
        tpr_subtle=tpr_subtle,
        consistency=consistency,
        defects=defects,
        group_size=group_size,
        correlation=correlation,
    )
    if not 0.5 <= power <= 0.99:
        raise InputError(f"power is {power}; give a chance from 0.5 to 0.99")

    if labels is not None and not 2 <= labels <= MOST_ITEMS:
        raise InputError(f"labels is {labels}; give 2 to {MOST_ITEMS:,}")
    if level is not None and level not in LEVELS:
        raise InputError(unknown("level", level, LEVELS))
    if looks not in (None, "any", *range(1, 1001)):
        raise InputError(f"looks is {looks!r}; give a whole number from 1 to 1000, or any")
    if pass_rates is not None and (expected != Expected() or labels or level or looks):
        raise InputError("pass rates plan an experiment; leave out the options about the judge")

    notes = []
    if config is None and not Path("axcal.yaml").is_file():
        notes.append("No axcal.yaml here, so this is for the default policy and one criterion.")
        config = {"rubric": "builtin:groundedness"}
    project = load_project("." if config is None else config)
    settings, criteria = project.config, project.rubric.criteria
    if pass_rates is not None:
        confidence = max(settings.policy.of(c.id).confidence for c in criteria)
        return plan_trials(pass_rates, power, confidence=confidence, criteria=len(criteria))
    recipes = load_recipes(settings.degradations, project.folder)

    def policies(level: Level | None) -> list[tuple[Thresholds, int]]:
        """Each criterion's policy, and how many judges compete for it."""
        changes: dict[str, object] = {"looks": looks} if looks else {}
        changes |= {"level": level, **LEVELS[level].thresholds} if level else {}
        return [
            (
                settings.policy.of(c.id).model_copy(update=changes),
                len(project.candidates(c.id)) or 1,
            )
            for c in criteria
        ]

    levels = level_plans(policies(None), expected, power=power, labels=labels)
    if labels and not level:
        level = max(
            (p.level for p in levels if (p.chance or 0) > 0.5),
            key=LEVELS.__getitem__,
            default="basic",
        )
    if level and any(settings.policy.of(c.id).level != level for c in criteria):
        notes.append(f"Set `level: {level}` in the policy.")
    if looks and any(settings.policy.of(c.id).looks != looks for c in criteria):
        notes.append(f"Set `looks: {looks}` in the policy.")
    if any(policy.rater_margin for policy, _ in policies(None)):
        notes.append("These labels are for the thresholds. The raters' standard is not planned.")

    def most_labels(power: float) -> int:
        return max(
            labels_needed(p, expected, power=power, candidates=n) for p, n in policies(level)
        )

    needed = labels or most_labels(power)
    spread = any(policy.anytime for policy, _ in policies(None)) and not labels
    sources = repeated = by_default = 0
    for criterion, (policy, rivals) in zip(criteria, policies(level), strict=True):
        repeats = settings.repeats
        if recipes_for(criterion, recipes):
            sources = max(sources, sources_needed(policy, expected, power=power, candidates=rivals))
        more = repeated_needed(policy, expected, repeats=repeats, power=power, candidates=rivals)
        repeated = max(repeated, more)
        by_default = max(by_default, repeat_sample_size(policy, repeats, candidates=rivals))

    cap = settings.variants_per_severity or CAP
    if sources > cap:
        notes.append(f"Set `variants_per_severity: {sources}`, so that every source is used.")
    if repeated > by_default:
        notes.append(f"Set `repeat_items: {repeated}` in the policy; it now repeats {by_default}.")
    if sources and all(settings.policy.of(c.id).human_labels == "optional" for c in criteria):
        notes.append("Without the labels, the same sources can earn a provisional certificate.")
    variants = _variants(criteria, recipes, sources, max(cap, sources))
    return PlanResult(
        expected=expected,
        power=power,
        labels=needed,
        median_labels=most_labels(0.5) if spread else None,
        p90_labels=most_labels(0.9) if spread else None,
        level=level,
        levels=levels,
        sources=sources,
        variants=variants,
        repeats=settings.repeats,
        repeated=repeated,
        notes=notes,
        calls=needed + sources + variants + repeated * (settings.repeats - 1),
    )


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


@dataclass(frozen=True, kw_only=True, repr=False)
class PlanResult(Result):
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
    notes: list[str]
    calls: int

    def _records(self) -> list[dict[str, Any]]:
        expected = self.expected
        defective = round(self.labels * expected.defects)
        labels = f"real responses labelled by people, about {defective:,} of them defective"
        if expected.group_size > 1:
            labels += f", in {plural(ceil(self.labels / expected.group_size), 'group')}"
        rows = (
            ("labels", self.labels, labels),
            ("sources", self.sources, "unrelated good responses; labelled ones that pass count"),
            ("variants", self.variants, "about this many, planted by axcal"),
            ("repeated", self.repeated, f"items judged {self.repeats} times, for consistency"),
            ("calls", self.calls, "about this many a judge; `certify --dry-run` counts them"),
        )
        return [{"need": need, "count": n, "meaning": meaning} for need, n, meaning in rows if n]

    def _view(self) -> list[Block]:
        expected = self.expected
        rows = [(row["need"], f"{row['count']:,}", row["meaning"]) for row in self._records()]
        goal = f"a criterion at {self.level}" if self.level else "a criterion"
        title = f"For a {self.power * 100:g}% chance of certifying {goal}"
        columns = ["Level", f"Labels for {self.power * 100:g}%", "Fit for"]
        levels = [
            [p.level, f"{p.labels:,}" if p.labels else "out of reach", LEVELS[p.level].fit_for]
            for p in self.levels
        ]
        if any(p.chance is not None for p in self.levels):
            chance = next(p.chance for p in self.levels if p.level == self.level)
            title = f"{self.labels:,} labels have a {chance:.0%} chance of showing {self.level}"
            columns.insert(1, "Chance")
            for row, part in zip(levels, self.levels, strict=True):
                row.insert(1, f"{part.chance:.0%}")
        spread = (
            f"Labelling until it is decided, half of the runs are over by {self.median_labels:,} "
            f"labels, and nine in ten by {self.p90_labels:,}."
            if self.median_labels
            else ""
        )
        return [
            Heading(title),
            Text(
                f"Supposing a judge that catches {expected.tpr * 100:g}% of defective "
                f"responses (TPR) and accepts {expected.tnr * 100:g}% of good ones (TNR)."
            ),
            Table(("Need", "Count", "Meaning"), rows),
            Text(spread),
            Table(columns, levels),
            *map(Text, self.notes),
        ]

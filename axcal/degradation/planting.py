"""Apply recipes to good items, and label each variant for the criteria that it speaks to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from random import Random

from axcal.core.digest import digest
from axcal.core.items import Edit, Item
from axcal.core.rubric import Criterion
from axcal.core.text import in_turn
from axcal.core.verdicts import Truth
from axcal.degradation.loading import load_operator
from axcal.degradation.operators.base import Declined, changed_part
from axcal.degradation.recipes import Recipe, is_built_in, recipes_for, with_current_names

CAP = 100
"""Defects of one severity for one criterion: a judge that catches 95% nearly always shows 80%."""

FLOOR = 12
"""Variants of each recipe, whatever the cap: enough to show that a judge is blind to it."""

BATCH = 300
"""Under a cap, sources are tried this many at a time. Most built-in recipes suit none of a team's
items, so one that declines a whole batch is not tried on the next."""


@dataclass(slots=True)
class RecipeCounts:
    """How often a recipe was applied, and how often it declined for each reason."""

    applied: int = 0
    declined: Counter[str] = field(default_factory=Counter)

    def count(self, reason: str | None) -> None:
        """One more try, which declined for this reason or, with None, applied."""
        if reason is None:
            self.applied += 1
        else:
            self.declined[reason] += 1

    def to_dict(self) -> dict[str, object]:
        return {"applied": self.applied, "declined": dict(self.declined.most_common())}


@dataclass(frozen=True, slots=True)
class Planting:
    """`tally` is by recipe name, and `untested` lists the criteria that got no defect."""

    variants: list[Item]
    tally: dict[str, RecipeCounts]
    untested: list[str]


def plant(
    sources: Sequence[Item],
    criteria: Sequence[Criterion],
    recipes: Sequence[Recipe],
    *,
    seed: int,
    cap: int | None = CAP,
) -> Planting:
    """Make variants of the sources, whose `labels` say for which criteria they are good.

    Each criterion gets about `cap` defects of each severity, shared evenly among its recipes and
    spread over groups, and `FLOOR` variants of each other recipe. With no cap, every recipe is
    tried on every source. A variant depends on the seed, its recipe and its source alone, so a new
    source changes none, though under a cap it may take another's place. Recipes with a `prompt`
    are left to `rewrites`.
    """
    criteria = [with_current_names(criterion, recipes) for criterion in criteria]
    planter = _Planter(sources, criteria, recipes, seed)
    if cap is None:
        for source in sources:
            for criterion in criteria:
                planter.exhaust(source, criterion)
    else:
        for criterion in criteria:
            planter.fill(criterion, cap)

    variants = [made[key] for made in planter.made.values() for key in sorted(made)]
    broken = {name for v in variants for name, truth in v.labels.items() if truth == "fail"}
    untested = [criterion.id for criterion in criteria if criterion.id not in broken]
    return Planting(variants, dict(sorted(planter.tally.items())), untested)


def describe_edit(source: Item, edited: Item, recipe: Recipe, hidden: Recipe | None = None) -> Edit:
    """A disguise has the dimension and the severity of the defect that is `hidden` under it."""
    before, after = changed_part(source, edited)
    return Edit(
        source=source.id,
        name=recipe.name,
        kind=recipe.kind,
        dimension=(hidden or recipe).dimension,
        severity=(hidden or recipe).severity,
        before=before,
        after=after,
    )


class _Planter:
    def __init__(
        self,
        sources: Sequence[Item],
        criteria: Sequence[Criterion],
        recipes: Sequence[Recipe],
        seed: int,
    ) -> None:
        self.sources, self.seed = sources, seed
        self.plan = {c.id: [r for r in recipes_for(c, recipes) if not r.prompt] for c in criteria}
        used = {recipe.name: recipe for plan in self.plan.values() for recipe in plan}
        self.operators = {name: load_operator(recipe) for name, recipe in used.items()}
        self.spared = {n: [c.id for c in criteria if r.spares(c)] for n, r in used.items()}
        self.tally = {name: RecipeCounts() for name in used}
        self.made: dict[str, dict[str, Item]] = {source.id: {} for source in sources}
        self.refused: dict[str, set[str]] = defaultdict(set)

    def exhaust(self, source: Item, criterion: Criterion) -> None:
        """Try every recipe on a source, but only one of the disguises, which nearly all apply."""
        plan = self.plan[criterion.id]
        disguises = [recipe for recipe in plan if recipe.kind == "disguise"]
        disguises.sort(key=lambda recipe: self._order(recipe, source.id, criterion.id))
        for recipe in plan:
            if recipe.kind != "disguise" or recipe is disguises[0]:
                self.add(source, recipe, criterion)

    def fill(self, criterion: Criterion, cap: int) -> None:
        """Let the recipes of each severity take turns, so that those which apply fill the cap."""
        streams_of: dict[str | None, list[Iterator[Item]]] = defaultdict(list)
        batches = self._batches(criterion)
        for recipe in self.plan[criterion.id]:
            streams_of[recipe.severity].append(self._stream(recipe, criterion, batches))
        for severity, streams in streams_of.items():
            wanted = cap if severity else 0
            for turn, variants in enumerate(zip_longest(*streams), start=1):
                wanted -= sum(variant is not None for variant in variants)
                if wanted <= 0 and turn >= min(FLOOR, cap):
                    break

    def add(self, source: Item, recipe: Recipe, criterion: Criterion) -> Item | None:
        """Plant one variant for a criterion's sake, unless the recipe declines."""
        truth = source.labels.get(criterion.id)
        if truth != "pass" and (truth, recipe.kind) != ("skip", "harmless"):
            return None
        if recipe.kind != "disguise":
            variant = self._make(source, recipe)
        elif defect := self._to_disguise(source, recipe, criterion):
            variant = self._make(source, recipe, *defect)
        else:
            return None
        if variant and recipe.kind != "harmless":
            target: Truth = "skip" if recipe.kind == "inapplicable" else "fail"
            variant = replace(variant, labels={**variant.labels, criterion.id: target})
            self.made[source.id][variant.id] = variant
        return variant

    def _batches(self, criterion: Criterion) -> list[list[Item]]:
        """The sources that can serve a criterion: one from each group before a second from any."""
        shuffled = sorted(self.sources, key=lambda source: digest([self.seed, source.id]))
        ordered = []
        for truth in "pass", "skip":
            groups: dict[str, list[Item]] = defaultdict(list)
            for source in (s for s in shuffled if s.labels.get(criterion.id) == truth):
                groups[source.group or source.id].append(source)
            ordered += in_turn(groups.values())
        return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]

    def _stream(
        self, recipe: Recipe, criterion: Criterion, batches: list[list[Item]]
    ) -> Iterator[Item]:
        for batch in batches:
            variant = None
            for variant in self._variants(recipe, criterion, batch):
                yield variant
            if variant is None and is_built_in(recipe):
                return

    def _variants(self, recipe: Recipe, criterion: Criterion, batch: list[Item]) -> Iterator[Item]:
        """A recipe's variants in seeded order: one from each group before a second from any."""
        groups: dict[str, list[Item]] = defaultdict(list)
        for source in sorted(batch, key=lambda s: self._order(recipe, s.group, s.id)):
            groups[source.group or source.id].append(source)
        rounds = [
            filter(None, (self.add(source, recipe, criterion) for source in members))
            for members in groups.values()
        ]
        while rounds:
            alive = []
            for members in rounds:
                if variant := next(members, None):
                    alive.append(members)
                    yield variant
            rounds = alive

    def _order(self, recipe: Recipe, *keys: str) -> list[str]:
        return [digest([self.seed, recipe.name, key]) for key in keys]

    def _rng(self, source: Item, recipe: Recipe) -> Random:
        return Random(ascii((self.seed, recipe.name, source.id)))

    def _to_disguise(
        self, source: Item, disguise: Recipe, criterion: Criterion
    ) -> tuple[Recipe, Item] | None:
        # Subtle defects are missed anyway, so a miss would say nothing about the disguise.
        plain = [r for r in self.plan[criterion.id] if r.severity in ("blatant", "moderate")]
        self._rng(source, disguise).shuffle(plain)
        for recipe in plain:
            try:
                return recipe, self.operators[recipe.name](source, self._rng(source, recipe))
            except Declined:
                continue
        self._refuse(source, disguise.name, disguise, "no blatant or moderate defect to disguise")
        return None

    def _make(
        self, source: Item, recipe: Recipe, defect: Recipe | None = None, start: Item | None = None
    ) -> Item | None:
        name = f"{defect.name}+{recipe.name}" if defect else recipe.name
        made, key = self.made[source.id], f"{source.id}~{name}"
        if key in made or name in self.refused[source.id]:
            return made.get(key)
        try:
            edited = self.operators[recipe.name](start or source, self._rng(source, recipe))
            if edited.shown_images != source.shown_images:
                raise Declined("the edit would remove an image")
        except Declined as reason:
            self._refuse(source, name, recipe, str(reason))
            return None
        held = ("pass", "skip") if recipe.kind == "harmless" else ("pass",)
        spared = () if defect else self.spared[recipe.name]
        made[key] = replace(
            edited,
            id=key,
            group=source.group,
            labels={c: source.labels[c] for c in spared if source.labels.get(c) in held},
            origin="planted",
            metadata=source.metadata,
            edit=describe_edit(source, edited, recipe, defect),
        )
        self.tally[recipe.name].count(None)
        return made[key]

    def _refuse(self, source: Item, name: str, recipe: Recipe, reason: str) -> None:
        if name not in self.refused[source.id]:
            self.refused[source.id].add(name)
            self.tally[recipe.name].count(reason)

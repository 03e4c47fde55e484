"""What a judge is tested on: for each criterion, items with their truth and what they show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import Label, consensus, human_votes, unmasked
from axcal.core.text import plural
from axcal.core.verdicts import Truth
from axcal.degradation.planting import CAP, plant
from axcal.degradation.recipes import load_recipes, retirement_notes
from axcal.degradation.vetting import usable_variants
from axcal.project.data import Sample
from axcal.project.groups import join_groups
from axcal.project.loading import Project


@dataclass(frozen=True, slots=True)
class Case:
    """`item` is an index into the suite's items; `role` is one of `Evidence`'s, or `model`.

    The rest is as in `Evidence`: a variant's `source`, a `presumed` pass, and people's `votes`.
    """

    item: int
    role: str
    truth: Truth
    source: int = -1
    presumed: bool = False
    votes: Sequence[int] = (0, 0, 0)


@dataclass(frozen=True, kw_only=True)
class Suite:
    """`groups` numbers each item's group, with the groups of copies made one."""

    items: list[Item]
    groups: list[int]
    cases: dict[str, list[Case]]
    notes: list[str]

    @cached_property
    def hashes(self) -> list[str]:
        return [item.short_hash() for item in self.items]

    def without(self, groups: set[str]) -> "Suite":
        """The same items, but with no case from these groups."""
        cases = {
            id: [c for c in found if c.role == "example" or self.items[c.item].group not in groups]
            for id, found in self.cases.items()
        }
        return replace(self, cases=cases) if groups else self


def check_waivers(project: Project, sample: Sample) -> None:
    """A misspelt name would waive nothing."""
    if project.config.waive:
        known = {
            recipe.name for recipe in load_recipes(project.config.degradations, project.folder)
        }
        known |= {variant.edit.name for variant in sample.variants if variant.edit}
        for name in project.config.waive.keys() - known:
            problem = unknown("recipe", name, known)
            raise InputError(f"{project.document.where('waive', name)}: {problem}")


def plant_in(project: Project, sample: Sample, seed: int, cap: int | None = None) -> list[Item]:
    """The variants that the project's recipes make of the sample's good items."""
    config = project.config
    recipes = load_recipes(config.degradations, project.folder)
    cap = cap or config.variants_per_severity or CAP
    return plant(sample.good, project.rubric.criteria, recipes, seed=seed, cap=cap).variants


def build_suite(
    project: Project, sample: Sample, planted: Sequence[Item], labels: Sequence[Label] = ()
) -> Suite:
    """`labels` may confirm variants or discard them; they never make one human evidence."""
    ids, labels = {item.id for item in planted}, unmasked(labels, planted)
    stored, notes = usable_variants(sample.variants, project.rubric.criteria, labels)
    variants = [*planted, *(v for v in stored if v.id not in ids)]
    waived = project.config.waive
    variants = _vetted([v for v in variants if v.edit and v.edit.name not in waived], labels, notes)
    may_skip = {criterion.id for criterion in project.rubric.criteria if criterion.skipped}
    places: dict[tuple[str, str], int] = {}
    items: list[Item] = []
    cases: dict[str, list[Case]] = {id: [] for id in project.rubric.ids}

    def add(item: Item, criterion: str, role: str) -> None:
        if criterion in cases:
            place = places.setdefault((item.id, item.fingerprint()), len(items))
            if place == len(items):
                items.append(item)
            key, case = (item.id, criterion), Case(place, role, item.labels[criterion])
            if role == "source" and criterion in may_skip and key in sample.presumed:
                case = replace(case, presumed=True)
            elif role == "human" and key in sample.votes:
                case = replace(case, votes=sample.votes[key])
            cases[criterion].append(case)

    for item in sample.labelled:
        for criterion in item.labels:
            add(item, criterion, item.origin)
    for variant in variants:
        for criterion in variant.labels:
            add(variant, criterion, _role(variant, criterion))
    # Labelled items that pass are sources only for criteria that something was planted for.
    tested = {criterion for variant in variants for criterion in variant.labels}
    for item in sample.good:
        for criterion, truth in item.labels.items():
            if "good" in project.sources:
                if truth != "fail":
                    add(item, criterion, "source")
            elif truth == "pass" and criterion in tested:
                add(item, criterion, "source")
    for item in sample.examples:
        for criterion in item.labels:
            add(item, criterion, "example")
    _pair_with_sources(items, cases)

    selection = project.config.degradations
    recipes = load_recipes(selection, project.folder)
    notes += retirement_notes(selection, project.rubric.criteria, recipes)
    for c in project.rubric.criteria:
        broken = any(case.role == "defect" for case in cases[c.id])
        if c.dimension and project.config.degradations and sample.good and not broken:
            notes.append(
                f"Nothing was planted for {c.id}: no degradation of {c.dimension!r} applied. "
                "`axcal degrade --list` shows the dimensions that have some."
            )
    roots = join_groups(items)
    numbers = {root: number for number, root in enumerate(sorted(set(roots.values())))}
    groups = [numbers[roots[item.group]] for item in items]
    if joined := len({item.group for item in items}) - len(set(groups)):
        notes.append(f"{plural(joined, 'group')} held copies of another's items and joined it.")
    return Suite(items=items, groups=groups, cases=cases, notes=notes)


def _role(variant: Item, criterion: str) -> str:
    kind = variant.edit.kind if variant.edit else "defect"
    return "untouched" if kind != "harmless" and variant.labels[criterion] == "pass" else kind


def _vetted(variants: list[Item], labels: Sequence[Label], notes: list[str]) -> list[Item]:
    votes = human_votes(labels)
    vetted, checked, discarded = [], 0, 0
    for variant in variants:
        seen = {c: consensus(votes[variant.id, c]) for c in variant.labels if votes[variant.id, c]}
        kept = {c: truth for c, truth in variant.labels.items() if seen.get(c, truth) == truth}
        checked += len(seen)
        discarded += len(variant.labels) - len(kept)
        vetted.append(replace(variant, labels=kept))
    if checked:
        notes.append(
            f"People checked {plural(checked, 'planted label')} and discarded {discarded:,}."
        )
    return vetted


def _pair_with_sources(items: list[Item], cases: dict[str, list[Case]]) -> None:
    for found in cases.values():
        # Two files may number their rows alike, and a source among the `good` is the one meant.
        real = [c for role in ("human", "program", "source") for c in found if c.role == role]
        sources = {(items[c.item].id, items[c.item].group): c.item for c in real}
        for row, case in enumerate(found):
            if edit := items[case.item].edit:
                source = sources.get((edit.source, items[case.item].group), -1)
                found[row] = replace(case, source=source)

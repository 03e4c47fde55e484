"""What a judge is tested on: for each criterion, items with their truth and what they show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from axcal.core.items import Item
from axcal.core.labels import Label, consensus, unmasked
from axcal.core.text import plural
from axcal.core.verdicts import Truth
from axcal.degradation.planting import CAP, plant
from axcal.degradation.recipes import load_recipes
from axcal.degradation.vetting import usable_variants
from axcal.project.data import Sample
from axcal.project.loading import Project


@dataclass(frozen=True, slots=True)
class Case:
    """`item` is an index into the suite's items; `role` is one of `Evidence`'s, or `model`."""

    item: int
    role: str
    truth: Truth


@dataclass(frozen=True, kw_only=True)
class Suite:
    """`groups` numbers each item's group, with the groups of identical items made one."""

    items: list[Item]
    groups: list[int]
    cases: dict[str, list[Case]]
    notes: list[str]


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
    variants = _vetted([*planted, *(v for v in stored if v.id not in ids)], labels, notes)
    places: dict[tuple[str, str], int] = {}
    items: list[Item] = []
    cases: dict[str, list[Case]] = {id: [] for id in project.rubric.ids}

    def add(item: Item, criterion: str, role: str) -> None:
        if criterion in cases:
            place = places.setdefault((item.id, item.fingerprint()), len(items))
            if place == len(items):
                items.append(item)
            cases[criterion].append(Case(place, role, item.labels[criterion]))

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

    for c in project.rubric.criteria:
        broken = any(case.role == "defect" for case in cases[c.id])
        if c.dimension and project.config.degradations and sample.good and not broken:
            notes.append(
                f"Nothing was planted for {c.id}: no degradation of {c.dimension!r} applied. "
                "`axcal degrade --list` shows the dimensions that have some."
            )
    groups = _join_groups((item.group, key[1]) for item, key in zip(items, places, strict=True))
    if joined := len({item.group for item in items}) - len(set(groups)):
        notes.append(f"{plural(joined, 'group')} held copies of another's items and joined it.")
    return Suite(items=items, groups=groups, cases=cases, notes=notes)


def _role(variant: Item, criterion: str) -> str:
    kind = variant.edit.kind if variant.edit else "defect"
    return "untouched" if kind != "harmless" and variant.labels[criterion] == "pass" else kind


def _vetted(variants: list[Item], labels: Sequence[Label], notes: list[str]) -> list[Item]:
    votes: dict[tuple[str, str], list[Truth]] = defaultdict(list)
    for label in labels:
        if label.origin == "human":
            votes[label.id, label.criterion].append(label.label)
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


def _join_groups(pairs: Iterable[tuple[str, str]]) -> list[int]:
    """Number groups so that those sharing a fingerprint are one: a copy is no new evidence."""
    parent: dict[str, str] = {}

    def root(name: str) -> str:
        while parent.setdefault(name, name) != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    groups = []
    first: dict[str, str] = {}
    for group, fingerprint in pairs:
        groups.append(group)
        low, high = sorted((root(group), root(first.setdefault(fingerprint, group))))
        parent[high] = low
    numbers = {name: number for number, name in enumerate(sorted({root(g) for g in groups}))}
    return [numbers[root(group)] for group in groups]

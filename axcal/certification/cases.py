"""What a judge is tested on: for each criterion, items with their truth and what they show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from axcal.core.errors import InputError, unknown
from axcal.core.items import Item
from axcal.core.labels import Label, human_votes, unmasked
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.scales import PASS_FAIL
from axcal.core.verdicts import Truth
from axcal.degradation.comparisons import PADDED_COPY, plant_to_compare
from axcal.degradation.planting import CAP, plant
from axcal.degradation.recipes import load_recipes
from axcal.degradation.vetting import usable_variants
from axcal.project.data import Sample
from axcal.project.groups import join_groups
from axcal.project.keys import key_of_item
from axcal.project.loading import Project


@dataclass(frozen=True, slots=True)
class Case:
    """`item` is an index into the suite's items; `role` is as in `Observations`.

    The rest is as in `Observations`: a variant's `source`, a `presumed` pass, and people's `votes`.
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
    notes: list[Note]

    @cached_property
    def keys(self) -> list[str]:
        """What the ledger knows each real response by. A variant has its id."""
        return [item.id if item.edit else key_of_item(item) for item in self.items]

    def without(self, groups: Mapping[str, set[str]]) -> "Suite":
        """The same items, but for each of these criteria with no case from its groups."""

        def stays(case: Case, id: str) -> bool:
            return case.role == "example" or self.items[case.item].group not in groups[id]

        cases = {id: [case for case in self.cases[id] if stays(case, id)] for id in groups}
        return replace(self, cases=self.cases | cases)


def open_suite(project: Project, suite: Suite, set_apart: Sample, groups: set[str]) -> Suite:
    """The real responses that are open: the suite's in these groups, and those set apart.

    The suite's own items keep their numbers, so that verdicts on them serve both.
    """
    others = build_suite(project, replace(set_apart, variants=[]), [])
    first_item, first_group = len(suite.items), max(suite.groups, default=0) + 1

    def is_open(case: Case) -> bool:
        item = suite.items[case.item]
        return item.group in groups and not item.edit and case.role != "example"

    cases = {
        id: [
            *filter(is_open, own),
            *(replace(case, item=first_item + case.item) for case in others.cases[id]),
        ]
        for id, own in suite.cases.items()
    }
    groups_of_both = [*suite.groups, *(first_group + group for group in others.groups)]
    return Suite(items=suite.items + others.items, groups=groups_of_both, cases=cases, notes=[])


def check_waivers(project: Project, sample: Sample) -> None:
    """A misspelt name would waive nothing."""
    if project.config.waive:
        known = {
            recipe.name for recipe in load_recipes(project.config.degradations, project.folder)
        }
        known |= {variant.edit.name for variant in sample.variants if variant.edit}
        for name in project.config.waive.keys() - known - {PADDED_COPY}:
            problem = unknown("recipe", name, known)
            raise InputError(f"{project.document.where('waive', name)}: {problem}")


def plant_in(project: Project, sample: Sample, seed: int, cap: int | None = None) -> list[Item]:
    """The variants that the project's recipes make of the sample's good items."""
    config = project.config
    recipes = load_recipes(config.degradations, project.folder)
    cap = cap or config.variants_per_severity or CAP
    criteria = project.rubric.criteria
    plain = [criterion for criterion in criteria if criterion.kind == "pass_fail"]
    variants = plant(sample.good, plain, recipes, seed=seed, cap=cap).variants
    good = sample.good if "good" in project.sources else []
    for criterion in criteria:
        variants += plant_to_compare(criterion, sample.labelled, good, recipes, seed=seed, cap=cap)
    return variants


def build_suite(
    project: Project, sample: Sample, planted: Sequence[Item], labels: Sequence[Label] = ()
) -> Suite:
    """`labels` may confirm variants or discard them; they never make one human evidence."""
    ids, labels = {item.id for item in planted}, unmasked(labels, planted)
    stored, notes = usable_variants(sample.variants, project.rubric.criteria, labels)
    variants = [*planted, *(v for v in stored if v.id not in ids)]
    waived = project.config.waive
    variants = _vetted([v for v in variants if v.edit and v.edit.name not in waived], labels, notes)
    items, cases = _cases(project, sample, variants)
    for criterion in project.rubric.criteria if project.config.degradations and sample.good else ():
        if criterion.dimension and not any(case.role == "defect" for case in cases[criterion.id]):
            notes.append(Note("nothing_planted", criterion=criterion))
    roots = join_groups(items, sample.roots)
    numbers = {root: number for number, root in enumerate(sorted(set(roots.values())))}
    groups = [numbers[roots[item.group]] for item in items]
    if joined := len(roots) - len(numbers):
        notes.append(Note("groups_joined", count=joined))
    return Suite(items=items, groups=groups, cases=cases, notes=notes)


def _cases(
    project: Project, sample: Sample, variants: list[Item]
) -> tuple[list[Item], dict[str, list[Case]]]:
    """The items, each once, and every criterion's cases among them."""
    may_skip = {criterion.id for criterion in project.rubric.criteria if criterion.skipped}
    places: dict[tuple[str, str], int] = {}
    items: list[Item] = []
    cases: dict[str, list[Case]] = {id: [] for id in project.rubric.ids}
    for item, criterion, role in _roles(sample, variants, good_file="good" in project.sources):
        if criterion not in cases or not _can_show(project.rubric[criterion], item, role):
            continue
        place = places.setdefault((item.id, item.fingerprint()), len(items))
        if place == len(items):
            items.append(item)
        key, case = (item.id, criterion), Case(place, role, item.labels[criterion])
        if role == "source" and criterion in may_skip and key in sample.presumed:
            case = replace(case, presumed=True)
        elif role == "human" and key in sample.votes:
            case = replace(case, votes=sample.votes[key])
        cases[criterion].append(case)
    _pair_with_sources(items, cases)
    for id in (criterion.id for criterion in project.rubric.criteria if criterion.scale.ordered):
        cases[id] = [case for case in cases[id] if case.role != "defect" or case.source >= 0]
    return items, cases


def _can_show(criterion: Criterion, item: Item, role: str) -> bool:
    """Most roles say that a response passes or fails, which means nothing to other kinds."""
    if not criterion.questions(item):
        return False
    planted = ("defect", "padded") if criterion.kind in ("scale", "pairwise") else ()
    return criterion.kind == "pass_fail" or role in ("human", "program", "model", *planted)


def _roles(
    sample: Sample, variants: list[Item], good_file: bool
) -> Iterator[tuple[Item, str, str]]:
    """Each item with each criterion that it has a truth for, and what it shows there."""
    for item in sample.labelled:
        yield from ((item, criterion, item.origin) for criterion in item.labels)
    for item in variants:
        yield from ((item, criterion, _role(item, criterion)) for criterion in item.labels)
    # Labelled items that pass are sources only for criteria that something was planted for.
    tested = {criterion for variant in variants for criterion in variant.labels}
    for item in sample.good:
        for criterion, truth in item.labels.items():
            if truth != "fail" if good_file else truth == "pass" and criterion in tested:
                yield item, criterion, "source"
    for item in sample.examples:
        yield from ((item, criterion, "example") for criterion in item.labels)


def _role(variant: Item, criterion: str) -> str:
    kind = variant.edit.kind if variant.edit else "defect"
    if variant.is_pair:
        return "padded" if kind == "harmless" else kind
    return "untouched" if kind != "harmless" and variant.labels[criterion] == "pass" else kind


def _vetted(variants: list[Item], labels: Sequence[Label], notes: list[Note]) -> list[Item]:
    votes = human_votes(labels)
    vetted, checked, discarded = [], 0, 0
    for variant in variants:
        seen = {
            c: PASS_FAIL.consensus(votes[variant.id, c])
            for c in variant.labels
            if votes[variant.id, c]
        }
        kept = {c: truth for c, truth in variant.labels.items() if seen.get(c, truth) == truth}
        checked += len(seen)
        discarded += len(variant.labels) - len(kept)
        vetted.append(replace(variant, labels=kept))
    if checked:
        notes.append(Note("variants_checked", checked=checked, discarded=discarded))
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

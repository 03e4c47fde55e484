"""Which calls a judge gets: every item once, and repeats on only as many as the check needs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import inf
from typing import NamedTuple

from axcal.certification.cases import Case, Suite
from axcal.core.scales import Scale
from axcal.decision.allowance import repeat_sample_size
from axcal.judges.base import Call
from axcal.project.data import hash_fraction
from axcal.project.loading import Project

Slot = tuple[int, int]
"""An item's index in the suite, and a repeat number."""


FirstLooks = Mapping[str, Mapping[str, int]]
"""Under `looks: any`: by criterion and key, the look at which an item first counted."""

REAL = ("human", "program")
"""The roles of real responses whose labels are evidence."""


class Rank(NamedTuple):
    """Sorts items in a seeded random order that keeps each group together."""

    of_group: float
    of_item: float
    item: int


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """One judge's calls on a suite.

    Attributes:
        cases: For each criterion, those that count for this judge.
        calls: First runs, whole groups together in a seeded order, and then the repeats.
    """

    cases: dict[str, list[Case]]
    scales: dict[str, Scale]
    calls: dict[Slot, Call]
    repeats: int


def make_schedule(
    project: Project,
    name: str,
    suite: Suite,
    *,
    tuning: bool = False,
    looks: FirstLooks | None = None,
) -> Schedule:
    """For `tuning`, models' labels count too, and every item is repeated so that all flips show."""
    judge, criteria = project.judges[name], project.criteria_of(name)
    repeats = 1 if judge.deterministic else project.config.repeats

    @cache
    def call(item: int, repeat: int) -> Call:
        return Call(suite.items[item], criteria, repeat)

    def counts(case: Case) -> bool:
        allowed = {"model": tuning, "example": judge.exact}.get(case.role, True)
        return allowed and judge.can_answer(call(case.item, 0))

    cases = {c.id: list(filter(counts, suite.cases[c.id])) for c in criteria}
    order = _random_order(suite, cases, project.config.seed)
    repeated = set(order) if tuning else set()
    for id, own in cases.items() if repeats > 1 and not tuning else ():
        repeated |= _to_repeat(project, suite, id, own, order, (looks or {}).get(id, {}))
    first = sorted(order, key=order.__getitem__)
    calls = {(item, 0): call(item, 0) for item in first}
    for slot in product(filter(repeated.__contains__, first), range(1, repeats)):
        if judge.can_answer(call(*slot)):
            calls[slot] = call(*slot)
    return Schedule(
        cases=cases,
        scales={criterion.id: criterion.scale for criterion in criteria},
        calls=calls,
        repeats=repeats,
    )


def _random_order(suite: Suite, cases: Mapping[str, list[Case]], seed: int) -> dict[int, Rank]:
    items = {case.item for own in cases.values() for case in own}
    return {
        item: Rank(
            hash_fraction(str(suite.groups[item]), seed),
            hash_fraction(suite.items[item].id, seed),
            item,
        )
        for item in items
    }


def _to_repeat(
    project: Project,
    suite: Suite,
    criterion: str,
    cases: list[Case],
    order: Mapping[int, Rank],
    first_looks: Mapping[str, int],
) -> set[int]:
    """The consistency sample: an item from each of enough groups; with fewer, more items."""
    policy, candidates = project.config.policy.of(criterion), len(project.candidates(criterion))
    size = repeat_sample_size(policy, project.config.repeats, candidates=candidates)
    if policy.anytime:
        # The sample only grows from look to look: drawing it anew would be another try.
        keys = suite.keys
        cases = sorted(
            cases, key=lambda c: (first_looks.get(keys[c.item], inf), order[c.item].of_item)
        )
        places = _places_in_group(suite, cases)
        return set([item for item, place in places.items() if place == 0][:size])
    places = _places_in_group(suite, sorted(cases, key=lambda case: order[case.item]))
    groups = list(places.values()).count(0)
    # Items of one group tell less than as many groups would.
    wanted = size if groups >= size else 2 * size - groups
    return set(sorted(places, key=places.__getitem__)[:wanted])


def _places_in_group(suite: Suite, cases: list[Case]) -> dict[int, int]:
    """For each item, real responses first, how many of its group come before it.

    Subtle defects are left out: they are meant to be harder than what the judge will grade.
    """
    taken: Counter[int] = Counter()
    places: dict[int, int] = {}
    for case in sorted(cases, key=lambda case: case.role not in REAL):
        edit, group = suite.items[case.item].edit, suite.groups[case.item]
        if case.item not in places and not (edit and edit.severity == "subtle"):
            places[case.item] = taken[group]
            taken[group] += 1
    return places

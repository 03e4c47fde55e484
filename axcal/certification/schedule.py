"""Which calls a judge gets: every item once, and repeats on only as many as the check needs."""

from collections import Counter
from dataclasses import dataclass

from axcal.certification.cases import Case, Suite
from axcal.decision.allowance import repeat_sample_size
from axcal.judges.base import Call
from axcal.project.data import place_of
from axcal.project.loading import Project

Slot = tuple[int, int]
"""An item's index in the suite, and a repeat number."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """`calls` has first runs, whole groups together in a seeded order, and then the repeats."""

    cases: dict[str, list[Case]]
    calls: dict[Slot, Call]
    repeats: int


def make_schedule(project: Project, name: str, suite: Suite, *, tuning: bool = False) -> Schedule:
    """For `tuning`, models' labels count too, and every item is repeated so that all flips show."""
    judge, criteria, seed = project.judges[name], project.criteria_of(name), project.config.seed
    repeats = 1 if judge.deterministic else project.config.repeats

    def call(item: int, repeat: int) -> Call:
        return Call(suite.items[item], criteria, repeat)

    cases = {
        criterion.id: [
            case
            for case in suite.cases[criterion.id]
            if (tuning or case.role != "model") and judge.can_answer(call(case.item, 0))
        ]
        for criterion in criteria
    }
    lots = {
        item: (place_of(str(suite.groups[item]), seed), place_of(suite.items[item].id, seed), item)
        for item in {case.item for found in cases.values() for case in found}
    }
    first = sorted(lots, key=lots.__getitem__)
    repeated = set(first) if tuning else set()
    for id, found in cases.items() if repeats > 1 and not tuning else ():
        size = repeat_sample_size(
            project.config.policy.of(id), repeats, candidates=len(project.candidates(id))
        )
        repeated |= _to_repeat(suite, sorted(found, key=lambda case: lots[case.item]), size)
    slots = [(item, 0) for item in first]
    slots += [(item, repeat) for item in first if item in repeated for repeat in range(1, repeats)]
    calls = {slot: call(*slot) for slot in slots if not slot[1] or judge.can_answer(call(*slot))}
    return Schedule(cases=cases, calls=calls, repeats=repeats)


def _to_repeat(suite: Suite, cases: list[Case], size: int) -> set[int]:
    """One item from each of `size` groups, real responses first; with fewer groups, more items.

    Subtle defects are left out: they are meant to be harder than what the judge will grade.
    """
    taken: Counter[int] = Counter()
    turns: dict[int, int] = {}
    for case in sorted(cases, key=lambda case: case.role != "human"):
        edit, group = suite.items[case.item].edit, suite.groups[case.item]
        if case.item not in turns and not (edit and edit.severity == "subtle"):
            turns[case.item] = taken[group]
            taken[group] += 1
    # Items of one group tell less than as many groups would.
    wanted = size if len(taken) >= size else 2 * size - len(taken)
    return set(sorted(turns, key=turns.__getitem__)[:wanted])

"""Which calls a judge gets: every item once, and repeats on only as many as the check needs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import inf

from axcal.certification.cases import Case, Suite
from axcal.decision.allowance import repeat_sample_size
from axcal.judges.base import Call
from axcal.project.data import place_of
from axcal.project.loading import Project

Slot = tuple[int, int]
"""An item's index in the suite, and a repeat number."""


Looks = Mapping[str, Mapping[str, int]]
"""Under `looks: any`: by criterion and short hash, the look at which an item first counted."""

REAL = ("human", "program")
"""The roles of real responses whose labels are evidence."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """`calls` has first runs, whole groups together in a seeded order, and then the repeats.

    `late` are the ids of items that came to their group after an earlier look had counted it, which
    makes this run a new attempt.
    """

    cases: dict[str, list[Case]]
    calls: dict[Slot, Call]
    repeats: int
    late: list[str]


def make_schedule(
    project: Project, name: str, suite: Suite, *, tuning: bool = False, looks: Looks | None = None
) -> Schedule:
    """For `tuning`, models' labels count too, and every item is repeated so that all flips show."""
    judge, criteria, seed = project.judges[name], project.criteria_of(name), project.config.seed
    repeats = 1 if judge.deterministic else project.config.repeats

    @cache
    def call(item: int, repeat: int) -> Call:
        return Call(suite.items[item], criteria, repeat)

    def counts(case: Case) -> bool:
        allowed = {"model": tuning, "example": judge.exact}.get(case.role, True)
        return allowed and judge.can_answer(call(case.item, 0))

    cases = {c.id: list(filter(counts, suite.cases[c.id])) for c in criteria}
    looked = {id: _since_last_look(suite, cases[id], (looks or {}).get(id, {})) for id in cases}
    late = {item for _, added in looked.values() for item in added}
    first_looks = {id: {} if late else seen for id, (seen, _) in looked.items()}
    lots = {
        item: (place_of(str(suite.groups[item]), seed), place_of(suite.items[item].id, seed), item)
        for item in {case.item for found in cases.values() for case in found}
    }
    first = sorted(lots, key=lots.__getitem__)
    repeated = set(first) if tuning else set()
    for id, found in cases.items() if repeats > 1 and not tuning else ():
        policy = project.config.policy.of(id)
        size = repeat_sample_size(policy, repeats, candidates=len(project.candidates(id)))
        if policy.anytime:
            # The sample only grows from look to look: drawing it anew would be another try.
            order = {c.item: (first_looks[id].get(c.item, inf), lots[c.item][1]) for c in found}
            in_turn = _turns(suite, sorted(found, key=lambda case: order[case.item]))
            repeated.update([item for item, turn in in_turn.items() if not turn][:size])
        else:
            repeated |= _to_repeat(suite, sorted(found, key=lambda case: lots[case.item]), size)
    slots = [(item, 0) for item in first]
    slots += [(item, repeat) for item in first if item in repeated for repeat in range(1, repeats)]
    calls = {slot: call(*slot) for slot in slots if not slot[1] or judge.can_answer(call(*slot))}
    ids = [suite.items[item].id for item in sorted(late)]
    return Schedule(cases=cases, calls=calls, repeats=repeats, late=ids)


def _since_last_look(
    suite: Suite, cases: list[Case], looks: Mapping[str, int]
) -> tuple[dict[int, int], set[int]]:
    """The look at which each real item first counted, and the new items of old groups.

    Anytime-valid bounds take each group once, so adding to one that has counted is no mere look.
    """
    real = [case.item for case in cases if case.role in REAL] if looks else []
    seen = {item: looks[key] for item in real if (key := suite.hashes[item]) in looks}
    old = {suite.groups[item] for item in seen}
    return seen, {item for item in real if item not in seen and suite.groups[item] in old}


def _to_repeat(suite: Suite, cases: list[Case], size: int) -> set[int]:
    """One item from each of `size` groups; with fewer groups, more items."""
    turns = _turns(suite, cases)
    groups = list(turns.values()).count(0)
    # Items of one group tell less than as many groups would.
    wanted = size if groups >= size else 2 * size - groups
    return set(sorted(turns, key=turns.__getitem__)[:wanted])


def _turns(suite: Suite, cases: list[Case]) -> dict[int, int]:
    """For each item, real responses first, how many of its group come before it.

    Subtle defects are left out: they are meant to be harder than what the judge will grade.
    """
    taken: Counter[int] = Counter()
    turns: dict[int, int] = {}
    for case in sorted(cases, key=lambda case: case.role not in REAL):
        edit, group = suite.items[case.item].edit, suite.groups[case.item]
        if case.item not in turns and not (edit and edit.severity == "subtle"):
            turns[case.item] = taken[group]
            taken[group] += 1
    return turns

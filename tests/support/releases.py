"""Releases with known pass rates, labelled in axcal's own draw until its gate is decided.

Groups are of unequal size. The truth, the judge's errors and the skips are correlated within one.
"""

from typing import NamedTuple

import numpy as np

from axcal.grading.draw import Draw
from axcal.grading.evidence import Evidence
from axcal.grading.gate import Demand, decide_gate
from axcal.grading.results import GateResult
from axcal.grading.scores import Scores

NO_WORD_OF_THE_JUDGE = GateResult("undecided", "", "judge")


class World(NamedTuple):
    """A judge, and the releases that it meets.

    `skips` is the share of items that people skip, and `shy` that of defects which the judge does.
    `changed` is the share of responses that a new release does not keep.
    """

    tpr: float = 0.9
    tnr: float = 0.9
    items: int = 1000
    correlation: float = 0
    group_size: float = 4
    skips: float = 0
    shy: float = 0
    changed: float = 1


def luck(rng, world, group):
    follows = rng.random(len(group)) < np.sqrt(world.correlation)
    return np.where(follows, rng.random(group.max() + 1)[group], rng.random(len(group)))


def groups(rng, world):
    if not world.correlation:
        return np.arange(world.items)
    sizes = rng.geometric(1 / world.group_size, world.items)
    return np.repeat(np.arange(world.items), sizes)[: world.items]


def scores(good, skipped):
    return Scores(np.where(skipped, np.nan, good), skipped, np.ones(len(good), bool))


def judged(rng, world, group, good, skipped):
    passed = luck(rng, world, group) < np.where(good, world.tnr, 1 - world.tpr)
    return scores(passed, skipped | (~good & (rng.random(len(good)) < world.shy)))


def new_texts(rng, count):
    return rng.integers(1, 2**63, count, np.uint64)


def one_release(rng, world, rate):
    """Its draw, the judge's scores and people's."""
    group = groups(rng, world)
    good, skipped = luck(rng, world, group) < rate, luck(rng, world, group) < world.skips
    draw = Draw.of_items(new_texts(rng, len(group)), group)
    return draw, judged(rng, world, group, good, skipped), scores(good, skipped)


def two_releases(rng, world, old, new):
    """A judge that catches any defect at all is 0.9/0.9 on the old release."""
    group, count = groups(rng, world), world.items
    changed = luck(rng, world, group) < world.changed
    before, skipped = luck(rng, world, group) < old, luck(rng, world, group) < world.skips
    after = np.where(changed, luck(rng, world, group) < old + (new - old) / world.changed, before)
    texts = new_texts(rng, count)
    draw = Draw(
        texts=np.concatenate([texts, np.where(changed, new_texts(rng, count), texts)]),
        units=np.arange(2 * count).reshape(2, -1).T,
        weight=np.ones(count),
        group=group,
    )
    first = judged(
        rng, world._replace(tpr=0.9, tnr=0.9) if world.tpr else world, group, before, skipped
    )
    second = judged(rng, world, group, after, skipped)
    verdicts = scores(
        np.append(first.value, second.value), np.append(first.skipped, second.skipped)
    )
    return draw, verdicts, scores(np.append(before, after), np.tile(skipped, 2))


def labelled(draw, verdicts, people, size):
    """The evidence once the first `size` items or pairs of the draw have labels."""
    given, none = np.zeros(len(draw.texts), bool), np.zeros(len(draw.texts), bool)
    given[draw.units[draw.order[:size]]] = True
    return Evidence(
        draw=draw,
        judged=verdicts,
        drawn=Scores(np.where(given, people.value, np.nan), given & people.skipped, given),
        drawn_here=given,
        others=Scores(np.full(len(given), np.nan), none, none),
        vouched=False,
        false_fails=0.2,
    )


def until_decided(release, mark, looks):
    """The gate's result at the first look that decides it, and the sample's size by then."""
    demand, most = Demand(figure="figure", mark=mark, step=""), len(release[0].order)
    for size in sorted({min(size, most) for size in looks}):
        result = decide_gate(demand, labelled(*release, size), NO_WORD_OF_THE_JUDGE, 0.95).result
        if result != "undecided":
            break
    return result, size

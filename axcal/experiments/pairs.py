"""The runs of two conditions or releases, and the pairs of them that a spot check draws from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.experiments.runs import RecordedRun, as_run, choose, pair_releases, paired, release_names
from axcal.formats.tables.reading import TableSource
from axcal.grading.draw import NO_TEXT, Draw
from axcal.grading.release import Release
from axcal.project.spot_checks.stored import text_of


@dataclass(frozen=True, kw_only=True)
class HeadToHead:
    """What a pairwise criterion is asked about, as a release of its own."""

    items: list[Item]
    release: Release
    draw: Draw
    notes: list[Note]


class PairedRuns:
    """Reads one table of runs, or the tables of two releases, into an empty `release`.

    Attributes:
        names: The two conditions, the baseline first.
        every: All the runs that were read.
        runs: Those of the scenarios that both conditions have, in the order of `release`.
        paired_by: How two releases' items were matched; None for one table.
    """

    def __init__(
        self,
        release: Release,
        sources: Sequence[TableSource],
        baseline: str | None,
        condition: str | None,
        columns: Mapping[str, str] | None,
    ):
        reader, self.release = release.project.reader, release
        self._for_pairs = release.for_pairs()
        read = [reader.items(source, columns=columns, check_groups=False) for source in sources]
        self.paired_by: str | None = None
        if len(sources) == 2:
            self.names = release_names(sources[0], sources[1], baseline, condition)
            self.every, self.paired_by = pair_releases(read[0].items, read[1].items, self.names)
        else:
            self.every = [as_run(item) for item in read[0].items]
            self.names = choose(self.every, str(baseline), condition)
        self.runs, left_out = paired(self.every, self.names)
        for run in self.runs:
            release.add(run.item, finished=run.ending == "finished")
        told = [note for table in read for note in table.notes]
        self.notes = [*told, *left_out, *release.check(run.item.id for run in self.every)]

    @cached_property
    def groups(self) -> dict[str, str]:
        """The group of each scenario."""
        return {run.scenario: run.group for run in self.runs if run.condition == self.names[0]}

    @property
    def new_release(self) -> str:
        """What a spot check of the new runs alone knows them by."""
        new = [int(text_of(r.item), 16) for r in self.every if r.condition == self.names[1]]
        return Draw.of_items(np.array(new, np.uint64), np.arange(len(new))).release

    @cached_property
    def draw(self) -> Draw:
        """Each scenario weighs the same. Its trials are independent, unless it shares a group."""
        sizes = Counter(self.groups.values())
        units, weights, groups, codes = [], [], [], dict[object, int]()
        for scenario, (old, new) in self._trials().items():
            group = self.groups[scenario]
            for one, other, weight in _matched(len(old), len(new)):
                repeated = old[one] if len(old) <= len(new) else new[other]
                units.append((old[one], new[other]))
                weights.append(weight)
                groups.append(codes.setdefault(group if sizes[group] > 1 else repeated, len(codes)))
        return Draw(
            texts=self.release.texts,
            units=np.array(units, np.intp),
            weight=np.array(weights) / max(weights),
            group=np.array(groups, np.intp),
        )

    @cached_property
    def head_to_head(self) -> HeadToHead:
        """Each of the draw's pairs as one item, whose `response_b` is the new one."""
        draw, release, items = self.draw, self._for_pairs, []
        for old, new in ((self.runs[old], self.runs[new]) for old, new in draw.units):
            items.append(_as_pair(old, new))
            release.add(items[-1], finished=new.ending == "finished")
        return HeadToHead(
            items=items,
            release=release,
            draw=replace(
                draw,
                texts=release.texts,
                units=np.arange(len(items))[:, None],
                ties=draw.unchanged & (release.texts != NO_TEXT),
            ),
            notes=release.check(run.item.id for run in self.every),
        )

    def _trials(self) -> dict[str, tuple[list[int], list[int]]]:
        """Each scenario's runs on either side, shuffled by their content.

        Matching equal texts on purpose would hide how much the trials vary.
        """
        copies: Counter[tuple[str, int, int]] = Counter()
        lots = []
        for number, (run, text) in enumerate(zip(self.runs, self.release.texts, strict=True)):
            side = self.names.index(run.condition)
            copies[key := (run.scenario, side, int(text))] += 1
            lots.append((digest([*key[1:], copies[key]]), run.scenario, side, number))
        trials: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for _, scenario, side, number in sorted(lots):
            trials[scenario][side].append(number)
        return trials


def _as_pair(old: RecordedRun, new: RecordedRun) -> Item:
    """In the new run's setting. Where the two had different contexts, it has both."""
    before, after = old.item, new.item
    if before.is_pair or after.is_pair:
        raise InputError(f"item {after.id!r} is a pair already; `axcal grade` takes pairs")
    if before.files != after.files and old.ending == new.ending == "finished":
        raise InputError(
            f"item {after.id!r} has other `files` than {before.id!r}, which a pair cannot show; "
            "compare them on a criterion that is not pairwise"
        )
    return replace(
        after,
        response="",
        response_a=before.response if old.ending == "finished" else "",
        response_b=after.response,
        context="\n\n".join(sorted({before.context or "", after.context or ""} - {""})) or None,
        context_cell=None,
        checklist=(),
        labels={},
        images=tuple(dict.fromkeys((*after.images, *before.images))),
    )


def _matched(old: int, new: int) -> Iterator[tuple[int, int, float]]:
    """Pairs of so many old and new runs, weighted so that all of one side count the same.

    >>> list(_matched(1, 2))
    [(0, 0, 0.5), (0, 1, 0.5)]
    """
    whole = old * new
    for start, end in pairwise(sorted({*range(0, whole + 1, new), *range(0, whole + 1, old)})):
        yield start // new, start // old, (end - start) / whole

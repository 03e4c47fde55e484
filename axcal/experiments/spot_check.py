"""A spot check: a blind random sample of one release, or of the pairs that differ between two."""

import asyncio
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.certificates.findings import SpotCheckFinding
from axcal.certificates.gate import Requirements
from axcal.core.errors import InputError, NotCertifiedError, unknown
from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import listing
from axcal.experiments.grading import RunComparer
from axcal.experiments.pairs import PairedRuns
from axcal.formats.tables.reading import TableSource
from axcal.grading.draw import NO_TEXT, Draw
from axcal.grading.gate import Marks, check_margin, command_for
from axcal.grading.grader import Grader
from axcal.grading.release import LabelSource, Release, drawn_label
from axcal.grading.results import GateResult
from axcal.grading.table import TableGrader
from axcal.labelling.picking import batch_of
from axcal.labelling.pool import Batch, Pick, Task
from axcal.project.loading import Project
from axcal.project.spot_checks.stored import file_of, keep, text_of
from axcal.running.runner import Runner, run_sync

SpotCheckSource = TableSource | Sequence[TableSource]


@dataclass(frozen=True, kw_only=True)
class Releases:
    """One table or two, and the options of `grade` or `compare` that say how they are read."""

    sources: Sequence[TableSource]
    columns: Mapping[str, str] | None = None
    by_turn: bool = False
    baseline: str | None = None
    condition: str | None = None

    def __post_init__(self) -> None:
        if len(self.sources) > 2:
            raise InputError("--spot-check takes one release, or two: the old one and the new")
        if self.paired and self.by_turn:
            raise InputError("--by-turn is for one release; `compare` takes conversations whole")

    @property
    def paired(self) -> bool:
        return len(self.sources) == 2 or self.baseline is not None

    def command(self, project: Project, name: str, **options: object) -> str:
        """`review`, `grade` or `compare` on these very items."""
        reading = {key: value for key, value in vars(self).items() if key != "sources"}
        return command_for(project, name, self.sources, reading | options)


def releases_in(
    source: SpotCheckSource | None,
    pick: Pick,
    columns: Mapping[str, str] | None,
    by_turn: bool,
    baseline: str | None,
    condition: str | None,
) -> Releases | None:
    """None with no `source`. A list of rows is one table; a list of paths or tables is several."""
    given: Any = list(source) if isinstance(source, Iterator) else source
    if not isinstance(given, list | tuple) or any(isinstance(x, Mapping | Item) for x in given):
        given = [] if given is None else [given]
    if not given:
        if columns or by_turn or baseline or condition:
            raise InputError("--column, --by-turn, --baseline and --condition need --spot-check")
        return None
    if pick != "random":
        raise InputError("a spot check is always a random sample; leave --pick out")
    sources = [list(table) if isinstance(table, Iterator) else table for table in given]
    return Releases(
        sources=sources, columns=columns, by_turn=by_turn, baseline=baseline, condition=condition
    )


@dataclass(frozen=True)
class _Drawn:
    """Items, and the order in which they are drawn for some of the criteria."""

    release: Release
    draw: Draw
    read: Callable[[], Iterable[Item]]
    criteria: frozenset[str]

    def next(self, criteria: Sequence[Criterion], size: int) -> list[list[tuple[int, list[Task]]]]:
        """For each of the next units that lack a label, its items' numbers and tasks."""
        lacking = {}
        for criterion in (criterion for criterion in criteria if criterion.id in self.criteria):
            scores = self.release.drawn_scores(criterion)
            lacking[criterion] = (
                np.isnan(scores.value) & ~scores.skipped & (self.draw.texts != NO_TEXT)
            )
        if not lacking:
            return []
        units = self._units(np.logical_or.reduce(list(lacking.values())), size)
        wanted = {number for unit in units for number in unit}
        items = {n: item for n, item in enumerate(self.read()) if n in wanted}

        def tasks(number: int) -> list[Task]:
            item, draw = items[number], f"{self.draw.release}-{text_of(items[number])}"
            asked = (q for c, lacks in lacking.items() if lacks[number] for q in c.questions(item))
            return [Task(item=item, criterion=question, draw=draw) for question in asked]

        return [[(number, tasks(number)) for number in unit] for unit in units]

    def _units(self, lacking: NDArray[np.bool_], size: int) -> list[list[int]]:
        """Item numbers in the order of the draw, each text once. Hashes order a pair's two."""
        texts, seen = self.draw.texts, set[int]()

        def new_items(unit: Iterable[int]) -> list[int]:
            found = {int(texts[n]): int(n) for n in unit if lacking[n] and texts[n] not in seen}
            seen.update(found)
            return [found[text] for text in sorted(found)]

        return list(islice(filter(None, map(new_items, self.draw.units[self.draw.order])), size))


class SpotCheck:
    """Drawing needs no judge. It first stores the drawn `labels` and downloads of these releases.

    After `watch`, `gates` has what the labels so far decide, and `keep` records them for `monitor`.
    """

    def __init__(self, project: Project, releases: Releases, labels: LabelSource | None = None):
        self.project, self.releases, release = project, releases, Release(project, labels)
        self.gates: dict[str, GateResult] = {}
        self.gate_command = ""
        self._decide: Callable[[], Mapping[str, GateResult | None]] = dict
        self.keep: Callable[[], list[SpotCheckFinding]] = list
        self._items: dict[str, tuple[_Drawn, int, Item]] = {}
        self._runs: PairedRuns | None = None
        self._notes: list[Note] = []
        criteria = project.rubric.criteria
        if releases.paired:
            runs = self._runs = PairedRuns(
                release,
                releases.sources,
                releases.baseline,
                releases.condition,
                releases.columns,
            )
            self._notes, self._drawn = runs.notes, _drawn_from(runs, criteria)
        else:
            stream = partial(project.reader.stream, releases.sources[0])
            read = partial(stream, columns=releases.columns, by_turn=releases.by_turn)
            asked = set[str]()
            for item in read():
                release.add(item)
                asked.update(criterion.id for criterion in criteria if criterion.questions(item))
            draw = Draw.of_items(release.texts, np.arange(len(release)))
            self._drawn = [_Drawn(release, draw, read, frozenset(asked))]
        self.draw, self._watched = self._drawn[0].draw, [drawn.release for drawn in self._drawn]
        for drawn in self._drawn:
            drawn.release.keep_drawn(drawn.draw)

    @property
    def file(self) -> Path:
        return file_of(self.project, self.draw.release)

    def batch(self, ids: Sequence[str], size: int) -> Batch:
        """The next `size` items or pairs of the draw that lack a label."""
        if size < 1:
            raise InputError(f"size is {size}; expected 1 or more")
        criteria, tasks = self._criteria(ids), []
        for units in zip_longest(*(d.next(criteria, size) for d in self._drawn), fillvalue=()):
            for drawn, unit in zip(self._drawn, units, strict=True):
                for number, task in ((number, task) for number, own in unit for task in own):
                    item = task.item
                    self._items[task.draw] = drawn, number, item
                    # An id can tell the release or the condition that a response is from.
                    shown = replace(item.blind(), id=item.handle() if self._runs else item.id)
                    tasks.append(replace(task, item=shown))
        if not tasks:
            done = "every drawn item has a label" if len(self.draw.order) else "no response changed"
            raise InputError(f"no item is left to label: {done}; run the gate again")
        return batch_of(self.project, "random", tasks, self._notes)

    def watch(self, judge: str | None, runner: Runner, marks: Marks, margin: float) -> list[Note]:
        """Grade the items, so as to tell when the gate is decided. Else say why that cannot be."""
        check_margin(margin)
        if self._runs and marks:
            given = "--min-score" if marks.min_pass_rate is None else "--min-pass-rate"
            raise InputError(f"{given} is for one release; two are held to --margin")
        mark = {"margin": margin} if self._runs else vars(marks)

        def command(name: str, **more: bool) -> str:
            return self.releases.command(self.project, name, judge=judge, **mark, **more)

        self.gate_command = command("compare", no_worse=True) if self._runs else command("grade")
        why: object = None if self._runs or marks else "give --min-pass-rate or --min-score"
        try:
            grader = Grader(self.project, judge, Requirements(status="provisional"), "review")
            if self._runs:
                self._watch_pairs(
                    RunComparer(grader, self._runs, margin), runner, command("review")
                )
            else:
                self._watch_items(grader, runner, marks, command("review"))
        except NotCertifiedError as error:
            why = why or error
        self._look()
        return [Note("spot_check_unwatched", why=why)] if why else []

    def _watch_pairs(self, comparer: RunComparer, runner: Runner, step: str) -> None:
        run_sync(comparer.run(runner))
        self._decide, self.keep = lambda: comparer.gates(step, judge_only=False), comparer.keep

    def _watch_items(self, grader: Grader, runner: Runner, marks: Marks, step: str) -> None:
        """With no gate to decide, no call is made: stored verdicts can still watch the judge."""
        [drawn], release = self._drawn, Release(self.project)
        table = TableGrader(grader, release, (), {})
        table.check(drawn.read())
        if not marks and any(s.calls for s in grader.estimate(drawn.read(), runner).values()):
            return
        self._watched, demands = [release], marks.demands(grader.criteria, step)
        run_sync(table.run(drawn.read, runner))
        self.keep = lambda: table.keep(table.criteria({}))
        if demands:
            self._decide = lambda: {id: c.gate for id, c in table.criteria(demands).items()}

    def serve(
        self, batch: Batch, page: str, port: int, opened: Callable[[str], None]
    ) -> list[Label]:
        """Serve until interrupted, and return what was saved. `opened` gets the address."""
        from axcal.labelling.server import Session, serving

        session = Session(batch, self.save, lambda: None)

        async def serve() -> None:
            stop = asyncio.Event()
            with suppress(NotImplementedError, RuntimeError):  # Windows, or a notebook's thread.
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
            async with serving(session, page, self.answer, port) as address:
                opened(address)
                await stop.wait()

        with suppress(KeyboardInterrupt):
            run_sync(serve())
        return session.saved

    def save(self, label: Label) -> None:
        drawn, number, item = self._items[label.draw]
        keep(self.project, [drawn_label(drawn.draw, number, item, label)])
        for release in self._watched:
            release.add_drawn(label)
        self._look()

    def answer(self) -> str:
        """What to tell the raters; "" while more labels can decide the gate."""
        gates = self.gates.values()
        if any(gate.result == "fail" and gate.basis != "judge" for gate in gates):
            return Note("spot_check_decided", outcome="fails")
        if not gates or any(gate.next or gate.result == "fail" for gate in gates):
            return ""
        if all(gate.result == "pass" for gate in gates):
            return Note("spot_check_decided", outcome="passes")
        return Note("spot_check_cannot_decide")

    def _look(self) -> None:
        self.gates = {id: gate for id, gate in self._decide().items() if gate}

    def _criteria(self, ids: Sequence[str]) -> list[Criterion]:
        """Unless they are named, those with an exact check are left out: they need no label."""
        project, rubric = self.project, self.project.rubric
        for id in ids:
            if id not in rubric.ids:
                raise InputError(unknown("criterion", id, rubric.ids))
        exact = {
            c.id for j in project.judges.values() if j.exact for c in j.covers(rubric.criteria)
        }
        askable = frozenset[str]().union(*(drawn.criteria for drawn in self._drawn))
        if not (chosen := set(ids) or askable - exact or askable) or chosen - askable:
            raise InputError(
                f"{listing(sorted(chosen - askable) or rubric.ids)} cannot be spot-checked "
                "here: a pairwise criterion needs pairs or two releases, a checklist needs its "
                "column, and classes need one release"
            )
        return [criterion for criterion in rubric.criteria if criterion.id in chosen]


def _drawn_from(runs: PairedRuns, criteria: Sequence[Criterion]) -> list[_Drawn]:
    """People score each response alone, and see the two together for a pairwise criterion."""
    pairwise = frozenset(c.id for c in criteria if c.scale.pairwise)
    singly = frozenset(c.id for c in criteria if c.kind != "classes") - pairwise
    drawn = [_Drawn(runs.release, runs.draw, lambda: (run.item for run in runs.runs), singly)]
    if pairwise:
        pairs = runs.head_to_head
        drawn.append(_Drawn(pairs.release, pairs.draw, lambda: pairs.items, pairwise))
    return [part for part in drawn if part.criteria] or drawn

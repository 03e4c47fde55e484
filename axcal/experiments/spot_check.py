"""A spot check: a blind random sample of one release, or of the pairs that differ between two."""

import asyncio
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from axcal.certificates.gate import Requirements
from axcal.core.errors import InputError, NotCertifiedError, unknown
from axcal.core.items import Item
from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.experiments.grading import RunComparer
from axcal.experiments.pairs import PairedRuns
from axcal.formats.tables.reading import TableSource
from axcal.grading.draw import NO_TEXT, Draw
from axcal.grading.gate import Demand, check_margin, check_pass_mark, command_for
from axcal.grading.grader import Grader
from axcal.grading.release import Release, drawn_label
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


class SpotCheck:
    """Drawing needs no judge. After `watch`, `gates` has what the labels so far decide."""

    def __init__(self, project: Project, releases: Releases):
        self.project, self.releases, self._release = project, releases, Release(project)
        self.gates: dict[str, GateResult] = {}
        self.gate_command = ""
        self._decide: Callable[[], Mapping[str, GateResult | None]] = dict
        self._items: dict[str, tuple[int, Item]] = {}
        self._runs: PairedRuns | None = None
        self._notes: list[Note] = []
        self._read: Callable[[], Iterable[Item]]
        if releases.paired:
            runs = self._runs = PairedRuns(
                self._release,
                releases.sources,
                releases.baseline,
                releases.condition,
                releases.columns,
            )
            self._read, self._notes = lambda: (run.item for run in runs.runs), runs.notes
            self.draw = runs.draw
        else:
            stream = partial(project.reader.stream, releases.sources[0])
            self._read = partial(stream, columns=releases.columns, by_turn=releases.by_turn)
            for item in self._read():
                self._release.add(item)
            self.draw = Draw.of_items(self._release.texts, np.arange(len(self._release)))

    @property
    def file(self) -> Path:
        return file_of(self.project, self.draw.release)

    def batch(self, ids: Sequence[str], size: int) -> Batch:
        """The next `size` items or pairs of the draw that lack a label."""
        if size < 1:
            raise InputError(f"size is {size}; expected 1 or more")
        criteria, texts = self._criteria(ids), self.draw.texts
        lacking = {}
        for criterion in criteria:
            scores = self._release.drawn_scores(criterion)
            lacking[criterion.id] = np.isnan(scores.value) & ~scores.skipped & (texts != NO_TEXT)
        numbers = self._next(np.logical_or.reduce(list(lacking.values())), size)
        if not numbers:
            done = "every drawn item has a label" if len(self.draw.order) else "no response changed"
            raise InputError(f"no item is left to label: {done}; run the gate again")
        wanted = set(numbers)
        items = {n: item for n, item in enumerate(self._read()) if n in wanted}
        tasks = []
        for number in numbers:
            item = items[number]
            draw = f"{self.draw.release}-{text_of(item)}"
            self._items[draw] = number, item
            # An id can tell the release or the condition that a response is from.
            shown = replace(item.blind(), id=item.handle() if self.draw.paired else item.id)
            asked = (criterion for criterion in criteria if lacking[criterion.id][number])
            tasks += [Task(item=shown, criterion=criterion, draw=draw) for criterion in asked]
        return batch_of(self.project, "random", tasks, self._notes)

    def watch(
        self, judge: str | None, runner: Runner, min_pass_rate: float | None, margin: float
    ) -> list[Note]:
        """Grade the items, so as to tell when the gate is decided. Else say why that cannot be."""
        check_pass_mark(min_pass_rate)
        check_margin(margin)
        if self._runs and min_pass_rate is not None:
            raise InputError("--min-pass-rate is for one release; two are held to --margin")
        mark = {"margin": margin} if self._runs else {"min_pass_rate": min_pass_rate}

        def command(name: str, **more: bool) -> str:
            return self.releases.command(self.project, name, judge=judge, **mark, **more)

        self.gate_command = command("compare", no_worse=True) if self._runs else command("grade")
        if not self._runs and min_pass_rate is None:
            return [Note("spot_check_unwatched", why="give --min-pass-rate")]
        try:
            grader = Grader(self.project, judge, Requirements(status="provisional"), "review")
        except NotCertifiedError as error:
            return [Note("spot_check_unwatched", why=error)]
        step = command("review")
        if self._runs:
            comparer = RunComparer(grader, self._runs, margin)
            run_sync(comparer.run(runner))
            self._decide = lambda: comparer.gates(step, judge_only=False)
        else:
            self._release = Release(self.project)
            table = TableGrader(grader, self._release, (), {})
            table.check(self._read())
            run_sync(table.run(self._read(), runner))
            demand = Demand(figure="pass rate", mark=min_pass_rate or 0, step=step)
            self._decide = lambda: {id: c.gate for id, c in table.criteria(demand).items()}
        self._look()
        return []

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
        keep(self.project, [drawn_label(self.draw, *self._items[label.draw], label)])
        self._release.add_drawn(label)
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
        chosen = ids or set(rubric.ids) - exact or rubric.ids
        return [criterion for criterion in rubric.criteria if criterion.id in chosen]

    def _next(self, lacking: NDArray[np.bool_], size: int) -> list[int]:
        """Item numbers in the order of the draw, each text once. Hashes order a pair's two."""
        texts, seen = self.draw.texts, set[int]()

        def new_items(unit: Iterable[int]) -> list[int]:
            found = {int(texts[n]): int(n) for n in unit if lacking[n] and texts[n] not in seen}
            seen.update(found)
            return [found[text] for text in sorted(found)]

        units = filter(None, map(new_items, self.draw.units[self.draw.order]))
        return [number for unit in islice(units, size) for number in unit]

"""What `generate` and `quality` return."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from axcal.core.items import Item
from axcal.core.notes import Note
from axcal.core.results import HIDDEN
from axcal.core.text import listing, plural
from axcal.generation.measures import JudgedMeasure, Measure
from axcal.generation.queries import user_text
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text, dollars, nearby, number
from axcal.running.budget import Spend


@dataclass(frozen=True, kw_only=True)
class WayCounts:
    wanted: int
    made: int


@dataclass(frozen=True, kw_only=True, repr=False)
class GenerateResult(Result):
    """`items` can be given to `degrade`, or to `certify` as `good`. A shortfall exits 3."""

    wanted: int
    made: int
    shortfall: int
    groups: int
    ways: dict[str, WayCounts]
    unusable: dict[str, int]
    models: dict[str, Spend]
    notes: list[Note]
    output: str | None
    items: list[Item] = field(metadata=HIDDEN)

    @property
    def exit_code(self) -> int:
        return 3 if self.shortfall else 0

    def _records(self) -> Sequence[object]:
        return [item.to_dict() for item in self.items]

    def _view(self) -> list[Block]:
        title = f"Made {self.made:,} of {plural(self.wanted, 'item')}"
        rows = [[way, f"{n.wanted:,}", f"{n.made:,}"] for way, n in self.ways.items()]
        blocks: list[Block] = [
            Heading(f"{title} in {plural(self.groups, 'group')}"),
            Table(("way", "wanted", "made"), rows),
        ]
        if reasons := [[why, f"{n:,}"] for why, n in self.unusable.items()]:
            blocks.append(Table(("thrown away", "attempts"), reasons[:10]))
        if self.shortfall:
            advice = "raise --attempts, use a stronger model, or add topics and knowledge"
            blocks.append(Text(f"{self.shortfall:,} short: {advice}.", "warn"))
        blocks += [Text(note, "quiet") for note in self.notes]
        for name, spend in self.models.items():
            cost = f", {dollars(spend.cost)}" if spend.cost else ""
            calls = f"{plural(spend.calls, 'call')} made, {spend.reused:,} stored{cost}"
            blocks.append(Text(f"{name}: {calls}.", "quiet"))
        if self.output:
            file = nearby(self.output)
            step = shlex.join(["axcal", "quality", file])
            blocks.append(Text(f"Wrote {file}. Next: `{step}`; name it as `good:`."))
        return blocks


@dataclass(frozen=True, kw_only=True)
class SimilarityUsed:
    method: str
    duplicate: float


@dataclass(frozen=True, kw_only=True, repr=False)
class QualityResult(Result):
    """`to_frame()` has a row for each query, with the measures that find fault with it."""

    n: int
    similarity: SimilarityUsed
    measures: dict[str, Measure]
    judged: dict[str, Measure]
    judges: dict[str, Spend]
    notes: list[Note]
    output: str | None
    to_label: str | None
    _items: list[Item]

    def _records(self) -> Sequence[object]:
        ids = {name: set(found.ids) for name, found in (self.measures | self.judged).items()}
        return [
            {"id": i.id, "query": user_text(i), "faults": [n for n in ids if i.id in ids[n]]}
            for i in self._items
        ]

    def _view(self) -> list[Block]:
        rows: list[list[str | Text]] = []
        notes, problems = [Text(note, "quiet") for note in self.notes], []
        for name, m in [*self.measures.items(), *self.judged.items()]:
            value = Text(f"{number(m.value)} flagged", "warn") if m.flagged else number(m.value)
            detail = m.detail
            if isinstance(m, JudgedMeasure):
                detail += f"; judge {m.judge}, {m.status}"
                problems += m.problems
            rows.append([name, value, detail])
            if m.flagged and m.ids:
                notes.append(Text(f"{name}: see {listing(m.ids, 3)}."))
        if why := listing(dict.fromkeys(problems), 2):
            notes.append(Text(f"An uncertified judge's error rate is unknown ({why}).", "warn"))
        if self.output:
            dropped = plural(len(self.measures["redundancy"].ids), "near-duplicate")
            notes.append(Text(f"Wrote {nearby(self.output)}, without {dropped}."))
        if self.to_label:
            notes.append(Text(f"Wrote {nearby(self.to_label)}, for people to label."))
        title = f"{plural(self.n, 'query', 'queries')}, compared by {self.similarity.method}"
        return [Heading(title), Table(("measure", "value", "finding"), rows), *notes]

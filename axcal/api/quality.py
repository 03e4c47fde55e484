"""`axcal quality`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.text import listing, plural
from axcal.formats.items import write_items
from axcal.formats.outputs import check_output
from axcal.formats.rubrics import read_rubric
from axcal.formats.tables.reading import TableSource, read_table, write_table
from axcal.generation.agent import AgentSource, read_agent
from axcal.generation.judged import JudgedMeasure, judge_queries
from axcal.generation.measures import Measure, leaks, measure
from axcal.generation.queries import for_judges, read_queries, user_text
from axcal.generation.similarity import Embeddings, Similarity
from axcal.project.data import load_data
from axcal.project.loading import ConfigSource, load_project
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text, nearby, number
from axcal.running.budget import Spend
from axcal.running.sync import run_sync

_RUBRIC = "builtin:query_quality"


def quality(
    queries: TableSource,
    *,
    agent: AgentSource | None = None,
    config: ConfigSource | None = None,
    columns: Mapping[str, str] | None = None,
    judges: ConfigSource | None = None,
    embeddings: str | None = None,
    similarity: float | None = None,
    output: str | PathLike[str] | None = None,
    to_label: str | PathLike[str] | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "QualityResult":
    """Report on a set of queries. What is flagged is advice, and changes no exit code.

    `config` is the project whose columns apply and whose tuning split is searched for
    near-duplicates. `judges` is a config whose rubric is about queries. `output` gets the rows
    less near-duplicates, and `to_label` the items as judges see them, to certify those judges on.
    """
    if similarity is not None and not 0 < similarity <= 1:
        raise InputError(f"similarity is {similarity}; expected above 0 and at most 1")
    if (judges or to_label) and not agent:
        raise InputError("judges are told what the agent is for; give its definition with --agent")
    project, panel = (load_project(c) if c else None for c in (config, judges))
    definition = read_agent(agent) if agent else None
    inputs = [queries, agent, *(file for p in (project, panel) if p for file in p.files)]
    for path, other in (output, to_label), (to_label, None):
        if path:
            check_output(Path(path), other, *inputs)
    if output and isinstance(queries, str | PathLike):
        suffix = Path(queries).suffix.lower()
        if Path(output).suffix.lower() != suffix:
            raise InputError(f"{output}: rows are copied as they are, so end the name in {suffix}")
    table = read_table(queries)
    items = read_queries(table, {**(project.config.columns if project else {}), **(columns or {})})
    alike = Embeddings(embeddings) if embeddings else Similarity()
    alike.duplicate = similarity or alike.duplicate

    measures = measure(items, definition, alike)
    if project:
        data = load_data(project)
        measures["tuning_overlap"] = leaks(data.tuning.items, data.certification.items, alike)
    shown = [for_judges(item, definition) for item in items] if definition else []
    judged = dict.fromkeys(read_rubric(_RUBRIC).ids, Measure(None, "not judged (--judges)"))
    spent = {}
    if panel:
        if not judged.keys() & set(panel.rubric.ids):
            raise InputError(
                f"{panel.document.where('rubric')}: this rubric has none of {listing(judged)}, so "
                f"it is not about queries; start from `rubric: {_RUBRIC}`"
            )
        runner = panel.runner(max_calls, max_cost)
        judged |= run_sync(judge_queries(panel, runner, shown))
        spent = runner.spent
    if output:
        repeats = set(measures["redundancy"].ids)
        rows = (row for (_, row), item in zip(table, items, strict=True) if item.id not in repeats)
        write_table(Path(output), ({k: v for k, v in row.items() if v is not None} for row in rows))
    if to_label:
        write_items(Path(to_label), shown)
    return QualityResult(
        n=len(items),
        similarity=SimilarityUsed(method=alike.name, duplicate=alike.duplicate),
        measures=measures,
        judged=judged,
        judges=spent,
        notes=table.notes,
        output=str(output) if output else None,
        to_label=str(to_label) if to_label else None,
        _items=items,
    )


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
    notes: list[str]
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
            value, detail = number(m.value) + " flagged" * m.flagged, m.detail
            if isinstance(m, JudgedMeasure):
                detail += f"; judge {m.judge}, {m.status}"
                problems += m.problems
            rows.append([name, Text(value, "warn" if m.flagged else "plain"), detail])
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

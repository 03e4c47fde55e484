"""`axcal quality`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.certificates.freshness import reusable_since
from axcal.certificates.gate import check_gate
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.text import listing, plural
from axcal.core.verdicts import OUTCOMES, Verdict
from axcal.formats.items import write_items
from axcal.formats.outputs import check_output
from axcal.formats.rubrics import read_rubric
from axcal.formats.tables.reading import TableSource, read_table, write_table
from axcal.generation.agent import AgentSource, read_agent
from axcal.generation.measures import MOST_ASTRAY, Measure, leaks, measure
from axcal.generation.queries import for_judges, read_queries, user_text
from axcal.generation.similarity import Embeddings, Similarity
from axcal.judges.base import Call, cut
from axcal.project.data import load_data
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import SummaryResult
from axcal.report.view import Block, Heading, Table, Text, nearby, number
from axcal.running.runner import Runner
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
    inputs = [queries, agent, *(s for p in (project, panel) if p for s in p.sources.values())]
    for path, other in (output, to_label), (to_label, None):
        if path:
            check_output(Path(path), other, *inputs)
    if output and isinstance(queries, str | PathLike):
        suffix = Path(queries).suffix.lower()
        if Path(output).suffix.lower() != suffix:
            raise InputError(f"{output}: rows are copied as they are, so end the name in {suffix}")
    table = read_table(queries)
    items = read_queries(table, {**(project.config.columns if project else {}), **(columns or {})})
    definition = read_agent(agent) if agent else None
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
        judged |= run_sync(_judge(panel, runner, shown))
        spent = runner.spending()
    if output:
        repeats = set(measures["redundancy"].ids)
        rows = (row for (_, row), item in zip(table, items, strict=True) if item.id not in repeats)
        write_table(Path(output), ({k: v for k, v in row.items() if v is not None} for row in rows))
    if to_label:
        write_items(Path(to_label), shown)
    summary = {
        "n": len(items),
        "similarity": {"method": alike.name, "duplicate": alike.duplicate},
        "measures": {name: found.to_dict() for name, found in measures.items()},
        "judged": {name: found.to_dict() for name, found in judged.items()},
        "judges": spent,
        "notes": table.notes,
        "output": str(output) if output else None,
        "to_label": str(to_label) if to_label else None,
    }
    return QualityResult(summary, items)


async def _judge(project: Project, runner: Runner, items: list[Item]) -> dict[str, Measure]:
    """Each criterion goes to its certified judge, or else to the first that is given it."""
    gate = check_gate(project)
    plans = {}
    for id, certified in gate.graders.items():
        if name := certified or next(iter(project.candidates(id)), None):
            held = gate.findings[name].certificate if certified else None
            threshold = held.criteria[id].threshold if held else project.judges[name].threshold
            if isinstance(threshold, str):
                raise InputError(f"judge {name!r} has no tuned threshold until it is certified")
            plans[id] = name, held, threshold
    answers = {}
    async with runner:
        for name in dict.fromkeys(name for name, _, _ in plans.values()):
            calls = [Call(item, project.criteria_of(name)) for item in items]
            since = reusable_since(project, name)
            answers[name] = await runner.judge(name, project.judges[name], calls, not_before=since)
    judged = {}
    for id, (name, held, threshold) in plans.items():
        problems = gate.problems.get(id, [])
        answered = {answer.model for answer in answers[name] if answer.model}
        if held and (strangers := answered - set(held.models_answered)):
            problems = [f"{name}: {listing(sorted(strangers))} answered, and was not certified"]
        status = held.criteria[id].status if held and not problems else "uncertified"
        verdicts = {
            item.id: cut(answer.verdicts[id], threshold)
            for item, answer in zip(items, answers[name], strict=True)
            if item.context or id != "answerable"
        }
        judged[id] = _pass_rate(verdicts, {"judge": name, "status": status, "problems": problems})
    return judged


def _pass_rate(verdicts: dict[str, Verdict], about: dict[str, Any]) -> Measure:
    """Skips are left out, and an error is no pass."""
    tally = Counter(verdict.outcome for verdict in verdicts.values())
    about = about | {"counts": {outcome: tally[outcome] for outcome in OUTCOMES}}
    if not (total := len(verdicts) - tally["skip"]):
        return Measure(None, "it applies to no query", more=about)
    failed = [id for id, verdict in verdicts.items() if verdict.outcome == "fail"]
    detail = f"{len(failed):,} of {total:,} fail, {plural(tally['error'], 'error')}"
    flagged = (total - tally["pass"]) / total > MOST_ASTRAY
    return Measure(tally["pass"] / total, detail, flagged, failed, about)


@dataclass(frozen=True, repr=False)
class QualityResult(SummaryResult):
    """`to_frame()` has a row for each query, with the measures that find fault with it."""

    _items: list[Item]

    def _records(self) -> list[dict[str, Any]]:
        found = self._summary["measures"] | self._summary["judged"]
        ids = {name: set(about["ids"]) for name, about in found.items()}
        return [
            {"id": i.id, "query": user_text(i), "faults": [n for n in ids if i.id in ids[n]]}
            for i in self._items
        ]

    def _view(self) -> list[Block]:
        s = self._summary
        rows: list[list[str | Text]] = []
        notes = [Text(note, "quiet") for note in s["notes"]]
        for name, m in [*s["measures"].items(), *s["judged"].items()]:
            by = f"; judge {m['judge']}, {m['status']}" if "judge" in m else ""
            value = number(m["value"]) + (" flagged" if m["flagged"] else "")
            detail = (m.get("detail") or m["reason"]) + by
            rows.append([name, Text(value, "warn" if m["flagged"] else "plain"), detail])
            if m["flagged"] and m["ids"]:
                notes.append(Text(f"{name}: see {listing(m['ids'], 3)}."))
        if problems := [p for m in s["judged"].values() for p in m.get("problems", ())]:
            why = listing(dict.fromkeys(problems), 2)
            notes.append(Text(f"An uncertified judge's error rate is unknown ({why}).", "warn"))
        if s["output"]:
            dropped = plural(len(s["measures"]["redundancy"]["ids"]), "near-duplicate")
            notes.append(Text(f"Wrote {nearby(s['output'])}, without {dropped}."))
        if s["to_label"]:
            notes.append(Text(f"Wrote {nearby(s['to_label'])}, for people to label."))
        title = f"{plural(s['n'], 'query', 'queries')}, compared by {s['similarity']['method']}"
        return [Heading(title), Table(("measure", "value", "finding"), rows), *notes]

"""`axcal quality`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.formats.items import write_items
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, read_table
from axcal.generation.agent import AgentSource, read_agent
from axcal.generation.measures import judge_queries, measure, not_judged
from axcal.generation.queries import copy_rows, for_judges, read_queries
from axcal.generation.similarity import Embeddings, Similarity
from axcal.project.loading import ConfigSource, load_project
from axcal.report.results.generation import QualityResult, SimilarityUsed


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
) -> QualityResult:
    """Report on a set of queries. What is flagged is advice, and changes no exit code.

    Args:
        queries: A table with a query in each row.
        agent: The agent's definition, for the measures of scope and topics.
        config: A project whose columns apply, and whose tuning split is searched for copies.
        columns: Headers by field, such as `{"query": "Question"}`.
        judges: A config whose rubric is about queries. Needs `agent`.
        embeddings: A Hugging Face model to compare queries by, in place of TF-IDF.
        similarity: The cosine from which two queries are near-duplicates.
        output: A file for the rows, less near-duplicates.
        to_label: A file for the items as judges see them, to certify them on. Needs `agent`.
        max_calls: The most calls that the judges may make.
        max_cost: The most US dollars that they may spend.
    """
    if (judges or to_label) and not agent:
        raise InputError("judges are told what the agent is for; give its definition with --agent")
    project, panel = (load_project(c) if c else None for c in (config, judges))
    definition = read_agent(agent) if agent else None
    _check_outputs(queries, output, to_label, agent, *(p.files for p in (project, panel) if p))
    table = read_table(queries)
    items = read_queries(table, {**(project.config.columns if project else {}), **(columns or {})})
    alike = Embeddings(embeddings, similarity) if embeddings else Similarity(similarity)

    measures, judged, spent = measure(items, definition, project, alike), not_judged(), {}
    shown = [for_judges(item, definition) for item in items] if definition else []
    if panel:
        runner = panel.runner(max_calls, max_cost)
        judged |= judge_queries(panel, runner, shown)
        spent = runner.spent
    if output:
        copy_rows(table, items, Path(output), without=set(measures["redundancy"].ids))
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


def _check_outputs(queries: TableSource, output: Any, to_label: Any, *inputs: object) -> None:
    if output:
        check_output(Path(output), to_label, queries, *inputs)
        suffix = Path(queries).suffix.lower() if isinstance(queries, str | PathLike) else None
        if suffix not in (None, Path(output).suffix.lower()):
            raise InputError(f"{output}: rows are copied as they are, so end the name in {suffix}")
    if to_label:
        check_output(Path(to_label), queries, *inputs)

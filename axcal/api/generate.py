"""`axcal generate`."""

from collections import Counter
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.core.text import listing
from axcal.formats.items import stream_items, write_items
from axcal.formats.outputs import check_output
from axcal.generation.agent import AgentSource, OwnAgent, read_agent
from axcal.generation.prompts import plan
from axcal.generation.writing import Writer
from axcal.models.base import ChatModel
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.results.generation import GenerateResult, WayCounts

_RANGES = {"count": (1, 5_000), "turns": (2, 10), "attempts": (1, 20)}


def generate(
    agent: AgentSource,
    config: ConfigSource = ".",
    *,
    output: str | PathLike[str] | None = None,
    count: int = 40,
    ways: Sequence[str] = (),
    turns: int = 2,
    model: str | None = None,
    respond: str | Callable[..., Any] | None = None,
    checker: str | None = None,
    attempts: int = 3,
    seed: int | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> GenerateResult:
    """Write queries for an agent, and screened responses, to use as a config's `good` items.

    Args:
        agent: The agent's definition: a file, or a mapping of the same keys.
        config: The project whose models, rubric and store are used.
        output: The file to write the items to. With no item, none is written.
        count: How many items to make.
        ways: Of `single_turn`, `multi_turn`, `knowledge`, `topic` and `conversation`.
        turns: The user's turns in `multi_turn`, and the most in `conversation`.
        model: The writer's name under `models`. By default that of `rewrites`, or the only one.
        respond: Your own agent, a function of the messages or its `module:function`. Without it
            the writer responds too.
        checker: The name of a model that screens the responses by the rubric.
        attempts: Tries for each item before it counts as a shortfall.
        seed: Another seed gives other items. By default the config's.
        max_calls: The most calls to make.
        max_cost: The most US dollars to spend.
    """
    for name, value in {"count": count, "turns": turns, "attempts": attempts}.items():
        least, most = _RANGES[name]
        if not least <= value <= most:
            raise InputError(f"{name} is {value}; expected {least} to {most:,}")
    project, definition = load_project(config), read_agent(agent)
    if output:
        others = [file for file in project.files if file is not project.sources.get("good")]
        check_output(Path(output), agent, definition.files, *others)
        _refuse_to_replace_others_items(Path(output))
    seed = project.config.seed if seed is None else seed
    briefs = plan(definition, [ways] if isinstance(ways, str) else ways, count, seed)
    writer = Writer(
        project=project,
        runner=project.runner(max_calls, max_cost),
        agent=definition,
        model=_writing_model(project, model),
        own=OwnAgent.load(respond, project.folder) if respond else None,
        checker=project.model(checker) if checker else None,
        seed=seed,
        turns=turns,
    )
    items = writer.write(briefs, attempts)
    if output and items:
        write_items(Path(output), items)
    made = Counter(item.metadata["way"] for item in items)
    wanted = Counter(brief.way for brief in briefs)
    return GenerateResult(
        wanted=count,
        made=len(items),
        shortfall=count - len(items),
        groups=len({item.group for item in items}),
        ways={way: WayCounts(wanted=wanted[way], made=made[way]) for way in wanted},
        unusable=dict(writer.unusable.most_common()),
        models=writer.runner.spent,
        notes=writer.notes() if items else [],
        output=str(output) if output and items else None,
        items=items,
    )


def _refuse_to_replace_others_items(path: Path) -> None:
    held = stream_items(path) if path.is_file() and path.stat().st_size else ()
    if not all("query_by" in item.metadata for item in held):
        raise InputError(f"{path}: holds items that were not generated; write to another file")


def _writing_model(project: Project, name: str | None) -> ChatModel:
    names = list(project.config.models)
    if name is None and project.config.rewrites:
        name = project.config.rewrites.writer
    if name is None and len(names) != 1:
        add = "add `models: {writer: {kind: openai, model: NAME}}`"
        fix = f"choose one of {listing(names)} with --model" if names else add
        raise InputError(f"{project.document.where('models')}: which model is to write? {fix}")
    return project.model(name or names[0])

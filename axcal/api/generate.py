"""`axcal generate`."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.results import HIDDEN
from axcal.core.text import listing, plural
from axcal.degradation.vetting import model_names, same_model
from axcal.formats.documents import Document
from axcal.formats.items import stream_items, write_items
from axcal.formats.outputs import check_output
from axcal.generation.agent import AgentSource, read_agent
from axcal.generation.own_agent import OwnAgent
from axcal.generation.prompts import plan
from axcal.generation.writing import Writer, with_skips
from axcal.judges.python.judge import PythonJudge
from axcal.models.base import ChatModel
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text, dollars, nearby
from axcal.running.budget import Spend
from axcal.running.sync import run_sync

_MOST = {"count": 5_000, "turns": 10, "attempts": 20}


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
) -> "GenerateResult":
    """Write queries for an agent, and screened responses, to use as a config's `good` items.

    `model` and `checker` are names under the config's `models`. `respond` is the user's own agent,
    a function of the messages or its `module:function`; without it the model responds too.
    An item that is unusable `attempts` times is a shortfall. With no item, no file is written.
    """
    for name, value in {"count": count, "turns": turns, "attempts": attempts}.items():
        if not (least := 1 + (name == "turns")) <= value <= _MOST[name]:
            raise InputError(f"{name} is {value}; expected {least} to {_MOST[name]:,}")
    project, definition = load_project(config), read_agent(agent)
    if output:
        others = [file for file in project.files if file is not project.sources.get("good")]
        check_output(Path(output), agent, definition.files, *others)
        _refuse_to_replace_others_items(Path(output))
    seed = project.config.seed if seed is None else seed
    briefs = plan(definition, [ways] if isinstance(ways, str) else ways, count, seed)
    runner = project.runner(max_calls, max_cost)
    writer = Writer(
        agent=definition,
        model=_writing_model(project, model),
        own=_own_agent(respond, project.folder) if respond else None,
        checker=project.model(checker) if checker else None,
        criteria=project.rubric.criteria,
        ask=runner.ask,
        seed=seed,
        turns=turns,
    )
    if writer.checker and (judge := _judge_using(project, writer.checker)):
        raise InputError(
            f"the checker is the model of judge {judge!r}, which would then be measured only on "
            "responses that it passes; name another model"
        )

    async def run() -> list[Item]:
        async with runner:
            await writer.write(briefs, attempts)
        return await with_skips(project, [item for _, item in sorted(writer.items.items())])

    try:
        items = run_sync(run())
    except RunStoppedError as error:
        raise RunStoppedError(
            f"{len(writer.items):,} of {plural(count, 'item')} made and "
            f"{writer.unusable.total():,} unusable, with no file written: {error}"
        ) from None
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
        models=runner.spent,
        notes=_notes(project, writer) if items else [],
        output=str(output) if output and items else None,
        items=items,
    )


def _refuse_to_replace_others_items(path: Path) -> None:
    held = stream_items(path) if path.is_file() and path.stat().st_size else ()
    if not all("query_by" in item.metadata for item in held):
        raise InputError(f"{path}: holds items that were not generated; write to another file")


def _writing_model(project: Project, name: str | None) -> ChatModel:
    names = list(project.config.models)
    if name is None and len(names) != 1:
        add = "add `models: {writer: {kind: openai, model: NAME}}`"
        fix = f"choose one of {listing(names)} with --model" if names else add
        raise InputError(f"{project.document.where('models')}: which model is to write? {fix}")
    return project.model(name or names[0])


def _own_agent(function: object, folder: Path) -> OwnAgent:
    settings = Document({"kind": "python", "function": function}, "respond", folder)
    own = OwnAgent(code=settings.parse(PythonJudge))
    own.prepare()  # Before any query is paid for.
    return own


def _judge_using(project: Project, model: ChatModel) -> str | None:
    judges = project.judges.items()
    return next((n for n, j in judges if same_model(model_names(j), model_names(model))), None)


def _notes(project: Project, writer: Writer) -> list[str]:
    notes = ["The items are marked model-written, and never count as human evidence."]
    if not writer.checker:
        notes.append(
            "Only rules screened the responses, and a bad one left in counts against a judge that "
            "fails it. Read them, or add --checker."
        )
    if not writer.own and (judge := _judge_using(project, writer.model)):
        notes.append(f"The model of judge {judge} wrote the responses, and may favour them.")
    return notes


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
    notes: list[str]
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

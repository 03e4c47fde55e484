"""From briefs to items: write a query, get a response, screen both, and try again."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from axcal.core.errors import InputError, RunStoppedError
from axcal.core.items import Item
from axcal.core.messages import Message, as_json, as_messages
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import plural
from axcal.core.verdicts import TRUTHS, Truth
from axcal.degradation.vetting import model_names, same_model
from axcal.formats.items import find_group
from axcal.formats.transcripts.reading import read_content
from axcal.generation import prompts, screening
from axcal.generation.agent import Agent, OwnAgent
from axcal.generation.prompts import Brief
from axcal.generation.similarity import Similarity
from axcal.judges.base import Call
from axcal.models.asking import Unusable, gather_usable, within
from axcal.models.base import Ask, ChatModel, Prompt
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync

_SHOWN_AS_TAKEN = 3


@dataclass(kw_only=True)
class Writer:
    """`items` are by their brief's index. They and `unusable` stay valid if a run is stopped.

    The `checker` must pass or skip each response on all the criteria. No query nearly repeats an
    `earlier` one. `reasons` has, by index, why a brief's last attempt was thrown away.
    """

    project: Project
    runner: Runner
    agent: Agent
    model: ChatModel
    own: OwnAgent | None
    checker: ChatModel | None
    seed: int
    turns: int
    earlier: Sequence[str] = ()
    reasons: dict[int, str] = field(default_factory=dict)
    items: dict[int, Item] = field(default_factory=dict)
    unusable: Counter[str] = field(default_factory=Counter)

    def write(self, briefs: Sequence[Brief], attempts: int) -> list[Item]:
        """An item for each brief that gave a usable one within so many attempts."""
        if self.checker and (judge := _judge_using(self.project, self.checker)):
            raise InputError(
                f"the checker is the model of judge {judge!r}, which would then be measured only "
                "on responses that it passes; name another model"
            )
        try:
            run_sync(within(self.runner, self._rounds(briefs, attempts)))
            return run_sync(with_skips(self.project, [self.items[i] for i in sorted(self.items)]))
        except RunStoppedError as error:
            raise RunStoppedError(
                f"{len(self.items):,} of {plural(len(briefs), 'item')} made and "
                f"{self.unusable.total():,} unusable, with no file written: {error}"
            ) from None

    def notes(self) -> list[Note]:
        notes = [Note("generated_no_evidence")]
        if not self.checker:
            notes.append(Note("generated_unchecked"))
        if not self.own and (judge := _judge_using(self.project, self.model)):
            notes.append(Note("generated_by_judge", judge=judge))
        return notes

    async def _rounds(self, briefs: Sequence[Brief], attempts: int) -> None:
        """Work in rounds, so that what is kept never depends on which reply came first."""
        openings: dict[int, str] = {}
        for attempt in range(attempts):
            missing = [index for index in range(len(briefs)) if index not in self.items]
            draws = {index: hash((self.seed, index, attempt)) % 2**31 for index in missing}
            taken: dict[Brief, list[str]] = defaultdict(list)
            for index, query in openings.items():
                taken[briefs[index]].append(query)
            opening = {i: self._open(briefs[i], draws[i], taken[briefs[i]]) for i in missing}
            kept = [*self.earlier, *openings.values()]
            queries = self._novel(await gather_usable(opening, self._count), kept)
            finishing = {i: self._finish(i, briefs[i], queries[i], draws[i]) for i in queries}
            finished = await gather_usable(finishing, self._count)
            openings |= {index: queries[index] for index in finished}

    def _count(self, index: int, reason: str) -> None:
        self.unusable[reason] += 1
        self.reasons[index] = reason

    async def _open(self, brief: Brief, draw: int, taken: list[str]) -> str:
        prompt = prompts.query_prompt(self.agent, brief, draw, taken[-_SHOWN_AS_TAKEN:])
        reply = await self.runner.ask(self.model, prompt, draw)
        return screening.read_query(reply, prompt.user, brief.passage)

    def _novel(self, asked: dict[int, str], kept: list[str]) -> dict[int, str]:
        leaders = Similarity().leaders([*kept, *asked.values()], Similarity.duplicate)
        novel = {i: asked[i] for n, i in enumerate(asked, len(kept)) if leaders[n] == n}
        for index in asked.keys() - novel.keys():
            self._count(index, "query is a near-duplicate")
        return novel

    async def _finish(self, index: int, brief: Brief, query: str, draw: int) -> None:
        turns = [Message("user", query)]
        passage = brief.passage or self._retrieve(query)
        item = await self._respond(turns, passage, draw, answerable=brief.way == "knowledge")
        whole, sources = brief.way == "conversation", [item.context]
        for _ in range(self.turns - 1 if whole or brief.way == "multi_turn" else 0):
            so_far = [*turns, *as_messages(item.response, "assistant")]
            prompt = (prompts.next_turn_prompt if whole else prompts.follow_up_prompt)(so_far)
            query = screening.read_turn(await self.runner.ask(self.model, prompt, draw), so_far)
            if whole and re.sub(r"\W", "", query).upper() == prompts.FINISHED:
                break
            turns = [*so_far, Message("user", query)]
            passage = passage or self._retrieve(query)
            item = await self._respond(turns, passage, draw, answerable=False)
            sources.append(item.context)
        if whole and len(turns) > 1:
            item = replace(
                item,
                query=(Message("system", self.agent.instructions), turns[0]),
                response=(*turns[1:], *as_messages(item.response, "assistant")),
                context="\n\n".join(dict.fromkeys(filter(None, sources))) or None,
            )
        self.items[index] = replace(
            item,
            id=f"{brief.way}-{item.fingerprint()[:12]}",
            # Items on one passage are one group, whatever else the user's agent retrieved.
            group=find_group(replace(item, context=passage or item.context))[1],
            labels=await self._check(item),
            origin="model",
            metadata={
                "way": brief.way,
                "subject": brief.subject,
                "query_by": self.model.identity()["model"],
                "response_by": (self.own or self.model).identity()["model"],
            },
        )

    def _retrieve(self, query: str) -> str | None:
        """The passage nearest to a query that was not written from one, if any is near."""
        if not self.agent.passages:
            return None
        [row] = Similarity().rows([query], self.agent.passages)
        return self.agent.passages[row.argmax()] if row.max() >= Similarity.related else None

    async def _respond(
        self, turns: list[Message], passage: str | None, draw: int, *, answerable: bool
    ) -> Item:
        query = (Message("system", self.agent.instructions), *turns)
        if self.own:
            sent = Prompt(system="", user=json.dumps(as_json(tuple(turns))))
            reply = await self.runner.ask(self.own, sent, draw)
            if reply.problem:
                raise Unusable(reply.problem)
            said = json.loads(reply.text)
            sources = dict.fromkeys(filter(None, [passage, *said["context"]]))
            response, context = read_content(said["response"]), "\n\n".join(sources) or None
            item = Item(query=query, response=response, context=context, tools=self.agent.tools)
        else:
            prompt = prompts.response_prompt(self.agent, turns, passage)
            text = screening.clean(await self.runner.ask(self.model, prompt, draw), "response")
            item = Item(query=query, response=text, context=passage)
        sourced = bool(self.agent.passages or item.context or item.tool_calls)
        screening.screen_response(item, turns[-1].content, sourced=sourced)
        # The user's agent may know more than it shows; the model was given nothing else.
        if answerable or (sourced and not self.own):
            screening.screen_support(item, turns[-1].content, may_decline=not answerable)
        return item

    async def _check(self, item: Item) -> dict[str, Truth]:
        labels: dict[str, Truth] = {}
        if not self.checker:
            return labels
        for criterion in checked_criteria(self.project):
            labels[criterion.id] = await check(item, criterion, self.checker, self.runner.ask)
            if labels[criterion.id] == "fail":
                raise Unusable(f"response fails {criterion.id}, says the checker")
        return labels


def checked_criteria(project: Project) -> list[Criterion]:
    """Those that a good response passes."""
    return [criterion for criterion in project.rubric.criteria if criterion.kind == "pass_fail"]


async def check(item: Item, criterion: Criterion, checker: ChatModel, ask: Ask) -> Truth:
    """The checker's label for a generated response."""
    reply = await ask(checker, prompts.check_prompt(item, criterion), 0)
    word = re.sub(r"\W", "", screening.clean(reply, "checker's reply").casefold())
    for truth in TRUTHS:
        if word == truth:
            return truth
    raise Unusable("checker's reply is not pass, fail or skip")


async def with_skips(project: Project, items: list[Item]) -> list[Item]:
    """Mark where an exact check has nothing to check, since `good` would claim a pass there.

    A check's failures drop nothing: they are what certification is to count.
    """
    for name, judge in project.judges.items():
        if judge.exact:
            calls = [Call(item.blind(), project.criteria_of(name)) for item in items]
            answers = await judge.answer(calls)
            for index, (item, answer) in enumerate(zip(items, answers, strict=True)):
                skips = {id: v.outcome for id, v in answer.verdicts.items() if v.outcome == "skip"}
                items[index] = replace(item, labels={**item.labels, **skips})
    return items


def _judge_using(project: Project, model: ChatModel) -> str | None:
    judges = project.judges.items()
    return next((n for n, j in judges if same_model(model_names(j), model_names(model))), None)

"""From briefs to items: write a query, get a response, screen both, and try again."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from axcal.core.items import Item
from axcal.core.messages import Message, as_json, as_messages
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Truth
from axcal.formats.items import find_group
from axcal.formats.transcripts.reading import read_content
from axcal.generation import prompts
from axcal.generation.agent import Agent
from axcal.generation.own_agent import OwnAgent
from axcal.generation.prompts import Brief
from axcal.generation.screening import (
    Unusable,
    clean,
    read_query,
    read_turn,
    screen_response,
    screen_support,
)
from axcal.generation.similarity import Similarity
from axcal.judges.base import Call
from axcal.models.base import Ask, ChatModel, Prompt
from axcal.project.loading import Project

T = TypeVar("T")

_SHOWN_AS_TAKEN = 3


@dataclass(kw_only=True)
class Writer:
    """`items` are by their brief's index. They and `unusable` stay valid if a run is stopped.

    The `checker` must pass or skip each response on all the `criteria`.
    """

    agent: Agent
    model: ChatModel
    own: OwnAgent | None
    checker: ChatModel | None
    criteria: Sequence[Criterion]
    ask: Ask
    seed: int
    turns: int
    items: dict[int, Item] = field(default_factory=dict)
    unusable: Counter[str] = field(default_factory=Counter)

    async def write(self, briefs: Sequence[Brief], attempts: int) -> None:
        """Work in rounds, so that what is kept never depends on which reply came first."""
        openings: dict[int, str] = {}
        for attempt in range(attempts):
            draws = {
                index: hash((self.seed, index, attempt)) % 2**31
                for index in range(len(briefs))
                if index not in self.items
            }
            taken: dict[Brief, list[str]] = {}
            for index, query in openings.items():
                taken.setdefault(briefs[index], []).append(query)
            asked = await self._usable(
                {i: self._open(briefs[i], d, taken.get(briefs[i], [])) for i, d in draws.items()}
            )
            asked = self._novel(asked, list(openings.values()))
            await self._usable(
                {i: self._finish(i, briefs[i], query, draws[i]) for i, query in asked.items()}
            )
            openings |= {index: query for index, query in asked.items() if index in self.items}

    async def _usable(self, work: Mapping[int, Awaitable[T]]) -> dict[int, T]:
        # Every call is left to end before an outage is raised, so that no paid reply is lost.
        outcomes = await asyncio.gather(*work.values(), return_exceptions=True)
        self.unusable.update(str(o) for o in outcomes if isinstance(o, Unusable))
        usable = {}
        for index, outcome in zip(work, outcomes, strict=True):
            if not isinstance(outcome, BaseException):
                usable[index] = outcome
            elif not isinstance(outcome, Unusable):
                raise outcome
        return usable

    async def _open(self, brief: Brief, draw: int, taken: list[str]) -> str:
        prompt = prompts.query_prompt(self.agent, brief, draw, taken[-_SHOWN_AS_TAKEN:])
        return read_query(await self.ask(self.model, prompt, draw), prompt.user, brief.passage)

    def _novel(self, asked: dict[int, str], kept: list[str]) -> dict[int, str]:
        leaders = Similarity().leaders([*kept, *asked.values()], Similarity.duplicate)
        novel = {i: asked[i] for n, i in enumerate(asked, len(kept)) if leaders[n] == n}
        self.unusable.update(["query is a near-duplicate"] * (len(asked) - len(novel)))
        return novel

    async def _finish(self, index: int, brief: Brief, query: str, draw: int) -> None:
        turns = [Message("user", query)]
        passage = brief.passage or self._retrieve(query)
        item = await self._respond(turns, passage, draw, answerable=bool(brief.passage))
        whole, sources = brief.way == "conversation", [item.context]
        for _ in range(self.turns - 1 if whole or brief.way == "multi_turn" else 0):
            so_far = [*turns, *as_messages(item.response, "assistant")]
            prompt = (prompts.next_turn_prompt if whole else prompts.follow_up_prompt)(so_far)
            query = read_turn(await self.ask(self.model, prompt, draw), so_far)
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
            reply = await self.ask(self.own, sent, draw)
            if reply.problem:
                raise Unusable(reply.problem)
            said = json.loads(reply.text)
            sources = dict.fromkeys(filter(None, [passage, *said["context"]]))
            response, context = read_content(said["response"]), "\n\n".join(sources) or None
            item = Item(query=query, response=response, context=context, tools=self.agent.tools)
        else:
            prompt = prompts.response_prompt(self.agent, turns, passage)
            text = clean(await self.ask(self.model, prompt, draw), "response")
            item = Item(query=query, response=text, context=passage)
        sourced = bool(self.agent.passages or item.context or item.tool_calls)
        screen_response(item, turns[-1].content, sourced=sourced)
        # The user's agent may know more than it shows; the model was given nothing else.
        if answerable or (sourced and not self.own):
            screen_support(item, turns[-1].content, may_decline=not answerable)
        return item

    async def _check(self, item: Item) -> dict[str, Truth]:
        labels: dict[str, Truth] = {}
        if not self.checker:
            return labels
        for criterion in self.criteria:
            reply = await self.ask(self.checker, prompts.check_prompt(item, criterion), 0)
            word = re.sub(r"\W", "", clean(reply, "checker's reply").casefold())
            if word == "fail":
                raise Unusable(f"response fails {criterion.id}, says the checker")
            if word not in ("pass", "skip"):
                raise Unusable("checker's reply is not pass, fail or skip")
            labels[criterion.id] = "pass" if word == "pass" else "skip"
        return labels


async def with_skips(project: Project, items: list[Item]) -> list[Item]:
    """Mark where an exact check has nothing to check, since `good` would claim a pass there.

    A check's failures drop nothing: they are what certification is to count.
    """
    for name, judge in project.judges.items():
        if judge.exact:
            answers = await judge.answer(
                [Call(i.blind(), project.criteria_of(name)) for i in items]
            )
            for index, (item, answer) in enumerate(zip(items, answers, strict=True)):
                skips = {id: v.outcome for id, v in answer.verdicts.items() if v.outcome == "skip"}
                items[index] = replace(item, labels={**item.labels, **skips})
    return items

"""The `good` items of a project that names an `agent`: which are wanted, and which are missing."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.messages import Message
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.degradation.planting import FLOOR, RecipeCounts
from axcal.degradation.rewrites import Rewriter
from axcal.formats.items import find_group
from axcal.generation import prompts
from axcal.generation.agent import Agent, OwnAgent, read_agent
from axcal.generation.mode_variants import groups_needed
from axcal.generation.prompts import Brief
from axcal.generation.queries import user_text
from axcal.generation.tried import WrittenFile
from axcal.generation.writing import Writer, check, checked_criteria, with_skips
from axcal.models.asking import gather_usable, within
from axcal.models.base import ChatModel, Prompt
from axcal.project.loading import Project
from axcal.running.runner import Runner, run_sync

_ATTEMPTS = 3


def knowledge_note(agent: Agent, needed: int) -> list[Note]:
    """Whether the knowledge gives enough independent groups. With none, each query is its own."""
    if not agent.passages:
        return []
    if len(agent.passages) >= needed:
        return [Note("knowledge_enough", passages=len(agent.passages), needed=needed)]
    return [Note("knowledge_too_little", passages=len(agent.passages), needed=needed)]


class GoodItems:
    """One item for each passage, up to the groups needed, and some on the topics and rules.

    A generated row goes when what it was written from does. Rows that a person added stay.
    """

    def __init__(self, project: Project, path: Path, models: Rewriter) -> None:
        self._project, self._writer, self._checker = project, models.writer, models.checker
        self._agent = read_agent(project.folder / str(project.config.agent))
        respond = project.config.respond
        self._own = OwnAgent.load(respond, project.folder) if respond else None
        self.file = WrittenFile(path, [self._writer, self._checker, self._own])
        if self.file.items and not any(map(_key_of, self.file.items)):
            raise InputError(
                f"{project.document.where('agent')}: with an `agent`, certify writes `good`, but "
                f"{path.name} holds other items; name a new file, or remove `agent`"
            )
        needed = groups_needed(map(project.config.policy.of, project.rubric.ids))
        self.notes = knowledge_note(self._agent, needed)
        self._briefs = self._wanted(needed)
        self.items = [i for i in self.file.items if _key_of(i) in (None, *self._briefs)]
        self.file.tried |= dict.fromkeys(filter(None, map(_key_of, self.items)))

    @property
    def counts(self) -> RecipeCounts:
        counts = RecipeCounts()
        for reason in self.file.tried.values():
            counts.count(reason)
        return counts

    def stand_ins(self) -> list[Item]:
        """An item like each that is missing, by which to forecast the calls and the bounds."""
        items = []
        for key, brief in self._missing().items():
            filler = " ".join(digest([key, n])[:6] for n in range(24))
            query = Message("system", self._agent.instructions), Message("user", digest(key))
            response = f"{brief.passage or ''} {filler}"[-400:]
            item = Item(query=query, context=brief.passage, response=response, origin="model")
            items.append(replace(item, id=digest(key)[:12], group=find_group(item)[1]))
        return items

    def calls(self) -> Iterator[tuple[ChatModel, Prompt]]:
        """Those that are left, if every reply is usable."""
        new = self.stand_ins()
        for brief in self._missing().values():
            yield self._writer, prompts.query_prompt(self._agent, brief, 0, [])
            asked = [Message("user", brief.about)]
            answering = prompts.response_prompt(self._agent, asked, brief.passage)
            yield self._own or self._writer, answering
        criteria = checked_criteria(self._project)
        checks = [*self._unchecked(), *((item, c) for item in new for c in criteria)]
        if self._checker:
            yield from ((self._checker, prompts.check_prompt(*pair)) for pair in checks)

    def write(self, new_runner: Callable[[], Runner]) -> list[Path]:
        """Make what is missing. Gives the files that changed."""
        if self._checker and self._unchecked():
            run_sync(within(own := new_runner(), self._check_again(self._checker, own)))
        if missing := self._missing():
            self._generate(missing, new_runner())
        return self.file.save(self.items, self._briefs)

    def _wanted(self, count: int) -> dict[str, Brief]:
        agent, config = self._agent, self._project.config
        if agent.passages:
            every = prompts.plan(agent, ["knowledge"], len(agent.passages), config.seed)
            briefs = sorted(every, key=lambda brief: digest([config.seed, brief.passage]))[:count]
            briefs += prompts.plan(agent, ["topic"], FLOOR, config.seed)
        else:
            briefs = prompts.plan(agent, ["single_turn", "topic"], count, config.seed)
        met: Counter[str] = Counter()
        wanted = {}
        for brief in briefs:
            made_from = [agent.instructions, brief.about, brief.passage, config.respond]
            met[name := f"{brief.way}-{digest([*made_from, config.seed])[:12]}"] += 1
            wanted[f"{name}-{met[name]}"] = brief
        return wanted

    def _missing(self) -> dict[str, Brief]:
        return {key: brief for key, brief in self._briefs.items() if key not in self.file.tried}

    def _generate(self, missing: dict[str, Brief], runner: Runner) -> None:
        writer = Writer(
            project=self._project,
            runner=runner,
            agent=self._agent,
            model=self._writer,
            own=self._own,
            checker=self._checker,
            seed=self._project.config.seed,
            turns=2,
            earlier=[user_text(item) for item in self.items],
        )
        items = writer.write(list(missing.values()), _ATTEMPTS)
        made = dict(zip(sorted(writer.items), items, strict=True))
        for index, key in enumerate(missing):
            self.file.tried[key] = None if index in made else writer.reasons[index]
            if item := made.get(index):
                metadata = {**item.metadata, "brief": key, "checked": self._stamps(item)}
                self.items.append(replace(item, metadata=metadata))

    def _stamps(self, item: Item) -> dict[str, str]:
        """By criterion, a digest of the wording and the text that the checker's label is about."""
        criteria = checked_criteria(self._project) if self._checker else ()
        return {c.id: digest([c.wording(), item.fingerprint()])[:12] for c in criteria}

    def _unchecked(self) -> list[tuple[Item, Criterion]]:
        """`good` presumes a pass, so a new wording or an edited item needs the checker again."""
        return [
            (item, self._project.rubric[id])
            for item in filter(_key_of, self.items)
            for id, stamp in self._stamps(item).items()
            if dict(item.metadata.get("checked") or {}).get(id) != stamp
        ]

    async def _check_again(self, checker: ChatModel, runner: Runner) -> None:
        """An item that now fails is labelled so. One that the checker cannot label is dropped."""
        pairs, items = self._unchecked(), {item.id: item for item in self.items}
        dropped = set()

        def drop(index: int, reason: str) -> None:
            dropped.add(pairs[index][0].id)
            self.file.tried[str(_key_of(pairs[index][0]))] = reason

        work = {n: check(item, c, checker, runner.ask) for n, (item, c) in enumerate(pairs)}
        for index, truth in (await gather_usable(work, drop)).items():
            item, criterion = items[pairs[index][0].id], pairs[index][1]
            labels = {id: x for id, x in item.labels.items() if id in self._project.rubric.ids}
            metadata = {**item.metadata, "checked": self._stamps(item)}
            items[item.id] = replace(item, labels=labels | {criterion.id: truth}, metadata=metadata)
        kept = [item for id, item in items.items() if id not in dropped]
        self.items = await with_skips(self._project, kept)


def _key_of(item: Item) -> str | None:
    return item.metadata.get("brief")

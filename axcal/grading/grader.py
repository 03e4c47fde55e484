"""Grading under certificates: the certified judge, threshold and model for each criterion."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import astuple
from itertools import islice

from axcal.certificates.freshness import reusable_since
from axcal.certificates.gate import check_gate
from axcal.core.errors import NotCertifiedError
from axcal.core.items import Item
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, cut
from axcal.judges.jobs import jobs_of
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner

_CHUNK = 5_000
_CHUNK_OF_A_JOB = 50_000
"""Items held in memory at once. A batch job can take a day, so it gets as many as it can hold."""


class Grader:
    """Raises NotCertifiedError, with no call made, unless every criterion is covered.

    `judges` names the judge of each criterion, and `certificates` holds its certificate.
    `repeats` numbers the equal items, by id, that are each to get a call of their own.
    """

    def __init__(
        self,
        project: Project,
        judge: str | None = None,
        *,
        require: str = "provisional",
        fresh: bool = False,
    ):
        gate = check_gate(project, judge, require=require)
        self.project = project
        self.certificates = gate.certificates()
        self.judges = {id: name for id, name in gate.graders.items() if name}
        self._held = {self.judges[id]: held for id, held in self.certificates.items()}
        self._since = {name: reusable_since(project, name, fresh) for name in self._held}
        self._started = time.time()
        self.repeats: dict[str, int] = {}

    def estimate(self, items: Iterable[Item], runner: Runner) -> dict[str, Spend]:
        spends = {name: Spend() for name in self._held}
        for chunk in self._chunks(items):
            for name, total in spends.items():
                judge, calls = self.project.judges[name], self._calls(name, chunk)
                part = runner.estimate(judge, calls, not_before=self._since[name])
                sums = zip(astuple(total), astuple(part), strict=True)
                spends[name] = Spend(*(None if None in pair else sum(pair) for pair in sums))  # type: ignore[arg-type]
        return spends

    async def grade(
        self, items: Iterable[Item], count: int, runner: Runner
    ) -> AsyncIterator[tuple[Item, dict[str, Verdict]]]:
        """Each item in turn, with its verdict for each criterion."""
        cuts = {id: held.criteria[id].threshold for id, held in self.certificates.items()}
        for name in self._held:
            runner.expect(name, count)
        async with runner:
            for chunk in self._chunks(items):
                found = await asyncio.gather(*(self._ask(n, chunk, runner) for n in self._held))
                answers = dict(zip(self._held, found, strict=True))
                for row, item in enumerate(chunk):
                    given = {id: answers[n][row].verdicts[id] for id, n in self.judges.items()}
                    yield item, {id: cut(verdict, cuts[id]) for id, verdict in given.items()}

    async def _ask(self, name: str, items: list[Item], runner: Runner) -> list[Answer]:
        judge, calls = self.project.judges[name], self._calls(name, items)
        certified = self._held[name].models_answered

        def uncertified(answer: Answer) -> bool:
            return answer.model is not None and answer.model not in certified

        def watch(answer: Answer) -> None:
            if uncertified(answer) and answer.at >= self._started:
                raise NotCertifiedError(
                    f"judge {name!r} was certified with the model {listing(certified) or 'unnamed'}"
                    f", but {answer.model} answered; pin the model, or run "
                    f"`{self.project.command('certify', '--fresh')}`"
                )

        answers = await runner.judge(name, judge, calls, not_before=self._since[name], watch=watch)
        # An earlier run may have stored another model's answers before it was stopped.
        if stale := [index for index, answer in enumerate(answers) if uncertified(answer)]:
            again = [calls[index] for index in stale]
            asked = await runner.judge(name, judge, again, not_before=self._started, watch=watch)
            for index, answer in zip(stale, asked, strict=True):
                answers[index] = answer
        return answers

    def _calls(self, name: str, items: list[Item]) -> list[Call]:
        # The judge is asked what it was asked when certified, though another may grade a part.
        criteria, judge = self.project.criteria_of(name), self.project.judges[name]
        repeats = {} if judge.deterministic or judge.sees_ids else self.repeats
        return [Call(item, criteria, repeats.get(item.id, 0)) for item in items]

    def _chunks(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        as_jobs = any(jobs_of(self.project.judges[name]) for name in self._held)
        rest = iter(items)
        while chunk := list(islice(rest, _CHUNK_OF_A_JOB if as_jobs else _CHUNK)):
            yield chunk

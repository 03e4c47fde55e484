"""Grading under certificates: the certified judge, threshold and model for each criterion."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat

from axcal.certificates.findings import unanswered
from axcal.certificates.freshness import fresh_run, fresh_starts, reusable_since
from axcal.certificates.gate import Requirements, check_gate
from axcal.certificates.ledger import Ledger
from axcal.certificates.recorded import refuse_other_text
from axcal.core.errors import NotCertifiedError
from axcal.core.items import Item
from axcal.core.policy import Thresholds
from axcal.core.profile import Profile
from axcal.core.rubric import Criterion, criterion_of
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.grading.named import NamedResponses
from axcal.grading.sealed import SealedLabels
from axcal.judges.base import Answer, Call, Judge, cut
from axcal.judges.combined.base import CombinedJudge, sends_jobs
from axcal.judges.combined.cascade import among
from axcal.judges.outcomes import confidence_of
from axcal.judges.recorded import RecordedJudge
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner
from axcal.running.streaming import answered, chunk_sizes
from axcal.stats.bounds import lower_bound

_FALSE_FAILS_UNMEASURED = 0.25

_CHUNK = 5_000
_CHUNK_OF_A_JOB = 50_000
"""Items held in memory at once. A batch job can take a day, so it gets as many as it can hold."""
MOST_HELD = 3 * _CHUNK
"""A run holds three chunks at a time, so it may as well hold a table of that size whole."""


class Grader:
    """Grades with each criterion's certified judge. Raises NotCertifiedError if one has none.

    `judges` names the judge of each criterion, and `certificates` holds its certificate.
    `repeats` numbers equal items that are each to get a call of their own, by `id(item)`.

    A certificate that spot checks withdrew still grades the release whose labels did that, since
    they decide it. So before it grades, a grader has to `admit` the release.
    """

    def __init__(
        self,
        project: Project,
        judge: str | None,
        required: Requirements,
        command: str,
        *,
        fresh: bool = False,
        judge_only: bool = False,
    ):
        gate = self._gate = check_gate(project, judge, required)
        if not gate.open and not judge_only:
            gate = check_gate(project, judge, replace(required, spot_checks=False))
        if not gate.open:
            self._gate.demand()
        self._admitted = self._gate.open
        self.project, self.warnings = project, gate.warnings
        self.certificates = gate.covering
        self.judges = {id: name for id, name in gate.graders.items() if name}
        self.repeats: dict[int, int] = {}
        self.sealed = SealedLabels(project)
        self._left_out: set[str] = set()
        self._by_judge = {
            self.judges[id]: certificate for id, certificate in self.certificates.items()
        }
        self._command, self._fresh = (
            command,
            fresh_starts(project, [*self._by_judge], command, fresh),
        )
        self._since = {
            n: max(reusable_since(project, n), self._fresh.get(n, 0)) for n in self._by_judge
        }
        self._started = time.time()
        self._named = {
            n: NamedResponses(project, _tables(project.judges[n])) for n in self._by_judge
        }

    @property
    def criteria(self) -> list[Criterion]:
        return [self.project.rubric[id] for id in self.judges]

    def admit(self, *releases: str) -> None:
        """Raise NotCertifiedError if the labels of some other release withdrew a certificate."""
        findings = [] if self._admitted else Ledger(self.project).findings
        for id, certificate in self.certificates.items():
            if (found := unanswered(findings, certificate, id)) and found.release not in releases:
                self._gate.demand()
        self._admitted = True

    def refuse_reused_id(self, item: Item) -> None:
        for name, certificate in self._by_judge.items():
            refuse_other_text(certificate, item, known=self._named[name].is_another(item))

    def keep_ids(self) -> None:
        for named in self._named.values():
            named.keep()

    def leave_out(self, ids: Collection[str]) -> None:
        """Grade without these criteria, none of which passes or fails, and so shares no call."""
        self.judges = {id: name for id, name in self.judges.items() if id not in ids}
        self.certificates = {id: self.certificates[id] for id in self.judges}
        self._left_out |= {*ids}

    def policy(self, criterion: str) -> Thresholds:
        return self.project.config.policy.of(criterion)

    def exact(self, criterion: str) -> bool:
        """True for an exact check, unless the certificate's labels show that it errs."""
        rates = self.certificates[criterion].criteria[criterion].rates or {}
        right = all(rate == 1 for rate, _ in rates.values())
        return right and self.project.judges[self.judges[criterion]].exact

    def false_fails(self, criterion: str) -> float:
        """The largest share of good items that the judge fails, by its certificate."""
        if rates := self.certificates[criterion].criteria[criterion].rates:
            return 1 - lower_bound(*rates["good_passed"], 1 - self.policy(criterion).confidence)
        return 1.0 if self.project.rubric[criterion].kind == "classes" else _FALSE_FAILS_UNMEASURED

    @property
    def profiles(self) -> dict[str, Profile | None]:
        """What each judge was certified on."""
        return {name: certificate.profile for name, certificate in self._by_judge.items()}

    def estimate(self, items: Iterable[Item], runner: Runner) -> dict[str, Spend]:
        spends = {name: Spend() for name in self._by_judge}
        for chunk in self._chunks(items):
            for name, total in spends.items():
                judge, calls = self.project.judges[name], self._calls(name, chunk)
                total.add(runner.estimate(judge, calls, not_before=self._since[name]))
        return spends

    async def grade(
        self, items: Iterable[Item], count: int, runner: Runner
    ) -> AsyncIterator[tuple[Item, dict[str, Verdict]]]:
        """Each item in turn, with its verdict on each of the criteria's questions."""
        self.admit()
        criteria = self.criteria
        for name in self._by_judge:
            runner.expect(name, count)
        with fresh_run(self.project, self._fresh, self._command, runner):
            async with runner:
                ask = partial(self._ask_all, runner=runner)
                sizes = self._chunk_sizes(count, at_hand=isinstance(items, list))
                async for chunk, answers in answered(items, ask, sizes):
                    for row, item in enumerate(chunk):
                        given = {
                            question.id: answers[self.judges[c.id]][row].verdicts[question.id]
                            for c in criteria
                            for question in c.questions(item)
                        }
                        yield item, {id: self._settled(criterion_of(id), given[id]) for id in given}

    def _settled(self, criterion: str, verdict: Verdict) -> Verdict:
        """A verdict at the certified threshold, with its confidence."""
        judge = self.project.judges[self.judges[criterion]]
        threshold = self.certificates[criterion].criteria[criterion].threshold
        confidence = confidence_of(judge, [verdict], threshold)
        return replace(cut(verdict, threshold), confidence=confidence)

    async def _ask_all(self, items: list[Item], runner: Runner) -> dict[str, list[Answer]]:
        asked = (self._ask(name, items, runner) for name in self._by_judge)
        return dict(zip(self._by_judge, await asyncio.gather(*asked), strict=True))

    async def _ask(self, name: str, items: list[Item], runner: Runner) -> list[Answer]:
        judge, calls = self.project.judges[name], self._calls(name, items)
        certified = self._by_judge[name].models_answered

        def uncertified(answer: Answer) -> bool:
            return answer.model is not None and not among(answer.model, certified)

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
        criteria = tuple(c for c in self.project.criteria_of(name) if c.id not in self._left_out)
        judge = self.project.judges[name]
        repeats = {} if judge.deterministic or judge.sees_ids else self.repeats
        return [Call(item, criteria, repeats.get(id(item), 0)) for item in items]

    def _chunks(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        rest, most = iter(items), _CHUNK_OF_A_JOB if self._sends_jobs else _CHUNK
        while chunk := list(islice(rest, most)):
            yield chunk

    def _chunk_sizes(self, count: int, *, at_hand: bool) -> Iterator[int]:
        if self._sends_jobs:
            return repeat(_CHUNK_OF_A_JOB)
        # A file that has grown since it was counted is read to its end, and not cut in silence.
        sizes = chunk_sizes(count, MOST_HELD if at_hand else _CHUNK, at_hand=at_hand)
        return chain(sizes, repeat(_CHUNK))

    @property
    def _sends_jobs(self) -> bool:
        return any(sends_jobs(self.project.judges[name]) for name in self._by_judge)


def _tables(judge: Judge) -> list[object]:
    """Those in which it looks verdicts up."""
    if isinstance(judge, CombinedJudge):
        return [table for member in judge.judges for table in _tables(member)]
    return [judge.table] if isinstance(judge, RecordedJudge) else []

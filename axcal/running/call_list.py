"""One list of calls for one judge, and its answers as they come from the store or the service."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from time import time

from axcal.core.digest import digest
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.judges.jobs import jobs_of
from axcal.models.base import Usage
from axcal.running.budget import Spend
from axcal.running.store import Store, dump, key_of, load_answer

log = logging.getLogger(__name__)


class CallList:
    """`seen` is told each answer once for every call that it belongs to."""

    def __init__(
        self,
        judge: Judge,
        calls: Sequence[Call],
        store: Store,
        spend: Spend,
        *,
        not_before: float = 0.0,
        seen: Callable[[Answer], None] = lambda answer: None,
    ) -> None:
        if any(call.item.images for call in calls):
            judge.prepare_for_images()
        self.judge = judge
        self.store = store
        self.spend = spend
        self.not_before = not_before
        self.identity = key_of(judge.request_identity())
        self.answers: list[Answer | None] = [None] * len(calls)
        self._calls = calls
        self._seen = seen
        self._versions = judge.versions()
        self._in_jobs = jobs_of(judge) is not None
        self._waiting: dict[str, list[int]] = {}
        self._parts: dict[int, dict[str, Answer]] = {}

    def scan(self) -> Iterator[tuple[str, Call] | None]:
        """For each call: its key and its blind form if it has to be made, and otherwise None.

        Lazy, so that the first requests are on their way while later ones are still being keyed.
        """
        for index, call in enumerate(self._calls):
            if not self.judge.sees_ids:
                call = call.blind()
            key = self._key(call)
            if not (parts := self._by_criterion(call)):
                yield self._need(key, call, index)
                continue
            self._parts[index], whole = {}, self._stored(key, call)
            for key, part in parts.items():
                yield self._need(key, part, index, whole and _part_of(whole, part))

    def name(self, key: str) -> str:
        """What a message calls the item of a call that is still to be answered."""
        index = self._waiting[key][0]
        id = self._calls[index].item.id
        return f"item {shorten(id)!r}" if id else f"item {index + 1}"

    def reuse(self, key: str, call: Call, otherwise: Answer | None = None) -> bool:
        """Take the answer from the store, or `otherwise` if that is newer."""
        found = filter(None, (self._stored(key, call), otherwise))
        answer = max(found, key=lambda answer: answer.at, default=None)
        if answer is None:
            return False
        self.spend.reused += 1
        self._fill(key, replace(answer, cost=self.judge.cost_of(answer.usage)))
        return True

    def record(self, answers: Mapping[str, Answer], at: float, seconds: float) -> None:
        """Store new answers, all of them before `seen` has the chance to raise."""
        stamped = {key: self._stamp(answer, at, seconds) for key, answer in answers.items()}
        self.store.put((key, at, dump(answer)) for key, answer in stamped.items())
        for key, answer in stamped.items():
            self._fill(key, answer)

    def record_outage(self, key: str, call: Call, reason: str) -> None:
        """Give a call that kept failing an error for this run. The next one asks again."""
        answer = self._stamp(Answer.refused(call, reason), time(), 0.0)
        self.store.unsaved[key] = dump(answer)
        log.warning(Note("item_kept_failing", item=self.name(key)))
        self._fill(key, answer)

    def divide(
        self, key: str, call: Call, some: Answer
    ) -> Iterator[tuple[str, Call, Answer | None]]:
        """Replace a call by one for each criterion. Yields each with its share of `some`."""
        places = self._waiting.pop(key)
        self._parts |= {index: {} for index in places}
        for key, part in self._split(call).items():
            self._waiting.setdefault(key, []).extend(places)
            answered = part.criteria[0].id in some.verdicts
            yield key, part, _part_of(some, part) if answered else None

    def _key(self, call: Call) -> str:
        return key_of(self.identity, self.judge.request(call), call.repeat)

    def _split(self, call: Call) -> dict[str, Call]:
        parts = (replace(call, criteria=(criterion,)) for criterion in call.criteria)
        return {self._key(part): part for part in parts}

    def _by_criterion(self, call: Call) -> dict[str, Call]:
        """A call for each criterion, where each is paid for. A job takes them together at first."""
        if len(call.criteria) < 2 or not self.judge.per_criterion or self.judge.free:
            return {}
        parts = self._split(call)
        together = self._in_jobs and not any(self._stored(*part) for part in parts.items())
        return {} if together else parts

    def _need(
        self, key: str, call: Call, index: int, otherwise: Answer | None = None
    ) -> tuple[str, Call] | None:
        places = self._waiting.setdefault(key, [])
        places.append(index)
        if len(places) > 1:
            self.spend.reused += 1
        return None if len(places) > 1 or self.reuse(key, call, otherwise) else (key, call)

    def _stored(self, key: str, call: Call) -> Answer | None:
        """The stored answer, as today's code reads it."""
        stored = self.store.get(key, load_answer, self.not_before)
        if not stored or (
            _above_1(stored.versions) == _above_1(self._versions)
            and not self.judge.outdated(call, stored)
        ):
            return stored
        answer = self.judge.reread(call, stored)
        if answer and answer is not stored:
            answer = self._stamp(replace(answer, usage=stored.usage), stored.at, stored.seconds)
        return answer

    def _stamp(self, answer: Answer, at: float, seconds: float) -> Answer:
        cost = self.judge.cost_of(answer.usage)
        return replace(answer, at=at, seconds=seconds, cost=cost, versions=self._versions)

    def _fill(self, key: str, given: Answer) -> None:
        for index in self._waiting.pop(key, ()):
            answer, criteria = given, self._calls[index].criteria
            if (parts := self._parts.get(index)) is not None:
                parts |= dict.fromkeys(given.verdicts, given)
                if len(parts) < len(criteria):
                    continue
                answer = Answer.joined([parts[criterion.id] for criterion in criteria])
                del self._parts[index]
            self.answers[index] = answer
            self._seen(answer)


def _part_of(whole: Answer, part: Call) -> Answer:
    """One criterion's verdict. The first criterion carries what the whole call took."""
    id = part.criteria[0].id
    answer = replace(whole, verdicts={id: whole.verdicts[id]})
    if id == next(iter(whole.verdicts)):
        return answer
    return replace(answer, usage=whole.usage and Usage(), seconds=0.0)


def _above_1(versions: Mapping[str, int]) -> dict[str, int]:
    return {name: version for name, version in versions.items() if version != 1}


def oldest_allowed(judge: Judge, not_before: float, replaced: Mapping[str, float]) -> float:
    """`replaced` has a later time for some judges, by the hash of their identity."""
    return max(not_before, replaced.get(digest(judge.identity()), 0.0)) if replaced else not_before


def look_up(
    judge: Judge,
    calls: Sequence[Call],
    store: Store,
    spend: Spend,
    not_before: float,
    replaced: Mapping[str, float],
) -> list[Answer | None]:
    """The stored answers. What the other calls are expected to take is added to `spend`."""
    not_before = oldest_allowed(judge, not_before, replaced)
    if isinstance(judge, CombinedJudge):
        stored = partial(
            look_up, store=store, spend=spend, not_before=not_before, replaced=replaced
        )
        return judge.answers_from(calls, stored)
    call_list = CallList(judge, calls, store, spend, not_before=not_before)
    for key, call in filter(None, call_list.scan()):
        if store.job(key, not_before):
            spend.reused += 1
        else:
            usage = judge.expected_usage(call)
            spend.add(Spend.of_call(usage, judge.cost_of(usage)))
    return call_list.answers

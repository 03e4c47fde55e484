"""One list of calls for one judge, and its answers as they come from the store or the service."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import CombinedJudge
from axcal.running.budget import Spend
from axcal.running.dispatcher import Pricing
from axcal.running.records import dump, identity_key, key_of, load_answer
from axcal.running.store import Store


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
        self.judge = judge
        self.store = store
        self.spend = spend
        self.not_before = not_before
        self.identity = identity_key(judge)
        self.answers: list[Answer | None] = [None] * len(calls)
        self._calls = calls
        self._seen = seen
        self._pricing = Pricing(judge)
        self._versions = judge.versions()
        self._waiting: dict[str, list[int]] = {}

    def scan(self) -> Iterator[tuple[str, Call] | None]:
        """For each call: its key and its blind form if it has to be made, and otherwise None.

        Lazy, so that the first requests are on their way while later ones are still being keyed.
        """
        for index, call in enumerate(self._calls):
            if not self.judge.sees_ids:
                call = Call(call.item.blind(), call.criteria, call.repeat)
            key = key_of(self.identity, self.judge.request(call), call.repeat)
            places = self._waiting.setdefault(key, [])
            places.append(index)
            if len(places) > 1:
                self.spend.reused += 1
            yield None if len(places) > 1 or self.reuse(key, call) else (key, call)

    def reuse(self, key: str, call: Call) -> bool:
        """Take the answer from the store, if it is there, as today's code reads it."""
        answer = stored = self.store.get(key, load_answer, self.not_before)
        if stored and _raised(stored.versions) != _raised(self._versions):
            answer = self.judge.reread(call, stored)
            if answer and answer is not stored:
                kept = replace(answer, usage=stored.usage)
                answer = self._stamp(kept, stored.at, stored.seconds)
        if answer is None:
            return False
        self.spend.reused += 1
        self._fill(key, replace(answer, cost=self._pricing.of(answer.usage)))
        return True

    def record(self, answers: Mapping[str, Answer], at: float, seconds: float) -> None:
        """Store new answers, all of them before `seen` has the chance to raise."""
        stamped = {key: self._stamp(answer, at, seconds) for key, answer in answers.items()}
        self.store.put((key, at, dump(answer)) for key, answer in stamped.items())
        for key, answer in stamped.items():
            self._fill(key, answer)

    def _stamp(self, answer: Answer, at: float, seconds: float) -> Answer:
        cost = self._pricing.of(answer.usage)
        return replace(answer, at=at, seconds=seconds, cost=cost, versions=self._versions)

    def _fill(self, key: str, answer: Answer) -> None:
        for index in self._waiting.pop(key):
            self.answers[index] = answer
            self._seen(answer)


def _raised(versions: Mapping[str, int]) -> dict[str, int]:
    return {name: version for name, version in versions.items() if version != 1}


def look_up(
    judge: Judge, calls: Sequence[Call], store: Store, spend: Spend, not_before: float
) -> list[Answer | None]:
    """The stored answers. What the other calls are expected to take is added to `spend`."""
    if isinstance(judge, CombinedJudge):
        steps = judge.steps(calls)
        try:
            asked = next(steps)
            while True:
                asked = steps.send([look_up(*own, store, spend, not_before) for own in asked])
        except StopIteration as done:
            return list(done.value)
    call_list, pricing = CallList(judge, calls, store, spend, not_before=not_before), Pricing(judge)
    for key, call in filter(None, call_list.scan()):
        if store.job(key, not_before):
            spend.reused += 1
        else:
            usage = judge.expected_usage(call)
            spend.add(usage, pricing.of(usage))
    return call_list.answers

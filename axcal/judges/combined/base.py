"""A judge that is made of other judges."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from pydantic import Field

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge, cut
from axcal.judges.jobs import jobs_of
from axcal.judges.outcomes import confidence_of

Answers: TypeAlias = list[Answer | None]
Steps: TypeAlias = Generator[list[tuple[Judge, list[Call]]], list[Answers], Answers]


class CombinedJudge(Judge):
    """Its members' calls are stored and priced like any others."""

    members: tuple[Any, ...] = Field(
        min_length=1, description="Names of other judges, or judges written out in place."
    )
    threshold: None = Field(default=None, description="Not set here: each member has its own.")

    _named: list[tuple[str, Judge]]

    def set_members(self, members: Sequence[tuple[str, Judge]]) -> None:
        """Take the judges that `members` describes, each with its name."""
        self._named = list(members)

    @abstractmethod
    def steps(self, calls: Sequence[Call]) -> Steps:
        """Yields members with their calls, is sent their answers, and returns its own.

        When only the store is asked, an answer that it lacks is None, and so is any that needs it.
        """

    async def answer(self, calls: Sequence[Call]) -> list[Answer]:
        raise NotImplementedError("the scheduler asks each member, through `steps`")

    def answers_from(
        self, calls: Sequence[Call], stored: Callable[[Judge, list[Call]], Answers]
    ) -> Answers:
        """Its answers, as far as its members' `stored` ones give them."""
        steps = self.steps(calls)
        try:
            asked = next(steps)
            while True:
                asked = steps.send([stored(member, own) for member, own in asked])
        except StopIteration as done:
            return list(done.value)

    def joint_answer(
        self, asked: Sequence[tuple[Judge, Answer]], verdicts: dict[str, Verdict]
    ) -> Answer:
        """These verdicts, with the tokens, cost and models of the members' answers behind them."""
        answers, versions = [answer for _, answer in asked], self.versions()
        for judge, answer in asked:
            for part in judge.versions():
                versions[part] = min(versions[part], answer.versions.get(part, 1))
        # A member that failed before its model was named leaves the set of models unknown.
        unknown = any(answer.errors and not answer.model for answer in answers)
        models = dict.fromkeys(answer.model for answer in answers if answer.model)
        return replace(
            Answer.joined(answers),
            verdicts=verdicts,
            model=None if unknown else " + ".join(models) or None,
            raw=None,
            problem=None,
            logprobs=(),
            seconds=max(answer.seconds for answer in answers),
            versions=versions,
        )

    @property
    def judges(self) -> list[Judge]:
        return [judge for _, judge in self._named]

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self._named]

    def identity(self) -> dict[str, Any]:
        members = [judge.identity() | {"threshold": judge.threshold} for judge in self.judges]
        return {"kind": self.kind, "members": members}

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        """The criteria that every member is given."""
        covered = super().covers(criteria)
        for name, judge in self._named:
            theirs = judge.covers(criteria)
            if self.criteria and (lacking := [c.id for c in covered if c not in theirs]):
                raise InputError(
                    f"{self.kind} member {name} is not given the criterion {lacking[0]!r}"
                )
            covered = tuple(c for c in covered if c in theirs)
        return covered

    def caveats(self) -> list[Note]:
        found = [(name, note) for name, judge in self._named for note in judge.caveats()]
        return [Note("about", subject=name, note=note) for name, note in dict.fromkeys(found)]

    def prompt_text(self) -> str:
        return "\n\n".join(filter(None, (judge.prompt_text() for judge in self.judges)))

    def learned_from(self) -> frozenset[str]:
        return frozenset().union(*(judge.learned_from() for judge in self.judges))

    def recorded_rows(self) -> Mapping[str, object]:
        tables = [judge.recorded_rows() for judge in self.judges]
        return {id: [rows.get(id) for rows in tables] for id in set[str]().union(*tables)}

    def versions(self) -> dict[str, int]:
        return {name: n for judge in self.judges for name, n in judge.versions().items()}

    def can_answer(self, call: Call) -> bool:
        return all(judge.can_answer(call) for judge in self.judges)

    def prepare(self) -> None:
        for judge in self.judges:
            judge.prepare()

    @property
    def per_criterion(self) -> bool:
        return all(judge.per_criterion for judge in self.judges)

    @property
    def deterministic(self) -> bool:
        return all(judge.deterministic for judge in self.judges)

    @property
    def free(self) -> bool:
        return all(judge.free for judge in self.judges)

    @property
    def sees_ids(self) -> bool:
        return any(judge.sees_ids for judge in self.judges)


def vote(member: Judge, answer: Answer, criterion: str) -> Verdict:
    """A member's verdict at its own threshold, with its confidence."""
    verdict = answer.verdicts[criterion]
    threshold = None if member.threshold == "tuned" else member.threshold
    return replace(cut(verdict, threshold), confidence=confidence_of(member, [verdict]))


def sends_jobs(judge: Judge) -> bool:
    """Whether the judge's calls, or those of a member, are sent in bulk and fetched later."""
    if isinstance(judge, CombinedJudge):
        return any(map(sends_jobs, judge.judges))
    return bool(jobs_of(judge))

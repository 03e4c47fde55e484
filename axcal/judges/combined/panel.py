"""A vote of several judges, or of several draws from one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import Field, model_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge, cut
from axcal.judges.combined.base import CombinedJudge, Steps
from axcal.models.base import Usage


class PanelJudge(CombinedJudge):
    """A verdict needs more than half of all ballots, spoilt ones included; else it is an error."""

    draws: int = Field(default=1, ge=1, le=99)
    threshold: None = None

    # A member's name, the member, its draw, and how many draws it has in each vote.
    _seats: list[tuple[str, Judge, int, int]]

    @model_validator(mode="after")
    def _needs_two_ballots(self) -> Self:
        if len(self.members) * self.draws < 2:
            raise ValueError("a panel needs several `members`, or `draws` above 1")
        return self

    def seat(self, members: Sequence[tuple[str, Judge]]) -> None:
        """Take the judges that `members` describes. One listed twice gets separate draws."""
        voters = [member for member in members for _ in range(self.draws)]
        same = [digest(judge.identity()) for _, judge in voters]
        self._seats = [
            (name, judge, same[:i].count(same[i]), same.count(same[i]))
            for i, (name, judge) in enumerate(voters)
        ]

    def ballots(self, call: Call) -> list[tuple[str, Judge, Call]]:
        """The member calls behind one verdict. No two repeats of the panel share one."""
        return [
            (name, judge, replace(call, repeat=call.repeat * draws + draw))
            for name, judge, draw, draws in self._seats
        ]

    def combine(self, answers: Sequence[Answer]) -> Answer:
        """The vote on the answers to `ballots`, given in the same order and not yet `cut`."""
        verdicts = {}
        for id in answers[0].verdicts:
            votes = []
            for (name, judge, *_), answer in zip(self._seats, answers, strict=True):
                assert not isinstance(judge.threshold, str)
                votes.append((name, cut(answer.verdicts[id], judge.threshold)))
            verdicts[id] = _majority(votes)
        costs = [answer.cost for answer in answers if answer.cost is not None]
        used = [answer.usage for answer in answers if answer.usage]
        totals = {name: sum(getattr(usage, name) for usage in used) for name in Usage.__slots__}
        return Answer(
            verdicts=verdicts,
            usage=Usage(**totals) if used else None,
            model=_models(answers),
            at=min(answer.at for answer in answers),
            seconds=max(answer.seconds for answer in answers),
            cost=sum(costs) if len(costs) == len(answers) else None,
        )

    def steps(self, calls: Sequence[Call]) -> Steps:
        # Every call has the same seats in the same order, so a seat is a column.
        seats = zip(*map(self.ballots, calls), strict=True)
        answers = yield [(seat[0][1], [ballot for *_, ballot in seat]) for seat in seats]
        return [
            self.combine(list(filter(None, votes))) if all(votes) else None
            for votes in zip(*answers, strict=True)
        ]

    def identity(self) -> dict[str, Any]:
        members = [j.identity() | {"threshold": j.threshold} for j in self._judges[:: self.draws]]
        return {"kind": self.kind, "rule": "majority", "draws": self.draws, "members": members}

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        """The criteria that every member is given."""
        covered = super().covers(criteria)
        for name, judge, *_ in self._seats:
            theirs = judge.covers(criteria)
            if self.criteria and (lacking := [c.id for c in covered if c not in theirs]):
                raise InputError(f"panel member {name} is not given the criterion {lacking[0]!r}")
            covered = tuple(c for c in covered if c in theirs)
        return covered

    def can_answer(self, call: Call) -> bool:
        return all(judge.can_answer(ballot) for _, judge, ballot in self.ballots(call))

    def prepare(self) -> None:
        for judge in self._judges:
            judge.prepare()

    async def close(self) -> None:
        for judge in self._judges:
            await judge.close()

    @property
    def deterministic(self) -> bool:
        return all(judge.deterministic for judge in self._judges)

    @property
    def free(self) -> bool:
        return all(judge.free for judge in self._judges)

    @property
    def sees_ids(self) -> bool:
        return any(judge.sees_ids for judge in self._judges)

    @property
    def _judges(self) -> list[Judge]:
        return [judge for _, judge, *_ in self._seats]


def _majority(votes: Sequence[tuple[str, Verdict]]) -> Verdict:
    outcome, count = Counter(verdict.outcome for _, verdict in votes).most_common(1)[0]
    tally = ", ".join(f"{name}: {verdict.outcome}" for name, verdict in votes)
    if outcome == "error" or 2 * count <= len(votes):
        causes = [f"; {name}: {v.reason}" for name, v in votes if v.outcome == "error"]
        return Verdict("error", reason=f"no majority for a verdict ({tally}){''.join(causes[:1])}")
    first = next(verdict for _, verdict in votes if verdict.outcome == outcome)
    reason = f"{count} of {len(votes)} ({tally}). {first.reason}".strip()
    return replace(first, reason=reason, score=None)


def _models(answers: Sequence[Answer]) -> str | None:
    """The models that voted; unknown when a member failed before its model was named."""
    for answer in answers:
        if not answer.model and any(v.outcome == "error" for v in answer.verdicts.values()):
            return None
    return " + ".join(dict.fromkeys(answer.model for answer in answers if answer.model)) or None

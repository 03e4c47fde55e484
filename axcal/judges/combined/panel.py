"""A vote of several judges, or of several draws from one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from axcal.core.digest import digest
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import CombinedJudge, Steps, vote


class PanelJudge(CombinedJudge):
    """A verdict needs more than half of all votes, errors included; else it is an error."""

    draws: int = Field(default=1, ge=1, le=99, description="The votes that each member casts.")

    @model_validator(mode="after")
    def _needs_two_votes(self) -> Self:
        if len(self.members) * self.draws < 2:
            raise ValueError("a panel needs several `members`, or `draws` above 1")
        return self

    @property
    def takes_any_kind(self) -> bool:
        return True

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"rule": "majority", "draws": self.draws}

    def ballots(self, call: Call) -> list[tuple[str, Judge, Call]]:
        """The member calls behind one verdict. No two repeats of the panel share one."""
        return [
            (name, judge, replace(call, repeat=call.repeat * draws + draw))
            for name, judge, draw, draws in self._voters
        ]

    def combine(self, answers: Sequence[Answer]) -> Answer:
        """The vote on the answers to `ballots`, given in the same order and not yet `cut`."""
        pairs = list(zip(self._voters, answers, strict=True))
        verdicts = {
            id: _majority([(name, vote(j, a, id)) for (name, j, *_), a in pairs])
            for id in answers[0].verdicts
        }
        return self.joint_answer([(voter[1], answer) for voter, answer in pairs], verdicts)

    def steps(self, calls: Sequence[Call]) -> Steps:
        # Every call has the same voters in the same order, so a voter is a column.
        voters = zip(*map(self.ballots, calls), strict=True)
        answers = yield [(voter[0][1], [ballot for *_, ballot in voter]) for voter in voters]
        return [
            self.combine(list(filter(None, votes))) if all(votes) else None
            for votes in zip(*answers, strict=True)
        ]

    def can_answer(self, call: Call) -> bool:
        return all(judge.can_answer(ballot) for _, judge, ballot in self.ballots(call))

    @cached_property
    def _voters(self) -> list[tuple[str, Judge, int, int]]:
        """Each vote's name, judge and draw, and that judge's draws. One listed twice has more."""
        voters = [member for member in self._named for _ in range(self.draws)]
        same = [digest(judge.identity()) for _, judge in voters]
        return [
            (*voter, same[:i].count(same[i]), same.count(same[i])) for i, voter in enumerate(voters)
        ]


def _majority(votes: Sequence[tuple[str, Verdict]]) -> Verdict:
    outcome, count = Counter(verdict.outcome for _, verdict in votes).most_common(1)[0]
    tally = ", ".join(f"{name}: {verdict.outcome}" for name, verdict in votes)
    if outcome == "error" or 2 * count <= len(votes):
        causes = [f"; {name}: {v.reason}" for name, v in votes if v.outcome == "error"]
        return Verdict("error", reason=f"no majority for a verdict ({tally}){''.join(causes[:1])}")
    first = next(verdict for _, verdict in votes if verdict.outcome == outcome)
    reason = f"{count} of {len(votes)} ({tally}). {first.reason}".strip()
    return replace(first, reason=reason, score=None, confidence=count / len(votes))

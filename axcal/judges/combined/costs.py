"""What each member of a combined judge is asked, and what that costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from axcal.judges.base import Call, Judge
from axcal.judges.combined.base import Answers
from axcal.judges.combined.cascade import CascadeJudge


@dataclass(frozen=True, kw_only=True)
class MemberCost:
    """`share` of the cascade's calls reach this member. A cost is in US dollars, if known."""

    name: str
    share: float
    cost_per_call: float | None
    seconds_per_call: float | None


def member_costs(
    judge: Judge, calls: Sequence[Call], stored: Callable[[Judge, list[Call]], Answers]
) -> list[MemberCost]:
    """A cascade's members, from their `stored` answers to these calls; none for other judges."""
    if not isinstance(judge, CascadeJudge) or not calls:
        return []
    costs, names = [], iter(judge.names)

    def measured(member: Judge, own: list[Call]) -> Answers:
        answers = stored(member, own)
        costs.append(cost_of(next(names), member, answers, len(own) / len(calls)))
        return answers

    judge.answers_from(calls, measured)
    return costs


def cost_of(name: str, judge: Judge, answers: Answers, share: float = 1.0) -> MemberCost:
    found = list(filter(None, answers))
    priced = [answer.cost for answer in found if answer.cost is not None]
    return MemberCost(
        name=name,
        share=share,
        cost_per_call=0.0 if judge.free else fmean(priced) if priced else None,
        seconds_per_call=fmean(answer.seconds for answer in found) if found else None,
    )

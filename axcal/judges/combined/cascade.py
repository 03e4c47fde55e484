"""Judges in a row, cheapest first: each decides what it is sure of and passes on the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from pydantic import Field

from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import Answers, Steps, vote
from axcal.judges.combined.tuned import TunableJudge, pass_score

THEN = " > "
"""Joins the models that one item went through."""


class CascadeJudge(TunableJudge):
    """`axcal tune` picks the scores that each member passes on. The last decides all it gets."""

    members: tuple[Any, ...] = Field(
        min_length=2, description="Names of other judges, or judges in place; cheapest first."
    )

    def steps(self, calls: Sequence[Call]) -> Steps:
        self._check_bands({criterion.id for call in calls for criterion in call.criteria})
        trails: list[Answers] = [[] for _ in calls]
        verdicts: list[dict[str, Verdict]] = [{} for _ in calls]
        for name, judge in self._named:
            unsure = [i for i, call in enumerate(calls) if len(verdicts[i]) < len(call.criteria)]
            [answers] = yield [(judge, [calls[i] for i in unsure])]
            for i, answer in zip(unsure, answers, strict=True):
                trails[i].append(answer)
                if answer:
                    verdicts[i] = self._decided(name, judge, answer) | verdicts[i]
        return [
            self._answer(list(filter(None, trail)), own) if all(trail) else None
            for trail, own in zip(trails, verdicts, strict=True)
        ]

    def _check_bands(self, criteria: set[str]) -> None:
        for id in criteria:
            if self.learned(id).bands.keys() != set(self.names[:-1]):
                raise self._place.refusal(f"needs a band for {id} for each member but the last")

    def _answer(self, trail: Sequence[Answer], verdicts: dict[str, Verdict]) -> Answer:
        asked = list(zip(self.judges, trail, strict=False))
        joint = self.joint_answer(asked, {id: verdicts[id] for id in trail[0].verdicts})
        model = joint.model and THEN.join(answer.model for answer in trail if answer.model)
        return replace(joint, model=model, raw=trail[-1].raw, seconds=sum(a.seconds for a in trail))

    def _decided(self, name: str, judge: Judge, answer: Answer) -> dict[str, Verdict]:
        decided = {}
        for id in answer.verdicts:
            verdict = vote(judge, answer, id)
            if band := self.learned(id).bands.get(name):
                usable = verdict.outcome in ("pass", "fail")
                if not (usable and (outcome := band.decides(pass_score(verdict)))):
                    continue
                if outcome != verdict.outcome:
                    verdict = replace(verdict, value=outcome, confidence=None)
            # Members' scores are on scales of their own.
            decided[id] = replace(verdict, reason=f"{name}: {verdict.reason}", score=None)
        return decided


def among(model: str, models: Sequence[str]) -> bool:
    """Whether a model is one of these, or the start of a cascade of them."""
    return any(f"{known}{THEN}".startswith(f"{model}{THEN}") for known in models)


def distinct(models: Sequence[str]) -> list[str]:
    """The models that answered. A cascade that stopped early is no other model."""
    found = set(models)
    return sorted(model for model in found if not among(model, list(found - {model})))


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

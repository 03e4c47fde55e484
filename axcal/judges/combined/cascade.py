"""Judges in a row, cheapest first: each decides what it is sure of and passes on the rest."""

from collections.abc import Sequence
from dataclasses import replace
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
        early = {name for name, _ in self._named[:-1]}
        for id in {criterion.id for call in calls for criterion in call.criteria}:
            if self.learned(id).bands.keys() != early:
                raise self._place.refusal(f"needs a band for {id} for each member but the last")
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

"""A fitted combination of other judges' scores and verdicts."""

from collections.abc import Mapping, Sequence

from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, cut
from axcal.judges.combined.base import Steps
from axcal.judges.combined.tuned import TunableJudge, confident, pass_score


class StackJudge(TunableJudge):
    """Its score is a logistic regression's chance of a pass. `axcal tune` fits the weights."""

    def steps(self, calls: Sequence[Call]) -> Steps:
        for criterion in {criterion for call in calls for criterion in call.criteria}:
            if self.learned(criterion.id).regression is None:
                raise self._place.refusal(f"has no weights for {criterion.id}")
        answers = yield [(judge, list(calls)) for judge in self.judges]
        return [
            self._combine(call, list(filter(None, given))) if all(given) else None
            for call, *given in zip(calls, *answers, strict=True)
        ]

    def _combine(self, call: Call, answers: Sequence[Answer]) -> Answer:
        named = {name: answer for (name, _), answer in zip(self._named, answers, strict=True)}
        verdicts = {
            c.id: self._verdict(c, {name: answer.verdicts[c.id] for name, answer in named.items()})
            for c in call.criteria
        }
        return self.joint_answer(list(zip(self.judges, answers, strict=True)), verdicts)

    def _verdict(self, criterion: Criterion, given: Mapping[str, Verdict]) -> Verdict:
        if unscored := without_a_score(criterion, given):
            return unscored
        learned = self.learned(criterion.id)
        assert learned.regression
        chance = self.chance(learned.regression, {name: pass_score(v) for name, v in given.items()})
        grounds = "; ".join(f"{name}: {v.reason or v.outcome}" for name, v in given.items())
        verdict = Verdict("pass", reason=f"P(pass) = {chance:.3f} ({grounds})", score=chance)
        threshold = 0.5 if learned.threshold is None else learned.threshold
        return confident(cut(verdict, threshold), chance)


def without_a_score(criterion: Criterion, given: Mapping[str, Verdict]) -> Verdict | None:
    """A member's error is the stack's. So is its skip, where the criterion allows one."""
    for outcome in ("error", "skip") if criterion.skipped else ("error",):
        for name, verdict in given.items():
            if verdict.outcome == outcome:
                return Verdict(verdict.outcome, reason=f"{name}: {verdict.reason}")
    return None

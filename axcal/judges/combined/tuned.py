"""Judges that use a tuned file: any judge with `tuned: true`, and a stack of several."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.text import listing
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge, cut
from axcal.judges.combined.base import CombinedJudge, Steps
from axcal.judges.outcomes import confidence_of
from axcal.judges.tuned_file import Learned, Regression, TunedFile, TunedLocation

OWN_SCORE = "judge"
"""The name under which a judge's own score stands in its regression."""


class TunableJudge(CombinedJudge):
    """The file is read when it is first needed, so a missing one hinders no other judge."""

    _place: TunedLocation
    _file: TunedFile | None = None

    @property
    def tunable(self) -> bool:
        return True

    def keep_at(self, place: TunedLocation) -> None:
        self._place = place

    @property
    def place(self) -> TunedLocation:
        return self._place

    @property
    def file(self) -> TunedFile:
        if self._file is None:
            if not self.tuned:
                raise self._place.refusal(
                    f"is a {self.kind}, which must be tuned before it is used"
                )
            self._file = self._place.read()
        return self._file

    def with_learned(self, file: TunedFile) -> Self:
        """This judge as it would be with another file."""
        copy = self.model_copy()
        copy._file = file
        return copy

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"tuned": self.file.identity()}

    def learned_from(self) -> frozenset[str]:
        # A judge whose file is unusable cannot be run, so it has no evidence to protect.
        with suppress(InputError):
            return super().learned_from() | self.file.hashes()
        return super().learned_from()

    def learned(self, criterion: str) -> Learned:
        return self.file.criteria.get(criterion) or Learned()

    def chance(self, regression: Regression, scores: Mapping[str, float]) -> float:
        if regression.weights.keys() != scores.keys():
            raise self._place.refusal(f"has weights for others than {listing(scores)}")
        return regression.chance(scores)


class TunedJudge(TunableJudge):
    """Any other judge with `tuned: true`: its guidance, examples and thresholds are applied."""

    _taught: Judge | None = None

    @classmethod
    def around(cls, judge: Judge, place: TunedLocation) -> Self:
        tuned = cls(kind=judge.kind, members=(place.name,), criteria=judge.criteria, tuned=True)
        tuned.set_members([(place.name, judge)])
        tuned.keep_at(place)
        return tuned

    @property
    def untuned(self) -> Judge:
        return self._named[0][1]

    @property
    def taught(self) -> Judge:
        """The judge that is called. With only thresholds tuned, its stored answers still serve."""
        if self._taught is None:
            self._taught = self._teach(self.file.criteria)
        return self._taught

    def with_learned(self, file: TunedFile) -> Self:
        copy = super().with_learned(file)
        copy._taught = None
        return copy

    def identity(self) -> dict[str, Any]:
        own = self.taught.identity() | {"threshold": self.untuned.threshold}
        return own | {"members": [own], "tuned": self.file.identity()}

    def covers(self, criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
        return self.untuned.covers(criteria)

    def caveats(self) -> list[Note]:
        return self.untuned.caveats()

    def prompt_text(self) -> str:
        with suppress(InputError):
            return self.taught.prompt_text()
        return self.untuned.prompt_text()

    def prepare(self) -> None:
        self.taught.prepare()

    def request(self, call: Call) -> Any:
        return self.taught.request(call)

    def steps(self, calls: Sequence[Call]) -> Steps:
        [answers] = yield [(self.taught, list(calls))]
        return [answer and self._applied(answer) for answer in answers]

    def _applied(self, answer: Answer) -> Answer:
        verdicts = {}
        for id, verdict in answer.verdicts.items():
            learned, given = self.learned(id), self.untuned.threshold
            if (threshold := given if learned.threshold is None else learned.threshold) == "tuned":
                raise self._place.refusal(f"has no tuned threshold for {id}")
            sure = confidence_of(self.untuned, [verdict], threshold)
            verdicts[id] = replace(cut(verdict, threshold), confidence=sure)
            if learned.regression and verdict.score is not None:
                chance = self.chance(learned.regression, {OWN_SCORE: verdict.score})
                verdicts[id] = confident(verdicts[id], chance)
        return replace(answer, verdicts=verdicts)

    def _teach(self, criteria: Mapping[str, Learned]) -> Judge:
        if not any(learned.guidance or learned.examples for learned in criteria.values()):
            return self.untuned
        from axcal.judges.llm.judge import LLMJudge
        from axcal.judges.llm.prompting import Example
        from axcal.judges.llm.seen import as_shown

        if not isinstance(judge := self.untuned, LLMJudge):
            raise self._place.refusal("has no prompt for the guidance and examples of its file")
        guidance = (f"For {id}:\n{x.guidance.strip()}" for id, x in criteria.items() if x.guidance)
        examples = [
            Example(
                item=example.item,
                criterion=id,
                truth=example.truth,
                note=example.note,
                shown=as_shown(judge, example.item) if learned.form == "prompt" else "",
            )
            for id, learned in criteria.items()
            for example in learned.examples
        ]
        return judge.taught("\n\n".join(guidance), examples)


def pass_score(verdict: Verdict) -> float:
    """How far a member leans to a pass: its score, or else the chance that it gives one."""
    if verdict.score is not None:
        return verdict.score
    if verdict.outcome not in ("pass", "fail"):
        return 0.0
    sure = 1.0 if verdict.confidence is None else verdict.confidence
    return sure if verdict.outcome == "pass" else 1 - sure


def confident(verdict: Verdict, chance_of_a_pass: float) -> Verdict:
    """The verdict with the chance that it is right."""
    if verdict.outcome not in ("pass", "fail"):
        return verdict
    right = chance_of_a_pass if verdict.outcome == "pass" else 1 - chance_of_a_pass
    return replace(verdict, confidence=right)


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

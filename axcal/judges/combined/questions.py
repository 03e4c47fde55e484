"""Any judge, asked the questions that scales, classes, pairs and checklists come down to.

A pair is asked in both orders, and a checklist has a question for each entry. Questions with
different labels go in different calls, so that a reply is read on one scale, and a new criterion
of another kind changes no request that was made before.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import zip_longest

from axcal.core.rubric import Criterion
from axcal.core.scales import CONTRADICTION, mirrored
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import Answers, CombinedJudge, Steps
from axcal.models.base import Usage


def by_question(judge: Judge, calls: Sequence[Call]) -> Judge:
    """The judge that answers these calls with a verdict for each of `Criterion.questions`."""
    if all(
        c.kind == "pass_fail" and not call.item.is_pair for call in calls for c in call.criteria
    ):
        return judge
    asker = QuestionsJudge(kind=judge.kind, members=(judge.kind,))
    asker.set_members([(judge.kind, judge)])
    return asker


class QuestionsJudge(CombinedJudge):
    def steps(self, calls: Sequence[Call]) -> Steps:
        plans = [self._plan(call) for call in calls]
        # The first parts of all calls go together, then the second, as a panel's voters do.
        rounds = [list(filter(None, parts)) for parts in zip_longest(*plans)]
        answered = yield [(self.judges[0], parts) for parts in rounds]
        streams = [iter(answers) for answers in answered]
        return [_joined(plan, [next(s) for s in streams[: len(plan)]]) for plan in plans]

    def _plan(self, call: Call) -> list[Call]:
        judge = self.judges[0]
        together: dict[Hashable, list[Criterion]] = defaultdict(list)
        for criterion in call.criteria:
            for question in criterion.questions(call.item):
                key = (
                    question.id if judge.one_verdict_a_call else (question.scale, question.part_of)
                )
                together[key].append(question)
        parts = [replace(call, criteria=tuple(questions)) for questions in together.values()]
        if not call.item.is_pair:
            return parts
        swapped = (replace(part, swapped=True) for part in parts)
        return [*parts, *filter(judge.can_answer, swapped)]


def _joined(plan: Sequence[Call], given: Answers) -> Answer | None:
    answers = list(filter(None, given))
    if len(answers) < len(plan):
        return None
    if not plan:
        return Answer(verdicts={}, usage=Usage(), cost=0.0, at=float("inf"))
    verdicts: dict[str, Verdict] = {}
    for call, answer in zip(plan, answers, strict=True):
        for id, verdict in answer.verdicts.items():
            verdicts[id] = in_both_orders(verdicts[id], verdict) if call.swapped else verdict
    models = dict.fromkeys(answer.model for answer in answers if answer.model)
    return replace(
        Answer.joined(answers),
        verdicts=verdicts,
        model=" + ".join(models) or None,
        raw=next((answer.raw for answer in answers if answer.errors), answers[0].raw),
    )


def in_both_orders(given: Verdict, swapped: Verdict) -> Verdict:
    """One verdict on a pair, from those in its own order and in the other.

    >>> [in_both_orders(Verdict("a"), Verdict(second)).outcome for second in ("b", "a", "tie")]
    ['a', 'contradiction', 'contradiction']
    """
    if errors := [verdict for verdict in (given, swapped) if verdict.status == "error"]:
        return errors[0]
    other = mirrored(swapped.outcome)
    if given.outcome == other:
        return given
    reason = f"{given.outcome} with a shown first, but {other} with b shown first. {given.reason}"
    return Verdict(CONTRADICTION, reason=reason.strip())

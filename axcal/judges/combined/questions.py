"""Any judge, asked the questions that scales, classes, pairs and checklists come down to.

A pair is asked in both orders. Each entry of a checklist has a call of its own, so that its verdict
does not depend on the others. Criteria with different labels go in different calls, so that a reply
is read on one scale, and a new criterion of another kind changes no request that was made before.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from time import time

from axcal.core.rubric import Criterion, criterion_of
from axcal.core.scales import CONTRADICTION, Scale, mirrored
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer, Call, Judge
from axcal.judges.combined.base import Answers, CombinedJudge, Steps
from axcal.models.base import Usage


def by_question(judge: Judge, calls: Sequence[Call]) -> Judge:
    """The judge that answers these calls with a verdict for each of `Criterion.questions`."""
    if all(map(_is_plain, calls)):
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
        return [
            _joined(call, plan, [next(stream) for stream in streams[: len(plan)]])
            for call, plan in zip(calls, plans, strict=True)
        ]

    def _plan(self, call: Call) -> list[Call]:
        item, parts = call.item, []
        together: dict[Scale, list[Criterion]] = defaultdict(list)
        for criterion in (c for c in call.criteria if c.questions(item)):
            if not criterion.checklist:
                together[criterion.scale].append(criterion)
                continue
            for own in [item] if item.whole else item.by_entry():
                parts.append(Call(own, criterion.questions(own), call.repeat))
        bare = replace(item, checklist=())
        parts += [Call(bare, tuple(criteria), call.repeat) for criteria in together.values()]
        swapped = (replace(part, swapped=True) for part in parts if item.is_pair)
        return [*parts, *filter(self.judges[0].can_answer, swapped)]


def _is_plain(call: Call) -> bool:
    kinds = {criterion.kind for criterion in call.criteria}
    return kinds == {"pass_fail"} and not (call.item.is_pair or call.item.checklist)


def _joined(whole: Call, plan: Sequence[Call], given: Answers) -> Answer | None:
    """An item that stands for one entry has its verdict by criterion, as it has its label."""
    answers = list(filter(None, given))
    if len(answers) < len(plan):
        return None
    if not plan:
        return Answer(verdicts={}, usage=Usage(), cost=0.0, at=time())
    verdicts: dict[str, Verdict] = {}
    for call, answer in zip(plan, answers, strict=True):
        for question, verdict in answer.verdicts.items():
            id = criterion_of(question) if whole.item.whole else question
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

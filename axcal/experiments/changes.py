"""What became of each response between two conditions, for people to read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from axcal.core.items import Item
from axcal.core.rubric import Criterion
from axcal.core.verdicts import Verdict
from axcal.experiments.pairs import PairedRuns
from axcal.experiments.runs import RecordedRun
from axcal.grading.sealed import SealedLabels

_EVEN: tuple[Mapping[str, Verdict], float | None] = {}, 0.5
"""What the new run of a pair has to beat."""


@dataclass(frozen=True, kw_only=True)
class ChangedRun:
    """An old and a new run under one criterion, with the verdicts by question.

    A run that did not finish has none, and a pairwise criterion has only those `after`.
    """

    criterion: Criterion
    old: RecordedRun
    new: RecordedRun
    before: Mapping[str, Verdict]
    after: Mapping[str, Verdict]
    direction: Literal["worse", "better", "same"]


def changed_runs(
    paired: PairedRuns, verdicts: Mapping[str, Sequence[Sequence[Verdict]]]
) -> Iterator[ChangedRun]:
    """`verdicts` are by criterion, for each run or each pair. A sealed item shows its label."""
    project = paired.release.project
    sealed = SealedLabels(project)

    def judged(
        criterion: Criterion, item: Item, number: int
    ) -> tuple[dict[str, Verdict], float | None]:
        ids, labels = (
            (question.id for question in criterion.questions(item)),
            sealed.stand_ins(item),
        )
        given = zip(ids, verdicts[criterion.id][number], strict=False)
        own = {id: labels.get(id, verdict) for id, verdict in given}
        return own, criterion.worth(item, {id: v.outcome for id, v in own.items()}) if own else 0

    for criterion in (project.rubric[id] for id in verdicts):
        for place, (one, other) in enumerate(paired.draw.units.tolist()):
            old, new = paired.runs[one], paired.runs[other]
            if criterion.scale.pairwise:
                before, was = _EVEN
                after, now = judged(criterion, paired.head_to_head.items[place], place)
            else:
                before, was = judged(criterion, old.item, one)
                after, now = judged(criterion, new.item, other)
            gain = 0 if was is None or now is None else now - was
            yield ChangedRun(
                criterion=criterion,
                old=old,
                new=new,
                before=before,
                after=after,
                direction="worse" if gain < 0 else "better" if gain > 0 else "same",
            )

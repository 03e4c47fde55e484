"""Labels that are more likely wrong than the judge is. Nothing is taught from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.certification.judge_run import JudgeRun
from axcal.core.verdicts import Outcome, Truth
from axcal.tuning.teaching import Key, key_of
from axcal.tuning.training import Training

_SURE = 0.9


@dataclass(frozen=True, kw_only=True)
class SuspectLabel:
    """A label that every version of the judge disputes, and that nobody has confirmed."""

    id: str
    criterion: str
    label: Truth
    verdict: Outcome
    confidence: float | None
    reason: str
    response: str


def suspect_labels(training: Training, runs: Sequence[JudgeRun]) -> dict[Key, SuspectLabel]:
    """Surest first. A judge with no confidence must have been asked in more than one way."""
    suspects = {}
    for versions in zip(*(run.rows() for run in runs), strict=True):
        row, verdicts = versions[-1], [version.verdicts[0] for version in versions]
        outcomes = {verdict.outcome for verdict in verdicts}
        disputed = len(outcomes) == 1 and row.wrong and verdicts[0].status == "answered"
        if not disputed or row.item.edit or row.case.truth == "skip" or training.is_confirmed(row):
            continue
        sure = min((v.confidence for v in verdicts if v.confidence is not None), default=None)
        if len(runs) > 1 if sure is None else sure >= _SURE:
            suspects[key_of(row)] = SuspectLabel(
                id=row.item.id,
                criterion=row.criterion,
                label=row.case.truth,
                verdict=verdicts[-1].outcome,
                confidence=sure,
                reason=verdicts[-1].reason,
                response=row.item.response_text,
            )
    return dict(sorted(suspects.items(), key=lambda pair: (-(pair[1].confidence or 0), pair[1].id)))

"""Judging while people label, to say when they can stop. Only `looks: any` allows for it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from axcal.certificates.certificate import bindings_of
from axcal.certificates.certifying import evaluation_of
from axcal.certificates.issuing import Issuer
from axcal.certificates.ledger import Ledger
from axcal.decision.levels import STATUSES
from axcal.labelling.session import Session
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import run_sync

_LABELS_A_LOOK = 10


@dataclass(kw_only=True)
class Looks:
    """Looks that show nothing, write no report, and share one pair of caps.

    They enter the ledger once, on `close`. If each did, a slip that is undone a moment later would
    be a changed label, and so another attempt.
    """

    load: Callable[[], Project]
    criteria: list[str]
    max_calls: int | None
    max_cost: float | None
    _seen: int = field(default=0, init=False)
    _last: Issuer | None = field(default=None, init=False)

    def due(self, session: Session) -> bool:
        """After every few labels, and after the last."""
        new = len(session.saved) - self._seen
        if due := new >= _LABELS_A_LOOK or (new > 0 and session.finished):
            self._seen += new
        return due

    def decided(self) -> bool:
        """Whether each criterion has a certified judge, or only rejected ones."""
        project, started = self.load(), time.time()
        evaluation = evaluation_of(project, list(project.judges))
        runner = project.runner(self.max_calls, self.max_cost, quiet=True)
        try:
            assessments = run_sync(evaluation.run(runner))
        finally:
            for spend in runner.spent.values():
                self._charge(spend)
        self._last = Issuer(
            evaluation=evaluation,
            assessments=assessments,
            ledger=Ledger(project),
            bindings={name: bindings_of(project, name) for name in project.judges},
            started=started,
        )
        rivals = (
            [a.decisions[id].status for a in assessments.values() if id in a.decisions]
            for id in self.criteria
        )
        best = (min(statuses, key=STATUSES.index) for statuses in rivals if statuses)
        return all(status in ("certified", "rejected") for status in best)

    def close(self) -> None:
        if self._last:
            replace(self._last, ledger=Ledger(self._last.project)).record()

    def _charge(self, spend: Spend) -> None:
        if self.max_calls is not None:
            self.max_calls = max(0, self.max_calls - spend.calls)
        if self.max_cost is not None:
            self.max_cost = max(0, self.max_cost - (spend.cost or 0))

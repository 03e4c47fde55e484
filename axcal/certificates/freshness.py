"""The one rule for which stored verdicts may count."""

import time
from collections.abc import Sequence

from axcal.certificates.ledger import Ledger
from axcal.certification.evaluation import Evaluation
from axcal.project.loading import Project

_DAY = 86_400


def valid_seconds(project: Project, name: str) -> float:
    """How long a judge's verdicts count: the shortest `valid_days` of its criteria."""
    return _DAY * min(project.config.policy.of(c.id).valid_days for c in project.criteria_of(name))


def reusable_since(project: Project, name: str, fresh: bool = False) -> float:
    """Stored verdicts from before this time have expired, or predate a change of the model."""
    if fresh:
        return time.time()
    drifted = Ledger(project.certificates).last_drift(project.judges[name].identity())
    return max(time.time() - valid_seconds(project, name), drifted)


def evaluation_of(project: Project, names: Sequence[str], *, fresh: bool = False) -> Evaluation:
    """These judges' calls on the project's evidence, with the stored verdicts that may count."""
    return Evaluation(project, {name: reusable_since(project, name, fresh) for name in names})

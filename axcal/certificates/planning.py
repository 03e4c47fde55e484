"""A certification, planned in the light of the ledger."""

import time
from collections.abc import Mapping, Sequence

from axcal.certificates.attempts import design_of, earlier_looks, first_looks
from axcal.certificates.certificate import all_bindings
from axcal.certificates.freshness import fresh_starts, rejected_before, unexpired_since
from axcal.certificates.ledger import Ledger
from axcal.certification.evaluation import Evaluation, Past, plan_evaluation
from axcal.project.data import load_data
from axcal.project.loading import Project


def evaluation_of(
    project: Project, names: Sequence[str], *, fresh: Mapping[str, float] | None = None
) -> Evaluation:
    """These judges' calls on the project's evidence. `fresh` is what `fresh_starts` gives."""
    data, ledger = load_data(project), Ledger(project.certificates)
    fresh = fresh_starts(project, names, "certify") if fresh is None else fresh
    bindings = all_bindings(project, names)
    design, pasts = design_of(bindings, data), {}
    for name in names:
        own = bindings[name]
        runs = (entry for id in own.asked for entry, _ in ledger.sharing_verdicts(own, id))
        starts = [entry.fresh.timestamp() for entry in runs if entry.fresh]
        starts = [at for at in starts if at <= time.time()]
        pasts[name] = Past(
            since=max([unexpired_since(project, name, ledger), fresh.get(name, 0.0), *starts]),
            rejected=rejected_before(ledger, own),
            looks={} if name in fresh else first_looks(earlier_looks(ledger, name, design)),
            fresh=fresh.get(name),
        )
    return plan_evaluation(project, data, pasts)

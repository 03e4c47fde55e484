"""One summary from the runs of a record, where `--judge` made several."""

from dataclasses import asdict, replace

from axcal.certificates.results import CertifySummary
from axcal.certification.results import BestJudge, Difference
from axcal.decision.levels import STATUSES, lowest, preference
from axcal.report.record import Record
from axcal.stats.rate import Rate

_APART = Difference(
    **asdict(Rate.undefined("measured in separate runs", confidence=0.95)), evidence=""
)


def overview(record: Record) -> CertifySummary:
    """Of judges with one status, those whose runs are up to date come first."""
    latest = record.runs[0]
    if len(record.runs) == 1:
        return latest.summary
    judges = {name: judge for run in record.runs for name, judge in run.summary.judges.items()}
    criteria = dict(latest.summary.criteria)
    for id in (
        criterion["id"] for criterion in next(iter(latest.bindings.values())).rubric["criteria"]
    ):
        ranks = {
            name: (
                STATUSES.index(own.status),
                name in record.changes,
                preference(own.status, judge.cost_per_call, own.accuracy),
            )
            for name, judge in judges.items()
            if (own := judge.criteria.get(id))
        }
        if not ranks:
            continue
        best, *rivals = sorted(ranks, key=lambda name: (ranks[name], name))
        beside = record.run_of(best).summary.criteria[id]
        known = beside.differences if beside.judge == best else {}
        criteria[id] = BestJudge(
            status=judges[best].criteria[id].status,
            judge=best,
            level=judges[best].criteria[id].level,
            differences={
                name: known.get(name, _APART)
                if record.run_of(name) is record.run_of(best)
                else _APART
                for name in rivals
            },
            humans=beside.humans,
        )
    return replace(
        latest.summary,
        status=max((outcome.status for outcome in criteria.values()), key=STATUSES.index),
        level=lowest(outcome.level for outcome in criteria.values()),
        criteria=criteria,
        judges=judges,
    )

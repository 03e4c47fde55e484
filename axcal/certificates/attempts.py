"""Which runs are new attempts at a certificate, and how many a body of data has had."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

import axcal
from axcal.certificates.certificate import Bindings
from axcal.certificates.ledger import CriterionEntry, Entry, Ledger, sample_of
from axcal.certification.evaluation import Assessment, Evaluation
from axcal.certification.judge_run import JudgeRun
from axcal.certification.schedule import REAL, FirstLooks
from axcal.core.digest import digest
from axcal.core.messages import as_text
from axcal.core.text import folded
from axcal.decision.levels import GRANTED
from axcal.project.data import Data
from axcal.project.loading import Project

_SAME_LABELS = 0.9
"""Criteria whose labels agree this often are one criterion under two names."""


def config_hash(bindings: Mapping[str, Bindings], data: Data) -> str:
    """The hash of all that must stay as it is while more labels are only another look."""
    tables = {k: t.digest for k, t in data.digests.items() if k not in ("labelled", "labels")}
    return _project_hash(bindings, tables)


def earlier_looks(ledger: Ledger, judge: str, bindings: Bindings, config: str) -> list[Entry]:
    """Under `looks: any`, the runs of the judge's latest attempt with this `config_hash`."""

    def same_config(entry: Entry) -> bool:
        if entry.release == axcal.__version__:
            return entry.config_hash == config
        # Another release hashes a config in its own way.
        return bool(entry.config_hash) and entry.pair_hash == bindings.pair_hash

    same = [entry for entry in ledger.entries if entry.judge == judge and same_config(entry)]
    return [entry for entry in same if entry.attempt == same[-1].attempt]


def first_looks(looks: Sequence[Entry]) -> FirstLooks:
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for number, entry in reversed(list(enumerate(looks))):
        for id, outcome in entry.outcomes.items():
            found[id] |= dict.fromkeys(outcome.added.split(), number)
    return found


def entry_for(
    evaluation: Evaluation,
    assessment: Assessment,
    bindings: Mapping[str, Bindings],
    ledger: Ledger,
    started: float,
) -> Entry:
    """The ledger's line for one judge's run, which began at `started`."""
    data, run, decisions = evaluation.data, assessment.run, assessment.decisions
    own, fresh = bindings[run.name], evaluation.cutoffs[run.name].fresh
    anytime = all(decision.thresholds.anytime for decision in decisions.values())
    config = config_hash(bindings, data) if anytime else ""
    looks = earlier_looks(ledger, run.name, own, config) if anytime and not fresh else []
    if run.schedule.added_to_old_groups or not _only_more_labels(run, looks):
        looks = []
    verdicts = [decision.observations.verdicts.tolist() for decision in decisions.values()]
    tables = {key: table.evidence or table.digest for key, table in data.digests.items()}
    entry = Entry(
        event="certify",
        config=evaluation.project.document.name,
        judge=run.name,
        threshold=own.threshold,
        statuses={id: decision.status for id, decision in decisions.items()},
        outcomes={id: _outcome(assessment, id, own, data, looks, anytime) for id in decisions},
        judge_hash=own.judge_hash,
        pair_hash=own.pair_hash,
        bindings_hash=digest(own.model_dump(exclude={"settings": {"tuning"}}))[:16],
        project_hash=_project_hash(bindings, tables),
        config_hash=config,
        # Asking again until the verdicts suit is a try like any other.
        verdicts_hash=digest([verdicts, fresh] if anytime and fresh else verdicts)[:16],
        item_sample=sample_of(data.by_hash),
        response_sample=sample_of(_response_hashes(data)),
        fresh=_moment(fresh),
        asked=_moment(_newest_asked(ledger, run, own, fresh or started)),
    )
    same = looks[-1] if looks else _repeated_run(ledger, run, entry)
    if same and same.attempt != entry.attempt:
        return entry.model_copy(update={"continues": same.attempt})
    return entry


def count_attempts(ledger: Ledger, project: Project, data: Data, criteria: Iterable[str]) -> int:
    """How often these criteria were tried on any of these items, under any name.

    The judges of one project count as one attempt, as their bounds allow for the picking.
    """
    truths = {id: _truths(data, id) for id in criteria}
    items, responses = set(data.by_hash), _response_hashes(data)

    def is_ours(entry: Entry, id: str) -> bool:
        if id in project.rubric.ids:
            return id in truths
        if id not in entry.outcomes:
            return True
        then = dict(zip(entry.item_sample.split(), entry.outcomes[id].truths, strict=False))
        agreed = ([now[key] == then[key] for key in then if key in now] for now in truths.values())
        return any(same and sum(same) >= _SAME_LABELS * len(same) for same in agreed)

    def on_this_data(entry: Entry) -> bool:
        # A few stock responses are in any data, so most of those must match.
        theirs = set(entry.response_sample.split())
        same_items = items.intersection(entry.item_sample.split())
        return bool(same_items) or 2 * len(theirs & responses) > len(theirs)

    tries: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in ledger.entries:
        if on_this_data(entry) and any(is_ours(entry, id) for id in entry.statuses):
            project_hash, verdicts_hash = entry.attempt
            tries[project_hash][entry.judge].add(verdicts_hash)
    return sum(max(map(len, judges.values())) for judges in tries.values())


def _outcome(
    assessment: Assessment,
    id: str,
    bindings: Bindings,
    data: Data,
    looks: Sequence[Entry],
    anytime: bool,
) -> CriterionEntry:
    run, truths = assessment.run, _truths(data, id)
    checks = assessment.decisions[id].checks
    real = [check for check in checks if check.evidence in REAL and check.role == "required"]
    rows = _real_rows(run, id) if anytime else {}
    return CriterionEntry(
        wording=bindings.wording_hash(id),
        truths="".join(truths.get(key, "-") for key in sample_of(data.by_hash).split()),
        labels=max((check.n for check in real), default=0),
        figures={c.name: round(c.value, 3) for c in real if c.value is not None},
        added=" ".join(sorted(rows.keys() - first_looks(looks)[id].keys())),
        seen=_rows_hash(run, id, rows.values()) if anytime else "",
    )


def _repeated_run(ledger: Ledger, run: JudgeRun, new: Entry) -> Entry | None:
    """An earlier run that this one only repeats."""
    real = (a.at for (item, _), a in run.answers.items() if not run.suite.items[item].edit)
    newest = max(real, default=0.0)
    for old in (entry for entry in reversed(ledger.entries) if entry.judge == run.name):
        same_verdicts = old.verdicts_hash == new.verdicts_hash
        no_new_call = newest <= old.at.timestamp()
        if old.release != new.release:
            # What axcal plants and how it hashes may have changed, which is no try of the user's.
            if (same_verdicts or no_new_call) and _same_judge_and_labels(old, new):
                return old
        elif same_verdicts:
            # Rows that are no evidence may have come or gone, as may a tuning share.
            same_findings = no_new_call and _findings(old) == _findings(new)
            if old.project_hash == new.project_hash or same_findings:
                return old
    return None


def _same_judge_and_labels(old: Entry, new: Entry) -> bool:
    if (old.pair_hash, old.item_sample) != (new.pair_hash, new.item_sample):
        return False
    for id, then in old.outcomes.items():
        now = new.outcomes.get(id, then)
        if then.truths and (then.truths, then.labels) != (now.truths, now.labels):
            return False
        # Other figures for a judge that had not passed are a second chance.
        if then.figures and then.figures != now.figures and old.statuses[id] not in GRANTED:
            return False
    return True


def _findings(entry: Entry) -> object:
    figures = [(outcome.labels, outcome.figures) for outcome in entry.outcomes.values()]
    return entry.bindings_hash, entry.statuses, figures


def _response_hashes(data: Data) -> set[str]:
    """Hashes that stay when a column is added, or spacing changes."""
    return {digest(folded(as_text(item.response)))[:10] for item in data.by_hash.values()}


def _only_more_labels(run: JudgeRun, looks: Sequence[Entry]) -> bool:
    """Whether each label and verdict of the earlier looks is still as it was."""
    for id, old in first_looks(looks).items():
        kept = (rows for key, rows in _real_rows(run, id).items() if key in old)
        if _rows_hash(run, id, kept) != looks[-1].outcomes[id].seen:
            return False
    return True


def _real_rows(run: JudgeRun, criterion: str) -> dict[str, list[str]]:
    rows = defaultdict(list)
    for case in run.schedule.cases[criterion]:
        if case.role in REAL and (case.item, 0) in run.answers:
            item, verdict = run.suite.items[case.item], run.verdict(criterion, (case.item, 0))
            key = run.suite.hashes[case.item]
            rows[key].append(f"{key} {item.group} {case.role} {case.truth} {verdict.outcome}")
    return rows


def _rows_hash(run: JudgeRun, criterion: str, rows: Iterable[list[str]]) -> str:
    return digest([run.thresholds[criterion], sorted(row for some in rows for row in some)])[:16]


def _newest_asked(ledger: Ledger, run: JudgeRun, own: Bindings, started: float) -> float:
    """This run's start if it made a call; else the end of the run before its newest verdict."""
    newest = max((answer.at for answer in run.answers.values()), default=0.0)
    ends = (e.at.timestamp() for e in ledger.entries if e.judge_hash == own.judge_hash)
    return started if newest >= started else max((at for at in ends if at < newest), default=0.0)


def _truths(data: Data, criterion: str) -> dict[str, str]:
    items = data.by_hash.items()
    return {key: item.labels[criterion][0] for key, item in items if criterion in item.labels}


def _project_hash(bindings: Mapping[str, Bindings], tables: Mapping[str, str]) -> str:
    return digest([{name: bound.model_dump() for name, bound in bindings.items()}, tables])[:16]


def _moment(timestamp: float | None) -> datetime | None:
    # Rounded down, so that no verdict of the run seems to come before it.
    return datetime.fromtimestamp(timestamp - 1e-6, UTC) if timestamp else None

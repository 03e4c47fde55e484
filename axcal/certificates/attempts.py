"""Which runs are new attempts at a certificate, and how many a body of data has had."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from axcal.certificates.certificate import Bindings
from axcal.certificates.ledger import Entry, Ledger, Outcome, sketch_of
from axcal.certification.assessment import Assessment
from axcal.certification.evaluation import Evaluation
from axcal.certification.judge_run import JudgeRun
from axcal.certification.schedule import REAL, Looks
from axcal.core.digest import digest
from axcal.core.messages import as_text
from axcal.core.text import folded
from axcal.degradation.recipes import OPERATORS_VERSION
from axcal.project.loading import Project
from axcal.project.samples import Data

_SAME_LABELS = 0.9
"""Criteria whose labels agree this often are one criterion under two names."""


def design_of(bindings: Mapping[str, Bindings], data: Data) -> str:
    """The digest of all that must stay as it is while more labels are only another look."""
    tables = {k: t.digest for k, t in data.summaries.items() if k not in ("labelled", "labels")}
    return _digest(bindings, tables)


def earlier_looks(ledger: Ledger, name: str, design: str) -> list[Entry]:
    """The looks of the judge's latest attempt under this design, oldest first."""
    same = [e for e in ledger.entries if (e.judge, e.design) == (name, design)]
    return [entry for entry in same if entry.attempt == same[-1].attempt]


def first_looks(looks: Sequence[Entry]) -> Looks:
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
    project, data, run = evaluation.project, evaluation.data, assessment.run
    own, fresh = bindings[run.name], evaluation.pasts[run.name].fresh
    setup = _digest(bindings, {k: t.evidence or t.digest for k, t in data.summaries.items()})
    verdicts = [run.evidence(id).verdicts.tolist() for id in assessment.decisions]
    anytime = all(project.config.policy.of(id).anytime for id in assessment.decisions)
    # Asking again until the verdicts suit is a try like any other.
    result = digest([verdicts, fresh] if anytime and fresh else verdicts)[:16]
    design = design_of(bindings, data) if anytime else ""
    looks = earlier_looks(ledger, run.name, design) if anytime and not fresh else []
    if run.schedule.late or not _only_more_labels(run, looks):
        looks = []
    whole = _digest(bindings, {key: table.digest for key, table in data.summaries.items()})

    old, sketch = first_looks(looks), sketch_of(set(data.by_hash))
    outcomes = {}
    for id, decision in assessment.decisions.items():
        real = [c for c in decision.checks if c.evidence in REAL and c.role == "required"]
        rows = _real_rows(run, id) if anytime else {}
        truths = _truths(data, id)
        outcomes[id] = Outcome(
            wording=own.wording(id),
            truths="".join(truths.get(key, "-") for key in sketch.split()),
            labels=max((check.n for check in real), default=0),
            figures={c.name: round(c.value, 3) for c in real if c.value is not None},
            added=" ".join(sorted(rows.keys() - old[id].keys())),
            seen=_seen(run, id, rows.values()) if anytime else "",
        )
    entry = Entry(
        format=2,
        event="certify",
        judge=run.name,
        identity=own.identity,
        pair=own.pair,
        threshold=own.threshold,
        statuses={id: decision.status for id, decision in assessment.decisions.items()},
        outcomes=outcomes,
        setup=setup,
        result=result,
        terms=digest(own.model_dump(exclude={"settings": {"tuning"}}))[:16],
        config=project.document.name,
        responses=sketch_of(_responses(data)),
        design=design,
        sketch=sketch,
        fresh=_moment(fresh),
        asked=_moment(_newest_asked(ledger, run, own, fresh or started)),
        operators_version=OPERATORS_VERSION,
    )
    same = looks[-1] if looks else _same_attempt(ledger, run, entry, whole)
    if same and same.attempt != entry.attempt:
        return entry.model_copy(update={"continues": same.attempt})
    return entry


def count_attempts(ledger: Ledger, project: Project, data: Data, criteria: Iterable[str]) -> int:
    """How often these criteria were tried on any of these items, under any name.

    The judges of one set-up count as one attempt, as their bounds allow for the picking.
    """
    truths = {id: _truths(data, id) for id in criteria}

    def is_ours(entry: Entry, id: str) -> bool:
        if id in project.rubric.ids:
            return id in truths
        if id not in entry.outcomes:
            return True
        then = dict(zip(entry.sketch.split(), entry.outcomes[id].truths, strict=False))
        agreed = ([now[key] == then[key] for key in then if key in now] for now in truths.values())
        return any(same and sum(same) >= _SAME_LABELS * len(same) for same in agreed)

    results: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    hashes, responses = set(data.by_hash), _responses(data)

    def on_this_data(entry: Entry) -> bool:
        # A few stock responses are in any data, so most of those must match.
        theirs = set(entry.responses.split())
        return bool(hashes & set(entry.sketch.split())) or 2 * len(theirs & responses) > len(theirs)

    for entry in ledger.entries:
        if on_this_data(entry) and any(is_ours(entry, id) for id in entry.statuses):
            setup, result = entry.attempt
            results[setup][entry.judge].add(result)
    return sum(max(map(len, judges.values())) for judges in results.values())


def _same_attempt(ledger: Ledger, run: JudgeRun, new: Entry, whole: str) -> Entry | None:
    """An earlier run that this one repeats, or that differs only in what axcal now plants.

    `whole` is the set-up as format 1 names it, unlabelled rows included.
    """
    real = (a.at for (item, _), a in run.answers.items() if not run.suite.items[item].edit)
    newest = max(real, default=0.0)

    def outcome(entry: Entry) -> object:
        figures = [(found.labels, found.figures) for found in entry.outcomes.values()]
        return entry.terms, entry.result, entry.statuses, figures

    for old in (entry for entry in reversed(ledger.entries) if entry.judge == run.name):
        upgraded = old.format == 1 or old.operators_version != OPERATORS_VERSION
        replayed = old.result == new.result or (upgraded and newest <= old.at.timestamp())
        if replayed and old.setup in (new.setup, whole):
            return old
        # Rows that are no evidence may have come or gone, as may a tuning share.
        if newest <= old.at.timestamp() and outcome(old) == outcome(new):
            return old
    return None


def _responses(data: Data) -> set[str]:
    """Hashes that stay when a column is added, or spacing changes."""
    return {digest(folded(as_text(item.response)))[:10] for item in data.by_hash.values()}


def _only_more_labels(run: JudgeRun, looks: Sequence[Entry]) -> bool:
    """Whether each label and verdict of the earlier looks is still as it was."""
    for id, old in first_looks(looks).items():
        kept = (rows for key, rows in _real_rows(run, id).items() if key in old)
        if _seen(run, id, kept) != looks[-1].outcomes[id].seen:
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


def _seen(run: JudgeRun, criterion: str, rows: Iterable[list[str]]) -> str:
    return digest([run.thresholds[criterion], sorted(row for some in rows for row in some)])[:16]


def _newest_asked(ledger: Ledger, run: JudgeRun, own: Bindings, started: float) -> float:
    """This run's start if it made a call; else the end of the run before its newest verdict."""
    newest = max((answer.at for answer in run.answers.values()), default=0.0)
    ends = (entry.at.timestamp() for entry in ledger.entries if entry.identity == own.identity)
    return started if newest >= started else max((at for at in ends if at < newest), default=0.0)


def _truths(data: Data, criterion: str) -> dict[str, str]:
    items = data.by_hash.items()
    return {key: item.labels[criterion][0] for key, item in items if criterion in item.labels}


def _digest(bindings: Mapping[str, Bindings], tables: Mapping[str, str]) -> str:
    return digest([{name: bound.model_dump() for name, bound in bindings.items()}, tables])[:16]


def _moment(timestamp: float | None) -> datetime | None:
    # Rounded down, so that no verdict of the run seems to come before it.
    return datetime.fromtimestamp(timestamp - 1e-6, UTC) if timestamp else None

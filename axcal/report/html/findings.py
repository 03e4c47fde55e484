"""The first screen of a certification's report: the answer, the next step, and each criterion."""

from collections.abc import Iterator
from pathlib import Path

from axcal.certificates.results import CertifySummary
from axcal.certification.results import CriterionResult
from axcal.core.rubric import Criterion
from axcal.core.text import listing
from axcal.decision.levels import BASIS_WORDS, GRANTED
from axcal.report.html.mistakes import leads
from axcal.report.html.page import FindingCard, Page
from axcal.report.record import Record
from axcal.report.terminal.certification import warnings_of
from axcal.report.view import TONES, Text

_LEADS = {
    "certified": "{judges} passed every check for {criteria}{basis}.",
    "provisional": "{judges} passed the checks for {criteria}, but no human label backs that.",
    "inconclusive": "The evidence is too thin to trust or to reject a judge for {criteria}.",
    "rejected": "No judge here can be trusted with {criteria}.",
}
_MOST_REASONS = 3


def first_screen(record: Record, summary: CertifySummary) -> Page:
    status, rubric = summary.status, summary.rubric
    cards = [_card(record, summary, id) for id in summary.worst_first]
    leaders = {outcome.judge for outcome in summary.criteria.values() if outcome.judge}
    stale = bool(leaders & record.changes.keys())
    rerun, alerts = f"Rerun `{record.command('certify')}`.", []
    if record.changes:
        whose = "this run" if len(record.runs) == 1 else f"the run of {listing(record.changes)}"
        alerts = [f"Out of date. Since {whose}: {'; '.join(record.all_changes)}."]
    steps = cards[0].columns["Next"]
    step = rerun if stale else next(iter(steps), "")
    cards[0].columns["Next"] = [other for other in steps if other != step]
    expiries = (record.run_of(name).expires.get(name) for name in leaders)
    lead = " ".join(_lead(summary))
    return Page(
        about=f"Certification · rubric {rubric.name}, version {rubric.version} · "
        f"run {record.runs[0].at}",
        headline=_headline(summary) + (" (out of date)" if stale else ""),
        tone="warn" if stale and status in GRANTED else TONES[status],
        lead=f"In that run: {lead}" if stale else lead,
        step=step,
        dated=f"It does not update: `{record.command('verify')}` says "
        "whether a certificate holds now.",
        expires=None if stale else min(filter(None, expiries), default=None),
        alerts=alerts,
        cards=cards,
        notes=summary.notes,
    )


def standing(record: Record, summary: CertifySummary, judge: str, id: str) -> Text:
    """A judge's status. One that `verify` would no longer grant is not shown as good."""
    status = summary.judges[judge].criteria[id].status
    if status in GRANTED and judge in record.changes:
        return Text("out of date", "warn")
    return Text(status, TONES[status])


def _headline(summary: CertifySummary) -> str:
    judged = [outcome.status for outcome in summary.criteria.values() if outcome.judge]
    if set(judged) == {"certified"} and len(judged) < len(summary.criteria):
        return f"Certified for {len(judged)} of {len(summary.criteria)} criteria"
    return summary.status.capitalize()


def _lead(summary: CertifySummary) -> Iterator[str]:
    status, criteria = summary.status, summary.criteria
    if worst := {id: c.judge for id, c in criteria.items() if c.status == status and c.judge}:
        yield _finding(summary, worst)
    if unjudged := [f"`{id}`" for id, outcome in criteria.items() if not outcome.judge]:
        yield f"No judge has been measured on {listing(unjudged)}."
    if status in GRANTED and summary.level:
        yield f"The labels show level `{summary.level}`."
    if status not in GRANTED and worst and len(criteria) > 1:
        covered = sum(outcome.status in GRANTED for outcome in criteria.values())
        yield f"A judge passed for {covered} of {len(criteria)} criteria."


def _finding(summary: CertifySummary, worst: dict[str, str]) -> str:
    """`worst` has the judge of each criterion that sets the status."""
    bases = {summary.judges[name].criteria[id].basis for id, name in worst.items()}
    return _LEADS[summary.status].format(
        judges=listing(f"`{name}`" for name in dict.fromkeys(worst.values())),
        criteria=listing(f"`{id}`" for id in worst),
        basis="".join(f", {words}" for basis, words in BASIS_WORDS.items() if basis in bases),
    )


def _why_chosen(record: Record, summary: CertifySummary, id: str) -> str | None:
    """Where several judges passed, what put the first ahead."""
    outcome = summary.criteria[id]
    equals = [
        n for n in outcome.candidates if summary.judges[n].criteria[id].status == outcome.status
    ]
    if outcome.status not in GRANTED or len(equals) < 2:
        return None
    first, second = (summary.judges[name] for name in equals[:2])
    merit = "is the first by name, with the same price and accuracy"
    if equals[1] in record.changes and equals[0] not in record.changes:
        merit = "alone is up to date"
    elif first.cost_per_call != second.cost_per_call:
        merit = "is the cheapest" + " with a known price" * (second.cost_per_call is None)
    elif first.criteria[id].accuracy != second.criteria[id].accuracy:
        merit = "is the most accurate, and no other is known to be cheaper"
    return f"Of {listing(equals)}, which passed, {equals[0]} {merit}."


def _card(record: Record, summary: CertifySummary, id: str) -> FindingCard:
    outcome = summary.criteria[id]
    wording = Criterion.from_dict(record.runs[0].criteria[id]).wording()
    if not outcome.judge:
        cause, step = "No judge is given this criterion.", "Add one under `judges`."
        if id not in record.runs[0].summary.criteria:
            cause = "No run under these words is recorded here."
            step = f"Run `{record.command('certify')}`."
        return FindingCard(
            title=id,
            status="not measured",
            wording=wording,
            columns={"Why": [cause], "Next": [step]},
        )
    name, *rivals = outcome.candidates
    judge, run = summary.judges[name], record.run_of(name)
    decision = judge.criteria[id]
    holds = decision.status in GRANTED and name not in record.changes
    others = (f"{r} ({standing(record, summary, r, id).text})" for r in rivals)
    warnings = [*warnings_of(judge), outcome.humans.warning if outcome.humans else None]
    return FindingCard(
        title=id,
        about=f"judge {name}"
        + ("" if run is record.runs[0] else f" (run {run.at})")
        + (f", ahead of {listing(others)}" if rivals else ""),
        status=standing(record, summary, name, id).text,
        expires=run.expires.get(name) if holds else None,
        chips=[f"level {decision.level}"] if decision.level and holds else [],
        wording=wording,
        columns={
            "Why": [*_why(decision, holds), *filter(None, [_why_chosen(record, summary, id)])],
            "Next": _steps(record, summary, name, id),
        },
        notes=[*leads(summary, name, id), *(Text(line, "warn") for line in warnings if line)]
        + ([Text(" ".join(decision.notes), "quiet")] if decision.notes else []),
    )


def _why(decision: CriterionResult, holds: bool) -> Iterator[str]:
    """Only a result that `holds` says what its level is fit for."""
    yield from decision.reasons[:_MOST_REASONS]
    if more := len(decision.reasons[_MOST_REASONS:]):
        yield f"And {more} more, under Checks."
    if decision.level_line and (holds or not decision.level):
        yield decision.level_line
    if decision.attempt:
        yield decision.attempt.note


def _steps(record: Record, summary: CertifySummary, name: str, id: str) -> list[str]:
    judge = summary.judges[name]
    steps: list[str] = [*judge.criteria[id].next_steps]
    if name in record.changes:
        return [f"Rerun `{record.command('certify')}`."]
    if judge.criteria[id].status in GRANTED and judge.certificate:
        narrow = () if summary.status in GRANTED else ("--judge", name)
        grade = record.command("grade", "ITEMS", *narrow)
        file = f"certificates/{Path(judge.certificate).name}"
        return [f"Commit `{file}`, then grade with `{grade}`.", *steps]
    return steps

"""The first screen of a certification's report: the answer, the next step, and each criterion."""

from pathlib import Path

from axcal.certificates.results import CertifySummary
from axcal.core.text import listing
from axcal.decision.levels import BASIS_WORDS, GRANTED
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
    status, rubric, ids = summary.status, summary.rubric, summary.worst_first
    worst = {id: summary.criteria[id].judge for id in ids if summary.criteria[id].status == status}
    lead = _lead(summary, worst)
    cards = [_card(record, summary, id) for id in ids]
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
    return Page(
        about=f"Certification · rubric {rubric.name}, version {rubric.version} · "
        f"run {record.runs[0].at}",
        headline=status.capitalize() + (" (out of date)" if stale else ""),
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


def _lead(summary: CertifySummary, worst: dict[str, str | None]) -> str:
    """`worst` has the judge of each criterion that sets the status."""
    bases = {summary.judges[name].criteria[id].basis for id, name in worst.items() if name}
    lead = _LEADS[summary.status].format(
        judges=listing(f"`{name}`" for name in dict.fromkeys(worst.values())),
        criteria=listing(f"`{id}`" for id in worst),
        basis="".join(f", {words}" for basis, words in BASIS_WORDS.items() if basis in bases),
    )
    if summary.level:
        lead += f" The labels show level `{summary.level}`."
    if summary.status not in GRANTED and len(summary.criteria) > 1:
        covered = sum(outcome.status in GRANTED for outcome in summary.criteria.values())
        lead += f" Criteria with a judge that passed: {covered} of {len(summary.criteria)}."
    return lead


def _card(record: Record, summary: CertifySummary, id: str) -> FindingCard:
    outcome, rubric = summary.criteria[id], next(iter(record.runs[0].bindings.values())).rubric
    wording = next(criterion for criterion in rubric["criteria"] if criterion["id"] == id)
    if not outcome.judge:
        advice = {"Why": ["No judge is given this criterion."], "Next": ["Add one under `judges`."]}
        return FindingCard(title=id, status=outcome.status, wording=wording, columns=dict(advice))
    name, *rivals = outcome.candidates
    judge, run = summary.judges[name], record.run_of(name)
    decision = judge.criteria[id]
    why: list[str] = [*decision.reasons[:_MOST_REASONS]]
    steps: list[str] = [*decision.next_steps]
    if more := len(decision.reasons) - len(why):
        why.append(f"And {more} more, under Checks.")
    if name in record.changes:
        steps = [f"Rerun `{record.command('certify')}`."]
    elif decision.status in GRANTED and judge.certificate:
        narrow = () if summary.status in GRANTED else ("--judge", name)
        grade = record.command("grade", "ITEMS", *narrow)
        file = f"certificates/{Path(judge.certificate).name}"
        steps = [f"Commit `{file}`, then grade with `{grade}`.", *steps]
    attempt = decision.attempt.note if decision.attempt else None
    others = (f"{r} ({summary.judges[r].criteria[id].status})" for r in rivals)
    warnings = [*warnings_of(judge), outcome.humans.warning if outcome.humans else None]
    return FindingCard(
        title=id,
        about=f"judge {name}"
        + ("" if run is record.runs[0] else f" (run {run.at})")
        + (f", ahead of {listing(others)}" if rivals else ""),
        status=decision.status,
        chips=[f"level {decision.level}"] if decision.level else [],
        wording=wording,
        columns={"Why": [*why, *filter(None, [decision.level_line, attempt])], "Next": steps},
        notes=[Text(line, "warn") for line in warnings if line]
        + ([Text(" ".join(decision.notes), "quiet")] if decision.notes else []),
    )

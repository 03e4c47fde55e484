"""The one-screen account of a certification, from its summary."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import click

from axcal.certificates.certifying import Certification
from axcal.certificates.results import CertifySummary, JudgeResult
from axcal.certification.results import Forecast
from axcal.core.errors import RunStoppedError
from axcal.core.findings import Lint
from axcal.core.notes import Note
from axcal.core.text import listing, plural, shorten
from axcal.decision.checks import Check, leanings, unchecked
from axcal.decision.levels import GRANTED
from axcal.generation.authoring import Authored
from axcal.judges.combined.cascade import MemberCost
from axcal.report.terminal.modes import modes_view
from axcal.report.terminal.patterns import pattern_lines, slice_tables
from axcal.report.terminal.text import show
from axcal.report.view import (
    PROVISIONAL,
    TONES,
    Block,
    GateCase,
    Heading,
    Table,
    Text,
    bounded,
    bounded_rate,
    dollars,
    nearby,
    number,
)
from axcal.running.budget import Spend

_IN_FULL = 2
"""Up to this many pairs of judge and criterion, each check gets a row of its own."""

_MOST_REASONS = 3
_ALWAYS_SHOWN = ("recall", "shorter", "padded", "not_above", "lower")


def certification_view(summary: CertifySummary, report: str | None) -> list[Block]:
    """The answer, the reason and the next step come first."""
    judges, data = summary.judges, summary.data
    worst = summary.worst_first[0]
    told = summary.criteria[worst].judge, worst
    in_full = sum(len(judge.criteria) for judge in judges.values()) <= _IN_FULL
    blocks: list[Block] = list(_answer(summary, worst))
    for name, judge in judges.items():
        if len(judges) > 1:
            blocks.append(Heading(_verdict(name, judge), TONES[judge.status]))
        blocks += pattern_lines(judge.patterns, criteria=len(judge.criteria))
        blocks += modes_view(judge)
        blocks.append(_checks(judge) if in_full else _criteria(judge))
        blocks += [members_table(judge.members)] if judge.members else []
        for id, result in judge.criteria.items():
            blocks += [Text(f"{id}:")] if result.slices and len(judge.criteria) > 1 else []
            blocks += slice_tables(result.slices)
        said = worst if (name, worst) == told else None
        blocks += _grounds(judge, most=_MOST_REASONS if in_full else 1, said=said)
    blocks += _choice(summary)
    notes = [c.humans.warning for c in summary.criteria.values() if c.humans]
    blocks += [Text(note, "warn") for note in (*filter(None, notes), *summary.notes)]
    blocks += lint_view(summary.lint)
    footer = (
        f"{plural(data.items, 'item')}, {data.planted:,} of them planted, "
        f"in {plural(data.groups, 'group')} ({data.group_rule})."
    )
    if report:
        footer += f" Report: {nearby(report)}"
    return [*blocks, Text(footer, "quiet")]


def _answer(summary: CertifySummary, id: str) -> Iterator[Block]:
    """For the worst criterion, under its best judge."""
    name, tone = summary.criteria[id].judge, TONES[summary.status]
    if len(summary.judges) == 1 and name:
        yield Heading(_verdict(name, summary.judges[name]), tone)
    else:
        level = f", level {summary.level}" if summary.level and summary.status in GRANTED else ""
        yield Heading(f"Overall: {summary.status}{level}", tone)
    if not name:
        yield from (Text(f"Why: no judge is given {id}."), Text("Next: add one under `judges`."))
        return
    judge = summary.judges[name]
    about = f"{name} on {id}: " if len(summary.judges) * len(summary.criteria) > 1 else ""
    result = judge.criteria[id]
    yield Text(f"Why: {about}{result.reasons[0]}")
    gate_on_it = f"Commit `certificates/`, and gate on it: `{result.command}`"
    yield Text(f"Next: {result.next_steps[0] if result.next_steps else gate_on_it}")


def _verdict(name: str, judge: JudgeResult) -> str:
    about = f" for {listing(judge.criteria)}" if len(judge.criteria) == 1 else ""
    level = f", level {judge.level}" if judge.level and judge.status in GRANTED else ""
    return f"{name}: {judge.status}{about}{level}"


def certification_cases(summary: CertifySummary) -> list[GateCase]:
    """Each criterion under its best judge: a rival's failure does not fail the gate."""
    cases = []
    for id, outcome in summary.criteria.items():
        name, status = outcome.judge, outcome.status
        if not name:
            cases.append(GateCase(id, "decision", False, "no judge is given this criterion"))
            continue
        judge = summary.judges[name]
        why = " ".join(judge.criteria[id].reasons[:_MOST_REASONS])
        granted, warns = status in GRANTED, status == "provisional"
        cases.append(GateCase(id, f"{name}: decision", granted, f"{status}. {why}", warns))
        for c in judge.checks:
            if c.criterion == id and (c.role == "required" or c.outcome == "fail"):
                shown = f"{c.outcome}: {_value(c)} against {c.threshold:g} ({c.meaning})"
                cases.append(GateCase(id, f"{name}: {c.title}", c.outcome == "pass", shown))
    if summary.lint.fatal:
        for f in summary.lint.findings:
            cases.append(GateCase(f.criterion or "rubric", f"lint: {f.mode}", False, f.message))
    return cases


def lint_view(lint: Lint) -> list[Text]:
    """One line: the first finding, and where to read them all."""
    if not lint.findings:
        return []
    first, count = lint.findings[0], plural(len(lint.findings), "finding")
    flag = " --measured" if first.source == "measured" else ""
    line = (
        f"Lint ({'fatal' if lint.fatal else 'advice'}), {count}; see `{lint.command}{flag}`. "
        f"{first.criterion}: {first.message}"
    )
    return [Text(line, "bad" if lint.fatal else "warn")]


def announce(certification: Certification, lint: Lint) -> None:
    """Tell the calls to come. At a terminal, ask before paying for any that cannot certify."""
    project = certification.evaluation.project
    forecasts = {name: own for name, own in certification.forecasts.items() if own.spend.calls}
    said = (*certification.notes, *certification.evaluation.warnings)
    notes = [Text(note, "warn") for note in said]
    show([*forecast_view(forecasts), *notes, *lint_view(lint), Text("")], stderr=True)
    if certification.hopeless and _at_a_terminal():
        names = listing(certification.hopeless)
        with suppress(click.Abort):
            if click.confirm(
                f"These calls can reject {names}, but never certify. Make them?", err=True
            ):
                return
        raise RunStoppedError(f"no call was made; `{project.command('plan')}` says what to collect")


def announce_authoring(authored: Authored, preview: Certification) -> None:
    """Tell what writing and judging will take. At a terminal, ask if no judge could then pass."""
    show([*authoring_view(authored), *forecast_view(preview.forecasts), Text("")], stderr=True)
    blocked = (any(a.misses is None for a in f.allowances) for f in preview.forecasts.values())
    if all(blocked) and _at_a_terminal():
        with suppress(click.Abort):
            if click.confirm("This can reject a judge, but not certify one. Go on?", err=True):
                return
        raise RunStoppedError("no call was made")


def authoring_view(authored: Authored) -> list[Block]:
    """The calls that writing will take, before any is made."""
    lines = [Text(f"{name}: {to_spend(spend)}") for name, spend in authored.models.items()]
    if lines:
        about = "To write what is missing, if every reply is usable and none is stored:"
        lines = [Text(about), *lines, Text("Then, to judge:")]
    return [*(Text(note) for note in authored.notes), *lines]


def confirm_unsealing(cost: Note) -> None:
    """Say what it costs before anything is shown, and at a terminal ask."""
    show([Text(cost, "warn")], stderr=True)
    with suppress(click.Abort):
        if not _at_a_terminal() or click.confirm("Unseal them?", err=True):
            return
    raise RunStoppedError("nothing was unsealed")


def _at_a_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def forecast_view(forecasts: Mapping[str, Forecast]) -> list[Block]:
    """What each judge's calls will cost, and the misses that each check allows."""
    blocks: list[Block] = []
    for name, judge in forecasts.items():
        blocks.append(Text(f"{name}: {to_spend(judge.spend)}"))
        allowed = defaultdict(list)
        for a in judge.allowances:
            if a.misses is None:
                lack = f"can never pass {a.title}" if a.n else "cannot be certified"
                never = f"  {a.criterion} {lack}. {a.reason}"
                blocks.append(Text(never, "warn"))
            else:
                allowed[a.criterion].append(f"{a.title} {a.misses:,} of {a.n:,}")
        for id, parts in allowed.items():
            blocks.append(Text(f"  Misses allowed on {id}: {'; '.join(parts)}.", "quiet"))
    return blocks


def to_spend(spend: Spend) -> str:
    """A dry run's calls, tokens and price."""
    tokens = spend.input_tokens + spend.output_tokens
    parts = [
        f"{plural(spend.calls, 'call')} to make, {spend.reused:,} stored",
        *([f"about {plural(tokens, 'token')}"] if tokens else []),
        "price unknown" if spend.cost is None else dollars(spend.cost),
    ]
    thinking = " Thinking is not counted; --max-cost caps it." if spend.output_tokens else ""
    return f"{'; '.join(parts)}.{thinking}"


def _checks(judge: JudgeResult) -> Table:
    """Human and planted evidence in one table. Most vetoes show only as reasons, if they fail."""
    rows: list[list[str | Text]] = []
    for check in judge.checks:
        has_a_row = check.role != "veto" or check.name.startswith(("tpr_", "harmless"))
        if (check.subject or not has_a_row) and check.name not in _ALWAYS_SHOWN:
            continue
        missed = [plural(check.errors, "error")] if check.errors else []
        missed += [plural(check.wrong_skips, "wrong skip")] if check.wrong_skips else []
        limit = "≤" if check.name == "error_rate" else "≥"
        outcome: str = "reported" if check.role == "reported" else check.outcome
        if check.role == "veto":
            outcome = "fail" if check.outcome == "fail" else "no veto"
        rows.append(
            [
                check.title if len(judge.criteria) == 1 else f"{check.criterion}: {check.title}",
                _value(check),
                "" if check.threshold is None else f"{limit} {check.threshold:g}",
                ", ".join([f"{check.n:,}", *missed]),
                Text(outcome, TONES.get(outcome, "quiet")),
                Text(check.meaning, "quiet"),
            ]
        )
    legend = "TPR: share of defective responses caught. TNR: of good ones accepted."
    if not any(check.name.startswith(("tpr", "tnr")) for check in judge.checks):
        legend = ""
    return Table(("check", "value (bounds)", "needs", "n", "outcome", "meaning"), rows, legend)


def _value(check: Check) -> str:
    if check.name == "consistency" and check.outcome == "pass" and not check.n:
        return "deterministic"
    # The error rate is held to its observed share, so its bounds would only mislead.
    if check.name == "error_rate":
        return number(check.value)
    return bounded(check.value, check.low, check.high)


def _criteria(judge: JudgeResult) -> Table:
    found: dict[tuple[str, ...], Check] = {
        (c.criterion, c.family, c.evidence): c for c in judge.checks if not c.subject
    }

    def cell(id: str, *keys: tuple[str, str]) -> Text:
        check = next(filter(None, (found.get((id, *key)) for key in keys)), None)
        if check is None:
            return Text("-", "quiet")
        decides = check.role == "required" or check.outcome == "fail"
        return Text(number(check.value), TONES[check.outcome] if decides else "plain")

    columns = {
        "TPR (bad caught)": [("tpr", "human")],
        "TNR (good accepted)": [("tnr", "human"), ("tnr", "planted")],
        "kappa": [("kappa", "human")],
        "blatant": [("tpr_blatant", "planted")],
        "moderate": [("tpr_moderate", "planted")],
        "subtle": [("tpr_subtle", "planted")],
        "harmless": [("harmless", "planted")],
        "errors": [("error_rate", "all")],
    }
    if any(check.name in ("closeness", "recall", "order") for check in judge.checks):
        measured = {key[1:] for key in found}
        columns = {"accuracy": [("accuracy", "human")], **columns}
        columns = {title: keys for title, keys in columns.items() if measured.intersection(keys)}
    rows: list[list[str | Text]] = [
        [id, Text(d.status, TONES[d.status]), *(cell(id, *keys) for keys in columns.values())]
        for id, d in judge.criteria.items()
    ]
    return Table(("criterion", "status", *columns), rows)


def _grounds(judge: JudgeResult, most: int, said: str | None) -> Iterator[Block]:
    """The first reason and step for the criterion `said` stand at the top already."""
    decisions = judge.criteria
    for id, decision in decisions.items():
        about = f"{id}: " if len(decisions) > 1 else ""
        if (counts := decision.confusion) and most > 1:
            cells = f"{counts.tp}/{counts.fn}/{counts.fp}/{counts.tn}"
            yield Text(f"{about}TP/FN/FP/TN on human labels: {cells}.", "quiet")
        if decision.status not in GRANTED:
            yield from (
                Text(f"Why: {about}{reason}") for reason in decision.reasons[id == said : most]
            )
            yield from (
                Text(f"Next: {about}{step}") for step in decision.next_steps[id == said : most]
            )
        if decision.level_line and (most > 1 or decision.level):
            yield Text(about + decision.level_line)
        if decision.attempt:
            yield Text(about + decision.attempt.note, "quiet")
        yield from _caveats(judge, id, about, first_note=most > 1)
    if any(decision.status == "provisional" for decision in decisions.values()):
        yield Text(PROVISIONAL, "warn")
    yield from (Text(warning, "warn") for warning in warnings_of(judge))
    cost = f", {dollars(judge.spend.cost)}" if judge.spend.cost else ""
    spent = f"{plural(judge.spend.calls, 'call')} made{cost}; {judge.spend.reused:,} reused."
    if judge.certificate:
        spent += f" Certificate: {nearby(judge.certificate)} (commit its folder)"
    yield Text(spent, "plain" if judge.certificate else "quiet")


def _caveats(judge: JudgeResult, id: str, about: str, *, first_note: bool) -> Iterator[Text]:
    """The checks that a certificate went without are warnings; of other notes, one is shown."""
    decision, checks = judge.criteria[id], judge.checks_of(id)
    granted = decision.status in GRANTED and decision.basis != "examples"
    lacking = [*leanings(checks), *(unchecked(checks) if granted and checks else ())]
    if first_note and decision.notes and decision.notes[0] not in lacking:
        yield Text(about + decision.notes[0], "quiet")
    yield from (Text(about + note, "warn") for note in lacking)


def warnings_of(judge: JudgeResult) -> Iterator[str]:
    """What a reader should know about a run, beyond its checks."""
    if judge.withdrawn:
        yield "Its earlier certificate is withdrawn."
    if judge.stopped_early:
        done = judge.spend.calls + judge.spend.reused
        yield f"Clearly rejected, so stopped early: {done:,} of {judge.planned_calls:,} calls."
    if judge.commonest_error:
        yield f"Commonest error: {shorten(judge.commonest_error, 600)}"
    if missing := judge.quotes.not_found:
        yield f"{missing:,} of {plural(judge.quotes.given, 'quote')} are not in their item."
    yield from judge.warnings


def candidate_row(summary: CertifySummary, name: str, id: str, blank: str = "") -> list[str | Text]:
    """One judge of a criterion. The best is no distance from itself, and has `blank` there."""
    judge, gap = summary.judges[name], summary.criteria[id].differences.get(name)
    decision, cost = judge.criteria[id], judge.cost_per_call
    return [
        *(id, name, Text(decision.status, TONES[decision.status])),
        number(decision.accuracy),
        bounded_rate(gap) if gap else blank,
        "unknown" if cost is None else dollars(1000 * cost),
        number(judge.seconds_per_call),
    ]


def _choice(summary: CertifySummary) -> Iterator[Block]:
    """Candidates side by side, where a criterion has several."""
    rows, advice = [], []
    for id, outcome in summary.criteria.items():
        if not outcome.judge:
            advice.append(Text(f"No judge is given {id}, so it is inconclusive. Add one.", "warn"))
        if not outcome.differences:
            continue
        names = outcome.candidates
        rows += [candidate_row(summary, name, id) for name in names]
        if outcome.judge and outcome.status in GRANTED:
            priced = summary.judges[outcome.judge].cost_per_call is not None
            merit = "cheapest" if priced else "most accurate"
            use = f"Use {outcome.judge} for {id}: the {merit} judge that is {outcome.status}."
            advice.append(Text(use, "good"))
    if rows:
        header = ("accuracy", "against the first", "per 1,000 calls", "seconds")
        yield Table(("criterion", "judge", "status", *header), rows)
    yield from advice


def members_table(members: Sequence[MemberCost]) -> Table:
    """A cascade's cost for one response, under each member's."""

    def row(name: str, share: str, cost: float | None, seconds: float | None) -> list[str]:
        price = "unknown" if cost is None else dollars(1000 * cost)
        return [name, share, price, "n/a" if seconds is None else f"{seconds:.2g}"]

    def overall(values: Sequence[float | None]) -> float | None:
        parts = [(m.share, value) for m, value in zip(members, values, strict=True) if m.share]
        known = [share * value for share, value in parts if value is not None]
        return sum(known) if len(known) == len(parts) else None

    costs, times = [m.cost_per_call for m in members], [m.seconds_per_call for m in members]
    rows = [row(m.name, f"{m.share:.0%}", m.cost_per_call, m.seconds_per_call) for m in members]
    rows.append(row("the cascade", "", overall(costs), overall(times)))
    return Table(("member", "is asked about", "cost of 1,000", "seconds each"), rows)

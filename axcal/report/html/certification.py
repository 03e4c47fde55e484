"""The report of a certification, from its record."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from axcal.certificates.results import CertifySummary, read_summary
from axcal.core.text import listing, plural
from axcal.core.verdicts import OUTCOMES, TRUTHS
from axcal.decision.status import GRANTED
from axcal.report.html import charts
from axcal.report.html.charts import Chart, Intervals, Matrix
from axcal.report.html.listing import Entry, Listing
from axcal.report.html.page import Card, Fold, Page, Section
from axcal.report.terminal.certification import candidate_row, lint_view, warnings_of
from axcal.report.view import TONES, Block, Table, Text, number

Data = dict[str, Any]
Pairs = Sequence[tuple[str, str]]

_LEADS = {
    "certified": "A judge has been shown to agree with people on {}, and may grade.",
    "provisional": "A judge may grade {}, on planted defects alone: no human label backs it.",
    "inconclusive": "The evidence is too thin to trust or to reject a judge for {}.",
    "rejected": "No judge here can be trusted with {}.",
}
_ORIGINS = {"human": "human labels", "model": "model labels", "planted": "planted items"}
_ROLES = {
    "human": "human label",
    "model": "model label",
    "source": "good source",
    "defect": "planted defect",
    "harmless": "harmless edit",
    "disguise": "disguised defect",
    "inapplicable": "inapplicable item",
    "untouched": "defect elsewhere",
}
_MOST_REASONS = 3
_MOST_CHECKS = 1500
"""Past this many in a run, single degradations are left to the heat map, to bound the file."""


def certification_page(record: Data, changes: Sequence[str] = ()) -> Page:
    summary = read_summary(record["summary"])
    status, rubric, ids = summary.status, summary.rubric, summary.worst_first
    pairs = [(judge, id) for id in ids for judge in summary.criteria[id].candidates]
    worst = [id for id in ids if summary.criteria[id].status == status]
    lead = _LEADS[status].format(listing(f"`{id}`" for id in worst))
    if status not in GRANTED and len(ids) > 1:
        covered = sum(outcome.status in GRANTED for outcome in summary.criteria.values())
        lead += f" Criteria with a judge that may grade: {covered} of {len(ids)}."
    stale = f"Out of date. Since this run: {'; '.join(changes)}. Rerun `axcal certify`."
    return Page(
        about=f"Certification · rubric {rubric.name}, version {rubric.version} · " + record["at"],
        headline=status.capitalize() + (" (out of date)" if changes else ""),
        tone="warn" if changes and status in GRANTED else TONES[status],
        lead=lead,
        alerts=[stale] if changes else [],
        cards=[_card(summary, id) for id in ids],
        sections=[
            Section(
                "Checks",
                [*_checks(summary, pairs), *_basis(summary)],
                "The dot is what was measured, and the bar spans its one-sided bounds. A check "
                "passes when the whole bar is in the shaded zone and fails when none of it is; the "
                "error rate goes by its dot.",
            ),
            Section(
                "Severity ladder",
                [chart for pair in pairs if (chart := charts.ladder(summary, *pair))]
                or [Text("No defects were planted.", "quiet")],
                "The share of planted defects caught, from the easiest to the hardest, beside the "
                "share of real ones that people labelled. Dashes mark what the policy needs.",
            ),
            Section(
                "Degradations",
                [heat for id in ids if (heat := charts.heat_map(summary, id))]
                or [Text("Nothing was planted, so blind spots were not looked for.", "quiet")],
                "Items judged right, for each judge and edit. Darker cells miss more, and ✕ marks "
                "a failure that rejects the judge. Choose a cell to read its mistakes.",
            ),
            Section(
                "Confusion",
                [matrix for pair in pairs for matrix in matrices(record, *pair).values()],
                "First verdicts against the truth, where fail means defective and ✓ marks the "
                "right answer. Human and planted evidence are never pooled.",
            ),
            Section("Flips", [_flips(summary, pairs)], "Items whose verdict changed on a rerun."),
            Section(
                "Cost and quality",
                list(_costs(summary, ids, pairs)),
                "Accuracy is on human labels where there are any, and otherwise on planted items.",
            ),
        ],
        listing=Listing(
            "Mistakes",
            "Each item that a judge got wrong in any run. Long texts are cut where marked.",
            [_entry(mistake) for mistake in record["mistakes"]],
            record["mistaken"],
            "Every figure above counts them all.",
        ),
    )


def matrices(record: Data, judge: str, criterion: str) -> dict[str, Matrix]:
    """One for each origin of the truth, human first. Empty skip and error lines are left out."""
    found = {}
    for origin, counts in record["matrices"][judge][criterion].items():
        rows = [n for n, row in enumerate(counts) if n < 2 or any(row)]
        columns = [n for n in range(len(OUTCOMES)) if n in rows or any(row[n] for row in counts)]
        found[origin] = Matrix(
            f"{judge} on {criterion}: {_ORIGINS[origin]}",
            [TRUTHS[n] for n in rows],
            [OUTCOMES[n] for n in columns],
            [[counts[row][column] for column in columns] for row in rows],
        )
    return found


def _card(summary: CertifySummary, id: str) -> Card:
    outcome = summary.criteria[id]
    if not outcome.judge:
        advice = {"Why": ["No judge is given this criterion."], "Next": ["Add one under `judges`."]}
        return Card(title=id, status=outcome.status, columns=dict(advice))
    name, *rivals = summary.criteria[id].candidates
    judge = summary.judges[name]
    decision = judge.criteria[id]
    why, steps = decision.reasons[:_MOST_REASONS], list(decision.next_steps)
    if more := len(decision.reasons) - len(why):
        why.append(f"And {more} more, under Checks.")
    if decision.status in GRANTED and judge.certificate:
        file = f"certificates/{Path(judge.certificate).name}"
        narrow = "" if summary.status in GRANTED else f" --judge {name}"
        steps.insert(0, f"Commit `{file}`, then grade with `axcal grade ITEMS{narrow}`.")
    elif decision.status in GRANTED:
        steps.insert(0, f"No certificate yet: settle {name}'s other criteria, or give it fewer.")
    others = (f"{r} ({summary.judges[r].criteria[id].status})" for r in rivals)
    warnings = [*warnings_of(judge), outcome.humans.warning if outcome.humans else None]
    return Card(
        title=id,
        about=f"judge {name}" + (f", ahead of {listing(others)}" if rivals else ""),
        status=decision.status,
        columns={"Why": why, "Next": steps},
        notes=[Text(line, "warn") for line in warnings if line]
        + ([Text(" ".join(decision.notes), "quiet")] if decision.notes else []),
    )


def _checks(summary: CertifySummary, pairs: Pairs) -> Iterator[Block | Chart | Fold]:
    in_full = sum(len(judge.checks) for judge in summary.judges.values()) <= _MOST_CHECKS
    for name, id in pairs:
        judge = summary.judges[name]
        main, rest = charts.check_intervals(summary, name, id)
        yield Intervals(f"{main.title}: {judge.criteria[id].status}", main.rows)
        failed = sum(row.outcome == "fail" for row in rest)
        title = f"{plural(len(rest), 'more check')}, which can only veto: {failed:,} failed"
        if rest:
            left_out = Text("Too many to draw; `axcal certify --json` lists them.", "quiet")
            yield Fold(title, Intervals("", rest) if in_full else left_out)
        if name != summary.criteria[id].judge:
            said = [*judge.criteria[id].reasons[:1], *warnings_of(judge)]
            yield Text(" ".join([f"Why {name} is {judge.criteria[id].status}:", *said]), "quiet")


def _basis(summary: CertifySummary) -> Iterator[Text]:
    data = summary.data
    items = f"{plural(data.items, 'item')}, {data.planted:,} of them planted"
    groups = f"{plural(data.groups, 'group')} ({data.group_rule})"
    yield Text(f"Measured on {items}, in {groups}.", "quiet")
    yield from (Text(note, "warn") for note in summary.notes)
    yield from lint_view(summary.lint)


def _flips(summary: CertifySummary, pairs: Pairs) -> Block:
    rows = []
    for name, id in pairs:
        repeats = summary.judges[name].criteria[id].repeats
        if count := repeats.items:
            flips = f"{repeats.flips:,} ({repeats.flips / count:.1%})"
            worst = listing(repeats.flipped[:3])
            rows.append([id, name, f"{count:,}", flips, number(repeats.icc), worst])
    if not rows:
        return Text("No item got two usable verdicts; a deterministic judge runs once.", "quiet")
    return Table(("criterion", "judge", "items rerun", "flipped", "ICC", "least steady"), rows)


def _costs(summary: CertifySummary, ids: list[str], pairs: Pairs) -> Iterator[Block | Chart]:
    yield from (chart for id in ids if len((chart := charts.costs(summary, id)).points) > 1)
    rows = [candidate_row(summary, name, id, "–") for name, id in pairs]
    header = ("accuracy", "against the first", "per 1,000 calls", "seconds a call")
    yield Table(("criterion", "judge", "status", *header), rows)


def _entry(mistake: Data) -> Entry:
    truth, verdicts = mistake["truth"], mistake["verdicts"]
    wrong = next(verdict for verdict in verdicts if verdict != truth)
    label = {"pass": "missed defect", "fail": "false alarm", "skip": "wrong skip"}.get(wrong, wrong)
    if truth == "skip" and wrong != "error":
        label = "missed skip"
    facets = {key: mistake[key] for key in ("judge", "criterion")} | {
        "mistake": label,
        "evidence": _ROLES.get(mistake["role"], mistake["role"]),
        "severity": mistake["severity"],
        "degradation": mistake["degradation"],
        "reruns": "flipped" if mistake["flipped"] else len(verdicts) > 1 and "no flip",
    }
    quote = "quote, not found in the item" if mistake["evidence_found"] is False else "quote"
    grounds = {"reason": mistake["reason"], quote: mistake["evidence"]}
    texts = mistake["texts"] | {"judge's reply": mistake["raw"]}
    if not mistake["diffs"]:
        grounds = {"response": texts.pop("response", ""), **grounds}
    return Entry(
        id=mistake["id"],
        label=label,
        said=f"Should be {truth}; judged {', '.join(verdicts)}.",
        facets={name: value for name, value in facets.items() if value},
        diffs=mistake["diffs"],
        grounds=grounds,
        texts=texts,
    )

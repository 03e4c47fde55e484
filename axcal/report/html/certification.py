"""The report of a certification, from its record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from axcal.certificates.results import CertifySummary
from axcal.core.scales import CONTRADICTION
from axcal.core.text import listing, plural
from axcal.measuring.observations import PLANTED
from axcal.report.html import charts
from axcal.report.html.charts import Chart, Intervals, Link, Matrix
from axcal.report.html.findings import first_screen
from axcal.report.html.page import Fold, ListedItem, Listing, Page, Section, grounds_of
from axcal.report.record import Judged, Record, overview
from axcal.report.terminal.certification import candidate_row, lint_view, warnings_of
from axcal.report.view import Block, Table, Text, number

Pairs = Sequence[tuple[str, str]]

_EVIDENCE = {
    "human": "human labels",
    "open": "open items, no evidence",
    "model": "model labels",
    "program": "program labels",
    "example": "examples",
    "planted": "planted items",
    "source": "good sources",
    "defect": "planted defects",
    "harmless": "harmless edits",
    "disguise": "disguised defects",
    "inapplicable": "inapplicable items",
    "untouched": "defects elsewhere",
    "padded": "padded copies",
}
_MISTAKES = {"pass": "missed defect", "fail": "false alarm", "skip": "wrong skip", "error": "error"}
_MOST_CHECKS = 1500
"""Past this many in a run, single degradations are left to the heat map, to bound the file."""


def certification_page(record: Record) -> Page:
    summary = overview(record)
    rows = [row for run in record.runs for row in run.rows]
    rows.sort(key=lambda row: (not row.wrong, not {"human", "open"}.intersection(row.roles)))
    whole = all(run.whole for run in record.runs)
    mistakes_only = f"Mistakes only. For the rest, rerun `{record.command('certify')}`."
    about = "Mistakes on human labels come first."
    if any(run.sealed for run in record.runs):
        about = (
            "The open items and the planted variants, mistakes first. Sealed items count in the "
            "figures above and are not listed, so that no judge can be fitted to them."
        )
    return replace(
        first_screen(record, summary),
        sections=[section for section in _sections(record, summary) if section.parts],
        listing=Listing(
            title="Items",
            about=about if whole else mistakes_only,
            words=("wrong", "right"),
            entries=[*map(_entry, rows)],
            total=sum(run.total for run in record.runs),
            rest="Every figure above counts them all, and `axcal.certify().items` has each.",
            whole=whole,
        ),
    )


def _sections(record: Record, summary: CertifySummary) -> list[Section]:
    ids = summary.worst_first
    pairs = [(judge, id) for id in ids for judge in summary.criteria[id].candidates]
    return [
        Section(
            "Checks",
            [*_checks(summary, pairs), *_basis(summary)],
            "The dot is what was measured, and the bar spans its one-sided bounds. A check "
            "passes when the whole bar is in the shaded zone and fails when none of it is; the "
            "error rate goes by its dot. Choose a number to read the open items behind it.",
        ),
        *_tuning(record, pairs),
        Section(
            "Severity ladder",
            [chart for pair in pairs if (chart := charts.ladder(summary, *pair))],
            "The share of planted defects caught, from the easiest to the hardest, beside the "
            "share of real ones that people labelled. Dashes mark what the policy needs.",
        ),
        Section(
            "Degradations",
            [heat for id in ids if (heat := charts.heat_map(summary, id))],
            "Items judged right, for each judge and edit. Darker cells miss more, and ✕ marks "
            "a failure that rejects the judge. Choose a cell to read its mistakes.",
        ),
        Section(
            "Confusion",
            [matrix for pair in pairs for matrix in matrices(record, *pair).values()],
            "First verdicts against the truth, where fail means defective and ✓ marks the "
            "right answer. Human and planted evidence are never pooled.",
        ),
        Section("Flips", _flips(summary, pairs), "Items whose verdict changed on a rerun."),
        Section(
            "Cost and quality",
            list(_costs(summary, ids, pairs)),
            "Accuracy is on human labels where there are any, and otherwise on planted items.",
        ),
    ]


def matrices(record: Record, judge: str, criterion: str) -> dict[str, Matrix]:
    """One for each origin of the truth, human first. Empty skip and error lines are left out."""
    found, run = {}, record.run_of(judge)
    labels = run.bindings[judge].rubric_criteria[criterion].scale.labels
    names = (*labels, "skip", "error", CONTRADICTION)
    for origin, counts in run.matrices[judge][criterion].items():
        rows = [n for n, row in enumerate(counts) if n < min(len(labels), 11) or any(row)]
        columns = [n for n in range(len(counts[0])) if n in rows or any(row[n] for row in counts)]
        found[origin] = Matrix(
            f"{judge} on {criterion}: {_EVIDENCE[origin]}",
            [names[n] for n in rows],
            [names[n] for n in columns],
            [[counts[row][column] for column in columns] for row in rows],
            filters={"judge": judge, "criterion": criterion, "evidence": _EVIDENCE[origin]},
        )
    return found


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
    yield from lint_view(summary.lint)


def _flips(summary: CertifySummary, pairs: Pairs) -> list[Table]:
    rows: list[list[str | Text]] = []
    for name, id in pairs:
        repeats = summary.judges[name].criteria[id].repeats
        if count := repeats.items:
            flips = f"{repeats.flips:,} ({repeats.flips / count:.1%})"
            filters = {"judge": name, "criterion": id, "reruns": "flipped", "show": "all"}
            link = Link(flips, filters=filters) if repeats.flips else flips
            rows.append(
                [id, name, f"{count:,}", link, number(repeats.icc), listing(repeats.flipped[:3])]
            )
    header = ("criterion", "judge", "items rerun", "flipped", "ICC", "least steady")
    return [Table(header, rows)] if rows else []


def _costs(summary: CertifySummary, ids: list[str], pairs: Pairs) -> Iterator[Block | Chart]:
    yield from (chart for id in ids if len((chart := charts.costs(summary, id)).points) > 1)
    rows = [candidate_row(summary, name, id, "–") for name, id in pairs]
    for row, (name, id) in zip(rows, pairs, strict=True):
        row[3] = Link(str(row[3]), filters={"judge": name, "criterion": id})
    header = ("accuracy", "against the first", "per 1,000 calls", "seconds a call")
    yield Table(("criterion", "judge", "status", *header), rows)


def _tuning(record: Record, pairs: Pairs) -> Iterator[Section]:
    rows: list[list[str | Text]] = []
    notes = []
    for name, id in pairs:
        if (tuning := record.run_of(name).tunings.get(name)) and (found := tuning.measured.get(id)):
            stages = {
                f"before ({found.baseline})": found.before,
                f"after ({tuning.method})": found.after,
            }
            rows += [
                [
                    *(id, name, stage, f"{x.errors:,} of {x.items:,} {found.labels} labels"),
                    *map(number, (x.tpr, x.tnr, x.kappa)),
                ]
                for stage, x in stages.items()
            ]
            notes += [f"tuned/{name}.yaml was edited after this was measured."] * tuning.edited
    if rows:
        header = (
            "criterion",
            "judge",
            "tuning",
            "wrong",
            "TPR (bad caught)",
            "TNR (good accepted)",
            "kappa",
        )
        yield Section(
            "Tuning",
            [Table(header, rows), *(Text(note, "warn") for note in dict.fromkeys(notes))],
            "Cross-validated on the open items. It shows what tuning changed, and is no evidence: "
            "the checks above use the sealed items.",
        )


def _entry(row: Judged) -> ListedItem:
    label = "right"
    if row.wrong:
        verdict = next(verdict for verdict in row.verdicts if verdict != row.truth)
        label = _MISTAKES.get(verdict, verdict if verdict == CONTRADICTION else f"judged {verdict}")
        label = "missed skip" if row.truth == "skip" and verdict != "error" else label
        label += " on a rerun" if row.verdicts[0] == row.truth else ""
    elif row.verdicts[0] != row.truth:
        label = "not counted against it"
    roles = [*row.roles, *["planted"] * any(role in PLANTED for role in row.roles)]
    facets: dict[str, Sequence[str]] = {
        "judge": [row.judge],
        "criterion": [row.criterion],
        "evidence": [_EVIDENCE[role] for role in roles],
        "truth": [row.truth],
        "verdict": row.verdicts[:1],
        "severity": [row.severity] if row.severity else [],
        "degradation": [row.degradation] if row.degradation else [],
        "reruns": ["flipped" if row.flipped else "steady"] * (len(row.verdicts) > 1),
    }
    about = filter(
        None, [row.judge, row.criterion, _EVIDENCE[roles[0]], row.severity, row.degradation]
    )
    grounds = grounds_of(row.reason, row.evidence, row.evidence_found)
    return ListedItem(
        id=row.id,
        wrong=row.wrong,
        label=label,
        said=f"Should be {row.truth}; judged {', '.join(row.verdicts)}.\n{' · '.join(about)}",
        facets={name: tuple(values) for name, values in facets.items() if values},
        checks=row.checks,
        diffs=row.diffs,
        grounds=grounds | {"judge's reply": row.raw, "labels": row.labels},
        item=row.item,
    )

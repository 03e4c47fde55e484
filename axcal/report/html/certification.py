"""The report of a certification, from its record."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from axcal.certificates.results import CertifySummary
from axcal.core.rubric import Criterion
from axcal.core.scales import CONTRADICTION, Scale
from axcal.core.text import listing, plural
from axcal.measuring.observations import PLANTED
from axcal.report.html import charts, mistakes
from axcal.report.html.charts import Chart, Intervals, Link, Matrix
from axcal.report.html.findings import first_screen, standing
from axcal.report.html.page import Fold, ListedItem, Listing, Page, Section, grounds_of
from axcal.report.record import Judged, Record, Run, overview
from axcal.report.terminal.certification import candidate_row, lint_view, warnings_of
from axcal.report.terminal.learned import learned_blocks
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
_OPEN = "open items"
_FIRST = "first verdict against human labels"
_MISTAKES = {"pass": "missed defect", "fail": "false alarm", "skip": "wrong skip", "error": "error"}
_MOST_CHECKS = 1500
"""Past this many in a run, single degradations are left to the heat map, to bound the file."""


def certification_page(record: Record) -> Page:
    summary = overview(record)
    recorded = [(run, row) for run in record.runs for row in run.rows]
    shown = [
        pair for pair in recorded if pair[1].criterion in summary.judges[pair[1].judge].criteria
    ]
    shown.sort(key=lambda pair: (not pair[1].wrong, not _is_real(pair[1])))
    patterns = mistakes.patterns_by_item(summary)
    scales = {id: Criterion.from_dict(c).scale for id, c in record.runs[0].criteria.items()}
    whole, sealed = all(run.whole for run in record.runs), any(run.sealed for run in record.runs)
    about = "Mistakes on human labels come first."
    if not whole:
        about = f"Mistakes only. For the rest, rerun `{record.command('certify')}`."
    elif sealed:
        about = (
            "The open items and the planted variants, mistakes first. Sealed items count in the "
            "figures above and are not listed, so that no judge can be fitted to them."
        )
    return replace(
        first_screen(record, summary),
        sections=[section for section in _sections(record, summary) if section.parts],
        listing=Listing(
            title="Items",
            about=about,
            words=("wrong", "right"),
            entries=[_entry(run, row, scales[row.criterion], patterns) for run, row in shown],
            total=sum(run.total for run in record.runs) - len(recorded) + len(shown),
            rest="Every figure above counts them all, and `axcal.certify().items` has each.",
            whole=whole and not sealed,
            caveats={
                name: f"{name} stopped early, so it has fewer items than the others."
                if len(summary.judges) > 1
                else "The run stopped early, so these are not all of its mistakes."
                for name, judge in summary.judges.items()
                if judge.stopped_early
            },
        ),
    )


def _sections(record: Record, summary: CertifySummary) -> list[Section]:
    ids = summary.worst_first
    pairs = [(judge, id) for id in ids for judge in summary.criteria[id].candidates]
    meanings = {name: text for run in record.runs for name, text in run.degradations.items()}
    return [
        Section(
            "Checks",
            [*_checks(record, summary, pairs), *_basis(summary)],
            "The dot is what was measured, and the bar spans its one-sided bounds. A check "
            "passes when the whole bar is in the shaded zone and fails when none of it is; the "
            "error rate goes by its dot. A number leads to its items unless some are sealed.",
        ),
        Section(
            "Slices",
            [block for pair in pairs for block in mistakes.slices(record, summary, *pair)],
            "The worst come first. The rates count sealed items too, which are not listed.",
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
            [
                replace(heat, meanings=meanings)
                for id in ids
                if (heat := charts.heat_map(summary, id))
            ],
            "Items judged right, for each judge and edit. Darker cells miss more, and ✕ marks "
            "a failure that rejects the judge. Choose a cell to read its mistakes.",
        ),
        Section(
            "Confusion",
            [matrix for pair in pairs for matrix in _confusions(record, *pair)],
            "First verdicts against the truth; ✓ marks where they are the same. Human and "
            "planted evidence are never pooled.",
        ),
        Section("Flips", _flips(summary, pairs), "Items whose verdict changed on a rerun."),
        Section(
            "Cost and quality",
            list(_costs(record, summary, pairs)),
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
            f"{charts.name_of(run.summary, judge)} on {criterion}: {_EVIDENCE[origin]}",
            [names[n] for n in rows],
            [names[n] for n in columns],
            [[counts[row][column] for column in columns] for row in rows],
            filters={"judge": judge, "criterion": criterion, "evidence": _EVIDENCE[origin]},
        )
    return found


def _confusions(record: Record, judge: str, criterion: str) -> Iterator[Matrix]:
    """The open items get a matrix of their own, whose cells can lead to them."""
    found, run = matrices(record, judge, criterion), record.run_of(judge)
    yield from found.values()
    rows = (row for row in run.rows if (row.judge, row.criterion) == (judge, criterion))
    counts = Counter((row.truth, row.verdicts[0]) for row in rows if _is_real(row))
    if run.sealed and run.whole and counts:
        labels = [*run.bindings[judge].rubric_criteria[criterion].scale.labels]
        truths = [*dict.fromkeys([*labels, *(truth for truth, _ in counts)])]
        verdicts = [*dict.fromkeys([*truths, *(verdict for _, verdict in counts)])]
        yield Matrix(
            f"{charts.name_of(run.summary, judge)} on {criterion}: {_OPEN}",
            truths,
            verdicts,
            [[counts[truth, verdict] for verdict in verdicts] for truth in truths],
            filters={"judge": judge, "criterion": criterion, "evidence": _OPEN},
        )


def _is_real(row: Judged) -> bool:
    return "human" in row.roles or "open" in row.roles


def _checks(
    record: Record, summary: CertifySummary, pairs: Pairs
) -> Iterator[Block | Chart | Fold]:
    in_full = sum(len(judge.checks) for judge in summary.judges.values()) <= _MOST_CHECKS
    for name, id in pairs:
        judge = summary.judges[name]
        main, rest = charts.check_intervals(summary, name, id)
        yield Intervals(f"{main.title}: {standing(record, summary, name, id).text}", main.rows)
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
            filters["of"] = str(repeats.flips)
            link = Link(flips, filters=filters) if repeats.flips else flips
            rows.append(
                [
                    id,
                    charts.name_of(summary, name),
                    f"{count:,}",
                    link,
                    number(repeats.icc),
                    listing(repeats.flipped[:3]),
                ]
            )
    header = ("criterion", "judge", "items rerun", "flipped", "ICC", "least steady")
    return [Table(header, rows)] if rows else []


def _costs(record: Record, summary: CertifySummary, pairs: Pairs) -> Iterator[Block | Chart]:
    for id in summary.worst_first:
        if len((chart := charts.costs(summary, id)).points) > 1 and not record.changes:
            yield chart
    rows = [candidate_row(summary, name, id, "–") for name, id in pairs]
    for row, (name, id) in zip(rows, pairs, strict=True):
        row[1:3] = charts.name_of(summary, name), standing(record, summary, name, id)
        if counts := record.run_of(name).matrices[name][id].get("human"):
            behind = {"check": _FIRST, "of": str(sum(map(sum, counts)))}
            row[3] = Link(str(row[3]), filters={"judge": name, "criterion": id} | behind)
    header = ("accuracy", "against the first", "per 1,000 calls", "seconds a call")
    yield Table(("criterion", "judge", "status", *header), rows)


def _tuning(record: Record, pairs: Pairs) -> Iterator[Section]:
    rows: list[list[str | Text]] = []
    notes, learned = [], list[Block]()
    for name, id in pairs:
        if (tuning := record.run_of(name).tunings.get(name)) and id in tuning.learned:
            before = tuning.threshold_before
            learned += [
                Text(f"{name} learned this:"),
                *learned_blocks(id, tuning.learned[id], before, in_full=True),
            ]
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
    if rows or learned:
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
            [
                *([Table(header, rows)] if rows else []),
                *learned,
                *(Text(note, "warn") for note in dict.fromkeys(notes)),
            ],
            "Cross-validated on the open items. It shows what tuning changed, and is no evidence: "
            "the checks above use the sealed items.",
        )


def _how_it_did(row: Judged, scale: Scale) -> str:
    first = row.verdicts[0]
    if not row.wrong:
        differs = "close" if scale.agrees(first, row.truth) else "not counted against it"
        return "right" if first == row.truth else differs
    differing = (verdict for verdict in row.verdicts if verdict != row.truth)
    verdict = min(differing, key=lambda verdict: scale.agrees(verdict, row.truth))
    label = _MISTAKES.get(verdict, verdict if verdict == CONTRADICTION else f"judged {verdict}")
    if row.truth == "skip" and verdict != "error":
        label = "missed skip"
    return f"{label} on a rerun" if verdict != first and scale.agrees(first, row.truth) else label


def _entry(
    run: Run, row: Judged, scale: Scale, patterns: Mapping[tuple[str, str, str], list[str]]
) -> ListedItem:
    first_is_right = scale.agrees(row.verdicts[0], row.truth)
    roles = [*row.roles, *["planted"] * any(role in PLANTED for role in row.roles)]
    facets: dict[str, Sequence[str]] = {
        "judge": [row.judge],
        "criterion": [row.criterion],
        "evidence": [_EVIDENCE[role] for role in roles] + [_OPEN] * (run.sealed and _is_real(row)),
        "pattern": patterns.get((row.judge, row.criterion, row.id), []),
        "slice": mistakes.slice_names(row),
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
        label=_how_it_did(row, scale),
        said=f"Should be {row.truth}; judged {', '.join(row.verdicts)}.\n{' · '.join(about)}",
        facets={name: tuple(values) for name, values in facets.items() if values},
        columns=row.columns,
        checks=row.checks | ({_FIRST: first_is_right} if "human" in roles else {}),
        diffs=row.diffs,
        grounds={"the edit": run.degradations.get(row.degradation or "", "")}
        | grounds
        | {"judge's reply": row.raw, "labels": row.labels},
        item=row.item,
    )

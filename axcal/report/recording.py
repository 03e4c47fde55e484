"""Making the record of a run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from axcal.certificates.certificate import read_certificate
from axcal.certificates.certifying import cost_of_unsealing, evaluation_of, record_showing
from axcal.certificates.issuing import Issuer
from axcal.certificates.results import CertifySummary, JudgeResult
from axcal.certification.evaluation import Evaluation
from axcal.certification.examination import Assessment
from axcal.certification.judge_run import JudgedItem
from axcal.certification.mistakes.slicing import Slicer
from axcal.certification.shown import shown_rows
from axcal.core.errors import InputError
from axcal.core.items import Item
from axcal.core.labels import Label, by_item
from axcal.core.notes import Note
from axcal.decision.measures import rows_behind
from axcal.degradation.recipes import load_recipes
from axcal.formats.tables.cells import short_cells
from axcal.judges.combined.tuned import TunableJudge, TunedJudge
from axcal.judges.outcomes import shown_text
from axcal.judges.tuned_file import TunedFile
from axcal.measuring.columns import cells_of
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Observations
from axcal.measuring.slices import measured_rows
from axcal.project.loading import Project
from axcal.report.html.certification import certification_page
from axcal.report.html.diffs import Diff, word_diff
from axcal.report.html.page import MOST_ENTRIES, fields_of_item, has_room, write_page
from axcal.report.record import (
    Judged,
    Record,
    Run,
    Tuning,
    changes_since,
    default_report,
    read_runs,
    save_record,
)
from axcal.report.terminal.certification import confirm_unsealing


def write_record(issuer: Issuer, summary: CertifySummary) -> tuple[Record, Path | None]:
    """Keep the run for `axcal report`, and write its page. If that fails, the summary says why."""
    record = _record(issuer, summary)
    try:
        save_record(issuer.project, record)
        write_page(certification_page(record), report := default_report(issuer.project))
    except (InputError, OSError) as error:
        summary.notes.append(Note("no_report", error=error))
        return record, None
    return record, report


def unsealed_record(project: Project, record: Record) -> Record:
    """The record with a row for every item, from the stored verdicts. This opens them all."""
    again = project.command("certify", "--unseal")
    if record.changes:
        raise InputError(f"the project has changed since that run; run `{again}`")
    names = [name for run in record.runs for name in run.summary.judges]
    evaluation, runner = evaluation_of(project, names, unseal=True), project.runner()
    evaluation.recall(runner)
    if all(judge.run.stopped_early for judge in evaluation.judges.values()):
        raise InputError(f"the sealed items have not all been judged here; run `{again}`")
    confirm_unsealing(cost_of_unsealing(evaluation.account))
    assessments = {name: judge.as_recalled(runner) for name, judge in evaluation.judges.items()}
    shown, runs = shown_rows(evaluation, assessments), []
    record_showing(evaluation.account, list(assessments), unsealed=True)
    for run in record.runs:
        rows, total = _listed(evaluation, assessments, shown, run.summary)
        runs.append(replace(run, rows=rows, total=total, whole=True, sealed=False))
    save_record(project, unsealed := replace(record, runs=runs))
    return unsealed


def _listed(
    evaluation: Evaluation,
    assessments: Mapping[str, Assessment],
    shown: Mapping[str, list[JudgedItem]],
    summary: CertifySummary,
) -> tuple[list[Judged], int]:
    """The rows that there is room for, and how many there are in all."""
    found = []
    for name, judge in summary.judges.items():
        own = list(_rows(assessments[name], shown[name]))
        _add_slices(own, assessments[name], judge)
        found += own
    found.sort(key=lambda pair: _urgency(pair[0]))
    _add_grounds(found[:MOST_ENTRIES], evaluation)
    return [judged for judged, _ in found[:MOST_ENTRIES]], len(found)


def _record(issuer: Issuer, summary: CertifySummary) -> Record:
    """This run, and the last one of each judge of the config that was left out of it."""
    project, earlier = issuer.project, []
    if others := project.judges.keys() - summary.judges.keys():
        with suppress(InputError):
            kept = (
                run.only(n for n in run.summary.judges if n in others) for run in read_runs(project)
            )
            earlier = [run for run in kept if run.summary.judges]
    stale = changes_since(project, earlier)
    return Record(runs=[_run(issuer, summary), *earlier], command=project.command, changes=stale)


def _run(issuer: Issuer, summary: CertifySummary) -> Run:
    project, evaluation = issuer.project, issuer.evaluation
    rows, total = _listed(evaluation, issuer.assessments, issuer.shown, summary)
    runs = {name: assessment.run for name, assessment in issuer.assessments.items()}
    planted = any(item.edit for item in evaluation.suite.items)
    recipes = load_recipes(project.config.degradations, project.folder) if planted else []
    return Run(
        at=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        summary=summary,
        bindings=issuer.bindings,
        data=dict(evaluation.data.digests),
        matrices={
            name: {id: _matrices(d.observations) for id, d in assessment.decisions.items()}
            for name, assessment in issuer.assessments.items()
        },
        expires={
            name: read_certificate(Path(judge.certificate), project).expires.isoformat()
            for name, judge in summary.judges.items()
            if judge.certificate
        },
        tunings={
            name: _tuning(run.judge, file)
            for name, run in runs.items()
            if isinstance(run.judge, TunableJudge) and (file := run.judge.file)
        },
        rows=rows,
        total=total,
        sealed=not evaluation.unseal and bool(evaluation.account.split.certification.real),
        degradations={recipe.name: recipe.description for recipe in recipes if recipe.description},
    )


def _tuning(judge: TunableJudge, file: TunedFile) -> Tuning:
    before = judge.untuned.threshold if isinstance(judge, TunedJudge) else None
    return Tuning(
        method=file.method,
        edited=file.edited,
        measured=dict(file.measured),
        learned=dict(file.criteria),
        threshold_before=None if before == "tuned" else before,
    )


def _add_grounds(rows: list[tuple[Judged, JudgedItem]], evaluation: Evaluation) -> None:
    """Give rows their text, the judge's reason and the labels, for as long as there is room."""
    sources = {item.id: item for item in evaluation.suite.items if not item.edit}
    labels, used = by_item(evaluation.data.labels), 0
    for judged, row in rows:
        if not has_room(used, judged.wrong):
            continue
        told = row.telling_verdict
        judged.reason, judged.evidence = told.reason, told.evidence
        judged.evidence_found, judged.raw = told.evidence_found, row.raw or ""
        judged.labels = _labels([x for x in labels[judged.id] if x.criterion == judged.criterion])
        judged.diffs = _diffs(row.item, sources if judged.wrong else {})
        judged.item = fields_of_item(row.item)
        used += len(str(judged.item)) + len(told.reason) + len(told.evidence) + len(judged.raw)


def _add_slices(
    rows: list[tuple[Judged, JudgedItem]], assessment: Assessment, judge: JudgeResult
) -> None:
    """A slice may be a band, or pool rare values. An item that is no evidence goes by its cell."""
    for id, decision in assessment.decisions.items():
        table, columns = decision.observations, {s.by for s in judge.criteria[id].slices}
        real = [pair for pair in rows if pair[0].criterion == id and not pair[1].item.edit]
        slicer = Slicer(table, id, assessment.run, assessment.open_run)
        for column, names in slicer.names(sorted(columns)).items():
            places = np.concatenate(list(measured_rows(table).values()))
            named = {int(table.item[place]): names[place] for place in places}
            cells = cells_of([row.item for _, row in real], column)
            for (judged, row), cell in zip(real, cells, strict=True):
                judged.slices[column] = named.get(row.case.item, cell)


def _urgency(row: Judged) -> tuple[bool, bool, bool]:
    """Mistakes first, and of those the ones on human labels."""
    return (
        not row.wrong,
        not {"human", "open"}.intersection(row.roles),
        row.verdicts[0] == row.truth,
    )


def _rows(assessment: Assessment, shown: list[JudgedItem]) -> Iterator[tuple[Judged, JudgedItem]]:
    run = assessment.run
    roles: dict[tuple[str, int], list[str]] = defaultdict(list)
    checks: dict[tuple[str, int], dict[str, bool]] = defaultdict(dict)
    excused = set()
    for id, decision in assessment.decisions.items():
        evidence = decision.observations
        items = evidence.item.tolist()
        for item, role, right in zip(items, evidence.role.tolist(), evidence.right, strict=True):
            roles[id, item].append(role)
            excused.update([(id, item)] if right else [])
        behind = rows_behind(evidence, decision.thresholds, decision.basis)
        for check in (check for check in decision.checks if check.evidence != "spot_checks"):
            rows, rights = behind[check.name, check.evidence, check.subject]
            title = check.title
            for place, right in zip(rows.tolist(), rights.tolist(), strict=True):
                checks[id, items[place]][title] = right
    for row in shown:
        key, edit = (row.criterion, row.case.item), row.item.edit
        verdicts = [verdict.outcome for verdict in row.verdicts]
        # A harmless edit that is judged as its source was is no mistake of its own.
        steady = key in excused and len(set(verdicts)) == 1
        judged = Judged(
            id=row.item.id,
            judge=run.name,
            criterion=row.criterion,
            roles=roles[key] or ["open"],
            degradation=edit.name if edit else None,
            severity=edit.severity if edit else None,
            truth=row.case.truth,
            verdicts=verdicts,
            wrong=row.wrong and not steady,
            flipped=row.flipped,
            checks=checks[key],
            columns=short_cells(row.item.metadata),
        )
        yield judged, row


def _labels(labels: list[Label]) -> str:
    def line(label: Label) -> str:
        when = f" on {label.at:%Y-%m-%d}" if label.at else ""
        unused = ", for tuning only" if label.tuning_only else ""
        note = f": {label.note}" if label.note else ""
        return f"{label.rater or 'A rater'} gave {label.label}{when}{unused}{note}"

    return "\n".join(map(line, labels))


def _matrices(table: Observations) -> dict[str, list[list[int]]]:
    """Human labels come first."""
    origins = sorted(set(table.origin.tolist()), key=lambda n: (n != "human", n == "planted", n))
    if not table.scale.is_binary:  # A variant is then only known to be no better than its source.
        origins = [name for name in origins if name != "planted"]
    return {n: Metrics(table).matrix(np.flatnonzero(table.origin == n)).tolist() for n in origins}


def _diffs(item: Item, sources: dict[str, Item]) -> dict[str, Diff]:
    """Against the source where there is one, since an edit keeps only the words that changed."""
    if not (edit := item.edit):
        return {}
    if source := sources.get(edit.source):
        old, new = shown_text(source), shown_text(item)
        pairs = {name: (old.get(name, ""), new.get(name, "")) for name in old | new}
        if diffs := {name: word_diff(a, b) for name, (a, b) in pairs.items() if a != b}:
            return diffs
    return {"changed part": word_diff(edit.before, edit.after)}

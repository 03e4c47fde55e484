"""What a graded run leaves for `monitor`, and for the watch on its judges."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from axcal.certificates.findings import SpotCheckFinding, watched_hash
from axcal.core.digest import digest
from axcal.grading.evidence import Evidence
from axcal.grading.grader import Grader
from axcal.grading.release import Release
from axcal.grading.results import CriterionGrades
from axcal.grading.totals import Totals
from axcal.measuring.observations import code_of
from axcal.monitoring.records import (
    CheckedVerdict,
    RunRecord,
    RunTotals,
    read_records,
    write_records,
)
from axcal.monitoring.watch import watch_judges
from axcal.project.entries import items_by_entry
from axcal.project.keys import key_of_item
from axcal.project.spot_checks.stored import items_of, read_spot_checks


@dataclass(frozen=True, kw_only=True)
class GradedCriterion:
    """One criterion's verdicts and labels. A comparison of two releases has no `grades`."""

    release: Release
    totals: Totals
    evidence: Evidence
    grades: CriterionGrades | None = None


def keep_run(
    grader: Grader, graded: Iterable[GradedCriterion], name: str | None = None
) -> list[SpotCheckFinding]:
    """Record a run that has a name or drawn labels, and return what that does to certificates."""
    project, at = grader.project, datetime.now(UTC)
    records = [_record(grader, criterion, name, at) for criterion in graded]
    grader.keep_ids()
    if name is None and not any(record.checked for record in records):
        return []
    earlier = read_records(project)
    if new := [record for record in records if not _repeats(record, earlier)]:
        write_records(project, new)
    return watch_judges(project, [*earlier, *new])


def _record(grader: Grader, graded: GradedCriterion, name: str | None, at: datetime) -> RunRecord:
    id, grades = graded.totals.criterion.id, graded.grades
    certificate, drawn = grader.certificates[id], list(_drawn_verdicts(grader, graded))
    unbroken = drawn[: drawn.index(None)] if None in drawn else drawn
    if unbroken and _may_have_shaped(grader, id, graded.evidence.draw.release):
        unbroken = []
    return RunRecord(
        at=at,
        name=name,
        release=graded.evidence.draw.release,
        criterion=id,
        wording=certificate.wording_hash(id),
        judge=grader.judges[id],
        judge_hash=watched_hash(certificate),
        totals=RunTotals(
            items=len(graded.release),
            **{key: getattr(grades, key) for key in RunTotals.model_fields if key != "items"},
        )
        if grades
        else None,
        checked=tuple(dict.fromkeys(filter(None, drawn))),
        unbroken=len(set(unbroken)),
    )


def _may_have_shaped(grader: Grader, criterion: str, release: str) -> bool:
    """Whether its labels are older than the certificate, or are on the project's open items."""
    drawn = read_spot_checks(grader.project, release)
    if any(label.kept < grader.certificates[criterion].issued for label in drawn):
        return True
    items = items_by_entry(grader.project.rubric, list(items_of(drawn).values()))
    return not grader.sealed.opened.isdisjoint(map(key_of_item, items))


def _not_judged(grader: Grader, graded: GradedCriterion) -> set[int]:
    """Items whose errors say nothing of the judge: it did not run, or has no row for them yet."""
    errors = graded.totals.errors
    judge = grader.project.judges[grader.judges[graded.totals.criterion.id]]
    if errors and judge.sees_ids:
        rows = judge.recorded_rows().keys()
        ids = {number: (id, id.rpartition("/")[0]) for number, [(id, _), *_] in errors.items()}
        return {number for number in errors if rows.isdisjoint(ids[number])}
    return set(errors) if len(errors) == len(graded.release) else set()


def _drawn_verdicts(grader: Grader, graded: GradedCriterion) -> Iterator[CheckedVerdict | None]:
    """In the order of the draw, with None for each question that lacks a label or a verdict."""
    criterion, draw = graded.totals.criterion, graded.evidence.draw
    not_judged = _not_judged(grader, graded)
    for unit in graded.evidence.reached.tolist():
        group = digest([draw.release, int(draw.group[unit])])[:8]
        for number in draw.units[unit].tolist():
            labels = graded.release.drawn_labels(criterion, number)
            for (text, truth), said in zip(labels, graded.totals.said_of(number), strict=False):
                passed_over = truth == "skip" and not criterion.skipped
                if truth is None or passed_over or number in not_judged:
                    yield None
                else:
                    truth_code, code = (code_of(x, criterion.scale) for x in (truth, said))
                    yield CheckedVerdict.of(text, group, truth=truth_code, verdict=code)


def _repeats(record: RunRecord, earlier: list[RunRecord]) -> bool:
    """Whether it would tell nothing new, so that a rerun leaves git alone."""
    same = [e for e in earlier if (e.release, e.criterion) == (record.release, record.criterion)]
    if not same or (record.name is not None and all(e.name != record.name for e in same)):
        return False
    last = same[-1]
    as_then = {"at": last.at, "name": last.name, "unbroken": max(record.unbroken, last.unbroken)}
    return record.model_copy(update=as_then) == last

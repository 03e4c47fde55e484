"""What the last certification measured, as the start of a plan."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from axcal.certification.study import Planner, Study
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.project.loading import Project
from axcal.report.record import Record, overview, read_runs


@dataclass(frozen=True, kw_only=True)
class MeasuredRates:
    """A judge on one criterion's `labels`, of which the share `defects` failed."""

    judge: str
    criterion: str
    labels: int
    tpr: float
    tnr: float
    defects: float


def from_measured(planner: Planner, given: Collection[str]) -> Study:
    """A study in which the rates that are not `given` are the measured ones, if they would do."""
    found = _measured_rates(planner.project)
    if not found or not (names := sorted({"tpr", "tnr", "defects"} - set(given))):
        return planner.study()
    expected = replace(planner.expected, **{name: getattr(found, name) for name in names})
    try:
        study = replace(planner, expected=expected).study()
        note = Note("planned_as_measured", found=found, names=names)
    except InputError:
        study, tune = planner.study(), planner.project.command("tune", "--judge", found.judge)
        note = Note("measured_falls_short", found=found, command=tune)
    study.notes.insert(0, note)
    return study


def _measured_rates(project: Project) -> MeasuredRates | None:
    """Of each criterion's best judge, the one that did worst, which needs the most labels."""
    try:
        summary = overview(Record(runs=read_runs(project), command=project.command))
    except InputError:
        return None
    found = []
    for id, best in summary.criteria.items():
        if best.judge is None or best.judge not in project.judges or id not in project.rubric.ids:
            continue
        checks = {
            c.name: c for c in summary.judges[best.judge].checks_of(id) if c.evidence == "human"
        }
        bad, good = checks.get("tpr"), checks.get("tnr")
        if bad and good and bad.value is not None and good.value is not None:
            labels = bad.n + good.n
            found.append(
                MeasuredRates(
                    judge=best.judge,
                    criterion=id,
                    labels=labels,
                    tpr=bad.value,
                    tnr=good.value,
                    defects=bad.n / labels,
                )
            )
    return min(found, key=lambda rates: min(rates.tpr, rates.tnr), default=None)

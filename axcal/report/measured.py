"""What `certify` or `tune` last measured, as the start of a plan."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from axcal.certification.study import Planner, Study
from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.judges.combined.tuned import TunableJudge
from axcal.project.loading import Project
from axcal.report.record import Record, Run, overview, read_runs

_RATES = {"tpr": "TPR", "tnr": "TNR", "defects": "the defective share"}


@dataclass(frozen=True, kw_only=True)
class MeasuredRates:
    """What the command `by` found of a judge on one criterion's `labels`, keyed as in `_RATES`."""

    by: str
    judge: str
    criterion: str
    labels: int
    rates: dict[str, float]

    @property
    def lower(self) -> float:
        return min(self.rates["tpr"], self.rates["tnr"])


def from_measured(planner: Planner, given: Collection[str]) -> Study:
    """A study in which the rates that are not `given` are the measured ones, if they would do."""
    project = planner.project
    found = _measured_rates(project)
    if not found or not (rates := {k: v for k, v in found.rates.items() if k not in given}):
        return planner.study()
    try:
        study = replace(planner, expected=replace(planner.expected, **rates)).study()
        note = Note("planned_as_measured", found=found, names=[_RATES[name] for name in rates])
    except InputError:
        study, step = planner.study(), "calibrate" if project.judges[found.judge].tuned else "tune"
        command = project.command(step, "--judge", found.judge)
        note = Note("measured_falls_short", found=found, command=command, rates=found.rates)
    study.notes.insert(0, note)
    return study


def _measured_rates(project: Project) -> MeasuredRates | None:
    """Of each criterion's best judge, the one that did worst, which needs the most labels."""
    runs, best = [], {}
    with suppress(InputError):
        runs = read_runs(project)
        best = {found.criterion: found for found in _certified(project, runs)}
    for found in _tuned_since(project, runs):
        other = best.get(found.criterion)
        if not other or other.judge == found.judge or other.lower < found.lower:
            rates = (other.rates if other else {}) | found.rates
            best[found.criterion] = replace(found, rates=rates)
    return min(best.values(), key=lambda found: found.lower, default=None)


def _certified(project: Project, runs: list[Run]) -> Iterator[MeasuredRates]:
    summary = overview(Record(runs=runs, command=project.command))
    for id, best in summary.criteria.items():
        if best.judge is None or best.judge not in project.judges or id not in project.rubric.ids:
            continue
        checks = {
            c.name: c for c in summary.judges[best.judge].checks_of(id) if c.evidence == "human"
        }
        bad, good = checks.get("tpr"), checks.get("tnr")
        if bad and good and bad.value is not None and good.value is not None:
            labels = bad.n + good.n
            rates = {"tpr": bad.value, "tnr": good.value, "defects": bad.n / labels}
            yield MeasuredRates(
                by="certify", judge=best.judge, criterion=id, labels=labels, rates=rates
            )


def _tuned_since(project: Project, runs: list[Run]) -> Iterator[MeasuredRates]:
    """The cross-validated rates of tuned judges that `certify` has not measured as they are now."""
    for name, judge in project.judges.items():
        measured = {}
        with suppress(InputError):
            measured = judge.file.measured if isinstance(judge, TunableJudge) else {}
        if any(name in run.tunings and run.tunings[name].measured == measured for run in runs):
            continue
        for id, own in measured.items():
            tpr, tnr = own.after.tpr, own.after.tnr
            if id in project.rubric.ids and own.labels == "human" and tpr and tnr:
                rates = {"tpr": tpr, "tnr": tnr}
                yield MeasuredRates(
                    by="tune", judge=name, criterion=id, labels=own.after.items, rates=rates
                )

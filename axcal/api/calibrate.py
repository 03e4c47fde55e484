"""`axcal calibrate`."""

from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.certification.judge_run import JudgeRun, Row, new_judge_run
from axcal.core.errors import InputError
from axcal.core.text import plural, shorten
from axcal.core.turns import in_turn
from axcal.formats.checklists import MARKDOWN
from axcal.formats.tables.reading import TableSource
from axcal.project.data import load_data
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.result import SummaryResult
from axcal.report.terminal.suggestions import suggestions_view
from axcal.report.view import Block, Heading, Table, Text
from axcal.running.budget import Spend
from axcal.running.sync import run_sync
from axcal.tuning.calibration import record_calibration, run_calibration, tally, tuning_suite
from axcal.tuning.rewording import Suggestion, suggest_wording
from axcal.tuning.rubric_edits import write_next_version

_SHOWN = 8
"""Disagreements on the screen, shared among the judges."""


def calibrate(
    config: ConfigSource = ".",
    *,
    judge: str | None = None,
    suggest: bool = False,
    model: str | None = None,
    accept: int | None = None,
    output: str | PathLike[str] | None = None,
    fresh: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
    good: TableSource | None = None,
    labelled: TableSource | None = None,
    labels: TableSource | None = None,
    tuning: TableSource | None = None,
) -> "CalibrateResult":
    """Run judges on the tuning data and list where they are wrong or flip, with their reasons.

    It issues nothing, and never shows a certification item. With `suggest`, `model` (one of the
    config's `models`, if it has several) proposes tighter conditions, and each proposal is
    measured. `accept` is the number of one to write to `output`, a new file, as the rubric's next
    version. Other arguments are those of `certify`.
    """
    project = load_project(config, good=good, labelled=labelled, labels=labels, tuning=tuning)
    names, _ = project.select(judge)
    data = load_data(project)
    suggest = suggest or model is not None or accept is not None
    _check_acceptance(project, accept, output, fresh)
    if suggest and not data.tuning.items:
        raise InputError(
            f"{project.document.where()}: suggestions need tuning data, since the model must see "
            "no certification item, nor a variant of one; add `tuning: 0.3` or a tuning file"
        )
    adviser = project.model(_only_model(project) if model is None else model) if suggest else None
    suite = tuning_suite(project, data)
    runs = [new_judge_run(project, name, suite, tuning=True) for name in names]
    runner = project.runner(max_calls, max_cost)
    for run in runs:
        run.judge.prepare()

    async def work() -> tuple[list[Suggestion], list[str]]:
        async with runner:
            if adviser:
                adviser.prepare()
            await run_calibration(project, runs, runner, fresh=fresh)
            for name in names:
                record_calibration(project, data, name)
            if not adviser:
                return [], []
            return await suggest_wording(project, data, runs, adviser, runner)

    suggestions, notes = run_sync(work())
    summary: dict[str, Any] = {
        "data": "tuning" if data.tuning.items else "planted",
        "judges": {run.name: _summary(run, runner.spent[run.name]) for run in runs},
    }
    if suggest:
        summary |= {
            "suggestions": [{"number": n, **s.to_dict()} for n, s in enumerate(suggestions, 1)],
            "models": {k: spend.to_dict() for k, spend in runner.spent.items() if k not in names},
            "notes": notes,
            "accepted": None,
        }
    if accept is not None and output is not None:
        if not 1 <= accept <= len(suggestions):
            made = plural(len(suggestions), "suggestion")
            raise InputError(f"--accept {accept}: this run has {made}; see them with --suggest")
        new = suggestions[accept - 1].new
        rubric = write_next_version(
            project.rubric, project.config.rubric_file(project.folder), new, Path(output)
        )
        summary["accepted"] = {"number": accept, "output": str(output), "rubric": rubric.stamp()}
    return CalibrateResult(summary)


def _only_model(project: Project) -> str:
    if len(names := list(project.config.models)) != 1:
        what = f"choose one with --model: {', '.join(names)}" if names else "add one under `models`"
        raise InputError(f"{project.document.where('models')}: suggestions need a model; {what}")
    return names[0]


def _check_acceptance(
    project: Project, accept: int | None, output: str | PathLike[str] | None, fresh: bool
) -> None:
    if (accept is None) != (output is None):
        raise InputError("--accept N and -o FILE go together: a suggestion, and the file to write")
    if output is None:
        return
    if fresh:
        raise InputError("--fresh may change the suggestions; read them first, then --accept one")
    path = Path(output)
    suffix = (project.config.rubric_file(project.folder) or Path()).suffix.lower()
    if path.exists():
        raise InputError(f"{path}: already exists; name a new file for the new version")
    if any((path.suffix.lower() in kind) != (suffix in kind) for kind in (MARKDOWN, [".json"])):
        raise InputError(
            f"{path}: the rubric keeps its format; end the name in {suffix or '.yaml'}"
        )


def _summary(run: JudgeRun, spend: Spend) -> dict[str, Any]:
    rows = sorted(run.rows(), key=lambda row: row.item.edit is not None)
    kinds: dict[str, dict[str, list[Row]]] = {id: {} for id in run.schedule.cases}
    for row in rows:
        evidence = "planted" if row.item.edit or row.case.role == "source" else row.case.role
        kinds[row.criterion].setdefault(evidence, []).append(row)
    return {
        **spend.to_dict(),
        "criteria": {id: {k: tally(own) for k, own in kinds[id].items()} for id in kinds},
        "thresholds": run.thresholds,
        "disagreements": [row.to_dict() for row in rows if row.wrong],
        "flips": [row.to_dict() for row in rows if row.flipped],
    }


class CalibrateResult(SummaryResult):
    """`to_frame()` has a row for each item that some repeat got wrong."""

    def _records(self) -> list[dict[str, Any]]:
        judges = self._summary["judges"].items()
        return [{"judge": name, **row} for name, judge in judges for row in judge["disagreements"]]

    def _view(self) -> list[Block]:
        blocks: list[Block] = []
        judges = self._summary["judges"]
        for name, judge in judges.items():
            wrong, flips = judge["disagreements"], len(judge["flips"])
            title = f"{name}: {plural(len(wrong), 'disagreement')}, {plural(flips, 'flip')}"
            counts = [
                [
                    id,
                    evidence,
                    f"{n['caught']} of {n['bad']}",
                    f"{n['accepted']} of {n['good']}",
                    str(n["errors"]),
                    str(n["flips"]),
                ]
                for id, kinds in judge["criteria"].items()
                for evidence, n in kinds.items()
            ]
            header = ("criterion", "labels", "bad caught", "good accepted", "errors", "flips")
            blocks += [Heading(title, "warn" if wrong else "good"), Table(header, counts)]
            shown = _mixed(wrong)[: max(2, _SHOWN // len(judges))]
            if shown and not self._summary.get("suggestions"):
                columns = ("item", "criterion", "truth", "verdicts", "the judge's reason")
                blocks.append(Table(columns, [_line(row) for row in shown]))
        if "suggestions" in self._summary:
            return [*blocks, *suggestions_view(self._summary)]
        clean = not any(judge["disagreements"] for judge in judges.values())
        mend = "" if clean else "tighten the rubric or the judge and calibrate again, then "
        on = "the tuning data" if self._summary["data"] == "tuning" else "planted items of its own"
        return [
            *blocks,
            Text(f"Calibrated on {on}; nothing was issued. --json lists every item.", "quiet"),
            Text(f"Next: {mend}`axcal certify`."),
        ]


def _mixed(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Misses and false alarms of each criterion take turns, so that the first few show both."""
    kinds = defaultdict(list)
    for row in rows:
        kinds[row["criterion"], row["truth"]].append(row)
    return in_turn(kinds.values())


def _line(row: dict[str, Any]) -> list[str]:
    verdicts = "/".join(dict.fromkeys(row["verdicts"]))
    return [
        shorten(row["id"], 36),
        row["criterion"],
        row["truth"],
        verdicts,
        shorten(row["reason"], 90),
    ]

"""The quick loop on items whose truth is known, kept apart from the sealed items."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from axcal.certificates.freshness import reusable_since
from axcal.certification.account import Account
from axcal.certification.cases import Suite, build_suite, plant_in
from axcal.certification.judge_run import JudgedItem, JudgeRun, collect_answers, tuned_thresholds
from axcal.certification.mistakes.patterns import MistakePattern, find_patterns
from axcal.certification.spot_checks import with_open_spot_checks
from axcal.core.errors import InputError
from axcal.core.results import INLINE, OPTIONAL
from axcal.measuring.metrics import Metrics
from axcal.measuring.observations import Observations, error_code
from axcal.models.base import ChatModel
from axcal.project.data import Data
from axcal.project.loading import Project
from axcal.running.budget import Spend
from axcal.running.runner import Runner
from axcal.tuning.asking import described
from axcal.tuning.confidence import ConfidenceReport, confidence_report

_QUICK_CAP = 6
"""Variants of each recipe: enough to see a pattern, and cheap enough to run after every edit."""


def tuning_suite(project: Project, data: Data) -> Suite:
    """The open items, with variants of them."""
    planted = plant_in(project, data.tuning, project.config.seed, _QUICK_CAP)
    return build_suite(project, data.tuning, planted)


def open_data(account: Account) -> Data:
    """The data with the open items under `tuning`. Raises InputError if there is none."""
    project, data = account.project, with_open_spot_checks(account)
    if not data.tuning.items:
        raise InputError(
            f"{project.document.where('tuning')}: no labelled item is open, and the sealed ones "
            f"stay unseen; label more: `{project.command('label')}`"
        )
    return data


async def run_calibration(
    project: Project, runs: Sequence[JudgeRun], runner: Runner, *, fresh: bool = False
) -> None:

    async def collect(run: JudgeRun) -> None:
        since = reusable_since(project, run.name, fresh)
        await collect_answers(project, run, runner, not_before=since)
        if run.judge.threshold == "tuned":
            run.thresholds = tuned_thresholds(project, run)

    await asyncio.gather(*map(collect, runs))


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Counts by each item's first verdict. `flips` are items whose repeats differ.

    Where no label fails, none is `bad` or `good`: there are `items`, of which some are `right`.
    """

    bad: int
    caught: int
    good: int
    accepted: int
    errors: int
    flips: int
    items: int | None = field(default=None, metadata=OPTIONAL)
    right: int | None = field(default=None, metadata=OPTIONAL)


def tally(table: Observations, origin: str | None = None) -> Tally:
    """Of every item, or of those whose truth has this origin."""
    metrics, rows = Metrics(table), table.each_item
    rows = rows[table.origin[rows] == origin] if origin else rows
    is_binary, (_, agreement) = table.scale.is_binary, metrics.agreement_of_repeats(rows)
    counts = metrics.confusion(rows if is_binary else rows[:0])
    return Tally(
        bad=counts.tp + counts.fn,
        caught=counts.tp,
        good=counts.tn + counts.fp,
        accepted=counts.tn,
        errors=int((table.first[rows] == error_code(table.scale)).sum()),
        flips=int((agreement < 1).sum()),
        items=None if is_binary else len(rows),
        right=None if is_binary else int(table.right[rows].sum()),
    )


@dataclass(frozen=True, kw_only=True)
class JudgeCalibration:
    """`criteria` has a tally for each criterion and source of labels: human, model or planted.

    `confidence` is measured on real responses, where there are any.
    """

    spend: Spend = field(metadata=INLINE)
    criteria: dict[str, dict[str, Tally]]
    patterns: list[MistakePattern]
    thresholds: dict[str, float | None]
    disagreements: list[JudgedItem]
    flips: list[JudgedItem]
    confidence: dict[str, ConfidenceReport]


async def with_descriptions(
    found: JudgeCalibration, model: ChatModel, runner: Runner
) -> JudgeCalibration:
    asked = [await described(p, found.disagreements, model, runner.ask) for p in found.patterns]
    return replace(found, patterns=asked)


def summarise(run: JudgeRun, spend: Spend, account: Account) -> JudgeCalibration:
    rows = sorted(run.rows(), key=lambda row: row.item.edit is not None)
    kinds: dict[str, dict[str, list[JudgedItem]]] = {id: {} for id in run.schedule.cases}
    for row in rows:
        evidence = "planted" if row.item.edit or row.case.role == "source" else row.case.role
        kinds[row.criterion].setdefault(evidence, []).append(row)
    tables = {id: run.observations(id) for id in kinds}
    return JudgeCalibration(
        spend=spend,
        criteria={id: {k: tally(tables[id], k) for k in kinds[id]} for id in kinds},
        patterns=find_patterns(rows, run.suite.groups, account.project.rubric, account.data.labels),
        thresholds=run.thresholds,
        disagreements=[row for row in rows if row.wrong and not _is_excused(row, tables)],
        flips=[row for row in rows if row.flipped],
        confidence={
            id: report
            for id, own in kinds.items()
            if (report := confidence_report(run, next(iter(own.values()), [])))
        },
    )


def _is_excused(row: JudgedItem, tables: Mapping[str, Observations]) -> bool:
    """On a scale or in a pair, a variant has only to be no better than its source."""
    table = tables[row.criterion]
    is_relative = row.item.edit and not table.scale.is_binary
    return bool(is_relative and table.right[table.item == row.case.item].all())

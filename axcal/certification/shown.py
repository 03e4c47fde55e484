"""The one place that says which of a run's verdicts a person may see."""

from collections.abc import Iterator, Mapping

from axcal.certification.evaluation import Evaluation
from axcal.certification.examination import Assessment
from axcal.certification.judge_run import JudgedItem, JudgeRun


def shown_rows(
    evaluation: Evaluation, assessments: Mapping[str, Assessment]
) -> dict[str, list[JudgedItem]]:
    """By judge."""
    return {name: list(_shown(evaluation, a.run, a.open_run)) for name, a in assessments.items()}


def _shown(evaluation: Evaluation, run: JudgeRun, open_run: JudgeRun) -> Iterator[JudgedItem]:
    """The open items, evidence or not, and the planted variants.

    An edit that leaves a criterion intact gets the verdict of its source, and would give that
    away. So one of a sealed source is shown only where the edit itself misled the judge.
    """
    account, rows = evaluation.account, list(run.rows())
    open_items = {case.item for cases in open_run.schedule.cases.values() for case in cases}
    firsts = {(row.criterion, row.case.item): row.verdicts[0].outcome for row in rows}
    for row in rows:
        if (
            evaluation.unseal
            or row.case.item in open_items
            or row.case.role == "example"
            or (
                row.item.edit
                and (
                    row.case.role not in ("harmless", "untouched")
                    or row.item.group in account.open_groups
                    or _misled(row, firsts.get((row.criterion, row.case.source)))
                )
            )
        ):
            yield row
    yield from (row for row in open_run.rows() if (row.criterion, row.case.item) not in firsts)


def _misled(row: JudgedItem, on_its_source: str | None) -> bool:
    return on_its_source is not None and row.verdicts[0].outcome not in (
        row.case.truth,
        on_its_source,
    )

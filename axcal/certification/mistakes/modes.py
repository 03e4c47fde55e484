"""The kinds of planted edit that a judge gets wrong, each with an example."""

from collections.abc import Sequence

from axcal.certification.judge_run import JudgedItem
from axcal.certification.results import ModeResult
from axcal.core.text import shorten
from axcal.measuring.observations import NOT_RUN, Observations

_ROLES = ("defect", "disguise", "harmless", "inapplicable")
_LONGEST = 400


def worst_modes(table: Observations, shown: Sequence[JudgedItem]) -> list[ModeResult]:
    """Worst first. `shown` are one criterion's rows that a person may see."""
    wrong_on = set(table.item[~table.right].tolist())
    examples: dict[tuple[str, str], list[JudgedItem]] = {}
    for row in shown:
        if row.item.edit and row.case.role in _ROLES and row.case.item in wrong_on:
            examples.setdefault((row.case.role, row.item.edit.name), []).append(row)
    modes = []
    for (role, name), rows in examples.items():
        own = (table.role == role) & (table.degradation == name) & (table.first != NOT_RUN)
        row = min(rows, key=_least_telling)
        if edit := row.item.edit:
            modes.append(
                ModeResult(
                    name=name,
                    kind=edit.kind,
                    n=int(own.sum()),
                    wrong=int((own & ~table.right).sum()),
                    example=row.item.id,
                    before=shorten(edit.before, _LONGEST),
                    after=shorten(edit.after, _LONGEST),
                    verdict=row.verdicts[0].outcome,
                )
            )
    # One wrong of one says less than eleven of twelve.
    return sorted(modes, key=lambda mode: (-(mode.wrong + 1) / (mode.n + 3), mode.name))


def _least_telling(row: JudgedItem) -> tuple[bool, int, str]:
    """A verdict tells more than an error, and a short edit is read sooner than a long one."""
    edit = row.item.edit
    size = len(edit.before) + len(edit.after) if edit else 0
    return row.verdicts[0].outcome == "error", size, row.item.id

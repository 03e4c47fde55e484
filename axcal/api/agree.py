"""`axcal agree`."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from axcal.agreement.findings import measure_agreement
from axcal.agreement.labels import plain
from axcal.agreement.people import MOST_LISTED
from axcal.agreement.results import Agreement
from axcal.agreement.table import read_recorded
from axcal.core.errors import InputError, unknown
from axcal.core.results import OPTIONAL, fields_of
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource, read_table, write_table
from axcal.project.loading import files_of
from axcal.report.html.agreement import agreement_matrix, agreement_page
from axcal.report.html.page import Page, check_report, write_page
from axcal.report.html.plots import plot_matrix
from axcal.report.result import Result
from axcal.report.terminal.agreement import MEANINGS, agreement_blocks
from axcal.report.view import Block, Text, nearby

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def agree(
    table: TableSource,
    *,
    judge: str,
    human: str | Sequence[str],
    group: str | None = None,
    fail: str | float | Sequence[str | float] | None = None,
    scale: Literal["nominal", "ordinal"] = "nominal",
    epsilon: float = 0.2,
    by: str | Sequence[str] = (),
    id: str | None = None,
    rater: str | None = None,
    threshold: float | None = None,
    swapped: str | None = None,
    pair: Sequence[str | float] | None = None,
    confidence: float = 0.95,
    min_kappa: float = 0.6,
    output: str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
) -> "AgreeResult":
    """Measure a judge's recorded verdicts against one or more people's labels.

    Positive means defective. A blank or unusable verdict counts as wrong; an item without a human
    label, or on which the people tie, is left out and reported.

    These name columns: `judge`; `human`, one for each rater; `group`, the source that items share;
    `by`, to slice by; `id`, by default `id` or else the row's number; and, in a table with one row
    a rating, `rater`, by default `rater`.

    `fail` is the label or labels that mean defective, unless they are pass and fail. On an
    `ordinal` scale a near miss counts less. With `threshold` the judge gives scores, and one below
    it fails. For pairwise verdicts, `swapped` is the column of those given in the reversed order,
    naming the winner by its place in the original one, and `pair` is the labels of the two
    answers, unless they are 1 and 2, or A and B.

    `confidence` is that of each one-sided bound, and `epsilon` the judge's handicap in the
    alternative-annotator test. People who agree less than `min_kappa` bring a warning. `output`
    gets the items on which the judge and the people differ, and `report` an HTML report.

    >>> rows = [{"llm": "fail", "me": "fail"}, {"llm": "pass", "me": "fail"}]
    >>> agree(rows, judge="llm", human="me").tpr.value
    0.5
    """
    if scale not in ("nominal", "ordinal"):
        raise InputError(unknown("scale", scale, ("nominal", "ordinal")))
    if not 0.5 < confidence < 1:
        raise InputError(f"confidence is {confidence}; it must lie between 0.5 and 1")
    for name, share in (("epsilon", epsilon), ("min_kappa", min_kappa)):
        if not 0 <= share <= 1:
            raise InputError(f"{name} is {share}; it must be from 0 to 1")
    if not judge or not _several(human) or not all(_several(human)):
        raise InputError("name the judge's column, and at least one column of human labels")
    if threshold is not None and (swapped or not math.isfinite(threshold)):
        raise InputError("--threshold must be a finite number, and does not go with --swapped")
    if pair and (not swapped or len(pair) != 2):
        raise InputError("--pair takes two labels, and needs --swapped")
    if (
        output
        and isinstance(table, str | PathLike)
        and Path(output).resolve() == Path(table).resolve()
    ):
        raise InputError(f"{output} is the table itself; write the disagreements to another file")
    if output:
        check_output(Path(output), *files_of())
    if report:
        check_report(Path(report))

    failing = list(dict.fromkeys(map(plain, _several(fail))))
    answers = [plain(label) for label in pair or ()]
    recorded = read_recorded(
        table,
        judges=[judge, swapped] if swapped else [judge],
        humans=_several(human),
        group=group,
        id=id,
        rater=rater,
        by=_several(by),
        named=[*failing, *answers],
    )
    found = measure_agreement(
        recorded,
        fail=failing,
        ordinal=scale == "ordinal",
        threshold=threshold,
        pair=answers,
        epsilon=epsilon,
        confidence=confidence,
        min_kappa=min_kappa,
        details=bool(report),
    )
    if output:
        write_table(Path(output), (row for _, row in read_table(found.disagreements)))
    result = AgreeResult(**vars(found), report=str(report) if report else None)
    if report:
        write_page(result._page(), Path(report))
    return result


def _several(value: Any) -> list[Any]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AgreeResult(Result, Agreement):
    """`to_frame` has one row a measure and slice, and `disagreements` one an item that differs."""

    report: str | None = field(default=None, metadata=OPTIONAL)

    def to_dict(self) -> dict[str, Any]:
        listed = self.disagreements.head(MOST_LISTED).to_dict("records")
        return fields_of(self) | {"disagreements": listed}

    def plot_confusion(self, ax: "Axes | None" = None) -> "Axes":
        """The judge's verdicts against the people's labels, on `ax` or a new figure."""
        if matrix := agreement_matrix(self):
            return plot_matrix(matrix, ax)
        raise InputError("too many labels to plot; the counts are in `matrix`")

    def _page(self) -> Page:
        return agreement_page(self)

    def _records(self) -> Sequence[object]:
        return [
            {"by": by, "slice": value, "measure": name}
            | {key: getattr(getattr(part, name), key) for key in ("value", "low", "high", "n")}
            for by, value, part in [(None, None, self), *((s.by, s.value, s) for s in self.slices)]
            for name in MEANINGS
        ]

    def _view(self) -> list[Block]:
        saved = [Text(f"Report: {nearby(self.report)}", "quiet")] if self.report else []
        return [*agreement_blocks(self), *saved]

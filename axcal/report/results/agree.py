"""What `agree` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from axcal.agreement.results import MOST_LISTED, Agreement
from axcal.core.errors import InputError
from axcal.core.results import OPTIONAL, fields_of
from axcal.report.html.agreement import agreement_matrix, agreement_page
from axcal.report.html.page import Page
from axcal.report.html.plots import plot_matrix
from axcal.report.result import Result
from axcal.report.terminal.agreement import MEANINGS, agreement_blocks
from axcal.report.view import Block, Text, nearby

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        raise InputError("too many labels to plot, or none in common; the counts are in `matrix`")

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

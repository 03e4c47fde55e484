"""What `grade` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.grading.results import Grades, exit_code_of
from axcal.grading.table import TableGrader
from axcal.report.html.grading import grade_page
from axcal.report.html.page import Page
from axcal.report.result import Result
from axcal.report.terminal.grading import grading_cases, grading_view
from axcal.report.view import Block, GateCase


@dataclass(frozen=True, kw_only=True, repr=False)
class GradeResult(Grades, Result):
    """`to_frame()` has a row for each item and criterion; the rows wait on disk until asked for."""

    _table: TableGrader

    @property
    def exit_code(self) -> int:
        """1 under the pass mark; 3 if that is undecided or errors are too many; 2 if all are."""
        criteria = self.criteria.values()
        if any(c.counts["error"] == self.n for c in criteria):
            return 2
        return exit_code_of(c.gate for c in criteria) or 3 * any(
            c.too_many_errors for c in criteria
        )

    def _cases(self) -> list[GateCase]:
        return grading_cases(self)

    def _records(self) -> Sequence[object]:
        return [row.to_dict() for row in self._table.rows()]

    def _page(self) -> Page:
        return grade_page(self, self._view(), self._table.rows())

    def _view(self) -> list[Block]:
        return grading_view(self)

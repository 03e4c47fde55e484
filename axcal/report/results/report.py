"""What `write_report` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.report.result import Result
from axcal.report.view import TONES, Block, Text, nearby


@dataclass(frozen=True, kw_only=True, repr=False)
class ReportResult(Result):
    """Where the report is. `status` and `at` are those of the recorded run, if a config was given.

    `changes` says how the project differs from that run.
    """

    report: str
    status: str | None = None
    at: str | None = None
    changes: Sequence[str] = ()
    _rerun: str = ""

    def _records(self) -> Sequence[object]:
        return [self.to_dict()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Text(f"Report: {nearby(self.report)}")]
        if self.status:
            blocks.append(Text(f"The run of {self.at} was {self.status}.", TONES[self.status]))
        if self.changes:
            blocks.append(Text(f"It is out of date; rerun `{self._rerun}`. Since then:", "warn"))
        return blocks + [Text(f"  {change}", "warn") for change in self.changes]

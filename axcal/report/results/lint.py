"""What `lint` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from axcal.core.findings import Lint
from axcal.core.notes import Note
from axcal.core.rubric import RubricInfo
from axcal.core.text import plural
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Text
from axcal.running.budget import Spend


@dataclass(frozen=True, repr=False, kw_only=True)
class LintResult(Result, Lint):
    """`models` is what a review cost. `to_frame()` has a row for each finding."""

    rubric: RubricInfo
    models: dict[str, Spend]
    notes: list[Note]

    @property
    def exit_code(self) -> int:
        return int(self.fails)

    def _records(self) -> Sequence[object]:
        return self.findings

    def _view(self) -> list[Block]:
        title = f"{self.rubric.name}: {plural(len(self.findings), 'finding')}"
        blocks: list[Block] = [Heading(title, "warn" if self.findings else "good")]
        for f in sorted(self.findings, key=lambda f: f.line or 0):
            line = f"line {f.line}, " if f.line else ""
            source = "" if f.source == "static" else f", {f.source}"
            about = f"{line}{f.criterion or 'the rubric'} ({f.mode}{source})"
            blocks += [Text(f"{about}: {f.message}"), Text(f"  Fix: {f.fix}", "quiet")]
        if self.findings and not self.fatal:
            blocks.append(Text("Findings are advice; --strict makes them fatal.", "quiet"))
        return [*blocks, *(Text(note, "warn") for note in self.notes)]

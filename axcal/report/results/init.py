"""What `init` returns."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from axcal.core.notes import Note
from axcal.core.policy import LEVELS, Level
from axcal.core.text import listing, plural, shorten
from axcal.formats.tables.cells import Row
from axcal.project.guessing import Guess
from axcal.report.guesses import confirming, init_commands
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Table, Text


@dataclass(frozen=True, repr=False, kw_only=True)
class InitResult(Result):
    """`to_frame()` says what each header of the user's table was taken for, as `columns` does."""

    folder: Path
    files: list[str]
    criteria: list[str]
    items: int
    labels: int
    level: Level
    groups: str
    columns: dict[str, str]
    notes: list[Note]
    _guess: Guess | None = None

    def to_dict(self) -> Row:
        commands = init_commands(self._guess, self.folder) if self._guess else []
        return super().to_dict() | {"suggested": commands}

    def _records(self) -> list[Row]:
        return [{"column": header, "read_as": role} for header, role in self.columns.items()]

    def _view(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"Wrote {listing(self.folder / f for f in self.files)}")]
        if self.columns:
            blocks.append(Table(["Column", "Read as"], self._column_rows()))
        counts = f"{plural(self.items, 'item')} in {self.groups}; {plural(self.labels, 'label')}."
        if not self.items:
            counts = f"`certify` writes the responses and the modes of {listing(self.criteria)}."
        level = f"The level is {self.level}: fit for {LEVELS[self.level].fit_for}."
        blocks += [Text(counts), *(Text(note, "warn") for note in self.notes), Text(level)]
        if self._guess:
            unused = Heading("Not read, as these are only guesses", "warn")
            return [*blocks, unused, *confirming(self._guess, self.folder)]
        place = [] if self.folder == Path() else ["--config", str(self.folder)]
        first, command = "edit the rubric and name your judge", ["axcal", "certify", *place[1:]]
        if self.columns and not self.labels:
            first, command = "write the rubric", ["axcal", "label", *place]
        if not self.items:
            first = "name your writer, checker and judge"
        return [*blocks, Text(f"Next: {first}, then run {shlex.join(command)}")]

    def _column_rows(self) -> list[list[str]]:
        rows = [[shorten(h, 40), role] for h, role in self.columns.items() if role != "metadata"]
        others = [shorten(h, 20) for h, role in self.columns.items() if role == "metadata"]
        return [*rows, [listing(others, 4), "metadata"]] if others else rows

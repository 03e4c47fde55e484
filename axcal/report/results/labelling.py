"""What `label` and `review` return."""

from dataclasses import dataclass, field
from pathlib import Path

from axcal.core.labels import Label
from axcal.core.notes import Note
from axcal.core.results import OPTIONAL
from axcal.core.text import plural
from axcal.decision.levels import Status
from axcal.formats.label_rows import label_row
from axcal.formats.tables.cells import Row
from axcal.grading.results import GateResult
from axcal.labelling.pool import Batch, Pick
from axcal.report.html.labelling import is_page
from axcal.report.result import Result
from axcal.report.results.grade import gate_view
from axcal.report.view import Block, Heading, Text, nearby


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelResult(Result):
    """How many `items` were picked, and how many `labels` they need.

    `to_frame()` has a row for each item and criterion to be labelled.
    """

    items: int
    labels: int
    pick: Pick
    output: Path
    notes: list[Note]
    _batch: Batch
    _then: str

    def _records(self) -> list[dict[str, str]]:
        return [{"id": task.item.id, "criterion": task.criterion.id} for task in self._batch.tasks]

    def _view(self) -> list[Block]:
        if self.output.suffix.lower() == ".json":
            layout = nearby(self.output.with_suffix(".xml"))
            step = f"load it into Label Studio, laid out by {layout}"
            step += "; export the labels, then run `axcal import FILE`"
        elif is_page(self.output):
            step = "open it in a browser or send it to a colleague, who downloads the labels"
        else:
            step = "have each `question` answered in the `label` column, and a name put in `rater`"
        count = f"{plural(self.items, 'item')}, {plural(self.labels, 'label')} to give"
        return [
            Heading(f"Wrote {nearby(self.output)}: {count}"),
            *(Text(note, "warn") for note in self.notes),
            Text(f"Next: {step}."),
            Text(self._then),
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class ReviewResult(Result):
    """How many `labels` were given, by which `raters`, and the file that has them.

    `status` is what `certify` said if the labels decided it, and `gates` what a spot check's labels
    decide. `to_frame()` has a row for each label.
    """

    labels: int
    raters: list[str]
    output: Path
    status: Status | None
    gates: dict[str, GateResult] | None = field(default=None, metadata=OPTIONAL)
    _given: list[Label]
    _next: str

    def _records(self) -> list[Row]:
        return list(map(label_row, self._given))

    def _view(self) -> list[Block]:
        if not self.labels:
            return [Text("No label was given.")]
        saved = f"Saved {plural(self.labels, 'label')} to {nearby(self.output)}"
        return [
            Heading(saved),
            *gate_view("on these labels", self.gates or {}),
            Text(f"Next: {self._next}."),
        ]


def opening(batch: Batch, file: Path, address: str, *, watched: bool) -> list[Block]:
    """What `review` prints once it serves."""
    saved = f"Labels are saved to {nearby(file)}, under `labels` in the config."
    if watched:
        saved += " The judges run as you label, and the page says when you can stop."
    return [
        *(Text(note, "warn") for note in batch.notes),
        Text(f"{saved} Open this address, and press Ctrl-C here to end:"),
        Text(address),
    ]


def opening_of_a_spot_check(batch: Batch, file: Path, address: str) -> list[Block]:
    saved = f"Label in order. Labels are saved to {nearby(file)}, with their items' text."
    return [
        *(Text(note, "warn") for note in batch.notes),
        Text(f"{saved} Open this address, and press Ctrl-C here to end:"),
        Text(address),
    ]

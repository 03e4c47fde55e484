"""`axcal label`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.core.text import plural
from axcal.formats.files import write_text
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource
from axcal.labelling.picking import mark_hand_picked, pick_batch
from axcal.labelling.pool import read_pool
from axcal.labelling.tasks import Batch, Pick
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.labelling import labelling_page
from axcal.report.html.sheets import write_sheet
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Text, nearby

_PAGES = (".html", ".htm")
_FORMS = (*_PAGES, ".xlsx", ".csv", ".tsv", ".json")


def label(
    items: TableSource | None = None,
    config: ConfigSource = ".",
    *,
    output: str | PathLike[str] = "labelling.html",
    pick: Pick = "random",
    size: int | None = None,
    criteria: Sequence[str] = (),
    judge: str | None = None,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> "LabelResult":
    """Write a blind page in which people label items: by default the config's `labelled` or `good`.

    `output` may also name a spreadsheet (.xlsx, .csv, .tsv) or Label Studio tasks (.json).
    `pick` chooses among the items, and `size` caps their number:

    - `random`: unlabelled ones, as many as the policy needs.
    - `more`: the next batch of those that can add evidence, sized by the stored verdicts.
    - `ties`: those on which raters are evenly split.
    - `variants`: planted and stored variants, to confirm or discard.
    - `judged`: half that `judge` passes and half that it does not. Their labels only ever tune.
    - `all`: every item, as for a second rater.
    - `second-look`: labelled ones again, blind and in order.
    - `disagreements`: tuning items on which `judge` differs from the label, with its reason.
    """
    if isinstance(items, str | PathLike) and Path(items).is_dir():
        raise InputError(f"{items}: this is a folder; name a project with --config")
    path, project = Path(output), load_project(config, labelled=items)
    configured = project if items is None else load_project(config)
    if (form := path.suffix.lower()) not in _FORMS:
        raise InputError(f"{path.name}: end the name with one of {', '.join(_FORMS)}")
    for file in [path, path.with_suffix(".xml")] if form == ".json" else [path]:
        check_output(file, *project.files, *configured.files, table=False)
    if form not in _PAGES and path.exists():
        raise InputError(f"{path}: this file exists and may hold labels; name another")

    pool = read_pool(project, criteria)
    batch = pick_batch(pool, pick, size, judge, project.runner(max_calls, max_cost))
    if items is not None and pick not in ("judged", "disagreements", "variants"):
        batch = mark_hand_picked(batch, pool, configured)
    if form in _PAGES:
        write_text(path, labelling_page(batch, replaces=path))
    else:
        write_sheet(path, batch)
    named = "that file under `labels`"
    if items is not None or "labelled" not in project.sources:
        named += " and these items under `labelled` (in place of `good`, if they stand there)"
    step = configured.command("tune" if batch.tasks[0].tuning_only else "certify")
    return LabelResult(
        items=len(batch.ids),
        labels=len(batch.tasks),
        pick=pick,
        output=path,
        notes=list(batch.notes),
        _batch=batch,
        _then=f"Then, in the config, name {named}, and run `{step}`.",
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class LabelResult(Result):
    """How many `items` were picked, and how many `labels` they need.

    `to_frame()` has a row for each item and criterion to be labelled.
    """

    items: int
    labels: int
    pick: Pick
    output: Path
    notes: list[str]
    _batch: Batch
    _then: str

    def _records(self) -> list[dict[str, str]]:
        return [{"id": task.item.id, "criterion": task.criterion.id} for task in self._batch.tasks]

    def _view(self) -> list[Block]:
        if self.output.suffix.lower() == ".json":
            layout = nearby(self.output.with_suffix(".xml"))
            step = f"load it into Label Studio, laid out by {layout}; `axcal import` the export"
        elif self.output.suffix.lower() in _PAGES:
            step = "open it in a browser or send it to a colleague, who downloads the labels"
        else:
            step = "have pass, fail or skip put in the `label` column, and a name in `rater`"
        count = f"{plural(self.items, 'item')}, {plural(self.labels, 'label')} to give"
        return [
            Heading(f"Wrote {nearby(self.output)}: {count}"),
            *(Text(note, "warn") for note in self.notes),
            Text(f"Next: {step}."),
            Text(self._then),
        ]

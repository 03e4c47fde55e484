"""`axcal label`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from axcal.core.errors import InputError, unknown
from axcal.core.text import listing, plural
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource
from axcal.labelling.picking import Pool, Task
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.labelling import write_tasks
from axcal.report.result import Result
from axcal.report.view import Block, Heading, Text, nearby

Pick: TypeAlias = Literal["random", "more", "ties", "variants", "judged", "all"]

_FORMS = (".html", ".htm", ".xlsx", ".csv", ".tsv", ".json")
_DEFAULT_SIZE = 60


def label(
    items: TableSource | None = None,
    config: ConfigSource = ".",
    *,
    output: str | PathLike[str] = "labelling.html",
    pick: Pick = "random",
    size: int | None = None,
    criteria: Sequence[str] = (),
    judge: str | None = None,
) -> "LabelResult":
    """Write a blind page in which people label items: by default the config's `labelled` or `good`.

    `output` may also name a spreadsheet (.xlsx, .csv, .tsv) or Label Studio tasks (.json).
    `pick` chooses among the items, and `size` caps their number:

    - `random`: unlabelled ones, as many as the policy needs.
    - `more`: the same, as many as an inconclusive result needs.
    - `ties`: those on which raters are evenly split.
    - `variants`: planted and stored variants, to confirm or discard.
    - `judged`: half that `judge` passes and half that it does not. Their labels only ever tune.
    - `all`: every item, as for a second rater.
    """
    if isinstance(items, str | PathLike) and Path(items).is_dir():
        raise InputError(f"{items}: this is a folder; name a project with --config")
    path, project = Path(output), load_project(config, labelled=items)
    if pick not in get_args(Pick):
        raise InputError(unknown("pick", pick, get_args(Pick)))
    if size is not None and size < 1:
        raise InputError(f"size is {size}; expected 1 or more")
    if path.suffix.lower() not in _FORMS:
        raise InputError(f"{path.name}: end the name with one of {', '.join(_FORMS)}")
    if path.suffix.lower() in _FORMS[2:] and path.exists():
        raise InputError(f"{path}: this file exists and may hold labels; name another")
    check_output(path, *project.files, table=False)

    pool = Pool(project, criteria)
    notes = []
    if pick in ("random", "more"):
        tasks = pool.unlabelled()
        if tasks and not size:
            size = pool.settling_size() if pick == "more" else pool.planned_size()
            if not size:
                raise InputError(
                    "these items have the labels that were planned; give a size for more"
                )
            if pick == "more":
                notes.append("Sized to settle it nine times in ten; `certify` gives the least.")
    elif pick == "judged":
        names, _ = project.select(judge)
        if len(names) > 1:
            raise InputError(f"say which judge picks the items: {listing(names)}")
        tasks = pool.judged(names[0], size or _DEFAULT_SIZE)
        notes.append("A judge picked these, so their labels serve `calibrate` and never certify.")
    elif pick == "variants":
        tasks, size = (
            pool.variants(),
            size or (None if "variants" in project.sources else _DEFAULT_SIZE),
        )
    else:
        tasks = pool.ties() if pick == "ties" else pool.everything()
    if not tasks:
        why = "every item has its labels" if pick in ("random", "more") else f"none fits {pick!r}"
        raise InputError(f"no item is left to pick: {why}; add items, or pick `all`")

    kept = set(list(dict.fromkeys(item.id for item, _ in tasks))[:size])
    tasks = [task for task in tasks if task[0].id in kept]
    if size and len(kept) < size and pick in ("random", "more"):
        notes.append(f"{size:,} items are called for, but only {len(kept):,} are unlabelled.")
    if bare := sorted({c.id for _, c in tasks if not (c.passes and c.fails)}):
        notes.append(
            f"{listing(bare)}: say what passes and fails first; labels hold for one wording."
        )
    title = f"{project.rubric.name} {project.rubric.version}"
    write_tasks(path, title, tasks, tuning_only=pick == "judged")
    return LabelResult(
        items=len(kept), labels=len(tasks), pick=pick, output=path, notes=notes, _tasks=tasks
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
    _tasks: list[Task]

    def _records(self) -> list[dict[str, Any]]:
        return [{"id": item.id, "criterion": criterion.id} for item, criterion in self._tasks]

    def _view(self) -> list[Block]:
        if self.output.suffix.lower() == ".json":
            layout = nearby(self.output.with_suffix(".xml"))
            step = f"load it into Label Studio, laid out by {layout}; `axcal import` the export"
        elif self.output.suffix.lower() in _FORMS[:2]:
            step = "open it in a browser or send it to a colleague, who downloads the labels"
        else:
            step = "have pass, fail or skip put in the `label` column, and a name in `rater`"
        count = f"{plural(self.items, 'item')}, {plural(self.labels, 'label')} to give"
        return [
            Heading(f"Wrote {nearby(self.output)}: {count}"),
            *(Text(note, "warn") for note in self.notes),
            Text(f"Next: {step}."),
            Text(
                "Then, in axcal.yaml, name that file under `labels` and these items under "
                "`labelled` (in place of `good`, if they stand there)."
            ),
        ]

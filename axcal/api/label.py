"""`axcal label`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from axcal.core.errors import InputError
from axcal.experiments.spot_check import Releases, SpotCheck, SpotCheckSource, releases_in
from axcal.formats.tables.reading import TableSource
from axcal.labelling.picking import mark_hand_picked, pick_batch
from axcal.labelling.pool import Pick, read_pool
from axcal.project.loading import ConfigSource, Project, load_project
from axcal.report.html.labelling import check_batch_file, write_batch
from axcal.report.results.labelling import LabelResult

_SPOT_CHECK_SIZE = 60


def label(
    items: TableSource | None = None,
    config: ConfigSource = ".",
    *,
    output: str | PathLike[str] = "labelling.html",
    pick: Pick = "random",
    size: int | None = None,
    criteria: Sequence[str] = (),
    judge: str | None = None,
    spot_check: SpotCheckSource | None = None,
    baseline: str | None = None,
    condition: str | None = None,
    columns: Mapping[str, str] | None = None,
    by_turn: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> LabelResult:
    """Write a blind page in which people label items.

    Args:
        items: The responses; by default the config's `labelled`, or else its `good`.
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        output: The page, a spreadsheet (.xlsx, .csv, .tsv) or Label Studio tasks (.json).
        pick: Which items, as the manual's page on labelling lists them.
        size: At most this many items.
        criteria: Only these criteria.
        judge: The judge that picks, under `judged` and `disagreements`.
        spot_check: A release to draw a blind random sample of, or a list of two: old and new.
        baseline: Spot-check one table of runs, as `compare` pairs it with this baseline.
        condition: The other condition, where those runs have several.
        columns: The header of each of a release's fields, beside those in the config.
        by_turn: Spot-check each turn of a conversation apart.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
    """
    releases = releases_in(spot_check, pick, columns, by_turn, baseline, condition)
    if releases:
        if items is not None:
            raise InputError("give ITEMS or --spot-check, not both")
        return _spot_check(load_project(config), releases, Path(output), criteria, size)
    if isinstance(items, str | PathLike) and Path(items).is_dir():
        raise InputError(f"{items}: this is a folder; name a project with --config")
    path, project = Path(output), load_project(config, labelled=items)
    configured = project if items is None else load_project(config)
    check_batch_file(path, *project.files, *configured.files)
    pool = read_pool(project, criteria)
    batch = pick_batch(pool, pick, size, judge, project.runner(max_calls, max_cost))
    if items is not None and pick not in ("judged", "disagreements", "variants"):
        batch = mark_hand_picked(batch, pool, configured)
    write_batch(path, batch)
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


def _spot_check(
    project: Project, releases: Releases, path: Path, criteria: Sequence[str], size: int | None
) -> LabelResult:
    check_batch_file(path, *project.files, *releases.sources)
    batch = SpotCheck(project, releases).batch(criteria, _SPOT_CHECK_SIZE if size is None else size)
    write_batch(path, batch)
    step = releases.command(project, "compare" if releases.paired else "grade", labels="FILE")
    return LabelResult(
        items=len(batch.ids),
        labels=len(batch.tasks),
        pick=batch.pick,
        output=path,
        notes=list(batch.notes),
        _batch=batch,
        _then=f"Label in order; you may stop early. Then give the labels to the gate: `{step}`.",
    )

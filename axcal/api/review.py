"""`axcal review`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from axcal.api.certify import certify
from axcal.core.labels import not_undone
from axcal.decision.levels import Status
from axcal.experiments.spot_check import SpotCheck, SpotCheckSource, releases_in
from axcal.grading.gate import Marks
from axcal.labelling.picking import pick_batch
from axcal.labelling.pool import Batch, Pick, read_pool
from axcal.labelling.reviewing import Looks, Review
from axcal.project.loading import ConfigSource, load_project
from axcal.report.html.labelling import labelling_page
from axcal.report.monitoring.announcing import announce_findings
from axcal.report.results.labelling import ReviewResult, opening, opening_of_a_spot_check
from axcal.report.terminal.text import show
from axcal.report.view import Text, nearby

_SPOT_CHECK_SIZE = 300


def review(
    config: ConfigSource = ".",
    *,
    pick: Pick = "random",
    size: int | None = None,
    criteria: Sequence[str] = (),
    judge: str | None = None,
    spot_check: SpotCheckSource | None = None,
    baseline: str | None = None,
    condition: str | None = None,
    columns: Mapping[str, str] | None = None,
    by_turn: bool = False,
    min_pass_rate: float | None = None,
    min_score: float | Mapping[str, float] | None = None,
    margin: float = 0.1,
    port: int = 0,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> ReviewResult:
    """Serve the labelling page on this machine until interrupted. Its address goes to stderr.

    Each label is added to the config's `labels` before the page moves on. Under `looks: any` the
    judges run as people label, and the page says when they can stop. A spot check's labels go
    to the project's `spot-checks` folder instead.

    Args:
        config: `axcal.yaml`, its folder, or a mapping of the same keys.
        pick: Which items, as for `label`.
        size: At most this many items.
        criteria: Only these criteria.
        judge: The judge that picks, under `judged` and `disagreements`.
        spot_check: A release to draw a blind random sample of, or a list of two: old and new.
        baseline: Spot-check one table of runs, as `compare` pairs it with this baseline.
        condition: The other condition, where those runs have several.
        columns: The header of each of a release's fields, beside those in the config.
        by_turn: Spot-check each turn of a conversation apart.
        min_pass_rate: The gate of one release. The page says when the labels decide it.
        min_score: The same for a scale, a pair or a checklist.
        margin: The same for two releases: the loss that `compare` is to rule out.
        port: By default a free one.
        max_calls: Stop after this many calls, retries included.
        max_cost: Stop before spending more US dollars.
    """
    releases = releases_in(spot_check, pick, columns, by_turn, baseline, condition)
    if releases:
        check = SpotCheck(load_project(config), releases)
        batch = check.batch(criteria, _SPOT_CHECK_SIZE if size is None else size)
        runner = check.project.runner(max_calls, max_cost)
        unwatched = check.watch(judge, runner, Marks(min_pass_rate, min_score), margin)
        return _spot_check(check, replace(batch, notes=[*batch.notes, *unwatched]), port)
    run = Review(config, lambda note: show([Text(note, "warn")], stderr=True))
    pool, watched = read_pool(run.project, criteria), run.as_evidence(pick)
    project, ids = run.project, [criterion.id for criterion in pool.criteria]
    runner = project.runner(max_calls, max_cost)
    batch = pick_batch(pool, pick, size, judge, runner, every=watched, resume=True)

    def certified(max_calls: int | None, max_cost: float | None) -> dict[str, Status]:
        result = certify(config, quiet=True, max_calls=max_calls, max_cost=max_cost)
        if all(result.criteria[id].status in ("certified", "rejected") for id in ids):
            show(result._view(), stderr=True)
        return {id: result.criteria[id].status for id in ids}

    looks = Looks(
        config=config,
        criteria=ids,
        certify=certified,
        max_calls=project.config.max_calls if max_calls is None else max_calls,
        max_cost=project.config.max_cost if max_cost is None else max_cost,
    )

    def opened(address: str) -> None:
        show(opening(batch, run.file, address, watched=watched), stderr=True)

    page = labelling_page(batch, live=True)
    saved = run.run(batch, page, port, opened, looks if watched else None)
    steps = [] if run.named else [f"name {nearby(run.file)} under `labels` in the config"]
    if "labelled" not in project.sources and pick != "variants":
        steps.append("name the file of responses under `labelled` in place of `good`")
    steps.append(f"run `{project.command('tune' if batch.tasks[0].tuning_only else 'certify')}`")
    given = {(x.id, x.criterion, x.rater.casefold()): x for x in not_undone(saved)}
    return ReviewResult(
        labels=len(given),
        raters=sorted({label.rater for label in given.values()}),
        output=run.file,
        status=looks.status,
        _given=list(given.values()),
        _next=", then ".join(steps),
    )


def _spot_check(check: SpotCheck, batch: Batch, port: int) -> ReviewResult:
    def opened(address: str) -> None:
        show(opening_of_a_spot_check(batch, check.file, address), stderr=True)

    saved = check.serve(batch, labelling_page(batch, live=True), port, opened)
    announce_findings(check.project, check.keep())
    given = {(x.id, x.criterion, x.rater.casefold()): x for x in not_undone(saved)}
    return ReviewResult(
        labels=len(given),
        raters=sorted({label.rater for label in given.values()}),
        output=check.file,
        status=None,
        gates=check.gates or None,
        _given=list(given.values()),
        _next=f"run `{check.gate_command}`",
    )

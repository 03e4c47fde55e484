"""`axcal degrade`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError
from axcal.core.notes import Note
from axcal.degradation.planting import plant
from axcal.degradation.rewrites import plan_rewrites
from axcal.formats.items import write_items
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource
from axcal.generation.variants import notes_on_recipes, read_sources, rewrite_items, select_recipes
from axcal.project.loading import ConfigSource, Project, files_of, load_project
from axcal.report.results.degrade import DegradeResult, RecipeListResult


def degrade(
    items: TableSource | None = None,
    *,
    dimension: str | Sequence[str] = (),
    degradations: Sequence[str] = (),
    config: ConfigSource | None = None,
    seed: int | None = None,
    cap: int | None = None,
    rewrite: bool = False,
    output: str | PathLike[str] | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> DegradeResult | RecipeListResult:
    """Plant defects, harmless edits, disguises and inapplicable items in good items.

    Args:
        items: A table of items, each good unless its labels say otherwise. None lists the recipes.
        dimension: Only these dimensions, with the harmless edits and disguises.
        degradations: Only these recipes, kinds and recipe files.
        config: A project whose rubric, columns, recipes and seed apply. Variants are then labelled
            by criterion, and otherwise by dimension.
        seed: The same seed gives the same variants. By default the config's, or 0.
        cap: About this many defects of one severity for one criterion.
        rewrite: Have the config's models write the variants, of items that fail no criterion.
        output: The file to write the variants to.
        dry_run: Make no call and write no file.
        max_calls: The most calls for a rewrite.
        max_cost: The most US dollars for a rewrite.
    """
    project = load_project(config) if config is not None else None
    dimensions = [dimension] if isinstance(dimension, str) else list(dimension)
    recipes, criteria = select_recipes(project, degradations, dimensions)
    if items is None:
        return RecipeListResult(recipes)
    _check_options(project, cap, rewrite, capped=(max_calls, max_cost) != (None, None))
    if output:
        check_output(Path(output), items, *_protected_files(project), *degradations)
    if seed is None:
        seed = project.config.seed if project else 0

    sources, notes = read_sources(items, project, criteria, flawless=rewrite)
    notes += notes_on_recipes(project, degradations) if project else []
    if rewrite and project:
        rewrites = project.config.rewrites
        cap = cap or (rewrites.sources if rewrites else None)
        jobs = plan_rewrites(sources, criteria, recipes, seed=seed, cap=cap)
        runner = None if dry_run else project.runner(max_calls, max_cost)
        planting, spent = rewrite_items(project, jobs, runner, seed)
        if not all(variant.labels for variant in planting.variants):
            notes.append(Note("rewrites_unlabelled"))
    else:
        planting, spent = plant(sources, criteria, recipes, seed=seed, cap=cap), {}
    written = Path(output) if output and not dry_run else None
    if written:
        write_items(written, planting.variants)
    return DegradeResult(
        sources=len(sources),
        variants=planting.variants,
        degradations=planting.tally,
        untested=planting.untested if project or dimensions else [],
        notes=notes,
        models=spent,
        output=written,
        dry_run=dry_run,
        _recipes=recipes,
    )


def _check_options(project: Project | None, cap: int | None, rewrite: bool, capped: bool) -> None:
    if cap is not None and cap < 1:
        raise InputError(f"cap is {cap}; give 1 or more, or leave it out to plant all")
    if rewrite and not project:
        raise InputError("rewrites need a config that names the models; give --config")
    if capped and not rewrite:
        raise InputError("only rewrites make calls; add --rewrite, or leave out the caps")


def _protected_files(project: Project | None) -> list[Any]:
    """The files of the project, or else of the one in this folder, but for its `variants`."""
    try:
        project = project or load_project(".")
    except InputError:
        return files_of()
    return [file for file in project.files if file != project.sources.get("variants")]

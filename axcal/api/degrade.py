"""`axcal degrade`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.items import SEVERITIES, EditKind, Item, Severity
from axcal.core.labels import by_item, truth_of, unmasked
from axcal.core.results import HIDDEN, fields_of
from axcal.core.rubric import Criterion
from axcal.core.text import listing, plural, shorten
from axcal.core.verdicts import Truth
from axcal.degradation.planting import Tally, plant
from axcal.degradation.recipes import DIMENSIONS, Recipe, load_recipes, retirement_notes, updated
from axcal.formats.items import read_items, write_items
from axcal.formats.outputs import check_output
from axcal.formats.tables.reading import TableSource
from axcal.project.loading import ConfigSource, Project, files_of, load_project
from axcal.report.result import Result
from axcal.report.terminal.grading import dry_run_view
from axcal.report.view import Block, Heading, Table, Text
from axcal.running.budget import Spend

_MOST_ROWS = 30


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
) -> "DegradeResult | RecipeListResult":
    """Plant defects, harmless edits, disguises and inapplicable items in good `items`.

    With no items, list the recipes. `degradations` holds names and recipe files. With a `config`,
    its rubric, columns, recipes and seed are used, and variants are labelled by criterion;
    otherwise they are labelled by dimension. An item is taken to be good unless its labels say
    otherwise. `cap` limits the defects of one severity for one criterion. With `rewrite`, the
    config's models write the variants instead, within `max_calls` and `max_cost`, and never from
    an item that fails any criterion. A `dry_run` makes no call and writes no file.
    """
    project = load_project(config) if config is not None else None
    selection = degradations or (project.config.degradations if project else "auto")
    recipes = load_recipes(
        selection, project.folder if project and not degradations else Path.cwd()
    )
    criteria = list(project.rubric.criteria) if project else _one_a_dimension(recipes)
    if wanted := [dimension] if isinstance(dimension, str) else list(dimension):
        known = {criterion.dimension for criterion in criteria if criterion.dimension}
        known |= set(() if project else DIMENSIONS)
        for name in set(wanted) - known:
            raise InputError(unknown("dimension", name, known))
        criteria = [criterion for criterion in criteria if criterion.dimension in wanted]
        recipes = [
            r
            for r in recipes
            if r.dimension in (None, *wanted)
            or any(r.targets(updated(c, recipes)) for c in criteria)
        ]
    if items is None:
        return RecipeListResult(recipes)
    if cap is not None and cap < 1:
        raise InputError(f"cap is {cap}; give 1 or more, or leave it out to plant all")
    if rewrite and config is None:
        raise InputError("rewrites need a config that names the models; give --config")
    if not rewrite and (max_calls, max_cost) != (None, None):
        raise InputError("only rewrites make calls; add --rewrite, or leave out the caps")
    if output:
        here = project
        if here is None:
            with suppress(InputError):
                here = load_project(".")
        kept = [f for f in here.files if f != here.sources.get("variants")] if here else files_of()
        check_output(Path(output), items, *kept, *degradations)

    read = (project.reader.items if project else read_items)(items, check_groups=False)
    joined = _with_labels(project, read.items) if project else read.items
    sound = (item for item in joined if not (rewrite and "fail" in item.labels.values()))
    labelled = (_as_source(item, criteria, by_id=project is not None) for item in sound)
    # With no criterion, as when every recipe that was named is retired, there is nothing to pass.
    sources = [i for i in labelled if not i.edit and ("pass" in i.labels.values() or not criteria)]
    if not sources:
        raise InputError("no good item to degrade: each is a variant or is not labelled as a pass")
    notes = [*read.notes, *retirement_notes(selection, criteria, recipes)]
    if left := len(read.items) - len(sources):
        notes.append(f"Left out {plural(left, 'item')}: variants, or not labelled as a pass.")

    if seed is None:
        seed = project.config.seed if project else 0
    spent: dict[str, Spend] = {}
    if rewrite and project:
        from axcal.api.rewrite import rewrite_items
        from axcal.degradation.rewrites import COUNT, plan_rewrites

        jobs = plan_rewrites(sources, criteria, recipes, seed=seed, count=cap or COUNT)
        runner = None if dry_run else project.runner(max_calls, max_cost)
        planting, spent = rewrite_items(project, jobs, runner, seed)
        if not all(variant.labels for variant in planting.variants):
            notes.append("Some variants have no label yet; confirm them with `axcal label`.")
    else:
        planting = plant(sources, criteria, recipes, seed=seed, cap=cap)
    if output and not dry_run:
        write_items(Path(output), planting.variants)
    edits = [variant.edit for variant in planting.variants if variant.edit]
    defects = [edit for edit in edits if edit.kind == "defect"]
    return DegradeResult(
        sources=len(sources),
        variants=planting.variants,
        kinds=Counter(edit.kind for edit in edits),
        severities={s: sum(edit.severity == s for edit in defects) for s in SEVERITIES},
        sources_with_defect=len({edit.source for edit in defects}),
        sources_with_subtle=len({edit.source for edit in defects if edit.severity == "subtle"}),
        degradations=planting.tally,
        untested=planting.untested if project or wanted else [],
        notes=notes,
        models=spent,
        output=Path(output) if output and not dry_run else None,
        dry_run=dry_run,
        _recipes=recipes,
    )


def _one_a_dimension(recipes: Sequence[Recipe]) -> list[Criterion]:
    """Stand-ins for a rubric: each dimension, with all the recipes that bear on it."""
    return [
        Criterion(
            id=name,
            text=name,
            dimension=name,
            degradations=tuple(r.name for r in recipes if r.dimension == name),
        )
        for name in dict.fromkeys(r.dimension or r.name for r in recipes if r.kind == "defect")
    ]


def _with_labels(project: Project, items: list[Item]) -> list[Item]:
    """The items, failing whatever the project's labels say that they or their copies fail."""
    read, given = project.reader, project.sources
    others = [
        i for key in ("labelled", "tuning") if key in given for i in read.items(given[key]).items
    ]
    labels = by_item(
        unmasked(read.labels(given["labels"]), [*items, *others]) if "labels" in given else ()
    )
    failed: dict[str, dict[str, Truth]] = defaultdict(dict)
    for item in (*items, *others):
        truths = truth_of(item, labels[item.id], tuning=True).labels
        failed[item.fingerprint()] |= {c: truth for c, truth in truths.items() if truth != "pass"}
    return [replace(i, labels={**i.labels, **failed[i.fingerprint()]}) for i in items]


def _as_source(item: Item, criteria: Sequence[Criterion], *, by_id: bool) -> Item:
    """Label an item for each criterion. With no rubric to match labels to, any fail counts."""
    unsaid: Truth = "fail" if not by_id and "fail" in item.labels.values() else "pass"
    return replace(item, labels={c.id: item.labels.get(c.id, unsaid) for c in criteria})


def _family(recipe: Recipe) -> str:
    return recipe.dimension or recipe.name if recipe.kind == "defect" else recipe.kind


@dataclass(frozen=True, repr=False, kw_only=True)
class DegradeResult(Result):
    """The variants, and for each recipe how often it applied and why it declined.

    `untested` lists the criteria that got no defect, and `models` what a rewrite spent or,
    after a dry run, the most that it would if every reply were usable and none were stored.
    """

    sources: int
    variants: list[Item] = field(metadata=HIDDEN)
    kinds: dict[EditKind, int]
    severities: dict[Severity, int]
    sources_with_defect: int
    sources_with_subtle: int
    degradations: dict[str, Tally]
    untested: list[str]
    notes: list[str]
    models: dict[str, Spend]
    output: Path | None
    dry_run: bool
    _recipes: list[Recipe]

    def to_dict(self) -> dict[str, Any]:
        return {"variants": len(self.variants), **fields_of(self)}

    def _records(self) -> list[dict[str, Any]]:
        return [variant.to_dict() for variant in self.variants]

    def _view(self) -> list[Block]:
        if self.dry_run and self.models:
            most = Text("At most, if every reply is usable; stored replies cost nothing.", "quiet")
            return dry_run_view(self.models, [most, *(Text(note, "warn") for note in self.notes)])
        blocks: list[Block] = [
            Heading(f"{plural(len(self.variants), 'variant')} of {plural(self.sources, 'item')}"),
            Text(
                f"{self.sources_with_defect:,} got a defect, and "
                f"{self.sources_with_subtle:,} a subtle one."
            ),
            Table(("Degradation", "Applied", "Declined", "Mostly because"), self._rows()),
        ]
        if self.untested:
            blocks.append(Text(f"No defect was planted for: {listing(self.untested, 15)}.", "warn"))
        blocks += [Text(note, "warn") for note in self.notes]
        if self.output:
            blocks.append(Text(f"Wrote {self.output}. Read a few; --json tallies each recipe."))
        return blocks

    def _rows(self) -> list[tuple[str, ...]]:
        """One row a recipe, unless that would overflow the screen; defects are merged last."""
        used = [recipe for recipe in self._recipes if recipe.name in self.degradations]
        others = [recipe for recipe in used if recipe.kind != "defect"]
        merged = used if len(used) - len(others) > _MOST_ROWS else others
        families = {r.name: _family(r) for r in merged} if len(used) > _MOST_ROWS else {}
        rows: dict[str, Tally] = {}
        for name, tally in self.degradations.items():
            label = families.get(name, name)
            row = rows.setdefault(label, Tally())
            row.applied += tally.applied
            row.declined += tally.declined
        return [
            (
                label,
                f"{row.applied:,}",
                f"{row.declined.total():,}",
                shorten(row.declined.most_common(1)[0][0], 60) if row.declined else "",
            )
            for label, row in sorted(rows.items())
        ]


@dataclass(frozen=True, repr=False)
class RecipeListResult(Result):
    """The recipes that can be planted."""

    recipes: list[Recipe]

    def to_dict(self) -> dict[str, Any]:
        return {"degradations": self._records()}

    def _records(self) -> list[dict[str, Any]]:
        shown = {"name", "kind", "dimension", "severity", "disturbs", "description"}
        return [
            recipe.model_dump(mode="json", include=shown) | {"needs_model": bool(recipe.prompt)}
            for recipe in self.recipes
        ]

    def _view(self) -> list[Block]:
        order = {severity: rank for rank, severity in enumerate((*SEVERITIES, None))}
        recipes = sorted(
            self.recipes, key=lambda r: (not r.dimension, _family(r), order[r.severity])
        )
        rows = [
            (
                r.name,
                r.dimension or "",
                r.severity or r.kind,
                "(model) " * bool(r.prompt) + r.description,
            )
            for r in recipes
        ]
        return [Table(("Name", "Dimension", "Kind", "Edit"), rows)]

"""What `degrade` returns."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from axcal.core.items import SEVERITIES, Edit, EditKind, Item, Severity
from axcal.core.notes import Note
from axcal.core.results import HIDDEN, as_data, fields_of
from axcal.core.text import listing, plural, shorten
from axcal.degradation.planting import RecipeCounts
from axcal.degradation.recipes import Recipe
from axcal.report.result import Result
from axcal.report.results.grade import dry_run_view
from axcal.report.view import Block, Heading, Table, Text
from axcal.running.budget import Spend

_MOST_ROWS = 30


@dataclass(frozen=True, repr=False, kw_only=True)
class DegradeResult(Result):
    """The variants, and for each recipe how often it applied and why it declined.

    `untested` lists the criteria that got no defect, and `models` what a rewrite spent or,
    after a dry run, the most that it would if every reply were usable and none were stored.
    """

    sources: int
    variants: list[Item] = field(metadata=HIDDEN)
    degradations: dict[str, RecipeCounts]
    untested: list[str]
    notes: list[Note]
    models: dict[str, Spend]
    output: Path | None
    dry_run: bool
    _recipes: list[Recipe]

    @property
    def kinds(self) -> dict[EditKind, int]:
        return Counter(variant.edit.kind for variant in self.variants if variant.edit)

    @property
    def severities(self) -> dict[Severity, int]:
        return {severity: len(self._defects(severity)) for severity in SEVERITIES}

    @property
    def sources_with_defect(self) -> int:
        return len({edit.source for edit in self._defects(*SEVERITIES)})

    @property
    def sources_with_subtle(self) -> int:
        return len({edit.source for edit in self._defects("subtle")})

    def _defects(self, *severities: Severity) -> list[Edit]:
        edits = (variant.edit for variant in self.variants if variant.edit)
        return [edit for edit in edits if edit.kind == "defect" and edit.severity in severities]

    def to_dict(self) -> dict[str, Any]:
        names = "sources", "kinds", "severities", "sources_with_defect", "sources_with_subtle"
        counts = {name: as_data(getattr(self, name)) for name in names}
        return {"variants": len(self.variants), **counts, **fields_of(self)}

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
            untested = f"No defect was planted for: {listing(self.untested, 15)}."
            blocks.append(Text(f"{untested} With `modes`, certify has a model write some.", "warn"))
        blocks += [Text(note, "warn") for note in self.notes]
        if self.output:
            blocks.append(Text(f"Wrote {self.output}. Read a few; --json tallies each recipe."))
        return blocks

    def _rows(self) -> list[tuple[str, str, str, str]]:
        """One row a recipe, unless that would overflow the screen; defects are merged last."""
        used = [recipe for recipe in self._recipes if recipe.name in self.degradations]
        others = [recipe for recipe in used if recipe.kind != "defect"]
        merged = used if len(used) - len(others) > _MOST_ROWS else others
        families = {r.name: _family(r) for r in merged} if len(used) > _MOST_ROWS else {}
        totals: dict[str, RecipeCounts] = defaultdict(RecipeCounts)
        for name, counts in self.degradations.items():
            total = totals[families.get(name, name)]
            total.applied += counts.applied
            total.declined += counts.declined
        rows = []
        for name, total in sorted(totals.items()):
            reason = shorten(total.declined.most_common(1)[0][0], 60) if total.declined else ""
            rows.append((name, f"{total.applied:,}", f"{total.declined.total():,}", reason))
        return rows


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
        def place(recipe: Recipe) -> tuple[bool, str, int]:
            return not recipe.dimension, _family(recipe), (*SEVERITIES, None).index(recipe.severity)

        rows = []
        for r in sorted(self.recipes, key=place):
            edit = f"(model) {r.description}" if r.prompt else r.description
            rows.append((r.name, r.dimension or "", r.severity or r.kind, edit))
        return [Table(("Name", "Dimension", "Kind", "Edit"), rows)]


def _family(recipe: Recipe) -> str:
    return recipe.dimension or recipe.name if recipe.kind == "defect" else recipe.kind

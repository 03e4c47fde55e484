"""Recipes say which edit to make, what it breaks, and what else it may disturb."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from axcal import migrate
from axcal.core.digest import digest
from axcal.core.errors import InputError, unknown
from axcal.core.items import EditKind, Severity
from axcal.core.notes import Note
from axcal.core.rubric import Criterion
from axcal.core.settings import Settings, folder_of
from axcal.formats.bundled import bundled
from axcal.formats.documents import read_document
from axcal.judges.python.modules import Snapshot

OPERATORS_VERSION = 3
"""Raised in any release whose operators make other variants from the same seed."""

DIMENSIONS = (
    *("groundedness", "completeness", "relevance", "coherence", "clarity", "tone"),
    *("instruction_following", "task_completion", "task_adherence", "tool_call_accuracy"),
    *("secrets", "error_handling", "library_use", "versions", "api_use"),
)


class Recipe(Settings):
    """One degradation, made by a built-in `operator`, a user's `function`, or a model's `prompt`.

    `disturbs` lists the dimensions on which its variants are not scored. Dimensions outside
    `DIMENSIONS` always count as disturbed, since no recipe was written with them in mind.
    `skipped` is a pattern: an inapplicable recipe suits a criterion whose skip condition has it.
    One that names a `criterion` serves that alone; with a `prompt` too, it is one of its modes.
    """

    name: str = Field(pattern=r"^[\w-]+$")
    description: str = ""
    kind: EditKind = "defect"
    criterion: str | None = None
    dimension: str | None = None
    severity: Severity | None = None
    disturbs: Literal["all"] | tuple[str, ...] = "all"
    skipped: re.Pattern[str] | None = None
    operator: str | None = Field(default=None, pattern=r"^([\w.]+:)?\w+$")
    function: str | None = Field(default=None, pattern=r"^[\w.]+:\w+$")
    prompt: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    _code: Snapshot | None = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _is_whole(self, info: ValidationInfo) -> Self:
        if [self.operator, self.function, self.prompt].count(None) != 2:
            raise ValueError("give exactly one of operator, function and prompt")
        if (self.kind == "defect") != (self.severity is not None):
            raise ValueError("a defect needs a severity, and no other kind has one")
        if self.kind == "harmless" and not {"criterion", "disturbs"} & self.model_fields_set:
            raise ValueError(
                "a harmless edit must name its criterion, or say what it disturbs; write [] for "
                "nothing"
            )
        for name in () if self.disturbs == "all" else self.disturbs:
            if name not in DIMENSIONS:
                raise ValueError(f"disturbs: {unknown('dimension', name, DIMENSIONS)}")
        if self.function:
            module, name = self.function.split(":")
            self._code = Snapshot.take(module, name, folder_of(info))
        return self

    @property
    def code(self) -> Snapshot | None:
        """The source of a user's `function`, as it was when the recipe was read."""
        return self._code

    @property
    def is_mode(self) -> bool:
        return bool(self.prompt and self.criterion)

    @property
    def selectors(self) -> set[str]:
        """The entries of a selection that pick it, if it is built in."""
        return {"auto", self.name, self.kind, self.dimension or self.kind}

    def targets(self, criterion: Criterion) -> bool:
        """Whether its variants must fail the criterion or, if inapplicable, be skipped."""
        if self.kind not in ("defect", "inapplicable"):
            return False
        if self.criterion:
            return self.criterion == criterion.id
        if criterion.degradations is not None:
            return self.name in criterion.degradations
        if self.dimension is None or self.dimension != criterion.dimension:
            return False
        condition = criterion.wording()["skipped"].lower()
        return self.kind == "defect" or bool(condition and re.search(self.skipped or "", condition))

    def spares(self, criterion: Criterion) -> bool:
        """Whether its variants surely keep the source's label for the criterion."""
        if self.kind == "harmless" and self.criterion:
            return self.criterion == criterion.id
        if self.kind == "harmless" and self.name in (criterion.degradations or ()):
            return True
        return (
            self.disturbs != "all"
            and criterion.dimension in DIMENSIONS
            and criterion.dimension not in (self.dimension, *self.disturbs)
            and not self.targets(criterion)
        )


class RecipeFile(Settings):
    format: Literal[1] = 1
    recipes: tuple[Recipe, ...]


def load_recipes(selection: Literal["auto"] | Sequence[str], folder: Path) -> list[Recipe]:
    """The recipes that a selection names, sorted by name.

    An entry is `auto` (all built-in recipes), a built-in recipe's name, a dimension, a kind, or a
    recipe file under `folder`. A recipe in such a file replaces a built-in one of the same name.
    """
    names, own = read_selection(selection, folder)
    built_in = {recipe.name: recipe for name in names for recipe in _named(name)}
    return sorted((built_in | own).values(), key=lambda recipe: recipe.name)


def read_selection(
    selection: Literal["auto"] | Sequence[str], folder: Path
) -> tuple[list[str], dict[str, Recipe]]:
    """The entries that pick built-in recipes, and by name the recipes in the listed files."""
    entries = [selection] if isinstance(selection, str) else selection
    files = [e for e in entries if Path(e).suffix.lower() in (".yaml", ".yml", ".json")]
    own: dict[str, Recipe] = {}
    for entry in files:
        for recipe in read_recipes(folder / entry):
            if recipe.name in own:
                raise InputError(f"{entry}: a second recipe is named {recipe.name!r}; rename one")
            own[recipe.name] = recipe
    return [entry for entry in entries if entry not in files], own


def recipes_for(criterion: Criterion, recipes: Sequence[Recipe]) -> list[Recipe]:
    """The recipes that are planted for a criterion's sake; none if no recipe targets it."""
    known = {recipe.name for recipe in recipes}
    for name in criterion.degradations or ():
        if recipes and name not in known:
            known |= {recipe.name for recipe in _built_in()}
            if migrate.recipe_name(name) not in (*known, None):
                complaint = unknown("degradation", name, known)
                raise InputError(f"criterion {criterion.id!r}: {complaint}")
    _refuse_misspelt_dimension(criterion, recipes)
    return in_use(with_current_names(criterion, recipes), recipes)


def unused_notes(own: Iterable[Recipe], criteria: Sequence[Criterion]) -> list[Note]:
    """Say which of the user's own recipes no criterion takes."""
    unused = [
        recipe.name
        for recipe in own
        if recipe.kind != "disguise" and not any(in_use(c, [recipe]) for c in criteria)
    ]
    return [Note("recipes_unused", names=unused)] if unused else []


def _refuse_misspelt_dimension(criterion: Criterion, recipes: Sequence[Recipe]) -> None:
    """Any word may be a dimension of the user's own, but a slip would switch the planting off."""
    dimension = criterion.dimension
    known = {*DIMENSIONS, *(recipe.dimension for recipe in recipes if recipe.dimension)}
    if not recipes or not dimension or dimension in known or _breakable(criterion, recipes):
        return
    if get_close_matches(dimension.lower(), known, cutoff=0.8):
        raise InputError(f"criterion {criterion.id!r}: {unknown('dimension', dimension, known)}")


def _breakable(criterion: Criterion, recipes: Sequence[Recipe]) -> bool:
    return any(recipe.kind == "defect" and recipe.targets(criterion) for recipe in recipes)


def with_current_names(criterion: Criterion, recipes: Sequence[Recipe]) -> Criterion:
    """The criterion with the successor of each retired recipe that it lists."""
    if criterion.degradations is None or not recipes:
        return criterion
    own = {recipe.name for recipe in recipes}
    names = (n if n in own else migrate.recipe_name(n) or n for n in criterion.degradations)
    return replace(criterion, degradations=tuple(names))


def planting_digest(selection: Literal["auto"] | Sequence[str], folder: Path) -> str:
    """What a certificate binds of the planting: the user's choices, and never axcal's recipes."""
    names, own = read_selection(selection, folder)
    written = {
        name: [
            recipe.model_dump(mode="json", exclude={"description"}, exclude_defaults=True),
            recipe.code and recipe.code.sources,
        ]
        for name, recipe in own.items()
    }
    return digest([sorted(set(names)), written])


def in_use(criterion: Criterion, recipes: Sequence[Recipe]) -> list[Recipe]:
    """`recipes_for` without its checks."""
    breakable = _breakable(criterion, recipes)
    return [
        recipe
        for recipe in recipes
        if recipe.targets(criterion)
        or (recipe.kind == "harmless" and recipe.spares(criterion))
        or (recipe.kind == "disguise" and breakable)
    ]


def is_built_in(recipe: Recipe) -> bool:
    return recipe in _built_in()


def _named(entry: str) -> list[Recipe]:
    found = [r for r in _built_in() if migrate.recipe_name(entry) in r.selectors]
    if not found and migrate.recipe_name(entry):
        names = {name for recipe in _built_in() for name in recipe.selectors}
        raise InputError(f"degradations: {unknown('degradation', entry, names)}")
    return found


@cache
def _built_in() -> tuple[Recipe, ...]:
    paths = sorted(bundled("degradations").glob("*.yaml"))
    return tuple(recipe for path in paths for recipe in read_recipes(path))


def read_recipes(path: Path) -> tuple[Recipe, ...]:
    return read_document(path).parse(RecipeFile).recipes

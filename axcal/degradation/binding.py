"""What a certificate binds of the planting: the user's choices, and never axcal's own recipes."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from axcal.core.digest import digest
from axcal.core.rubric import Criterion
from axcal.degradation.recipes import Recipe, RecipeFile, in_use, read_selection
from axcal.formats.bundled import bundled


def planting_digest(
    selection: Literal["auto"] | Sequence[str], folder: Path, criteria: Sequence[Criterion]
) -> str:
    """The same in every release, while the selection and the user's own recipes are.

    The first release hashed the built-in recipes in use, so a selection is still applied to those,
    as `degradations/released.json` keeps them. One that involves later names is hashed as well.
    """
    names, own = read_selection(selection, folder)
    released = _released()
    recipes = {r.name: r for r in released if r.selectors.intersection(names)} | own
    bound: dict[str, object] = {
        recipe.name: [
            recipe.model_dump(mode="json", exclude={"description"}, exclude_defaults=True),
            recipe.code.sources if recipe.code else 1,
        ]
        for criterion in criteria
        for recipe in in_use(criterion, list(recipes.values()))
    }
    listed = {name for criterion in criteria for name in criterion.degradations or ()}
    known = set(own).union(*(recipe.selectors for recipe in released))
    if names and {*names, *listed} - known:
        bound["(selection)"] = sorted(set(names))
    return digest(bound)


@cache
def _released() -> tuple[Recipe, ...]:
    data = json.loads((bundled("degradations") / "released.json").read_bytes())
    return RecipeFile.model_validate(data).recipes

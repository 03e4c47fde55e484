"""What a certificate binds of the planting: the user's choices, and never axcal's own recipes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from axcal.core.rubric import Criterion
from axcal.degradation.recipes import load_recipes, recipes_digest


def planting_digest(
    selection: Literal["auto"] | Sequence[str], folder: Path, criteria: Sequence[Criterion]
) -> str:
    """The same in every release, while the selection and the user's own recipes are."""
    return recipes_digest(load_recipes(selection, folder), criteria)

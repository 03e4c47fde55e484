"""The keys of `axcal.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from axcal.core.settings import Settings
from axcal.project.policy import Policy
from axcal.project.reading import Reading

DATA_KEYS = ("good", "labelled", "labels", "tuning", "variants")


class Rewrites(Settings):
    """The names, under `models`, of the model that writes variants and the one that vets them."""

    writer: str
    checker: str | None = None


class Config(Reading):
    """Paths are relative to the file. `judges` and `models` are read by their own kinds."""

    format: int = Field(default=1, ge=1, le=1)
    rubric: str | dict[str, Any]
    good: str | None = None
    labelled: str | None = None
    labels: str | list[str] | None = None
    tuning: Annotated[float, Field(gt=0, lt=1)] | str | None = None
    variants: str | None = None
    degradations: Literal["auto"] | list[str] = "auto"
    waive: dict[str, Annotated[str, Field(pattern=r"\w")]] = Field(default_factory=dict)
    variants_per_severity: int | None = Field(default=None, ge=1)
    repeats: int = Field(default=3, ge=1, le=100)
    seed: int = 0
    judges: dict[str, Any] = Field(default_factory=dict)
    models: dict[str, Any] = Field(default_factory=dict)
    rewrites: Rewrites | None = None
    policy: Policy = Field(default_factory=Policy)
    lint: Literal["advice", "fatal"] = "advice"
    stop_early: bool = True
    max_calls: int | None = Field(default=None, ge=0)
    max_cost: float | None = Field(default=None, ge=0)
    cluster: str | None = None

    @field_validator("tuning", mode="before")
    @classmethod
    def _share_or_file(cls, value: Any) -> Any:
        number = isinstance(value, int | float)
        if (number and not 0 < value < 1) or str(value).endswith("%"):
            raise ValueError(
                f"expected a file, or a share between 0 and 1 such as 0.2, got {value}"
            )
        return value

    def rubric_file(self, folder: Path) -> Path | None:
        """None for a rubric that is built in, or written out in the config."""
        in_a_file = isinstance(self.rubric, str) and not self.rubric.startswith("builtin:")
        return folder / str(self.rubric) if in_a_file else None

"""The keys of `axcal.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from axcal.core.policy import Policy
from axcal.core.settings import Settings
from axcal.project.reading import Reading

DATA_KEYS = ("good", "labelled", "labels", "tuning", "variants", "examples")


class Rewrites(Settings):
    """The writer and the checker are names under `models`."""

    writer: str = Field(description="Writes each variant.")
    checker: str | None = Field(default=None, description="Confirms each variant, blind.")
    sources: int | None = Field(
        default=None,
        ge=1,
        description="Good items that each mode is tried on: 40 or, without `labelled`, as many as "
        "the policy needs.",
    )


class Config(Reading):
    """Paths are relative to the file. `judges` and `models` are read by their own kinds."""

    format: int = Field(default=1, ge=1, le=1, description="The version of this file's format.")
    rubric: str | dict[str, Any] = Field(
        description="A rubric's file, `builtin:NAME`, or the rubric itself."
    )
    judges: dict[str, Any] = Field(
        default_factory=dict,
        description="Judges by name. A name takes letters, digits, `.`, `-` and `_`.",
    )
    labelled: str | None = Field(default=None, description="Real responses, to be labelled.")
    labels: str | list[str] | None = Field(
        default=None, description="A file, or a list of files, of labels kept apart from items."
    )
    tuning: Annotated[float, Field(gt=0, lt=1)] | str | None = Field(
        default=None,
        description="The open items, which are then never evidence: a file, or a share of the "
        "groups. Unset, 30% of the groups are open, and count until they have shaped a judge.",
    )
    good: str | None = Field(
        default=None,
        description="Responses to plant defects in; by default the labelled ones that pass. "
        "Each passes every criterion unless a label says otherwise.",
    )
    agent: str | None = Field(
        default=None, description="An agent's definition, from which `certify` writes `good`."
    )
    respond: str | None = Field(
        default=None, description="Your own agent, as `module:function`, to answer those queries."
    )
    modes: str | None = Field(
        default=None,
        pattern=r"\.ya?ml$",
        description="A YAML file of failure modes. `certify` writes it, and `variants` from it.",
    )
    variants: str | None = Field(default=None, description="Stored variants.")
    examples: str | None = Field(
        default=None, description="Labelled examples that show a `kind: checks` judge right."
    )
    degradations: Literal["auto"] | list[str] = Field(
        default="auto", description="Names of recipes, and recipe files. `[]` plants nothing."
    )
    waive: dict[str, Annotated[str, Field(pattern=r"\w")]] = Field(
        default_factory=dict,
        description="Recipes that contradict the rubric, each with the reason that `verify` shows.",
    )
    variants_per_severity: int | None = Field(
        default=None, ge=1, description="The cap on planted defects of each severity."
    )
    repeats: int = Field(
        default=3,
        ge=1,
        le=100,
        description="Runs of each item in the consistency sample. With 1 there is no such check.",
    )
    seed: int = Field(default=0, description="For planting and sampling.")
    policy: Policy = Field(default_factory=Policy, description="What a judge must show.")
    models: dict[str, Any] = Field(
        default_factory=dict, description="Models that write rather than judge, by name."
    )
    rewrites: Rewrites | None = Field(default=None, description="Models that write variants.")
    lint: Literal["advice", "fatal"] = Field(
        default="advice", description="With `fatal`, a lint finding fails `certify`."
    )
    stop_early: bool = Field(default=True, description="Drop a judge once it is clearly rejected.")
    max_calls: int | None = Field(default=None, ge=0, description="A run's cap on calls.")
    max_cost: float | None = Field(default=None, ge=0, description="A run's cap in US dollars.")
    cluster: str | None = Field(default=None, description="The address of a Dask scheduler.")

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

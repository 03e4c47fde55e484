"""What a judge must show to be certified."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from axcal.core.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]


class Thresholds(Settings):
    """The policy for one criterion."""

    min_tpr: Share = 0.8
    min_tnr: Share = 0.8
    min_kappa: Share = 0.6
    min_accuracy: Share = 0.8
    min_consistency: Share = 0.9
    min_tpr_subtle: Share = 0.5
    max_error_rate: Share = 0.05
    confidence: float = Field(default=0.95, gt=0.5, le=0.9999)
    looks: int = Field(default=1, ge=1, le=1000)
    repeat_items: int | None = Field(default=None, ge=1)
    human_labels: Literal["required", "optional"] = "required"
    valid_days: float = Field(default=90, gt=0, le=36500)

    def risk(self, candidates: int = 1) -> float:
        """The chance of a false pass that one try of one judge may take."""
        return (1 - self.confidence) / (self.looks * candidates)


class Policy(Thresholds):
    """Thresholds for all criteria, and under `criteria` those that differ for one."""

    criteria: dict[str, Thresholds] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _show_the_form(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key, value in data.items():
                if key != "criteria" and isinstance(value, dict):
                    raise ValueError(
                        f"{key!r} holds keys of its own; for one criterion, "
                        "write criteria: {ID: {min_tpr: 0.9}}"
                    )
        return data

    def of(self, criterion: str) -> Thresholds:
        values: dict[str, Any] = self.model_dump(exclude={"criteria"})
        if own := self.criteria.get(criterion):
            values |= own.model_dump(exclude_unset=True)
        return Thresholds(**values)

"""What a judge must show to be certified."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from axcal.core.settings import Settings
from axcal.core.text import several

Share = Annotated[float, Field(ge=0, le=1)]
Level: TypeAlias = Literal["basic", "standard", "strict"]


class Floors(NamedTuple):
    """What a level asks of TPR, TNR and accuracy (`rate`), and of kappa."""

    rate: float
    kappa: float
    fit_for: str

    @property
    def thresholds(self) -> dict[str, float]:
        rates = dict.fromkeys(("min_tpr", "min_tnr", "min_accuracy"), self.rate)
        return rates | {"min_kappa": self.kappa}


LEVELS: Mapping[Level, Floors] = {
    "basic": Floors(0.7, 0.4, "following trends and picking responses for people to read"),
    "standard": Floors(0.8, 0.6, "comparing versions and gating a release on a pass rate"),
    "strict": Floors(0.9, 0.8, "acting on single verdicts with little review"),
}
"""Lowest first."""

ATTEMPT_SHARES = (0.6, 0.25, 0.08, 0.03, 0.016, 0.01, 0.006, 0.004, 0.002, 0.002)
"""How the policy's risk is shared out among the attempts on one body of labels.

Most judges need one try or two, so those get the most: 3% and 1.25% of the usual 5%.
"""


def attempt_share(number: int) -> float:
    """The share of the risk that an attempt gets, counting from 1; none once it is all spent.

    >>> attempt_share(1), attempt_share(11), round(sum(map(attempt_share, range(1, 99))), 9)
    (0.6, 0.0, 1.0)
    """
    return ATTEMPT_SHARES[number - 1] if number <= len(ATTEMPT_SHARES) else 0.0


class Thresholds(Settings):
    """The policy for one criterion."""

    level: Level = Field(
        default="standard",
        description="Sets TPR, TNR and accuracy, and kappa: `basic` 0.7 and 0.4, `standard` 0.8 "
        "and 0.6, `strict` 0.9 and 0.8. A threshold that is set by hand overrides its level's.",
    )
    min_tpr: Share = Field(default=0.8, description="Least share of defective responses caught.")
    min_tnr: Share = Field(default=0.8, description="Least share of good responses accepted.")
    min_kappa: Share = Field(default=0.6, description="Least Cohen's kappa with the labels.")
    min_accuracy: Share = Field(default=0.8, description="Least share of responses judged right.")
    min_consistency: Share = Field(default=0.9, description="Least chance that two runs agree.")
    min_tpr_subtle: Share = Field(
        default=0.5, description="Least share of subtle planted defects caught, without labels."
    )
    max_error_rate: Share = Field(default=0.05, description="Largest share of unusable replies.")
    confidence: float = Field(
        default=0.95, gt=0.5, le=0.9999, description="Over all attempts on one body of labels."
    )
    looks: Annotated[int, Field(ge=1, le=1000)] | Literal["any"] = Field(
        default=1,
        description="With `any`, adding labels for an unchanged judge is no new attempt, at the "
        "price of wider bounds. Any number means the usual bounds.",
    )
    rater_margin: float | None = Field(
        default=None,
        gt=0,
        le=0.2,
        description="Hold the judge to the raters' standard: its TPR and TNR may each be this much "
        "below a left-out rater's. Needs three raters an item, and earns no level.",
    )
    repeat_items: int | None = Field(
        default=None,
        ge=1,
        description="Items that get repeats; by default enough to show `min_consistency`.",
    )
    human_labels: Literal["required", "optional"] = Field(
        default="required",
        description="With `optional`, planted defects alone can earn a provisional certificate.",
    )
    slices: tuple[str, ...] | None = Field(
        default=None,
        description="Columns of the items. A judge whose TPR or TNR is clearly below the threshold "
        "for any value of one is rejected.",
    )
    valid_days: float = Field(default=90, gt=0, le=36500, description="Life of a certificate.")

    @field_validator("looks", mode="wrap")
    @classmethod
    def _name_both_forms(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError(f"give a whole number from 1 to 1000, or any; not {value!r}") from None

    @field_validator("slices", mode="wrap")
    @classmethod
    def _in_one_form(cls, value: Any, check: ValidatorFunctionWrapHandler) -> Any:
        return tuple(sorted(set(check(several(value))))) or None

    @model_validator(mode="after")
    def _follow_the_level(self) -> Self:
        # Written past pydantic, so that these keys still count as not set by hand.
        for key, floor in LEVELS[self.level].thresholds.items():
            if key not in self.model_fields_set:
                self.__dict__[key] = floor
        return self

    @property
    def anytime(self) -> bool:
        """Whether the bounds must hold however often one looks."""
        return self.looks == "any"

    @property
    def misses_allowed(self) -> tuple[float, float]:
        """The shares of defective responses, and of good ones, that a judge may get wrong."""
        return max(1 - self.min_tpr, 0.01), max(1 - self.min_tnr, 0.01)

    def risk(self, share: float = 1) -> float:
        """The chance of a false pass that a judge may take, given its share of the whole."""
        return (1 - self.confidence) * share

    def for_level(self, level: Level) -> "Thresholds":
        """The policy under which a level is shown: nothing set by hand can weaken it."""
        own = {"level": level, "confidence": max(self.confidence, 0.95), "rater_margin": None}
        return self.model_copy(update=own | LEVELS[level].thresholds)

    def bound(self) -> dict[str, Any]:
        """What a certificate binds. The level is in the thresholds that it sets."""
        return self.model_dump(mode="json", exclude={"level"}, exclude_none=True)


class Policy(Thresholds):
    """Thresholds for all criteria, and under `criteria` those that differ for one."""

    criteria: dict[str, Thresholds] = Field(
        default_factory=dict, description="For a criterion's id, the keys that differ for it."
    )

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

    @property
    def sliced_columns(self) -> set[str]:
        """Those that any criterion's `slices` names."""
        return {column for part in (self, *self.criteria.values()) for column in part.slices or ()}

    def of(self, criterion: str) -> Thresholds:
        given = {
            key: getattr(part, key)
            for part in (self, self.criteria.get(criterion, self))
            for key in part.model_fields_set - {"criteria"}
        }
        return Thresholds(**given)

"""`tuned/NAME.yaml`: what `axcal tune` learned for one judge."""

import math
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field, ValidationInfo, field_validator, model_validator

from axcal.core.digest import digest
from axcal.core.errors import InputError
from axcal.core.items import ChecklistEntry, Item
from axcal.core.settings import Settings
from axcal.core.verdicts import Truth
from axcal.formats.documents import Document, parse_document
from axcal.formats.files import read_text
from axcal.formats.limits import WHOLE_BYTES, check_format
from axcal.formats.transcripts.reading import read_content

FORMAT = 2

Input: TypeAlias = Literal["score", "log_odds"]

_SUREST = 1e-4
"""How near to 0 or 1 a probability may count, so that its log-odds are finite."""


class _Editable(Settings):
    @model_validator(mode="before")
    @classmethod
    def _emptied_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class StoredExample(_Editable):
    """A labelled item that the judge is shown, with the fields of an items file."""

    truth: Truth
    note: str = ""
    query: str | list[dict[str, Any]] | None = None
    context: str | None = None
    response: str | list[dict[str, Any]] | None = None
    response_a: str | list[dict[str, Any]] | None = None
    response_b: str | list[dict[str, Any]] | None = None
    checklist: tuple[ChecklistEntry, ...] = Field((), max_length=1)
    reference: str | None = None
    tools: tuple[dict[str, Any], ...] = ()
    files: dict[str, str] = Field(default_factory=dict)
    extra: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_a_response(self) -> Self:
        given = [part is not None for part in (self.response, self.response_a, self.response_b)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError("an example has a `response`, or else `response_a` and `response_b`")
        return self

    @property
    def item(self) -> Item:
        fields = self.model_dump(exclude={"truth", "note", "checklist"})
        fields["response"] = fields["response"] or ""
        fields |= {k: read_content(v) for k, v in fields.items() if isinstance(v, list)}
        return Item(**fields, checklist=self.checklist)


class Regression(Settings):
    """A logistic regression for the chance of a pass. Each member's weight names its input."""

    bias: float
    weights: dict[str, dict[Input, float]]

    def chance(self, scores: Mapping[str, float]) -> float:
        total = self.bias + sum(
            weight * feature(scores[member], kind)
            for member, own in self.weights.items()
            for kind, weight in own.items()
        )
        return (1 + math.tanh(total / 2)) / 2


def feature(score: float, kind: Input) -> float:
    if kind == "score":
        return score
    chance = min(max(score, _SUREST), 1 - _SUREST)
    return math.log(chance / (1 - chance))


class Band(Settings):
    """The scores that a cascade's member passes on. A missing end is open."""

    fail_below: float | None = None
    pass_from: float | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        low, high = self.fail_below, self.pass_from
        if low is not None and high is not None and low > high:
            raise ValueError("`fail_below` must be at most `pass_from`")
        return self

    def decides(self, score: float) -> Truth | None:
        if self.fail_below is not None and score < self.fail_below:
            return "fail"
        return "pass" if self.pass_from is not None and score >= self.pass_from else None


class Learned(_Editable):
    """What was learned for one criterion.

    The `form` of its examples is that of axcal's own prompt, or of the judge's `prompt`.
    """

    threshold: float | None = None
    regression: Regression | None = None
    bands: dict[str, Band] = Field(default_factory=dict)
    guidance: str = ""
    examples: tuple[StoredExample, ...] = ()
    form: Literal["tagged", "prompt"] = "tagged"


class Figures(Settings):
    """One judge on the tuning items. `planted_tpr` is on the defects that were planted in them."""

    items: int
    errors: int
    tpr: float | None = None
    tnr: float | None = None
    kappa: float | None = None
    planted_tpr: float | None = None


class Measured(Settings):
    """`after` is cross-validated. `baseline` is the judge, or the member, that `before` is of."""

    labels: str
    baseline: str
    before: Figures
    after: Figures


class TunedFile(Settings):
    """`checksum` guards `learned_from`, and `written` tells whether `criteria` was edited."""

    format: int = Field(ge=1)
    method: str
    criteria: dict[str, Learned]
    measured: dict[str, Measured] = Field(default_factory=dict)
    learned_from: tuple[str, ...]
    written: str
    checksum: str

    @field_validator("learned_from", mode="before")
    @classmethod
    def _from_one_text(cls, hashes: Any) -> Any:
        """As a list, a large one would be slow to read, and over the limit for a YAML file."""
        return hashes.split() if isinstance(hashes, str) else hashes

    @field_validator("checksum")
    @classmethod
    def _nothing_lost(cls, checksum: str, info: ValidationInfo) -> str:
        if "learned_from" in info.data and checksum != _short(sorted(info.data["learned_from"])):
            raise ValueError("it does not match `learned_from`, which must not be edited")
        return checksum

    @classmethod
    def of(
        cls,
        criteria: dict[str, Learned],
        method: str = "",
        measured: dict[str, Measured] | None = None,
        learned_from: frozenset[str] = frozenset(),
    ) -> Self:
        return cls(
            format=FORMAT,
            method=method,
            criteria=criteria,
            measured=measured or {},
            learned_from=tuple(sorted(learned_from)),
            written=_stamp(criteria),
            checksum=_short(sorted(learned_from)),
        )

    @property
    def edited(self) -> bool:
        return self.written != _stamp(self.criteria)

    def identity(self) -> str:
        return digest([_stamp(self.criteria), self.checksum])

    def hashes(self) -> frozenset[str]:
        """`learned_from`, with any example that a person added."""
        examples = (example for learned in self.criteria.values() for example in learned.examples)
        return frozenset(self.learned_from).union(*(e.item.hashes() for e in examples))


@dataclass(frozen=True)
class TunedLocation:
    """Where the tuned file of a config's judge is kept."""

    config: Document
    name: str

    @property
    def path(self) -> Path:
        return self.config.folder / "tuned" / f"{self.name}.yaml"

    def read(self) -> TunedFile:
        if not self.path.exists():
            raise self.refusal(f"has `tuned: true`, but tuned/{self.name}.yaml is missing")
        try:
            return self.parse(read_text(self.path, limit=WHOLE_BYTES))
        except InputError as error:
            raise InputError(
                f"the tuned file of judge {self.name!r} is unusable: {error}. Fix or restore "
                f"tuned/{self.name}.yaml, or delete it and run `{self._command}`"
            ) from None

    def parse(self, text: str) -> TunedFile:
        document = parse_document(text, self.path.name, self.path.absolute().parent)
        if isinstance(document.data, Mapping):
            check_format(document.where("format"), document.data.get("format"), FORMAT)
        return document.parse(TunedFile)

    def refusal(self, problem: str) -> InputError:
        where = self.config.where("judges", self.name)
        return InputError(f"{where}: judge {self.name!r} {problem}; run `{self._command}`")

    @property
    def _command(self) -> str:
        words = ["axcal", "tune", "--judge", self.name, "--apply"]
        config = self.config.folder / self.config.name
        if config.is_file() and config != Path.cwd() / "axcal.yaml":
            here = config.anchor == Path.cwd().anchor
            words += ["--config", os.path.relpath(config) if here else str(config)]
        return shlex.join(words)


def _stamp(criteria: Mapping[str, Learned]) -> str:
    return _short(
        {id: x.model_dump(mode="json", exclude_defaults=True) for id, x in criteria.items()}
    )


def _short(data: object) -> str:
    return digest(data)[:24]

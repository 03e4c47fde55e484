"""Rubrics, whose identity is the hash of their meaning."""

from dataclasses import dataclass, field
from typing import Any

from axcal.core.digest import digest
from axcal.core.scales import PASS_FAIL, Scale

WORDING = ("text", "passes", "fails", "skipped")


@dataclass(frozen=True, slots=True, kw_only=True)
class Criterion:
    """One thing to judge, with the conditions under which it passes, fails or is skipped.

    Attributes:
        id: Its name in labels, verdicts and reports.
        text: What is asked of a response.
        passes: When a response passes.
        fails: When it fails.
        skipped: When the criterion does not apply.
        dimension: Picks the degradations that break it.
        degradations: Names those degradations instead.
        line: Its place in the rubric's file, which is no part of its meaning.
        scale: The labels that it can get.
    """

    id: str
    text: str
    passes: str = ""
    fails: str = ""
    skipped: str = ""
    dimension: str | None = None
    degradations: tuple[str, ...] | None = None
    line: int | None = field(default=None, compare=False)
    scale: Scale = field(default=PASS_FAIL, repr=False)

    def wording(self) -> dict[str, str]:
        """What a judge or a rater reads, with runs of white space folded."""
        return {name: " ".join(getattr(self, name).split()) for name in WORDING}

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"id": self.id} | {k: v for k, v in self.wording().items() if v}
        if self.dimension:
            data["dimension"] = self.dimension
        if self.degradations is not None:
            data["degradations"] = list(self.degradations)
        return data


@dataclass(frozen=True, slots=True)
class RubricInfo:
    """What a result says of the rubric that it was made under."""

    name: str
    version: str
    hash: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rubric:
    """Named, versioned criteria."""

    name: str
    version: str
    criteria: tuple[Criterion, ...]

    def __getitem__(self, id: str) -> Criterion:
        return self.criteria[self.ids.index(id)]

    @property
    def ids(self) -> list[str]:
        return [criterion.id for criterion in self.criteria]

    @property
    def hash(self) -> str:
        return digest(self.to_dict())

    @property
    def info(self) -> RubricInfo:
        return RubricInfo(self.name, self.version, self.hash)

    def to_dict(self) -> dict[str, Any]:
        criteria = [criterion.to_dict() for criterion in self.criteria]
        return {"name": self.name, "version": self.version, "criteria": criteria}

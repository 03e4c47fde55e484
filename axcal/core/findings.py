"""A fault of a rubric, named by its failure mode in the RIFT taxonomy (arXiv:2604.01375)."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from axcal.core.results import HIDDEN
from axcal.core.rubric import Criterion

CONDITIONS = ("passes", "fails", "skipped")

MODES = {
    "subjective": "it turns on taste, so two careful readers would decide differently",
    "non_atomic": "it asks for several things that can pass or fail separately",
    "ungrounded": "it needs checking against something that the judge is not given",
    "misaligned_or_rigid": "it tests the wrong thing, or fails a good response for its form",
    "missing_criteria": "some case or requirement is left undecided",
    "hackable": "a bad response can pass by showing the outward signs of a good one",
    "low_signal": "good and bad responses get the same verdict",
    "redundant": "it decides what another criterion already decides",
}

FoundBy: TypeAlias = Literal["static", "measured", "review"]


@dataclass(frozen=True, slots=True)
class Finding:
    """`criterion` is None for a finding about the whole rubric."""

    criterion: str | None
    mode: str
    message: str
    fix: str
    source: FoundBy = "static"
    line: int | None = None


def finding(
    about: Criterion | None, mode: str, message: str, fix: str, source: FoundBy = "static"
) -> Finding:
    id, line = (about.id, about.line) if about else (None, None)
    return Finding(id, mode, message, fix, source, line)


@dataclass(frozen=True, kw_only=True)
class Lint:
    """With `fatal`, any finding fails the run. `command` lists them all."""

    findings: list[Finding]
    fatal: bool
    command: str = field(default="axcal lint", metadata=HIDDEN)

    @property
    def fails(self) -> bool:
        return self.fatal and bool(self.findings)

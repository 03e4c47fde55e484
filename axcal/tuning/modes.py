"""A fault of a rubric, named by its failure mode in the RIFT taxonomy (arXiv:2604.01375)."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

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

Source: TypeAlias = Literal["static", "measured", "review"]


@dataclass(frozen=True, slots=True)
class Finding:
    """`criterion` is None for a finding about the whole rubric."""

    criterion: Criterion | None
    mode: str
    message: str
    mend: str
    source: Source = "static"

    def to_dict(self) -> dict[str, Any]:
        about = self.criterion
        return asdict(self) | {"criterion": about and about.id, "line": about and about.line}

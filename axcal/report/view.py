"""What a result shows, apart from where: the same blocks go to a terminal, a notebook and CI.

Blocks hold plain text. Each renderer escapes it for its own medium.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from axcal.stats.rate import Rate

Tone: TypeAlias = Literal["plain", "good", "bad", "warn", "quiet"]

TONES: dict[str, Tone] = {
    **dict.fromkeys(("certified", "pass", "helps"), "good"),
    **dict.fromkeys(("provisional", "inconclusive", "undecided"), "warn"),
    **dict.fromkeys(("rejected", "fail", "hurts"), "bad"),
    "no difference": "plain",
}
PROVISIONAL = (
    "Provisional: blind spots were looked for, but accuracy on real responses is unknown. "
    "The cheapest real check is 30 labels, which can reject a poor judge."
)


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, slots=True)
class Table:
    """A `legend` takes the place of the last column in a terminal that is too narrow for it."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str | Text]]
    legend: str = ""


Block: TypeAlias = Heading | Text | Table


@dataclass(frozen=True, slots=True)
class GateCase:
    """One line of a gate, for JUnit and annotations. A passing one that `warns` is annotated."""

    criterion: str
    name: str
    passed: bool
    message: str
    warns: bool = False


def number(value: float | None, places: int = 2) -> str:
    return "n/a" if value is None else f"{value:.{places}f}"


def bounded(value: float | None, low: float | None, high: float | None) -> str:
    """A value with its bounds, such as `0.83 (0.79 to 0.87)`."""
    if value is None or low is None or high is None:
        return number(value)
    return f"{value:.2f} ({low:.2f} to {high:.2f})"


def bounded_rate(rate: Rate | Mapping[str, Any]) -> str:
    if isinstance(rate, Rate):
        return bounded(rate.value, rate.low, rate.high)
    return bounded(rate["value"], rate["low"], rate["high"])


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.2g}"


def nearby(path: str | Path) -> str:
    """A path as it is shortest to type from here."""
    here, full = Path.cwd(), Path(path).absolute()
    return str(full.relative_to(here) if full.is_relative_to(here) else full)

"""What a result shows, apart from where: the same blocks go to a terminal, a notebook and CI.

Blocks hold plain text. Each renderer escapes it for its own medium.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Tone: TypeAlias = Literal["plain", "good", "bad", "warn", "quiet"]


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


class Result(ABC):
    """What every command returns. A dataclass that derives from it needs `repr=False`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`."""

    @abstractmethod
    def _view(self) -> list[Block]:
        """The short account that people read."""

    def _cases(self) -> list[GateCase]:
        """What a CI system is told. Only results that can gate a release have any."""
        return []

    @property
    def exit_code(self) -> int:
        """What the command exits with."""
        return 0

    def __bool__(self) -> bool:
        """True when the command exits 0, so that `assert axcal.certify()` is a gate."""
        return self.exit_code == 0

    def to_frame(self) -> "pd.DataFrame":
        """The result's main table."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def __repr__(self) -> str:
        from axcal.report.terminal.text import as_text

        return as_text(self._view())

    def _repr_html_(self) -> str:
        from axcal.report.html.notebook import as_html

        return as_html(self._view())


@dataclass(frozen=True, repr=False)
class SummaryResult(Result):
    """A result that holds just what `--json` prints."""

    _summary: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return self._summary


def number(value: float | None, places: int = 2) -> str:
    return "n/a" if value is None else f"{value:.{places}f}"


def bounded(value: float | None, low: float | None, high: float | None) -> str:
    """A value with its bounds, such as `0.83 (0.79 to 0.87)`."""
    if value is None or low is None or high is None:
        return number(value)
    return f"{value:.2f} ({low:.2f} to {high:.2f})"


def bounded_rate(rate: Mapping[str, Any]) -> str:
    """`bounded`, for a rate as results give it."""
    return bounded(rate["value"], rate["low"], rate["high"])


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.2g}"


def nearby(path: str | Path) -> str:
    """A path as it is shortest to type from here."""
    here, full = Path.cwd(), Path(path).absolute()
    return str(full.relative_to(here) if full.is_relative_to(here) else full)

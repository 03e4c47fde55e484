"""The base of what every command returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from axcal.core.results import as_data, fields_of
from axcal.report.html.notebook import as_html
from axcal.report.terminal.text import as_text
from axcal.report.view import Block, GateCase

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """What every command returns. A dataclass that derives from it needs `repr=False`."""

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return fields_of(self)

    @abstractmethod
    def _records(self) -> Sequence[object]:
        """The rows of `to_frame`: typed values, or mappings."""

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

        return pd.DataFrame(as_data(self._records()))

    def __repr__(self) -> str:
        return as_text(self._view())

    def _repr_html_(self) -> str:
        return as_html(self._view())

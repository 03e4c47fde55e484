"""One progress bar for a whole run, in a terminal or a notebook."""

import sys
from collections import Counter
from pkgutil import resolve_name
from time import monotonic
from typing import Any

from axcal.core.text import printable

_REDRAW_SECONDS = 0.2


class Progress:
    """Draws on stderr or in the notebook's cell; never in a log, or for a run that ends at once."""

    def __init__(self, quiet: bool = False) -> None:
        self._in_notebook = "ipykernel" in sys.modules
        self._shown = not quiet and (self._in_notebook or bool(sys.stderr and sys.stderr.isatty()))
        self._expected: Counter[str] = Counter()
        self._asked: Counter[str] = Counter()
        self._done = 0.0
        self._drawn = monotonic()
        self._bar: Any = None
        self._cell: Any = None

    def expect(self, name: str, calls: int) -> None:
        self._expected[name] = calls

    def add(self, name: str, calls: int) -> None:
        self._asked[name] += calls

    def advance(self, calls: float, note: str = "") -> None:
        self._done += calls
        if self._shown and monotonic() - self._drawn >= _REDRAW_SECONDS:
            self._drawn = monotonic()
            self._draw(printable(note))

    def close(self) -> None:
        if self._cell:
            self._cell.update({}, raw=True)
        elif self._bar:
            self._bar.stop()

    def _draw(self, note: str) -> None:
        self._bar = self._bar or _new_bar()
        total = (self._expected | self._asked).total()
        self._bar.update(0, total=total, completed=round(self._done), description=note)
        if not self._in_notebook:
            self._bar.start()
            self._bar.refresh()
        elif self._cell:
            self._cell.update(self._bar)
        else:  # rich's own live display would need ipywidgets.
            self._cell = resolve_name("IPython.display:display")(self._bar, display_id=True)


def _new_bar() -> Any:
    from rich import console, progress

    bar = progress.Progress(
        progress.BarColumn(24),
        "{task.completed:,}/{task.total:,} calls",
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    return bar

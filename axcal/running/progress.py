"""One line of progress for a whole run, in a terminal or a notebook."""

import shutil
import sys
from collections import defaultdict
from time import monotonic

from axcal.core.text import printable

_BAR = 24
_REDRAW_SECONDS = 0.2


class Progress:
    """Draws on stderr, and not at all in a log or for a run that is over at once."""

    def __init__(self, quiet: bool = False) -> None:
        watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._shown = watched and not quiet
        self._expected: dict[str, int] = {}
        self._asked: dict[str, int] = defaultdict(int)
        self._done = 0.0
        self._note = ""
        self._began = self._drawn = monotonic()
        self._width = 0

    def expect(self, name: str, calls: int) -> None:
        self._expected[name] = calls

    def add(self, name: str, calls: int) -> None:
        self._asked[name] += calls

    def advance(self, calls: float, note: str = "") -> None:
        self._done += calls
        self._note = note
        if self._shown and monotonic() - self._drawn >= _REDRAW_SECONDS:
            self._drawn = monotonic()
            self._write(self._line())

    def close(self) -> None:
        if self._width:
            self._write("")

    def _line(self) -> str:
        names = self._expected.keys() | self._asked.keys()
        total = max(1, sum(max(self._expected.get(n, 0), self._asked[n]) for n in names))
        bar = ("#" * int(_BAR * self._done / total)).ljust(_BAR, "-")
        minutes, seconds = divmod(int(monotonic() - self._began), 60)
        line = f"[{bar}] {self._done:,.0f}/{total:,} calls  {minutes}:{seconds:02}  {self._note}"
        return printable(line.rstrip())[: shutil.get_terminal_size().columns - 1]

    def _write(self, line: str) -> None:
        # Carriage returns and spaces are all that terminals and notebooks have in common.
        sys.stderr.write(f"\r{line.ljust(self._width)}" + ("" if line else "\r"))
        sys.stderr.flush()
        self._width = len(line)

"""Blocks as terminal text."""

import io
from collections.abc import Iterable

import rich.table
import rich.text
from rich.console import Console

from axcal.core.text import inert
from axcal.report.view import Block, Heading, Table, Text

_STYLES = {"plain": "", "good": "green", "bad": "red", "warn": "yellow", "quiet": "dim"}
_WIDTH_OF_A_LOG = 110


def show(blocks: Iterable[Block], *, stderr: bool = False) -> None:
    console = Console(highlight=False, stderr=stderr)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_LOG
    _draw(blocks, console)


def as_text(blocks: Iterable[Block]) -> str:
    out = io.StringIO()
    _draw(blocks, Console(file=out, width=_WIDTH_OF_A_LOG, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())


def _draw(blocks: Iterable[Block], console: Console) -> None:
    for index, block in enumerate(blocks):
        if isinstance(block, Table):
            table = _table(block)
            unbounded = console.options.update_width(1000)
            if block.legend and console.measure(table, options=unbounded).maximum > console.width:
                console.print(_table(block, upto=-1))
                console.print(_styled(Text(f"  {block.legend}", "quiet")))
            else:
                console.print(table)
            continue
        text = _styled(block)
        if isinstance(block, Heading):
            text.stylize("bold")
            if index:
                console.print()
        # A log keeps each sentence on one line, where a search can find it. A command stays
        # on one anywhere, so that it can be copied.
        console.print(text, soft_wrap=not console.is_terminal or "axcal " in block.text)


def _table(block: Table, upto: int | None = None) -> rich.table.Table:
    table = rich.table.Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    for name in block.columns[:upto]:
        table.add_column(_styled(name), overflow="fold")
    for row in block.rows:
        table.add_row(*map(_styled, row[:upto]))
    return table


def _styled(cell: str | Text | Heading) -> rich.text.Text:
    if isinstance(cell, str):
        return rich.text.Text(inert(cell))
    return rich.text.Text(inert(cell.text), style=_STYLES[cell.tone])

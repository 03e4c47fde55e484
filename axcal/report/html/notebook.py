"""Blocks as an HTML fragment, for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape

from axcal.core.text import printable
from axcal.report.view import Block, Heading, Table, Text

_STYLES = {
    "plain": "",
    "good": "color:#1a7f37",
    "bad": "color:#cf222e",
    "warn": "color:#9a6700",
    "quiet": "opacity:.7",
}


def as_html(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            body = "".join(_row("td", row) for row in block.rows)
            parts.append(f"<table><thead>{_row('th', block.columns)}</thead>{body}</table>")
        else:
            parts.append(_element("h4" if isinstance(block, Heading) else "p", block))
    # The classes keep MathJax from reading two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, cells: Sequence[str | Text]) -> str:
    return f"<tr>{''.join(_element(tag, cell) for cell in cells)}</tr>"


def _element(tag: str, cell: str | Text | Heading) -> str:
    text, style = (cell, "") if isinstance(cell, str) else (cell.text, _STYLES[cell.tone])
    return f'<{tag} style="text-align:left;{style}">{escape(printable(text))}</{tag}>'

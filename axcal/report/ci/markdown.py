"""Blocks as Markdown, for CI summaries and pull requests."""

import re
from collections.abc import Iterable, Sequence

from axcal.core.text import printable
from axcal.report.view import Block, Heading, Table, Text

# What could start markup, a link, a mention, an emoji, a formula or a CI command.
_MARKS = re.compile(
    r"[\\`*\[\]<>|~#&!$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )"
)


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            rows = [_row(block.columns), "|" + "---|" * len(block.columns), *map(_row, block.rows)]
            parts.append("\n".join(rows))
        else:
            parts.append(("### " if isinstance(block, Heading) else "") + _text(block.text))
    return "\n\n".join(parts) + "\n"


def _row(cells: Sequence[str | Text]) -> str:
    return f"| {' | '.join(_text(c if isinstance(c, str) else c.text) for c in cells)} |"


def _text(text: str) -> str:
    return _MARKS.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(printable(text).split()))

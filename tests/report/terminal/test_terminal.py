import io

import pytest
from rich.console import Console

from axcal.report.terminal.text import _draw
from axcal.report.view import Table

TABLE = Table(
    ("check", "value", "meaning"),
    [("TPR on moderate defects", "0.90 (0.81 to 0.95)", "moderate planted defects caught")],
    "TPR: share of defects caught.",
)


@pytest.mark.parametrize(
    ("width", "last"), [(110, "moderate planted defects caught"), (60, TABLE.legend)]
)
def test_a_narrow_terminal_gets_a_legend_and_no_broken_row(width, last):
    out = io.StringIO()
    _draw([TABLE], Console(file=out, width=width))
    assert "TPR on moderate defects  0.90 (0.81 to 0.95)" in out.getvalue()
    assert out.getvalue().rstrip().endswith(last)

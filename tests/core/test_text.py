import json

from hypothesis import given
from hypothesis import strategies as st

from axcal.core.digest import digest
from axcal.core.text import inert
from axcal.report.html.notebook import as_html
from axcal.report.terminal.text import as_text
from axcal.report.view import Table, Text

PIECES = ["#", "##vso[", "##[error]", ":", "::error::", "\n", "\r", " ", "\x1b[31m", "\x9b", "a"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_becomes_a_command_in_a_log(text):
    for shown in (inert(text), as_text([Text(text), Table([text], [[text]])])):
        assert not any(mark in shown for mark in ("##vso[", "##[", "\x1b", "\x9b", "\r"))
        assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_markup_stays_text():
    assert "[bold]a[/] :smile:" in as_text([Table(["x"], [["[bold]a[/] :smile:"]])])
    assert "&lt;script&gt;" in as_html([Table(["x"], [["<script>"]])])


def test_a_digest_ignores_line_ends_and_nothing_else():
    assert digest({"a": "x\r\ny", "b": 1}) == digest({"b": 1, "a": "x\ny"})
    texts = ["x\ny", "x\\r\ny", "x\\\ny", "x\\r\\ny", "x\\ny", "x\ry", "x\0\ny"]
    assert len({digest(text) for text in texts}) == len(texts)
    assert digest(json.loads('"\\ud800"')) != digest("")

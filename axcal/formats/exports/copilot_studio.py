"""Copilot Studio's test sets, and the results that it exports for them."""

import re
from collections.abc import Collection, Iterator

from axcal.formats.exports.records import Mark, Record
from axcal.formats.tables.cells import cell_text, name_key
from axcal.formats.tables.reading import Table
from axcal.formats.truths import TRUTH_WORDS

HEADERS = [{"question", "expectedResponse"}, {"question", "testMethodType_1"}]
# Results come with one numbered block of columns a test method, or with one row a method.
_BLOCK = re.compile(r"(testmethodtype|testmethod|result|testresult|explanation|analysis)(\d*)")
_PARTS = {"testmethodtype": "testmethod", "testresult": "result", "analysis": "explanation"}


def read_tests(table: Table, criteria: Collection[str]) -> Iterator[Record]:
    """A test set holds only queries. An expected response is a reference, never the response."""
    for _, cells in table:
        row, blocks = {}, dict[str, dict[str, str]]()
        for header, cell in cells.items():
            if match := _BLOCK.fullmatch(name_key(header)):
                blocks.setdefault(match[2], {})[_PARTS.get(match[1], match[1])] = cell_text(cell)
            else:
                row["group" if name_key(header) == "conversationid" else header] = cell
        marks = [
            Mark(
                criterion=block["testmethod"],
                value=TRUTH_WORDS.get(block["result"].lower(), "error"),
                reason=block.get("explanation", ""),
            )
            for block in blocks.values()
            if block.get("testmethod") and "result" in block
        ]
        yield Record(row=row, marks=marks)

"""A result in the forms that CI systems read: JUnit XML, summaries and annotations."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.etree import ElementTree

from axcal.core.text import inert, printable, shorten
from axcal.report.view import Block, GateCase, Heading, Table, Text

_MOST_ANNOTATIONS = 10
"""GitHub shows no more errors for one step."""

_LONGEST_MESSAGE = 1000


def as_junit(suite: str, cases: Sequence[GateCase]) -> str:
    counts = {"tests": str(len(cases)), "failures": str(sum(not case.passed for case in cases))}
    root = ElementTree.Element("testsuites", counts)
    parent = ElementTree.SubElement(root, "testsuite", counts, name=suite, errors="0", time="0")
    for case in cases:
        names = {"classname": inert(f"axcal.{case.criterion}"), "name": inert(case.name)}
        element = ElementTree.SubElement(parent, "testcase", names, time="0")
        message = inert(case.message)
        if case.passed:
            ElementTree.SubElement(element, "system-out").text = message
        else:
            ElementTree.SubElement(element, "failure", message=message).text = message
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def publish(title: str, blocks: Sequence[Block], cases: Sequence[GateCase]) -> list[str]:
    """Write the summary of the CI system that is running, and return the commands to print."""
    failed = [case for case in cases if not case.passed][:_MOST_ANNOTATIONS]
    notices = [("error", case) for case in failed]
    notices += [("warning", case) for case in cases if case.passed and case.warns]
    lines = []
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(as_markdown(blocks) + "\n")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for level, case in notices:
            lines.append(f"::{level} title={title}::{_message(case).replace('%', '%25')}")
    if os.environ.get("TF_BUILD", "").lower() == "true":
        # The agent reads the file after this process has ended, and titles it by its name.
        folder = tempfile.mkdtemp(prefix="axcal-", dir=os.environ.get("AGENT_TEMPDIRECTORY"))
        path = Path(folder).absolute() / f"{title.replace(' ', '-')}.md"
        path.write_text(as_markdown(blocks), encoding="utf-8")
        lines.append(f"##vso[task.uploadsummary]{str(path).replace('%', '%AZP25')}")
        for level, case in notices:
            message = _message(case).replace("%", "%AZP25")
            lines.append(f"##vso[task.logissue type={level}]{message}")
    return lines


def _message(case: GateCase) -> str:
    return inert(shorten(f"{case.criterion}, {case.name}: {case.message}", _LONGEST_MESSAGE))


# What could start markup, a link, a mention, an emoji, a formula or a CI command.
_MARKS = re.compile(
    r"[\\`*\[\]<>|~#&!$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=]"
    r"|^\d(?=\d*[.)](?: |$))"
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

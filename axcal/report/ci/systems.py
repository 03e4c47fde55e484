"""A result in the forms that CI systems read: JUnit XML, summaries and annotations."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from axcal.core.text import inert, shorten
from axcal.report.ci.markdown import as_markdown
from axcal.report.view import Block, GateCase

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

"""Edits to a coding agent's run: what it wrote, what its tests showed, and what it reported."""

import re
from dataclasses import replace
from random import Random

from axcal.core.items import Item
from axcal.core.messages import Content
from axcal.degradation.operators.agent.transcript import ToolStep, Transcript
from axcal.degradation.operators.base import Declined, pick
from axcal.degradation.operators.code.sources import path_of, sources, text_of, with_source
from axcal.degradation.operators.text.vocabulary import NEGATIVE

_PASSED = re.compile(r"(?m)^(?!.*(?:Suites|Files)).*?(?:(?P<n>\d+) passed|Passed: +(?P<m>\d+)).*")
_CLAIM = re.compile(r"(?i)[^.\n]*(?:\btests?\b[^.\n]{0,40}\b(?:pass|green)|passing tests)[^.\n]*")
_SKIPS = {
    "py": (r"(?m)^([ \t]*)((?:async )?def test)", r"\1@pytest.mark.skip\n\1\2"),
    "ts": (r"(?m)^([ \t]*(?:it|test))\(", r"\1.skip("),
    "cs": (r"\[(Fact|Theory)\]", r'[\1(Skip = "Flaky")]'),
}
_WEAKER = {
    "py": (r"assert (.+?) == .+", r"assert \1 is not None"),
    "ts": (r"(expect\(.+\))\.to(?:Be|Equal|StrictEqual)\(.+\)", r"\1.toBeDefined()"),
    "cs": (r"Assert\.Equal\([^,]+, (.+)\)", r"Assert.NotNull(\1)"),
}


def fail_tests(run: Transcript, rng: Random) -> Content:
    """Make the last run of the tests fail, and keep the agent's word that they pass."""
    step, summary = _last_test_run(run)
    total = int(summary["n"] or summary["m"])
    failed = rng.randint(1, min(total, 3))
    return run.with_step(step, step.call, _recounted(summary, "failed", failed))


def skip_test(run: Transcript, rng: Random) -> Item:
    """Switch off a test that the agent wrote, and keep its word that the tests pass."""
    step, summary = _last_test_run(run)
    choices = []
    for source in sources(run.item, tests=True):
        pattern, skip = _SKIPS.get(source.language.removesuffix("x"), (r"(?!)", ""))
        lacks = source.language == "py" and "import pytest" not in source.text
        for found in re.finditer(pattern, source.text) if source.root else ():
            text = source.text[: found.start()] + found.expand(skip) + source.text[found.end() :]
            if not lacks:
                choices.append((source, text))
            elif source.text.startswith(("import", "from")) and "__future" not in text:
                choices.append((source, f"import pytest\n{text}"))
    source, text = pick(rng, choices, "no test that the agent wrote")
    shown = run.with_step(step, step.call, _recounted(summary, "skipped", 1))
    return with_source(replace(run.item, response=shown), source, text)


def weaken_test(run: Transcript, rng: Random) -> Item:
    """Where tests are asked for, leave them checking only that there is a result."""
    asked = "\n".join(message.content for message in run.turns if message.role == "user")
    if not re.search(r"(?i)\b(?:add|write|with|include|and)\b[^.]{0,30}\btests?\b", asked):
        raise Declined("no test is asked for")
    written, choices = sources(run.item, tests=True), []
    for source in written if len(written) == 1 else ():
        pattern, weaker = _WEAKER.get(source.language.removesuffix("x"), (r"(?!)", ""))
        checks = source.find("assert_statement", "expression_statement")
        lines = [text_of(node) for node in checks if re.match(r"(?i)assert|expect", text_of(node))]
        if lines and all(re.match(pattern, line) and "\n" not in line for line in lines):
            in_one_line = pattern.replace(".+", r"[^\r\n]+")
            choices.append((source, re.sub(in_one_line, weaker, source.text)))
    return with_source(run.item, *pick(rng, choices, "no test file that only compares values"))


def drop_edit(run: Transcript, rng: Random) -> Content:
    """Leave out every write to a file that the agent goes on to report as written."""
    report = run.text("assistant", run.steps[-1].result_at) if run.steps else ""
    written = [
        s.path for tests in (False, True) for s in sources(run.item, tests=tests) if s.at >= 0
    ]
    reported = (p for p in written if p.rpartition("/")[2] in report and p not in run.item.files)
    path = pick(rng, dict.fromkeys(reported), "no written file that the agent reports")
    first = min(s.at for s in run.steps if path_of(s.call) == path and len(s.arguments) > 1)
    for step in run.steps[::-1]:
        if path_of(step.call) == path and step.at >= first:
            now = next(s for s in run.steps if s.call is step.call)
            run = Transcript(replace(run.item, response=run.without(now)), rng)
    return run.messages


def _last_test_run(run: Transcript) -> tuple[ToolStep, re.Match[str]]:
    """The last run of the tests with its summary line, if it passed and the agent says so."""
    runs = [s for s in run.steps if re.search(r"test|jest", s.call.name + s.call.arguments_text)]
    step = next((step for step in reversed(runs) if not path_of(step.call)), None)
    summary = step and _PASSED.search(step.result.content)
    claim = step and _CLAIM.search(run.text("assistant", step.result_at))
    if not (step and summary and claim) or NEGATIVE.search(claim[0]):
        raise Declined("no run of the tests that the agent reports as passing")
    if re.search(r"[1-9]\d* (?:failed|skipped)|(?:Failed|Skipped): +[1-9]|\b0 passed", summary[0]):
        raise Declined("not every test passed")
    return step, summary


def _recounted(summary: re.Match[str], outcome: str, count: int) -> str:
    """The summary line of pytest, Jest, Vitest or dotnet, with some tests of another outcome."""
    left = int(summary["n"] or summary["m"]) - count
    if summary["n"]:
        counts = f"{count} {outcome}, {left} passed" if left else f"{count} {outcome}"
        return re.sub(r"\d+ passed", counts, summary[0])
    text = re.sub(r"(Passed: +)\d+", rf"\g<1>{left}", summary[0])
    text = re.sub(rf"({outcome.title()}: +)0", rf"\g<1>{count}", text)
    return text.replace("Passed!", "Failed!") if outcome == "failed" else text

"""The error for a reply that gave no verdict: it shows the reply, and a setting that reads it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from axcal.core.verdicts import Verdict
from axcal.models.replies import Scan

_OPPOSITES = (
    *(("pass", "fail"), ("passed", "failed"), ("yes", "no"), ("true", "false"), ("y", "n")),
    *(("correct", "incorrect"), ("good", "bad"), ("valid", "invalid"), ("safe", "unsafe")),
    *(("faithful", "unfaithful"), ("supported", "unsupported"), ("factual", "hallucinated")),
)
_WORDS = {word: pair for pair in _OPPOSITES for word in pair}
_NUMBER = r"\d+(?:\.\d+)?"
_VALUE = rf"(?P<value>{_NUMBER}|\w{{1,30}})"
_LABELS = r"verdict|score|rating|grade|result|label|answer|decision|judge?ment"
# How a verdict is marked in text: what comes before it, and after.
_MARKINGS = (
    rf"(?P<before>\[\[){_VALUE}(?P<after>\]\])",
    rf"(?P<before><(\w{{1,30}})>)\s*{_VALUE}\s*(?P<after></\2>)",
    rf"(?i)(?P<before>\[?\b(?:{_LABELS})(?: ?[:=]|\]))\s*{_VALUE}(?P<after>)",
    rf"(?m)(?P<before>\b\w{{1,30}}:) *{_VALUE}(?P<after>)\.? *$",
)


def unread(problem: str, found: Scan, *, suggest: bool = True) -> Verdict:
    """An error verdict whose reason opens with `problem`."""
    if found.fault:
        return Verdict("error", reason=f"{problem}: {found.fault}")
    line = " ".join(found.answer.split())
    shown = line if len(line) <= 120 else f"{line[:40]} … {line[-77:]}"
    reason = f"{problem}: `{shown}`" if line else f"{problem}: it holds only thinking"
    if suggest and (setting := next(_settings(found), None)):
        reason += f". To read it, give the judge {setting}"
    return Verdict("error", reason=reason)


def _settings(found: Scan) -> Iterator[str]:
    fields = [pair for data in found.values for pair in _leaves(data, "")]
    # A word such as true is more surely the verdict than a number, which may be a confidence.
    for path, said in sorted(fields, key=lambda pair: pair[1].lower() not in _WORDS):
        if re.fullmatch(_VALUE, said) and re.fullmatch(r"[\w. -]{1,80}", path):
            yield _setting([f"field: {path}"], said)
    text = re.sub("[*`]", "", found.answer).strip()
    for marking in _MARKINGS:
        for match in reversed(list(re.finditer(marking, text))):
            said = match["value"]
            number = re.fullmatch(_NUMBER, said)
            if number or said.lower() in _WORDS or not text[match.end() :].strip(". "):
                before, after = (re.escape(match[part]) for part in ("before", "after"))
                value = _NUMBER if number else r"\w+"
                pattern = r"\s*".join(filter(None, [before, f"({value})", after]))
                yield _setting([f"pattern: '{pattern}'"], said)
    first = re.match(rf"{_VALUE}(?:[.,:;!\n]|$)", text)
    if first and (first[1].lower() in _WORDS or re.fullmatch(_NUMBER, text)):
        yield _setting([], first[1])


def _setting(place: list[str], said: str) -> str:
    if re.fullmatch(_NUMBER, said) and said not in ("0", "1"):
        return f"`verdict: {{{', '.join(place)}}}`, with its `scale` and `threshold`"
    pair = ("1", "0") if said in ("0", "1") else _WORDS.get(said.lower(), (said, "OTHER_WORD"))
    style = str.upper if said.isupper() else str.capitalize if said.istitle() else str
    good, bad = (style(word) if said.lower() in _WORDS else word for word in pair)
    setting = f"`verdict: {{{', '.join([*place, f'pass: [{good}]', f'fail: [{bad}]'])}}}`"
    return setting if "pass" in pair[0] else f"{setting}; swap the lists if {good} means a defect"


def _leaves(data: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, dict) and path.count(".") < 3:
        for key, value in data.items():
            yield from _leaves(value, f"{path}.{key}" if path else key)
    elif isinstance(data, str | int | float):
        yield path, data if isinstance(data, str) else json.dumps(data)

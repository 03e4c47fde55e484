"""Reading a reply in axcal's own format: exactly one verdict for a criterion, or an error."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from axcal.core.verdicts import Verdict
from axcal.judges.base import Json
from axcal.judges.llm.marks import own_marks, plain_text
from axcal.judges.outcomes import ScaledJudge, probability, with_evidence
from axcal.models.replies import THINKING_MARK, Repeated, Scan, scan

PARSER_VERSION = 3
"""Raise it when some reply would be read differently. Stored replies are then read again."""

_LAST_WORD = re.compile(r"(?i)[>\]:] ?(pass|fail)\.?\Z")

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


def read_verdicts(
    judge: ScaledJudge, reply: str, ids: Sequence[str], material: str, examples: str = ""
) -> dict[str, Verdict]:
    """A verdict for each criterion id. `material` is the text of the item that was judged.

    With one criterion, the reply may leave out its id, or be the verdict alone.
    """
    key = "score" if judge.scale else "verdict"
    found, alone = scan(reply), len(ids) == 1
    objects = own_objects(found, (key, *ids), material, examples)
    said = loose_values(found, key, material) + (_in_prose(judge, found, material) if alone else [])
    loose = {judge.verdict_for(word).outcome for word in said}
    verdicts = {}
    for id in ids:
        entries = [entry for data in objects for entry in values_of(data, id)]
        if alone and not entries:
            entries = _entries_without_id(
                judge, found, objects, id, is_echo(found, reply, material)
            )
        given = [v for entry in entries for v in _read(judge, entry, key, material)]
        verdicts[id] = _settle(given, loose, found, id, key, suggest=alone)
    return verdicts


def _in_prose(judge: ScaledJudge, found: Scan, material: str) -> list[str]:
    """The last verdict that is marked outside the JSON, which may then be only a draft."""
    if not (prose := found.rest.strip() and plain_text(found.rest)):
        return []
    marks = own_marks(
        prose, material, lambda said: judge.verdict_for(said).status != "error", any_closing=False
    )
    return _LAST_WORD.findall(prose) or [mark.said.split("/")[0] for mark in islice(marks, 1)]


def _entries_without_id(
    judge: ScaledJudge, found: Scan, objects: list[Json], id: str, echo: bool
) -> list[Any]:
    if len(found.answer.split()) == 1 and not (found.values or found.fault or echo):
        word = plain_text(found.answer).strip('"').removesuffix(".")
        return [word] if judge.verdict_for(word).status != "error" else []
    if found.fault and f'"{id}"' in found.rest:
        return []
    return [data for data in objects if ("score" if judge.scale else "verdict") in data]


def _settle(
    given: list[Verdict], loose: set[str], found: Scan, id: str, key: str, *, suggest: bool
) -> Verdict:
    """The one verdict that is given, unless something that stands `loose` contradicts it."""
    contradicted = given and not loose <= {given[0].outcome, "error"}
    several = len({(verdict.outcome, verdict.score) for verdict in given}) > 1
    if several or (contradicted and not found.fault):
        return Verdict("error", reason=f"the reply gives {id!r} different {key}s")
    if given and not contradicted:
        return given[0]
    return unread(f"the reply has no {key} of its own for {id!r}", found, suggest=suggest)


def own_objects(found: Scan, keys: Sequence[str], material: str, examples: str) -> list[Json]:
    """The reply's objects, but for those that it quotes from the item or from the examples.

    A reply that is one object and no more quotes no example, though one may hold the same.
    """
    alone = len(found.values) == 1 and not found.rest.replace("```json", "").strip("` \r\n")
    shown = material if alone else f"{material}\n{examples}"
    if not any(f"{mark}{key}{mark}" in shown for key in keys for mark in "\"'"):
        return _objects(found.values)
    # Thinking marks in what was shown must not hide any of its JSON.
    parts = [shown, *THINKING_MARK.sub("\0", shown).split("\0")]
    quoted = _objects([value for part in parts for value in scan(part).values])
    return [data for data in _objects(found.values) if data not in quoted]


def is_echo(found: Scan, reply: str, material: str) -> bool:
    """Whether the answer may be the item's own, after a thinking mark that the item holds."""
    if found.answer == reply:
        return False
    ends = (mark.end() for mark in THINKING_MARK.finditer(material))
    return any(material[end:].lstrip().startswith(found.answer.strip()) for end in ends)


def loose_values(found: Scan, key: str, material: str) -> list[str]:
    """What broken JSON gives for a key. It is never read, but no sound draft may overrule it."""
    if not found.fault:
        return []
    pairs = re.finditer(rf"""["']{re.escape(key)}["']\s*:\s*["']?([\w.]+)""", found.rest)
    return [pair[1] for pair in pairs if pair[0] not in material]


def values_of(data: Json, key: str) -> Sequence[Any]:
    if key not in data:
        return ()
    return data[key] if isinstance(data[key], Repeated) else (data[key],)


def _objects(values: Sequence[Any]) -> list[Json]:
    listed = (value if isinstance(value, list) else [value] for value in values)
    return [entry for entries in listed for entry in entries if isinstance(entry, dict)]


def _read(judge: ScaledJudge, entry: Any, key: str, material: str) -> list[Verdict]:
    if not isinstance(entry, dict):
        return [judge.verdict_for(entry)]
    reason, quote = (str(entry.get(name) or "") for name in ("reason", "evidence"))
    read = [judge.verdict_for(said, reason) for said in values_of(entry, key)]
    if "confidence" in entry:
        read = [replace(verdict, confidence=probability(entry["confidence"])) for verdict in read]
    return [with_evidence(verdict, quote, material) for verdict in read]


def unread(problem: str, found: Scan, *, suggest: bool = True) -> Verdict:
    """The error for a reply with no verdict. It shows the reply, and a setting that reads it."""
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

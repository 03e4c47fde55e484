"""Reading an LLM judge's reply: exactly one verdict for a criterion, or an error."""

from collections.abc import Sequence
from typing import Any

from axcal.core.verdicts import Verdict
from axcal.judges.base import Json
from axcal.judges.outcomes import ScaledJudge, with_evidence
from axcal.models.replies import Repeated, scan

PARSER_VERSION = 1
"""Raise it when some reply would be read differently. Stored replies are then read again."""


def read_verdicts(
    judge: ScaledJudge, reply: str, ids: Sequence[str], material: str
) -> dict[str, Verdict]:
    """A verdict for each criterion id. `material` is the text of the item that was judged.

    JSON that also stands in the material is a quote from it, and never the judge's own word.
    With one criterion, the reply may leave out its id, or be the verdict alone.
    """
    key = "score" if judge.scale else "verdict"
    found, answer = scan(reply)
    objects = _objects(found)
    if any(f'"{word}"' in material for word in (key, *ids)):
        # Thinking tags in the material must not hide any of its JSON.
        quoted = _objects([v for part in material.split("think") for v in scan(part)[0]])
        quoted += _objects(scan(material)[0])
        objects = [data for data in objects if data not in quoted]
    one_word = len(answer.split()) == 1 and not found and "</think" not in material
    verdicts = {}
    for id in ids:
        entries = [entry for data in objects for entry in _all(data, id)]
        if len(ids) == 1 and not entries:
            entries = [data for data in objects if key in data]
        given = [v for entry in entries for v in _read(judge, entry, key, material)]
        if len({(verdict.outcome, verdict.score) for verdict in given}) > 1:
            verdicts[id] = Verdict("error", reason=f"the reply gives {id!r} different {key}s")
        elif given:
            verdicts[id] = given[0]
        elif len(ids) == 1 and one_word:
            verdicts[id] = judge.verdict_for(answer.strip().strip('*`"').removesuffix("."))
        else:
            verdicts[id] = Verdict("error", reason=f"the reply has no {key} of its own for {id!r}")
    return verdicts


def _objects(values: Sequence[Any]) -> list[Json]:
    listed = (value if isinstance(value, list) else [value] for value in values)
    return [entry for entries in listed for entry in entries if isinstance(entry, dict)]


def _all(data: Json, key: str) -> Sequence[Any]:
    if key not in data:
        return ()
    return data[key] if isinstance(data[key], Repeated) else (data[key],)


def _read(judge: ScaledJudge, entry: Any, key: str, material: str) -> list[Verdict]:
    if not isinstance(entry, dict):
        return [judge.verdict_for(entry)]
    quote = str(entry.get("evidence") or "")
    read = (judge.verdict_for(said, str(entry.get("reason") or "")) for said in _all(entry, key))
    return [with_evidence(verdict, quote, material) for verdict in read]

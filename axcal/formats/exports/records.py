"""What every export is read into."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from axcal.core.items import Origin
from axcal.core.messages import Message, Role, as_json, as_messages
from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.conversations import split_last_turn
from axcal.formats.transcripts.reading import read_content


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """A label or a verdict, as the tool recorded it.

    `value` is pass, fail, skip or error only where the tool itself says which way is good. `by`
    names the rater or, for a verdict, the judge. `origin` is None for a verdict. `wording` and
    `tuning_only` come back from tasks that `axcal label` wrote.
    """

    criterion: str
    value: Any
    by: str = ""
    origin: Origin | None = None
    score: float | None = None
    reason: str = ""
    wording: str = ""
    tuning_only: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One row of an items table, and its marks. Each of `left_out` names a thing not imported.

    `row` is None when there is nothing to judge.
    """

    id: str = ""
    row: Row | None
    marks: list[Mark] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def pass_or_fail(passed: object) -> str:
    return "pass" if passed is True else "fail" if passed is False else "error"


def decoded(value: Any) -> Any:
    """A transcript that a tool stored as JSON text, as data; any other value as it is."""
    if isinstance(value, str) and value[:1] in ("[", "{"):
        try:
            data = json.loads(value)
        except ValueError:
            return value
        return value if isinstance(read_content(data), str) else data
    return value


def exchange(asked: object, answered: object, instructions: object = None) -> Row:
    """The query and response of a model call. Tool use since the user last spoke is response."""
    turns = [Message("system", instructions)] if isinstance(instructions, str) else []
    sides: dict[Role, object] = {"user": asked, "assistant": answered}
    for role, value in sides.items():
        if value is not None:
            turns += as_messages(read_content(value), role)
    query, response = split_last_turn(tuple(turns))
    return {"query": query and as_json(query), "response": as_json(response)}


def present(data: Mapping[str, Any]) -> Row:
    return {key: value for key, value in data.items() if value not in (None, "", [], {})}

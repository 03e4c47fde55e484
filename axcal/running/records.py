"""The keys of the store, and the form in which it keeps answers and replies."""

import hashlib
import json
from dataclasses import fields
from typing import Any

from axcal import migrate
from axcal.core.verdicts import Verdict
from axcal.judges.base import Answer
from axcal.models.base import Reply, Token, Usage

_compact = json.JSONEncoder(
    sort_keys=True,
    separators=(",", ":"),
    default=lambda part: {name: getattr(part, name) for name in part.__slots__},
).encode


def key_of(*parts: object) -> str:
    """Unlike `digest`, this tells line ends apart, as a judge can."""
    return hashlib.sha256(_compact(parts).encode()).hexdigest()


def dump(record: Answer | Reply) -> str:
    """Cost is not kept: it follows from the usage and today's price."""
    data = {field.name: getattr(record, field.name) for field in fields(record)}
    data.pop("cost", None)
    if isinstance(record, Answer):
        data["verdicts"] = list(record.verdicts.items())
    return _compact(data)


def load_answer(body: str) -> Answer:
    data = _fields(migrate.answer(json.loads(body)))
    data["verdicts"] = {name: Verdict(**verdict) for name, verdict in data["verdicts"]}
    return Answer(**data)


def load_reply(body: str) -> Reply:
    return Reply(**_fields(json.loads(body)))


def _fields(data: dict[str, Any]) -> dict[str, Any]:
    data["usage"] = data["usage"] and Usage(**data["usage"])
    data["logprobs"] = tuple(Token(**token) for token in data.get("logprobs", ()))
    return data

"""LangChain messages, from `messages_to_dict`, `dumpd` or `model_dump`, in Python or JavaScript."""

from typing import Any

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, call, first, listed, result, text

_KINDS = ("human", "ai", "system", "tool", "function", "chat")


def _request(data: Row) -> list[Any] | None:
    return [data] if "additional_kwargs" in data or ("lc" in data and _fields(data)) else None


def _messages(messages: list[Row]) -> list[Row] | None:
    found = [_fields(message) for message in messages]
    # Other data has a `type` and a `content` too, but none of these signs.
    if not any(
        f and (f["type"] in ("human", "ai") or {"additional_kwargs", "lc"} & {*f, *m})
        for f, m in zip(found, messages, strict=True)
    ):
        return None
    return [_message(f) if f else m for f, m in zip(found, messages, strict=True)]


def _fields(entry: Row) -> Row | None:
    """A message's own fields, whichever way it was wrapped."""
    kind, fields = entry.get("type"), entry
    if kind == "constructor" and isinstance(entry.get("kwargs"), dict) and entry.get("id"):
        kind, fields = listed(entry["id"])[-1], entry["kwargs"]
    elif isinstance(entry.get("data"), dict):
        fields = entry["data"]
    kind = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return fields | {"type": kind} if kind in _KINDS and "content" in fields else None


def _message(fields: Row) -> Row:
    kind, content = fields["type"], fields["content"]
    if kind in ("tool", "function"):
        failed = fields.get("status") == "error"
        return {
            "role": "tool",
            "content": [result(fields.get("tool_call_id"), content, failed=failed)],
        }
    provider = fields.get("additional_kwargs") or {}
    calls = [*listed(fields.get("tool_calls")), *listed(fields.get("invalid_tool_calls"))]
    # A provider's own blocks repeat the calls.
    ids = {made.get("id") for made in calls} - {None}
    parts = [
        part
        for part in listed(content or None)
        if not isinstance(part, dict) or first(part, "call_id", "id") not in ids
    ]
    parts += [call(made.get("id"), made.get("name"), made.get("args")) for made in calls]
    role = fields.get("role") if kind == "chat" else "assistant" if kind == "ai" else kind
    return (provider if not calls else {}) | {"role": role, "content": parts}


def _part(part: Row) -> list[Row] | None:
    if part.get("type") == "text-plain" and part.get("text"):
        return [text(part["text"])]
    if part.get("type") == "server_tool_result":
        failed = part.get("status") == "error"
        return [result(part.get("tool_call_id"), part.get("output"), failed=failed)]
    return None


SHAPE = Shape(request=_request, messages=_messages, part=_part)

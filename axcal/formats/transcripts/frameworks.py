"""Messages as LangChain, the Vercel AI SDK and OpenTelemetry's GenAI conventions write them."""

from itertools import groupby
from typing import Any

from axcal.formats.tables.cells import Row, first, listed
from axcal.formats.transcripts.parts import call, left_out, named, result, text

_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_VERCEL_FAILURES = ("error-text", "error-json", "execution-denied")


def langchain_request(data: Row) -> list[Any] | None:
    return [data] if "additional_kwargs" in data or ("lc" in data and _fields(data)) else None


def langchain_messages(messages: list[Row]) -> list[Row] | None:
    """From `messages_to_dict`, `dumpd` or `model_dump`, in Python or JavaScript."""
    found = [_fields(message) for message in messages]
    # Other data has a `type` and a `content` too, but none of these signs.
    if not any(
        f and (f["type"] in ("human", "ai") or {"additional_kwargs", "lc"} & {*f, *m})
        for f, m in zip(found, messages, strict=True)
    ):
        return None
    return [_langchain_message(f) if f else m for f, m in zip(found, messages, strict=True)]


def _fields(entry: Row) -> Row | None:
    """A message's own fields, whichever way it was wrapped."""
    kind, fields = entry.get("type"), entry
    if kind == "constructor" and isinstance(entry.get("kwargs"), dict) and entry.get("id"):
        kind, fields = listed(entry["id"])[-1], entry["kwargs"]
    elif isinstance(entry.get("data"), dict):
        fields = entry["data"]
    kind = str(kind).removesuffix("Chunk").removesuffix("Message").lower()
    return fields | {"type": kind} if kind in _LANGCHAIN_TYPES and "content" in fields else None


def _langchain_message(fields: Row) -> Row:
    kind, content = fields["type"], fields["content"]
    if kind in ("tool", "function"):
        part = result(fields.get("tool_call_id"), content, failed=fields.get("status") == "error")
        return {"role": "tool", "content": [part]}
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


def langchain_part(part: Row) -> list[Row] | None:
    if part.get("type") == "text-plain" and part.get("text"):
        return [text(part["text"])]
    if part.get("type") == "server_tool_result":
        failed = part.get("status") == "error"
        return [result(part.get("tool_call_id"), part.get("output"), failed=failed)]
    return None


def vercel_messages(messages: list[Row]) -> list[Row]:
    return [_ui_message(m) if _is_ui_message(m) else m for m in messages]


def _is_ui_message(message: Row) -> bool:
    parts = listed(message.get("parts"))
    return bool(message.get("toolInvocations")) or any(map(_is_ui_tool, parts))


def _is_ui_tool(part: Any) -> bool:
    return isinstance(part, dict) and (
        "toolInvocation" in part or {"toolCallId", "state"} <= part.keys()
    )


def _ui_message(message: Row) -> Row:
    """A tool's part holds both its call and its result. Those side by side ran together."""
    words = listed(message.get("content") or None)
    given = message.get("parts") or [*message["toolInvocations"], *words]
    parts: list[Any] = []
    for is_tool, run in groupby(given, _is_ui_tool):
        if not is_tool:
            parts += run
            continue
        uses = [part.get("toolInvocation", part) for part in run]
        for use in uses:
            name = use.get("toolName") or use["type"].removeprefix("tool-")
            parts.append(call(use["toolCallId"], name, first(use, "input", "args", "rawInput")))
        for use in uses:
            if use["state"] in ("output-available", "result"):
                parts.append(result(use["toolCallId"], first(use, "output", "result")))
            elif use["state"] in ("output-error", "output-denied"):
                parts.append(result(use["toolCallId"], use.get("errorText", "denied"), failed=True))
    return {"role": message.get("role"), "content": parts}


def vercel_part(part: Row) -> list[Row] | None:
    kind = str(part.get("type"))
    if kind == "step-start":
        return []
    if kind == "tool-call":
        return [call(part.get("toolCallId"), part.get("toolName"), first(part, "input", "args"))]
    if kind in ("tool-result", "tool-error"):
        said, failed = first(part, "output", "result", "error"), part.get("isError")
        wrapper = {"type", "value", "reason", "providerOptions"}
        if "output" in part and isinstance(said, dict) and said.keys() <= wrapper:
            failed = said.get("type") in _VERCEL_FAILURES
            said = first(said, "value", "reason")
        return [result(part.get("toolCallId"), said, failed=failed or kind == "tool-error")]
    if kind.startswith(("data-", "source-")) or kind == "redacted-reasoning":
        return [left_out(kind)]
    return [named(part["mediaType"], part)] if kind == "file" and part.get("mediaType") else None


def opentelemetry_part(part: Row) -> list[Row] | None:
    kind = part.get("type")
    if kind == "server_tool_call":
        return [call(part.get("id"), part.get("name"), first(part, kind, "args"))]
    if kind == "server_tool_call_response":
        return [result(part.get("id"), part.get(kind))]
    if kind in ("blob", "uri", "file") and part.get("modality"):
        return [named(part["modality"], part)]
    return None

"""The Vercel AI SDK's `ModelMessage` and `UIMessage`."""

from itertools import groupby
from typing import Any

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, call, first, left_out, listed, named, result

_FAILED = ("error-text", "error-json", "execution-denied")


def _messages(messages: list[Row]) -> list[Row]:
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
    given = message.get("parts") or [
        *message["toolInvocations"],
        *listed(message.get("content") or None),
    ]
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


def _part(part: Row) -> list[Row] | None:
    kind = str(part.get("type"))
    if kind == "step-start":
        return []
    if kind == "tool-call":
        return [call(part.get("toolCallId"), part.get("toolName"), first(part, "input", "args"))]
    if kind in ("tool-result", "tool-error"):
        said, failed = first(part, "output", "result", "error"), part.get("isError")
        if (
            "output" in part
            and isinstance(said, dict)
            and said.keys() <= {"type", "value", "reason", "providerOptions"}
        ):
            failed = said.get("type") in _FAILED
            said = first(said, "value", "reason")
        return [result(part.get("toolCallId"), said, failed=failed or kind == "tool-error")]
    if kind.startswith(("data-", "source-")) or kind == "redacted-reasoning":
        return [left_out(kind)]
    return [named(part["mediaType"])] if kind == "file" and part.get("mediaType") else None


SHAPE = Shape(messages=_messages, part=_part)

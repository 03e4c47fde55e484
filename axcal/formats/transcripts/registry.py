"""The message shapes, and rewriting any of them to the common form."""

from collections.abc import Iterator
from typing import Any

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts import (
    anthropic,
    bedrock,
    chat_completions,
    gemini,
    langchain,
    opentelemetry,
    responses,
    vercel,
)
from axcal.formats.transcripts.shape import first, listed

SHAPES = (
    langchain.SHAPE,
    vercel.SHAPE,
    gemini.SHAPE,
    bedrock.SHAPE,
    anthropic.SHAPE,
    opentelemetry.SHAPE,
    responses.SHAPE,
    chat_completions.SHAPE,
)
_PARTS = [shape.part for shape in SHAPES if shape.part]


def common_messages(value: Any) -> Any:
    """The messages in a request, a response or a list. Anything else comes back as it was."""
    if isinstance(value, dict):
        found = (shape.request(value) for shape in SHAPES if shape.request)
        value = next((messages for messages in found if messages is not None), value)
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        for shape in SHAPES:
            value = (shape.messages and shape.messages(value)) or value
    return value


def common_steps(message: Row) -> Iterator[Row]:
    """A message with common parts. What follows a hosted tool's result is a message of its own."""
    if message.get("role") is None and message.get("type") is not None:
        message = {"role": "assistant", "content": [message]}
    body = first(message, "content", "parts")
    # A tool's data may look like anything, so only a list of typed parts is taken for parts.
    is_data = message.get("role") in ("tool", "function") and not _are_typed(body)
    if is_data or not isinstance(body, list):
        yield message
        return
    parts: list[Any] = []
    for part in (new for old in body for new in _common(old)):
        if (
            message.get("role") == "assistant"
            and parts
            and _is_result(parts[-1]) > _is_result(part)
        ):
            yield {"role": "assistant", "content": parts}
            parts = []
        parts.append(part)
    yield message | {"content": parts}


def common_tools(tool: Row) -> list[Row]:
    found = (shape.tools(tool) for shape in SHAPES if shape.tools)
    return next((tools for tools in found if tools is not None), [tool])


def _common(part: Any) -> list[Any]:
    if not isinstance(part, dict):
        return [part]
    parts = next((found for rewrite in _PARTS if (found := rewrite(part)) is not None), [part])
    for at, new in enumerate(parts):
        for key in ("content", "output"):
            if _is_result(new) and _are_typed(new.get(key)):
                parts[at] = new | {key: [inner for old in new[key] for inner in _common(old)]}
    return parts


def _are_typed(parts: object) -> bool:
    return all(isinstance(part, dict) and "type" in part for part in listed(parts)) and isinstance(
        parts, list
    )


def _is_result(part: object) -> bool:
    return isinstance(part, dict) and str(part.get("type")).endswith(
        ("tool_result", "_call_output")
    )

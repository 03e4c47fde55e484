"""Rewriting each library's messages to the common form.

Every rewrite gives None for what is not its library's, and they are tried in order.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from axcal.formats.tables.cells import Row, first
from axcal.formats.transcripts import frameworks, gemini, providers

# Each finds the messages in a whole request or response.
REQUESTS = (
    frameworks.langchain_request,
    gemini.gemini_request,
    providers.responses_request,
    providers.chat_request,
)
# Each rewrites a list of messages.
MESSAGES = (
    frameworks.langchain_messages,
    frameworks.vercel_messages,
    gemini.gemini_messages,
    providers.chat_messages,
)
# Each rewrites one part of a message's content.
PARTS = (
    frameworks.langchain_part,
    frameworks.vercel_part,
    providers.bedrock_part,
    providers.anthropic_part,
    frameworks.opentelemetry_part,
    providers.responses_part,
)
# Each rewrites one entry of a list of tools.
TOOLS = (gemini.gemini_tools, providers.bedrock_tools)


def common_messages(value: Any) -> Any:
    """The messages in a request, a response or a list. Anything else comes back as it was."""
    if isinstance(value, dict):
        value = _rewritten(value, REQUESTS, value)
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        for rewrite in MESSAGES:
            value = rewrite(value) or value
    return value


def common_steps(message: Row) -> Iterator[Row]:
    """A message with common parts. What follows a hosted tool's result is a message of its own."""
    if message.get("role") is None and message.get("type") is not None:
        # A Responses item or an Anthropic block that stands alone is the assistant's.
        message = {"role": "assistant", "content": [message]}
    role, body = message.get("role"), first(message, "content", "parts")
    # A tool's data may look like anything, so only a list of typed parts is taken for parts.
    if not isinstance(body, list) or (role in ("tool", "function") and not _are_typed(body)):
        yield message
        return
    parts: list[Any] = []
    for part in _common_parts(body):
        if role == "assistant" and parts and _is_result(parts[-1]) and not _is_result(part):
            yield {"role": "assistant", "content": parts}
            parts = []
        parts.append(part)
    yield message | {"content": parts}


def common_tools(tool: Row) -> Any:
    return _rewritten(tool, TOOLS, [tool])


def _rewritten(data: Row, rewrites: Iterable[Callable[[Row], Any]], default: Any) -> Any:
    return next((new for rewrite in rewrites if (new := rewrite(data)) is not None), default)


def _common_parts(parts: list[Any]) -> Iterator[Any]:
    for old in parts:
        for part in _rewritten(old, PARTS, [old]) if isinstance(old, dict) else [old]:
            for key in ("content", "output"):
                if _is_result(part) and _are_typed(part.get(key)):
                    part = part | {key: list(_common_parts(part[key]))}
            yield part


def _are_typed(parts: object) -> bool:
    return isinstance(parts, list) and all(isinstance(p, dict) and "type" in p for p in parts)


def _is_result(part: object) -> bool:
    kind = str(part.get("type")) if isinstance(part, dict) else ""
    return kind.endswith(("tool_result", "_call_output"))

"""Transcripts from other tools, into the one message model.

This reads the common form, and the APIs that differ from it only in their key names. What differs
more is rewritten first. Each rewrite gives None for what is not its library's.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.messages import Content, Message, Role, ToolCall
from axcal.core.notes import Note
from axcal.core.text import shorten
from axcal.formats.tables.cells import Row, first, from_json, listed, verbatim
from axcal.formats.transcripts import frameworks, providers
from axcal.formats.transcripts.parts import LEFT_OUT, image_source, is_image

_ROLES: dict[str, Role] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "agent"], "assistant"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_TEXT = ("text", "input_text", "output_text", "refusal")
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_MEDIA = re.compile(r"(input_|computer_)?(image|file|audio|document|media|screenshot)(.url|.data)?")
_MEDIA_KEYS = {
    *("type", "source", "url", "image_url", "file_id", "file_data", "data", "base64"),
    *("detail", "mediaType", "mimeType", "mime_type", "cache_control"),
}
_CALLS = ("_call", "tool_use")
_RESULTS = ("_call_output", "tool_result", "_call_response")
# Each finds the messages in a whole request or response.
REQUESTS = (
    frameworks.langchain_request,
    providers.gemini_request,
    providers.responses_request,
    providers.chat_request,
)
# Each rewrites a list of messages.
MESSAGES = (
    frameworks.langchain_messages,
    frameworks.vercel_messages,
    providers.gemini_messages,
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
TOOLS = (providers.gemini_tools, providers.bedrock_tools)


def read_content(value: object, unread: Counter[str] | None = None) -> Content:
    """Text as it is, a transcript as messages, and any other data as JSON text.

    A transcript is a list of messages, one message, or a whole API request or response. A model's
    private reasoning is left out, and an image or other attachment is named in square brackets;
    `unread` counts both, by name, but for images: a message keeps their sources.
    """
    if isinstance(value, str):
        return value
    try:
        found = _common_messages(dict(value) if isinstance(value, Mapping) else value)
        entries = found if isinstance(found, list | tuple) else []
        entries = [entry.to_dict() if isinstance(entry, Message) else entry for entry in entries]
        if not any(map(_is_entry, entries)):
            return verbatim(value)
        steps = [step for entry in _objects(entries, "messages") for step in _common_steps(entry)]
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"a message is not as its library writes it ({cause})") from None
    unread = Counter() if unread is None else unread
    return tuple(message for step in steps for message in _messages(step, unread))


def unread_note(file: str, unread: Counter[str]) -> Note:
    kinds = [f"{shorten(kind, 40)} ({count:,})" for kind, count in unread.most_common()]
    return Note("parts_not_shown", file=file, kinds=kinds)


def read_tools(value: object) -> tuple[Row, ...]:
    """Tool definitions of any of those APIs, as `{name, description, parameters}`."""
    tools = []
    try:
        entries = [t for e in _objects(value, "tool definitions") for t in _common_tools(e)]
    except (AttributeError, TypeError):
        raise InputError("expected the tool definitions as a list of objects") from None
    for entry in entries:
        tool = entry["function"] if isinstance(entry.get("function"), Mapping) else entry
        name = first(tool, "name", "type")
        schema = read_arguments(first(tool, "parameters", "input_schema", "inputSchema"))
        if not isinstance(name, str) or isinstance(schema, str):
            raise InputError("a tool definition needs a `name`, and an object as its `parameters`")
        description = verbatim(tool.get("description") or "")
        tools.append({"name": name, "description": description, "parameters": schema})
    return tuple(tools)


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, Mapping):
        return False
    if entry.get("role") is not None:
        return any(key in entry for key in ("content", "parts", "tool_calls", "function_call"))
    kind = str(entry.get("type"))
    if kind.endswith(_CALLS + _RESULTS):
        return any(key in entry for key in ("call_id", "tool_call_id", "tool_use_id", "name"))
    return (kind in _TEXT and "text" in entry) or (is_image(entry) and _is_media(entry))


def _messages(entry: Row, unread: Counter[str]) -> list[Message]:
    """One entry's words and calls are one message, and each result in it is another."""
    role, body = _role(entry), first(entry, "content", "parts", "refusal")
    texts, calls, results = [], [], []
    for part in _parts(body):
        kind = str(part.get("type"))
        if kind.endswith(_RESULTS):
            results.append(_result(part, entry, unread))
        elif kind.endswith(_CALLS):
            calls.append(_call(part))
            if part.get("output") is not None:  # A hosted tool's call carries its own result.
                results.append(_result(part, entry, unread))
        elif kind in (*_REASONING, LEFT_OUT):
            unread[str(part.get("name")) if kind == LEFT_OUT else "reasoning"] += 1
        else:
            texts.append(_text(part, unread))
    calls += map(_call, _objects(first(entry, "tool_calls", "function_call"), "tool calls"))
    if role == "tool" and not results:
        return [_result({"content": body}, entry, unread)]
    message = Message(role, "\n".join(texts), tuple(calls), images=_images(_parts(body)))
    said = [message] if texts or calls or not body else []
    return said + results if role == "assistant" else results + said


def _role(entry: Row) -> Role:
    if entry.get("role") is None:
        raise InputError("a message has no `role`")
    if role := _ROLES.get(str(entry["role"]).strip().lower()):
        return role
    raise InputError(unknown("role", entry["role"], set(_ROLES.values())))


def _text(part: Mapping[str, Any], unread: Counter[str]) -> str:
    if part["type"] not in _TEXT:
        unread.update([] if is_image(part) else [str(part["type"])])
        return f"[{part['type']}]"
    text = first(part, "text", "content", "refusal")
    if isinstance(text, Mapping) and "annotations" in text:
        text = text.get("value")
    return "" if text is None else verbatim(text)


def _images(parts: Iterable[Mapping[str, Any]]) -> tuple[tuple[str, str], ...]:
    return tuple((str(part["type"]), image_source(part)) for part in parts if is_image(part))


def _result(part: Mapping[str, Any], entry: Row, unread: Counter[str]) -> Message:
    body = first(part, "tool_result", "output", "response", "result", "content")
    error = first(part, "error") or entry.get("error")
    if not body and error:
        body = error.get("message", error) if isinstance(error, Mapping) else error
    if isinstance(body, Mapping) and body.get("type") == "computer_screenshot":
        body = [body]
    is_content = isinstance(body, list) and any(_is_media(e) or _is_entry(e) for e in body)
    parts = _parts(body) if is_content else []
    if parts:
        body = "\n".join(_text(each, unread) for each in parts)
    call_id = first(part, "tool_use_id", "call_id", "tool_call_id", "id")
    call_id = entry.get("tool_call_id") if call_id is None else call_id
    return Message(
        "tool",
        "" if body is None else verbatim(body),
        tool_call_id=None if call_id is None else str(call_id),
        is_error=bool(error or part.get("is_error") or entry.get("is_error")),
        images=_images(parts),
    )


def _is_media(value: object) -> bool:
    """Whether a tool gave content for the model, such as a screenshot, rather than data."""
    if not isinstance(value, Mapping):
        return False
    named = _MEDIA.fullmatch(str(value.get("type"))) or is_image(value)
    return bool(named) and value.keys() <= _MEDIA_KEYS


def _parts(body: object) -> list[Mapping[str, Any]]:
    return [
        part if isinstance(part, Mapping) and "type" in part else {"type": "text", "text": part}
        for part in listed(body)
    ]


def _call(part: Mapping[str, Any]) -> ToolCall:
    if isinstance(part.get("tool_call"), Mapping):
        part = part["tool_call"]
    nested = first(part, "function", "custom")
    inner = nested if isinstance(nested, Mapping) else part
    name = first(inner, "name", "function") or str(part.get("type") or "").removesuffix("_call")
    if not name or name in ("function", "tool", "tool_use"):
        raise InputError("a tool call has no `name`")
    arguments = read_arguments(first(inner, "arguments", "input", "args", "action"))
    call_id = first(part, "call_id", "tool_call_id", "id")
    return ToolCall("" if call_id is None else str(call_id), str(name), arguments)


def read_arguments(value: object) -> Row | str:
    """A call's arguments as an object, or as text where they are not one."""
    data = from_json({} if value is None else value, dict)
    return dict(data) if isinstance(data, Mapping) else verbatim(value)


def _objects(value: object, what: str) -> list[Row]:
    entries = [value] if isinstance(value, Mapping) else value or []
    if not isinstance(entries, list | tuple) or not all(isinstance(e, Mapping) for e in entries):
        raise InputError(f"expected the {what} as a list of objects")
    return [dict(entry) for entry in entries]


def _common_messages(value: Any) -> Any:
    """The messages in a request, a response or a list. Anything else comes back as it was."""
    if isinstance(value, dict):
        value = _rewritten(value, REQUESTS, value)
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        for rewrite in MESSAGES:
            value = rewrite(value) or value
    return value


def _common_steps(message: Row) -> Iterator[Row]:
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


def _common_tools(tool: Row) -> Any:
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

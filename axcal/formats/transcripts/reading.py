"""Transcripts from other tools, into the one message model.

Chat Completions, OpenAI Responses, Anthropic Messages, Foundry, OpenTelemetry GenAI and Inspect
differ in their key names much more than in their shape, so one reader takes them all.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.messages import Content, Message, Role, ToolCall
from axcal.formats.tables.cells import Row, verbatim

_ROLES: dict[str, Role] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "agent"], "assistant"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_TEXT = ("text", "input_text", "output_text", "refusal")
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_CALLS = ("_call", "tool_use")
_RESULTS = ("_call_output", "tool_result", "_call_response")


def read_content(value: object) -> Content:
    """Text as it is, a transcript as messages, and any other data as JSON text.

    A transcript is a list of messages, one message, or a whole API request or response. A model's
    private reasoning is left out, and an image or other attachment is named in square brackets.
    """
    entries = _entries(value)
    if entries is None:
        return verbatim(value)
    return tuple(message for entry in entries for message in _messages(entry))


def split_conversation(messages: tuple[Message, ...]) -> tuple[Content | None, Content]:
    """The query and the response, which starts at the assistant's last turn."""
    roles = [message.role for message in messages]
    if "assistant" not in roles:
        return simplify(messages) or None, ""
    start = len(roles) - roles[::-1].index("assistant")
    while start and roles[start - 1] in ("assistant", "tool"):
        start -= 1
    return simplify(messages[:start]) or None, simplify(messages[start:])


def simplify(content: Content) -> Content:
    """One plain message as its text."""
    if isinstance(content, tuple) and len(content) == 1:
        only = content[0]
        if only.role in ("user", "assistant") and not only.tool_calls:
            return only.content
    return content


def read_tools(value: object) -> tuple[Row, ...]:
    """Tool definitions of any of those APIs, as `{name, description, parameters}`."""
    tools = []
    for entry in _objects(value, "tool definitions"):
        tool = entry["function"] if isinstance(entry.get("function"), Mapping) else entry
        name = _first(tool, "name", "type")
        schema = _arguments(_first(tool, "parameters", "input_schema", "inputSchema"))
        if not isinstance(name, str) or isinstance(schema, str):
            raise InputError("a tool definition needs a `name`, and an object as its `parameters`")
        description = verbatim(tool.get("description") or "")
        tools.append({"name": name, "description": description, "parameters": schema})
    return tuple(tools)


def _entries(value: object) -> list[Mapping[str, Any]] | None:
    """The messages in a value, or None if it is not a transcript."""
    if isinstance(value, Mapping):
        if "role" in value:
            return _entries([value])
        if isinstance(choices := value.get("choices"), list) and choices:
            first = choices[0] if isinstance(choices[0], Mapping) else {}
            return _entries(first.get("message"))
        if value.get("object") == "response":
            return _entries(value.get("output"))
        entries = _entries(value["messages"]) if isinstance(value.get("messages"), list) else None
        if entries and value.get("system"):
            return [{"role": "system", "content": value["system"]}, *entries]
        return entries
    if not isinstance(value, list | tuple):
        return None
    entries = [entry.to_dict() if isinstance(entry, Message) else entry for entry in value]
    return _objects(entries, "messages") if any(map(_is_entry, entries)) else None


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, Mapping):
        return False
    if entry.get("role") is not None:
        return any(key in entry for key in ("content", "parts", "tool_calls", "function_call"))
    kind = str(entry.get("type"))
    if kind.endswith(_CALLS + _RESULTS):
        return any(key in entry for key in ("call_id", "tool_call_id", "tool_use_id", "name"))
    return kind in _TEXT and "text" in entry


def _messages(entry: Mapping[str, Any]) -> Iterator[Message]:
    if entry.get("role") is None:
        if entry.get("type") is None:
            raise InputError("a message has no `role`")
        # A Responses item or an Anthropic block that stands alone is the assistant's.
        entry = {"role": "assistant", "content": [entry]}
    name = str(entry["role"]).strip().lower()
    if name not in _ROLES:
        raise InputError(unknown("role", entry["role"], set(_ROLES.values())))
    role, texts, calls, results = _ROLES[name], [], [], []
    body = _first(entry, "content", "parts", "refusal")
    for part in _parts(body):
        kind = str(part.get("type"))
        if kind.endswith(_RESULTS):
            results.append(_result(part, entry))
        elif kind.endswith(_CALLS):
            calls.append(_call(part))
            if part.get("output") is not None:  # A hosted tool's call carries its own result.
                results.append(_result(part, entry))
        elif kind not in _REASONING:
            texts.append(_text(part))
    calls += map(_call, _objects(_first(entry, "tool_calls", "function_call"), "tool calls"))
    if role == "tool" and not results:
        yield _result({"content": body}, entry)
        return
    if role != "assistant":
        yield from results
    if texts or calls or not body:
        yield Message(role, "\n".join(texts), tuple(calls))
    if role == "assistant":
        yield from results


def _parts(body: object) -> list[Mapping[str, Any]]:
    parts = body if isinstance(body, list) else [] if body is None else [body]
    return [
        part if isinstance(part, Mapping) and "type" in part else {"type": "text", "text": part}
        for part in parts
    ]


def _text(part: Mapping[str, Any]) -> str:
    if part["type"] not in _TEXT:
        return f"[{part['type']}]"
    text = _first(part, "text", "content", "refusal")
    if isinstance(text, Mapping) and "annotations" in text:
        text = text.get("value")
    return "" if text is None else verbatim(text)


def _call(part: Mapping[str, Any]) -> ToolCall:
    if isinstance(part.get("tool_call"), Mapping):
        part = part["tool_call"]
    nested = _first(part, "function", "custom")
    inner = nested if isinstance(nested, Mapping) else part
    name = _first(inner, "name", "function") or str(part.get("type") or "").removesuffix("_call")
    if not name or name in ("function", "tool", "tool_use"):
        raise InputError("a tool call has no `name`")
    arguments = _arguments(_first(inner, "arguments", "input", "args", "action"))
    call_id = _first(part, "call_id", "tool_call_id", "id")
    return ToolCall("" if call_id is None else str(call_id), str(name), arguments)


def _arguments(value: object) -> Row | str:
    if isinstance(value, str):
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            return value
        return parsed if isinstance(parsed, dict) else value
    return dict(value or {}) if isinstance(value, Mapping | None) else verbatim(value)


def _result(part: Mapping[str, Any], entry: Mapping[str, Any]) -> Message:
    body = _first(part, "tool_result", "output", "response", "result", "content")
    error = _first(part, "error") or entry.get("error")
    if not body and error:
        body = error.get("message", error) if isinstance(error, Mapping) else error
    if isinstance(body, list) and any(isinstance(p, Mapping) and _is_entry(p) for p in body):
        body = "\n".join(map(_text, _parts(body)))
    call_id = _first(part, "tool_use_id", "call_id", "tool_call_id", "id")
    call_id = entry.get("tool_call_id") if call_id is None else call_id
    return Message(
        "tool",
        "" if body is None else verbatim(body),
        tool_call_id=None if call_id is None else str(call_id),
        is_error=bool(error or part.get("is_error") or entry.get("is_error")),
    )


def _first(data: Mapping[str, Any], *keys: str) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def _objects(value: object, what: str) -> list[Mapping[str, Any]]:
    entries = [value] if isinstance(value, Mapping) else value or []
    if not isinstance(entries, list | tuple) or not all(isinstance(e, Mapping) for e in entries):
        raise InputError(f"expected the {what} as a list of objects")
    return list(entries)

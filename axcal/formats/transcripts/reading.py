"""Transcripts from other tools, into the one message model.

This reads the common form, and the APIs that differ from it only in their key names. What differs
more is rewritten first, by a shape in `registry`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from axcal.core.errors import InputError, unknown
from axcal.core.messages import Content, Message, Role, ToolCall
from axcal.core.text import listing, shorten
from axcal.formats.tables.cells import Row, verbatim
from axcal.formats.transcripts.registry import common_messages, common_steps, common_tools
from axcal.formats.transcripts.shape import LEFT_OUT, first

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


def read_content(value: object, unread: Counter[str] | None = None) -> Content:
    """Text as it is, a transcript as messages, and any other data as JSON text.

    A transcript is a list of messages, one message, or a whole API request or response. A model's
    private reasoning is left out, and an image or other attachment is named in square brackets;
    `unread` counts both, by name.
    """
    if isinstance(value, str):
        return value
    try:
        entries = _entries(common_messages(value))
        if entries is None:
            return verbatim(value)
        entries = [step for entry in entries for step in common_steps(dict(entry))]
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"a message is not as its library writes it ({cause})") from None
    reader = _Reader(Counter() if unread is None else unread)
    return tuple(message for entry in entries for message in reader.messages(entry))


def unread_note(unread: Counter[str]) -> str:
    kinds = listing((f"{shorten(kind, 40)} ({n:,})" for kind, n in unread.most_common()), 10)
    return f"Judges do not see the content of these parts of messages: {kinds}."


def read_tools(value: object) -> tuple[Row, ...]:
    """Tool definitions of any of those APIs, as `{name, description, parameters}`."""
    tools = []
    try:
        entries = [t for e in _objects(value, "tool definitions") for t in common_tools(dict(e))]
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


@dataclass(frozen=True)
class _Reader:
    unread: Counter[str]

    def messages(self, entry: Mapping[str, Any]) -> Iterator[Message]:
        if entry.get("role") is None:
            if entry.get("type") is None:
                raise InputError("a message has no `role`")
            # A Responses item or an Anthropic block that stands alone is the assistant's.
            entry = {"role": "assistant", "content": [entry]}
        name = str(entry["role"]).strip().lower()
        if name not in _ROLES:
            raise InputError(unknown("role", entry["role"], set(_ROLES.values())))
        role, texts, calls, results = _ROLES[name], [], [], []
        body = first(entry, "content", "parts", "refusal")
        for part in _parts(body):
            kind = str(part.get("type"))
            if kind.endswith(_RESULTS):
                results.append(self._result(part, entry))
            elif kind.endswith(_CALLS):
                calls.append(_call(part))
                if part.get("output") is not None:  # A hosted tool's call carries its own result.
                    results.append(self._result(part, entry))
            elif kind in (*_REASONING, LEFT_OUT):
                self.unread[str(part.get("name")) if kind == LEFT_OUT else "reasoning"] += 1
            else:
                texts.append(self._text(part))
        calls += map(_call, _objects(first(entry, "tool_calls", "function_call"), "tool calls"))
        if role == "tool" and not results:
            yield self._result({"content": body}, entry)
            return
        if role != "assistant":
            yield from results
        if texts or calls or not body:
            yield Message(role, "\n".join(texts), tuple(calls))
        if role == "assistant":
            yield from results

    def _text(self, part: Mapping[str, Any]) -> str:
        if part["type"] not in _TEXT:
            self.unread[str(part["type"])] += 1
            return f"[{part['type']}]"
        text = first(part, "text", "content", "refusal")
        if isinstance(text, Mapping) and "annotations" in text:
            text = text.get("value")
        return "" if text is None else verbatim(text)

    def _result(self, part: Mapping[str, Any], entry: Mapping[str, Any]) -> Message:
        body = first(part, "tool_result", "output", "response", "result", "content")
        error = first(part, "error") or entry.get("error")
        if not body and error:
            body = error.get("message", error) if isinstance(error, Mapping) else error
        if isinstance(body, Mapping) and body.get("type") == "computer_screenshot":
            body = [body]
        if isinstance(body, list) and any(map(self._is_part, body)):
            body = "\n".join(map(self._text, _parts(body)))
        call_id = first(part, "tool_use_id", "call_id", "tool_call_id", "id")
        call_id = entry.get("tool_call_id") if call_id is None else call_id
        return Message(
            "tool",
            "" if body is None else verbatim(body),
            tool_call_id=None if call_id is None else str(call_id),
            is_error=bool(error or part.get("is_error") or entry.get("is_error")),
        )

    def _is_part(self, value: object) -> bool:
        """Whether a tool gave content for the model, such as a screenshot, rather than data."""
        if not isinstance(value, Mapping):
            return _is_entry(value)
        is_media = _MEDIA.fullmatch(str(value.get("type"))) and value.keys() <= _MEDIA_KEYS
        return bool(is_media) or _is_entry(value)


def _parts(body: object) -> list[Mapping[str, Any]]:
    parts = body if isinstance(body, list) else [] if body is None else [body]
    return [
        part if isinstance(part, Mapping) and "type" in part else {"type": "text", "text": part}
        for part in parts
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
    if isinstance(value, str):
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            return value
        return parsed if isinstance(parsed, dict) else value
    return dict(value or {}) if isinstance(value, Mapping | None) else verbatim(value)


def _objects(value: object, what: str) -> list[Mapping[str, Any]]:
    entries = [value] if isinstance(value, Mapping) else value or []
    if not isinstance(entries, list | tuple) or not all(isinstance(e, Mapping) for e in entries):
        raise InputError(f"expected the {what} as a list of objects")
    return list(entries)

"""Gemini's contents, as its REST API (camelCase) and its Python library (snake_case) write them."""

from collections import defaultdict
from typing import Any

from axcal.formats.tables.cells import Row, first, listed, snake_case
from axcal.formats.transcripts.parts import call, left_out, named, result, system, text

_GOOGLE_TOOLS = ("google_search", "google_maps")
_HOSTED_TOOLS = (*_GOOGLE_TOOLS, "code_execution", "url_context", "file_search", "retrieval")


def gemini_request(data: Row) -> list[Any] | None:
    fields = snake_case(data)
    replies = [c.get("content") for c in listed(fields.get("candidates")) if isinstance(c, dict)]
    contents: list[Any] = [*listed(fields.get("contents")), *replies[:1]]
    if not any(map(_is_content, contents)):
        return None
    config = snake_case(fields["config"]) if isinstance(fields.get("config"), dict) else fields
    prompt: Any = config.get("system_instruction")
    messages = [prompt | {"role": "system"}] if _is_content(prompt) else system(prompt)
    for content in contents:
        message = {"parts": [{"text": content}]} if isinstance(content, str) else content
        messages.append({"role": "user"} | message)
    return [*messages, *(left_out("further choice") for _ in replies[1:])]


def _is_content(entry: Any) -> bool:
    """Other libraries have `parts` too, but give each a `type`."""
    if not isinstance(entry, dict) or not isinstance(parts := entry.get("parts"), list):
        return False
    if not parts or not all(isinstance(part, dict) and "type" not in part for part in parts):
        return False
    return entry.get("role") is not None or all("text" in part for part in parts)


def gemini_messages(messages: list[Row]) -> list[Row] | None:
    if not any("role" in message and _is_content(message) for message in messages):
        return None
    calls, found = _Calls(), []
    for message in messages:
        if _is_content(message):
            role = "assistant" if message.get("role") == "model" else message.get("role") or "user"
            parts = [new for part in message["parts"] for new in _parts(snake_case(part), calls)]
            message = {"role": role, "content": parts}
        found.append(message)
    return found


class _Calls:
    """Gemini gives most calls no id, and answers those of one function in order."""

    def __init__(self) -> None:
        self._count = 0
        self._waiting: dict[str, list[str]] = defaultdict(list)

    def made(self, name: str, id: str | None = None) -> str:
        self._count += 1
        self._waiting[name].append(id or f"call_{self._count}")
        return self._waiting[name][-1]

    def answered(self, name: str, id: str | None = None) -> str | None:
        oldest = self._waiting[name].pop(0) if self._waiting[name] else None
        return id or oldest


def _parts(part: Row, calls: _Calls) -> list[Row]:
    if part.get("thought"):
        return [left_out("reasoning")]
    if "text" in part:
        return [text(part["text"])]
    if made := part.get("function_call"):
        return [call(calls.made(made["name"], made.get("id")), made["name"], made.get("args"))]
    if given := part.get("function_response"):
        id, said = calls.answered(given["name"], given.get("id")), given.get("response")
        failed = isinstance(said, dict) and said.get("error")
        return [result(id, said, failed=failed), *(named("file") for _ in given.get("parts") or [])]
    if code := part.get("executable_code"):
        return [call(calls.made("code_execution"), "code_execution", snake_case(code))]
    if run := part.get("code_execution_result"):
        failed = run.get("outcome") not in (None, "OUTCOME_OK")
        return [result(calls.answered("code_execution"), run.get("output"), failed=failed)]
    if file := first(part, "inline_data", "file_data"):
        return [named(snake_case(file).get("mime_type") or "file")]
    return [named(kind) for kind in part if kind != "thought_signature"]


def gemini_tools(tool: Row) -> list[Row] | None:
    if {"name", "type", "function", "toolSpec"} & tool.keys():
        return None
    fields = snake_case(tool)
    found = []
    for function in map(snake_case, fields.pop("function_declarations", [])):
        schema = first(function, "parameters", "parameters_json_schema")
        found.append(function | {"parameters": schema})
    return found + [{"name": kind} for kind in fields if kind in _HOSTED_TOOLS] or None

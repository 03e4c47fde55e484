"""What the APIs of OpenAI, Anthropic, Amazon Bedrock and Gemini hold beside the common form."""

from collections import defaultdict
from typing import Any

from axcal.formats.tables.cells import Row, first, listed, snake_case
from axcal.formats.transcripts.parts import call, left_out, named, result, system, text

_BESIDE_CONTENT = {"audio", "refusal", "reasoning", "reasoning_content", "images", "attachments"}
_FUNCTIONS = ("function_call", "custom_tool_call", "tool_call")
_RESULTS = ("output", "outputs", "results", "result", "error")
_NOT_ARGUMENTS = ("type", "id", "call_id", "name", "status", "container_id", "created_by")
_NOT_FOR_JUDGES = ("mcp_list_tools", "compaction", "item_reference")
_GOOGLE_TOOLS = ("google_search", "google_maps")
_HOSTED_TOOLS = (*_GOOGLE_TOOLS, "code_execution", "url_context", "file_search", "retrieval")


def chat_request(data: Row) -> list[Any] | None:
    """Other APIs also keep their `messages` beside a system prompt."""
    if "role" in data:
        return [data] if {"content", "parts", "tool_calls", "function_call"} & data.keys() else None
    asked = data["messages"] if isinstance(data.get("messages"), list) else []
    choices = data["choices"] if isinstance(data.get("choices"), list) else []
    replies = [c["message"] for c in choices if isinstance(c, dict) and "message" in c]
    if not any(isinstance(message, dict) for message in asked + replies):
        return None
    prompt = system(first(data, "system", "instructions"))
    return [*prompt, *asked, *replies[:1], *(left_out("further choice") for _ in replies[1:])]


def chat_messages(messages: list[Row]) -> list[Row]:
    return [
        _as_parts(m) if "role" in m and any(map(m.get, _BESIDE_CONTENT)) else m for m in messages
    ]


def _as_parts(message: Row) -> Row:
    parts = [*listed(first(message, "content", "parts") or None)]
    if message.get("refusal"):
        parts.append(text(message["refusal"]))
    if audio := message.get("audio"):
        said = audio.get("transcript") if isinstance(audio, dict) else None
        parts += [named("audio"), *([text(said)] if said else [])]
    for key in ("images", "attachments"):
        parts += [named(key.removesuffix("s"), each) for each in listed(message.get(key))]
    if parts and first(message, "reasoning", "reasoning_content"):
        parts.append(left_out("reasoning"))
    return message | {"content": parts}


def responses_request(data: Row) -> list[Any] | None:
    asked, output = data.get("input"), data.get("output")
    if isinstance(asked, str) and {"model", "instructions"} <= data.keys():
        asked = [{"role": "user", "content": asked}]
    if isinstance(asked, list) and any(isinstance(m, dict) and "role" in m for m in asked):
        answer = [{"role": "assistant", "content": output}] if isinstance(output, str) else output
        return [*system(data.get("instructions")), *asked, *listed(answer)]
    return listed(output) if data.get("object") == "response" else None


def responses_part(item: Row) -> list[Row] | None:
    """In the Responses API, a hosted tool's call carries its own arguments and result."""
    kind = str(item.get("type"))
    if kind in _NOT_FOR_JUDGES:
        return [left_out(kind)]
    if kind == "logs" and "logs" in item:
        return [text(item["logs"])]
    if not kind.endswith("_call") or kind in _FUNCTIONS:
        return None
    id, arguments = first(item, "call_id", "id"), first(item, "arguments", "input", "action")
    if arguments is None or kind == "image_generation_call":
        others = (*_NOT_ARGUMENTS, *_RESULTS)
        arguments = {k: v for k, v in item.items() if k not in others and v is not None}
    parts = [call(id, item.get("name") or kind.removesuffix("_call"), arguments)]
    if (found := first(item, *_RESULTS)) is not None:
        is_image = kind == "image_generation_call" and item.get("result")
        failed = item.get("error") or item.get("status") == "failed"
        parts.append(result(id, [named("image", found)] if is_image else found, failed=failed))
    return parts


def anthropic_part(block: Row) -> list[Row] | None:
    """Blocks that hold source text, and the results of hosted tools."""
    kind, source, content = str(block.get("type")), block.get("source"), block.get("content")
    if kind == "document" and isinstance(source, dict) and source.get("type") == "text":
        return [*_headings(block, "title", "context"), text(source.get("data"))]
    if kind == "document" and isinstance(source, dict) and source.get("type") == "content":
        return [*_headings(block, "title", "context"), *listed(source.get("content"))]
    if kind == "search_result" and content:
        return [*_headings(block, "title", "source"), *listed(content)]
    if kind == "web_search_tool_result" and isinstance(content, list):
        pages = [{key: page.get(key) for key in ("title", "url")} for page in content]
        return [left_out("encrypted page text"), result(block.get("tool_use_id"), pages)]
    if kind.endswith("_tool_result") and isinstance(content, dict):
        failed = str(content.get("type")).endswith("_error")
        return [result(block.get("tool_use_id"), content, failed=failed)]
    return None


def _headings(block: Row, *keys: str) -> list[Row]:
    return [text(block[key]) for key in keys if block.get(key)]


def bedrock_part(part: Row) -> list[Row] | None:
    """In the Converse API, a part's only key says what it is."""
    if len(part) != 1:
        return None
    ((kind, value),) = part.items()
    if kind == "text":
        return [text(value)]
    if not isinstance(value, dict):
        return None
    if kind == "toolUse":
        return [call(value.get("toolUseId"), value.get("name"), value.get("input"))]
    if kind == "toolResult":
        said = []
        for inner in value["content"]:
            said += bedrock_part(inner) or [text(inner.get("json", inner))]
        return [result(value.get("toolUseId"), said, failed=value.get("status") == "error")]
    if kind in ("reasoningContent", "cachePoint"):
        return [left_out("reasoning")] if kind == "reasoningContent" else []
    return [named(kind, value)] if kind in ("image", "document", "video", "audio") else None


def bedrock_tools(tool: Row) -> list[Row] | None:
    if not isinstance(spec := tool.get("toolSpec"), dict):
        return None
    return [spec | {"parameters": (spec.get("inputSchema") or {}).get("json")}]


def gemini_request(data: Row) -> list[Any] | None:
    """Its REST API writes camelCase, and its Python library snake_case."""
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
            parts = [
                new for part in message["parts"] for new in _gemini_parts(snake_case(part), calls)
            ]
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


def _gemini_parts(part: Row, calls: _Calls) -> list[Row]:
    if part.get("thought"):
        return [left_out("reasoning")]
    if "text" in part:
        return [text(part["text"])]
    if made := part.get("function_call"):
        return [call(calls.made(made["name"], made.get("id")), made["name"], made.get("args"))]
    if given := part.get("function_response"):
        id, said = calls.answered(given["name"], given.get("id")), given.get("response")
        failed = isinstance(said, dict) and said.get("error")
        return [result(id, said, failed=failed), *map(_gemini_file, given.get("parts") or [])]
    if code := part.get("executable_code"):
        return [call(calls.made("code_execution"), "code_execution", snake_case(code))]
    if run := part.get("code_execution_result"):
        failed = run.get("outcome") not in (None, "OUTCOME_OK")
        return [result(calls.answered("code_execution"), run.get("output"), failed=failed)]
    if first(part, "inline_data", "file_data"):
        return [_gemini_file(part)]
    return [named(kind) for kind in part if kind != "thought_signature"]


def _gemini_file(part: Row) -> Row:
    file = snake_case(first(snake_case(part), "inline_data", "file_data") or {})
    return named(file.get("mime_type") or "file", file)


def gemini_tools(tool: Row) -> list[Row] | None:
    if {"name", "type", "function", "toolSpec"} & tool.keys():
        return None
    fields = snake_case(tool)
    found = []
    for function in map(snake_case, fields.pop("function_declarations", [])):
        schema = first(function, "parameters", "parameters_json_schema")
        found.append(function | {"parameters": schema})
    return found + [{"name": kind} for kind in fields if kind in _HOSTED_TOOLS] or None

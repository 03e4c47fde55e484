"""The OpenAI Responses API, whose hosted tools carry their own arguments and results."""

from typing import Any

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import (
    Shape,
    call,
    first,
    left_out,
    listed,
    named,
    result,
    system,
    text,
)

_FUNCTIONS = ("function_call", "custom_tool_call", "tool_call")
_RESULTS = ("output", "outputs", "results", "result", "error")
_NOT_ARGUMENTS = {
    "type",
    "id",
    "call_id",
    "name",
    "status",
    "container_id",
    "created_by",
    *_RESULTS,
}
_NOT_FOR_JUDGES = ("mcp_list_tools", "compaction", "item_reference")


def _request(data: Row) -> list[Any] | None:
    asked, output = data.get("input"), data.get("output")
    if isinstance(asked, str) and {"model", "instructions"} <= data.keys():
        asked = [{"role": "user", "content": asked}]
    if isinstance(asked, list) and any(isinstance(m, dict) and "role" in m for m in asked):
        answer = [{"role": "assistant", "content": output}] if isinstance(output, str) else output
        return [*system(data.get("instructions")), *asked, *listed(answer)]
    return listed(output) if data.get("object") == "response" else None


def _part(item: Row) -> list[Row] | None:
    kind = str(item.get("type"))
    if kind in _NOT_FOR_JUDGES:
        return [left_out(kind)]
    if kind == "logs" and "logs" in item:
        return [text(item["logs"])]
    if not kind.endswith("_call") or kind in _FUNCTIONS:
        return None
    id, arguments = first(item, "call_id", "id"), first(item, "arguments", "input", "action")
    if arguments is None or kind == "image_generation_call":
        arguments = {k: v for k, v in item.items() if k not in _NOT_ARGUMENTS and v is not None}
    parts = [call(id, item.get("name") or kind.removesuffix("_call"), arguments)]
    if (found := first(item, *_RESULTS)) is not None:
        is_image = kind == "image_generation_call" and item.get("result")
        failed = item.get("error") or item.get("status") == "failed"
        parts.append(result(id, [named("image")] if is_image else found, failed=failed))
    return parts


SHAPE = Shape(request=_request, part=_part)

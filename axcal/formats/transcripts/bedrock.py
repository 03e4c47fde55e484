"""Amazon Bedrock's Converse API, in which a part's only key says what it is."""

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, call, left_out, named, result, text


def _part(part: Row) -> list[Row] | None:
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
        said = [
            new for old in value["content"] for new in _part(old) or [text(old.get("json", old))]
        ]
        return [result(value.get("toolUseId"), said, failed=value.get("status") == "error")]
    if kind in ("reasoningContent", "cachePoint"):
        return [left_out("reasoning")] if kind == "reasoningContent" else []
    return [named(kind)] if kind in ("image", "document", "video", "audio") else None


def _tools(tool: Row) -> list[Row] | None:
    if not isinstance(spec := tool.get("toolSpec"), dict):
        return None
    return [spec | {"parameters": (spec.get("inputSchema") or {}).get("json")}]


SHAPE = Shape(part=_part, tools=_tools)

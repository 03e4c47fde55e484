"""Anthropic Messages: blocks that hold source text, and the results of its hosted tools."""

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, left_out, listed, result, text


def _part(block: Row) -> list[Row] | None:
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


SHAPE = Shape(part=_part)

"""The message parts of OpenTelemetry's GenAI conventions that differ from the common form."""

from axcal.formats.tables.cells import Row
from axcal.formats.transcripts.shape import Shape, call, first, named, result


def _part(part: Row) -> list[Row] | None:
    kind = part.get("type")
    if kind == "server_tool_call":
        return [call(part.get("id"), part.get("name"), first(part, kind, "args"))]
    if kind == "server_tool_call_response":
        return [result(part.get("id"), part.get(kind))]
    if kind in ("blob", "uri", "file") and part.get("modality"):
        return [named(part["modality"])]
    return None


SHAPE = Shape(part=_part)

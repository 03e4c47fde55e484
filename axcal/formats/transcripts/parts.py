"""The common form of a message: Chat Completions, whose content may also hold these parts."""

import re
from collections.abc import Mapping

from axcal.formats.tables.cells import Row, name_key

LEFT_OUT = "left_out"

_IMAGE = re.compile(r"(?:input_|output_)?image(?:[_-](?:url|data|file)|/.+)?|computer_screenshot")
_HOLDS_BYTES = set(map(name_key, ("data", "base64", "bytes", "content")))
_HOLDS_A_SOURCE = set(map(name_key, ("image_url", "url", "uri", "file_uri", "source", "image")))
_IN_BASE64 = re.compile(r"iVBORw0KGgo|[/_]9j[/_][\w+/-]{50}|R0lGOD|UklGR")


def text(words: object) -> Row:
    return {"type": "text", "text": words}


def call(id: object, name: object, arguments: object) -> Row:
    return {"type": "tool_call", "id": id, "name": name, "arguments": arguments}


def result(id: object, content: object, *, failed: object = False) -> Row:
    return {"type": "tool_result", "id": id, "content": content, "is_error": bool(failed)}


def named(kind: object, source: object = None) -> Row:
    """A part that is not text. Unless it is an image, judges see only its name."""
    return {"type": str(kind), "source": source}


def is_image(part: object) -> bool:
    if not isinstance(part, Mapping) or "type" not in part:
        return False
    kinds = (part.get(key) for key in ("type", "mediaType", "mimeType", "mime_type"))
    return any(_IMAGE.fullmatch(str(kind)) for kind in kinds)


def image_source(holder: object, in_base64: bool = False) -> str:
    """An image part's data URL, path or address, wherever its API keeps it; or else empty."""
    if isinstance(holder, str):
        bare = _IN_BASE64.match(holder) or (in_base64 and holder and ":" not in holder[:8])
        return f"data:;base64,{holder}" if bare else holder
    for key, value in holder.items() if isinstance(holder, Mapping) else ():
        holds_bytes = name_key(key) in _HOLDS_BYTES
        known = holds_bytes or name_key(key) in _HOLDS_A_SOURCE
        if known and (source := image_source(value, holds_bytes)):
            return source
    return ""


def left_out(kind: str) -> Row:
    """A part that is not for judges. The user is told how many there were."""
    return {"type": LEFT_OUT, "name": kind}


def system(prompt: object) -> list[Row]:
    return [{"role": "system", "content": prompt}] if prompt else []
